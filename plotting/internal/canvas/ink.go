package canvas

import (
	"encoding/hex"
	"image/color"
)

// Ink is a colour with a role. SVG names the role in a class, so that a page can swap it in dark mode.
type Ink int

// The roles.
const (
	Text  Ink = iota // titles and labels
	Muted            // notes and numbers on axes
	Rule             // axes and neutral marks
	Grid             // grid lines
	Paper            // the background
)

var inks = [...]struct {
	name  string
	color color.NRGBA
}{
	Text:  {"text", color.NRGBA{0x1b, 0x21, 0x2c, 0xff}},
	Muted: {"muted", color.NRGBA{0x58, 0x61, 0x70, 0xff}},
	Rule:  {"rule", color.NRGBA{0xaa, 0xb1, 0xbc, 0xff}},
	Grid:  {"grid", color.NRGBA{0xe6, 0xe8, 0xec, 0xff}},
	Paper: {"paper", color.NRGBA{0xff, 0xff, 0xff, 0xff}},
}

// RGBA implements color.Color.
func (i Ink) RGBA() (r, g, b, a uint32) { return inks[i].color.RGBA() }

// Hex spells c as #rrggbb, without its opacity.
func Hex(c color.Color) string {
	n := straight(c)
	return "#" + hex.EncodeToString([]byte{n.R, n.G, n.B})
}

// Fade returns c with the given opacity.
func Fade(c color.Color, opacity float64) color.Color {
	n := straight(c)
	n.A = uint8(opacity*255 + 0.5)
	return n
}

func straight(c color.Color) color.NRGBA {
	return color.NRGBAModel.Convert(c).(color.NRGBA)
}
