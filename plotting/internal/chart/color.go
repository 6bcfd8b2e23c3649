package chart

import (
	"image/color"
	"math"
)

// firstColors stay apart under protanopia, deuteranopia and tritanopia, on white and on near-black.
var firstColors = [...]uint32{
	0x1c6bd7, 0xecb944, 0xc5281c, 0x38a781, 0x9581e6, 0x9bd2f8, 0xef85b7, 0x3b7240, 0x874b80, 0xa79028,
}

// Color returns the colour of a topic or series, numbered from 1. Past the
// first ten, hue turns by the golden angle and lightness cycles, so that
// neighbours differ in lightness too, which every eye can see.
func Color(number int) color.NRGBA {
	if number >= 1 && number <= len(firstColors) {
		c := firstColors[number-1]
		return color.NRGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: 0xff}
	}
	const goldenAngle = 137.508
	lightness := [...]float64{0.68, 0.52, 0.83}
	return oklch(lightness[max(number, 0)%len(lightness)], 0.105, float64(number)*goldenAngle+100)
}

// TextOn returns the colour, near-black or white, that reads best on a background.
func TextOn(background color.NRGBA) color.NRGBA {
	const evenContrast = 0.195
	if luminance(background) > evenContrast {
		return color.NRGBA{R: 0x10, G: 0x14, B: 0x1b, A: 0xff}
	}
	return color.NRGBA{R: 0xff, G: 0xff, B: 0xff, A: 0xff}
}

// blank is for cells with no value. It is white underneath, or PDF viewers would blend a dark fringe from it.
var blank = color.NRGBA{R: 0xff, G: 0xff, B: 0xff}

const rampLevels = 64

// ramp runs from near-white through green and blue to navy, in equal steps of perceived lightness.
var ramp = func() color.Palette {
	colors := make(color.Palette, rampLevels, rampLevels+1)
	for i := range colors {
		t := float64(i) / (rampLevels - 1)
		chroma := 0.005 + 0.1*math.Sin(math.Pi/2*min(1, 1.7*t))
		colors[i] = oklch(0.975-0.685*t, chroma, 150+122*t)
	}
	return append(colors, blank)
}()

// oklch converts lightness, chroma and hue in degrees of Björn Ottosson's Oklab space to sRGB.
func oklch(lightness, chroma, hue float64) color.NRGBA {
	sin, cos := math.Sincos(hue * math.Pi / 180)
	a, b := chroma*cos, chroma*sin
	cube := func(v float64) float64 { return v * v * v }
	l := cube(lightness + 0.3963377774*a + 0.2158037573*b)
	m := cube(lightness - 0.1055613458*a - 0.0638541728*b)
	s := cube(lightness - 0.0894841775*a - 1.2914855480*b)
	return color.NRGBA{
		R: encodeGamma(4.0767416621*l - 3.3077115913*m + 0.2309699292*s),
		G: encodeGamma(-1.2684380046*l + 2.6097574011*m - 0.3413193965*s),
		B: encodeGamma(-0.0041960863*l - 0.7034186147*m + 1.7076147010*s),
		A: 0xff,
	}
}

func encodeGamma(linear float64) uint8 {
	v := 12.92 * max(linear, 0)
	if linear > 0.0031308 {
		v = 1.055*math.Pow(min(linear, 1), 1/2.4) - 0.055
	}
	return uint8(math.Round(255 * v))
}

func decodeGamma(channel uint8) float64 {
	v := float64(channel) / 255
	if v <= 0.04045 {
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}

func luminance(c color.NRGBA) float64 {
	return 0.2126*decodeGamma(c.R) + 0.7152*decodeGamma(c.G) + 0.0722*decodeGamma(c.B)
}
