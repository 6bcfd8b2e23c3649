package dataset

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/sparse"
)

// Matrix is a labelled sparse matrix of non-negative numbers, in which NaN
// marks a missing cell. It is a [mat.Matrix]. It never changes once built, so
// it is safe for concurrent use.
type Matrix struct {
	cells  *sparse.Matrix[float64]
	labels Labels
	recipe Recipe
	// unpruned says that every term of the texts has a column, so they need no second tokenizing.
	unpruned bool
	remarks  remarks
}

// remarks are what a reader has to tell besides the matrix.
type remarks struct{ notes, warnings, files []string }

// Dims returns the number of documents and of terms.
func (m *Matrix) Dims() (rows, cols int) { return m.cells.Rows, m.cells.Cols }

// At returns one cell, counting from 0. Like any gonum matrix, it panics outside the matrix.
func (m *Matrix) At(i, j int) float64 {
	if i < 0 || i >= m.cells.Rows || j < 0 || j >= m.cells.Cols {
		panic(mat.ErrIndexOutOfRange)
	}
	return m.cells.At(i, j)
}

// T returns a transposed view, without labels.
func (m *Matrix) T() mat.Matrix { return mat.Transpose{Matrix: m} }

// NonZeros counts the cells above zero.
func (m *Matrix) NonZeros() int { return len(m.cells.Value) - m.Missing() }

// Missing counts the missing cells.
func (m *Matrix) Missing() int { return sparse.CountMissing(m.cells) }

// IsBinary reports whether every cell is 0, 1 or missing.
func (m *Matrix) IsBinary() bool {
	return !slices.ContainsFunc(m.cells.Value, func(v float64) bool { return v != 1 && !math.IsNaN(v) })
}

// IsCounts reports whether every cell is a whole number or missing.
func (m *Matrix) IsCounts() bool {
	return !slices.ContainsFunc(m.cells.Value, func(v float64) bool { return v > math.Floor(v) })
}

// CSR returns the compressed sparse rows: row i holds the entries start[i] to
// start[i+1], by rising column, with no zeros. The slices are shared: do not change them.
func (m *Matrix) CSR() (start []int, index []int32, value []float64) {
	return m.cells.Start, m.cells.Index, m.cells.Value
}

// Labels returns what is known of the rows and columns. Its slices are shared: do not change them.
func (m *Matrix) Labels() Labels { return m.labels }

// Recipe returns how the cells were made, so that new input can be treated alike.
func (m *Matrix) Recipe() Recipe { return m.recipe }

// Notes lists each choice that was made while reading, with the flag that changes it.
func (m *Matrix) Notes() []string { return slices.Clone(m.remarks.notes) }

// Warnings lists what looked wrong while reading, each with its remedy.
func (m *Matrix) Warnings() []string { return slices.Clone(m.remarks.warnings) }

// Files lists the path of every file that was read, label files and word lists included.
func (m *Matrix) Files() []string { return slices.Clone(m.remarks.files) }

// Rows returns the given rows, counted from 0, with their labels. A row may
// repeat. It panics on a row outside the matrix.
func (m *Matrix) Rows(rows []int) *Matrix {
	out := *m
	out.cells, out.labels = m.cells.Select(rows), m.labels.Rows(rows)
	return &out
}
