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

	pooledExplains float64 // the share of the data, if W and H are a pooled fit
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
	pool           pool
	single         func() []part[float32] // of each filled period, at unit scale
	double         func() []part[float64]
}

// NewFitter prepares d. largestRank is that of the fits to come, or zero if there will be just one.
func NewFitter(d Data, largestRank, threads int) *Fitter {
	f := &Fitter{data: d, filled: d.filled(), scale: linalg.UnitScale(d.X, threads), squares: linalg.SquaredNorm(d.X, threads)}
	f.pool = newPool(d.X, largestRank, threads)
	f.single = func() []part[float32] { return layOut[float32](d.X, f.filled, f.scale, threads) }
	f.double = func() []part[float64] { return layOut[float64](d.X, f.filled, f.scale, threads) }
	if largestRank > 0 { // Otherwise each is freed when its stage of the fit ends.
		f.single, f.double = sync.OnceValue(f.single), sync.OnceValue(f.double)
	}
	return f
}

// reclaim counts the topics as well as the data, since they can be most of a fit's memory.
func (f *Fitter) reclaim(k int) { linalg.Reclaim(len(f.data.X.Value) + len(f.filled)*k*f.data.X.Cols) }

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

const (
	// resolution is the share of the baseline below which single precision cannot tell a gain from a loss.
	resolution = 1e-6
	// smallProblem is the number of cells, in the data and the topics, below which single precision saves nothing.
	smallProblem = 1 << 16
	// stiffest is the smoothing past which rounding topics to single precision shows in the objective.
	stiffest = 1e4
	// stiff is the smoothing past which rounding their cosines does.
	stiff = 10
)

// Fit runs block coordinate descent, with every topic of every period at unit
// length. It works in single precision for as long as that resolves its progress.
func (f *Fitter) Fit(ctx context.Context, p Penalty, start Start, c solver.Control) (*Result, error) {
	var r Result
	k, links := start.Rank, chain(f.filled, p)
	f.reclaim(k)
	topics, err := f.descend(ctx, &r.Trace, p, start, c)
	if err != nil {
		return nil, err
	}
	f.reclaim(k)
	defer f.reclaim(k)
	return &r, f.finish(ctx, &r, topics, links, f.weightsAt(p, k, 1), c.Threads)
}

// descend returns the topics of the filled periods.
func (f *Fitter) descend(ctx context.Context, trace *solver.Trace, p Penalty, start Start, c solver.Control) ([]*mat.Dense, error) {
	start, err := f.pool.start(ctx, start, c)
	if err != nil {
		return nil, err
	}
	x, k, links, weights := f.data.X, start.Rank, chain(f.filled, p), f.weightsAt(p, start.Rank, f.scale)
	stalled, reclaim := solver.Stalled(c.Tol, f.Baseline(), 2), func() { f.reclaim(k) }
	reclaim()

	var single *descent[float32]
	if len(x.Value)+len(f.filled)*k*x.Cols >= smallProblem && p.Smoothing <= stiffest {
		if single, err = startDescent(ctx, problem[float32]{x, f.scale, f.single(), links, weights, p.Smoothing > stiff}, start, c.Threads); err != nil {
			return nil, err
		}
		reclaim()
		err := single.run(ctx, trace, c, func(objective []float64) bool {
			last := len(objective) - 1
			return stalled(objective) || last > 0 && objective[last-1]-objective[last] < resolution*f.Baseline()
		})
		if err != nil {
			return nil, err
		}
		if !trace.Converged || stalled(trace.Objective) {
			return single.end(reclaim), nil
		}
	}
	var double *descent[float64]
	if precise := (problem[float64]{x, f.scale, f.double(), links, weights, p.Smoothing > stiff}); single != nil {
		double = newDescent(precise, k, c.Threads)
		double.resume(single)
	} else if double, err = startDescent(ctx, precise, start, c.Threads); err != nil {
		return nil, err
	}
	if err := double.run(ctx, trace, c, stalled); err != nil {
		return nil, err
	}
	return double.end(reclaim), nil
}
