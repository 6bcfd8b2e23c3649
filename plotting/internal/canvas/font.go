package canvas

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationmonobold"
	"codeberg.org/go-fonts/liberation/liberationmonoregular"
	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-fonts/liberation/liberationserifbold"
	"codeberg.org/go-fonts/liberation/liberationserifregular"
	xfont "golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
)

// face is one weight of a font. It is safe for concurrent use.
type face struct {
	font   *sfnt.Font
	family string // as CSS lists it, with fallbacks
	bold   bool
	// ttf is set for the built-in fonts, which PDF embeds. Others may be in
	// formats that it cannot embed, or forbid it, so they go in as outlines.
	ttf []byte
	// advances holds the widths of Latin, Greek and Cyrillic letters, in ems.
	advances []float64
	fallback *face // supplies the glyphs that a font file lacks
}

// The Liberation fonts have the metrics of the fallbacks named here, so SVG lays out the same without them.
const (
	sansFamily  = "'Liberation Sans',Arial,Helvetica,sans-serif"
	serifFamily = "'Liberation Serif','Times New Roman',Times,serif"
	monoFamily  = "'Liberation Mono','Courier New',monospace"
)

// Sans returns the default typeface.
var Sans = builtIn(sansFamily, liberationsansregular.TTF, liberationsansbold.TTF)

var builtIns = map[string]func() *Typeface{
	"":      Sans,
	"sans":  Sans,
	"serif": builtIn(serifFamily, liberationserifregular.TTF, liberationserifbold.TTF),
	"mono":  builtIn(monoFamily, liberationmonoregular.TTF, liberationmonobold.TTF),
}

func builtIn(family string, regular, bold []byte) func() *Typeface {
	load := func(ttf []byte, bold bool) *face {
		parsed, err := sfnt.Parse(ttf)
		if err != nil {
			panic(err) // the fonts are compiled in
		}
		return (&face{font: parsed, family: family, bold: bold, ttf: ttf}).measured()
	}
	return sync.OnceValue(func() *Typeface { return &Typeface{load(regular, false), load(bold, true)} })
}

// Open returns the typeface "sans", "serif" or "mono", or the one in a TrueType or OpenType file.
func Open(name string) (*Typeface, error) {
	if load, ok := builtIns[strings.ToLower(name)]; ok {
		return load(), nil
	}
	parsed, err := readFont(name)
	if err != nil {
		return nil, fmt.Errorf("font %q: %w; give sans, serif, mono or the path of a .ttf, .otf or .ttc file (--font, Figure.Font)", name, err)
	}
	f := (&face{font: parsed, family: familyOf(parsed) + sansFamily, fallback: Sans().regular}).measured()
	return &Typeface{f, f}, nil
}

func readFont(path string) (*sfnt.Font, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	collection, err := sfnt.ParseCollection(data)
	if err != nil {
		return nil, err
	}
	return collection.Font(0)
}

func foreignFace(f font.Face) *face {
	fallback := sansFamily
	if f.Font.Variant == "Serif" {
		fallback = serifFamily
	}
	return &face{font: f.Face, family: familyOf(f.Face) + fallback, bold: f.Font.Weight >= xfont.WeightSemiBold}
}

// familyOf returns a font's name as the first entry of a CSS list.
func familyOf(f *sfnt.Font) string {
	name, err := f.Name(nil, sfnt.NameIDFamily)
	if err != nil {
		return ""
	}
	return "'" + strings.ReplaceAll(Clean(name), "'", "") + "',"
}

func (f *face) measured() *face {
	const endOfCyrillic = 0x530
	var buf sfnt.Buffer
	f.advances = make([]float64, endOfCyrillic)
	for r := range f.advances {
		f.advances[r] = f.advance(&buf, rune(r))
	}
	return f
}

// glyph finds r in this face or, failing that, in its fallback. The font is nil if neither has it.
func (f *face) glyph(buf *sfnt.Buffer, r rune) (*sfnt.Font, sfnt.GlyphIndex) {
	if index, err := f.font.GlyphIndex(buf, r); err == nil && index != 0 {
		return f.font, index
	}
	if f.fallback != nil {
		return f.fallback.glyph(buf, r)
	}
	return nil, 0
}

// emSize is the size at which glyphs are read: large enough that 26.6 fixed point loses nothing visible.
const emSize = fixed.Int26_6(2048)

// advance is the width of r in ems. For characters that only the viewer's fonts will have, it errs on the wide side.
func (f *face) advance(buf *sfnt.Buffer, r rune) float64 {
	if owner, index := f.glyph(buf, r); owner != nil {
		if width, err := owner.GlyphAdvance(buf, index, emSize, xfont.HintingNone); err == nil {
			return float64(width) / float64(emSize)
		}
	}
	switch {
	case unicode.In(r, unicode.Mn, unicode.Cf):
		return 0
	case unicode.Is(unicode.So, r): // emoji
		return 1.3
	case r >= 0x2e80: // Chinese, Japanese, Korean
		return 1
	}
	return 0.8
}

// width is the width of s in ems.
func (f *face) width(s string) float64 {
	total := 0.0
	for _, r := range s {
		if int(r) < len(f.advances) {
			total += f.advances[r]
		} else {
			total += f.advance(nil, r)
		}
	}
	return total
}
