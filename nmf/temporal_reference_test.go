package nmf

// The MATLAB function sp_sm_nnmf implements the published algorithm. These tests
// replay its runs, and check that none of its ten defects, T1 to T10, is here.

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/fixture"
)

// stack is a matrix for each period. The function's A_t and U_t are X_t and H_t transposed, and its V_t is W_t.
type stack []fixture.Rows

func (s stack) transposed() (matrices []mat.Matrix) {
	for _, rows := range s {
		matrices = append(matrices, rows.Dense().T())
	}
	return matrices
}

func (s stack) joined() *mat.Dense { return slices.Concat(s...).Dense() }

func TestTemporalReplaysThePublishedAlgorithm(t *testing.T) {
	recorded := fixture.Read[struct {
		A, U0, V0 stack
		Cases     []struct {
			Name   string
			Window int
			Lt, Ls float64
			States []struct {
				Iter int
				U, V stack
			}
			Reported []float64
			Stop     *struct {
				Conv  float64
				Iter  int     `json:"n_iter"`
				Final float64 `json:"final_reported"`
			}
		}
	}](t, "testdata/temporal.json")
	if len(recorded.Cases) != 5 {
		t.Fatalf("%d cases, want 5", len(recorded.Cases))
	}
	x := succeed(dataset.FromSlices(recorded.A.transposed()))
	for _, c := range recorded.Cases {
		t.Run(c.Name, func(t *testing.T) {
			first := &Factors{W: recorded.V0.joined(), PeriodH: recorded.U0.transposed()}
			run := func(start *Factors, iterations int) *Model {
				return succeed(Fit(t.Context(), x, Options{
					Kind: Temporal, Solver: Multiplicative, Start: start, MaxIter: iterations, Tol: -1,
					Temporal: TemporalOptions{Smoothing: &c.Lt, Sparsity: &c.Ls, Window: max(1, c.Window)},
				}))
			}
			for _, state := range c.States {
				m, w, h := run(first, state.Iter), state.V.joined(), state.U.transposed()
				checkTemporal(t, m, x)
				order := []int{0, 1} // A model has its larger topic first.
				if mat.Sum(w.ColView(1)) > mat.Sum(w.ColView(0)) {
					order = []int{1, 0}
				}
				for got, want := range order {
					same := floats.EqualFunc(mat.Col(nil, got, m.W()), mat.Col(nil, want, w), fixture.Near)
					for period := range h {
						same = same && floats.EqualFunc(m.PeriodH()[period].RawRowView(got), mat.Row(nil, want, h[period]), fixture.Near)
					}
					if !same {
						t.Errorf("topic %d differs after %d iterations", got+1, state.Iter)
					}
				}
			}
			if c.Stop == nil {
				return
			}
			var reported []float64
			stopped := 0
			for start := first; len(reported) < max(len(c.Reported), c.Stop.Iter); {
				m := run(start, 1)
				start = &Factors{W: m.W()}
				for _, h := range m.PeriodH() {
					start.PeriodH = append(start.PeriodH, h)
				}
				reported = append(reported, reportedByMATLAB(m, c.Window))
				if n := len(reported); n > 1 && stopped == 0 {
					if gain := 1 - reported[n-1]/reported[n-2]; gain >= 0 && gain <= c.Stop.Conv {
						stopped = n
					}
				}
			}
			if !floats.EqualFunc(reported[:len(c.Reported)], c.Reported, fixture.Near) || stopped != c.Stop.Iter || !fixture.Near(reported[stopped-1], c.Stop.Final) {
				t.Errorf("the function would have stopped after %d iterations, want %d, with the values %v", stopped, c.Stop.Iter, reported)
			}
		})
	}
}

// reportedByMATLAB is the value that the function traces in place of its objective.
func reportedByMATLAB(m *Model, window int) float64 {
	o, h := m.Settings().Temporal, m.PeriodH()
	value, first := *o.Sparsity*mat.Sum(m.W()), 0
	for t, rows := range m.Timeline().Counts {
		value += math.Sqrt(2 * floats.Sum(m.rowResiduals().loss[first:first+rows]))
		if first += rows; window == 2 && t >= 2 {
			var step mat.Dense
			step.Sub(h[t], h[t-1])
			value += *o.Smoothing * mat.Norm(&step, 2)
		}
	}
	return value
}

func onBothSolvers(t *testing.T, test func(t *testing.T, fit func(mat.Matrix, Options) *Model)) {
	for _, solver := range []Solver{HALS, Multiplicative} {
		t.Run(solver.String(), func(t *testing.T) {
			test(t, func(x mat.Matrix, o Options) *Model {
				o.Kind, o.Solver, o.Rank = Temporal, solver, 3
				m := succeed(Fit(t.Context(), x, o))
				checkTemporal(t, m, x)
				return m
			})
		})
	}
}

func TestT1AnyWindow(t *testing.T) {
	x, _ := smallDrift.plant()
	onBothSolvers(t, func(t *testing.T, fit func(mat.Matrix, Options) *Model) {
		var objectives []float64
		for _, window := range []int{1, 2, 3, 4, 5, 6, 100} {
			objectives = append(objectives, fit(x, Options{MaxIter: 20, Temporal: TemporalOptions{Smoothing: Fixed(0.5), Window: window}}).Objective())
		}
		if objectives[1] != objectives[2] || objectives[3] != objectives[4] || len(slices.Compact(objectives)) != 5 {
			t.Errorf("want one objective for each number of neighbours, got %v", objectives)
		}
	})
}

func TestT2TheFirstPairCounts(t *testing.T) {
	x, _ := drifting{k: 3, terms: 40, periods: 2, rows: 30, jumpAt: 1}.plant()
	onBothSolvers(t, func(t *testing.T, fit func(mat.Matrix, Options) *Model) {
		if m := fit(x, Options{MaxIter: 50}); m.History().Parts[1].Values[m.Iterations()-1] <= 0 {
			t.Error("a jump between the first two periods costs nothing")
		}
	})
}

func TestT3TheEndsDoNotShrink(t *testing.T) {
	one, _ := drifting{k: 3, terms: 40, periods: 1, rows: 30}.plant()
	cells := mat.DenseCopyOf(one)
	x := succeed(dataset.FromSlices(slices.Repeat([]mat.Matrix{cells}, 5)))
	m := succeed(Fit(t.Context(), x, Options{Kind: Temporal, Rank: 3, Tol: 1e-9, Temporal: TemporalOptions{Smoothing: Fixed(100)}}))
	if h := m.PeriodH(); !mat.EqualApprox(h[0], h[2], 1e-4) || !mat.EqualApprox(h[4], h[2], 1e-4) {
		t.Error("equal periods have other topics at the ends than in the middle")
	}
}

func TestT4EveryOptionIsHonoured(t *testing.T) {
	x, _ := smallDrift.plant()
	onBothSolvers(t, func(t *testing.T, fit func(mat.Matrix, Options) *Model) {
		zero := 0.0
		m := fit(x, Options{MaxIter: 2, Tol: 1e-12, Temporal: TemporalOptions{Smoothing: &zero, Sparsity: &zero, Window: 4}})
		zero = 1
		if s := m.Settings(); m.Iterations() != 2 || m.Stop() != IterationLimit || s.Tol != 1e-12 || *s.Temporal.Smoothing != 0 || *s.Temporal.Sparsity != 0 || s.Temporal.Window != 4 {
			t.Errorf("got %d iterations with %+v", m.Iterations(), s)
		}
	})
	s := succeed(Fit(t.Context(), x, Options{Kind: Temporal, Rank: 3, Solver: Multiplicative})).Settings()
	if *s.Temporal.Smoothing != 0.1 || *s.Temporal.Sparsity != 0.1 || s.Temporal.Window != 2 || s.Tol != 1e-6 || s.MaxIter != 5000 {
		t.Errorf("mu's defaults are %+v", s)
	}
}

func TestT5EmptyRowsColumnsAndPeriods(t *testing.T) {
	full, _ := smallDrift.plant()
	cells, labels := mat.DenseCopyOf(full), full.Labels()
	for i, when := range labels.Times {
		if cells.Set(i, 5, 0); i == 3 || when.Year() == 2002 {
			clear(cells.RawRowView(i))
		} else if when.Year() == 2004 {
			cells.Set(i, 6, 0)
		}
	}
	x := succeed(dataset.FromMatrix(cells, labels))
	x = x.Rows(slices.DeleteFunc(upTo(len(labels.IDs)), func(i int) bool { return labels.Times[i].Year() == 2003 }))
	onBothSolvers(t, func(t *testing.T, fit func(mat.Matrix, Options) *Model) {
		for _, weight := range []*float64{nil, Fixed(0)} {
			m := fit(x, Options{MaxIter: 200, Tol: -1, Temporal: TemporalOptions{Smoothing: weight, Sparsity: weight}})
			if mat.Sum(m.W().RowView(3)) != 0 || slices.ContainsFunc(m.PeriodH(), func(h *mat.Dense) bool { return mat.Sum(h.ColView(5)) != 0 }) ||
				m.Explained() < 0.5 || !warnsOf(m, "empty rows") || !warnsOf(m, "unused column") {
				t.Errorf("want zeros for what is empty; explained %v, with the warnings %q", m.Explained(), m.Warnings())
			}
		}
	})
}

func TestT6RescalingCannotEvadeThePenalties(t *testing.T) {
	x, _ := smallDrift.plant()
	for _, o := range []TemporalOptions{{Smoothing: Fixed(0), Sparsity: Fixed(0.3)}, {Smoothing: Fixed(10), Sparsity: Fixed(0)}} {
		var totals []float64
		for _, iterations := range []int{10, 1000} {
			m := succeed(Fit(t.Context(), x, Options{Kind: Temporal, Rank: 3, MaxIter: iterations, Tol: -1, Temporal: o}))
			totals = append(totals, mat.Sum(m.W()))
			for _, h := range m.PeriodH() {
				for j := range 3 {
					if length := mat.Norm(h.RowView(j), 2); math.Abs(length-1) > 1e-12 {
						t.Fatalf("a topic has length %v", length)
					}
				}
			}
		}
		if math.Abs(totals[1]/totals[0]-1) > 0.02 {
			t.Errorf("the sum of W went from %v to %v", totals[0], totals[1])
		}
	}
}

func TestT7TheUnitChangesNoTopic(t *testing.T) {
	for _, d := range []drifting{smallDrift, largeDrift} {
		want := d.fit(t, TemporalOptions{})
		for _, unit := range []float64{1e6, 1e-6, 1e-90} {
			var cells, w mat.Dense
			cells.Scale(unit, want.x)
			x := succeed(dataset.FromMatrix(&cells, want.Labels()))
			got := succeed(Fit(t.Context(), x, Options{Kind: Temporal, Rank: d.k}))
			w.Scale(1/unit, got.W())
			if !mat.EqualApprox(&w, want.W(), 1e-3) || !slices.EqualFunc(got.PeriodH(), want.PeriodH(), func(a, b *mat.Dense) bool { return mat.EqualApprox(a, b, 1e-5) }) {
				t.Errorf("the topics changed with the unit %g", unit)
			}
			// The published algorithm does depend on the unit, and says so.
			if unit < 1 && !warnsOf(succeed(Fit(t.Context(), x, Options{Kind: Temporal, Rank: d.k, Solver: Multiplicative, MaxIter: 10})), "data's unit") {
				t.Errorf("mu gave no warning with the unit %g", unit)
			}
		}
	}
}

func TestT8TopicsLineUpWithoutSmoothing(t *testing.T) {
	x, planted := drifting{k: 3, terms: 80, periods: 8, rows: 80, turn: 0.5}.plant()
	onBothSolvers(t, func(t *testing.T, fit func(mat.Matrix, Options) *Model) {
		for _, init := range []Init{DefaultInit, Random} {
			if got := recovery(fit(x, Options{Init: init, MaxIter: 100, Temporal: TemporalOptions{Smoothing: Fixed(0)}}), planted); got < 0.97 {
				t.Errorf("from the start %v the mean cosine is %.3f", init, got)
			}
		}
	})
}

func TestT9StopsOnTheTrueObjective(t *testing.T) {
	x, _ := smallDrift.plant()
	onBothSolvers(t, func(t *testing.T, fit func(mat.Matrix, Options) *Model) {
		var iterations []int
		for _, tol := range []float64{10, 1e-3, 1e-6} {
			m := fit(x, Options{Tol: tol, Temporal: TemporalOptions{Smoothing: Fixed(100)}})
			trace := m.History().Objective
			if gain := 1 - m.Objective()/trace[len(trace)-2]; m.Stop() != Converged || gain > 10*tol {
				t.Errorf("with the tolerance %v it stopped (%v) at a gain of %v", tol, m.Stop(), gain)
			}
			iterations = append(iterations, m.Iterations())
		}
		if iterations[0] > 3 || iterations[1] >= iterations[2] {
			t.Errorf("made %v iterations at ever lower tolerances", iterations)
		}
	})
}

func TestT10BadInputIsRefused(t *testing.T) {
	x, _ := smallDrift.plant()
	rows, cols := x.Dims()
	w, h := mat.NewDense(rows, 2, slices.Repeat([]float64{1}, 2*rows)), mat.NewDense(2, cols, slices.Repeat([]float64{1}, 2*cols))
	for _, c := range []struct {
		words string
		o     Options
	}{
		{"smoothing is -1", Options{Temporal: TemporalOptions{Smoothing: Fixed(-1)}}},
		{"smoothing is NaN", Options{Temporal: TemporalOptions{Smoothing: Fixed(math.NaN())}}},
		{"smoothing is 1e+30", Options{Temporal: TemporalOptions{Smoothing: Fixed(1e30)}}},
		{"sparsity is -0.1", Options{Solver: Multiplicative, Temporal: TemporalOptions{Sparsity: Fixed(-0.1)}}},
		{"window is -2", Options{Temporal: TemporalOptions{Window: -2}}},
		{"cannot have -1 topics", Options{Rank: -1}},
		{"only the Frobenius loss", Options{Loss: KL}},
		{"only the Frobenius loss", Options{Beta: 1}},
		{"not for the temporal model", Options{Solver: LBFGS}},
		{"for the classic model", Options{Penalty: Penalty{L1W: 1}}},
		{"topics for 1 periods", Options{Start: &Factors{W: w, PeriodH: []mat.Matrix{h}}}},
		{"no topics for period 2", Options{Start: &Factors{W: w, PeriodH: []mat.Matrix{h, nil, h, h, h, h}}}},
		{"H of period 3 is", Options{Start: &Factors{W: w, PeriodH: []mat.Matrix{h, h, w, h, h, h}}}},
		{"keep one", Options{Start: &Factors{W: w, H: h, PeriodH: []mat.Matrix{h}}}},
	} {
		c.o.Kind = Temporal
		_, err := Fit(t.Context(), x, c.o)
		wantFailure(t, err, c.words)
	}
	_, err := Fit(t.Context(), x, Options{Temporal: TemporalOptions{Smoothing: Fixed(0)}})
	wantFailure(t, err, "for the temporal model")
	_, err = Fit(t.Context(), w, Options{Kind: Temporal})
	wantFailure(t, err, "no times")
	_, err = Fit(t.Context(), sparseCounts(20, 10, true), Options{Kind: Temporal})
	wantFailure(t, err, "no missing cells")

	labels := dataset.Labels{Times: []time.Time{newYear(1000), newYear(9000)}}
	wide := succeed(dataset.FromCSR(2, 40_000, []int{0, 1, 2}, []int32{0, 1}, []float64{1, 1}, labels))
	_, err = Fit(t.Context(), wide, Options{Kind: Temporal, Temporal: TemporalOptions{Period: dataset.Year}})
	wantFailure(t, err, "choose a longer period")
}

func TestT10OnePeriodIsSparseNMF(t *testing.T) {
	x, _ := drifting{k: 3, terms: 40, periods: 1, rows: 60}.plant()
	got := succeed(Fit(t.Context(), x, Options{Kind: Temporal, Rank: 3, Tol: 1e-10}))
	want := succeed(Fit(t.Context(), x, Options{Rank: 3, Tol: 1e-10, Penalty: Penalty{L1W: 0.05}}))
	if checkTemporal(t, got, x); math.Abs(got.Objective()/want.Objective()-1) > 1e-6 || !mat.EqualApprox(got.H(), want.H(), 1e-3) {
		t.Errorf("the objective is %v, and that of sparse NMF %v", got.Objective(), want.Objective())
	}
}
