package logistic

import (
	"context"

	"github.com/nmfkit/nmfkit/internal/simd"
)

// gradient is projected gradient descent. As published, its step is the learning
// rate times the gradient. The safeguards divide by the curvature and search the line.
type gradient[T simd.Float] struct {
	*descent[T]
	rate float64
}

func (g *gradient[T]) step(ctx context.Context) {
	const growth = 1.25
	if g.Published {
		g.setUnitCurvature()
	}
	g.each(func(worker, lo, hi int) {
		g.advance(worker, g.direction[lo:hi], g.zeros, -1, g.now.gradient[lo:hi], g.inverse[lo:hi], g.unbounded)
	})
	if g.Published {
		g.search(ctx, g.rate, false)
		return
	}
	taken := g.search(ctx, g.rate, g.curvatureIsDue())
	if taken == 0 && g.rate < 1 { // too short to measure, which says nothing about a longer step
		taken = g.search(ctx, 1, false)
	}
	g.rate = growth * taken
}

// setUnitCurvature makes steps follow the plain gradient. Each copy of the global intercept holds only its share of that.
func (d *descent[T]) setUnitCurvature() {
	d.each(func(_, lo, hi int) { copy(d.inverse[lo:hi], d.ones) })
	d.setIntercept(d.inverse, []float64{float64(d.cols)})
}
