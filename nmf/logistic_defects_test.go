package nmf

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// These tests are numbered as docs/logistic.md numbers the defects of nmfbin.
// L8, L9 and L13 are in internal/solver/logistic.

var oneIntercept = LogisticOptions{Intercept: GlobalIntercept}

func TestL1InterceptIsFree(t *testing.T) {
	for _, density := range []float64{0.015, 0.22} {
		x := drawBinary(1, 100, 75, 5, density, 0)
		m := fitLogistic(t, x, Options{Rank: 5, Solver: Multiplicative, Logistic: oneIntercept})
		if m.Explained() < 0.1 || m.Intercept()[0] > math.Log(density) || m.Warnings() != nil {
			t.Errorf("density %v: explains %v with intercept %v; %q", density, m.Explained(), m.Intercept(), m.Warnings())
		}
		published := fitLogistic(t, x, Options{Rank: 5, MaxIter: 20, Logistic: LogisticOptions{AsPublished: true}})
		if !strings.Contains(fmt.Sprint(published.Warnings()), "worse than a constant") {
			t.Errorf("density %v as published: explains %v; %q", density, published.Explained(), published.Warnings())
		}
	}
}

func TestL2MultiplicativeUpdatesGoDownhill(t *testing.T) {
	x := drawBinary(2, 100, 75, 5, 0.02, 0)
	small := func(rows, cols int) *mat.Dense {
		f := drawBinary(3, rows, cols, 1, 0.5, 0)
		f.Apply(func(_, _ int, v float64) float64 { return 0.1 + v/2 }, f)
		return f
	}
	start := &Factors{W: small(100, 5), H: small(5, 75), Intercept: []float64{-7}}
	m := fitLogistic(t, x, Options{Solver: Multiplicative, Start: start, Logistic: oneIntercept})
	if wantDownhill(t, m); m.History().Objective[0] > 2*m.History().Baseline {
		t.Errorf("the first iteration gave %v, against a baseline of %v", m.History().Objective[0], m.History().Baseline)
	}
}

func TestL3GradientStepSuitsAnySize(t *testing.T) {
	for _, c := range []struct {
		rows, cols int
		rate       float64
	}{{10, 8, 0}, {100, 150, 1e6}, {100, 150, 1e-12}, {400, 300, 0}} {
		x := drawBinary(3, c.rows, c.cols, 3, 0.22, 0)
		m, best := fitLogistic(t, x, Options{Rank: 3, Solver: Gradient, Logistic: LogisticOptions{LearningRate: c.rate}}), fitLogistic(t, x, Options{Rank: 3})
		if wantDownhill(t, m); m.Objective() > 1.01*best.Objective() {
			t.Errorf("%v: reached %v, not %v", c, m.Objective(), best.Objective())
		}
	}
}

func TestL4SGDCountsWholePasses(t *testing.T) {
	x := drawBinary(4, 200, 150, 5, 0.22, 0)
	best := fitLogistic(t, x, Options{Rank: 5})
	for _, o := range []Options{{MaxIter: 20}, {Logistic: LogisticOptions{LearningRate: 1e6}}, {Logistic: LogisticOptions{LearningRate: 1e-12}}} {
		o.Rank, o.Solver = 5, SGD
		m := fitLogistic(t, x, o)
		if wantDownhill(t, m); m.Explained() < 0.9*best.Explained() {
			t.Errorf("%+v: %d passes explain %v, not %v", o.Logistic, m.Iterations(), m.Explained(), best.Explained())
		}
	}
}

func TestL5SquaredErrorIsAMetric(t *testing.T) {
	x := drawBinary(5, 30, 20, 2, 0.3, 0.1)
	plain := fitLogistic(t, x, Options{Rank: 2})
	e := plain.Evaluation()
	for metric, want := range map[Metric]float64{
		MeanLogLoss: e.LogLoss, SummedLogLoss: e.LogLoss * float64(e.Cells), MeanSquaredError: e.SquaredError, SummedSquaredError: e.SquaredError * float64(e.Cells),
	} {
		h := fitLogistic(t, x, Options{Rank: 2, Logistic: LogisticOptions{Metric: metric}}).History()
		if got := h.Metric.Values[plain.Iterations()-1]; h.Metric.Name != metric.String() || math.Abs(got/want-1) > 1e-9 || !slices.Equal(h.Objective, plain.History().Objective) {
			t.Errorf("%v: %s is %v, want %v", metric, h.Metric.Name, got, want)
		}
	}
}

var logisticStarts = []Init{NNDSVD, NNDSVDAverage, NNDSVDRandom, SVD, Random}

func TestL6RankOne(t *testing.T) {
	x := drawBinary(6, 40, 30, 2, 0.3, 0)
	for _, init := range logisticStarts {
		for solver := range logisticMethods {
			if m := fitLogistic(t, x, Options{Rank: 1, Init: init, Solver: solver}); m.Explained() < 0.1 {
				t.Errorf("%v from %v explains %v", solver, init, m.Explained())
			}
		}
	}
}

func TestL7RankAboveThatOfTheData(t *testing.T) {
	for seed := range uint64(200) {
		x := drawBinary(seed, 10, 6, 1, 0.06, 0)
		checkLogisticFit(t, fmt.Sprint("seed ", seed), x, fitLogistic(t, x, Options{Rank: 4, Init: logisticStarts[seed%4]}))
	}
}

func TestL10StartsCanBeChosenAndRepeated(t *testing.T) {
	x := drawBinary(10, 30, 20, 3, 0.3, 0)
	for _, published := range []bool{false, true} {
		seen := map[float64]Init{}
		for _, init := range logisticStarts {
			o := Options{Rank: 3, Init: init, Solver: Gradient, MaxIter: 5, Logistic: LogisticOptions{AsPublished: published}}
			a, b := fitLogistic(t, x, o), fitLogistic(t, x, o)
			if other, same := seen[a.Objective()]; same || a.Objective() != b.Objective() {
				t.Errorf("%v gave %v, then %v; the same as %v: %v", init, a.Objective(), b.Objective(), other, same)
			}
			seen[a.Objective()] = init
		}
	}
}

func TestL11StopIsRelativeAndExplained(t *testing.T) {
	x := drawBinary(11, 60, 40, 3, 0.3, 0)
	fit := func(metric Metric, maxIter int) *Model {
		return fitLogistic(t, x, Options{Rank: 3, MaxIter: maxIter, Logistic: LogisticOptions{Metric: metric}})
	}
	mean, summed, short := fit(MeanLogLoss, 0), fit(SummedLogLoss, 0), fit(DefaultMetric, 3)
	if mean.Iterations() != summed.Iterations() || mean.Stop() != Converged || short.Stop() != IterationLimit || short.Iterations() != 3 || len(short.Warnings()) == 0 {
		t.Errorf("got %v, %v and %v", mean, summed, short)
	}
	checkLogisticFit(t, "3 iterations", x, short)
}

func TestL12BadSettingsAndCellsAreRefused(t *testing.T) {
	x := drawBinary(12, 8, 6, 2, 0.4, 0)
	with := func(solver Solver, l LogisticOptions) Options { return Options{Solver: solver, Logistic: l} }
	for want, o := range map[string]Options{
		"solver invalid(99)": {Solver: 99}, "solver hals is not": {Solver: HALS}, "--metric mse": {Loss: Frobenius}, "iteration limit": {MaxIter: -1},
		"from 1 to 6": {Rank: 7}, "classic model": {Penalty: Penalty{L1W: 1}},
		"starting intercept":     {Start: &Factors{W: x, H: x.Slice(0, 6, 0, 6), Intercept: []float64{1, 2}}},
		"learning rate is -1":    with(SGD, LogisticOptions{LearningRate: -1}),
		"has no learning rate":   with(LBFGS, LogisticOptions{LearningRate: 1}),
		"ridge is NaN":           with(LBFGS, LogisticOptions{Ridge: Fixed(math.NaN())}),
		"epsilon is -1":          with(Multiplicative, LogisticOptions{Epsilon: -1}),
		"no use for epsilon":     with(Gradient, LogisticOptions{Epsilon: 1e-9}),
		"intercept invalid(7)":   with(LBFGS, LogisticOptions{Intercept: 7}),
		"has no L-BFGS":          with(LBFGS, LogisticOptions{AsPublished: true}),
		"has no ridge":           with(SGD, LogisticOptions{AsPublished: true, Ridge: Fixed(1)}),
		"no intercept per colum": with(SGD, LogisticOptions{AsPublished: true, Intercept: ColumnIntercept}),
	} {
		o.Kind = Logistic
		_, err := Fit(t.Context(), x, o)
		wantFailure(t, err, want)
	}
	_, err := Fit(t.Context(), x, Options{Logistic: LogisticOptions{Ridge: Fixed(1)}})
	wantFailure(t, err, "for the logistic model")
	x.Set(2, 3, math.NaN())
	_, err = Fit(t.Context(), x, Options{Kind: Logistic, Logistic: LogisticOptions{AsPublished: true}})
	wantFailure(t, err, "missing cells")
	x.Set(2, 3, 2)
	_, err = Fit(t.Context(), x, Options{Kind: Logistic})
	wantFailure(t, err, `row "3", column "term_4" is 2`)
	_, err = Fit(t.Context(), mat.NewDense(3, 3, nil), Options{Kind: Logistic})
	wantFailure(t, err, "every cell is zero")
}
