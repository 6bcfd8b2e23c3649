package temporal

import (
	"math"
	"slices"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/simd"
)

const (
	// faint is the share of a topic's length below which a term is dropped.
	// Smoothing would otherwise spread ever smaller values, down to slow subnormal ones.
	faint = 1e-12
	// shortestStep is the share of a full step below which an update gives up.
	shortestStep = 0.02
	// leastCosine keeps the step finite for a topic that shares nothing with its neighbours.
	leastCosine = 0.1
)

// updateTopics moves the topics of period t, and leaves them in hand.
//
// A topic's length is known only after its last term, so keeping it exactly one
// would take a pass over H for each topic. Instead all move in one pass, with
// the multiplier of that constraint as it stood before. The two steps agree to
// first order. The rare one that would raise the objective is made again, shorter.
func (d *descent[T]) updateTopics(space *workspace[T], t int, overshoot float64) {
	s, own := d.slices[t], &d.topics[t]
	before := s.fit + d.weights.sparse*simd.Dot(s.moments.Sums, own.lengths)
	d.links.each(t, func(other int, strength float64) {
		before += d.weights.smooth * strength * simd.Sum(d.drifts(t, other))
	})
	s.byTerm.Multiply(space.product.Slice(0, len(s.places)), s.w)
	d.pose(space, t)
	for step := 1 + overshoot; step > shortestStep; step /= 3 {
		space.sweeper.Set(space.gram, space.l1)
		space.sweeper.Overrelax(step - 1)
		if after := d.try(space, t); after <= before && after < math.Inf(1) {
			d.accept(space, t)
			return
		}
	}
	d.take(space, t, s)
}

// pose writes period t's least-squares problem to the workspace. For topic j, at unit length, it is
//
//	(w_j'w_j + ls sum(w_j) + lt sum_s c_st cos_sj) h_j = X'w_j - sum_{l != j} (w_j'w_l) h_l + lt sum_s c_st h_j of period s
func (d *descent[T]) pose(space *workspace[T], t int) {
	s, neighbours := d.slices[t], space.neighbours.reset()
	copy(space.gram, s.moments.Gram)
	for j, length := range d.topics[t].lengths {
		curvature := &space.gram[j*d.k+j]
		*curvature += d.weights.sparse * s.moments.Sums[j] / length
		d.links.each(t, func(other int, strength float64) {
			pull := d.weights.smooth * strength / length
			*curvature += pull * max(1-d.drifts(t, other)[j], leastCosine) / length
			neighbours.add(d.h.firstRow(d.topics[other].slot)+j, pull/d.topics[other].lengths[j])
		})
		neighbours.endRow()
		space.l1[j] = faint * *curvature
	}
}

// try sweeps period t's topics into the workspace's trial, and takes them in hand. It returns the part of
// the objective that they bear on, which is infinite if one has vanished.
func (d *descent[T]) try(space *workspace[T], t int) (cost float64) {
	s, slot, trial, neighbours := d.slices[t], d.topics[t].slot, &space.trial, &space.neighbours.Matrix
	sums := d.scan(space, trial, s.threads, 1+len(neighbours.Index), func(worker, number int, sums []float64) {
		scratch, others := space.scratchOf(worker), d.h.from(number)
		block, target := scratch.block.Slice(0, d.k), scratch.target.Slice(0, d.k)
		copy(block.Data, d.h.block(slot, number).Data)
		product, places := s.in(number, &space.product)
		scratch.write(product, places)
		if len(neighbours.Index) > 0 {
			simd.Gather(simd.Add, target, neighbours, 0, others)
		}
		space.sweeper.SweepTransposed(worker, block, target, 1)
		copy(d.h.block(trial.slot, number).Data, block.Data)
		moved, _ := s.in(number, &space.byTerm)
		scratch.read(moved, places)
		sums[0] += simd.Dot(moved, product)
		if d.stiff {
			return
		}
		scratch.dots = simd.Dots(scratch.dots, neighbours, 0, block, others)
		for p, dot := range scratch.dots {
			sums[1+p] += float64(dot)
		}
	})
	if !(slices.Min(trial.lengths) > faint) {
		return math.Inf(1)
	}
	cost = s.fitOf(sums[0], trial.gram) + d.weights.sparse*simd.Dot(s.moments.Sums, trial.lengths)
	space.drifts = slices.Grow(space.drifts[:0], len(neighbours.Index))[:len(neighbours.Index)]
	link, dots := 0, sums[1:]
	d.links.each(t, func(other int, strength float64) {
		drifts, theirs := space.drifts[link*d.k:][:d.k], &d.topics[other]
		if d.stiff {
			d.measureDrifts(drifts, space, trial, theirs, s.threads)
		} else {
			for j, length := range trial.lengths {
				drifts[j] = max(0, 1-dots[neighbours.Start[j]+link]/(length*theirs.lengths[j]))
			}
		}
		cost += d.weights.smooth * strength * simd.Sum(drifts)
		link++
	})
	return cost
}

// accept makes the last try the topics of period t.
func (d *descent[T]) accept(space *workspace[T], t int) {
	own, s, drifts := &d.topics[t], d.slices[t], space.drifts
	*own, space.trial = space.trial, *own
	d.links.each(t, func(other int, _ float64) { drifts = drifts[copy(d.drifts(t, other), drifts):] })
	const leeway = 16 // keeps the stored numbers far from the limits of single precision
	if slices.Max(own.lengths) > leeway || slices.Min(own.lengths) < 1.0/leeway {
		d.h.divide(own.slot, own.lengths)
		linalg.ScaleColumns(s.w, own.lengths, s.threads)
		d.measure(space, t)
		d.take(space, t, s)
	}
}
