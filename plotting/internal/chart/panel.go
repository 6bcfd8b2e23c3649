package chart

import (
	"errors"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
)

// Panel is one plot of a layout.
type Panel struct {
	*plot.Plot
	// Height is that of the data area, unless the layout's own height is fixed.
	Height vg.Length
	// Aspect, if not zero, lowers Height to this share of the panel's width.
	Aspect float64
	// Topic, if not zero, puts that topic's number and colour before the title.
	Topic int
}

const titleHeight = 2 * FontSize

var errCramped = errors.New("there is no room left for the data: raise Width or Height, or lower FontSize")

// cell is a panel being fitted into a width. It works on a copy of the plot, so that drawing changes nothing.
type cell struct {
	plot          plot.Plot
	x, y          plot.Axis // with the markers that the plot came with
	title         string
	topic         int
	width, height vg.Length // the whole width; the height of the data
	// The room that the axes take on each side of the data.
	left, right, top, bottom vg.Length
}

func newCell(p Panel, face *canvas.Typeface, width vg.Length) (*cell, error) {
	c := &cell{plot: *p.Plot, title: p.Title.Text, topic: p.Topic, width: width, height: p.Height}
	if p.Aspect > 0 {
		c.height = min(c.height, width*vg.Length(p.Aspect))
	}
	q := &c.plot
	q.Title.Text, q.TextHandler = "", face
	for _, s := range []*text.Style{&q.Title.TextStyle, &q.Legend.TextStyle, &q.X.Label.TextStyle, &q.X.Tick.Label, &q.Y.Label.TextStyle, &q.Y.Tick.Label} {
		if _, latex := s.Handler.(text.Latex); !latex {
			s.Handler = face
		}
	}
	if err := errors.Join(settle(&q.X), settle(&q.Y)); err != nil {
		return nil, err
	}
	c.x, c.y = q.X, q.Y
	c.fit()
	return c, nil
}

// fit chooses ticks for the current size and measures the room that they take.
func (c *cell) fit() {
	p := &c.plot
	p.Y.Tick.Marker = ruler{c.y, c.height, true, 0.5 * c.width}.ticks()
	p.Y.Label.Text = cut(p.Y.Label.TextStyle, c.y.Label.Text, c.height+2*FontSize)
	// The last label on X may stick out and shorten the axis, hence a second round.
	p.X.Tick.Marker = plot.ConstantTicks(nil)
	for range 2 {
		c.measure()
		p.X.Tick.Marker = ruler{c.x, c.dataWidth(), false, c.width / 2}.ticks()
	}
	p.X.Label.Text = cut(p.X.Label.TextStyle, c.x.Label.Text, c.dataWidth())
	c.measure()
}

func (c *cell) dataWidth() vg.Length { return c.width - c.left - c.right }

// measure only ever widens the sides, so that the room which ticks were chosen for is never overstated.
func (c *cell) measure() {
	whole := draw.NewCanvas(nil, c.width, c.height+100)
	data := c.plot.DataCanvas(whole)
	c.left, c.right = max(c.left, data.Min.X), max(c.right, c.width-data.Max.X)
	c.bottom, c.top = data.Min.Y, whole.Max.Y-data.Max.Y
	// gonum makes room for labels that stick out on the right, but not on the left.
	for _, t := range c.plot.X.Tick.Marker.Ticks(c.x.Min, c.x.Max) {
		c.left = max(c.left, c.x.Tick.Label.Width(t.Label)/2-vg.Length(c.x.Norm(t.Value))*c.dataWidth())
	}
	if c.title != "" {
		c.top += titleHeight
	}
}

// draw puts the data area's top left corner at the given point, and the axes around it.
func (c *cell) draw(on draw.Canvas, corner vg.Point) error {
	if c.height < FontSize/2 || c.dataWidth() < 2*FontSize {
		return errCramped
	}
	want := vg.Rectangle{Min: corner.Sub(vg.Point{Y: c.height}), Max: corner.Add(vg.Point{X: c.dataWidth()})}
	on.Rectangle = vg.Rectangle{Min: want.Min.Sub(vg.Point{X: c.left, Y: c.bottom}), Max: want.Max}
	// The room that gonum takes depends on the canvas it is given, so close in on the right one.
	for range 3 {
		got := c.plot.DataCanvas(on)
		on.Min, on.Max = on.Min.Add(want.Min.Sub(got.Min)), on.Max.Add(want.Max.Sub(got.Max))
	}
	c.plot.Draw(on)
	if c.title == "" {
		return nil
	}
	at, room := corner.Add(vg.Point{X: -c.left, Y: c.top - 0.7*FontSize}), c.width
	canvas.Annotate(on, canvas.Group{Tip: c.title, Topic: c.topic}, func() {
		if c.topic != 0 {
			width := badge(on, c.plot.TextHandler, at, c.topic) + FontSize/2
			at.X, room = at.X+width, room-width
		}
		fill(on, c.plot.Title.TextStyle, at, text.XLeft, cut(c.plot.Title.TextStyle, c.title, room))
	})
	return nil
}
