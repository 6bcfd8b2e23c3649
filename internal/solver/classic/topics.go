package classic

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// Topics is a fixed H, on which rows are weighed one by one, in double precision.
type Topics struct {
	h       simd.Matrix[float64]
	moments linalg.Moments
	beta    float64
	threads int
}

// NewTopics copies h, topics by terms.
func NewTopics(h *mat.Dense, beta float64, threads int) *Topics {
	factor := linalg.FromTopics(h, threads)
	return TopicsOf(factor, linalg.MomentsOf(factor, threads), beta, threads)
}

// TopicsOf takes H transposed, and its moments. Under the Frobenius loss, and without
// missing cells, h may leave out terms that no row uses if the Gram matrix counts them.
func TopicsOf(h simd.Matrix[float64], moments linalg.Moments, beta float64, threads int) *Topics {
	return &Topics{h: h, moments: moments, beta: beta, threads: threads}
}

// Weights returns the weights that minimize each row's loss plus penalty.
// A row's weights do not depend on the other rows.
func (t *Topics) Weights(ctx context.Context, d Data, penalty RowPenalty) (*mat.Dense, error) {
	w := simd.NewMatrix[float64](d.X.Rows, t.h.Cols)
	err := t.Solve(ctx, d, penalty, w)
	return linalg.Dense(w, 1, t.threads), err
}

// Solve is Weights in place. w, which must be padded, holds a guess or zeros.
func (t *Topics) Solve(ctx context.Context, d Data, penalty RowPenalty, w simd.Matrix[float64]) error {
	if penalty.L1 == nil {
		penalty = RowPenalty{make([]float64, w.Cols), make([]float64, w.Cols)}
	}
	newSolver := t.newtonSolver(d, penalty)
	if t.beta == Frobenius {
		newSolver = t.leastSquaresSolver(d, penalty)
	}
	solvers := make([]blockSolver, parallel.Threads(t.threads))
	parallel.Ranges(t.threads, w.Rows, simd.BlockRows[float64](), func(worker, lo, hi int) {
		if ctx.Err() != nil {
			return
		}
		if solvers[worker] == nil {
			solvers[worker] = newSolver(worker)
		}
		solvers[worker](lo, w.Slice(lo, hi))
	})
	return ctx.Err()
}

// blockSolver finds the weights w of the rows from first on.
type blockSolver func(first int, w simd.Matrix[float64])

// leastSquaresSolver sweeps a block until its rows settle, which for distinct
// topics is soon. The exact but slower NNLS takes the rest, and rows with missing cells.
func (t *Topics) leastSquaresSolver(d Data, penalty RowPenalty) func(worker int) blockSolver {
	const settled = 1e-8
	k, block := t.h.Cols, simd.BlockRows[float64]()
	rounds := min(4, 1+100/k) // a sweep costs k^2, and NNLS only as much as the topics in use
	gram := make([]float64, k*k)
	penalty.addRidge(gram, t.moments.Gram)
	sweeper := linalg.NewSweeper[float64](k, t.threads)
	sweeper.Set(gram, penalty.L1)
	return func(worker int) blockSolver {
		products, earlier, later := simd.NewMatrix[float64](block, k), simd.NewMatrix[float64](block, k), simd.NewMatrix[float64](block, k)
		var (
			exact   linalg.NNLS
			own     rowGram[float64]
			pending []int
		)
		own.reset(gram, penalty, t.h)
		return func(first int, w simd.Matrix[float64]) {
			b, earlier, later := products.Slice(0, w.Rows), earlier.Slice(0, w.Rows), later.Slice(0, w.Rows)
			simd.Gather(simd.Replace, b, d.X, first, t.h)
			pending = pending[:0]
			for i := range w.Rows {
				pending = append(pending, i)
			}
			copy(later.Data, w.Data)
			for round := 0; round < rounds && len(pending) > 0; round++ {
				sweeper.Sweep(worker, earlier, later, b, 6<<max(0, round-1))
				sweeper.Sweep(worker, later, earlier, b, 1)
				moving := pending[:0]
				for _, i := range pending {
					copy(w.Row(i), later.Row(i))
					if !within(earlier.Row(i), later.Row(i), settled) {
						moving = append(moving, i)
					}
				}
				pending = moving
			}
			for i := range w.Rows {
				skip, unsettled := d.missingIn(first+i), len(pending) > 0 && pending[0] == i
				if unsettled {
					pending = pending[1:]
				}
				if unsettled || len(skip) > 0 {
					gram, target := own.without(skip, b.Row(i))
					exact.Solve(w.Row(i), gram.Data, gram.Stride, target)
				}
			}
		}
	}
}

// within reports whether non-negative x and y differ by at most a share of their size.
func within(x, y []float64, share float64) bool {
	var change, size float64
	for j, v := range y[:len(x)] {
		change, size = change+math.Abs(v-x[j]), size+v
	}
	return change <= share*size
}
