package canvas

import (
	"bytes"
	"image"
	"image/png"
	"sync"
)

// Raster is an image with one pixel per cell of a matrix.
type Raster struct {
	image.Image
	// Ramp marks colours that run from light to dark, which a dark page turns round.
	Ramp bool

	once    sync.Once
	encoded []byte
}

// encode returns the raster as PNG.
func (r *Raster) encode() []byte {
	r.once.Do(func() { r.encoded = encodePNG(r.Image) })
	return r.encoded
}

// enlarged returns the picture as PNG. Many viewers blur an image as they stretch
// it, so each pixel is repeated until the blur is too fine to see.
func (p picture) enlarged() []byte {
	const dotsPerPoint, mostDots = 3, 2000
	r, size, dots := p.raster, p.raster.Bounds().Size(), p.area.Size().Scale(dotsPerPoint)
	across, down := max(1, int(min(dots.X, mostDots))/size.X), max(1, int(min(dots.Y, mostDots))/size.Y)
	bounds := image.Rect(0, 0, size.X*across, size.Y*down)
	src, ok := r.Image.(*image.Paletted)
	if !ok {
		large := image.NewNRGBA(bounds)
		for y := range size.Y * down {
			for x := range size.X {
				c := straight(r.At(r.Bounds().Min.X+x, r.Bounds().Min.Y+y/down))
				for repeat := range across {
					large.SetNRGBA(x*across+repeat, y, c)
				}
			}
		}
		return encodePNG(large)
	}
	large := image.NewPaletted(bounds, src.Palette)
	for y := range size.Y {
		row := large.Pix[y*down*large.Stride:][:large.Stride]
		for x := range row {
			row[x] = src.Pix[y*src.Stride+x/across]
		}
		for repeat := 1; repeat < down; repeat++ {
			copy(large.Pix[(y*down+repeat)*large.Stride:], row)
		}
	}
	return encodePNG(large)
}

// encoder shares its compressors, which cost more to set up than a small image does to encode.
var encoder = png.Encoder{BufferPool: new(encoderPool)}

type encoderPool struct{ pool sync.Pool }

func (p *encoderPool) Get() *png.EncoderBuffer {
	b, _ := p.pool.Get().(*png.EncoderBuffer)
	return b
}

func (p *encoderPool) Put(b *png.EncoderBuffer) { p.pool.Put(b) }

func encodePNG(img image.Image) []byte {
	var buf bytes.Buffer
	if err := encoder.Encode(&buf, img); err != nil {
		panic(err) // only an empty image fails, and DrawImage drops those
	}
	return buf.Bytes()
}
