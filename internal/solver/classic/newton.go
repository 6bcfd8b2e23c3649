package classic

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// newton finds one row's weights under a beta divergence. Each step solves a
// quadratic model exactly, on the topics that are in use or want to be.
type newton struct {
	*Topics
	penalty RowPenalty

	// The row.
	stored, zeros cellSet   // the second spans every column, and is not used under KL
	values        []float64 // of the stored cells
	isZero        []float64 // one, or zero for a column that is stored or missing
	hasZeros      bool
	linear        []float64 // the loss that is linear in the weights
	rowBeta       float64
	convexified   bool // the model leaves out negative curvature

	w, gradient []float64
	loss        float64   // up to a constant; not kept under KL
	from, to    []float64 // the ends of a step
	active      []int32

	used, everyTopic, pairs       sparse.Matrix[float64] // the weights that are not zero, and two lists of products
	products, bent, square, point []float64
	constants                     simd.Constants[float64]
	exact                         linalg.NNLS
}

func (t *Topics) newtonSolver(d Data, penalty RowPenalty) func(worker int) blockSolver {
	k := t.h.Cols
	var everyTerm simd.Matrix[float64]
	if t.beta > 0 && t.beta != KL {
		everyTerm = simd.NewMatrix[float64](k, t.h.Rows)
		simd.Transpose(everyTerm, t.h)
	}
	return func(int) blockSolver {
		perTopic := func() []float64 { return make([]float64, k) }
		n := &newton{
			Topics: t, penalty: penalty, zeros: cellSet{terms: everyTerm}, isZero: make([]float64, everyTerm.Cols),
			linear: perTopic(), w: perTopic(), gradient: perTopic(), from: perTopic(), to: perTopic(), point: perTopic(),
			used:       sparse.Matrix[float64]{Rows: 1, Cols: k, Start: make([]int, 2)},
			everyTopic: sparse.Matrix[float64]{Rows: 1, Cols: k, Start: []int{0, k}, Index: complement(nil, nil, k)},
			bent:       make([]float64, (k+1)*cellRun), square: make([]float64, (k+1)*k),
		}
		n.zeros.resize()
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
	n.values, n.stored.guard = value, 1e-12*slices.Min(value)
	n.stored.pick(n.h, index)
	copy(n.w, w)
	// Where the loss is not convex the result can depend on the guess, so that is always the KL solution from scratch.
	fromScratch := !isConvex(n.beta) || simd.Sum(w) == 0
	if fromScratch || n.beta == KL {
		n.rowBeta, n.hasZeros = KL, false
		copy(n.linear, n.moments.Sums)
		for _, j := range skip {
			floats.AddScaled(n.linear, missingWeight-1, n.h.Row(int(j)))
		}
		if fromScratch {
			n.guess(total)
		}
		n.rescale(len(w) / 16) // A Newton step costs the square of the topics in use, which these thin out.
		n.descend()
	}
	if n.beta != KL {
		n.rowBeta = n.beta
		n.markZeros(index, skip)
		clear(n.linear)
		n.descend()
	}
	copy(w, n.w)
}

func isConvex(beta float64) bool { return beta >= KL && beta <= Frobenius }

func (n *newton) markZeros(stored, missing []int32) {
	if n.hasZeros = len(stored)+len(missing) < len(n.isZero); !n.hasZeros {
		return
	}
	// Between beta 1 and 2 a zero's curvature is infinite at y = 0, and a wider guard keeps steps from circling there.
	if n.zeros.guard = n.stored.guard; n.beta > KL {
		n.zeros.guard *= 1e5 * float64(len(stored)) / float64(len(n.isZero))
	}
	for j := range n.isZero {
		n.isZero[j] = 1
	}
	for _, index := range [][]int32{stored, missing} {
		for _, j := range index {
			n.isZero[j] = 0
		}
	}
}

// guess spreads the row evenly over the topics, and makes some multiplicative
// updates, which cost far less than Newton steps and do as well this far out.
func (n *newton) guess(total float64) {
	w := n.w
	for j := range w {
		w[j] = 0
		if n.linear[j] > 0 {
			w[j] = total / float64(len(w)) / n.linear[j]
		}
	}
	n.rescale(8)
}

// rescale makes multiplicative updates under KL.
func (n *newton) rescale(steps int) {
	w := n.w
	for range steps {
		n.differentiate()
		for j, linear := range n.linear {
			if cost := linear + n.penaltySlope(j); cost > 0 {
				w[j] *= max(0, 1-n.gradient[j]/cost)
			}
		}
	}
}

// penaltySlope is zero while a KL guess is being made for another loss, whose penalty has other units.
func (n *newton) penaltySlope(j int) float64 {
	if n.rowBeta != n.beta {
		return 0
	}
	return n.penalty.L1[j] + n.penalty.Ridge[j]*n.w[j]
}

// differentiate computes the loss and the derivatives at w.
func (n *newton) differentiate() {
	used := &n.used
	used.Index, used.Value, n.loss = used.Index[:0], used.Value[:0], 0
	for j, w := range n.w {
		n.gradient[j] = n.linear[j] + n.penaltySlope(j)
		if w > 0 {
			used.Index, used.Value = append(used.Index, int32(j)), append(used.Value, w)
			n.loss += w * (n.penalty.L1[j] + n.penalty.Ridge[j]*w/2)
		}
	}
	if used.Start[1] = len(used.Index); n.rowBeta == KL {
		n.addSlopes(&n.stored, n.deriveKL)
	} else {
		n.addSlopes(&n.stored, n.derivePositive)
	}
	if n.hasZeros {
		n.addSlopes(&n.zeros, n.deriveZeros)
	}
}

func (n *newton) descend() {
	const maxSteps = 100
	settled := 1e-6
	if n.rowBeta != n.beta {
		settled = 1e-2 // this is only a guess
	} else if n.beta == KL {
		settled = 1e-4 // the model is exact, so the step after this one would be about its square
	}
	narrow := n.rowBeta == KL
	// A convexified model converges only linearly, so the true one takes over once steps are short.
	n.convexified = !isConvex(n.rowBeta)
	short := 0.1
	clear(n.to)
	n.differentiate()
	for range maxSteps {
		copy(n.from, n.w)
		leftOut := n.chooseActive(narrow)
		if !n.aim() {
			n.convexified, short = true, short/10
			n.differentiate()
			continue
		}
		n.convexified = n.convexified && !within(n.from, n.to, short)
		if within(n.from, n.to, settled) && !n.climbing() {
			copy(n.w, n.to)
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

// climbing reports whether a weight is growing by a factor. Near zero the curvature can be
// so great that a long way up starts with steps too short to count.
func (n *newton) climbing() bool {
	for j, to := range n.to {
		if to > 1.25*n.from[j] {
			return true
		}
	}
	return false
}

// minorShare is the share of a row's weight below which a topic is likely to end at zero.
const minorShare = 0.01

// chooseActive picks the topics of the quadratic model; the step sends the others to zero. Multiplicative
// updates leave every weight positive, so if narrow, it also leaves out the minor ones that are plainly falling.
func (n *newton) chooseActive(narrow bool) (leftOut bool) {
	w, gradient := n.w, n.gradient
	minor := minorShare * simd.Sum(w)
	n.active = n.active[:0]
	for j, weight := range w {
		switch {
		case narrow && weight > 0 && weight < minor && n.to[j] == 0 && gradient[j] > 0.1*n.linear[j]:
			leftOut = true
		case gradient[j] < 0 || weight > 0:
			n.active = append(n.active, int32(j))
		}
	}
	return leftOut
}

// aim sets to at the minimum of the quadratic model, and reports whether that has one.
func (n *newton) aim() bool {
	w, size := n.w, len(n.active)
	square := simd.Matrix[float64]{Rows: size + 1, Cols: size, Stride: size, Data: n.square[:(size+1)*size]}
	clear(square.Data)
	n.setPairs()
	if n.addCurvature(square, &n.stored); n.zerosBend() {
		n.addCurvature(square, &n.zeros)
	}
	for r := range size {
		for c, v := range square.Row(r)[:r] {
			square.Data[c*size+r] = v
		}
	}
	// Solve for the weights over their sum, with the curvature near one, as NNLS expects.
	unit, bend := cmp.Or(simd.Sum(w), 1), 0.0
	point, target := n.point[:size], square.Row(size)
	for c, j := range n.active {
		if n.rowBeta == n.beta {
			square.Row(c)[c] += n.penalty.Ridge[j]
			target[c] += n.penalty.Ridge[j] * w[j]
		}
		bend, target[c] = max(bend, square.Row(c)[c]), (target[c]-n.gradient[j])/unit
		// NNLS adds a topic far more cheaply than it drops one, so it starts from few.
		if point[c] = w[j] / unit; point[c] < minorShare && n.to[j] == 0 {
			point[c] = 0
		}
	}
	if !isConvex(n.rowBeta) && !n.convexified && size > 0 {
		spare := blas64.Symmetric{Uplo: blas.Upper, N: size, Stride: size, Data: append(n.bent[:0], square.Data...)}
		if _, positive := lapack64.Potrf(spare); !positive {
			return false
		}
	}
	clear(n.to)
	if bend > 0 {
		floats.Scale(1/bend, square.Data)
		n.exact.Solve(point, square.Data, square.Stride, target)
		for c, j := range n.active {
			n.to[j] = point[c] * unit
		}
	}
	return true
}

// search moves w towards to, as far as lowers the loss. KL is convex, so there it
// can go by slopes, which need no logarithms: it stops short of where the loss rises fast.
func (n *newton) search() bool {
	w := n.w
	slopeAlong := func() (slope float64) {
		for j, g := range n.gradient {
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
		if n.rowBeta == KL && slopeAlong() <= -0.5*first || n.rowBeta != KL && n.loss <= loss+1e-4*step*first+1e-14*math.Abs(loss) {
			return true
		}
	}
	copy(w, n.from)
	return false
}
