package logistic

import (
	"fmt"
	"slices"
	"testing"

	"github.com/nmfkit/nmfkit/internal/fixture"
	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/solver"
)

// The fixtures were recorded from the R package nmfbin 0.2.1.

func wantRecorded(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, fixture.Near) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

type recordedRun struct {
	Name, Optimizer string
	K               int
	Rate            float64 `json:"learning_rate"`
	Epsilon, C0     float64
	X, W0, H0       fixture.Rows
	Cells           [][2]int
	States          []struct {
		Iter int
		W, H fixture.Rows
		C    float64
	}
	Loss map[string][]float64
	Stop *struct {
		Tol       float64
		MaxIter   int     `json:"max_iter"`
		NIter     int     `json:"n_iter"`
		FinalLoss float64 `json:"final_loss"`
	}
}

func (c recordedRun) replay(t *testing.T, metric Metric, control solver.Control) *Result {
	method := map[string]Method{"mur": Multiplicative, "gradient": Gradient, "sgd": Stochastic}[c.Optimizer]
	p := Problem{Data: dataOf(c.X.Dense()), Method: method, Rate: c.Rate, Epsilon: c.Epsilon, Metric: metric, Published: true}
	f, d := NewFitter(p, 0, 1).(*fitter[float64]), newDescent[float64](p, c.K, 1)
	if err := d.begin(t.Context(), f.starter, linalg.Start{Rank: c.K, W: c.W0.Dense(), H: c.H0.Dense()}, []float64{c.C0}, nil); err != nil {
		t.Fatal(err)
	}
	o := f.optimizer(d, nil)
	if sgd, draws := o.(*cellwise[float64]); draws {
		sgd.draw = func() (i, j int) { return c.Cells[d.iteration-1][0], c.Cells[d.iteration-1][1] }
	}
	return succeed(d.minimize(t.Context(), o, control))
}

func TestPublishedRunsAreReplayed(t *testing.T) {
	metrics := map[string]Metric{"logloss_mean": {}, "logloss_sum": {Summed: true}, "mse_mean": {Squared: true}, "mse_sum": {Squared: true, Summed: true}}
	for _, c := range fixture.Cases[recordedRun](t, "testdata/logistic.json") {
		t.Run(c.Name, func(t *testing.T) {
			for _, state := range c.States {
				r := c.replay(t, Metric{}, solver.Control{MaxIter: state.Iter, Tol: -1})
				wantRecorded(t, fmt.Sprint("W, H and c after ", state.Iter),
					slices.Concat(r.W.RawMatrix().Data, r.H.RawMatrix().Data, r.Intercept), append(slices.Concat(append(state.W, state.H...)...), state.C))
			}
			for name, metric := range metrics {
				wantRecorded(t, name, c.replay(t, metric, solver.Control{MaxIter: 50, Tol: -1}).Metric, c.Loss[name])
			}
			if c.Stop != nil {
				trace := c.replay(t, Metric{}, solver.Control{MaxIter: c.Stop.MaxIter, Tol: c.Stop.Tol}).Metric
				wantRecorded(t, "iterations and loss", []float64{float64(len(trace)), trace[len(trace)-1]}, []float64{float64(c.Stop.NIter), c.Stop.FinalLoss})
			}
		})
	}
}

func TestPublishedStartsAreReplayed(t *testing.T) {
	type factors struct{ W, H fixture.Rows }
	for _, c := range fixture.Cases[struct {
		K       int
		X       fixture.Rows
		SVD     factors
		Base    factors `json:"nndsvd_base"`
		Average factors `json:"nndsvd_average"`
	}](t, "testdata/logistic_init.json") {
		for method, want := range map[linalg.StartMethod]factors{linalg.AbsoluteSVD: c.SVD, linalg.NNDSVD: c.Base, linalg.NNDSVDAverage: c.Average} {
			got := startOf[float64](t, Problem{Data: dataOf(c.X.Dense()), Published: true}, linalg.Start{Method: method, Rank: c.K})
			wantRecorded(t, fmt.Sprint("start ", method), slices.Concat(got.W.RawMatrix().Data, got.H.RawMatrix().Data), slices.Concat(append(want.W, want.H...)...))
		}
	}
}
