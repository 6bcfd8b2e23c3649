package logistic

import (
	"context"
	"math"

	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
)

const (
	taskTiles = 64 // enough to repay a task's share of the partial sums
	maxTasks  = 256
)

// pass computes the log loss and its derivatives. Its tasks form a grid over
// the matrix that depends on the shape alone. Each has partial sums of its own,
// which are added in a fixed order.
type pass[T simd.Float] struct {
	*space[T]
	data         *Data
	down, across int // tasks
	tiles        perWorker[tile[T]]
	partial      [2][]T // for the gradient and the curvature
	squares      []T
}

func newPass[T simd.Float](d *Data, k, threads int) *pass[T] {
	p := &pass[T]{space: newSpace[T](d.X.Rows, d.X.Cols, k, threads), data: d, tiles: newPerWorker(threads, newTile[T])}
	// Square tasks need the least room for partial sums.
	high, wide := p.rowBlocks, p.blocks-p.rowBlocks
	tasks := min(max(high*wide/taskTiles, 1), maxTasks)
	p.across = min(max(int(math.Round(math.Sqrt(float64(tasks)*float64(wide)/float64(high)))), 1), wide, tasks)
	p.down = min((tasks+p.across-1)/p.across, high)
	return p
}

// request says what a pass is to compute besides the loss. Any field may be nil.
type request[T simd.Float] struct {
	gradient  []T
	factors   []T // multiply P - X in the gradient, in place of those that gave P
	curvature []T // the diagonal of the Hessian; needs gradient
	// metric is added up over the errors |P - X|, of which it gets a few at a time.
	metric func(errors []T) float64
}

// run returns the log loss and the metric at x. Once ctx is cancelled, its results mean nothing.
func (p *pass[T]) run(ctx context.Context, x []T, r request[T]) (loss, metric float64) {
	if r.factors == nil {
		r.factors = x
	}
	outputs := [2][]T{r.gradient, r.curvature}
	for o, output := range outputs {
		if output != nil && p.partial[o] == nil {
			p.partial[o] = p.newBlocks((p.across-1)*p.rowBlocks + (p.down-1)*(p.blocks-p.rowBlocks))
		}
	}
	if r.curvature != nil {
		if p.squares == nil {
			p.squares = p.newVector()
		}
		p.each(func(_, lo, hi int) { simd.MultiplyAbove(p.squares[lo:hi], x[lo:hi], x[lo:hi], p.zeros) })
	}
	sums := make([][2]float64, p.down*p.across)
	parallel.For(p.threads, len(sums), func(worker, task int) {
		sums[task][0], sums[task][1] = p.runTask(ctx, p.tiles.of(worker), task/p.across, task%p.across, x, &r)
	})
	for o, output := range outputs {
		if output != nil {
			p.eachBlock(func(worker, b int) { p.collect(worker, output, p.partial[o], b) })
		}
	}
	for _, sum := range sums {
		loss, metric = loss+sum[0], metric+sum[1]
	}
	return loss, metric
}

func (p *pass[T]) runTask(ctx context.Context, t *tile[T], down, across int, x []T, r *request[T]) (loss, metric float64) {
	wide := p.blocks - p.rowBlocks
	top, bottom := down*p.rowBlocks/p.down, (down+1)*p.rowBlocks/p.down
	left, right := across*wide/p.across, (across+1)*wide/p.across
	for i := top; i < bottom && ctx.Err() == nil; i++ {
		w, rows := p.block(x, i), filled(p.rows, i)
		for j := left; j < right; j++ {
			b := p.rowBlocks + j
			t.setLogits(w, p.block(x, b), filled(p.cols, j))
			t.setErrors(p.data.bands[i].tile(j))
			loss += simd.Dot(t.losses[:rows], p.ones)
			for c := 0; r.metric != nil && c < t.cells.Rows; c++ {
				metric += r.metric(t.cells.Row(c)[:rows])
			}
			if r.curvature != nil {
				t.setVariances()
				timesColumns(modeOf(j == left), p.share(r.curvature, p.partial[1], across, i), p.block(p.squares, b), t.variances)
				t.timesRows(modeOf(i == top), p.share(r.curvature, p.partial[1], down, b), p.block(p.squares, i), t.variances)
			}
			if r.gradient != nil {
				t.flipOnes()
				timesColumns(modeOf(j == left), p.share(r.gradient, p.partial[0], across, i), p.block(r.factors, b), t.cells)
				t.timesRows(modeOf(i == top), p.share(r.gradient, p.partial[0], down, b), p.block(r.factors, i), t.cells)
			}
		}
	}
	return loss, metric
}

// share returns the n-th partial sum of block b. The first lies in the output itself.
func (p *pass[T]) share(output, partial []T, n, b int) simd.Matrix[T] {
	switch {
	case n == 0:
		return p.block(output, b)
	case b < p.rowBlocks:
		return p.block(partial, (n-1)*p.rowBlocks+b)
	}
	return p.block(partial, (p.across-2)*p.rowBlocks+(n-1)*(p.blocks-p.rowBlocks)+b)
}

// collect adds up the partial sums of block b.
func (p *pass[T]) collect(worker int, output, partial []T, b int) {
	block, shares := p.block(output, b), p.down
	if b < p.rowBlocks {
		shares = p.across
	}
	for n := 1; n < shares; n++ {
		p.add(worker, block.Data, block.Data, 1, p.share(output, partial, n, b).Data)
	}
	p.tidy(block, b)
}

// tidy clears what is no parameter from derivatives laid out as block b.
func (s *space[T]) tidy(block simd.Matrix[T], b int) {
	if b < s.rowBlocks {
		clear(block.Row(s.k))
	}
	_, n := s.extent(b)
	for row := 0; n < side && row <= s.k; row++ {
		clear(block.Row(row)[n:])
	}
}
