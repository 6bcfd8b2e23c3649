package canvas

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"codeberg.org/go-fonts/liberation/liberationmonoregular"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

func written(face *Typeface, label string) *Drawing {
	d := New(200, 40)
	s := text.Style{Handler: face, Color: Text, XAlign: text.XCenter}
	s.Font.Size = 16
	face.Draw(d, label, s, vg.Point{X: 100, Y: 14})
	return d
}

// svgText parses an SVG file strictly and returns its character data.
func svgText(t *testing.T, file []byte) string {
	t.Helper()
	var all strings.Builder
	for decoder := xml.NewDecoder(bytes.NewReader(file)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return all.String()
		} else if err != nil {
			t.Fatalf("%v in %s", err, file)
		}
		if data, ok := token.(xml.CharData); ok {
			all.Write(data)
		}
	}
}

func decode(t *testing.T, file []byte, err error) image.Image {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

// poppler runs one of Poppler's programs, an independent reader, on a drawing's PDF.
func poppler(t *testing.T, d *Drawing, program string, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	file, err := d.PDF()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(program, args...)
	cmd.Stdin = bytes.NewReader(file)
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func darkness(img image.Image, x, y int) float64 {
	return 1 - float64(color.GrayModel.Convert(img.At(x, y)).(color.Gray).Y)/255
}

// likeness is the cosine between the ink of two images.
func likeness(a, b image.Image) float64 {
	var ab, aa, bb float64
	for y := range a.Bounds().Dy() {
		for x := range a.Bounds().Dx() {
			p, q := darkness(a, x, y), darkness(b, x, y)
			ab, aa, bb = ab+p*q, aa+p*p, bb+q*q
		}
	}
	return ab / math.Sqrt(aa*bb)
}

func TestAccentsAndCyrillicInEveryFormat(t *testing.T) {
	const typed, want = "cafe\u0301 тема ação (Ω)", "café тема ação (Ω)"
	d := written(Sans(), typed)
	if got := svgText(t, d.SVG()); got != want {
		t.Errorf("SVG has %q", got)
	}
	if got := strings.TrimSpace(string(poppler(t, d, "pdftotext", "-", "-"))); got != want {
		t.Errorf("PDF has %q", got)
	}
}

func TestPNGAndPDFLookTheSame(t *testing.T) {
	path := filepath.Join(t.TempDir(), "own.ttf")
	if err := os.WriteFile(path, liberationmonoregular.TTF, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"sans", "Serif", path} {
		face, err := Open(name)
		if err != nil {
			t.Fatal(err)
		}
		d := written(face, "café тема")
		file, err := d.PNG(288)
		ours, theirs := decode(t, file, err), decode(t, poppler(t, d, "pdftoppm", "-png", "-r", "288", "-"), nil)
		if got := likeness(ours, theirs); !(got > 0.85) {
			t.Errorf("%s: the likeness is %.2f", name, got)
		}
	}
}

func TestUnknownCharactersAreNamed(t *testing.T) {
	for _, word := range []string{"主题", "موضوع", "विषय", "หัวข้อ", "נושא"} {
		d := written(Sans(), "café "+word)
		_, pngErr := d.PNG(96)
		_, pdfErr := d.PDF()
		for _, err := range []error{pngErr, pdfErr} {
			if err == nil || !strings.Contains(err.Error(), string([]rune(word)[:2])) || !strings.Contains(err.Error(), "--font") {
				t.Errorf("%s: got the error %v", word, err)
			}
		}
		if svg := d.SVG(); svgText(t, svg) != "café "+word || !bytes.Contains(svg, []byte("sans-serif")) {
			t.Errorf("SVG must keep the text and name a fallback family: %s", svg)
		}
	}
	if got := Sans().regular.width("主题"); got < 2 {
		t.Errorf("two ideographs get %v ems, so they would be clipped", got)
	}
}

func TestBadFontsAreNamed(t *testing.T) {
	for _, name := range []string{"Comic", "canvas_test.go"} {
		if _, err := Open(name); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}

func FuzzSVGIsWellFormed(f *testing.F) {
	for _, s := range []string{"a\x00b\x1b", "\xff\xfe", "\uffff", `</text><script>"'&`, "]]>", "\u202eabc"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		s = strings.ReplaceAll(s, "\n", " ")
		d := written(Sans(), s)
		d.Title, d.Description = s, s
		Annotate(d, Group{Tip: s, Topic: 1}, func() {})
		if got, want := svgText(t, d.SVG()), strings.Repeat(Clean(s), 3); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func checkers(side int) *Drawing {
	img := image.NewPaletted(image.Rect(0, 0, side, side), color.Palette{color.White, color.Black})
	for i := range img.Pix {
		img.Pix[i] = uint8((i/side + i%side) % 2)
	}
	d := New(72, 72)
	d.DrawImage(vg.Rectangle{Max: vg.Point{X: 72, Y: 72}}, img)
	return d
}

func TestRastersStaySharpAndUpright(t *testing.T) {
	d := checkers(2)
	if !bytes.Contains(d.SVG(), []byte("pixelated")) {
		t.Error("browsers would blur the SVG")
	}
	check := func(img image.Image) {
		for _, c := range []struct{ x, y, want int }{{47, 47, 0}, {53, 47, 1}, {47, 53, 1}, {53, 53, 0}} {
			if got := darkness(img, c.x, c.y); math.Abs(got-float64(c.want)) > 0.01 {
				t.Errorf("the darkness at %d,%d is %.2f, want %d", c.x, c.y, got, c.want)
			}
		}
	}
	file, err := d.PNG(100)
	check(decode(t, file, err))
	check(decode(t, poppler(t, d, "pdftoppm", "-png", "-r", "100", "-"), nil))
}

func TestWritingTwiceGivesTheSameBytes(t *testing.T) {
	d := written(Sans(), "café")
	d.items = append(d.items, checkers(3).items...)
	write := func() [][]byte {
		picture, pngErr := d.PNG(72)
		page, pdfErr := d.PDF()
		if err := errors.Join(pngErr, pdfErr); err != nil {
			t.Fatal(err)
		}
		return [][]byte{d.SVG(), picture, page}
	}
	if first, second := write(), write(); !slices.EqualFunc(first, second, bytes.Equal) {
		t.Error("the second writing differs")
	}
	if !bytes.HasPrefix(d.InlineSVG(), []byte("<svg ")) {
		t.Error("inline SVG must have no XML prolog")
	}
}

func TestAbsurdResolutionsAreRefused(t *testing.T) {
	for _, dpi := range []int{-1, 1 << 20} {
		if _, err := New(500, 500).PNG(dpi); err == nil {
			t.Errorf("%d dots per inch were accepted", dpi)
		}
	}
}
