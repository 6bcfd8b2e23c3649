package temporal

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// store holds several values of H, each in a slot. A slot is a run of blocks,
// and a block has a row for each topic and simd.BlockRows terms. That is the
// layout that simd.Sweep takes, and it lets an update read memory in order.
type store[T simd.Float] struct {
	cells            simd.Matrix[T]
	k, terms, blocks int
}

func newStore[T simd.Float](slots, k, terms int) store[T] {
	width := simd.BlockRows[T]()
	blocks := (terms + width - 1) / width
	return store[T]{simd.NewMatrix[T](slots*blocks*k+simd.GramSlack, width), k, terms, blocks}
}

// firstRow returns the row of cells at which a slot begins.
func (s *store[T]) firstRow(slot int) int { return slot * s.blocks * s.k }

func (s *store[T]) slot(slot int) []T {
	return s.cells.Slice(s.firstRow(slot), s.firstRow(slot+1)).Data
}

// from returns cells, shifted so that each slot begins with its block of the given number.
func (s *store[T]) from(number int) simd.Matrix[T] {
	return s.cells.Slice(number*s.k, s.cells.Rows)
}

// block returns one block of a slot. Past the last term it holds zeros.
func (s *store[T]) block(slot, number int) simd.Matrix[T] {
	first := s.firstRow(slot) + number*s.k
	return s.cells.Slice(first, first+s.k)
}

// eachBlock visits the blocks of a slot, without what lies past the last term.
func (s *store[T]) eachBlock(slot int, visit func(block simd.Matrix[T], lo, hi int)) {
	for lo := 0; lo < s.terms; lo += s.cells.Cols {
		hi := min(s.terms, lo+s.cells.Cols)
		visit(s.block(slot, lo/s.cells.Cols).Columns(0, hi-lo), lo, hi)
	}
}

func (s *store[T]) set(slot int, h *mat.Dense) {
	s.eachBlock(slot, func(block simd.Matrix[T], lo, hi int) { linalg.ConvertInto(block, linalg.View(h).Columns(lo, hi), 1) })
}

// unit returns a slot's topics at unit length, in double precision.
func (s *store[T]) unit(slot int) *mat.Dense {
	h := mat.NewDense(s.k, s.terms, nil)
	s.eachBlock(slot, func(block simd.Matrix[T], lo, hi int) { linalg.ConvertInto(linalg.View(h).Columns(lo, hi), block, 1) })
	normalizeRows(h)
	return h
}

// divide divides each of a slot's topics by its number.
func (s *store[T]) divide(slot int, divisors []float64) {
	s.eachBlock(slot, func(block simd.Matrix[T], _, _ int) {
		for j, divisor := range divisors {
			linalg.ConvertInto(block.Slice(j, j+1), block.Slice(j, j+1), 1/divisor)
		}
	})
}

// normalizeRows brings every row that is not zero to unit length, and returns the lengths they had.
func normalizeRows(h *mat.Dense) (lengths []float64) {
	lengths = make([]float64, h.RawMatrix().Rows)
	for j := range lengths {
		row := h.RawRowView(j)
		if lengths[j] = math.Sqrt(simd.Dot(row, row)); lengths[j] > 0 {
			floats.Scale(1/lengths[j], row)
		}
	}
	return lengths
}

// mixer builds a sparse matrix, row by row, whose product with a store's cells mixes their rows.
type mixer[T simd.Float] struct{ sparse.Matrix[T] }

func (m *mixer[T]) reset() *mixer[T] {
	m.Matrix = sparse.Matrix[T]{Start: append(m.Start[:0], 0), Index: m.Index[:0], Value: m.Value[:0]}
	return m
}

func (m *mixer[T]) add(row int, weight float64) {
	m.Index, m.Value, m.Cols = append(m.Index, int32(row)), append(m.Value, T(weight)), max(m.Cols, row+1)
}

func (m *mixer[T]) endRow() { m.Rows, m.Start = m.Rows+1, append(m.Start, len(m.Index)) }
