package logistic

import (
	"context"
	"slices"

	"github.com/nmfkit/nmfkit/internal/simd"
)

const (
	mostPairs, fewestPairs = 8, 3
	pairBudget             = 1 << 28 // numbers in all pairs, past which fewer are kept
)

// lbfgs is projected L-BFGS over W, H and the intercept together. The two-loop
// recursion runs on the free variables, and starts from a preconditioner.
type lbfgs[T simd.Float] struct {
	*preconditioner[T]
	pairs []pair[T] // oldest first
	spare []pair[T]
	limit int
}

// pair is a step s, and the change y that it made to the gradient.
type pair[T simd.Float] struct {
	s, y        []T
	sy, scaling float64 // s'y, and the factor that fits the preconditioner to it
}

func newLBFGS[T simd.Float](d *descent[T]) *lbfgs[T] {
	limit := min(max(pairBudget/(2*len(d.now.x)), fewestPairs), mostPairs)
	return &lbfgs[T]{preconditioner: newPreconditioner(d), limit: limit}
}

func (l *lbfgs[T]) step(ctx context.Context) {
	for {
		l.setDirection()
		if l.search(ctx, 1, l.curvatureIsDue()) > 0 {
			l.remember()
			return
		}
		if len(l.pairs) == 0 {
			return
		}
		l.spare, l.pairs = append(l.spare, l.pairs...), nil
	}
}

// setDirection makes each update in one sweep with the product that the next one needs.
func (l *lbfgs[T]) setDirection() {
	q, last := l.direction, len(l.pairs)-1
	var product float64
	sweep := func(next []T, update func(worker, lo, hi int)) {
		product = l.sum(func(worker, lo, hi int) float64 {
			if update(worker, lo, hi); next == nil {
				return 0
			}
			return simd.Dot(q[lo:hi], next[lo:hi])
		})
	}
	adding := func(by float64, v []T) func(worker, lo, hi int) {
		return func(worker, lo, hi int) {
			l.advance(worker, q[lo:hi], q[lo:hi], by, v[lo:hi], l.free[lo:hi], l.unbounded)
		}
	}
	at := func(i int) (p pair[T]) {
		if i >= 0 && i <= last {
			p = l.pairs[i]
		}
		return p
	}

	sweep(at(last).s, func(worker, lo, hi int) {
		l.advance(worker, q[lo:hi], l.zeros, -1, l.now.gradient[lo:hi], l.free[lo:hi], l.unbounded)
	})
	var alpha [mostPairs]float64
	for i, p := range slices.Backward(l.pairs) {
		alpha[i] = product / p.sy
		sweep(at(i-1).s, adding(-alpha[i], p.y))
	}
	scaling := 1.0
	if last >= 0 {
		scaling = l.pairs[last].scaling
	}
	sweep(at(0).y, func(worker, lo, hi int) { l.apply(worker, q[lo:hi], scaling, q, lo) })
	for i, p := range l.pairs {
		sweep(at(i+1).y, adding(alpha[i]-product/p.sy, p.s))
	}
}

// remember keeps the step just taken, unless the objective curved downwards along it.
func (l *lbfgs[T]) remember() {
	var p pair[T]
	switch {
	case len(l.spare) > 0:
		p, l.spare = l.spare[0], l.spare[1:]
	case len(l.pairs) == l.limit:
		p, l.pairs = l.pairs[0], l.pairs[1:]
	default:
		p.s, p.y = l.newVector(), l.newVector()
	}
	p.s, l.moved = l.moved, p.s
	p.sy = l.sum(func(worker, lo, hi int) float64 {
		y := p.y[lo:hi]
		l.add(worker, y, l.now.gradient[lo:hi], -1, l.trial.gradient[lo:hi])
		simd.MultiplyAbove(y, y, l.free[lo:hi], l.unbounded)
		return simd.Dot(y, p.s[lo:hi])
	})
	l.update()
	p.scaling = p.sy / l.sum(func(worker, lo, hi int) float64 {
		scaled := l.workers[worker].scratch[:hi-lo]
		l.apply(worker, scaled, 1, p.y, lo)
		return simd.Dot(scaled, p.y[lo:hi])
	})
	const flattest, steepest = 1e6, 1e-8
	if p.scaling > steepest && p.scaling < flattest {
		l.pairs = append(l.pairs, p)
	} else {
		l.spare = append(l.spare, p)
	}
}
