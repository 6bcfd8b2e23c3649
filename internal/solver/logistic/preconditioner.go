package logistic

import "github.com/nmfkit/nmfkit/internal/simd"

// preconditioner inverts a model of the Hessian on the free variables.
//
// Topics are non-negative, so those of one row or column all move its logits the same way, as
// does its intercept. A diagonal misses that. Here each topic of the other factor is taken as its
// mean plus something independent, which splits a row's or column's Hessian into E + uu' with E
// diagonal. By Sherman and Morrison's formula, the inverse is a diagonal less zz'.
type preconditioner[T simd.Float] struct {
	*descent[T]
	free   []T               // one, or zero for a variable that the gradient holds at its bound
	common []T               // z; the diagonal is in inverse
	shares [2]simd.Matrix[T] // for a block of W and of H: the share of each curvature that is in uu'
	root   simd.Constants[T] // a floor, and the power that gives one over a root
}

func newPreconditioner[T simd.Float](d *descent[T]) *preconditioner[T] {
	p := &preconditioner[T]{descent: d, free: d.newVector(), common: d.newVector(), root: simd.Constants[T]{1e-20, -0.5}}
	for factor := range p.shares {
		p.shares[factor] = d.block(d.newBlocks(1), 0)
	}
	p.update()
	return p
}

// update fits the preconditioner to the current point.
func (p *preconditioner[T]) update() {
	const mostShared = 0.999 // more would leave E to rounding errors
	moments := p.momentsOf(p.now.x)
	for factor, count := range []int{p.cols, p.rows} {
		for t, m := range moments[1-factor] {
			share := 0.0
			if m.squares > 0 {
				share = min(m.sum*m.sum/(m.squares*float64(count)), mostShared)
			}
			p.add(0, p.shares[factor].Row(t), p.zeros, share, p.ones)
		}
	}
	if p.PerColumn {
		p.add(0, p.shares[1].Row(p.k), p.zeros, mostShared, p.ones)
	}
	p.eachBlock(p.updateBlock)
}

func (p *preconditioner[T]) updateBlock(worker, b int) {
	// Where ones are rare the loss is exponential, and Newton's step far too long. Adding
	// a multiple of the gradient's size to E bounds the step, and fades at the optimum.
	const caution = 3
	curvature, gradient, free := p.block(p.curvature, b).Data, p.block(p.now.gradient, b).Data, p.block(p.free, b).Data
	inverse, z, u := p.block(p.inverse, b).Data, p.block(p.common, b), p.block(p.workers[worker].scratch, 0)
	p.markFree(worker, free, p.block(p.now.x, b).Data, gradient)

	simd.MultiplyAbove(z.Data, curvature, p.shares[p.factorOf(b)].Data, p.zeros) // the squares of u, for now
	p.damp(worker, inverse, curvature)
	p.add(worker, inverse, inverse, -1, z.Data)
	p.advance(worker, u.Data, p.zeros, -1, gradient, p.ones, gradient)
	p.advance(worker, inverse, inverse, caution, u.Data, p.isFactor, p.zeros)
	simd.Ratio(inverse, free, &p.root)

	simd.Power(u.Data, z.Data, &p.root)
	simd.MultiplyAbove(u.Data, u.Data, z.Data, p.zeros)
	simd.MultiplyAbove(z.Data, u.Data, inverse, p.zeros)
	norms := p.laneProducts(worker, p.ones, u, z)
	simd.Power(norms, norms, &p.root)
	for t := range z.Rows {
		simd.MultiplyAbove(z.Row(t), z.Row(t), norms, p.zeros)
	}
}

// markFree finds the variables that are positive, have a negative gradient, or have no bound.
func (p *preconditioner[T]) markFree(worker int, free, x, gradient []T) {
	const tiny = 1e-30
	p.advance(worker, free, p.zeros, -1, gradient, p.ones, p.zeros)
	p.advance(worker, free, free, 1, x, p.ones, p.isLast)
	c := &p.workers[worker].step
	c[0] = tiny
	simd.Ratio(free, free, c)
}

// apply sets dst to by times the preconditioner times the blocks of v from place lo on, which dst may be.
func (p *preconditioner[T]) apply(worker int, dst []T, by float64, v []T, lo int) {
	for n := range len(dst) / p.size {
		b := lo/p.size + n
		out, in, z := p.block(dst, n), p.block(v, b), p.block(p.common, b)
		along := p.laneProducts(worker, p.zeros, in, z)
		p.advance(worker, out.Data, p.zeros, by, in.Data, p.block(p.inverse, b).Data, p.unbounded)
		for t := range z.Rows {
			p.advance(worker, out.Row(t), out.Row(t), -by, along, z.Row(t), p.unbounded)
		}
	}
}

// laneProducts returns start plus the product of each column of x with that of y, in the worker's room.
func (s *space[T]) laneProducts(worker int, start []T, x, y simd.Matrix[T]) []T {
	sums := s.workers[worker].lanes[:]
	copy(sums, start)
	for t := range x.Rows {
		s.advance(worker, sums, sums, 1, x.Row(t), y.Row(t), s.unbounded)
	}
	return sums
}
