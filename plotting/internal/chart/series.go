package chart

import (
	"image/color"
	"iter"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
)

// Grid rules the data area at the labelled ticks of the Y axis, or of the X axis if Vertical.
type Grid struct{ Vertical bool }

// Plot implements plot.Plotter.
func (g Grid) Plot(c draw.Canvas, p *plot.Plot) {
	axis := p.Y
	if g.Vertical {
		axis = p.X
	}
	var path vg.Path
	for _, t := range axis.Tick.Marker.Ticks(axis.Min, axis.Max) {
		switch at := axis.Norm(t.Value); {
		case t.IsMinor() || at < 0 || at > 1:
		case g.Vertical:
			path.Move(vg.Point{X: c.X(at), Y: c.Min.Y})
			path.Line(vg.Point{X: c.X(at), Y: c.Max.Y})
		case at > 0 || p.X.Width == 0: // the X axis has its own line
			path.Move(vg.Point{X: c.Min.X, Y: c.Y(at)})
			path.Line(vg.Point{X: c.Max.X, Y: c.Y(at)})
		}
	}
	c.SetLineStyle(stroke(canvas.Grid, 0.6, false))
	c.Stroke(path)
}

// Line joins points from left to right. A Y that is not finite is a gap, and a point between two gaps is a dot.
type Line struct {
	X, Y []float64
	// Low and High, if not nil, bound a band around the line.
	Low, High []float64
	Color     color.Color
	Width     vg.Length // default 1.5
	Dashed    bool
	Dots      bool // marks every point
	Filled    bool // shades down to the axis
	Topic     int
}

// DataRange implements plot.DataRanger.
func (l Line) DataRange() (xmin, xmax, ymin, ymax float64) {
	xmin, xmax = Span(l.X)
	ymin, ymax = Span(l.Y, l.Low, l.High)
	return xmin, xmax, ymin, ymax
}

// Span returns the least and greatest finite value, or +Inf and -Inf if there is none.
func Span(lists ...[]float64) (lo, hi float64) {
	lo, hi = math.Inf(1), math.Inf(-1)
	for _, values := range lists {
		for _, v := range values {
			if finite(v) {
				lo, hi = min(lo, v), max(hi, v)
			}
		}
	}
	return lo, hi
}

// Plot implements plot.Plotter.
func (l Line) Plot(c draw.Canvas, p *plot.Plot) {
	width := l.Width
	if width == 0 {
		width = 1.5
	}
	shade := canvas.Fade(l.Color, 0.22)
	canvas.Annotate(c, canvas.Group{Topic: l.Topic}, func() {
		for lo, hi := range runs(l.Low, l.High) {
			low, high := points(c, p, l.X[lo:hi], l.Low[lo:hi]), points(c, p, l.X[lo:hi], l.High[lo:hi])
			if len(low) == 1 {
				polyline(c, stroke(shade, 4, false), append(low, high...))
			} else {
				between(c, shade, low, high)
			}
		}
		for lo, hi := range runs(l.Y) {
			line := points(c, p, l.X[lo:hi], l.Y[lo:hi])
			if l.Filled {
				between(c, shade, []vg.Point{{X: line[0].X, Y: c.Min.Y}, {X: line[len(line)-1].X, Y: c.Min.Y}}, line)
			}
			polyline(c, stroke(l.Color, width, l.Dashed), line)
			if l.Dots || len(line) == 1 {
				for _, at := range line {
					dot(c, l.Color, at, 1.4*width)
				}
			}
		}
	})
}

// runs yields the ranges over which every list is finite.
func runs(lists ...[]float64) iter.Seq2[int, int] {
	return func(yield func(lo, hi int) bool) {
		n, lo := len(lists[0]), 0
		for i := 0; i <= n; i++ {
			if i < n && !slices.ContainsFunc(lists, func(values []float64) bool { return !finite(values[i]) }) {
				continue
			}
			if i > lo && !yield(lo, i) {
				return
			}
			lo = i + 1
		}
	}
}

func points(c draw.Canvas, p *plot.Plot, x, y []float64) []vg.Point {
	out := make([]vg.Point, len(x))
	for i := range out {
		out[i] = point(c, p, x[i], y[i])
	}
	return out
}

func point(c draw.Canvas, p *plot.Plot, x, y float64) vg.Point {
	return vg.Point{X: c.X(share(&p.X, x)), Y: c.Y(share(&p.Y, y))}
}

// share is Axis.Norm, except that zero lies far below a logarithmic axis instead of causing a panic.
func share(a *plot.Axis, v float64) float64 {
	if _, log := a.Scale.(plot.LogScale); log && v <= 0 {
		return -100
	}
	return a.Scale.Normalize(a.Min, a.Max, v)
}

func inside(c draw.Canvas, at ...vg.Point) bool {
	return !slices.ContainsFunc(at, func(p vg.Point) bool { return !c.Contains(p) })
}

func polyline(c draw.Canvas, s draw.LineStyle, line []vg.Point) {
	if inside(c, line...) {
		c.StrokeLines(s, line)
	} else {
		c.StrokeLines(s, c.ClipLinesXY(line)...)
	}
}

// between fills the area between two lines that both run from left to right.
func between(c draw.Canvas, fill color.Color, low, high []vg.Point) {
	outline := slices.Concat(low, high)
	slices.Reverse(outline[len(low):])
	if !inside(c, outline...) {
		outline = c.ClipPolygonXY(outline)
	}
	c.FillPolygon(fill, outline)
}

func dot(c draw.Canvas, fill color.Color, at vg.Point, radius vg.Length) {
	if c.Contains(at) {
		c.SetColor(fill)
		c.Fill(circle(at, radius))
	}
}

func circle(at vg.Point, radius vg.Length) vg.Path {
	var path vg.Path
	path.Arc(at, radius, 0, 2*math.Pi)
	path.Close()
	return path
}

// Stack piles up one layer per topic, the first at the bottom. Each run of values reaches Reach past its ends.
type Stack struct {
	X      []float64
	Layers [][]float64
	Reach  float64
}

// Plot implements plot.Plotter.
func (s Stack) Plot(c draw.Canvas, p *plot.Plot) {
	const numberSize = 0.95 * FontSize
	floor := make([]float64, len(s.X))
	for j, layer := range s.Layers {
		roof := slices.Clone(floor)
		for i, v := range layer {
			roof[i] += v
		}
		canvas.Annotate(c, canvas.Group{Topic: j + 1}, func() {
			var (
				best     vg.Point
				thickest vg.Length
			)
			for lo, hi := range runs(roof) {
				x := slices.Concat([]float64{s.X[lo] - s.Reach}, s.X[lo:hi], []float64{s.X[hi-1] + s.Reach})
				edge := func(y []float64) []vg.Point { return points(c, p, x, slices.Concat(y[lo:lo+1], y[lo:hi], y[hi-1:hi])) }
				low, high := edge(floor), edge(roof)
				between(c, Color(j+1), low, high)
				if len(s.X) < int(c.Size().X/6) {
					polyline(c, stroke(canvas.Paper, 0.6, false), low)
				}
				if at, room := roomiest(low, high, numberSize*0.8); room > thickest {
					best, thickest = at, room
				}
			}
			if thickest > 1.1*numberSize && c.Contains(best) {
				number(c, p.TextHandler, best, j+1, numberSize)
			}
		})
		floor = roof
	}
}

// roomiest finds the tallest box of the given half-width between two lines, and returns its centre and height.
func roomiest(low, high []vg.Point, half vg.Length) (centre vg.Point, height vg.Length) {
	level := func(line []vg.Point, i int, x vg.Length) vg.Length { // between points i and i+1
		a, b := line[i], line[i+1]
		return a.Y + (b.Y-a.Y)*min(max((x-a.X)/(b.X-a.X), 0), 1)
	}
	first := 0
	for _, p := range low {
		from, to := p.X-half, p.X+half
		if from < low[0].X || to > low[len(low)-1].X {
			continue
		}
		for low[first+1].X < from {
			first++
		}
		floor, roof := vg.Length(math.Inf(-1)), vg.Length(math.Inf(1))
		for i := first; i+1 < len(low) && low[i].X < to; i++ {
			floor = max(floor, level(low, i, from), level(low, i, to))
			roof = min(roof, level(high, i, from), level(high, i, to))
		}
		if roof-floor > height {
			centre, height = vg.Point{X: p.X, Y: (floor + roof) / 2}, roof-floor
		}
	}
	return centre, height
}

// Peaks puts each topic's badge on the highest point of its line where it covers no other badge.
type Peaks struct {
	X      []float64
	Lines  [][]float64
	Topics []int
}

// Plot implements plot.Plotter.
func (k Peaks) Plot(c draw.Canvas, p *plot.Plot) {
	var placed []vg.Point
	for j, line := range k.Lines {
		size := badgeSize(k.Topics[j])
		_, top := Span(line)
		if !finite(top) {
			continue
		}
		at := point(c, p, k.X[slices.Index(line, top)], top)
		covers := func(other vg.Point) bool {
			d := other.Sub(at)
			return max(d.X, -d.X) < size.X+1 && max(d.Y, -d.Y) < size.Y+1
		}
		if !c.Contains(at) {
			continue
		}
		at.X = min(max(at.X, c.Min.X+size.X/2), c.Max.X-size.X/2)
		at.Y = min(max(at.Y, c.Min.Y+size.Y/2), c.Max.Y-size.Y/2)
		if !slices.ContainsFunc(placed, covers) {
			placed = append(placed, at)
			canvas.Annotate(c, canvas.Group{Topic: k.Topics[j]}, func() { badge(c, p.TextHandler, at.Sub(vg.Point{X: size.X / 2}), k.Topics[j]) })
		}
	}
}

// Upright is a dashed vertical line across the data area.
type Upright struct{ X float64 }

// Plot implements plot.Plotter.
func (u Upright) Plot(c draw.Canvas, p *plot.Plot) {
	x := c.X(share(&p.X, u.X))
	polyline(c, stroke(canvas.Muted, 1, true), []vg.Point{{X: x, Y: c.Min.Y}, {X: x, Y: c.Max.Y}})
}

// Readout lets a page show the values of several series at the X nearest the pointer. It draws nothing.
type Readout struct {
	X     []float64
	probe canvas.Probe
}

// NewReadout starts a readout with a name for each X.
func NewReadout(x []float64, names []string) *Readout {
	return &Readout{X: x, probe: canvas.Probe{Columns: names}}
}

// Add adds a series, given a way to spell its i-th value.
func (r *Readout) Add(name string, c color.Color, value func(i int) string) *Readout {
	r.probe.Rows = append(r.probe.Rows, name)
	r.probe.Colors = append(r.probe.Colors, canvas.Hex(c))
	r.probe.Cells = append(r.probe.Cells, joined(len(r.X), value))
	return r
}

func joined(n int, value func(i int) string) string {
	var b strings.Builder
	for i := range n {
		if i > 0 {
			b.WriteByte('|')
		}
		b.WriteString(value(i))
	}
	return b.String()
}

// Plot implements plot.Plotter.
func (r *Readout) Plot(c draw.Canvas, p *plot.Plot) {
	if d := canvas.Of(c); d != nil && len(r.X) > 0 {
		probe := r.probe
		for _, x := range r.X {
			probe.At = append(probe.At, math.Round(share(&p.X, x)*1e4)/1e4)
		}
		d.AddProbe(c.Rectangle, &probe)
	}
}
