// Package display turns tables into what a notebook cell shows: a map from
// MIME type to content, as returned by a SimpleRender method.
//
// The HTML sets no colour or font, so it follows the notebook's theme.
package display

import (
	"fmt"
	"html"
	"strconv"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"gonum.org/v1/gonum/mat"
)

// The MIME types of every rendering.
const (
	HTML = "text/html"
	Text = "text/plain"
)

// Table renders a dataframe, leaving out the middle of a long or wide one.
func Table(df dataframe.DataFrame) map[string]any {
	size := fmt.Sprintf("%d × %d dataframe", df.Nrow(), df.Ncol())
	return Summary{Table: df, Notes: []string{size}}.Render()
}

// Matrix renders a matrix as Table does a dataframe, with its columns numbered from 0.
func Matrix(m mat.Matrix) map[string]any {
	rows, columns := m.Dims()
	at := func(i, j int) series.Element { return series.Floats(m.At(i, j)).Elem(0) }
	size := fmt.Sprintf("%d × %d matrix", rows, columns)
	return Summary{Notes: []string{size}}.render(grid{rows, columns, strconv.Itoa, at})
}

// Summary is a table with words around it. Every field is optional, and all
// text is plain: Render escapes it.
type Summary struct {
	Title    string   // in bold
	Facts    []string // short phrases, joined into one line after the title
	Table    dataframe.DataFrame
	Notes    []string // a line each, under the table
	Warnings []string // a line each, marked as a warning
}

// Render returns the summary as HTML and as plain text.
func (s Summary) Render() map[string]any { return s.render(frameGrid(s.Table)) }

func (s Summary) render(table grid) map[string]any {
	var p page
	// Without these classes, Jupyter typesets whatever lies between two dollar signs.
	p.html.WriteString(`<div class="tex2jax_ignore mathjax_ignore">`)
	p.line(s.Title, strings.Join(s.Facts, " · "))
	if s.Table.Err != nil {
		p.line("Error:", s.Table.Err.Error())
	} else if table.columns > 0 {
		columns := table.visibleColumns()
		writeHTMLTable(&p.html, columns)
		writeTextTable(&p.text, columns)
	}
	for _, note := range s.Notes {
		p.line("", note)
	}
	for _, warning := range s.Warnings {
		p.line("Warning:", warning)
	}
	p.html.WriteString("</div>")
	return map[string]any{HTML: p.html.String(), Text: strings.TrimSuffix(p.text.String(), "\n")}
}

// page holds both forms of a rendering while it is written.
type page struct {
	html, text strings.Builder
}

// line writes a bold lead and the rest of its line, which is in small print if it has no lead.
func (p *page) line(lead, rest string) {
	lead, rest = oneLine(lead), oneLine(rest)
	if lead == "" && rest == "" {
		return
	}
	p.text.WriteString(strings.TrimSpace(lead+"  "+rest) + "\n")
	if lead == "" {
		p.html.WriteString(`<div style="margin:0.2em 0;font-size:0.9em;opacity:0.8">`)
	} else {
		p.html.WriteString(`<div style="margin:0.3em 0"><b>` + html.EscapeString(lead) + "</b>&ensp;")
	}
	p.html.WriteString(html.EscapeString(rest) + "</div>")
}
