// Package linalg holds the linear algebra that the solvers share: the data in
// both orientations, parallel passes over it, least squares with non-negative
// unknowns, a randomized SVD and the starting factors.
//
// Both factors are stored with one column per topic, so "h" here is H
// transposed, and one piece of code updates either.
package linalg

import (
	"math"
	"runtime/debug"
	"sync"

	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// Float is a precision that the numerics run in.
type Float = simd.Float

// Data is a matrix laid out for products from both sides. It is read-only, so fits can share it.
type Data[T Float] struct {
	X, Transposed Operand[T]
	// Mean is over all cells. Only starts need it.
	Mean func() float64
}

// Operand is one orientation of Data.
type Operand[T Float] struct {
	Rows, Cols int
	// A sparse operand is one or more panels, side by side. Their columns count from the panel's first.
	panels []*sparse.Matrix[T]
	dense  simd.Matrix[T]
}

// Layout says how Data may be stored.
type Layout int

// The layouts.
const (
	Fastest Layout = iota // dense if enough cells are filled
	Sparse                // for kernels that visit the non-zeros
)

const (
	// denseShare is the share of filled cells from which dense products are faster.
	denseShare = 0.25
	// panelRows is how many rows of a factor stay in the last-level cache. The
	// transpose of a much taller matrix is cut into panels of that many columns.
	panelRows = 1 << 14
)

// NewData lays out scale times x, which must have no missing cells.
func NewData[T Float](x *sparse.Matrix[float64], scale float64, layout Layout, threads int) *Data[T] {
	cells := float64(x.Rows) * float64(x.Cols)
	d := &Data[T]{
		X:          Operand[T]{Rows: x.Rows, Cols: x.Cols},
		Transposed: Operand[T]{Rows: x.Cols, Cols: x.Rows},
		Mean: sync.OnceValue(func() float64 {
			return parallel.Sum(threads, len(x.Value), 1<<15, func(_, lo, hi int) float64 { return simd.Sum(x.Value[lo:hi]) }) * scale / cells
		}),
	}
	if layout == Fastest && float64(len(x.Value)) > denseShare*cells {
		d.X.dense, d.Transposed.dense = densify[T](x, scale, threads)
		return d
	}
	scaled := sparse.Scaled[T](x, scale, threads)
	d.X.panels = []*sparse.Matrix[T]{scaled}
	// A panel must hold a few entries per row to repay the visit to each.
	count := min(x.Rows/panelRows, len(x.Value)/(8*x.Cols))
	if count < 3 {
		d.Transposed.panels = []*sparse.Matrix[T]{scaled.Transpose(threads)}
		return d
	}
	d.Transposed.panels = make([]*sparse.Matrix[T], count)
	parallel.For(threads, count, func(_, p int) {
		d.Transposed.panels[p] = scaled.Band(p*x.Rows/count, (p+1)*x.Rows/count).Transpose(1)
	})
	return d
}

func densify[T Float](x *sparse.Matrix[float64], scale float64, threads int) (dense, transposed simd.Matrix[T]) {
	dense, transposed = simd.NewMatrix[T](x.Rows, x.Cols), simd.NewMatrix[T](x.Cols, x.Rows)
	parallel.Ranges(threads, x.Rows, 32, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			row := dense.Row(i)
			index, value := x.Row(i)
			for p, j := range index {
				row[j] = T(value[p] * scale)
			}
		}
		simd.Transpose(transposed.Columns(lo, hi), dense.Slice(lo, hi))
	})
	return dense, transposed
}

// IsDense reports whether the cells are held as a dense matrix.
func (d *Data[T]) IsDense() bool { return d.X.panels == nil }

// entriesBefore counts the stored cells of the rows before row i.
func (o *Operand[T]) entriesBefore(i int) int {
	if o.panels == nil {
		return i * o.Cols
	}
	entries := 0
	for _, panel := range o.panels {
		entries += panel.Start[i]
	}
	return entries
}

// Reclaim frees, if a fit holds many cells, what the stage that just ended has left
// behind. The collector would wait for the heap to double, which is gigabytes here.
func Reclaim(cells int) {
	if cells > 1<<24 {
		debug.FreeOSMemory()
	}
}

// SumValues adds up f over the stored values of x.
func SumValues(x *sparse.Matrix[float64], threads int, f func(float64) float64) float64 {
	return parallel.Sum(threads, len(x.Value), 1<<15, func(_, lo, hi int) float64 {
		sum := 0.0
		for _, v := range x.Value[lo:hi] {
			sum += f(v)
		}
		return sum
	})
}

// SquaredNorm returns the sum of the squared values of x.
func SquaredNorm(x *sparse.Matrix[float64], threads int) float64 {
	return parallel.Sum(threads, len(x.Value), 1<<16, func(_, lo, hi int) float64 {
		return simd.Dot(x.Value[lo:hi], x.Value[lo:hi])
	})
}

// UnitScale returns the factor that brings the root mean square of x's non-zeros
// to one. Solvers work at that scale, which suits single precision and makes
// their guards and starts independent of the data's unit.
func UnitScale(x *sparse.Matrix[float64], threads int) float64 {
	if len(x.Value) == 0 {
		return 1
	}
	return math.Sqrt(float64(len(x.Value)) / SquaredNorm(x, threads))
}
