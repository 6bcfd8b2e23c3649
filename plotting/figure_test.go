package plotting

import (
	"bytes"
	"encoding/json"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/specimen"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
)

func drawing(t *testing.T, f *Figure) *canvas.Drawing {
	t.Helper()
	d, err := f.draw(f.Width)
	if err != nil {
		t.Fatalf("%s: %v", f.Name, err)
	}
	return d
}

func texts(t *testing.T, f *Figure) []string {
	t.Helper()
	var all []string
	for _, l := range drawing(t, f).Labels() {
		all = append(all, l.Text)
	}
	return all
}

func wantTexts(t *testing.T, f *Figure, want ...string) {
	t.Helper()
	got := texts(t, f)
	for _, s := range want {
		if !slices.Contains(got, s) {
			t.Errorf("%s lacks the label %q; it has %q", f.Name, s, got)
		}
	}
}

// checkLayout fails if a label runs off the page or touches another.
func checkLayout(t *testing.T, name string, f *Figure) {
	t.Helper()
	d := drawing(t, f)
	labels := d.Labels()
	boxes := make([]vg.Rectangle, len(labels))
	for i, l := range labels {
		a := l.Bounds()
		boxes[i] = a
		if !(a.Min.X >= 0 && a.Min.Y >= 0 && a.Max.X <= d.Width && a.Max.Y <= d.Height) {
			t.Errorf("%s, %s, width %.0f: %q is clipped", name, f.Name, d.Width, l.Text)
		}
		for j, b := range boxes[:i] {
			if a.Min.X < b.Max.X && b.Min.X < a.Max.X && a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y {
				t.Errorf("%s, %s, width %.0f: %q overlaps %q", name, f.Name, d.Width, l.Text, labels[j].Text)
			}
		}
	}
	if svg := d.InlineSVG(); bytes.Contains(svg, []byte(">NaN")) || bytes.Contains(svg, []byte("-92233720368")) {
		t.Errorf("%s, %s: a NaN was drawn", name, f.Name)
	}
}

func TestNoLabelOverlapsOrIsClipped(t *testing.T) {
	for name, m := range specimen.Models(t) {
		var by []string
		for _, column := range m.Labels().Metadata {
			by = append(by, column.Name)
		}
		figures := append(All(m, by...), Comparison(m, m), Loss(m, m))
		if m.Labels().Times != nil {
			figures = append(figures, Trajectory(m, 1), Trajectories(m, 1))
		}
		for _, f := range figures {
			for _, f.Width = range []vg.Length{260, 700} {
				checkLayout(t, name, f)
			}
			f.Width, f.FontSize, f.Font = 600, 14, "mono"
			f.Height = 0.85 * drawing(t, f).Height
			if _, err := f.draw(f.Width); err == nil || !strings.Contains(err.Error(), "no room") {
				checkLayout(t, name+" squeezed", f)
			}
		}
	}
}

func textModel(t *testing.T) *nmf.Model {
	t.Helper()
	return specimen.Fit(t, specimen.Texts(t, 300, 30).TFIDF(), nmf.Options{Rank: 4})
}

func TestSettingsAndThePlotTakeEffect(t *testing.T) {
	f := Loss(textModel(t))
	f.Title, f.Note, f.Width, f.Height, f.DPI, f.Font = "Моя потеря", "", 4*vg.Inch, 3*vg.Inch, 50, "serif"
	f.Plot().X.Label.Text, f.Plot().X.Max = "Sweep", 1000
	line := plotter.NewFunction(math.Sqrt)
	f.Plot().Add(line)
	f.Plot().Legend.Add("mine", line)
	wantTexts(t, f, "Моя потеря", "Sweep", "1,000", "mine")

	var file bytes.Buffer
	if err := f.Write(&file, PNG); err != nil {
		t.Fatal(err)
	}
	if img, err := png.Decode(&file); err != nil || img.Bounds().Dx() != 200 || img.Bounds().Dy() != 150 {
		t.Errorf("4 by 3 inches at 50 dots each gave %v (error %v)", img.Bounds(), err)
	}
	if svg := f.SimpleRender()["image/svg+xml"].(string); !strings.Contains(svg, "Times New Roman") {
		t.Error("the font did not change")
	}
}

func TestNarrowedAxesCropAHeatmap(t *testing.T) {
	f := TermHeatmap(textModel(t))
	whole := len(texts(t, f))
	f.Plot().Y.Max = 4.5
	checkLayout(t, "cropped", f)
	if got := len(texts(t, f)); got >= whole-20 {
		t.Errorf("five rows have %d labels, and all %d", got, whole)
	}
}

func TestOwnPlots(t *testing.T) {
	p := plot.New()
	p.Title.Text, p.X.Label.Text = "Part one", "x"
	labels, err := plotter.NewLabels(plotter.XYLabels{XYs: plotter.XYs{{X: 1, Y: 2}, {X: 3, Y: 5}}, Labels: []string{"é", "ж"}})
	if err != nil {
		t.Fatal(err)
	}
	p.Add(labels)
	f := New("Mine", p, nil, plot.New())
	wantTexts(t, f, "Mine", "Part one", "é", "ж")
	if err := SaveAll(t.TempDir(), []*Figure{f}); err != nil || len(f.Plots()) != 2 {
		t.Errorf("%d plots, error %v", len(f.Plots()), err)
	}
}

func TestOurPlotsWorkInGonum(t *testing.T) {
	for _, f := range All(textModel(t), "side") {
		to, err := f.Plot().WriterTo(300, 200, "svg")
		if err == nil {
			_, err = to.WriteTo(io.Discard)
		}
		if err != nil {
			t.Errorf("%s: %v", f.Name, err)
		}
	}
}

func TestMistakesAreErrorsThatNameTheRemedy(t *testing.T) {
	m := textModel(t)
	table := specimen.Fit(t, specimen.Blocks(8, 6, 2), nmf.Options{Rank: 2})
	changed := func(change func(*Figure)) *Figure {
		f := Shares(m)
		change(f)
		return f
	}
	for _, c := range []struct {
		figure *Figure
		want   string
	}{
		{Loss(), "fit or load"}, {Loss(m, nil), "fit or load"}, {Shares(nil), "fit or load"}, {Shares(&nmf.Model{}), "fit or load"},
		{All(nil)[0], "fit or load"}, {Comparison(m, nil), "fit or load"},
		{&Figure{}, "plotting.New"}, {New("empty"), "plotting.New"},
		{Trajectory(m, 0), "from 1 to 4"}, {TopTerms(m, 5, 5), "from 1 to 4"}, {TopTerms(m, -1), "at least 1"},
		{StackedShares(table), "--time"}, {SharesByGroup(m, "colour"), `"side"`},
		{changed(func(f *Figure) { f.Width = 30 }), "raise Width"},
		{changed(func(f *Figure) { f.Height = 30 }), "raise Width"},
		{changed(func(f *Figure) { f.Width = -1 }), "200 inches"},
		{changed(func(f *Figure) { f.FontSize = vg.Length(math.NaN()) }), "200 inches"},
		{changed(func(f *Figure) { f.Font = "Papyrus" }), "--font"},
	} {
		c.figure.Plot().X.Label.Text = "must not panic"
		if err := c.figure.Write(io.Discard, SVG); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got the error %v, want one with %q", c.figure.Name, err, c.want)
		}
		if plain := c.figure.SimpleRender()["text/plain"].(string); !strings.Contains(plain, c.want) {
			t.Errorf("%s: a cell shows %q", c.figure.Name, plain)
		}
	}
}

func TestSaveAll(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "figures")
	figures := All(textModel(t), "side", "author")
	for _, f := range figures {
		f.DPI = 20
	}
	if err := SaveAll(dir, figures); err != nil {
		t.Fatal(err)
	}
	for _, f := range figures {
		for extension, magic := range map[string]string{".svg": "<svg", ".png": "\x89PNG", ".pdf": "%PDF"} {
			if file, err := os.ReadFile(filepath.Join(dir, f.Name+extension)); err != nil || !strings.HasPrefix(string(file), magic) {
				t.Errorf("%s%s is not one (error %v)", f.Name, extension, err)
			}
		}
	}
	if err := figures[0].Save(filepath.Join(dir, "figure.jpg")); err == nil {
		t.Error("an unknown extension was accepted")
	}
	for _, figures[1].Name = range []string{figures[0].Name, "../up", ""} {
		if err := SaveAll(dir, figures, SVG); err == nil {
			t.Errorf("the name %q was accepted", figures[1].Name)
		}
	}
}

func TestTermsInFourScripts(t *testing.T) {
	terms := []string{"主题", "тема", "موضوع", "café"}
	x := specimen.Labelled(t, mat.NewDense(2, 4, []float64{1, 2, 3, 4, 4, 3, 2, 2}), dataset.Labels{Terms: terms})
	m := specimen.Fit(t, x, nmf.Options{Rank: 1})
	for _, f := range []*Figure{TopTerms(m, 0), TermHeatmap(m)} {
		wantTexts(t, f, terms...)
		checkLayout(t, "scripts", f)
	}

	dir := t.TempDir()
	earlier := filepath.Join(dir, "top-terms.png")
	if err := os.WriteFile(earlier, []byte("earlier"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := SaveAll(dir, []*Figure{TopTerms(m, 0), Loss(m)}, PNG, SVG)
	if err == nil || !strings.Contains(err.Error(), "--font") || !strings.Contains(err.Error(), "主题") || !strings.Contains(err.Error(), "مو") {
		t.Errorf("the error is %v", err)
	}
	kept, _ := os.ReadFile(earlier)
	if saved, _ := os.ReadDir(dir); len(saved) != 4 || string(kept) != "earlier" {
		t.Errorf("the other files must be saved and the earlier one kept: %v, %q", saved, kept)
	}
}

func TestHTMLHasOneLayoutPerWidthAndTheValuesOnce(t *testing.T) {
	page, err := TermHeatmap(specimen.Fit(t, specimen.Hostile(t), nmf.Options{Rank: 2})).HTML(500, 260)
	if err != nil {
		t.Fatal(err)
	}
	drawings, values, _ := strings.Cut(string(page), `<script type="application/json">`)
	var probes []canvas.Probe
	if err := json.Unmarshal([]byte(strings.TrimSuffix(values, "</script>")), &probes); err != nil || len(probes) != 1 {
		t.Fatalf("%d probes, error %v", len(probes), err)
	}
	if strings.Count(drawings, "<svg ") != 2 || strings.Contains(string(page), "<img") || !strings.HasPrefix(probes[0].Rows[0], specimen.Attack) {
		t.Errorf("got %.2000s", page)
	}
}

func BenchmarkWrite(b *testing.B) {
	figures := All(specimen.Fit(b, specimen.Texts(b, 2000, 100).TFIDF(), nmf.Options{Rank: 10}))
	for _, format := range []Format{SVG, PNG, PDF} {
		b.Run(format.String(), func(b *testing.B) {
			for b.Loop() {
				for _, f := range figures {
					if err := f.Write(io.Discard, format); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
