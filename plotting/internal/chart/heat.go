package chart

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
)

// Scale maps values from zero to Max onto the colour ramp.
type Scale struct {
	Max     float64
	Percent bool
}

func (s Scale) top() float64 {
	if s.Max > 0 && finite(s.Max) {
		return s.Max
	}
	return 1
}

func (s Scale) level(v float64) uint8 {
	if !finite(v) {
		return rampLevels
	}
	return uint8(math.Round(min(max(v/s.top(), 0), 1) * (rampLevels - 1)))
}

// ColorBar returns the key to the scale.
func (s Scale) ColorBar(label string) *Panel {
	img := image.NewPaletted(image.Rect(0, 0, rampLevels, 1), ramp)
	for i := range img.Pix {
		img.Pix[i] = uint8(i)
	}
	p := NewPlot("", "")
	Hide(&p.Y)
	p.Title.Text, p.Title.TextStyle = label, p.Legend.TextStyle
	p.X.Min, p.X.Max, p.X.Width, p.X.Tick.Marker = 0, s.top(), 0, Numbers{Percent: s.Percent}
	p.Add(backdrop{&canvas.Raster{Image: img, Ramp: true}})
	return &Panel{Plot: p, Height: 0.7 * FontSize}
}

type backdrop struct{ raster *canvas.Raster }

func (b backdrop) Plot(c draw.Canvas, _ *plot.Plot) { c.DrawImage(c.Rectangle, b.raster) }

// Heat is a matrix of coloured cells, the one in row i and column j centred on (j, i).
// It is one raster, whose size does not depend on how it is drawn.
type Heat struct {
	raster *canvas.Raster
	probe  *canvas.Probe
	levels *image.Paletted // nil unless the colours are the ramp's
	spell  func(row, column int) string
}

// NewHeat colours values[row][column] by a scale. Values that are not finite are left blank.
func NewHeat(rows, columns []string, values [][]float64, scale Scale, spell func(row, column int) string) *Heat {
	img := image.NewPaletted(image.Rect(0, 0, len(columns), len(rows)), ramp)
	for i, row := range values {
		for j, v := range row {
			img.Pix[i*img.Stride+j] = scale.level(v)
		}
	}
	h := newHeat(rows, columns, img, spell)
	h.levels, h.raster.Ramp = img, true
	return h
}

// NewMosaic is a Heat whose cells bring their own colours. A nil one is blank.
func NewMosaic(rows, columns []string, cell func(row, column int) (color.Color, string)) *Heat {
	img := image.NewNRGBA(image.Rect(0, 0, len(columns), len(rows)))
	return newHeat(rows, columns, img, func(i, j int) string {
		c, label := cell(i, j)
		if c == nil {
			c = blank
		}
		img.Set(j, i, c)
		return label
	})
}

func newHeat(rows, columns []string, img image.Image, spell func(row, column int) string) *Heat {
	probe := &canvas.Probe{Rows: rows, Columns: columns}
	for i := range rows {
		probe.Cells = append(probe.Cells, joined(len(columns), func(j int) string { return spell(i, j) }))
	}
	return &Heat{raster: &canvas.Raster{Image: img}, probe: probe, spell: spell}
}

// DataRange implements plot.DataRanger.
func (h *Heat) DataRange() (xmin, xmax, ymin, ymax float64) {
	size := h.raster.Bounds().Size()
	return -0.5, float64(size.X) - 0.5, -0.5, float64(size.Y) - 0.5
}

// Plot implements plot.Plotter. Where the axes have been narrowed, it draws the cells that lie wholly inside them.
func (h *Heat) Plot(c draw.Canvas, p *plot.Plot) {
	first := func(a plot.Axis) int { return int(math.Ceil(a.Min + 0.5 - 1e-6)) }
	end := func(a plot.Axis) int { return int(math.Floor(a.Max + 0.5 + 1e-6)) }
	cells := image.Rect(first(p.X), first(p.Y), end(p.X), end(p.Y)).Intersect(h.raster.Bounds())
	if cells.Empty() {
		return
	}
	corner := func(at image.Point) vg.Point { return point(c, p, float64(at.X)-0.5, float64(at.Y)-0.5) }
	area := clipped(c, corner(cells.Min), corner(cells.Max))
	if cells != h.raster.Bounds() {
		whole := h.raster.Image.(interface {
			SubImage(image.Rectangle) image.Image
		})
		c.DrawImage(area, whole.SubImage(cells))
		return
	}
	c.DrawImage(area, h.raster)
	h.detail(c, p, area)
	if d := canvas.Of(c); d != nil {
		d.AddProbe(area, h.probe)
	}
}

// detail separates cells that are large enough, and writes their values in them if they are few.
func (h *Heat) detail(c draw.Canvas, p *plot.Plot, area vg.Rectangle) {
	const mostWritten = 144
	size := h.raster.Bounds().Size()
	cell := vg.Point{X: area.Size().X / vg.Length(size.X), Y: area.Size().Y / vg.Length(size.Y)}
	var path vg.Path
	for j := 1; j < size.X && cell.X >= 0.8*FontSize; j++ {
		path.Move(vg.Point{X: area.Min.X + vg.Length(j)*cell.X, Y: area.Min.Y})
		path.Line(vg.Point{X: area.Min.X + vg.Length(j)*cell.X, Y: area.Max.Y})
	}
	for i := 1; i < size.Y && cell.Y >= 0.8*FontSize; i++ {
		path.Move(vg.Point{X: area.Min.X, Y: area.Min.Y + vg.Length(i)*cell.Y})
		path.Line(vg.Point{X: area.Max.X, Y: area.Min.Y + vg.Length(i)*cell.Y})
	}
	c.SetLineStyle(stroke(canvas.Paper, 0.7, false))
	c.Stroke(path)
	s := style(p.TextHandler, 0.9*FontSize, canvas.Text)
	tooLong := func(row string) bool {
		return slices.ContainsFunc(strings.Split(row, "|"), func(value string) bool { return s.Width(value) > cell.X-FontSize/2 })
	}
	if h.levels == nil || size.X*size.Y > mostWritten || cell.Y < 1.3*FontSize || slices.ContainsFunc(h.probe.Cells, tooLong) {
		return
	}
	for i := range size.Y {
		for j := range size.X {
			level := h.levels.ColorIndexAt(j, i)
			if s.Color = canvas.Text; level > rampLevels/2 {
				s.Color = canvas.Paper
			}
			if level > 0 && level < rampLevels {
				fill(c, s, point(c, p, float64(j), float64(i)), text.XCenter, h.spell(i, j))
			}
		}
	}
}

// TopicStrip underlines each of the first columns of a heatmap with its topic's colour.
type TopicStrip int

// StripRoom is the padding that the X axis needs for a TopicStrip.
const StripRoom = 0.8 * FontSize

// Plot implements plot.Plotter.
func (n TopicStrip) Plot(c draw.Canvas, p *plot.Plot) {
	for j := range int(n) {
		r := clipped(c, point(c, p, float64(j)-0.47, 0), point(c, p, float64(j)+0.47, 0))
		r.Min.Y, r.Max.Y = c.Min.Y-0.75*StripRoom, c.Min.Y-0.2*StripRoom
		box(c, Color(j+1), r)
	}
}
