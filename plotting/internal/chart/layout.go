// Package chart lays out gonum plots so that no label overlaps another or runs off the
// page, and supplies plotters that take gaps, constants and empty data in their stride.
// It knows nothing of models.
package chart

import (
	"fmt"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
)

// FontSize is the size of labels. Every other length here is in proportion
// to it, and another size is had by scaling the whole drawing.
const FontSize vg.Length = 9

// RowHeight is the height of a labelled row.
const RowHeight = 1.35 * FontSize

const (
	margin    = 0.7 * FontSize
	gap       = 1.2 * FontSize
	titleSize = 1.35 * FontSize
)

// Layout is everything in a figure, from top to bottom.
type Layout struct {
	Title, Note string
	ColorBar    *Panel
	Panels      []Panel
	// PanelWidth is the least width of a panel in a grid. Zero puts the panels in one column.
	PanelWidth vg.Length
	// XLabel and YLabel name the axes that a grid of panels shares.
	XLabel, YLabel string
	Legend         []Entry
}

// A band is a full-width part of a layout. It is painted on a canvas of its own height.
type band struct {
	height vg.Length
	paint  func(draw.Canvas) error
}

// Draw lays the figure out on a page. A zero height asks for the natural one. It does not change l or its plots.
func (l Layout) Draw(face *canvas.Typeface, width, height, fontSize vg.Length) (d *canvas.Drawing, err error) {
	defer func() {
		// Callers can reach the plots, and gonum reports misuse of them by panicking.
		if cause := recover(); cause != nil {
			d, err = nil, fmt.Errorf("the plot cannot be drawn: %v", cause)
		}
	}()
	zoom := fontSize / FontSize
	inner := width/zoom - 2*margin
	if inner < 8*FontSize {
		return nil, errCramped
	}
	heading := l.heading(face, inner)
	above, below := []band{heading}, legend(l.Legend, face, inner)
	if l.ColorBar != nil {
		bar, err := newGrid(Layout{Panels: []Panel{*l.ColorBar}}, face, min(inner, 22*FontSize))
		if err != nil {
			return nil, err
		}
		above = append(above, band{bar.height() + gap, bar.paint})
	}
	panels, err := newGrid(l, face, inner)
	if err != nil {
		return nil, err
	}
	others := 2*margin + below.height
	for _, b := range above {
		others += b.height
	}
	if height > 0 {
		panels.resize(height/zoom - others)
	} else {
		height = (others + panels.height()) * zoom
	}

	d = canvas.New(width, height)
	d.Title, d.Description, d.Heading = l.Title, l.Note, heading.height*zoom
	d.Scale(float64(zoom), float64(zoom))
	page := draw.NewCanvas(d, width/zoom, height/zoom)
	box(page, canvas.Paper, page.Rectangle)
	page = draw.Crop(page, margin, -margin, margin, -margin)
	for _, b := range append(above, band{panels.height(), panels.paint}, below) {
		page.Min.Y = page.Max.Y - b.height
		if err := b.paint(page); err != nil {
			return nil, err
		}
		page.Max.Y = page.Min.Y
	}
	return d, nil
}

func (l Layout) heading(face *canvas.Typeface, width vg.Length) band {
	type line struct {
		text  string
		style text.Style
		y     vg.Length
	}
	var (
		lines  []line
		height vg.Length
	)
	add := func(paragraph string, s text.Style) {
		for _, t := range wrap(s, paragraph, width) {
			lines = append(lines, line{t, s, height + 0.6*s.Font.Size})
			height += 1.35 * s.Font.Size
		}
	}
	add(l.Title, bold(style(face, titleSize, canvas.Text)))
	add(l.Note, style(face, FontSize, canvas.Muted))
	if height > 0 {
		height += gap
	}
	return band{height, func(c draw.Canvas) error {
		for _, l := range lines {
			fill(c, l.style, vg.Point{X: c.Min.X, Y: c.Max.Y - l.y}, text.XLeft, l.text)
		}
		return nil
	}}
}

func bold(s text.Style) text.Style {
	s.Font.Weight = xfont.WeightBold
	return s
}

// grid is a layout's panels in rows, with their data areas lined up.
type grid struct {
	rows           [][]*cell
	xLabel, yLabel string
	style          text.Style
}

func newGrid(l Layout, face *canvas.Typeface, width vg.Length) (*grid, error) {
	g := &grid{xLabel: l.XLabel, yLabel: l.YLabel, style: style(face, FontSize, canvas.Text)}
	width -= labelRoom(g.yLabel)
	columns := 1
	if l.PanelWidth > 0 {
		most := max(1, int((width+gap)/(l.PanelWidth+gap)))
		rows := (len(l.Panels) + most - 1) / most
		columns = (len(l.Panels) + rows - 1) / rows
	}
	var left, right vg.Length
	for i, p := range l.Panels {
		c, err := newCell(p, face, (width+gap)/vg.Length(columns)-gap)
		if err != nil {
			return nil, err
		}
		if i%columns == 0 {
			g.rows = append(g.rows, nil)
		}
		g.rows[i/columns] = append(g.rows[i/columns], c)
		left, right = max(left, c.left), max(right, c.right)
	}
	g.each(func(c *cell) {
		if c.left != left || c.right != right {
			c.left, c.right = left, right
			c.fit()
		}
	})
	return g, nil
}

func labelRoom(label string) vg.Length {
	if label == "" {
		return 0
	}
	return 1.7 * FontSize
}

func (g *grid) each(do func(*cell)) {
	for _, row := range g.rows {
		for _, c := range row {
			do(c)
		}
	}
}

// extent returns the room that a row needs above its data, for its data, and in all.
func extent(row []*cell) (top, data, all vg.Length) {
	var bottom vg.Length
	for _, c := range row {
		top, data, bottom = max(top, c.top), max(data, c.height), max(bottom, c.bottom)
	}
	return top, data, top + data + bottom
}

func (g *grid) height() vg.Length {
	total := labelRoom(g.xLabel) - gap
	for _, row := range g.rows {
		_, _, all := extent(row)
		total += all + gap
	}
	return total
}

// resize stretches the data areas until the grid has the given height.
func (g *grid) resize(height vg.Length) {
	stretch := func() {
		var data vg.Length
		for _, row := range g.rows {
			_, h, _ := extent(row)
			data += h
		}
		factor := max(1e-3, 1+(height-g.height())/data)
		g.each(func(c *cell) { c.height *= factor })
	}
	// New ticks take slightly different room, which the next round makes up for.
	for range 2 {
		stretch()
		g.each((*cell).fit)
	}
	stretch()
}

func (g *grid) paint(on draw.Canvas) error {
	left, y := on.Min.X+labelRoom(g.yLabel), on.Max.Y
	for _, row := range g.rows {
		top, _, all := extent(row)
		for i, c := range row {
			c.top = top // keeps the titles level
			if err := c.draw(on, vg.Point{X: left + vg.Length(i)*(c.width+gap) + c.left, Y: y - top}); err != nil {
				return err
			}
		}
		y -= all + gap
	}
	fill(on, g.style, vg.Point{X: (left + on.Max.X) / 2, Y: on.Min.Y + FontSize/2}, text.XCenter, cut(g.style, g.xLabel, on.Max.X-left))
	fill(on, upright(g.style), vg.Point{X: on.Min.X + FontSize/3, Y: on.Center().Y}, text.XCenter, cut(g.style, g.yLabel, on.Size().Y))
	return nil
}
