package plotting

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/specimen"
	"github.com/nmfkit/nmfkit/nmf"
)

// changing has one topic whose leading term is term_3 in four periods and then term_1 in four more.
func changing(t *testing.T) *nmf.Model {
	t.Helper()
	before, after := mat.NewDense(2, 3, []float64{0, 2, 5, 0, 4, 10}), mat.NewDense(2, 3, []float64{5, 2, 0, 10, 4, 0})
	x, err := dataset.FromSlices([]mat.Matrix{before, before, before, before, after, after, after, after})
	if err != nil {
		t.Fatal(err)
	}
	return specimen.Fit(t, x, nmf.Options{Kind: nmf.Temporal, Rank: 1, Temporal: nmf.TemporalOptions{Smoothing: nmf.Fixed(0.05)}})
}

func TestTermsRunFromEarlyToLate(t *testing.T) {
	m := changing(t)
	probe, rows := values(t, TermsOverTime(m, 1))
	if !slices.Equal(probe.Rows, []string{"term_3", "term_2", "term_1"}) || math.Abs(rows[2][7]-m.PeriodH()[7].At(0, 0)) > 0.006 {
		t.Errorf("the rows are %q: %v", probe.Rows, rows)
	}
	f := TermTrajectories(m, 1)
	wantTexts(t, f, "term_1", "term_3")
	checkLayout(t, "changing", f)
	if _, rows := values(t, f); rows[0][0] > 0.1 || rows[0][7] < 0.9 {
		t.Errorf("the rising term goes %v", rows[0])
	}
	for _, f := range []*Figure{TermsOverTime(m, 2), TermTrajectories(m, 1, "absent"), TermsOverTime(textModel(t), 1), Drift(textModel(t)), Membership(m)} {
		if f.Err() == nil {
			t.Errorf("%s must fail", f.Name)
		}
	}
}

func TestDriftPeaksAtTheChange(t *testing.T) {
	m := changing(t)
	f := Drift(m)
	_, rows := values(t, f)
	if drift := rows[0]; !math.IsNaN(drift[0]) || drift[4] != slices.Max(drift[1:]) || !strings.Contains(f.Note, "("+m.Timeline().Names[4]+")") {
		t.Errorf("the drift is %v, and the note %q", drift, f.Note)
	}
}

func TestMembershipGroupsNodesAndLeavesTheNightBlank(t *testing.T) {
	for nodes, sampled := range map[int]bool{30: false, 330: true} {
		m := specimen.Fit(t, specimen.Network(t, nodes), nmf.Options{Rank: 3, Kind: nmf.Temporal, Temporal: nmf.TemporalOptions{Period: dataset.Hour, Smoothing: nmf.Fixed(0.1)}})
		f := Membership(m)
		probe, _ := values(t, f)
		var first []string
		for _, row := range probe.Cells {
			cells := strings.Split(row, "|")
			if first = append(first, cells[0][len(cells[0])-1:]); cells[12] != "–" {
				t.Fatalf("at night a node shows %q", cells[12])
			}
		}
		if !slices.Equal(slices.Compact(first), []string{"1", "2", "3"}) || strings.Contains(f.Note, "sample of 300") != sampled {
			t.Errorf("%d nodes: the communities run %v, and the note is %q", nodes, first, f.Note)
		}
		for _, f := range All(m) {
			if text := strings.ToLower(strings.Join(texts(t, f), " ")); strings.Contains(text, "topic") || strings.Contains(text, "term") {
				t.Errorf("%s of a network says %q", f.Name, text)
			}
		}
	}
}

func TestRanksFromOne(t *testing.T) {
	c, err := nmf.CompareRanks(context.Background(), specimen.Texts(t, 150, 3), nmf.RankOptions{Min: 1, Max: 6})
	if err != nil {
		t.Fatal(err)
	}
	f := Ranks(c)
	wantTexts(t, f, "Held-out loss", "Stability", "Coherence (NPMI)", "Rank (k)")
	checkLayout(t, "ranks", f)
	_, rows := values(t, f)
	for i, score := range c.Scores {
		if math.Abs(rows[0][i]/score.HeldOut-1) > 1e-4 {
			t.Errorf("k = %d shows %v, want %v", score.K, rows[0][i], score.HeldOut)
		}
	}
	if !strings.Contains(f.Note, " "+strconv.Itoa(c.Recommended)) || Ranks(nil).Err() == nil {
		t.Errorf("the note is %q", f.Note)
	}
}
