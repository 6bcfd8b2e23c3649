package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/go-gota/gota/dataframe"

	"github.com/nmfkit/nmfkit/internal/atomicfile"
	"github.com/nmfkit/nmfkit/internal/frame"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting"
	"github.com/nmfkit/nmfkit/report"
)

// protect notes more files as inputs, and checks that no output would replace any.
func (j *job) protect(inputs ...string) error {
	j.inputs = append(j.inputs, inputs...)
	var outputs []string
	if j.exportDir != "" {
		outputs = nmf.ExportPaths(j.exportDir)
		outputs = append(outputs, j.ranksPath(), j.likeliestPath())
		for _, column := range j.by {
			outputs = append(outputs, j.sharesPath(column))
		}
	}
	if j.reportPath != "" && j.reportPath != standardStream {
		outputs = append(outputs, j.reportPath)
	}
	return atomicfile.Check(outputs, j.inputs)
}

// publish prints a model's topics and writes every output asked for. The
// export comes first: with it, the others can be made again without a fit.
func (j *job) publish(ctx context.Context, m *nmf.Model) error {
	m, err := j.dress(m)
	if err != nil {
		return err
	}
	if c := m.RankComparison(); c != nil {
		j.console.note(c.Notes...)
		j.console.note(c.Reason)
	}
	j.console.note(m.String())
	if e := m.Evaluation(); e != nil {
		j.console.note(e.String())
	}
	if s := m.Stability(); s != nil {
		j.console.note(s.String())
	}
	j.console.warn(m.Warnings()...)
	j.console.printTopics(m)
	m = m.WithNotes(j.notes, j.warnings)
	var groups []*nmf.Breakdown
	for _, column := range j.by {
		b, err := m.SharesByGroupData(column)
		if err != nil {
			return err
		}
		j.console.printBreakdown(b)
		groups = append(groups, b)
	}
	return j.writeEach(ctx,
		output{j.exportDir, func() error { return j.export(ctx, m, groups) }},
		output{j.reportPath, func() error { return j.writeReport(ctx, m) }},
		output{j.figuresDir, func() error { return j.writeFigures(m) }},
	)
}

// output is a file or folder that was asked for, unless its path is empty.
type output struct {
	path  string
	write func() error
}

func (j *job) writeEach(ctx context.Context, outputs ...output) error {
	for _, o := range outputs {
		if o.path == "" {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		j.console.status("writing " + o.path)
		if err := o.write(); err != nil {
			return err
		}
		j.console.note("wrote " + o.path)
	}
	return nil
}

// dress applies the flags that change how a model is shown.
func (j *job) dress(m *nmf.Model) (_ *nmf.Model, err error) {
	if len(j.names) > m.Rank() { // Not an error, which would throw the fit away.
		j.console.warn(fmt.Sprintf("There is no topic %d to name: give names up to topic %d (--names).", len(j.names), m.Rank()))
	}
	if j.noExcerpts {
		m = m.WithoutExcerpts()
	}
	if j.flags.Changed("period") {
		if m, err = m.WithPeriod(j.read.Period); err != nil {
			return nil, err
		}
	}
	return m.WithNames(j.names[:min(len(j.names), m.Rank())]...)
}

func (j *job) export(ctx context.Context, m *nmf.Model, groups []*nmf.Breakdown) error {
	if err := m.Export(ctx, j.exportDir, &nmf.ExportOptions{ReadTime: j.readTime, Batches: j.batches}); err != nil {
		return err
	}
	var files []atomicfile.File
	if c := m.RankComparison(); c != nil {
		files = append(files, csvFile(j.ranksPath(), c.Table()))
	}
	if j.likeliest > 0 {
		items, err := m.LikeliestAbsent(j.likeliest)
		if err != nil {
			return err
		}
		files = append(files, csvFile(j.likeliestPath(), items))
	}
	for i, b := range groups {
		files = append(files, csvFile(j.sharesPath(j.by[i]), b.Table()))
	}
	return atomicfile.WriteAll(ctx, files...)
}

func csvFile(path string, table dataframe.DataFrame) atomicfile.File {
	return atomicfile.File{Path: path, Write: func(w io.Writer) error { return frame.WriteCSV(w, table) }}
}

func (j *job) likeliestPath() string { return filepath.Join(j.exportDir, "likeliest.csv") }

func (j *job) sharesPath(column string) string {
	words := strings.FieldsFunc(strings.ToLower(column), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	return filepath.Join(j.exportDir, "shares-by-"+strings.Join(words, "-")+".csv")
}

func (j *job) writeReport(ctx context.Context, m *nmf.Model) error {
	page, err := report.New(m, &report.Options{
		Title: j.title, By: j.by, Compare: j.other, Command: j.reportedCommands(),
	})
	if err != nil {
		return err
	}
	write := func(w io.Writer) error {
		_, err := page.WriteTo(w)
		return err
	}
	if j.reportPath == standardStream {
		return write(j.stdout)
	}
	return atomicfile.WriteAll(ctx, atomicfile.File{Path: j.reportPath, Write: write})
}

func (j *job) writeFigures(m *nmf.Model) error {
	figures := plotting.All(m, j.by...)
	if j.other != nil {
		figures = append(figures, plotting.Comparison(m, j.other))
	}
	for _, f := range figures {
		f.Font = j.font
	}
	return plotting.SaveAll(j.figuresDir, figures, j.figureFormats...)
}
