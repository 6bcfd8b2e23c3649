// Package assemble builds sparse matrices from entries in any order, within the stated limits.
package assemble

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// Matrix is the form that all input ends in.
type Matrix = sparse.Matrix[float64]

const rowsPerTask = 1024

// CheckValue refuses a value that cannot be factorized. NaN passes, as a missing cell.
func CheckValue(v float64) error {
	switch {
	case math.IsInf(v, 0):
		return errors.New("the value is infinite: replace it with a number, or with NA if it is unknown")
	case v < 0:
		return fmt.Errorf("the value %v is negative, and NMF needs values of 0 or more: shift or clip the data, or write NA if it is unknown", v)
	}
	return nil
}

// Check verifies that the slices of m, which came from outside, describe a matrix.
func Check(m *Matrix) error {
	if err := CheckDims(m.Rows, m.Cols); err != nil {
		return err
	}
	if len(m.Index) != len(m.Value) {
		return fmt.Errorf("%d indices for %d values: give one per value", len(m.Index), len(m.Value))
	}
	if len(m.Start) != m.Rows+1 || m.Start[0] != 0 || m.Start[m.Rows] != len(m.Value) || !slices.IsSorted(m.Start) {
		return fmt.Errorf("the row starts must be %d numbers that rise from 0 to %d", m.Rows+1, len(m.Value))
	}
	for _, j := range m.Index {
		if j < 0 || int(j) >= m.Cols {
			return fmt.Errorf("the column index %d is outside 0 to %d", j, m.Cols-1)
		}
	}
	return nil
}

// Allocate turns the row lengths in m.Start[1:] into row starts, and makes room for the entries.
func Allocate(m *Matrix) {
	for i := range m.Rows {
		m.Start[i+1] += m.Start[i]
	}
	m.Index, m.Value = make([]int32, m.Start[m.Rows]), make([]float64, m.Start[m.Rows])
}

// Stack joins matrices of the same width, top to bottom.
func Stack(parts []*Matrix) *Matrix {
	out := &Matrix{Cols: parts[0].Cols, Start: []int{0}}
	for _, part := range parts {
		out.Rows += part.Rows
		for i := range part.Rows {
			out.Start = append(out.Start, part.Start[i+1]-part.Start[i])
		}
	}
	Allocate(out)
	p := 0
	for _, part := range parts {
		copy(out.Index[p:], part.Index)
		p += copy(out.Value[p:], part.Value)
	}
	return out
}

// IsTidy reports whether every row has strictly rising columns and no zeros.
func IsTidy(m *Matrix) bool {
	var untidy atomic.Bool
	parallel.Ranges(0, m.Rows, rowsPerTask, func(_, lo, hi int) {
		for i := lo; i < hi && !untidy.Load(); i++ {
			if !isTidyRow(m.Row(i)) {
				untidy.Store(true)
			}
		}
	})
	return !untidy.Load()
}

func isTidyRow(index []int32, value []float64) bool {
	previous := int32(-1)
	for p, j := range index {
		if j <= previous || value[p] == 0 {
			return false
		}
		previous = j
	}
	return true
}

// Tidy sorts each row, adds up repeated cells and drops zeros, all in place. It returns the number of repeats.
func Tidy(m *Matrix) (repeats int) {
	var merged atomic.Int64
	var hasZeros atomic.Bool
	sorters := make([]rowSorter, parallel.Threads(0))
	parallel.Ranges(len(sorters), m.Rows, rowsPerTask, func(worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			index, value := m.Row(i)
			if isTidyRow(index, value) {
				continue
			}
			sorters[worker].sort(index, value)
			if n := mergeRepeats(index, value); n > 0 {
				merged.Add(int64(n))
			}
			if slices.Contains(value, 0) {
				hasZeros.Store(true)
			}
		}
	})
	if hasZeros.Load() {
		dropZeros(m)
	}
	return int(merged.Load())
}

// rowSorter sorts by column, keeping repeats in their order so that their sum has the same bits every time.
type rowSorter struct {
	keys   []uint64
	values []float64
}

func (s *rowSorter) sort(index []int32, value []float64) {
	s.keys, s.values = s.keys[:0], append(s.values[:0], value...)
	for p, j := range index {
		s.keys = append(s.keys, uint64(j)<<32|uint64(p))
	}
	slices.Sort(s.keys)
	for p, key := range s.keys {
		index[p], value[p] = int32(key>>32), s.values[uint32(key)]
	}
}

// mergeRepeats moves the sum of each run of one column to its last entry, and zeroes the others.
func mergeRepeats(index []int32, value []float64) (repeats int) {
	for p := 1; p < len(index); p++ {
		if index[p] == index[p-1] {
			value[p], value[p-1] = value[p]+value[p-1], 0
			repeats++
		}
	}
	return repeats
}

func dropZeros(m *Matrix) {
	kept, p := 0, 0
	for i := range m.Rows {
		for ; p < m.Start[i+1]; p++ {
			if m.Value[p] != 0 {
				m.Index[kept], m.Value[kept] = m.Index[p], m.Value[p]
				kept++
			}
		}
		m.Start[i+1] = kept
	}
	m.Index, m.Value = m.Index[:kept], m.Value[:kept]
}
