package plotting

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/nmfkit/nmfkit/internal/atomicfile"
	"github.com/nmfkit/nmfkit/internal/enum"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
)

// Format is a kind of figure file.
type Format int

// The formats. SVG leaves the letters to the viewer, so it suits every script. PNG and
// PDF refuse characters that [Figure.Font] lacks, and name them.
const (
	SVG Format = iota
	PNG
	PDF
)

var formatNames = enum.Names[Format]{"svg", "png", "pdf"}

func (f Format) String() string { return formatNames.String(f) }

// MarshalText spells f.
func (f Format) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText reads "svg", "png" or "pdf".
func (f *Format) UnmarshalText(text []byte) error { return formatNames.Parse(f, text) }

// Write writes the figure in a format. The same figure always gives the same bytes.
func (f *Figure) Write(w io.Writer, format Format) error {
	d, err := f.draw(f.Width)
	if err != nil {
		return err
	}
	var file []byte
	switch format {
	case SVG:
		file = d.SVG()
	case PNG:
		file, err = d.PNG(cmp.Or(f.DPI, defaultDPI))
	case PDF:
		file, err = d.PDF()
	default:
		err = fmt.Errorf("%v is not a format: use plotting.SVG, PNG or PDF", format)
	}
	if err == nil {
		_, err = w.Write(file)
	}
	return err
}

// Save writes the figure to a file, in the format of its extension: .svg, .png
// or .pdf. An earlier file is replaced only once the new one is whole.
func (f *Figure) Save(path string) error {
	var format Format
	if format.UnmarshalText([]byte(strings.TrimPrefix(filepath.Ext(path), "."))) != nil {
		return fmt.Errorf("%s: end the name of a figure with .svg, .png or .pdf", path)
	}
	return atomicfile.Write(path, func(w io.Writer) error { return f.Write(w, format) })
}

// SaveAll saves figures in a folder, which it creates if need be, as NAME.FORMAT in each
// of the given formats, or in all three if none is given. It saves all that
// it can, and returns the first error.
func SaveAll(dir string, figures []*Figure, formats ...Format) error {
	if len(formats) == 0 {
		formats = []Format{SVG, PNG, PDF}
	}
	taken := map[string]bool{}
	for _, f := range figures {
		name := strings.ToLower(f.Name)
		if taken[name] || !filepath.IsLocal(name) || filepath.Base(name) != name {
			return fmt.Errorf("%q cannot name a figure in %s: give each a plain Name of its own", f.Name, dir)
		}
		taken[name] = true
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	errs := make([]error, len(figures)*len(formats))
	parallel.For(0, len(errs), func(_, task int) {
		f, format := figures[task/len(formats)], formats[task%len(formats)]
		errs[task] = f.Save(filepath.Join(dir, f.Name+"."+format.String()))
	})
	return cmp.Or(errs...)
}

// HTML returns the figure for a web page: one <svg> laid out for each width,
// from which a style sheet can pick, and a JSON <script> of the values behind
// them. The title and note are left for the page to set. All text is escaped.
func (f *Figure) HTML(widths ...vg.Length) (template.HTML, error) {
	if len(widths) == 0 {
		widths = []vg.Length{f.Width}
	}
	var (
		page   strings.Builder
		probes []*canvas.Probe
	)
	for _, width := range widths {
		d, err := f.draw(width)
		if err != nil {
			return "", err
		}
		page.Write(d.InlineSVG())
		probes = d.Probes
	}
	if len(probes) > 0 {
		page.WriteString(`<script type="application/json">`)
		if err := json.NewEncoder(&page).Encode(probes); err != nil {
			return "", err
		}
		page.WriteString("</script>")
	}
	return template.HTML(page.String()), nil
}

// SimpleRender shows the figure in a gophernotes cell, or the reason why there is none.
func (f *Figure) SimpleRender() map[string]any {
	d, err := f.draw(f.Width)
	if err != nil {
		return map[string]any{"text/plain": "No figure: " + err.Error()}
	}
	return map[string]any{"image/svg+xml": string(d.SVG()), "text/plain": "Figure: " + canvas.Clean(f.Title)}
}
