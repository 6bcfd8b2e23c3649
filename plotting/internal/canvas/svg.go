package canvas

import (
	"encoding/base64"
	"fmt"
	"html"
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/plot/vg"
)

// SVG returns the drawing as a file of its own.
func (d *Drawing) SVG() []byte { return d.svg(false) }

// InlineSVG returns the drawing for an HTML page: without its heading, which
// stays outside the view box, and with an empty rectangle over each probe.
// The attribute data-page holds the whole page's view box.
func (d *Drawing) InlineSVG() []byte { return d.svg(true) }

type svgWriter struct {
	b      []byte
	height vg.Length
	family string
	inline bool
}

func (d *Drawing) svg(inline bool) []byte {
	w := &svgWriter{b: make([]byte, 0, 128*len(d.items)), height: d.Height, family: sansFamily, inline: inline}
	if labels := d.Labels(); len(labels) > 0 {
		w.family = labels[0].face.family
	}
	w.raw(`<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" role="img"`)
	w.attribute("aria-label", d.Title)
	if inline {
		w.b = fmt.Appendf(w.b, ` viewBox="0 %.1f %.1f %.1f" data-page="0 0 %.1[2]f %.1[4]f"`, d.Heading, d.Width, d.Height-d.Heading, d.Height)
	} else {
		w.b = fmt.Appendf(w.b, ` viewBox="0 0 %.1f %.1f" width="%.1[1]fpt" height="%.1[2]fpt"`, d.Width, d.Height)
	}
	w.attribute("font-family", w.family)
	w.raw(` stroke-linejoin="round">`)
	if !inline && d.Description != "" {
		w.element("desc", d.Description)
	}
	for _, it := range d.items {
		it.writeSVG(w)
	}
	w.raw("</svg>")
	return w.b
}

func (s shape) writeSVG(w *svgWriter) {
	w.raw(`<path d="`)
	for i, part := range s.path {
		switch part.Type {
		case vg.CloseComp:
			w.raw("Z")
			continue
		case vg.MoveComp:
			w.raw("M")
		case vg.CurveComp:
			w.raw("C")
			for _, control := range part.Control {
				w.point(control)
				w.raw(" ")
			}
		case vg.LineComp:
			if i > 0 && (s.path[i-1].Type == vg.MoveComp || s.path[i-1].Type == vg.LineComp) {
				w.raw(" ") // the command carries over
			} else {
				w.raw("L")
			}
		}
		w.point(part.Pos)
	}
	w.raw(`"`)
	if s.width == 0 {
		w.paint("fill", s.color)
		w.raw("/>")
		return
	}
	w.raw(` fill="none"`)
	w.paint("stroke", s.color)
	w.length("stroke-width", max(s.width, 0.1))
	if len(s.dashes) > 0 {
		w.raw(` stroke-dasharray="`)
		for _, dash := range s.dashes {
			w.number(dash)
			w.raw(" ")
		}
		w.raw(`"`)
	}
	w.raw("/>")
}

func (l Label) writeSVG(w *svgWriter) {
	w.raw("<text")
	at := l.At
	switch l.Anchor {
	case 0.5:
		w.raw(` text-anchor="middle"`)
	case 1:
		w.raw(` text-anchor="end"`)
	default:
		at = l.frame().origin
	}
	w.length("x", at.X)
	w.length("y", w.height-at.Y)
	if l.Angle != 0 {
		w.raw(` transform="rotate(`)
		w.number(vg.Length(-l.Angle * 180 / math.Pi))
		w.raw(" ")
		w.point(at)
		w.raw(`)"`)
	}
	w.length("font-size", l.Size)
	if l.face.bold {
		w.raw(` font-weight="bold"`)
	}
	if l.face.family != w.family {
		w.attribute("font-family", l.face.family)
	}
	w.paint("fill", l.color)
	w.raw(">")
	w.raw(html.EscapeString(l.Text))
	w.raw("</text>")
}

func (p picture) writeSVG(w *svgWriter) {
	w.raw(`<image preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated"`)
	if p.raster.Ramp {
		w.raw(` class="ramp"`)
	}
	w.area(p.area)
	w.raw(` xlink:href="data:image/png;base64,`)
	encode := p.enlarged
	if w.inline { // browsers honour image-rendering
		encode = p.raster.encode
	}
	w.b = base64.StdEncoding.AppendEncode(w.b, encode())
	w.raw(`"/>`)
}

func (g Group) writeSVG(w *svgWriter) {
	w.raw("<g")
	if g.Topic > 0 {
		w.attribute("data-topic", strconv.Itoa(g.Topic))
	}
	w.raw(">")
	if g.Tip != "" {
		w.element("title", g.Tip)
	}
}

func (endGroup) writeSVG(w *svgWriter) { w.raw("</g>") }

func (p probeArea) writeSVG(w *svgWriter) {
	if w.inline {
		w.raw(`<rect fill="none" pointer-events="all"`)
		w.attribute("data-probe", strconv.Itoa(p.index))
		w.area(p.area)
		w.raw("/>")
	}
}

func (w *svgWriter) raw(s string) { w.b = append(w.b, s...) }

func (w *svgWriter) element(name, content string) {
	w.raw("<" + name + ">" + html.EscapeString(Clean(content)) + "</" + name + ">")
}

func (w *svgWriter) attribute(name, value string) {
	w.raw(" " + name + `="` + html.EscapeString(Clean(value)) + `"`)
}

func (w *svgWriter) length(name string, value vg.Length) {
	w.raw(" " + name + `="`)
	w.number(value)
	w.raw(`"`)
}

func (w *svgWriter) area(r vg.Rectangle) {
	w.length("x", r.Min.X)
	w.length("y", w.height-r.Max.Y)
	w.length("width", r.Size().X)
	w.length("height", r.Size().Y)
}

func (w *svgWriter) paint(property string, c color.Color) {
	w.raw(" " + property + `="` + Hex(c) + `"`)
	if ink, ok := c.(Ink); ok {
		w.raw(` class="` + property + "-" + inks[ink].name + `"`)
	} else if alpha := straight(c).A; alpha < 0xff {
		w.b = fmt.Appendf(w.b, ` %s-opacity="%.2f"`, property, float64(alpha)/0xff)
	}
}

func (w *svgWriter) point(p vg.Point) {
	w.number(p.X)
	w.raw(" ")
	w.number(w.height - p.Y)
}

// number writes v to a tenth of a point, which is finer than print shows.
func (w *svgWriter) number(v vg.Length) {
	tenths := int64(math.Round(float64(v) * 10))
	if tenths < 0 {
		w.raw("-")
		tenths = -tenths
	}
	w.b = strconv.AppendInt(w.b, tenths/10, 10)
	if tenths%10 != 0 {
		w.b = append(w.b, '.', '0'+byte(tenths%10))
	}
}
