package chart

import (
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
)

// Entry is one line of a legend: a topic's badge or a stroke of colour, and a label.
type Entry struct {
	Label  string
	Topic  int
	Color  color.Color // where Topic is zero
	Dashed bool
}

// legend sets entries under the panels, where they cover no data: on one line if they fit, otherwise in columns.
func legend(entries []Entry, face *canvas.Typeface, width vg.Length) band {
	const line, longest = 1.6 * FontSize, 17 * FontSize
	if len(entries) == 0 {
		return band{paint: func(draw.Canvas) error { return nil }}
	}
	s := style(face, FontSize, canvas.Text)
	key := badgeSize(entries[len(entries)-1].Topic).X + FontSize/2
	starts := make([]vg.Length, len(entries)+1)
	var widest vg.Length
	for i, e := range entries {
		w := key + s.Width(canvas.Clean(e.Label)) + gap
		starts[i+1], widest = starts[i]+w, max(widest, w)
	}
	rows, room := 1, width
	if starts[len(entries)] > width+gap {
		columns := max(1, int((width+gap)/min(widest, longest)))
		if columns == 1 && len(entries) > 12 {
			columns = 2
		}
		rows, room = (len(entries)+columns-1)/columns, (width+gap)/vg.Length(columns)-gap
		for i := range entries {
			starts[i] = vg.Length(i/rows) * (room + gap)
		}
	}
	return band{gap/2 + vg.Length(rows)*line, func(c draw.Canvas) error {
		for i, e := range entries {
			at := vg.Point{X: c.Min.X + starts[i], Y: c.Max.Y - gap/2 - (vg.Length(i%rows)+0.6)*line}
			canvas.Annotate(c, canvas.Group{Topic: e.Topic, Tip: e.Label}, func() {
				if e.Topic != 0 {
					badge(c, face, at, e.Topic)
				} else {
					c.StrokeLine2(stroke(e.Color, 2, e.Dashed), at.X, at.Y, at.X+key-FontSize/2, at.Y)
				}
				fill(c, s, at.Add(vg.Point{X: key}), text.XLeft, cut(s, canvas.Clean(e.Label), room-key+0.01))
			})
		}
		return nil
	}}
}

func badgeSize(topic int) vg.Point {
	digits := vg.Length(max(2, len(strconv.Itoa(topic))))
	return vg.Point{X: (0.55 + 0.45*digits) * FontSize, Y: 1.25 * FontSize}
}

// badge draws a topic's number on its colour, starting at the middle of its left side, and returns its width.
func badge(c draw.Canvas, face text.Handler, at vg.Point, topic int) vg.Length {
	const radius = 0.3 * FontSize
	size := badgeSize(topic)
	var outline vg.Path
	for quarter, side := range []vg.Point{{X: 1, Y: 1}, {X: -1, Y: 1}, {X: -1, Y: -1}, {X: 1, Y: -1}} {
		corner := vg.Point{X: size.X/2 + side.X*(size.X/2-radius), Y: side.Y * (size.Y/2 - radius)}
		outline.Arc(at.Add(corner), radius, float64(quarter)*math.Pi/2, math.Pi/2)
	}
	c.SetColor(Color(topic))
	c.Fill(outline)
	number(c, face, at.Add(vg.Point{X: size.X / 2}), topic, 0.85*FontSize)
	return size.X
}

// number writes a topic's number on a patch of its colour.
func number(c draw.Canvas, face text.Handler, centre vg.Point, topic int, size vg.Length) {
	s := bold(style(face, size, canvas.Text))
	s.Color = TextOn(Color(topic))
	fill(c, s, centre, text.XCenter, strconv.Itoa(topic))
}

func stroke(c color.Color, width vg.Length, dashed bool) draw.LineStyle {
	s := draw.LineStyle{Color: c, Width: width}
	if dashed {
		s.Dashes = []vg.Length{4, 3}
	}
	return s
}

func box(c draw.Canvas, fill color.Color, r vg.Rectangle) {
	c.SetColor(fill)
	c.Fill(r.Path())
}
