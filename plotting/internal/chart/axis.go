package chart

import (
	"errors"
	"iter"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
)

// NewPlot returns an empty plot in the house style: a base line, light horizontal rules and round numbers.
func NewPlot(xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.TextHandler = canvas.Sans()
	p.Title.TextStyle = bold(style(canvas.Sans(), FontSize, canvas.Text))
	p.Legend.TextStyle = style(canvas.Sans(), FontSize, canvas.Text)
	p.Legend.Top = true
	p.X.Label.Text, p.Y.Label.Text = xLabel, yLabel
	for _, a := range []*plot.Axis{&p.X, &p.Y} {
		for s, ink := range map[*text.Style]canvas.Ink{&a.Label.TextStyle: canvas.Text, &a.Tick.Label: canvas.Muted} {
			s.Handler, s.Color, s.Font = canvas.Sans(), ink, p.Legend.TextStyle.Font
		}
		a.Label.Padding, a.Padding = 6, 0
		a.Tick.Marker = Numbers{}
		a.LineStyle = draw.LineStyle{Color: canvas.Rule, Width: 0.7}
		a.Tick.LineStyle, a.Tick.Length = a.LineStyle, 3
	}
	p.X.Tick.Label.YAlign = -1.15 // a little clear of the tick marks
	Bare(&p.Y)
	return p
}

// Bare leaves an axis its labels but no line and no tick marks.
func Bare(a *plot.Axis) {
	a.Width, a.Tick.Length, a.Padding = 0, 0, 2
}

// Hide removes an axis altogether.
func Hide(a *plot.Axis) {
	Bare(a)
	a.Padding, a.Label.Text, a.Tick.Marker = 0, "", Sets(nil)
}

// Rows makes the Y axis a list of n rows, with row 0 at the top.
func Rows(p *plot.Plot, n int, ticks Sets) {
	p.Y.Min, p.Y.Max = -0.5, float64(n)-0.5
	p.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
	p.Y.Tick.Marker, p.Y.Tick.Label.Color = ticks, canvas.Text
}

// Pad leaves a little room around the data on an axis.
func Pad(a *plot.Axis) {
	if a.Max >= a.Min {
		room := 0.06 * (a.Max - a.Min)
		if a.Max += room; a.Min != 0 {
			a.Min -= room
		}
	}
}

// FromZero starts an axis at zero and leaves a little room at its other end.
func FromZero(a *plot.Axis) {
	if a.Min = 0; !(a.Max > 0) {
		a.Max = 1
	}
	Pad(a)
}

// settle gives an axis a range that can be drawn, and a marker that suits its scale.
func settle(a *plot.Axis) error {
	_, log := a.Scale.(plot.LogScale)
	if !finite(a.Min) || !finite(a.Max) {
		a.Min, a.Max = 1, 1
	}
	if a.Min > a.Max {
		a.Min, a.Max = a.Max, a.Min
	}
	if log && a.Min <= 0 {
		return errors.New("a logarithmic axis cannot reach zero: set its Min above zero")
	}
	if size := max(-a.Min, a.Max); size < 1e-300 {
		a.Min, a.Max = 0, 1
	} else if a.Max-a.Min < 1e-10*size {
		a.Min, a.Max = a.Min-size/10, a.Max+size/10
	}
	switch marker := a.Tick.Marker.(type) {
	case Numbers:
		marker.log = log
		a.Tick.Marker = marker
	case plot.LogTicks, plot.DefaultTicks:
		a.Tick.Marker = Numbers{log: log}
	}
	return nil
}

// ruler fits labels along an axis.
type ruler struct {
	axis     plot.Axis
	length   vg.Length
	vertical bool
	widest   vg.Length // longer labels are cut
}

// ticks returns the densest ticks on offer whose labels keep clear of each other.
func (r ruler) ticks() plot.ConstantTicks {
	var chosen, kept []plot.Tick
	if c, ok := r.axis.Tick.Marker.(chooser); ok {
		for ticks := range c.choices(r.axis.Min, r.axis.Max) {
			if len(ticks) < 2 && len(chosen) > 0 {
				break // two labels picked from a denser set make a scale, and one does not
			}
			if chosen = ticks; r.hasRoom(ticks, c.spacing()) {
				break
			}
		}
	} else {
		chosen = r.axis.Tick.Marker.Ticks(r.axis.Min, r.axis.Max)
	}
	for t, fits := range r.place(chosen, 0) {
		if fits {
			kept = append(kept, t)
		}
	}
	return kept
}

func (r ruler) hasRoom(ticks []plot.Tick, spacing vg.Length) bool {
	for _, fits := range r.place(ticks, spacing) {
		if !fits {
			return false
		}
	}
	return true
}

// place yields each tick, with its label cut to length, and whether it keeps clear of the last one that did.
func (r ruler) place(ticks []plot.Tick, spacing vg.Length) iter.Seq2[plot.Tick, bool] {
	return func(yield func(plot.Tick, bool) bool) {
		s := r.axis.Tick.Label
		last, lastHalf := vg.Length(math.Inf(-1)), vg.Length(0)
		for _, t := range ticks {
			fits := true
			if !t.IsMinor() {
				size := s.Rectangle(t.Label).Size()
				if size.X > r.widest {
					t.Label = cut(s, t.Label, r.widest)
					size = s.Rectangle(t.Label).Size()
				}
				at, half := vg.Length(r.axis.Norm(t.Value))*r.length, size.X/2+s.Font.Size/3
				if r.vertical {
					half = size.Y / 2
				}
				if fits = max(at-last, last-at) >= max(spacing, half+lastHalf); fits {
					last, lastHalf = at, half
				}
			}
			if !yield(t, fits) {
				return
			}
		}
	}
}

func style(face text.Handler, size vg.Length, ink canvas.Ink) text.Style {
	s := text.Style{Handler: face, Color: ink, YAlign: text.YCenter}
	s.Font.Size = size
	return s
}

// cut shortens s, with an ellipsis, until it is no wider than width.
func cut(s text.Style, label string, width vg.Length) string {
	if s.Width(label) <= width {
		return label
	}
	letters := []rune(canvas.Clean(label))
	if s.Width(string(letters)) <= width {
		return string(letters)
	}
	return strings.TrimRight(string(letters[:fitting(s, letters, "…", width)]), " ,") + "…"
}

// fitting counts the letters that are no wider than width when followed by suffix.
func fitting(s text.Style, letters []rune, suffix string, width vg.Length) int {
	width -= s.Width(suffix)
	for i, r := range letters {
		if width -= s.Width(string(r)); width < 0 {
			return i
		}
	}
	return len(letters)
}

// wrap breaks a paragraph into lines no wider than width, between words where it can.
func wrap(s text.Style, paragraph string, width vg.Length) []string {
	var lines []string
	for rest := []rune(strings.Join(strings.Fields(canvas.Clean(paragraph)), " ")); len(rest) > 0; {
		n := max(1, fitting(s, rest, "", width))
		if n < len(rest) {
			for space, r := range slices.Backward(rest[:n+1]) {
				if r == ' ' && space > 0 {
					n = space
					break
				}
			}
		}
		lines = append(lines, string(rest[:n]))
		if rest = rest[n:]; len(rest) > 0 && rest[0] == ' ' {
			rest = rest[1:]
		}
	}
	return lines
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// fill writes text. The point is level with the middle of its lower-case letters.
func fill(c draw.Canvas, s text.Style, at vg.Point, align text.XAlignment, label string) {
	s.XAlign, s.YAlign = align, text.YCenter
	at.Y += 0.12 * s.Font.Size
	c.FillText(s, at, label)
}
