package classic

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// newton finds one row's weights under a beta divergence. Each step solves a
// quadratic model exactly, on the topics that are in use or want to be.
type newton struct {
	*Topics
	penalty RowPenalty

	// The row: the cells that must be visited, and the loss that is linear in the weights.
	cells   sparse.Matrix[float64]
	linear  []float64
	rowBeta float64
	guard   float64 // added to each fitted value

	w, gradient    simd.Matrix[float64] // one row each
	y, slope, bend []float64            // per cell: its fitted value, and two derivatives of its loss
	loss           float64              // up to a constant; not kept under KL
	from, to       []float64            // the ends of a step
	active         []int
	picked, square simd.Matrix[float64]
	point          []float64
	exact          linalg.NNLS
	denseIndex     []int32
	denseValue     []float64
}

func (t *Topics) newtonSolver(d Data, penalty RowPenalty) func(worker int) blockSolver {
	return func(int) blockSolver {
		k := t.h.Cols
		n := &newton{
			Topics: t, penalty: penalty, cells: sparse.Matrix[float64]{Rows: 1, Cols: t.h.Rows, Start: make([]int, 2)},
			linear: make([]float64, k), from: make([]float64, k), to: make([]float64, k), point: make([]float64, k),
			w: simd.NewMatrix[float64](1, k), gradient: simd.NewMatrix[float64](1, k),
			picked: simd.NewMatrix[float64](64, k+1), square: simd.NewMatrix[float64](k+1, k),
		}
		return func(first int, w simd.Matrix[float64]) {
			for i := range w.Rows {
				n.solveRow(d, first+i, w.Row(i))
			}
		}
	}
}

func (n *newton) solveRow(d Data, i int, w []float64) {
	index, value := d.X.Row(i)
	skip, total := d.missingIn(i), simd.Sum(value)
	if total == 0 {
		clear(w)
		return
	}
	n.guard = 1e-12 * slices.Min(value)
	copy(n.w.Data, w)
	n.setCells(index, value, KL)
	copy(n.linear, n.moments.Sums)
	for _, j := range skip {
		floats.AddScaled(n.linear, missingWeight-1, n.h.Row(int(j)))
	}
	// Under the other losses the result can depend on the guess, so theirs is always the KL solution from scratch.
	if n.beta != KL || simd.Sum(w) == 0 {
		n.guess(total)
	}
	n.descend()
	if n.beta != KL {
		n.denseIndex, n.denseValue = complement(n.denseIndex[:0], skip, n.h.Rows), n.denseValue[:0]
		for _, j := range n.denseIndex {
			x := 0.0
			if len(index) > 0 && index[0] == j {
				x, index, value = value[0], index[1:], value[1:]
			}
			n.denseValue = append(n.denseValue, x)
		}
		n.setCells(n.denseIndex, n.denseValue, n.beta)
		clear(n.linear)
		n.descend()
	}
	copy(w, n.w.Data)
}

func (n *newton) setCells(index []int32, value []float64, beta float64) {
	n.cells.Index, n.cells.Value, n.cells.Start[1], n.rowBeta = index, value, len(index), beta
	n.slope, n.bend = slices.Grow(n.slope[:0], len(index))[:len(index)], slices.Grow(n.bend[:0], len(index))[:len(index)]
}

// guess spreads the row evenly over the topics, and makes some multiplicative
// updates, which cost far less than Newton steps and do as well this far out.
func (n *newton) guess(total float64) {
	w := n.w.Row(0)
	for j := range w {
		w[j] = 0
		if n.linear[j] > 0 {
			w[j] = total / float64(len(w)) / n.linear[j]
		}
	}
	for range 8 {
		n.differentiate()
		for j, linear := range n.linear {
			if cost := linear + n.penaltySlope(j); cost > 0 {
				w[j] *= max(0, 1-n.gradient.Data[j]/cost)
			}
		}
	}
}

// penaltySlope is zero while a KL guess is being made for another loss, whose penalty has other units.
func (n *newton) penaltySlope(j int) float64 {
	if n.rowBeta != n.beta {
		return 0
	}
	return n.penalty.L1[j] + n.penalty.Ridge[j]*n.w.Data[j]
}

// differentiate computes the derivatives at w. Under KL the zeros and the terms in y are in linear.
func (n *newton) differentiate() {
	n.y, n.loss = simd.Dots(n.y, &n.cells, 0, n.w, n.h), 0
	beta, slope, bend, y := n.rowBeta, n.slope[:len(n.y)], n.bend[:len(n.y)], n.y
	for p, x := range n.cells.Value[:len(y)] {
		y[p] += n.guard
		inverse := 1 / y[p]
		if beta == KL {
			slope[p], bend[p] = -x*inverse, x*inverse*inverse
			continue
		}
		power := simd.Pow(y[p], beta-1)
		slope[p] = power * (1 - x*inverse)
		if x > 0 {
			bend[p] = power * inverse * max(beta-1-(beta-2)*x*inverse, 0.1*min(x*inverse, 1))
		} else {
			// Below beta 2 the true curvature is infinite at zero, and would pin weights there.
			bend[p] = power * max(beta-1, 0) / (y[p] + 1e6*n.guard)
		}
		if beta == ItakuraSaito {
			n.loss += x*inverse + math.Log(y[p])
		} else {
			n.loss += power * (y[p]/beta - x/(beta-1))
		}
	}
	simd.GatherValues(simd.Replace, n.gradient, &n.cells, 0, slope, n.h)
	for j, linear := range n.linear {
		n.gradient.Data[j] += linear + n.penaltySlope(j)
		n.loss += n.w.Data[j] * (n.penalty.L1[j] + n.penalty.Ridge[j]*n.w.Data[j]/2)
	}
}

func (n *newton) descend() {
	const maxSteps = 100
	settled := 1e-6
	if n.rowBeta == KL {
		settled = 1e-4 // the model is exact, so the step after this one would be about its square
	}
	w, narrow := n.w.Row(0), n.rowBeta == KL
	clear(n.to)
	n.differentiate()
	for range maxSteps {
		copy(n.from, w)
		leftOut := n.chooseActive(narrow)
		n.aim()
		if within(n.from, n.to, settled) {
			copy(w, n.to)
			return
		}
		if !n.search() {
			if !leftOut {
				return
			}
			narrow = false
			n.differentiate()
		}
	}
}

// minorShare is the share of a row's weight below which a topic is likely to end at zero.
const minorShare = 0.01

// chooseActive picks the topics of the quadratic model; the step sends the others to zero. Multiplicative
// updates leave every weight positive, so if narrow, it also leaves out the minor ones that are plainly falling.
func (n *newton) chooseActive(narrow bool) (leftOut bool) {
	w, gradient := n.w.Row(0), n.gradient.Row(0)
	minor := minorShare * simd.Sum(w)
	n.active = n.active[:0]
	for j, weight := range w {
		switch {
		case narrow && weight > 0 && weight < minor && n.to[j] == 0 && gradient[j] > 0.1*n.linear[j]:
			leftOut = true
		case gradient[j] < 0 || weight > 0:
			n.active = append(n.active, j)
		}
	}
	return leftOut
}

// aim sets to at the minimum of the quadratic model.
func (n *newton) aim() {
	w, size := n.w.Row(0), len(n.active)
	// With A the active topics' terms, each scaled by the root of its cell's curvature, and the
	// fitted values scaled alike as one more column, one product gives the Hessian and its pull.
	square := simd.Matrix[float64]{Rows: size + 1, Cols: size, Stride: simd.Pad(size), Data: n.square.Data}
	picked := simd.Matrix[float64]{Cols: size + 1, Stride: simd.Pad(size + 1), Data: n.picked.Data}
	for lo, mode := 0, simd.Replace; lo < len(n.bend); lo, mode = lo+n.picked.Rows, simd.Add {
		picked.Rows = min(n.picked.Rows, len(n.bend)-lo)
		for r := range picked.Rows {
			root, term, row := math.Sqrt(n.bend[lo+r]), n.h.Row(int(n.cells.Index[lo+r])), picked.Row(r)
			row[size] = root * (n.y[lo+r] - n.guard)
			for c, j := range n.active {
				row[c] = root * term[j]
			}
		}
		simd.MultiplyTransposed(mode, square, picked, picked.Columns(0, size))
	}
	// Solve for the weights over their sum, with the curvature near one, as NNLS expects.
	unit, bend := simd.Sum(w), 0.0
	point, target := n.point[:size], square.Row(size)
	for c, j := range n.active {
		if n.rowBeta == n.beta {
			square.Row(c)[c] += n.penalty.Ridge[j]
			target[c] += n.penalty.Ridge[j] * w[j]
		}
		bend, target[c] = max(bend, square.Row(c)[c]), (target[c]-n.gradient.Data[j])/unit
		// NNLS adds a topic far more cheaply than it drops one, so it starts from few.
		if point[c] = w[j] / unit; point[c] < minorShare && n.to[j] == 0 {
			point[c] = 0
		}
	}
	clear(n.to)
	if unit > 0 && bend > 0 {
		floats.Scale(1/bend, square.Data[:square.Rows*square.Stride])
		n.exact.Solve(point, square.Data, square.Stride, target)
		for c, j := range n.active {
			n.to[j] = point[c] * unit
		}
	}
}

// search moves w towards to, as far as lowers the loss. KL is convex, so there it
// can go by slopes, which need no logarithms: it stops short of where the loss rises fast.
func (n *newton) search() bool {
	w := n.w.Row(0)
	slopeAlong := func() (slope float64) {
		for j, g := range n.gradient.Row(0) {
			slope += g * (n.to[j] - n.from[j])
		}
		return slope
	}
	first, loss := slopeAlong(), n.loss
	for step := 1.0; first < 0 && step > 1e-9; step *= 0.6 {
		for j := range w {
			w[j] = n.from[j] + step*(n.to[j]-n.from[j])
		}
		n.differentiate()
		if n.rowBeta == KL && slopeAlong() <= -0.5*first || n.rowBeta != KL && n.loss <= loss+1e-4*step*first {
			return true
		}
	}
	copy(w, n.from)
	return false
}
