package logistic

import (
	"context"
	"math"

	"github.com/nmfkit/nmfkit/internal/simd"
)

// point is a value of the parameters, and what is known there.
type point[T simd.Float] struct {
	x, gradient           []T
	loss, penalty, metric float64
}

func (p *point[T]) objective() float64 { return p.loss + p.penalty }

// descent is the state that all optimizers share.
type descent[T simd.Float] struct {
	*pass[T]
	Problem
	now, trial point[T]
	direction  []T
	moved      []T // trial.x - now.x
	curvature  []T // the diagonal of the loss's Hessian, as of some recent point
	inverse    []T // one over that of the objective; L-BFGS sets its own
	metricOf   func(errors []T) float64
	iteration  int // from 1
}

func newDescent[T simd.Float](p Problem, k, threads int) *descent[T] {
	d := &descent[T]{pass: newPass[T](p.Data, k, threads), Problem: p, metricOf: metricOf[T](p)}
	for _, v := range []*[]T{&d.now.x, &d.now.gradient, &d.trial.x, &d.trial.gradient, &d.direction, &d.moved, &d.curvature, &d.inverse} {
		*v = d.newVector()
	}
	return d
}

// evaluate fills in p from p.x and, if refresh is set, takes the curvature there.
func (d *descent[T]) evaluate(ctx context.Context, p *point[T], refresh bool) {
	r := request[T]{gradient: p.gradient, metric: d.metricOf}
	if refresh {
		r.curvature = d.curvature
	}
	p.loss, p.metric = d.run(ctx, p.x, r)
	d.constrain(p.gradient)
	if refresh {
		if d.constrain(d.curvature); d.Method != LBFGS {
			d.invertCurvature()
		}
	}
	p.penalty = d.penalize(p.x, p.gradient)
}

// penalize returns the penalty at x, and adds its part to the gradient unless that is nil.
func (d *descent[T]) penalize(x, gradient []T) float64 {
	return d.Ridge / 2 * d.sum(func(worker, lo, hi int) float64 {
		factors := d.workers[worker].scratch[:hi-lo]
		if simd.MultiplyAbove(factors, x[lo:hi], d.isFactor, d.zeros); gradient != nil {
			d.add(worker, gradient[lo:hi], gradient[lo:hi], d.Ridge, factors)
		}
		return simd.Dot(factors, factors)
	})
}

// constrain keeps a step along v from parting the copies of a global intercept,
// or moving that of a column without a one or without a zero, which has no finite optimum.
func (d *descent[T]) constrain(v []T) {
	if !d.PerColumn {
		d.tie(v)
		return
	}
	for j, c := range d.Data.columns {
		if c.isConstant() {
			*d.intercept(v, j) = 0
		}
	}
}

// tie gives every intercept in v their mean.
func (d *descent[T]) tie(v []T) {
	sum := 0.0
	for j := range d.cols {
		sum += float64(*d.intercept(v, j))
	}
	d.setIntercept(v, []float64{sum / float64(d.cols)})
}

func (d *descent[T]) invertCurvature() {
	var none simd.Constants[T]
	d.each(func(worker, lo, hi int) {
		d.damp(worker, d.inverse[lo:hi], d.curvature[lo:hi])
		simd.Ratio(d.inverse[lo:hi], d.ones, &none)
	})
}

// damp adds the ridge to some blocks of the loss's curvature, and enough to bound the step where probabilities are saturated.
func (d *descent[T]) damp(worker int, dst, curvature []T) {
	const leastDamping = 0.01
	interceptDamping := 1.0
	if !d.PerColumn {
		interceptDamping /= float64(d.cols)
	}
	d.add(worker, dst, curvature, max(d.Ridge, leastDamping), d.isFactor)
	d.add(worker, dst, dst, interceptDamping, d.isLast)
}

// curvatureIsDue holds ever more rarely, since the curvature costs most of a pass and soon settles.
func (d *descent[T]) curvatureIsDue() bool {
	return d.iteration&(d.iteration-1) == 0 || d.iteration%32 == 0
}

// move sets dst to x + by y scale, with negative factors put back to zero, or to Epsilon as published.
func (d *descent[T]) move(worker int, dst, x []T, by float64, y, scale []T) {
	if !d.Published {
		d.advance(worker, dst, x, by, y, scale, d.floor)
		return
	}
	d.advance(worker, dst, x, by, y, scale, d.unbounded)
	for i, v := range dst {
		if v < d.floor[i] {
			dst[i] = T(d.Epsilon)
		}
	}
}

// propose moves the trial point a step along the direction, and returns the change that the gradient predicts.
func (d *descent[T]) propose(step float64) float64 {
	return d.sum(func(worker, lo, hi int) float64 {
		d.move(worker, d.trial.x[lo:hi], d.now.x[lo:hi], step, d.direction[lo:hi], d.ones)
		d.add(worker, d.moved[lo:hi], d.trial.x[lo:hi], -1, d.now.x[lo:hi])
		return simd.Dot(d.moved[lo:hi], d.now.gradient[lo:hi])
	})
}

// balanceTrial scales each topic towards the same norm in W as in H. That keeps the loss and lowers
// the penalty, along a curve so flat that straight steps would take many passes to follow it.
func (d *descent[T]) balanceTrial() {
	const most = 2 // so that a topic that all but vanishes from one factor can come back
	moments := d.momentsOf(d.trial.x)
	d.eachBlock(func(worker, b int) {
		x, own := d.block(d.trial.x, b), d.factorOf(b)
		for t := range d.k {
			if mine, other := moments[own][t].squares, moments[1-own][t].squares; mine > 0 && other > 0 {
				by := min(max(math.Sqrt(math.Sqrt(other/mine)), 1.0/most), most)
				d.add(worker, x.Row(t), d.zeros, by, x.Row(t))
			}
		}
		d.add(worker, d.block(d.moved, b).Data, x.Data, -1, d.block(d.now.x, b).Data)
	})
}

// accept makes the trial point the current one, which becomes the trial.
func (d *descent[T]) accept() { d.now, d.trial = d.trial, d.now }

const (
	sufficientShare = 1e-4 // of the predicted gain, for a step to be taken
	roundingShare   = 1e-8 // of an objective: a smaller gain cannot be measured
	maxBacktracks   = 60
)

// search takes the given step along the direction, or a shorter one that lowers
// the objective (Armijo's rule on the projected path). It returns the step taken,
// which is zero if none helps. As published, the step is taken whatever it does.
func (d *descent[T]) search(ctx context.Context, step float64, refresh bool) float64 {
	for try := 0; try < maxBacktracks && ctx.Err() == nil; try++ {
		predicted := d.propose(step)
		if !d.Published && math.Abs(predicted) <= roundingShare*d.now.objective() {
			break
		}
		if !d.Published && !(predicted < 0) { // the bounds have turned the step uphill
			step /= 4
			continue
		}
		if d.Method == LBFGS {
			d.balanceTrial()
		}
		d.evaluate(ctx, &d.trial, refresh)
		change := d.trial.objective() - d.now.objective()
		if d.Published || change <= sufficientShare*predicted {
			d.accept()
			return step
		}
		step *= backtrack(predicted, change)
	}
	return 0
}

// backtrack returns the share of a failed step at which a parabola through what is known is lowest.
func backtrack(predicted, change float64) float64 {
	const least, most = 0.1, 0.5
	if share := predicted / (2 * (predicted - change)); share > least {
		return min(share, most)
	}
	return least
}
