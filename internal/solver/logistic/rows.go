package logistic

import (
	"context"
	"math"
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
	// The more rows are solved together, the fuller their tiles. Their results are the same.
	const mostBlocks, hessianBudget = 16, 1 << 21 // the second in numbers per worker
	batch := side * max(1, min(mostBlocks, hessianBudget/(side*s.k*s.k), s.rowBlocks/(4*parallel.Threads(s.threads))))
	solvers := newPerWorker(s.threads, func() *rowSolver[T] { return newRowSolver(s, d, x, ridge, batch) })
	parallel.Ranges(s.threads, s.rows, batch, func(worker, lo, hi int) { solvers.of(worker).solve(ctx, lo, hi) })
}

// rowSolver runs Newton's method on a batch of rows, each with its own steps and its own end.
// They are regrouped for every pass, so that none pays for a slower one or for another's Hessian.
//
// A Hessian costs k/2 times its diagonal. So a row starts from that of the model without
// topics, scales it to the diagonal at each point, and asks for a new one only when steps falter.
type rowSolver[T simd.Float] struct {
	*space[T]
	data  *Data
	x     []T
	ridge float64
	tile  *tile[T]

	// The group being measured, with a column per row. Hessians are stored diagonal after diagonal.
	band                  band
	w, gradient, hessians simd.Matrix[T]
	losses                [side]float64
	products              simd.Matrix[T] // of pairs of topics, in the order of the Hessians

	states               []rowState
	nnls                 linalg.NNLS
	slope, target, scale []float64
	peaks                []float64 // each topic's largest entry
	nullHessian          []float64
}

// rowState is the best point of one row so far, and the step being tried from it.
type rowState struct {
	row                   int
	w, direction, hessian []float64
	objective             float64
	predicted, rise       float64 // along the whole direction: the change by the gradient, and the most that a topic adds to a logit
	step                  float64 // zero at the start
	wantsHessian, done    bool
}

func newRowSolver[T simd.Float](s *space[T], d *Data, x []T, ridge float64, batch int) *rowSolver[T] {
	k := s.k
	numbers := func(n int) []float64 { return make([]float64, n) }
	lanes := func(n int) simd.Matrix[T] { return simd.NewMatrix[T](n, side) }
	r := &rowSolver[T]{
		space: s, data: d, x: x, ridge: ridge, tile: newTile[T](),
		w: lanes(k + 1), gradient: lanes(k + 1), hessians: lanes(k * (k + 1) / 2), products: lanes(k * (k + 1) / 2),
		slope: numbers(k), target: numbers(k), scale: numbers(k), peaks: numbers(k), nullHessian: numbers(k * k),
	}
	for b := s.rowBlocks; b < s.blocks; b++ {
		for t := range k {
			r.peaks[t] = max(r.peaks[t], float64(slices.Max(s.block(x, b).Row(t))))
		}
	}
	for range min(batch, s.rows) {
		r.states = append(r.states, rowState{w: numbers(k), direction: numbers(k), hessian: numbers(k * k)})
	}
	copy(r.w.Row(k), s.ones)
	r.load(nil)
	r.measure(true)
	r.takeHessian(r.nullHessian, 0)
	return r
}

// weight returns the place in x of row i's weight for topic t.
func (r *rowSolver[T]) weight(i, t int) *T { return &r.x[i/side*r.size+t*side+i%side] }

func (r *rowSolver[T]) solve(ctx context.Context, lo, hi int) {
	const maxPasses = 200
	active := make([]*rowState, hi-lo)
	for i := range active {
		s := &r.states[i]
		active[i], s.row, s.step, s.predicted, s.wantsHessian, s.done = s, lo+i, 0, math.Inf(-1), false, false
		for t := range r.k { // weights that are nearly right repay a Hessian of their own
			s.wantsHessian = s.wantsHessian || *r.weight(s.row, t) > 0
		}
		copy(s.hessian, r.nullHessian)
	}
	for pass := 1; len(active) > 0; pass++ {
		wanting := 0
		for i, s := range active {
			if s.wantsHessian {
				active[wanting], active[i] = s, active[wanting]
				wanting++
			}
		}
		for group := range slices.Chunk(active, side) {
			if ctx.Err() != nil {
				return
			}
			r.load(group)
			r.measure(group[0].wantsHessian)
			for lane, s := range group {
				if r.judge(s, lane); pass == maxPasses {
					s.step, s.done = 0, true
				}
				for t, from := range s.w {
					*r.weight(s.row, t) = T(max(0, from+s.step*s.direction[t]))
				}
			}
		}
		active = slices.DeleteFunc(active, func(s *rowState) bool { return s.done })
	}
}

// load gives each row of a group a lane.
func (r *rowSolver[T]) load(group []*rowState) {
	var rows [side]int
	for lane, s := range group {
		rows[lane] = s.row
		for t := range r.k {
			r.w.Row(t)[lane] = *r.weight(s.row, t)
		}
	}
	r.band.fill(r.data.X, rows[:len(group)])
}

// measure takes the group's losses, gradients and Hessians: whole, or only their diagonals.
func (r *rowSolver[T]) measure(whole bool) {
	t, hessians := r.tile, r.hessians
	if !whole {
		hessians.Rows = r.k
	}
	clear(r.losses[:])
	for j := range r.blocks - r.rowBlocks {
		h := r.block(r.x, r.rowBlocks+j)
		t.setLogits(r.w, h, filled(r.cols, j))
		t.setErrors(r.band.tile(j))
		for lane, loss := range &t.losses {
			r.losses[lane] += float64(loss)
		}
		t.setVariances()
		products := r.products.Slice(0, hessians.Rows)
		for n, rest := r.k*side, products.Data; len(rest) > 0; n, rest = n-side, rest[n:] {
			simd.MultiplyAbove(rest[:n], h.Data, h.Data[r.k*side-n:], r.zeros)
		}
		simd.Multiply(modeOf(j == 0), hessians, products.Columns(0, t.variances.Rows), t.variances)
		t.flipOnes()
		timesColumns(modeOf(j == 0), r.gradient, h, t.cells)
	}
}

// judge keeps or shortens the step that the row in a lane has just tried, and chooses its next.
func (r *rowSolver[T]) judge(s *rowState, lane int) {
	const (
		noise     = 1e-6 // in a row's objective
		solved    = 1e-9 // a predicted gain, past which one last step reaches the limit of single precision
		quickness = 0.05 // the factor by which an old Hessian must shrink the predicted gain
		near      = 0.2  // the share of a step that must be within reach for a better Hessian to help
	)
	objective := r.losses[lane]
	for t := range s.w {
		weight := float64(r.w.Row(t)[lane])
		objective += r.ridge / 2 * weight * weight
	}
	if change := objective - s.objective; s.step > 0 && !(change <= sufficientShare*s.step*s.predicted+noise*s.objective) {
		s.step *= backtrack(s.step*s.predicted, change)
		return
	}
	for t := range s.w {
		s.w[t] = float64(r.w.Row(t)[lane])
		r.slope[t] = float64(r.gradient.Row(t)[lane]) + r.ridge*s.w[t]
		r.scale[t] = math.Sqrt(r.diagonal(t, lane) / s.hessian[t*r.k+t])
	}
	if s.wantsHessian {
		r.takeHessian(s.hessian, lane)
	} else {
		for t, scale := range r.scale {
			row := s.hessian[t*r.k:][:len(r.scale)]
			for u, other := range r.scale {
				row[u] *= scale * other
			}
		}
	}
	reach, before := reachAfter(s.step*s.rise, 2*math.Log(slices.Max(r.scale))), s.predicted
	r.aim(s)
	s.objective, s.step = objective, min(1, reach/s.rise)
	s.done = !(-s.predicted > solved*max(1, objective/10))
	s.wantsHessian = !s.wantsHessian && s.step > near && s.predicted < quickness*before
}

// reachAfter returns how far a step may raise a logit, from the last one's rise and the logarithm of the
// most that it multiplied a curvature by. A rare column's curvature grows exponentially, which soon
// voids the quadratic model. A common one's fades, and a topic that sets its logit may go much further.
func reachAfter(rise, growth float64) float64 {
	const least, trustedGrowth, widening = 4, 1.5, 4
	return max(least, rise*trustedGrowth/max(growth, trustedGrowth/widening))
}

// aim points s at the minimum of its quadratic model.
func (r *rowSolver[T]) aim(s *rowState) {
	for t, slope := range r.slope {
		pull := -slope
		for u, h := range s.hessian[t*r.k:][:len(s.w)] {
			pull += h * s.w[u]
		}
		r.target[t] = pull
	}
	copy(s.direction, s.w)
	r.nnls.Solve(s.direction, s.hessian, r.k, r.target)
	s.predicted, s.rise = 0, 0
	for t, slope := range r.slope {
		s.direction[t] -= s.w[t]
		s.predicted, s.rise = s.predicted+slope*s.direction[t], max(s.rise, s.direction[t]*r.peaks[t])
	}
}

// diagonal returns the objective's curvature in topic t, raised to keep the Hessian positive definite.
func (r *rowSolver[T]) diagonal(t, lane int) float64 {
	const rounding, least = 1e-5, 1e-9
	return (1+rounding)*float64(r.hessians.Row(t)[lane]) + r.ridge + least
}

func (r *rowSolver[T]) takeHessian(hessian []float64, lane int) {
	k, at := r.k, r.k*side+lane
	for t := range k {
		hessian[t*k+t] = r.diagonal(t, lane)
	}
	for offset := 1; offset < k; offset++ {
		for t := range k - offset {
			h := float64(r.hessians.Data[at])
			hessian[t*k+t+offset], hessian[(t+offset)*k+t], at = h, h, at+side
		}
	}
}
