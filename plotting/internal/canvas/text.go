package canvas

import (
	"fmt"
	"image/color"
	"slices"
	"strings"
	"unicode"

	xfont "golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// Typeface is a text.Handler that measures quickly, leaves room for characters
// that it lacks, and tells a Drawing how each label is anchored.
type Typeface struct{ regular, bold *face }

// Every font gets the same line box, in ems, so that a change of font does not move a layout.
const (
	ascent     = 0.905
	descent    = 0.212
	lineHeight = 1.2
)

func (t *Typeface) face(f font.Font) *face {
	if f.Weight >= xfont.WeightSemiBold {
		return t.bold
	}
	return t.regular
}

// Cache implements text.Handler.
func (t *Typeface) Cache() *font.Cache { return font.DefaultCache }

// Extents implements text.Handler.
func (t *Typeface) Extents(f font.Font) font.Extents {
	return font.Extents{Ascent: ascent * f.Size, Descent: descent * f.Size, Height: lineHeight * f.Size}
}

// Lines implements text.Handler.
func (t *Typeface) Lines(s string) []string { return strings.Split(strings.TrimRight(s, "\n"), "\n") }

// Box implements text.Handler.
func (t *Typeface) Box(s string, f font.Font) (width, height, depth vg.Length) {
	return vg.Length(t.face(f).width(s)) * f.Size, ascent * f.Size, descent * f.Size
}

// Draw implements text.Handler. It puts the last baseline where text.Plain does, which gonum's axes rely on.
func (t *Typeface) Draw(c vg.Canvas, s string, style text.Style, at vg.Point) {
	c.Push()
	defer c.Pop()
	c.SetColor(style.Color)
	c.Translate(at)
	c.Rotate(style.Rotation)
	size, f, lines := style.Font.Size, t.face(style.Font), t.Lines(s)
	bottom := style.Height(s)*vg.Length(style.YAlign) + (1-ascent)*size
	for i, line := range lines {
		l := Label{Text: Clean(line), Size: size, Anchor: -float64(style.XAlign), face: f}
		l.At.Y = bottom + vg.Length(len(lines)-1-i)*lineHeight*size
		if d := Of(c); d != nil {
			d.addLabel(l)
		} else {
			c.Fill(l.outline())
		}
	}
}

// Clean makes s one line of composed, valid UTF-8 that XML accepts and that cannot reorder its neighbours.
func Clean(s string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r < 0x7f:
			return r
		case unicode.IsControl(r), unicode.In(r, unicode.Zl, unicode.Zp):
			return ' '
		case unicode.In(r, unicode.Bidi_Control, unicode.Noncharacter_Code_Point):
			return -1
		case r == unicode.ReplacementChar:
			return '?'
		}
		return r
	}, s))
}

// Label is one line of text on a drawing.
type Label struct {
	Text   string
	At     vg.Point // on the baseline
	Anchor float64  // the share of the text that lies before At
	Angle  float64  // radians, anticlockwise
	Size   vg.Length

	face  *face
	color color.Color
}

// frame maps ems from the start of the baseline to the page.
func (l Label) frame() *pen {
	p := &pen{origin: l.At, right: vg.Point{X: l.Size}, up: vg.Point{Y: l.Size}}
	p.rotate(l.Angle)
	p.origin = p.point(vg.Point{X: vg.Length(-l.Anchor * l.face.width(l.Text))})
	return p
}

// Bounds returns the box around the label's letters, from descenders to capitals.
func (l Label) Bounds() vg.Rectangle {
	const capitals = 0.73
	frame, width := l.frame(), vg.Length(l.face.width(l.Text))
	box := vg.Rectangle{Min: l.At, Max: l.At}
	for _, corner := range []vg.Point{{Y: -descent}, {Y: capitals}, {X: width, Y: -descent}, {X: width, Y: capitals}} {
		p := frame.point(corner)
		box.Min = vg.Point{X: min(box.Min.X, p.X), Y: min(box.Min.Y, p.Y)}
		box.Max = vg.Point{X: max(box.Max.X, p.X), Y: max(box.Max.Y, p.Y)}
	}
	return box
}

// outline returns the label's letters as a path to fill.
func (l Label) outline() vg.Path {
	var (
		buf  sfnt.Buffer
		path vg.Path
		x    vg.Length
	)
	at := func(p fixed.Point26_6) vg.Point {
		return vg.Point{X: x + vg.Length(p.X)/vg.Length(emSize), Y: -vg.Length(p.Y) / vg.Length(emSize)}
	}
	for _, r := range l.Text {
		for _, s := range l.face.segments(&buf, r) {
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(at(s.Args[0]))
			case sfnt.SegmentOpLineTo:
				path.Line(at(s.Args[0]))
			case sfnt.SegmentOpQuadTo:
				path.QuadTo(at(s.Args[0]), at(s.Args[1]))
			case sfnt.SegmentOpCubeTo:
				path.CubeTo(at(s.Args[0]), at(s.Args[1]), at(s.Args[2]))
			}
		}
		x += vg.Length(l.face.advance(&buf, r))
	}
	return l.frame().path(path)
}

// segments returns the outline of r, or nil where checkLetters would complain.
func (f *face) segments(buf *sfnt.Buffer, r rune) sfnt.Segments {
	owner, index := f.glyph(buf, r)
	if owner == nil {
		return nil
	}
	segments, _ := owner.LoadGlyph(buf, index, emSize, nil) // fails for colour glyphs, which have no outline
	return segments
}

// shaped holds the scripts whose letters join, reorder or run from right to
// left: Hebrew to Sinhala, Tibetan, Myanmar and Khmer.
var shaped = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x0590, Hi: 0x0dff, Stride: 1}, {Lo: 0x0f00, Hi: 0x109f, Stride: 1}, {Lo: 0x1780, Hi: 0x17ff, Stride: 1},
}}

// checkLetters refuses text that PNG and PDF would leave blank or set wrongly.
func (d *Drawing) checkLetters() error {
	const shown = 12
	var (
		buf               sfnt.Buffer
		missing, unshaped []rune
	)
	note := func(list *[]rune, r rune) {
		if len(*list) < shown && !slices.Contains(*list, r) {
			*list = append(*list, r)
		}
	}
	for _, l := range d.Labels() {
		for _, r := range l.Text {
			switch {
			case unicode.Is(shaped, r):
				note(&unshaped, r)
			case unicode.In(r, unicode.Cf, unicode.Zs, unicode.Variation_Selector):
			case len(l.face.segments(&buf, r)) == 0:
				note(&missing, r)
			}
		}
	}
	var problems []string
	if len(missing) > 0 {
		problems = append(problems, fmt.Sprintf("the font lacks %q, for which a font file can be named (--font, Figure.Font)", string(missing)))
	}
	if len(unshaped) > 0 {
		problems = append(problems, fmt.Sprintf("PNG and PDF cannot set the script of %q in any font (--font, Figure.Font)", string(unshaped)))
	}
	if problems == nil {
		return nil
	}
	return fmt.Errorf("%s; SVG shows every script", strings.Join(problems, ", and "))
}
