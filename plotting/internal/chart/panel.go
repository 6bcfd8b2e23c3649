package chart

import (
	"errors"
	"math"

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
	c := &cell{plot: *p.Plot, title: canvas.Clean(p.Title.Text), topic: p.Topic, width: width, height: p.Height}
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
	q.X.Label.Text, q.Y.Label.Text = "", "" // gonum would bend the data area around them
	c.fit()
	return c, nil
}

// fit chooses ticks for the current size and measures the room that they take.
func (c *cell) fit() {
	p := &c.plot
	p.Y.Tick.Marker = ruler{c.y, c.height, true, 0.5 * c.width}.ticks()
	// The last label on X may stick out and shorten the axis, hence a second round.
	p.X.Tick.Marker = plot.ConstantTicks(nil)
	for range 2 {
		c.measure()
		p.X.Tick.Marker = ruler{c.x, c.dataWidth(), false, c.width / 2}.ticks()
	}
	c.measure()
}

func (c *cell) dataWidth() vg.Length { return c.width - c.left - c.right }

func axisLabelRoom(a plot.Axis) vg.Length {
	if a.Label.Text == "" {
		return 0
	}
	return a.Label.TextStyle.Height(a.Label.Text) + a.Label.Padding
}

// measure only ever widens the sides, so that the room which ticks were chosen for is never overstated.
func (c *cell) measure() {
	whole := draw.Crop(draw.NewCanvas(nil, c.width, c.height+100), axisLabelRoom(c.y), 0, axisLabelRoom(c.x), 0)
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
	if labelled := len(c.plot.Y.Tick.Marker.Ticks(0, 1)) > 0; labelled && c.height < RowHeight || c.height < 1 || c.dataWidth() < 2*FontSize {
		return errCramped
	}
	want := vg.Rectangle{Min: corner.Sub(vg.Point{Y: c.height}), Max: corner.Add(vg.Point{X: c.dataWidth()})}
	on.Rectangle = vg.Rectangle{Min: want.Min.Sub(vg.Point{X: c.left, Y: c.bottom}), Max: want.Max}
	// The room that gonum takes depends on the canvas it is given, so close in on the right one.
	for range 10 {
		got := c.plot.DataCanvas(on)
		low, high := want.Min.Sub(got.Min), want.Max.Sub(got.Max)
		if low.Dot(low)+high.Dot(high) < 1e-4 {
			break
		}
		on.Min, on.Max = on.Min.Add(low), on.Max.Add(high)
	}
	c.plot.Draw(on)
	c.drawAxisLabels(on, want)
	if c.title != "" {
		c.drawTitle(on, corner)
	}
	return nil
}

// drawAxisLabels centres each label on the data, or as nearly as its length allows.
func (c *cell) drawAxisLabels(on draw.Canvas, data vg.Rectangle) {
	along := func(a plot.Axis, lo, middle, hi vg.Length) (label string, at, halfHeight vg.Length) {
		s := a.Label.TextStyle
		label = cut(s, a.Label.Text, hi-lo)
		return label, min(max(middle, lo+s.Width(label)/2), hi-s.Width(label)/2), s.Height(label) / 2
	}
	left, bottom, centre := data.Min.X-c.left, data.Min.Y-c.bottom, data.Min.Add(data.Max).Scale(0.5)
	label, x, half := along(c.x, left+axisLabelRoom(c.y), centre.X, left+c.width)
	fill(on, c.x.Label.TextStyle, vg.Point{X: x, Y: bottom + half}, text.XCenter, label)
	label, y, half := along(c.y, bottom, centre.Y, data.Max.Y)
	fill(on, upright(c.y.Label.TextStyle), vg.Point{X: left + half, Y: y}, text.XCenter, label)
}

func upright(s text.Style) text.Style {
	s.Rotation += math.Pi / 2
	return s
}

func (c *cell) drawTitle(on draw.Canvas, corner vg.Point) {
	at, room := corner.Add(vg.Point{X: -c.left, Y: c.top - 0.7*FontSize}), c.width
	canvas.Annotate(on, canvas.Group{Tip: c.title, Topic: c.topic}, func() {
		if c.topic != 0 {
			width := badge(on, c.plot.TextHandler, at, c.topic) + FontSize/2
			at.X, room = at.X+width, room-width
		}
		fill(on, c.plot.Title.TextStyle, at, text.XLeft, cut(c.plot.Title.TextStyle, c.title, room))
	})
}
