// Package plotting turns fitted models into figures, on gonum/plot.
//
// Every function returns a [Figure], which shows itself in a notebook cell and
// saves as SVG, PNG or PDF. A figure that does not apply to its model, such as
// shares over time of undated documents, carries the reason: see [Figure.Err].
//
// Topics are numbered from 1, and each has the same colour in every figure.
package plotting

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
	"github.com/nmfkit/nmfkit/plotting/internal/chart"
)

// Figure is one or more plots with a title, a legend and a size. Change its
// fields, or the plots themselves, at any time: it is laid out afresh whenever
// it is written. Writing does not change it, and is safe for concurrent use.
type Figure struct {
	// Name is the file name, without an extension, that [SaveAll] uses.
	Name string
	// Title and Note, a line or two on how to read the figure, go above it. Either may be empty.
	Title, Note string
	// Width defaults to 6.5 inches, the text width of a page.
	Width vg.Length
	// Height defaults to what the content needs. If it is less, labels are thinned out.
	Height vg.Length
	// Font is "sans" (the default), "serif", "mono", or the path of a .ttf, .otf or .ttc file.
	// The first three cover Latin, Greek and Cyrillic.
	Font string
	// FontSize is the size of labels; titles, lines and gaps scale with it. The default is 9 points.
	FontSize vg.Length
	// DPI is the resolution of PNG files. The default is 200.
	DPI int
	// HideLegend leaves out the legend under the plots.
	HideLegend bool

	layout chart.Layout
	err    error
}

const (
	defaultWidth = 6.5 * vg.Inch
	defaultDPI   = 200
	longestSide  = 200 * vg.Inch // the limit of PDF
)

// New makes a figure of your own plots, one above the other, to be saved or put in a report like any other.
func New(title string, plots ...*plot.Plot) *Figure {
	f := &Figure{Name: "figure", Title: title}
	for _, p := range plots {
		if p != nil {
			f.layout.Panels = append(f.layout.Panels, mainPanel(p))
		}
	}
	return f
}

func mainPanel(p *plot.Plot) chart.Panel { return chart.Panel{Plot: p, Height: 220, Aspect: 0.6} }

func failed(name string, err error) *Figure { return &Figure{Name: name, err: err} }

// Err returns why the figure could not be made, or nil. Writing or saving it returns the same error.
func (f *Figure) Err() error {
	if f.err == nil && len(f.layout.Panels) == 0 {
		return errors.New("the figure has no plot: make it with plotting.New or another function of that package")
	}
	return f.err
}

// Plot returns the figure's first plot, whose axes can be changed and to which
// plotters can be added. If the figure could not be made, changes to it have no effect.
func (f *Figure) Plot() *plot.Plot {
	if f.Err() != nil {
		return plot.New()
	}
	return f.layout.Panels[0].Plot
}

// Plots returns the plot of every panel, in reading order.
func (f *Figure) Plots() []*plot.Plot {
	var plots []*plot.Plot
	for _, panel := range f.layout.Panels {
		plots = append(plots, panel.Plot)
	}
	return plots
}

// TopicColor returns the colour of a topic, numbered from 1. The first ten stay
// apart under the three common kinds of colour blindness. Later ones cannot all
// do so, which is why figures put a topic's number beside its colour.
func TopicColor(topic int) color.NRGBA { return chart.Color(topic) }

// TopicTextColor returns the colour for text on a background of [TopicColor].
func TopicTextColor(topic int) color.NRGBA { return chart.TextOn(chart.Color(topic)) }

func (f *Figure) draw(width vg.Length) (*canvas.Drawing, error) {
	if err := f.Err(); err != nil {
		return nil, err
	}
	for _, length := range []vg.Length{width, f.Height, f.FontSize} {
		if !(length >= 0 && length <= longestSide) {
			return nil, fmt.Errorf("a size of %g points is impossible: Width, Height and FontSize run from 0 (the default) to 200 inches", length)
		}
	}
	face, err := canvas.Open(f.Font)
	if err != nil {
		return nil, err
	}
	layout := f.layout
	layout.Title, layout.Note = f.Title, f.Note
	if f.HideLegend {
		layout.Legend = nil
	}
	return layout.Draw(face, cmp.Or(width, defaultWidth), f.Height, cmp.Or(f.FontSize, chart.FontSize))
}
