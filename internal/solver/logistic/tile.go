package logistic

import (
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// tile is a worker's room for the cells where a block of rows meets a block of
// columns. The rows of X run along the vector lanes, which never mix: what a
// row gets does not depend on its neighbours.
type tile[T simd.Float] struct {
	cells, variances simd.Matrix[T] // a row per column of X
	transposed       simd.Matrix[T]
	losses           [side]T // of each row of X
	ones             []uint16
	minusOne         simd.Constants[T]
	zeros            []T
}

func newTile[T simd.Float]() *tile[T] {
	room := func() simd.Matrix[T] { return simd.NewMatrix[T](side, side) }
	return &tile[T]{cells: room(), variances: room(), transposed: room(), zeros: room().Data, minusOne: simd.Constants[T]{-1}}
}

// absent is a logit at which a zero has no loss and no gradient.
const absent = -1e30

// setLogits multiplies a block of W by the first cols columns of a block of H.
func (t *tile[T]) setLogits(w, h simd.Matrix[T], cols int) {
	t.cells.Rows, t.variances.Rows, h.Cols = cols, cols, cols
	simd.MultiplyTransposed(simd.Replace, t.cells, h, w)
}

// setErrors turns the logits into |P - X|, and sets the losses. A one has the
// loss of a zero with the opposite logit, so no large terms have to cancel.
func (t *tile[T]) setErrors(ones, missing []uint16) {
	cells := t.cells.Data
	for _, at := range missing {
		cells[at] = absent
	}
	t.ones = ones
	t.flipOnes()
	simd.Logistic(t.losses[:], t.cells)
}

// flipOnes changes the sign of the cells where X is one. After setErrors that gives P - X.
func (t *tile[T]) flipOnes() {
	cells := t.cells.Data
	for _, at := range t.ones {
		cells[at] = -cells[at]
	}
}

// setVariances computes P (1 - P) from the errors.
func (t *tile[T]) setVariances() {
	errors := t.cells.Data[:t.cells.Rows*side]
	simd.Advance(t.variances.Data[:len(errors)], errors, errors, errors, t.zeros, &t.minusOne)
}

// timesColumns puts h times cells in dst, a block of W. It leaves out the last row of each.
func timesColumns[T simd.Float](mode simd.Mode, dst, h, cells simd.Matrix[T]) {
	dst.Rows, h.Rows, h.Cols = dst.Rows-1, h.Rows-1, cells.Rows
	simd.Multiply(mode, dst, h, cells)
}

// timesRows puts w times the transpose of cells in dst, a block of H. It may spoil dst's padding.
func (t *tile[T]) timesRows(mode simd.Mode, dst, w, cells simd.Matrix[T]) {
	cells.Rows = simd.Pad(cells.Rows)
	t.transposed.Cols, dst.Cols = cells.Rows, cells.Rows
	simd.Transpose(t.transposed, cells)
	simd.Multiply(mode, dst, w, t.transposed)
}

// modeOf replaces on the first of several visits, and adds on the others.
func modeOf(first bool) simd.Mode {
	if first {
		return simd.Replace
	}
	return simd.Add
}

// perWorker holds a value for each worker, made on its first use.
type perWorker[V any] struct {
	values []*V
	create func() *V
}

func (p *perWorker[V]) of(worker int) *V {
	if p.values[worker] == nil {
		p.values[worker] = p.create()
	}
	return p.values[worker]
}

func newPerWorker[V any](threads int, create func() *V) perWorker[V] {
	return perWorker[V]{make([]*V, parallel.Threads(threads)), create}
}
