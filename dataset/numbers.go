package dataset

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// FromMatrix copies and labels any matrix. NaN marks a missing cell; negative
// and infinite cells are refused. Rows without ids become "1", "2", ... and
// columns without terms "term_1", "term_2", ... A [*Matrix] is not copied, and
// keeps its own labels when labels is the zero value.
func FromMatrix(x mat.Matrix, labels Labels) (*Matrix, error) {
	if value := reflect.ValueOf(x); x == nil || value.Kind() == reflect.Pointer && value.IsNil() {
		return nil, errNoMatrix
	}
	if m, ok := x.(*Matrix); ok {
		return m.relabelled(labels)
	}
	rows, cols := x.Dims()
	if err := assemble.CheckDims(rows, cols); err != nil {
		return nil, err
	}
	return newMatrix(compress(x), labels)
}

func (m *Matrix) relabelled(labels Labels) (*Matrix, error) {
	if m.cells == nil {
		return nil, errNoMatrix
	}
	if reflect.ValueOf(labels).IsZero() {
		return m, nil
	}
	out := *m
	var err error
	if out.labels, err = labels.completed(m.Dims()); err != nil {
		return nil, err
	}
	return &out, nil
}

func compress(x mat.Matrix) *sparse.Matrix[float64] {
	rows, cols := x.Dims()
	switch x := x.(type) {
	case *mat.Dense:
		return compressDense(x)
	case *Matrix:
		return x.cells
	case mat.Transpose:
		return compress(x.Matrix).Transpose(0)
	case mat.NonZeroDoer:
		var entries assemble.Entries
		x.DoNonZero(func(i, j int, v float64) { entries.Add(int32(i), int32(j), v) })
		return entries.Matrix(rows, cols)
	}
	// At stays on this goroutine, because it may be code from a notebook cell.
	out := &sparse.Matrix[float64]{Rows: rows, Cols: cols, Start: make([]int, rows+1)}
	for i := range rows {
		for j := range cols {
			if v := x.At(i, j); v != 0 {
				out.Index, out.Value = append(out.Index, int32(j)), append(out.Value, v)
			}
		}
		out.Start[i+1] = len(out.Index)
	}
	return out
}

func compressDense(x *mat.Dense) *sparse.Matrix[float64] {
	rows, cols := x.Dims()
	out := &sparse.Matrix[float64]{Rows: rows, Cols: cols, Start: make([]int, rows+1)}
	band := 1 + 1<<16/max(1, cols)
	parallel.Ranges(0, rows, band, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			n := 0
			for _, v := range x.RawRowView(i) {
				if v != 0 {
					n++
				}
			}
			out.Start[i+1] = n
		}
	})
	assemble.Allocate(out)
	parallel.Ranges(0, rows, band, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			index, value := out.Row(i)
			p := 0
			for j, v := range x.RawRowView(i) {
				if v != 0 {
					index[p], value[p] = int32(j), v
					p++
				}
			}
		}
	})
	return out
}

// FromCSR labels a matrix in compressed sparse row form, as [Matrix.CSR]
// describes it. It keeps the slices, so do not change them afterwards. Rows that
// are unsorted, repeat a column or hold zeros are tidied in a copy, where repeats add up.
func FromCSR(rows, cols int, start []int, index []int32, value []float64, labels Labels) (*Matrix, error) {
	cells := &sparse.Matrix[float64]{Rows: rows, Cols: cols, Start: start, Index: index, Value: value}
	if err := assemble.Check(cells); err != nil {
		return nil, err
	}
	if !assemble.IsTidy(cells) {
		cells.Start, cells.Index, cells.Value = slices.Clone(start), slices.Clone(index), slices.Clone(value)
		assemble.Tidy(cells)
	}
	return newMatrix(cells, labels)
}

// FromSlices stacks matrices that have the same columns, one for each period.
// The periods are numbered from 1. A slice may have any number of rows, and nil
// stands for an empty period. Slices of type [*Matrix] keep their ids and terms.
func FromSlices(slices []mat.Matrix) (*Matrix, error) {
	var parts []*sparse.Matrix[float64]
	labels := Labels{NumericTimes: true, Period: Period{step, 1}}
	for t, slice := range slices {
		if slice == nil {
			continue
		}
		if rows, _ := slice.Dims(); rows == 0 {
			continue
		}
		m, err := FromMatrix(slice, Labels{})
		if err != nil {
			return nil, fmt.Errorf("slice %d: %w", t+1, err)
		}
		if err := labels.addSlice(m.labels, t+1); err != nil {
			return nil, err
		}
		parts = append(parts, m.cells)
	}
	if parts == nil {
		return nil, errors.New("the slices hold no rows")
	}
	return newMatrix(assemble.Stack(parts), labels)
}

func (l *Labels) addSlice(slice Labels, period int) error {
	switch {
	case l.Terms == nil:
		l.Kind, l.Terms = slice.Kind, slice.Terms
	case len(slice.Terms) != len(l.Terms):
		return fmt.Errorf("slice %d has %d columns and the ones before it %d: give every slice the same columns", period, len(slice.Terms), len(l.Terms))
	case !slices.Equal(slice.Terms, l.Terms) && !isUnnamed(slice.Terms) && !isUnnamed(l.Terms):
		return fmt.Errorf("slice %d has other terms than the ones before it: give every slice the same terms in the same order", period)
	}
	l.IDs = append(l.IDs, slice.IDs...)
	l.Times = append(l.Times, slices.Repeat([]time.Time{time.Unix(int64(period), 0).UTC()}, len(slice.IDs))...)
	return nil
}

// newMatrix checks the values of tidy cells, and their labels.
func newMatrix(cells *sparse.Matrix[float64], labels Labels) (*Matrix, error) {
	if cells.Rows == 0 || cells.Cols == 0 {
		return nil, fmt.Errorf("the matrix is empty: it has %s and %s", count(cells.Rows, "row"), count(cells.Cols, "column"))
	}
	labels, err := labels.completed(cells.Rows, cells.Cols)
	if err != nil {
		return nil, err
	}
	const cellsPerTask = 1 << 16
	isFaulty := func(v float64) bool { return v < 0 || v > math.MaxFloat64 }
	var faulty atomic.Bool
	parallel.Ranges(0, len(cells.Value), cellsPerTask, func(_, lo, hi int) {
		for _, v := range cells.Value[lo:hi] {
			if isFaulty(v) {
				faulty.Store(true)
			}
		}
	})
	if faulty.Load() {
		p := slices.IndexFunc(cells.Value, isFaulty)
		i, _ := slices.BinarySearch(cells.Start, p+1)
		j := cells.Index[p]
		return nil, fmt.Errorf("row %d (%.40q), column %d (%.40q): %w", i, labels.IDs[i-1], j+1, labels.Terms[j], assemble.CheckValue(cells.Value[p]))
	}
	return &Matrix{cells: cells, labels: labels}, nil
}
