package classic

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// buffers holds the factors that one stage of a fit is done with, for the next.
// Fresh ones would cost page faults, and on large data several times the memory.
type buffers struct {
	single []simd.Matrix[float32]
	double []simd.Matrix[float64]
}

func listOf[T simd.Float](b *buffers) *[]simd.Matrix[T] {
	if list, ok := any(&b.single).(*[]simd.Matrix[T]); ok {
		return list
	}
	return any(&b.double).(*[]simd.Matrix[T])
}

// take returns a factor for the caller to overwrite, padding included. It holds finite numbers.
func take[T simd.Float](b *buffers, rows, k int) simd.Matrix[T] {
	list, stride := listOf[T](b), simd.Pad(k)
	for i, m := range *list {
		if m.Rows == rows && cap(m.Data) >= rows*stride {
			*list = slices.Delete(*list, i, i+1)
			return m.Reshaped(rows, k)
		}
	}
	return simd.NewMatrix[T](rows, k)
}

func release[T simd.Float](b *buffers, factors ...simd.Matrix[T]) {
	list := listOf[T](b)
	*list = append(*list, factors...)
}

// mix returns f times r, and releases f.
func mix[T simd.Float](b *buffers, f simd.Matrix[T], r *mat.Dense, threads int) simd.Matrix[T] {
	_, k := r.Dims()
	out := take[T](b, f.Rows, k)
	linalg.Rotate(out, f, r, threads)
	release(b, f)
	return out
}
