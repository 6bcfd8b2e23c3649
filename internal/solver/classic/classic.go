// Package classic fits X ~ WH under a beta divergence, with penalties, missing cells and guided topics.
package classic

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// The values of beta that have solvers of their own.
const (
	Frobenius    = 2
	KL           = 1
	ItakuraSaito = 0
)

// Data is a matrix and the loss that it is judged by.
type Data struct {
	X       *sparse.Matrix[float64] // without the missing cells
	Missing *sparse.Matrix[float64] // their pattern, or nil
	Beta    float64

	whole *sparse.Matrix[float64]
}

// NewData takes the NaN entries of x as missing.
func NewData(x *sparse.Matrix[float64], beta float64) Data {
	observed, missing := sparse.SplitMissing(x)
	return Data{X: observed, Missing: missing, Beta: beta, whole: x}
}

// Problem is what a fit minimizes, and how.
type Problem struct {
	Data
	// Penalty has no unit, unless it is Absolute.
	Penalty Penalty
	// Seeds holds, for each of the first topics, the terms that guide it.
	Seeds [][]int32
	// Multiplicative picks multiplicative updates. Otherwise Beta must be Frobenius.
	Multiplicative bool
	// Plain runs the published algorithm in double precision, with no momentum and no closing solve for W.
	Plain bool
}

// Result is a fit, in the data's units.
type Result struct {
	W, H *mat.Dense
	// Trace has the parts fit and penalty.
	Trace solver.Trace
	// RowPenalty is the penalty as each row of W meets it.
	RowPenalty RowPenalty
}

// Fitter fits one Problem from any number of starts, which share its layout and SVD. It is safe for concurrent use.
type Fitter struct {
	problem    Problem
	scale      float64
	baseline   float64
	single     func() *layout[float32]
	double     func() *layout[float64]
	stabilized func() *stabilized
	spare      *buffers // in the copy that each fit makes
}

// layout is a Problem's data at unit scale, in one precision.
type layout[T simd.Float] struct {
	linalg.Starter[T]
	missing, missingTransposed *sparse.Matrix[T]
}

// NewFitter prepares p. largestRank is that of the fits to come, or zero if there will be just one.
func NewFitter(p Problem, largestRank, threads int) *Fitter {
	f := &Fitter{problem: p, scale: linalg.UnitScale(p.X, threads), baseline: p.Baseline(threads)}
	f.single = sync.OnceValue(func() *layout[float32] { return newLayout[float32](f, p.withSpares(largestRank), threads) })
	f.double = sync.OnceValue(func() *layout[float64] { return newLayout[float64](f, p.withSpares(largestRank), threads) })
	f.stabilized = func() *stabilized { return newStabilized(p.Data, largestRank, threads) }
	if largestRank > 0 { // otherwise it is not worth its memory
		f.stabilized = sync.OnceValue(f.stabilized)
	}
	return f
}

// Baseline returns the loss of a model without topics.
func (f *Fitter) Baseline() float64 { return f.baseline }

func newLayout[T simd.Float](f *Fitter, largestRank, threads int) *layout[T] {
	p, storage := f.problem, linalg.Fastest
	if p.Beta != Frobenius && p.Missing != nil { // a dense layout would take them for zeros
		storage = linalg.Sparse
	}
	l := &layout[T]{Starter: linalg.Starter[T]{Data: linalg.NewData[T](p.X, f.scale, storage, threads), Scale: f.scale, Rank: largestRank}}
	if p.Missing != nil {
		l.missing = sparse.Scaled[T](p.Missing, 1, threads)
		l.missingTransposed = l.missing.Transpose(threads)
	}
	return l
}

// singleFloor is the share of the baseline below which single precision no longer resolves progress.
const singleFloor = 2e-4

// Fit runs from one start.
func (f *Fitter) Fit(ctx context.Context, start linalg.Start, c solver.Control) (*Result, error) {
	atRank := f.withBuffers(new(buffers))
	atRank.problem.Penalty = f.problem.Penalty.inUnitsOf(f.problem.Data, start.Rank, c.Threads)
	return atRank.fit(ctx, start, c)
}

func (f *Fitter) withBuffers(spare *buffers) *Fitter {
	own := *f
	own.spare = spare
	return &own
}

func (f *Fitter) fit(ctx context.Context, start linalg.Start, c solver.Control) (*Result, error) {
	var (
		r    Result
		w, h simd.Matrix[float64]
		err  error
	)
	stalled := solver.Stalled(c.Tol, f.baseline, 3)
	precise := f.needsDouble(start.Rank)
	if precise {
		w, h, err = startFactors(ctx, f, f.double, start, c)
	} else {
		w, h, err = f.fitSingle(ctx, &r.Trace, start, c, stalled)
		precise = err == nil && r.Trace.Last() < singleFloor*f.baseline
	}
	if precise && err == nil {
		w, h, err = iterate(ctx, f, f.double(), &r.Trace, w, h, c, stalled)
	}
	if err != nil {
		return nil, err
	}
	return &r, f.finish(ctx, &r, w, h, c.Threads)
}

func (f *Fitter) fitSingle(ctx context.Context, trace *solver.Trace, start linalg.Start, c solver.Control, stalled solver.Rule) (w, h simd.Matrix[float64], err error) {
	w32, h32, err := startFactors(ctx, f, f.single, start, c)
	if err != nil {
		return w, h, err
	}
	w32, h32, err = iterate(ctx, f, f.single(), trace, w32, h32, c, func(objective []float64) bool {
		return stalled(objective) || objective[len(objective)-1] < singleFloor*f.baseline
	})
	*f.spare = buffers{}
	linalg.Reclaim(len(f.problem.X.Value))
	return linalg.Convert[float64](w32, 1, c.Threads), linalg.Convert[float64](h32, 1, c.Threads), err
}

// needsDouble reports whether single precision would gain nothing, or lose too much to cancellation.
func (f *Fitter) needsDouble(k int) bool {
	p := f.problem
	tiny := len(p.X.Value)+k*(p.X.Rows+p.X.Cols) < 1<<12
	mostlyMissing := p.observedCells() < p.cells()/10
	awkwardBeta := p.Beta != KL && p.Beta != ItakuraSaito && math.Abs(p.Beta*(p.Beta-1)) < 0.1 || p.Beta < 0 || p.Beta > 3
	// Without a square in the loss, small cells count however large the others are.
	wideRange := p.Beta < KL && slices.Min(p.X.Value)*f.scale < 1e-8
	return p.Plain || tiny || mostlyMissing || awkwardBeta || wideRange
}

func iterate[T simd.Float](ctx context.Context, f *Fitter, l *layout[T], trace *solver.Trace, w, h simd.Matrix[T], c solver.Control, converged solver.Rule) (_, _ simd.Matrix[T], err error) {
	pair := newPair(f, l, w, h, c.Threads)
	var step func() (fit, penalty float64) // at unit scale
	if f.problem.Multiplicative {
		if !f.problem.Plain {
			lift(pair.w.kept, c.Threads)
			lift(pair.h.kept, c.Threads)
		}
		s := newMultiplicative(pair, newFactor[T](f.spare, w.Rows, w.Cols))
		defer s.dropFloors()
		step = s.step
	} else {
		step = newHALS(pair).step
	}
	toData := math.Pow(f.scale, -f.problem.Beta)
	err = trace.Run(ctx, c, converged, func() []float64 {
		fit, penalty := step()
		return []float64{max(fit, 0) * toData, penalty * toData}
	})
	release(f.spare, pair.w.trial.Matrix, pair.w.before, pair.h.trial.Matrix, pair.h.before)
	return pair.w.kept.Matrix, pair.h.kept.Matrix, err
}

// topicSize returns the measure of topic j that results scale to one.
func topicSize(h linalg.Moments, j int, beta float64) float64 {
	if beta == Frobenius {
		return h.Norm(j)
	}
	return h.Sums[j]
}

// finish returns to the data's units with topics of unit size, gives each row
// the weights that Solve would, and recomputes the objective in double precision.
func (f *Fitter) finish(ctx context.Context, r *Result, w, h simd.Matrix[float64], threads int) error {
	p, k := f.problem, w.Cols
	wMoments, hMoments := linalg.MomentsOf(w, threads), linalg.MomentsOf(h, threads)
	wScale, hScale := make([]float64, k), make([]float64, k)
	for j := range k {
		size := topicSize(hMoments, j, p.Beta)
		if p.Penalty.Absolute {
			size = math.Sqrt(f.scale) // these penalties depend on the balance between the factors
		}
		if wMoments.Sums[j] > 0 && hMoments.Sums[j] > 0 {
			wScale[j], hScale[j] = size/f.scale, 1/size
		}
	}
	linalg.ScaleColumns(w, wScale, threads)
	linalg.ScaleColumns(h, hScale, threads)
	wMoments.Scale(wScale)
	hMoments.Scale(hScale)
	r.RowPenalty = p.Penalty.onRows(wMoments, hMoments)

	if !p.Plain {
		if err := TopicsOf(h, hMoments, p.Beta, threads).Solve(ctx, p.Data, r.RowPenalty, w); err != nil {
			return err
		}
	}
	penalty := 0.0
	if p.Penalty.Any() {
		penalty = p.Penalty.value(linalg.MomentsOf(w, threads), hMoments)
	}
	r.W, r.H = linalg.Dense(w, 1, threads), linalg.ToTopics(h, threads)
	r.Trace.Amend([]float64{p.Loss(r.W, r.H, threads), penalty})
	return nil
}
