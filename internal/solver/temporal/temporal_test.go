package temporal

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/solver"
	"github.com/nmfkit/nmfkit/internal/solver/classic"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// randomData fills the given share of the cells. Its periods are interleaved, and the last is empty.
func randomData(rng *rand.Rand, rows, cols, periods int, filled float64) Data {
	d := Data{X: &sparse.Matrix[float64]{Rows: rows, Cols: cols, Start: []int{0}}, Periods: periods + 1}
	for i := range rows {
		for j := range cols {
			if rng.Float64() < filled {
				d.X.Index, d.X.Value = append(d.X.Index, int32(j)), append(d.X.Value, 0.1+rng.Float64())
			}
		}
		d.X.Start, d.Index = append(d.X.Start, len(d.X.Index)), append(d.Index, i%periods)
	}
	return d
}

func randomTopics(rng *rand.Rand, d Data, k int) (periodH []*mat.Dense) {
	for range d.Periods {
		h := mat.NewDense(k, d.X.Cols, nil)
		h.Apply(func(int, int, float64) float64 { return max(0, rng.NormFloat64()) }, h)
		periodH = append(periodH, h)
	}
	return periodH
}

func TestPredictMatchesADenseComputation(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, size := range []struct{ k, cols int }{{1, 7}, {3, 70}, {9, 700}, {2, 30_000}} {
		k, d := size.k, randomData(rng, 9, size.cols, 3, 0.2)
		periodH, blocks := randomTopics(rng, d, k), make([]Block, 3)
		for b := range blocks {
			blocks[b].Penalty = classic.RowPenalty{L1: make([]float64, k), Ridge: slices.Repeat([]float64{0.1 + float64(b)}, k)}
		}
		for j := 1; j < size.cols; j++ { // The first term is in no block.
			blocks[j%3].Terms = append(blocks[j%3].Terms, j)
		}
		losses, err := d.Predict(t.Context(), periodH, blocks, 2)
		if err != nil {
			t.Fatal(err)
		}
		for i, got := range losses {
			h, want := periodH[d.Index[i]], 0.0
			for _, block := range blocks {
				shown := mat.DenseCopyOf(h)
				for _, j := range block.Terms {
					shown.SetCol(j, make([]float64, k))
				}
				w, err := classic.NewTopics(shown, classic.Frobenius, 1).Weights(t.Context(), classic.NewData(d.X.Band(i, i+1), classic.Frobenius), block.Penalty)
				if err != nil {
					t.Fatal(err)
				}
				for _, j := range block.Terms {
					residual := d.X.At(i, j) - mat.Dot(w.RowView(0), h.ColView(j))
					want += residual * residual / 2
				}
			}
			if !(math.Abs(got-want) <= 1e-7*want) {
				t.Errorf("%v: row %d loses %v, want %v", size, i, got, want)
			}
		}
	}
}

func TestAStartFromSomeRowsServesThemAll(t *testing.T) {
	d := randomData(rand.New(rand.NewPCG(3, 4)), 400, 30, 4, 0.3)
	some := someRows(d.X, len(d.X.Value)/4, 3)
	if some.Rows < 90 || some.Rows > 100 || someRows(d.X, len(d.X.Value)*2/3, 3) != d.X || someRows(d.X, 1, 3).Rows != 3 {
		t.Fatalf("a quarter of 400 rows came to %d", some.Rows)
	}
	objective := func(f *Fitter) float64 {
		r, err := f.Fit(t.Context(), Penalty{Smoothing: 1, Reach: 1}, Start{Start: linalg.Start{Method: linalg.Merged, Rank: 3}}, solver.Control{MaxIter: 200, Tol: 1e-5})
		if err != nil {
			t.Fatal(err)
		}
		return r.Trace.Last()
	}
	sampled := NewFitter(d, 0, 1)
	sampled.pool.fitter = newPool(some, 0, 1).fitter
	if got, want := objective(sampled), objective(NewFitter(d, 0, 1)); got > 1.01*want {
		t.Errorf("the objective is %v, against %v from all rows", got, want)
	}
}

// Random topics share little with their neighbours, which is where a step with the old multiplier can go uphill.
func TestStepsNeverRiseFromUnrelatedTopics(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for _, k := range []int{2, 7, 101} {
		d := randomData(rng, 120, 150, 5, 0.03)
		for _, p := range []Penalty{{0, 0, 1}, {0.3, 0.05, 1}, {5, 1, 2}, {1e3, 0.05, 3}} {
			start := Start{Start: linalg.Start{Rank: k}, PeriodH: randomTopics(rng, d, k)}
			f := NewFitter(d, 0, 2)
			r, err := f.Fit(t.Context(), p, start, solver.Control{MaxIter: 15, Tol: -1})
			if err != nil {
				t.Fatal(err)
			}
			objective := r.Trace.Objective
			for i := 1; i < len(objective); i++ {
				if !(objective[i] <= objective[i-1]+1e-12*f.Baseline()) {
					t.Fatalf("k=%d, %v: the objective rose: %v", k, p, objective)
				}
			}
			if objective[len(objective)-2] > 0.99*objective[0] {
				t.Errorf("k=%d, %v: the objective stayed: %v", k, p, objective)
			}
		}
	}
}
