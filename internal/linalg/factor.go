package linalg

import (
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// rowsPerTask suits work of a few operations per entry of a factor.
const rowsPerTask = 1024

// Convert returns scale times f in precision T.
func Convert[T, S Float](f simd.Matrix[S], scale float64, threads int) simd.Matrix[T] {
	out := simd.NewMatrix[T](f.Rows, f.Cols)
	parallel.Ranges(threads, f.Rows, rowsPerTask, func(_, lo, hi int) { ConvertInto(out.Slice(lo, hi), f.Slice(lo, hi), scale) })
	return out
}

// ConvertInto sets dst to scale times src.
func ConvertInto[T, S Float](dst simd.Matrix[T], src simd.Matrix[S], scale float64) {
	for i := range src.Rows {
		sparse.Scale(dst.Row(i), src.Row(i), scale)
	}
}

// View returns m as a matrix without padding, which suits Convert, simd.Transpose and the left side of a product.
func View(m *mat.Dense) simd.Matrix[float64] {
	raw := m.RawMatrix()
	return simd.Matrix[float64]{Rows: raw.Rows, Cols: raw.Cols, Stride: raw.Stride, Data: raw.Data}
}

// Dense returns scale times f as a gonum matrix.
func Dense[T Float](f simd.Matrix[T], scale float64, threads int) *mat.Dense {
	out := mat.NewDense(f.Rows, f.Cols, nil)
	view := View(out)
	parallel.Ranges(threads, f.Rows, rowsPerTask, func(_, lo, hi int) { ConvertInto(view.Slice(lo, hi), f.Slice(lo, hi), scale) })
	return out
}

// FromTopics returns H, topics by terms, as a factor with a column per topic.
func FromTopics(h *mat.Dense, threads int) simd.Matrix[float64] {
	k, terms := h.Dims()
	out := simd.NewMatrix[float64](terms, k)
	SetFromTopics(out, h, threads)
	return out
}

// SetFromTopics is FromTopics into dst.
func SetFromTopics(dst simd.Matrix[float64], h *mat.Dense, threads int) {
	src := View(h)
	parallel.Ranges(threads, dst.Rows, 256, func(_, lo, hi int) { simd.Transpose(dst.Slice(lo, hi), src.Columns(lo, hi)) })
}

// ToTopics undoes FromTopics.
func ToTopics(h simd.Matrix[float64], threads int) *mat.Dense {
	out := mat.NewDense(h.Cols, h.Rows, nil)
	view := View(out)
	parallel.Ranges(threads, h.Rows, 256, func(_, lo, hi int) { simd.Transpose(view.Columns(lo, hi), h.Slice(lo, hi)) })
	return out
}

// ScaleColumns multiplies each column of f by its factor.
func ScaleColumns[T Float](f simd.Matrix[T], factors []float64, threads int) {
	parallel.Ranges(threads, f.Rows, rowsPerTask, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			row := f.Row(i)[:len(factors)]
			for j, factor := range factors {
				row[j] = T(float64(row[j]) * factor)
			}
		}
	})
}

// Rotate sets dst to f times r. dst may be f, or its first columns.
func Rotate[T Float](dst, f simd.Matrix[T], r *mat.Dense, threads int) {
	const block = 64
	right := Convert[T](View(r), 1, 1)
	scratch := make([]simd.Matrix[T], parallel.Threads(threads))
	parallel.Ranges(threads, f.Rows, 8*block, func(worker, first, end int) {
		if scratch[worker].Data == nil {
			scratch[worker] = simd.NewMatrix[T](block, f.Stride).Columns(0, f.Cols)
		}
		for lo := first; lo < end; lo += block {
			hi := min(end, lo+block)
			left := scratch[worker].Slice(0, hi-lo)
			copy(left.Data, f.Slice(lo, hi).Data)
			simd.Multiply(simd.Replace, dst.Slice(lo, hi), left, right)
		}
	})
}
