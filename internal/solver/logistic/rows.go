package logistic

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// Weights returns the W that minimizes the objective on d for f's topics and
// intercept. Each row's result depends on that row alone.
func Weights(ctx context.Context, d *Data, f Factors, ridge float64, threads int) (*mat.Dense, error) {
	k, _ := f.H.Dims()
	s := newSpace[float32](d.X.Rows, d.X.Cols, k, threads)
	x := s.vectorOf(Factors{H: f.H, Intercept: f.Intercept})
	solveRows(ctx, s, d, x, ridge)
	return s.factorsOf(x, 0).W, ctx.Err()
}

// solveRows replaces the weights in x with the best ones, starting from them.
func solveRows[T simd.Float](ctx context.Context, s *space[T], d *Data, x []T, ridge float64) {
	solvers := newPerWorker(s.threads, func() *rowSolver[T] { return newRowSolver(s, d, x, ridge) })
	parallel.For(s.threads, s.rowBlocks, func(worker, b int) { solvers.of(worker).solve(ctx, b) })
}

// rowSolver runs Newton's method on a block of rows. They share the passes over
// their tiles, but each has its own steps and its own end.
type rowSolver[T simd.Float] struct {
	*space[T]
	data  *Data
	x     []T
	ridge float64
	tile  *tile[T]

	// At the weights that x holds, with a column per row. Hessians are stored diagonal after diagonal.
	losses             [side]float64
	gradient, hessians simd.Matrix[T]
	products           simd.Matrix[T] // of pairs of topics, in the order of the Hessians

	states        [side]rowState
	nnls          linalg.NNLS
	slope, target []float64
	peaks         []float64 // each topic's largest entry
}

// rowState is the best point of one row so far, and the step being tried from it.
type rowState struct {
	w, direction, hessian []float64
	objective             float64
	predicted             float64 // the change along the whole direction, by the gradient
	step                  float64 // zero at the start
	wantsHessian, done    bool
}

func newRowSolver[T simd.Float](s *space[T], d *Data, x []T, ridge float64) *rowSolver[T] {
	k := s.k
	r := &rowSolver[T]{space: s, data: d, x: x, ridge: ridge, tile: newTile[T](), slope: make([]float64, k), target: make([]float64, k)}
	r.gradient, r.hessians, r.products = simd.NewMatrix[T](k+1, side), simd.NewMatrix[T](k*(k+1)/2, side), simd.NewMatrix[T](k*(k+1)/2, side)
	r.peaks = make([]float64, k)
	for b := s.rowBlocks; b < s.blocks; b++ {
		for t := range k {
			r.peaks[t] = max(r.peaks[t], float64(slices.Max(s.block(x, b).Row(t))))
		}
	}
	for i := range min(side, s.rows) {
		r.states[i] = rowState{w: make([]float64, k), direction: make([]float64, k), hessian: make([]float64, k*k)}
	}
	return r
}

func (r *rowSolver[T]) solve(ctx context.Context, b int) {
	const maxPasses = 200
	w, states := r.block(r.x, b), r.states[:filled(r.rows, b)]
	for i := range states {
		states[i].step, states[i].wantsHessian, states[i].done = 0, true, false
	}
	for pass, active, wantsHessian := 1, true, true; active && ctx.Err() == nil; pass++ {
		r.measure(b, wantsHessian)
		active, wantsHessian = false, false
		for i := range states {
			s := &states[i]
			if s.done {
				continue
			}
			if r.judge(s, w, i); pass == maxPasses {
				s.step, s.done = 0, true
			}
			for t, from := range s.w {
				w.Row(t)[i] = T(max(0, from+s.step*s.direction[t]))
			}
			active, wantsHessian = active || !s.done, wantsHessian || !s.done && s.wantsHessian
		}
	}
}

// measure takes the losses, gradients and, if asked, Hessians of block b.
func (r *rowSolver[T]) measure(b int, hessians bool) {
	t, w := r.tile, r.block(r.x, b)
	clear(r.losses[:])
	for j := range r.blocks - r.rowBlocks {
		h := r.block(r.x, r.rowBlocks+j)
		t.setLogits(w, h, filled(r.cols, j))
		t.setErrors(r.data.bands[b].tile(j))
		for i, loss := range &t.losses {
			r.losses[i] += float64(loss)
		}
		if hessians {
			t.setVariances()
			products := r.products.Data
			for n := r.k * side; n > 0; n -= side {
				simd.MultiplyAbove(products[:n], h.Data, h.Data[r.k*side-n:], r.zeros)
				products = products[n:]
			}
			simd.Multiply(modeOf(j == 0), r.hessians, r.products.Columns(0, t.variances.Rows), t.variances)
		}
		t.flipOnes()
		timesColumns(modeOf(j == 0), r.gradient, h, t.cells)
	}
}

// judge keeps or shortens the step that row i of the block w has just tried, and chooses its next.
func (r *rowSolver[T]) judge(s *rowState, w simd.Matrix[T], i int) {
	const (
		noise     = 1e-6 // in a row's objective
		solved    = 1e-9 // a predicted gain, past which one last step reaches the limit of single precision
		nearby    = 1.0  // a predicted gain that leaves the Hessian much as it is
		reach     = 12.0 // the most that one topic may raise a logit in a step, past which the quadratic model says nothing
		quickness = 0.05 // the factor by which an old Hessian must shrink the predicted gain
	)
	objective := r.losses[i]
	for t := range s.w {
		weight := float64(w.Row(t)[i])
		objective += r.ridge / 2 * weight * weight
	}
	if change := objective - s.objective; s.step > 0 && !(change <= sufficientShare*s.step*s.predicted+noise*s.objective) {
		s.step *= backtrack(s.step*s.predicted, change)
		return
	}
	for t := range s.w {
		s.w[t] = float64(w.Row(t)[i])
		r.slope[t] = float64(r.gradient.Row(t)[i]) + r.ridge*s.w[t]
	}
	fresh, before := s.wantsHessian, s.predicted
	if fresh {
		r.takeHessian(s, i)
	}
	for t, slope := range r.slope {
		r.target[t] = -slope
		for u, h := range s.hessian[t*r.k:][:r.k] {
			r.target[t] += h * s.w[u]
		}
	}
	copy(s.direction, s.w)
	r.nnls.Solve(s.direction, s.hessian, r.k, r.target)
	s.objective, s.predicted, s.step = objective, 0, 1
	for t, slope := range r.slope {
		s.direction[t] -= s.w[t]
		s.predicted += slope * s.direction[t]
		if rise := s.direction[t] * r.peaks[t]; rise*s.step > reach {
			s.step = reach / rise
		}
	}
	s.done = !(-s.predicted > solved*max(1, objective/10))
	s.wantsHessian = -s.predicted > nearby*min(1, objective/100) || !fresh && s.predicted < quickness*before
}

func (r *rowSolver[T]) takeHessian(s *rowState, i int) {
	const rounding, least = 1e-5, 1e-9 // keep it positive definite
	k, at := r.k, i
	for offset := range k {
		for t := range k - offset {
			h := float64(r.hessians.Data[at])
			if at += side; offset == 0 {
				h += rounding*h + r.ridge + least
			}
			s.hessian[t*k+t+offset], s.hessian[(t+offset)*k+t] = h, h
		}
	}
}
