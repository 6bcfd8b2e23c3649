package chart

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
)

// Bar is one of [Bars].
type Bar struct {
	Value     float64
	Low, High float64 // an interval, drawn if High is above Low
	Color     color.Color
	Tip       string
	Topic     int
}

// Bars are horizontal, the i-th in row i.
type Bars []Bar

// DataRange implements plot.DataRanger.
func (bars Bars) DataRange() (xmin, xmax, ymin, ymax float64) {
	for _, b := range bars {
		xmin, xmax = Span([]float64{xmin, xmax, b.Value, b.High})
	}
	return xmin, xmax, -0.5, float64(len(bars)) - 0.5
}

// Plot implements plot.Plotter.
func (bars Bars) Plot(c draw.Canvas, p *plot.Plot) {
	const half = 0.36
	for i, b := range bars {
		if !finite(b.Value) {
			continue
		}
		row := float64(i)
		canvas.Annotate(c, canvas.Group{Tip: b.Tip, Topic: b.Topic}, func() {
			x := []float64{0, b.Value}
			between(c, b.Color, points(c, p, x, []float64{row - half, row - half}), points(c, p, x, []float64{row + half, row + half}))
			if b.High > b.Low {
				polyline(c, stroke(canvas.Text, 1, false), points(c, p, []float64{b.Low, b.High}, []float64{row, row}))
			}
		})
	}
}

// Columns are vertical bars of one colour.
type Columns struct {
	X, Y  []float64
	Width float64
	Color color.Color
}

// DataRange implements plot.DataRanger.
func (s Columns) DataRange() (xmin, xmax, ymin, ymax float64) {
	xmin, xmax = Span(s.X)
	_, ymax = Span(s.Y)
	return xmin - s.Width/2, xmax + s.Width/2, 0, ymax
}

// Plot implements plot.Plotter.
func (s Columns) Plot(c draw.Canvas, p *plot.Plot) {
	var path vg.Path
	for i, y := range s.Y {
		if y > 0 {
			path = append(path, clipped(c, point(c, p, s.X[i]-s.Width/2, 0), point(c, p, s.X[i]+s.Width/2, y)).Path()...)
		}
	}
	c.SetColor(s.Color)
	c.Fill(path)
}

// clipped returns the part of the rectangle with corners a and b that lies on c.
func clipped(c draw.Canvas, a, b vg.Point) vg.Rectangle {
	clamp := func(x, y vg.Length) vg.Point {
		return vg.Point{X: min(max(x, c.Min.X), c.Max.X), Y: min(max(y, c.Min.Y), c.Max.Y)}
	}
	return vg.Rectangle{Min: clamp(min(a.X, b.X), min(a.Y, b.Y)), Max: clamp(max(a.X, b.X), max(a.Y, b.Y))}
}
