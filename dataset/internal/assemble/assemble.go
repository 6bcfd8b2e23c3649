// Package assemble builds sparse matrices from entries in any order, within the stated limits.
package assemble

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nmfkit/nmfkit/internal/sparse"
)

// Matrix is the form that all input ends in.
type Matrix = sparse.Matrix[float64]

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
