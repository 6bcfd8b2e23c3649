// Package temporal fits X_t ~ W_t H_t, with H_t smooth over the periods t and W_t sparse. It minimizes
//
//	sum_t |X_t - W_t H_t|^2 / 2  +  lt sum_{linked s, t} c_st |H_s - H_t|^2 / 2  +  ls sum(W)
//
// after Mankad and Michailidis (arXiv:1305.7169).
package temporal

import (
	"context"
	"math"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/solver"
	"github.com/nmfkit/nmfkit/internal/solver/classic"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// Data is a matrix without missing cells whose rows fall into consecutive periods.
type Data struct {
	X       *sparse.Matrix[float64]
	Index   []int // the period of each row
	Periods int   // empty ones included
}

// Penalty holds the weights of the two penalties. They have no unit, except for Multiplicative.
type Penalty struct {
	Smoothing, Sparsity float64
	// Reach is how many periods on each side a period is linked to.
	Reach int
}

// Start describes the starting factors. Without H and PeriodH, all periods start from one fit of the pooled rows.
type Start struct {
	linalg.Start
	// PeriodH, if set, takes the place of H in each period.
	PeriodH []*mat.Dense
}

// Result is a fit, in the data's units.
type Result struct {
	W       *mat.Dense
	PeriodH []*mat.Dense
	// H is the mean of PeriodH, weighted by each topic's size in each period.
	H *mat.Dense
	// Trace has the parts fit, smoothness and sparsity.
	Trace solver.Trace
	// RowPenalty is the penalty as each row of W meets it.
	RowPenalty classic.RowPenalty
}

// Fitter fits one Data at any rank and from any start. It is safe for concurrent use.
type Fitter struct {
	data           Data
	filled         []period
	scale, squares float64 // linalg.UnitScale and |X|^2
	pooled         *classic.Fitter
	single         func() []*linalg.Data[float32] // of each filled period, at unit scale
	double         func() []*linalg.Data[float64]
}

// NewFitter prepares d. largestRank is that of the fits to come, or zero if there will be just one.
func NewFitter(d Data, largestRank, threads int) *Fitter {
	f := &Fitter{
		data: d, filled: d.filled(), scale: linalg.UnitScale(d.X, threads), squares: linalg.SquaredNorm(d.X, threads),
		pooled: newPooledFitter(d.X, largestRank, threads),
	}
	f.single = sync.OnceValue(func() []*linalg.Data[float32] { return layOut[float32](d.X, f.filled, f.scale, threads) })
	f.double = sync.OnceValue(func() []*linalg.Data[float64] { return layOut[float64](d.X, f.filled, f.scale, threads) })
	return f
}

// Baseline returns the objective of a model without topics.
func (f *Fitter) Baseline() float64 { return f.squares / 2 }

// weights are lt and ls.
type weights struct{ smooth, sparse float64 }

// weightsAt returns p's weights for k topics of scale times the data. A topic
// of average size holds E = |X|^2 / (periods k) of a period, so a smoothing of
// one makes each side's neighbours count as much as the period's own rows.
func (f *Fitter) weightsAt(p Penalty, k int, scale float64) weights {
	perTopic := f.squares * scale * scale / float64(k)
	reach := max(1, min(p.Reach, len(f.filled)-1))
	return weights{
		smooth: p.Smoothing * perTopic / float64(len(f.filled)*reach),
		sparse: p.Sparsity * math.Sqrt(perTopic/float64(f.data.X.Rows)),
	}
}

// resolution is the share of the baseline below which single precision cannot tell a gain from a loss.
const resolution = 1e-6

// Fit runs block coordinate descent, with every topic of every period at unit length.
func (f *Fitter) Fit(ctx context.Context, p Penalty, start Start, c solver.Control) (*Result, error) {
	start, err := startFrom(ctx, f.pooled, start, c.Threads)
	if err != nil {
		return nil, err
	}
	var r Result
	links, k := chain(f.filled, p), start.Rank
	stalled := solver.Stalled(c.Tol, f.Baseline(), 2)
	run := func(step func() (fit, smoothness, sparsity float64), converged solver.Rule) error {
		toData := 1 / (f.scale * f.scale)
		return r.Trace.Run(ctx, c, converged, func() []float64 {
			fit, smoothness, sparsity := step()
			return []float64{fit * toData, smoothness * toData, sparsity * toData}
		})
	}

	single := newDescent(f.single(), f.filled, links, k, c.Threads)
	single.weights = f.weightsAt(p, k, f.scale)
	single.begin(f.data.X, start, f.scale)
	err = run(single.step, func(objective []float64) bool {
		last := len(objective) - 1
		return stalled(objective) || last > 0 && objective[last-1]-objective[last] < resolution*f.Baseline()
	})
	if err != nil {
		return nil, err
	}
	topics := single.topics
	if r.Trace.Converged && !stalled(r.Trace.Objective) {
		double := newDescent(f.double(), f.filled, links, k, c.Threads)
		double.resume(single)
		if err := run(double.step, func([]float64) bool { return stalled(r.Trace.Objective) }); err != nil {
			return nil, err
		}
		topics = double.topics
	}
	return &r, f.finish(ctx, &r, topics(), links, f.weightsAt(p, k, 1), c.Threads)
}
