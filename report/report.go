// Package report writes a fitted model as one HTML file that needs no network:
// findings, a topic explorer, figures, diagnostics and methods.
//
// The same model and options give the same bytes. The size of a report depends
// on the topics and periods, not on the number of documents.
package report

import (
	"errors"
	"fmt"
	"html"
	"io"

	"github.com/go-gota/gota/dataframe"

	"github.com/nmfkit/nmfkit/internal/atomicfile"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting"
)

// Options add to a report. A nil *Options gives the defaults. All text is shown as typed, never read as HTML.
//
// Topic names, notes and excerpts come with the model: see its methods WithNames, WithNotes and WithoutExcerpts.
type Options struct {
	// Title defaults to one such as "10 topics in speeches.csv".
	Title string
	// Summary replaces the sentences under the title.
	Summary string
	// By names metadata columns. Each gets a figure and a download of the topics' shares in its groups.
	By []string
	// Ranks is the evidence for the number of topics. The default is the model's own, if it came from nmf.FitBestRank.
	Ranks *nmf.RankComparison
	// Compare is a second model, whose topics are matched with the report's.
	Compare *nmf.Model
	// Sections are your own. They follow the findings.
	Sections []Section
	// Command is the command line that made the report, for the methods section. The default is the model's own.
	Command string
}

// Section is a part of the report that you write: text, then tables, then figures. Any may be absent.
type Section struct {
	Title string
	// Text keeps its line breaks.
	Text string
	// Tables show their first 200 rows and 30 columns, and can be downloaded whole.
	Tables  []dataframe.DataFrame
	Figures []*plotting.Figure
}

// Report is a finished page.
type Report struct {
	title string
	page  []byte
}

// New builds the report of a model, on all cores.
func New(m *nmf.Model, opts *Options) (*Report, error) {
	if opts == nil {
		opts = &Options{}
	}
	if m == nil || m.Rank() == 0 || opts.Compare != nil && opts.Compare.Rank() == 0 {
		return nil, errors.New("there is no model to report on: fit or load one first")
	}
	p, err := newPage(m, *opts)
	if err != nil {
		return nil, err
	}
	file, err := p.render()
	if err != nil {
		return nil, err
	}
	return &Report{p.Title, file}, nil
}

// Write builds the report of a model and writes it to w. If it cannot be built, nothing is written.
func Write(w io.Writer, m *nmf.Model, opts *Options) error {
	r, err := New(m, opts)
	if err == nil {
		_, err = r.WriteTo(w)
	}
	return err
}

// WriteTo writes the page to w.
func (r *Report) WriteTo(w io.Writer) (int64, error) {
	n, err := w.Write(r.page)
	return int64(n), err
}

// Save writes the page to a file. An earlier file is replaced only once the new one is whole.
func (r *Report) Save(path string) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		_, err := r.WriteTo(w)
		return err
	})
}

// String gives the report's title and size.
func (r *Report) String() string {
	return fmt.Sprintf("Report: %s (%d kB of HTML)", r.title, (len(r.page)+999)/1000)
}

// SimpleRender shows the report in a gophernotes cell, in a frame that keeps its styles and scripts apart from the notebook's.
func (r *Report) SimpleRender() map[string]any {
	const frame = `<iframe title="%s" sandbox="allow-scripts allow-downloads" style="width:100%%;height:720px;border:1px solid #8886;border-radius:6px" srcdoc="%s"></iframe>`
	return map[string]any{
		"text/html":  fmt.Sprintf(frame, html.EscapeString(r.title), html.EscapeString(string(r.page))),
		"text/plain": r.String(),
	}
}
