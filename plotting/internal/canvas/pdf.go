package canvas

import (
	"bytes"
	"image/color"
	"math"
	"strconv"
	"strings"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/vg"
)

type pdfWriter struct {
	*fpdf.Fpdf
	height vg.Length
	fonts  map[*face]string
}

// PDF returns the drawing as one page. Text in a built-in font can be selected and searched.
func (d *Drawing) PDF() ([]byte, error) {
	if err := d.checkLetters(); err != nil {
		return nil, err
	}
	page := fpdf.SizeType{Wd: d.Width.Points(), Ht: d.Height.Points()}
	w := &pdfWriter{fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: page}), d.Height, map[*face]string{}}
	// Fixed dates and a sorted catalogue give the same bytes every time.
	w.SetCreationDate(time.Unix(0, 0).UTC())
	w.SetModificationDate(time.Unix(0, 0).UTC())
	w.SetCatalogSort(true)
	w.SetAutoPageBreak(false, 0)
	w.AddPage()
	w.SetLineJoinStyle("round")
	for i, it := range d.items {
		switch it := it.(type) {
		case shape:
			w.shape(it)
		case Label:
			w.label(it)
		case picture:
			w.picture(strconv.Itoa(i), it)
		}
	}
	var file bytes.Buffer
	err := w.Output(&file)
	return file.Bytes(), err
}

func (w *pdfWriter) xy(p vg.Point) (x, y float64) { return p.X.Points(), (w.height - p.Y).Points() }

func (w *pdfWriter) color(c color.Color) {
	n := straight(c)
	r, g, b := int(n.R), int(n.G), int(n.B)
	w.SetFillColor(r, g, b)
	w.SetDrawColor(r, g, b)
	w.SetTextColor(r, g, b)
	w.SetAlpha(float64(n.A)/0xff, "Normal")
}

func (w *pdfWriter) shape(s shape) {
	w.color(s.color)
	operator := "F"
	if s.width > 0 {
		operator = "D"
		dashes := make([]float64, len(s.dashes))
		for i, dash := range s.dashes {
			dashes[i] = dash.Points()
		}
		w.SetLineWidth(s.width.Points())
		w.SetDashPattern(dashes, 0)
	}
	for _, part := range s.path {
		x, y := w.xy(part.Pos)
		switch part.Type {
		case vg.MoveComp:
			w.MoveTo(x, y)
		case vg.LineComp:
			w.LineTo(x, y)
		case vg.CurveComp:
			x0, y0 := w.xy(part.Control[0])
			x1, y1 := w.xy(part.Control[1])
			w.CurveBezierCubicTo(x0, y0, x1, y1, x, y)
		case vg.CloseComp:
			w.ClosePath()
		}
	}
	w.DrawPath(operator)
}

func (w *pdfWriter) label(l Label) {
	if l.face.ttf == nil {
		w.shape(shape{path: l.outline(), color: l.color})
		return
	}
	name, ok := w.fonts[l.face]
	if !ok {
		name = "font" + strconv.Itoa(len(w.fonts))
		w.fonts[l.face] = name
		w.AddUTF8FontFromBytes(name, "", bytes.Clone(l.face.ttf)) // fpdf pads tables in place
	}
	// All that checkLetters lets through without a glyph is invisible, and would print as a box.
	visible := strings.Map(func(r rune) rune {
		if owner, _ := l.face.glyph(nil, r); owner == nil {
			return -1
		}
		return r
	}, l.Text)
	w.SetFont(name, "", l.Size.Points())
	w.color(l.color)
	x, y := w.xy(l.frame().origin)
	w.TransformBegin()
	w.TransformRotate(l.Angle*180/math.Pi, x, y)
	w.Text(x, y, visible)
	w.TransformEnd()
}

func (w *pdfWriter) picture(name string, p picture) {
	options := fpdf.ImageOptions{ImageType: "png"}
	w.RegisterImageOptionsReader(name, options, bytes.NewReader(p.enlarged()))
	w.SetAlpha(1, "Normal")
	x, y := w.xy(vg.Point{X: p.area.Min.X, Y: p.area.Max.Y})
	w.ImageOptions(name, x, y, p.area.Size().X.Points(), p.area.Size().Y.Points(), false, options, 0, "")
}
