// Package sparse holds the compressed sparse row matrix that every layer shares.
package sparse

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nmfkit/nmfkit/internal/parallel"
)

// Float is a precision that the numerics run in.
type Float interface{ float32 | float64 }

// Matrix is a matrix in compressed sparse row form. Row i holds the entries
// Start[i] to Start[i+1], by rising column. A NaN value marks a missing cell.
// Matrices share their slices, so treat them as read-only.
type Matrix[T Float] struct {
	Rows, Cols int
	Start      []int
	Index      []int32
	Value      []T
}

// Row returns the columns and values stored in row i.
func (m *Matrix[T]) Row(i int) ([]int32, []T) {
	lo, hi := m.Start[i], m.Start[i+1]
	return m.Index[lo:hi], m.Value[lo:hi]
}

// At returns the value of one cell.
func (m *Matrix[T]) At(i, j int) T {
	index, value := m.Row(i)
	if p, found := slices.BinarySearch(index, int32(j)); found {
		return value[p]
	}
	return 0
}

// Select returns the given rows, in that order. A row may repeat.
func (m *Matrix[T]) Select(rows []int) *Matrix[T] {
	out := &Matrix[T]{Rows: len(rows), Cols: m.Cols, Start: make([]int, len(rows)+1)}
	for r, i := range rows {
		out.Start[r+1] = out.Start[r] + m.Start[i+1] - m.Start[i]
	}
	out.Index, out.Value = make([]int32, out.Start[len(rows)]), make([]T, out.Start[len(rows)])
	for r, i := range rows {
		index, value := m.Row(i)
		copy(out.Index[out.Start[r]:], index)
		copy(out.Value[out.Start[r]:], value)
	}
	return out
}

// Scaled returns m times factor in precision T. It shares m's pattern.
func Scaled[T, S Float](m *Matrix[S], factor float64, threads int) *Matrix[T] {
	value := make([]T, len(m.Value))
	parallel.Ranges(threads, len(value), 1<<16, func(_, lo, hi int) { Scale(value[lo:hi], m.Value[lo:hi], factor) })
	return &Matrix[T]{Rows: m.Rows, Cols: m.Cols, Start: m.Start, Index: m.Index, Value: value}
}

// Scale sets dst to src times factor.
func Scale[T, S Float](dst []T, src []S, factor float64) {
	for p, v := range src[:len(dst)] {
		dst[p] = T(float64(v) * factor)
	}
}

// Transpose returns the transposed matrix. Rows of m need not be sorted; those of the result are.
func (m *Matrix[T]) Transpose(threads int) *Matrix[T] {
	entries := len(m.Index)
	out := &Matrix[T]{Rows: m.Cols, Cols: m.Rows, Start: make([]int, m.Cols+1), Index: make([]int32, entries), Value: make([]T, entries)}
	// Each band of rows keeps a cursor per column, so bands are few when columns are many.
	bands := max(1, min(parallel.Threads(threads), entries/(4*m.Cols+1<<14)))
	firstRow := make([]int, bands+1)
	for b := 1; b < bands; b++ {
		firstRow[b], _ = slices.BinarySearch(m.Start, entries/bands*b)
	}
	firstRow[bands] = m.Rows
	cursors := make([][]int, bands)
	parallel.For(threads, bands, func(_, b int) {
		counts := make([]int, m.Cols)
		for _, j := range m.Index[m.Start[firstRow[b]]:m.Start[firstRow[b+1]]] {
			counts[j]++
		}
		cursors[b] = counts
	})
	next := 0
	for j := range m.Cols {
		for _, cursor := range cursors {
			cursor[j], next = next, next+cursor[j]
		}
		out.Start[j+1] = next
	}
	parallel.For(threads, bands, func(_, b int) {
		cursor, outIndex, outValue := cursors[b], out.Index, out.Value
		for i := firstRow[b]; i < firstRow[b+1]; i++ {
			index, value := m.Row(i)
			for p, j := range index {
				q := cursor[j]
				cursor[j] = q + 1
				outIndex[q], outValue[q] = int32(i), value[p]
			}
		}
	})
	return out
}

// Band returns a view of rows lo to hi.
func (m *Matrix[T]) Band(lo, hi int) *Matrix[T] {
	first, end := m.Start[lo], m.Start[hi]
	start := make([]int, hi-lo+1)
	for i := range start {
		start[i] = m.Start[lo+i] - first
	}
	return &Matrix[T]{Rows: hi - lo, Cols: m.Cols, Start: start, Index: m.Index[first:end], Value: m.Value[first:end]}
}

// Filter returns the entries that keep accepts.
func (m *Matrix[T]) Filter(keep func(row int, column int32, value T) bool) *Matrix[T] {
	out := &Matrix[T]{Rows: m.Rows, Cols: m.Cols, Start: make([]int, m.Rows+1)}
	for i := range m.Rows {
		index, value := m.Row(i)
		for p, j := range index {
			if keep(i, j, value[p]) {
				out.Index, out.Value = append(out.Index, j), append(out.Value, value[p])
			}
		}
		out.Start[i+1] = len(out.Index)
	}
	return out
}

// CountMissing counts the NaN entries of a matrix that has no negative ones.
func CountMissing(m *Matrix[float64]) int {
	return int(parallel.Sum(0, len(m.Value), 1<<17, func(_, lo, hi int) float64 {
		if !math.IsNaN(floats.Sum(m.Value[lo:hi])) { // far quicker than a look at each
			return 0
		}
		return float64(floats.Count(math.IsNaN, m.Value[lo:hi]))
	}))
}

// SplitMissing returns the entries that are numbers, and those that are missing. The second is nil if none is.
func SplitMissing(m *Matrix[float64]) (observed, missing *Matrix[float64]) {
	if CountMissing(m) == 0 {
		return m, nil
	}
	return m.Filter(func(_ int, _ int32, v float64) bool { return !math.IsNaN(v) }),
		m.Filter(func(_ int, _ int32, v float64) bool { return math.IsNaN(v) })
}
