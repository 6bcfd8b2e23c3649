package classic

import (
	"math"
	"slices"

	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// cellRun is how many cells are taken at a time, so that their terms stay in cache.
const cellRun = 384

// Patterns for the element-wise kernels.
var (
	runOfZeros = make([]float64, cellRun)
	runOfOnes  = slices.Repeat([]float64{1}, cellRun)
	unbounded  = slices.Repeat([]float64{math.Inf(-1)}, cellRun)
)

// cellSet is some cells of a row. They run along the vector lanes, so a topic that is not in use costs nothing.
type cellSet struct {
	terms          simd.Matrix[float64] // their columns of H
	y, slope, bend []float64            // per cell: its fitted value, and two derivatives of its loss
	guard          float64              // added to each fitted value
}

// resize makes room for the cells of c.terms.
func (c *cellSet) resize() {
	n := c.terms.Cols
	for _, v := range []*[]float64{&c.y, &c.slope, &c.bend} {
		*v = slices.Grow((*v)[:0], simd.Pad(n))[:simd.Pad(n)]
		clear((*v)[n:])
	}
}

// pick makes c the cells of the given terms, which are rows of h.
func (c *cellSet) pick(h simd.Matrix[float64], index []int32) {
	stride := simd.Pad(len(index))
	data := slices.Grow(c.terms.Data[:0], h.Cols*stride)[:h.Cols*stride]
	for p, j := range index {
		for t, v := range h.Data[int(j)*h.Stride:][:h.Cols] {
			data[t*stride+p] = v
		}
	}
	c.terms = simd.Matrix[float64]{Rows: h.Cols, Cols: len(index), Stride: stride, Data: data}
	c.resize()
}

func asRow(v []float64, lo, hi int) simd.Matrix[float64] {
	return simd.Matrix[float64]{Rows: 1, Cols: hi - lo, Stride: simd.Pad(hi - lo), Data: v[lo:]}
}

// addSlopes adds the cells of c to the loss and the gradient. derive turns a run of fitted values into derivatives, and returns its loss.
func (n *newton) addSlopes(c *cellSet, derive func(lo int, y, slope, bend []float64) float64) {
	for lo := 0; lo < c.terms.Cols; lo += cellRun {
		hi := min(lo+cellRun, c.terms.Cols)
		terms, y := c.terms.Columns(lo, hi), c.y[lo:hi]
		simd.Gather(simd.Replace, asRow(c.y, lo, hi), &n.used, 0, terms)
		n.shift(y, y, c.guard, runOfOnes)
		n.loss += derive(lo, y, c.slope[lo:hi], c.bend[lo:hi])
		n.products = simd.Dots(n.products, &n.everyTopic, 0, asRow(c.slope, lo, hi), terms)
		for j, g := range n.products {
			n.gradient[j] += g
		}
	}
}

// shift sets dst = x + by y.
func (n *newton) shift(dst, x []float64, by float64, y []float64) {
	n.constants[0] = by
	simd.Advance(dst, x, y, runOfOnes, unbounded, &n.constants)
}

// power sets dst = y^(beta-1).
func (n *newton) power(dst, y []float64) {
	n.constants = simd.Constants[float64]{1e-300, n.beta - 1}
	simd.Power(dst, y, &n.constants)
}

// deriveKL leaves the zeros and the terms in y to linear, and keeps no loss.
func (n *newton) deriveKL(lo int, y, slope, bend []float64) float64 {
	for p, x := range n.values[lo:][:len(y)] {
		inverse := 1 / y[p]
		slope[p], bend[p] = -x*inverse, x*inverse*inverse
	}
	return 0
}

func (n *newton) derivePositive(lo int, y, slope, bend []float64) (loss float64) {
	beta, values := n.beta, n.values[lo:][:len(y)]
	if n.power(slope, y); beta == ItakuraSaito {
		loss = simd.Dot(slope, values) + simd.SumLog(runOfOnes[:len(y)], y)
	} else {
		loss = simd.Dot(slope, y)/beta - simd.Dot(slope, values)/(beta-1)
	}
	for p, x := range values {
		inverse := 1 / y[p]
		power, ratio := slope[p], x*inverse
		curvature := beta - 1 - (beta-2)*ratio
		if n.convexified {
			curvature = max(curvature, 0.1*min(ratio, 1))
		}
		slope[p], bend[p] = power*(1-ratio), power*inverse*curvature
	}
	return loss
}

// zerosBend reports whether the model counts the zeros' curvature, which is negative below beta 1.
func (n *newton) zerosBend() bool { return n.hasZeros && (n.beta > KL || !n.convexified) }

func (n *newton) deriveZeros(lo int, y, slope, bend []float64) float64 {
	n.power(slope, y)
	simd.MultiplyAbove(slope, slope, n.isZero[lo:], unbounded)
	if n.zerosBend() {
		copy(bend, y)
		n.constants[0] = 0
		simd.Ratio(bend, slope, &n.constants)
		n.shift(bend, runOfZeros, n.beta-1, bend)
	}
	return simd.Dot(slope, y) / n.beta
}

// setPairs lists what addCurvature needs: each active topic with those up to it, and then the fitted values with all.
func (n *newton) setPairs() {
	pairs, size := &n.pairs, len(n.active)
	*pairs = sparse.Matrix[float64]{Rows: size + 1, Cols: n.h.Cols, Start: append(pairs.Start[:0], 0), Index: pairs.Index[:0]}
	for r := range size + 1 {
		pairs.Index = append(pairs.Index, n.active[:min(r+1, size)]...)
		pairs.Start = append(pairs.Start, len(pairs.Index))
	}
}

// addCurvature adds the cells of c to the lower triangle of the Hessian on the
// active topics, and to one more row of square, which is the Hessian times the weights.
func (n *newton) addCurvature(square simd.Matrix[float64], c *cellSet) {
	size := len(n.active)
	for lo := 0; lo < c.terms.Cols; lo += cellRun {
		hi := min(lo+cellRun, c.terms.Cols)
		width := simd.Pad(hi - lo)
		bent := simd.Matrix[float64]{Rows: size + 1, Cols: width, Stride: width, Data: n.bent}
		terms := c.terms.Columns(lo, lo+width)
		for r, j := range n.active {
			simd.MultiplyAbove(bent.Row(r), terms.Row(int(j)), c.bend[lo:], unbounded)
		}
		n.shift(bent.Row(size), c.y[lo:], -c.guard, runOfOnes)
		simd.MultiplyAbove(bent.Row(size), bent.Row(size), c.bend[lo:], unbounded)
		n.products = simd.Dots(n.products, &n.pairs, 0, bent, terms)
		for r := range bent.Rows {
			row := square.Row(r)
			for c, product := range n.products[n.pairs.Start[r]:n.pairs.Start[r+1]] {
				row[c] += product
			}
		}
	}
}
