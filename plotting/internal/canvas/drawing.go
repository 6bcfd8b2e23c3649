// Package canvas records what gonum/plot draws and writes it as SVG, PNG or PDF.
//
// It stands in for gonum's own back ends, which garble non-ASCII text in PDF,
// drop unknown characters from PNG without a word, blur rasters, and write SVG
// that a page can neither theme nor annotate.
package canvas

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Drawing is a vg.Canvas that keeps a list of what is drawn on it, in page
// coordinates: points, from the bottom left. It can be written any number of times.
type Drawing struct {
	Width, Height vg.Length
	// Heading is the height of the title block, which a page that has its own caption crops off.
	Heading vg.Length
	// Title and Description are read out by screen readers.
	Title, Description string
	// Probes holds the values that a page can show under the pointer.
	Probes []*Probe

	items []item
	pen   pen
	saved []pen
}

// An item is a shape, a Label, a picture, a Group, an endGroup or a probeArea.
type item interface{ writeSVG(w *svgWriter) }

type shape struct {
	path   vg.Path // without arcs or quadratic curves
	color  color.Color
	width  vg.Length // zero fills the path
	dashes []vg.Length
}

type picture struct {
	area   vg.Rectangle
	raster *Raster
}

// Group annotates the items drawn inside it. Only SVG keeps it.
type Group struct {
	Tip   string // shown on hover
	Topic int    // the topic that the items stand for, or zero
}

type endGroup struct{}

// Probe is a table of values laid over an area of a drawing.
type Probe struct {
	Columns []string `json:"columns"`
	// At is each column's position as a share of the area's width; nil means equal cells.
	At   []float64 `json:"at,omitempty"`
	Rows []string  `json:"rows"`
	// Colors, one per row, makes the rows series that are shown together rather than bands of the area.
	Colors []string `json:"colors,omitempty"`
	// Cells has one string per row, its values separated by "|".
	Cells []string `json:"cells"`
}

type probeArea struct {
	area  vg.Rectangle
	index int
}

type pen struct {
	color  color.Color
	width  vg.Length
	dashes []vg.Length
	// The transform is (x, y) -> origin + x*right + y*up.
	origin, right, up vg.Point
}

// New returns an empty drawing.
func New(width, height vg.Length) *Drawing {
	return &Drawing{Width: width, Height: height, pen: pen{color: Text, width: 1, right: vg.Point{X: 1}, up: vg.Point{Y: 1}}}
}

// Of returns the drawing under c, or nil when c is one of gonum's own canvases.
func Of(c vg.Canvas) *Drawing {
	for {
		switch inner := c.(type) {
		case *Drawing:
			return inner
		case draw.Canvas:
			c = inner.Canvas
		case *draw.Canvas:
			c = inner.Canvas
		default:
			return nil
		}
	}
}

// Annotate runs paint and, on a Drawing, groups what it draws.
func Annotate(c vg.Canvas, g Group, paint func()) {
	d := Of(c)
	if d == nil || g == (Group{}) {
		paint()
		return
	}
	d.items = append(d.items, g)
	paint()
	d.items = append(d.items, endGroup{})
}

// AddProbe lays p over an area.
func (d *Drawing) AddProbe(area vg.Rectangle, p *Probe) {
	d.items = append(d.items, probeArea{d.pen.rectangle(area), len(d.Probes)})
	d.Probes = append(d.Probes, p)
}

// Labels returns every piece of text in the drawing.
func (d *Drawing) Labels() []Label {
	var labels []Label
	for _, it := range d.items {
		if l, ok := it.(Label); ok {
			labels = append(labels, l)
		}
	}
	return labels
}

// SetLineWidth implements vg.Canvas.
func (d *Drawing) SetLineWidth(w vg.Length) { d.pen.width = w }

// SetLineDash implements vg.Canvas, except that patterns always start at their beginning.
func (d *Drawing) SetLineDash(pattern []vg.Length, _ vg.Length) { d.pen.dashes = pattern }

// SetColor implements vg.Canvas. gonum's default black and white become inks, so that any plot suits a dark page.
func (d *Drawing) SetColor(c color.Color) {
	switch c {
	case nil, color.Black:
		d.pen.color = Text
	case color.White:
		d.pen.color = Paper
	default:
		d.pen.color = c
	}
}

// Rotate implements vg.Canvas.
func (d *Drawing) Rotate(radians float64) { d.pen.rotate(radians) }

// Translate implements vg.Canvas.
func (d *Drawing) Translate(by vg.Point) { d.pen.origin = d.pen.point(by) }

// Scale implements vg.Canvas.
func (d *Drawing) Scale(x, y float64) {
	d.pen.right, d.pen.up = d.pen.right.Scale(vg.Length(x)), d.pen.up.Scale(vg.Length(y))
}

// Push implements vg.Canvas.
func (d *Drawing) Push() { d.saved = append(d.saved, d.pen) }

// Pop implements vg.Canvas.
func (d *Drawing) Pop() {
	last := len(d.saved) - 1
	d.pen, d.saved = d.saved[last], d.saved[:last]
}

// Stroke implements vg.Canvas.
func (d *Drawing) Stroke(p vg.Path) {
	if d.pen.width <= 0 || len(p) < 2 {
		return
	}
	zoom := d.pen.zoom()
	s := shape{path: d.pen.path(p), color: d.pen.color, width: d.pen.width * zoom}
	for _, dash := range d.pen.dashes {
		s.dashes = append(s.dashes, dash*zoom)
	}
	d.items = append(d.items, s)
}

// Fill implements vg.Canvas.
func (d *Drawing) Fill(p vg.Path) {
	if len(p) > 0 {
		d.items = append(d.items, shape{path: d.pen.path(p), color: d.pen.color})
	}
}

// FillString implements vg.Canvas, for text that does not come through a Typeface.
func (d *Drawing) FillString(f font.Face, at vg.Point, s string) {
	d.addLabel(Label{Text: Clean(s), At: at, Size: f.Font.Size, face: foreignFace(f)})
}

func (d *Drawing) addLabel(l Label) {
	if l.Text == "" || l.Size <= 0 {
		return
	}
	l.At, l.Size, l.color = d.pen.point(l.At), l.Size*d.pen.zoom(), d.pen.color
	l.Angle = math.Atan2(float64(d.pen.right.Y), float64(d.pen.right.X))
	d.items = append(d.items, l)
}

// DrawImage implements vg.Canvas. Images stay upright and their pixels stay square-edged.
func (d *Drawing) DrawImage(area vg.Rectangle, img image.Image) {
	if img.Bounds().Empty() {
		return
	}
	raster, ok := img.(*Raster)
	if !ok {
		raster = &Raster{Image: img}
	}
	d.items = append(d.items, picture{d.pen.rectangle(area), raster})
}

func (p *pen) point(at vg.Point) vg.Point {
	return p.origin.Add(p.right.Scale(at.X)).Add(p.up.Scale(at.Y))
}

func (p *pen) rectangle(r vg.Rectangle) vg.Rectangle {
	return vg.Rectangle{Min: p.point(r.Min), Max: p.point(r.Max)}
}

func (p *pen) zoom() vg.Length {
	return vg.Length(math.Hypot(float64(p.right.X), float64(p.right.Y)))
}

func (p *pen) rotate(radians float64) {
	turn := direction(radians)
	p.right, p.up = p.right.Scale(turn.X).Add(p.up.Scale(turn.Y)), p.up.Scale(turn.X).Sub(p.right.Scale(turn.Y))
}

// path transforms src and reduces it to lines and cubic curves, which every format has.
func (p *pen) path(src vg.Path) vg.Path {
	dst := make(vg.Path, 0, len(src))
	for _, part := range src {
		switch {
		case part.Type == vg.ArcComp:
			p.arc(&dst, part)
		case part.Type != vg.CurveComp:
			dst = append(dst, vg.PathComp{Type: part.Type, Pos: p.point(part.Pos)})
		case len(part.Control) == 1:
			from, via, to := dst[len(dst)-1].Pos, p.point(part.Control[0]), p.point(part.Pos)
			dst.CubeTo(from.Add(via.Sub(from).Scale(2.0/3)), to.Add(via.Sub(to).Scale(2.0/3)), to)
		default:
			dst.CubeTo(p.point(part.Control[0]), p.point(part.Control[1]), p.point(part.Pos))
		}
	}
	return dst
}

// arc adds one cubic curve per quarter turn.
func (p *pen) arc(dst *vg.Path, a vg.PathComp) {
	pieces := max(1, math.Ceil(math.Abs(a.Angle)/(math.Pi/2)-1e-9))
	step := a.Angle / pieces
	reach := a.Radius * vg.Length(4*math.Tan(step/4)/3)
	at := func(angle float64, along vg.Length) vg.Point {
		return p.point(a.Pos.Add(direction(angle).Scale(a.Radius)).Add(direction(angle + math.Pi/2).Scale(along)))
	}
	if start := at(a.Start, 0); len(*dst) == 0 {
		dst.Move(start)
	} else if (*dst)[len(*dst)-1].Pos != start {
		dst.Line(start)
	}
	for i := 0.0; i < pieces; i++ {
		from := a.Start + i*step
		dst.CubeTo(at(from, reach), at(from+step, -reach), at(from+step, 0))
	}
}

func direction(radians float64) vg.Point {
	sin, cos := math.Sincos(radians)
	return vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}
}
