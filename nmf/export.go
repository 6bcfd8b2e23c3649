package nmf

import (
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/atomicfile"
	"github.com/nmfkit/nmfkit/internal/frame"
	"github.com/nmfkit/nmfkit/internal/version"
)

// ExportOptions add to an export what the model does not know.
type ExportOptions struct {
	// ReadTime is how long the input took to read, for summary.json. The default is 0.
	ReadTime time.Duration
	// Batches, for a model from FitBatches or Update, are the rows to weigh for
	// document-topics.csv. The default is the sample that the model holds.
	Batches Batches
}

// exports are the files that Export writes.
var exports = []struct {
	name  string
	write func(exporter, io.Writer) error
}{
	{"document-topics.csv", exporter.writeDocuments},
	{"term-topics.csv", exporter.writeTerms},
	{"loss.csv", exporter.writeLoss},
	{"summary.json", exporter.writeSummary},
	{"model.nmf", exporter.Write},
}

// ExportPaths lists the files that Export writes into dir.
func ExportPaths(dir string) []string {
	paths := make([]string, len(exports))
	for i, e := range exports {
		paths[i] = filepath.Join(dir, e.name)
	}
	return paths
}

// Export writes five files into dir, which it makes if need be:
//
//	document-topics.csv  W: period (temporal only), id, topic_1 ...
//	term-topics.csv      H transposed: period (temporal only), term, topic_1 ...
//	loss.csv             iteration, objective, and its parts
//	summary.json         sizes, settings, warnings, topics and times
//	model.nmf            the model, as Save writes it
//
// Numbers have full precision. An id or term that a spreadsheet would run as a
// formula gets an apostrophe in front. No earlier file is replaced until all five
// are complete, and never one that the data was read from. opts may be nil.
func (m *Model) Export(ctx context.Context, dir string, opts *ExportOptions) error {
	e := exporter{Model: m, ctx: ctx}
	if opts != nil {
		e.ExportOptions = *opts
	}
	paths := ExportPaths(dir)
	if err := atomicfile.Check(paths, m.inputs()); err != nil {
		return err
	}
	files := make([]atomicfile.File, len(paths))
	for i, path := range paths {
		files[i] = atomicfile.File{Path: path, Write: func(w io.Writer) error { return exports[i].write(e, w) }}
	}
	if e.Batches != nil { // These may be the user's code, which must run on this goroutine.
		return atomicfile.WriteAll(ctx, files...)
	}
	return atomicfile.WriteSideBySide(ctx, m.settings.Threads, files...)
}

type exporter struct {
	*Model
	ExportOptions
	ctx context.Context
}

func (e exporter) header(label string) []string {
	header := append([]string{"period", label}, e.topicHeaders()...)
	if e.timeline == nil {
		return header[1:]
	}
	return header
}

func (e exporter) writeDocuments(w io.Writer) error {
	header, threads := e.header("id"), e.settings.Threads
	if e.Batches == nil {
		return frame.WriteRows(w, threads, header, len(e.labels.IDs), e.documentLine)
	}
	if err := frame.WriteRows(w, threads, header, 0, nil); err != nil {
		return err
	}
	batches := readAhead(e.Batches, threads)
	for b := range batches.Len() {
		block, err := batches.Block(b)
		if err != nil {
			return err
		}
		scored, err := e.Transform(e.ctx, block)
		if err != nil {
			return err
		}
		if err := frame.AppendRows(w, threads, len(header), len(scored.labels.IDs), scored.documentLine); err != nil {
			return err
		}
	}
	return nil
}

func (m *Model) documentLine(line frame.Line, i int) frame.Line {
	if m.timeline != nil {
		line = line.Text(m.periodOf(i))
	}
	return line.Text(m.labels.IDs[i]).Numbers(m.w.RawRowView(i)...)
}

func (e exporter) writeTerms(w io.Writer) error {
	// A label recurs in every period, so it is made a cell only once.
	cells := func(texts []string) []frame.Line {
		cells := make([]frame.Line, len(texts))
		for i, text := range texts {
			cells[i] = cells[i].Text(text)
		}
		return cells
	}
	topics, periods, terms := []*mat.Dense{e.h}, []frame.Line{nil}, cells(e.labels.Terms)
	if e.timeline != nil {
		topics, periods = e.periodH, cells(e.timeline.Names)
	}
	return frame.WriteRows(w, e.settings.Threads, e.header("term"), len(terms)*len(topics), func(line frame.Line, i int) frame.Line {
		t, j := i/len(terms), i%len(terms)
		h := topics[t].RawMatrix()
		line = append(append(line, periods[t]...), terms[j]...)
		for at := j; at < len(h.Data); at += h.Stride {
			if v := h.Data[at]; v == 0 { // Most are, and the call would cost more than the cell.
				line = append(line, '0', ',')
			} else {
				line = line.Numbers(v)
			}
		}
		return line
	})
}

func (e exporter) writeLoss(w io.Writer) error {
	header := []string{"iteration", "objective"}
	columns := slices.Clone(e.history.Parts)
	if e.history.Metric != nil {
		columns = append(columns, *e.history.Metric)
	}
	for _, part := range columns {
		header = append(header, part.Name)
	}
	return frame.WriteRows(w, 1, header, e.Iterations(), func(line frame.Line, i int) frame.Line {
		line = line.Numbers(float64(i+1), e.history.Objective[i])
		for _, part := range columns {
			line = line.Numbers(part.Values[i])
		}
		return line
	})
}

// summary is the content of summary.json.
type summary struct {
	Model      Kind              `json:"model"`
	Rows       int               `json:"rows"`
	Columns    int               `json:"columns"`
	NonZeros   int               `json:"nonzeros"`
	K          int               `json:"k"`
	Iterations int               `json:"iterations"`
	Stop       Stop              `json:"stop"`
	Objective  float64           `json:"objective"`
	Explained  float64           `json:"explained"`
	Intercept  intercept         `json:"intercept,omitempty"`
	Evaluation *Evaluation       `json:"evaluation,omitempty"`
	Warnings   []string          `json:"warnings"`
	Settings   summarySetting    `json:"settings"`
	Seconds    summarySeconds    `json:"seconds"`
	Topics     []summaryTopic    `json:"topics"`
	Input      dataset.Source    `json:"input,omitzero"`
	Coverage   *dataset.Coverage `json:"coverage,omitempty"`
	Version    string            `json:"version"`
}

type summarySetting struct {
	Options
	Weight dataset.Weighting `json:"weight"`
}

type summarySeconds struct {
	Read float64 `json:"read"`
	Fit  float64 `json:"fit"`
}

type summaryTopic struct {
	Topic int     `json:"topic"`
	Name  string  `json:"name"`
	Share float64 `json:"share"`
}

// intercept is written as a number if there is only one.
type intercept []float64

func (c intercept) MarshalJSON() ([]byte, error) {
	if len(c) == 1 {
		return json.Marshal(c[0])
	}
	return json.Marshal([]float64(c))
}

func (e exporter) writeSummary(w io.Writer) error {
	s := summary{
		Model: e.Kind(), NonZeros: e.nonZeros, K: e.Rank(), Iterations: e.Iterations(), Stop: e.stop,
		Objective: e.Objective(), Explained: e.Explained(), Intercept: e.intercept, Evaluation: e.Evaluation(),
		Warnings: append([]string{}, e.warnings...),
		Settings: summarySetting{e.settings, e.recipe.Weighting()},
		Seconds:  summarySeconds{e.ReadTime.Seconds(), e.elapsed.Seconds()},
		Input:    e.labels.Source, Coverage: e.coverage, Version: version.String(),
	}
	s.Rows, s.Columns = e.Dims()
	if all := e.Streamed(); all != nil {
		s.Rows, s.NonZeros = all.Rows, all.NonZeros
	}
	shares := e.SharesData()
	for t, name := range e.TopicNames() {
		s.Topics = append(s.Topics, summaryTopic{t + 1, name, shares[t]})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(s)
}
