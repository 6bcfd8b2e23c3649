package canvas

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"math"
	"slices"

	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

// maxPixels is an A1 poster at 300 dots per inch, and then some.
const maxPixels = 100e6

// PNG returns the drawing at the given dots per inch.
func (d *Drawing) PNG(dpi int) ([]byte, error) {
	dots := func(l vg.Length) int { return int(math.Round(l.Dots(float64(dpi)))) }
	if pixels := d.Width.Dots(float64(dpi)) * d.Height.Dots(float64(dpi)); dpi < 10 || pixels > maxPixels {
		return nil, fmt.Errorf("a PNG needs at least 10 dots per inch and at most %.0f million pixels: change Figure.DPI or the size", maxPixels/1e6)
	}
	if err := d.checkLetters(); err != nil {
		return nil, err
	}
	c := vgimg.NewWith(vgimg.UseWH(d.Width, d.Height), vgimg.UseDPI(dpi))
	for _, it := range d.items {
		switch it := it.(type) {
		case shape:
			c.SetColor(it.color)
			if it.width == 0 {
				c.Fill(it.path)
				continue
			}
			c.SetLineWidth(it.width)
			c.SetLineDash(it.dashes, 0)
			c.Stroke(it.path)
		case Label:
			c.SetColor(it.color)
			c.Fill(it.outline())
		case picture:
			area := image.Rect(dots(it.area.Min.X), dots(d.Height-it.area.Max.Y), dots(it.area.Max.X), dots(d.Height-it.area.Min.Y))
			xdraw.NearestNeighbor.Scale(c.Image(), area, it.raster.Image, it.raster.Bounds(), xdraw.Over, nil)
		}
	}
	return withResolution(encodePNG(c.Image()), dpi), nil
}

// withResolution adds the pHYs chunk, from which word processors and journals take an image's printed size.
func withResolution(file []byte, dpi int) []byte {
	const afterHeader, inchesPerMetre, unitMetre = 33, 39.3701, 1
	perMetre := uint32(math.Round(float64(dpi) * inchesPerMetre))
	chunk := []byte("\x00\x00\x00\x09pHYs")
	chunk = binary.BigEndian.AppendUint32(chunk, perMetre)
	chunk = binary.BigEndian.AppendUint32(chunk, perMetre)
	chunk = append(chunk, unitMetre)
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
	return slices.Insert(file, afterHeader, chunk...)
}
