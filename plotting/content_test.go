package plotting

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/specimen"
	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
)

// values returns the leading number of each cell that a figure's first probe shows, or NaN where there is none.
func values(t *testing.T, f *Figure) (*canvas.Probe, [][]float64) {
	t.Helper()
	probe := drawing(t, f).Probes[0]
	numbers := make([][]float64, len(probe.Cells))
	for i, row := range probe.Cells {
		for cell := range strings.SplitSeq(row, "|") {
			first, _, _ := strings.Cut(cell, " ")
			v, err := strconv.ParseFloat(strings.Trim(strings.ReplaceAll(first, ",", ""), "<>%"), 64)
			if err != nil {
				v = math.NaN()
			}
			numbers[i] = append(numbers[i], v)
		}
	}
	return probe, numbers
}

// checkDiagonal fails unless each row's largest value lies no further left than that of the row above.
func checkDiagonal(t *testing.T, f *Figure) {
	t.Helper()
	_, rows := values(t, f)
	var mains []int
	for _, row := range rows {
		mains = append(mains, slices.Index(row, slices.Max(row)))
	}
	if !slices.IsSorted(mains) || len(slices.Compact(slices.Clone(mains))) != len(rows[0]) {
		t.Errorf("%s does not run down the diagonal: %v", f.Name, mains)
	}
}

func TestHeatmapsShowStructureAndOwnUpToAggregation(t *testing.T) {
	m := specimen.Fit(t, specimen.Blocks(1000, 100, 5), nmf.Options{Rank: 5})
	for want, f := range map[string]*Figure{"30 of 100 columns": TermHeatmap(m), "200 bands is the mean of about 5": DocumentHeatmap(m)} {
		checkDiagonal(t, f)
		if !strings.Contains(f.Note, want) {
			t.Errorf("%s says %q", f.Name, f.Note)
		}
	}
	// Bands of equal size keep each topic's mean share.
	_, bands := values(t, DocumentHeatmap(m))
	for j := range m.Rank() {
		got := 0.0
		for _, band := range bands {
			got += band[j] / 100 / 200
		}
		if want := mat.Sum(m.DocumentSharesData().ColView(j)) / 1000; math.Abs(got-want) > 0.003 {
			t.Errorf("topic %d has the mean share %.4f, want %.4f", j+1, got, want)
		}
	}
	small := DocumentHeatmap(specimen.Fit(t, specimen.Blocks(12, 6, 2), nmf.Options{Rank: 2}))
	if wantTexts(t, small, "7", "12"); strings.Contains(small.Note, "mean") {
		t.Errorf("twelve rows are not aggregated, but the note says %q", small.Note)
	}
}

func dated(t *testing.T, period dataset.Period, days ...string) *nmf.Model {
	t.Helper()
	labels := dataset.Labels{Kind: dataset.Texts}
	for _, day := range days {
		when, err := time.Parse(time.DateOnly, day)
		if err != nil {
			t.Fatal(err)
		}
		labels.Times = append(labels.Times, when)
	}
	x := specimen.Labelled(t, specimen.Blocks(len(days), 20, 2), labels)
	return specimen.Fit(t, x, nmf.Options{Rank: 2, Temporal: nmf.TemporalOptions{Period: period}})
}

func TestAnEmptyMonthIsAGap(t *testing.T) {
	m := dated(t, dataset.Month, "2021-01-31", "2021-02-01", "2021-04-30")
	for _, f := range []*Figure{Trajectories(m), StackedShares(m)} {
		wantTexts(t, f, "2021-01", "2021-02", "2021-03", "2021-04", "Month", "Documents in each period")
		_, rows := values(t, f)
		if counts := rows[2]; !slices.Equal(counts, []float64{1, 1, 0, 1}) || !math.IsNaN(rows[0][2]) || math.IsNaN(rows[0][3]) {
			t.Errorf("%s shows %v", f.Name, rows)
		}
	}
}

func TestDistinctTimesKeepTheirDistances(t *testing.T) {
	probe, _ := values(t, Trajectories(dated(t, dataset.Distinct, "1500-01-01", "1600-01-01", "1900-01-01")))
	if ratio := (probe.At[2] - probe.At[1]) / (probe.At[1] - probe.At[0]); math.Abs(ratio-3) > 0.01 {
		t.Errorf("three centuries are %.2f times as wide as one", ratio)
	}
}

func TestLongTimelinesArePooled(t *testing.T) {
	m := specimen.Fit(t, specimen.Texts(t, 1800, 900), nmf.Options{Rank: 4, Temporal: nmf.TemporalOptions{Period: dataset.Year}})
	f := StackedShares(m)
	probe, rows := values(t, f)
	if probe.Columns[0] != "1900 to 1914" || len(probe.Columns) != 60 || rows[4][0] != 30 || !strings.Contains(f.Note, "15 at a time") {
		t.Errorf("%d columns, the first %q of %v documents, and the note %q", len(probe.Columns), probe.Columns[0], rows[4][0], f.Note)
	}
	for i := range probe.Columns {
		if total := rows[0][i] + rows[1][i] + rows[2][i] + rows[3][i]; math.Abs(total-100) > 2 {
			t.Fatalf("the shares of %s add up to %v%%", probe.Columns[i], total)
		}
	}
}

func TestSharesComeWithTheirIntervals(t *testing.T) {
	m := textModel(t)
	interval := func(b *nmf.Breakdown, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		return spell.Percent(b.Share[1][0]) + " (" + spell.Percent(b.Low[1][0]) + " to " + spell.Percent(b.High[1][0]) + ")"
	}
	for f, want := range map[*Figure]string{
		Trajectory(m, 2):           interval(m.SharesByPeriodData()),
		TrajectoryPanels(m, 2):     interval(m.SharesByPeriodData()),
		SharesByGroup(m, "side"):   interval(m.SharesByGroupData("side")),
		SharesByGroup(m, "author"): interval(m.SharesByGroupData("author")),
	} {
		if page, err := f.HTML(); err != nil || !strings.Contains(string(page), want) {
			t.Errorf("%s lacks %q (error %v)", f.Name, want, err)
		}
	}
}

func TestATopicKeepsItsColor(t *testing.T) {
	m := textModel(t)
	for _, f := range []*Figure{TopTerms(m, 3, 3), Trajectory(m, 3), Trajectories(m, 3), TrajectoryPanels(m, 3), SharesByGroup(m, "side", 3)} {
		svg := string(drawing(t, f).SVG())
		if !strings.Contains(svg, canvas.Hex(TopicColor(3))) || strings.Contains(svg, canvas.Hex(TopicColor(1))) {
			t.Errorf("%s draws topic 3 in another colour", f.Name)
		}
	}
}

func TestLossCurves(t *testing.T) {
	x := specimen.Blocks(40, 30, 3)
	a := specimen.Fit(t, x, nmf.Options{Rank: 2, Init: nmf.NNDSVDAverage})
	b := specimen.Fit(t, x, nmf.Options{Rank: 3, Solver: nmf.Multiplicative, MaxIter: 2000, Tol: -1})
	f := Loss(a, b, a)
	wantTexts(t, f, "k = 2, hals solver, fit 1", "k = 3, mu solver")
	wantTexts(t, Loss(a, specimen.Fit(t, x, nmf.Options{Rank: 2, Loss: nmf.KL})), "Loss over its baseline")
	probe, rows := values(t, f)
	last := len(probe.Columns) - 1
	if last > 300 || probe.Columns[last] != "Iteration 2,000" || math.Abs(rows[1][last]/b.Objective()-1) > 1e-5 || !math.IsNaN(rows[0][last]) {
		t.Errorf("%d points, the last %q with %v and %v", last+1, probe.Columns[last], rows[0][last], rows[1][last])
	}
}

func TestComparisonPutsMatchesOnTheDiagonal(t *testing.T) {
	f := Comparison(textModel(t), specimen.Fit(t, specimen.Texts(t, 90, 3), nmf.Options{Rank: 4, Loss: nmf.KL}))
	if _, rows := values(t, f); min(rows[0][0], rows[1][1], rows[2][2], rows[3][3]) < 0.8 {
		t.Errorf("the similarities are %v", rows)
	}
}

func TestLogisticFigures(t *testing.T) {
	m := specimen.Fit(t, specimen.Blocks(200, 30, 3), nmf.Options{Rank: 3, Kind: nmf.Logistic})
	if probe, rows := values(t, Loss(m)); probe.Rows[2] != "Constant baseline" || math.Abs(rows[2][0]/m.History().Baseline-1) > 1e-5 {
		t.Errorf("the curves are %q, and the last starts at %v", probe.Rows, rows[2][0])
	}
	if _, rows := values(t, Calibration(m)); simd.Sum(rows[1]) != 6000 || rows[0][0] > 5 || rows[0][len(rows[0])-1] < 70 {
		t.Errorf("the observed rates and the cells are %v", rows)
	}
	f := Predictions(m)
	wantTexts(t, f, "Observed 1 ("+spell.Int(m.NonZeros())+" cells)")
	if _, ones := values(t, f); simd.Sum(ones[0][10:]) < 90 || simd.Sum(ones[0]) > 102 {
		t.Errorf("the ones are predicted at %v", ones[0])
	}
	if err := Calibration(textModel(t)).Err(); err == nil || !strings.Contains(err.Error(), "--model logistic") {
		t.Errorf("a classic model gives the error %v", err)
	}
}
