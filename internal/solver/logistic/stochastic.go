package logistic

import (
	"context"
	"math/rand/v2"

	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// stochastic is stochastic gradient descent with a tile as its batch. An
// iteration visits every tile once, in steps divided by the curvature. If that
// raises the objective, it is made again at half the rate.
type stochastic[T simd.Float] struct {
	*descent[T]
	rate      float64
	rng       *rand.Rand
	gradients perWorker[simd.Matrix[T]] // of one tile: a block of W and one of H
}

func newStochastic[T simd.Float](d *descent[T], rng *rand.Rand) *stochastic[T] {
	return &stochastic[T]{d, d.Rate, rng, newPerWorker(d.threads, func() *simd.Matrix[T] { return new(simd.NewMatrix[T](2, d.size)) })}
}

func (s *stochastic[T]) step(ctx context.Context) {
	const growth, slowest = 1.1, 1e-4
	s.rate = max(s.rate, slowest)
	for try := 0; s.rate >= slowest && ctx.Err() == nil; try++ {
		s.each(func(_, lo, hi int) { copy(s.trial.x[lo:hi], s.now.x[lo:hi]) })
		s.visitTiles(ctx)
		s.weigh(ctx, &s.trial)
		if s.trial.objective() < s.now.objective() {
			if s.accept(); s.curvatureIsDue() {
				s.evaluate(ctx, &s.now, true)
			}
			s.rate *= growth
			return
		}
		s.rate /= float64(int(2) << min(try, 8))
	}
}

// weigh is evaluate without the gradient, which takes half of a pass.
func (s *stochastic[T]) weigh(ctx context.Context, p *point[T]) {
	p.loss, p.metric = s.run(ctx, p.x, request[T]{metric: s.metricOf})
	p.penalty = s.penalize(p.x, nil)
}

// visitTiles goes by diagonals of the shuffled blocks. The tiles of a diagonal
// share no parameter, so they run in parallel (Gemulla and others 2011).
func (s *stochastic[T]) visitTiles(ctx context.Context) {
	rows, cols := s.rng.Perm(s.rowBlocks), s.rng.Perm(s.blocks-s.rowBlocks)
	long := max(len(rows), len(cols))
	for _, shift := range s.rng.Perm(long) {
		if ctx.Err() != nil {
			return
		}
		parallel.Ranges(s.threads, min(len(rows), len(cols)), 8, func(worker, lo, hi int) {
			for n := lo; n < hi; n++ {
				if len(rows) == long {
					s.visit(worker, rows[(n+shift)%long], cols[n])
				} else {
					s.visit(worker, rows[n], cols[(n+shift)%long])
				}
			}
		})
	}
	if !s.PerColumn {
		s.tie(s.trial.x)
	}
}

func (s *stochastic[T]) visit(worker, i, j int) {
	t, b := s.tiles.of(worker), s.rowBlocks+j
	w, h := s.block(s.trial.x, i), s.block(s.trial.x, b)
	forW, forH := s.block(s.gradients.of(worker).Data, 0), s.block(s.gradients.of(worker).Data, 1)
	t.setLogits(w, h, filled(s.cols, j))
	t.setErrors(s.Data.bands[i].tile(j))
	t.flipOnes()
	timesColumns(simd.Replace, forW, h, t.cells)
	t.timesRows(simd.Replace, forH, w, t.cells)
	for c, count := range s.Data.columns[j*side:][:filled(s.cols, j)] {
		if s.PerColumn && count.isConstant() {
			forH.Row(s.k)[c] = 0
		}
	}
	// Each tile carries its share of the ridge.
	update := func(block int, x, gradient simd.Matrix[T], share float64) {
		s.tidy(gradient, block)
		s.advance(worker, gradient.Data, gradient.Data, share*s.Ridge, x.Data, s.isFactor, s.unbounded)
		s.move(worker, x.Data, x.Data, -s.rate, gradient.Data, s.block(s.inverse, block).Data)
	}
	update(i, w, forW, float64(filled(s.cols, j))/float64(s.cols))
	update(b, h, forH, float64(filled(s.rows, i))/float64(s.rows))
}

// cellwise is stochastic gradient descent as published: an iteration is a gradient step on one drawn cell.
type cellwise[T simd.Float] struct {
	gradient[T]
	draw func() (i, j int)
}

func (c *cellwise[T]) step(ctx context.Context) {
	i, j := c.draw()
	x, g := c.now.x, c.now.gradient
	w, h := i/side*c.size+i%side, (c.rowBlocks+j/side)*c.size+j%side
	var logit T
	for t := 0; t < c.size; t += side {
		logit += x[w+t] * x[h+t]
	}
	residual := T(simd.Sigmoid(float64(logit)) - c.Data.X.At(i, j))
	clear(g)
	for t := 0; t < c.k*side; t += side {
		g[w+t], g[h+t] = residual*x[h+t], residual*x[w+t]
	}
	*c.intercept(g, j) = residual
	c.tie(g)
	c.gradient.step(ctx)
}
