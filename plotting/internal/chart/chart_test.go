package chart

import (
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
)

func drawPlot(p *plot.Plot, bar *Panel) (*canvas.Drawing, error) {
	return Layout{Panels: []Panel{{Plot: p, Height: 150}}, ColorBar: bar}.Draw(canvas.Sans(), 400, 0, FontSize)
}

func mustDraw(t *testing.T, p *plot.Plot, bar *Panel) (svg string, labels []string) {
	t.Helper()
	d, err := drawPlot(p, bar)
	if err != nil {
		t.Fatal(err)
	}
	for _, l := range d.Labels() {
		labels = append(labels, l.Text)
	}
	return string(d.SVG()), labels
}

func heatPlot(values [][]float64) (*plot.Plot, *Panel) {
	rows, columns := make([]string, len(values)), []string(nil)
	if len(values) > 0 {
		columns = make([]string, len(values[0]))
	}
	_, top := Span(values...)
	scale := Scale{Max: top}
	p := NewPlot("", "")
	p.Add(NewHeat(rows, columns, values, scale, func(i, j int) string { return strconv.FormatFloat(values[i][j], 'g', 2, 64) }))
	Rows(p, len(rows), Names(rows))
	p.X.Tick.Marker = Names(columns)
	return p, scale.ColorBar("weight")
}

func TestDegenerateHeatmaps(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for name, values := range map[string][][]float64{
		"empty": {}, "no columns": {{}}, "all NaN": {{nan, nan}}, "infinite": {{inf, 1}, {-inf, 2}},
		"constant": {{3, 3}, {3, 3}}, "zeros": {{0, 0}}, "one cell": {{1e-200}},
	} {
		p, bar := heatPlot(values)
		svg, labels := mustDraw(t, p, bar)
		rasters := 2 // the cells and the colour bar
		if len(values) == 0 || len(values[0]) == 0 {
			rasters = 1
		}
		if strings.Count(svg, "<image") != rasters || len(labels) < 3 {
			t.Errorf("%s: %d rasters, labels %q", name, strings.Count(svg, "<image"), labels)
		}
	}
	if got := (Scale{Max: 3}).level(3); got != rampLevels-1 {
		t.Errorf("a constant matrix gets the level %d, not the darkest", got)
	}
}

func TestLargeHeatmapIsSmall(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	values := make([][]float64, 500)
	for i := range values {
		for range 200 {
			values[i] = append(values[i], random.Float64())
		}
	}
	p, bar := heatPlot(values)
	if svg, _ := mustDraw(t, p, bar); len(svg) > 300_000 {
		t.Errorf("100,000 cells take %d bytes", len(svg))
	}
}

func linePlot(y ...float64) *plot.Plot {
	p := NewPlot("", "")
	Hide(&p.X)
	x := make([]float64, len(y))
	for i := range x {
		x[i] = float64(i)
	}
	p.Add(Line{X: x, Y: y, Color: Color(1)})
	return p
}

func TestLogAxes(t *testing.T) {
	for _, y := range [][]float64{{5, 5}, {0.5, 0.5}, {2, 7}, {8601, 8602}, {1, 1e6}, {1e-30, 1e30}} {
		for _, marker := range []plot.Ticker{Numbers{}, plot.LogTicks{}} {
			p := linePlot(y...)
			p.Y.Scale, p.Y.Tick.Marker = plot.LogScale{}, marker
			if _, labels := mustDraw(t, p, nil); len(labels) < 2 {
				t.Errorf("%v: the labels are %q", y, labels)
			}
		}
	}
	p := linePlot(0, 1, 100)
	p.Y.Scale = plot.LogScale{}
	if _, err := drawPlot(p, nil); err == nil || !strings.Contains(err.Error(), "above zero") {
		t.Errorf("a zero on a log axis gives the error %v", err)
	}
	p.Y.Min = 0.5
	mustDraw(t, p, nil)
}

func TestNumbersAreDistinctAtAnyScale(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		size := math.Pow10(random.IntN(60) - 30)
		lo := size * random.NormFloat64()
		hi := lo + size*math.Pow10(-random.IntN(18))*random.Float64()
		_, labels := mustDraw(t, linePlot(lo, hi), nil)
		if len(labels) < 2 || len(slices.Compact(slices.Clone(labels))) != len(labels) {
			t.Fatalf("from %g to %g the labels are %q", lo, hi, labels)
		}
	}
}

func TestNaNIsAGap(t *testing.T) {
	nan := math.NaN()
	svg, _ := mustDraw(t, linePlot(1, 2, nan, 3, nan, 1, 2), nil)
	blue := canvas.Hex(Color(1))
	if lines, dots := strings.Count(svg, `stroke="`+blue), strings.Count(svg, `fill="`+blue); lines != 2 || dots != 1 {
		t.Errorf("got %d lines and %d dots, want 2 and 1", lines, dots)
	}
	mustDraw(t, linePlot(nan, nan), nil)
	mustDraw(t, linePlot(), nil)
}

func TestGonumPanicsBecomeErrors(t *testing.T) {
	p := plot.New()
	p.Add(plotter.NewFunction(nil))
	if _, err := drawPlot(p, nil); err == nil {
		t.Error("a nil function was drawn")
	}
}

func TestDatesAreRound(t *testing.T) {
	labels := func(n int, layout string, start func(i int) time.Time) string {
		names, starts, at := make([]string, n), make([]time.Time, n), make([]float64, n)
		for i := range n {
			starts[i], at[i] = start(i), float64(i)
			names[i] = starts[i].Format(layout)
		}
		p := NewPlot("", "")
		Hide(&p.Y)
		p.X.Min, p.X.Max, p.X.Tick.Marker = -0.5, float64(n)-0.5, Dates(names, starts, at)
		_, labels := mustDraw(t, p, nil)
		return strings.Join(labels, " ")
	}
	for _, c := range [][2]string{
		{labels(232, "2006", func(i int) time.Time { return time.Date(1790+i, 1, 1, 0, 0, 0, 0, time.UTC) }),
			"1800 1820 1840 1860 1880 1900 1920 1940 1960 1980 2000 2020"},
		{labels(30, "2006-01", func(i int) time.Time { return time.Date(2019, time.Month(11+i), 1, 0, 0, 0, 0, time.UTC) }),
			"2020-01 2020-07 2021-01 2021-07 2022-01"},
		{labels(24, "2006s", func(i int) time.Time { return time.Date(1790+10*i, 1, 1, 0, 0, 0, 0, time.UTC) }),
			"1800s 1820s 1840s 1860s 1880s 1900s 1920s 1940s 1960s 1980s 2000s 2020s"},
		{labels(50, time.DateOnly, func(i int) time.Time { return time.Date(2020, 1, 13+7*i, 0, 0, 0, 0, time.UTC) }),
			"2020-04-06 2020-07-06 2020-10-05"},
		{labels(34, "2006-01-02 15:04", func(i int) time.Time { return time.Date(2009, 10, 1, 8+i, 0, 0, 0, time.UTC) }),
			"12:00 2009-10-01 18:00 00:00 2009-10-02 06:00 12:00"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

// oklab converts a colour, as seen through a linear model of an eye, to a perceptually even space.
func oklab(c color.NRGBA, eye []float64) *mat.VecDense {
	v := mat.NewVecDense(3, []float64{decodeGamma(c.R), decodeGamma(c.G), decodeGamma(c.B)})
	apply := func(matrix []float64, then func(float64) float64) {
		v.MulVec(mat.NewDense(3, 3, matrix), mat.VecDenseCopyOf(v))
		for i := range 3 {
			v.SetVec(i, then(v.AtVec(i)))
		}
	}
	apply(eye, func(x float64) float64 { return min(max(x, 0), 1) })
	apply([]float64{0.4122214708, 0.5363325363, 0.0514459929, 0.2119034982, 0.6806995451, 0.1073969566, 0.0883024619, 0.2817188376, 0.6299787005}, math.Cbrt)
	apply([]float64{0.2104542553, 0.793617785, -0.0040720468, 1.9779984951, -2.428592205, 0.4505937099, 0.0259040371, 0.7827717662, -0.808675766}, func(x float64) float64 { return x })
	return v
}

// eyes holds the matrices of Machado, Oliveira and Fernandes (2009) at full severity.
var eyes = map[string][]float64{
	"normal":       {1, 0, 0, 0, 1, 0, 0, 0, 1},
	"protanopia":   {0.152286, 1.052583, -0.204868, 0.114503, 0.786281, 0.099216, -0.003882, -0.048116, 1.051998},
	"deuteranopia": {0.367322, 0.860646, -0.227968, 0.280085, 0.672501, 0.047413, -0.01182, 0.04294, 0.968881},
	"tritanopia":   {1.255528, -0.076749, -0.178779, -0.078411, 0.930809, 0.147602, 0.004733, 0.691367, 0.3039},
}

func TestColorsStayApart(t *testing.T) {
	const noticeable = 0.02 // in Oklab
	for name, eye := range eyes {
		for i := 2; i <= 200; i++ {
			for j := 1; j < i; j++ {
				a := oklab(Color(i), eye)
				a.SubVec(a, oklab(Color(j), eye))
				if (i <= len(firstColors) || j == i-1) && a.Norm(2) < 3.5*noticeable || Color(i) == Color(j) {
					t.Errorf("%s: colours %d and %d are %.3f apart", name, j, i, a.Norm(2))
				}
			}
		}
	}
	for i := 1; i <= 200; i++ {
		a, b := luminance(Color(i))+0.05, luminance(TextOn(Color(i)))+0.05
		if contrast := max(a/b, b/a); contrast < 4.25 {
			t.Errorf("the number of topic %d has a contrast of %.1f", i, contrast)
		}
	}
}

func TestRampDarkensEvenly(t *testing.T) {
	lightness := func(i int) float64 { return oklab(ramp[i].(color.NRGBA), eyes["normal"]).AtVec(0) }
	for i := 1; i < rampLevels; i++ {
		if step := lightness(i-1) - lightness(i); step < 0.006 || step > 0.016 {
			t.Errorf("step %d changes the lightness by %.4f", i, step)
		}
	}
}

func TestBubblesKeepApartAndGroup(t *testing.T) {
	for _, n := range []int{1, 2, 3, 10, 50, 200} {
		sizes, similarity := make([]float64, n), mat.NewSymDense(n, nil)
		for i := range n {
			sizes[i] = 2 * float64(n-i) / float64(n*(n+1))
			for j := i % 2; j <= i; j += 2 { // odd topics are alike, and so are even ones
				similarity.SetSym(i, j, 0.5)
			}
		}
		b := NewBubbles(sizes, similarity, make([]string, n))
		var distances, pairs [2]float64
		for i, at := range b.at {
			if r := b.radius[i] - 1e-9; !(at.X >= r && at.X <= 1-r && at.Y >= r && at.Y <= 1-r) {
				t.Fatalf("n=%d: bubble %d is at %v", n, i, at)
			}
			for j := range i {
				d := r2.Norm(r2.Sub(at, b.at[j]))
				if d < b.radius[i]+b.radius[j] {
					t.Fatalf("n=%d: bubbles %d and %d overlap", n, i, j)
				}
				distances[(i+j)%2] += d
				pairs[(i+j)%2]++
			}
		}
		if n >= 10 && distances[0]/pairs[0] > 0.8*distances[1]/pairs[1] {
			t.Errorf("n=%d: alike topics lie %.2f apart and others %.2f", n, distances[0]/pairs[0], distances[1]/pairs[1])
		}
	}
}
