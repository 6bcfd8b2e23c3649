// Package residual splits a model's loss by row, in double precision.
package residual

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// Loss is a beta divergence.
type Loss struct{ Beta float64 }

func (l Loss) isFrobenius() bool { return l.Beta == 2 }

func (l Loss) isKL() bool { return l.Beta == 1 }

// cell returns the loss of fitting y to x.
func (l Loss) cell(x, y float64) float64 {
	switch b := l.Beta; {
	case b == 2:
		return (x - y) * (x - y) / 2
	case x == 0 && b == 1:
		return y
	case x == 0 && b > 0:
		return math.Pow(y, b) / b
	case x == 0: // Infinite, which is why a fit refuses zeros under such a loss.
		return 0
	}
	y = max(y, x*1e-16) // A cell that no topic reaches has a large loss, not an infinite one.
	switch b := l.Beta; b {
	case 1:
		return x*math.Log(x/y) - x + y
	case 0:
		return x/y - math.Log(x/y) - 1
	default:
		return (math.Pow(x, b) + math.Pow(y, b-1)*((b-1)*y-b*x)) / (b * (b - 1))
	}
}

const blockRows = 256

// Baselines returns each row's loss without topics: against zeros under the
// Frobenius loss, and otherwise against the best constant for all of x.
func Baselines(x *sparse.Matrix[float64], loss Loss, threads int) []float64 {
	constant := 0.0
	if !loss.isFrobenius() {
		observed := float64(x.Rows) * float64(x.Cols)
		for _, v := range x.Value {
			if math.IsNaN(v) {
				observed--
			} else {
				constant += v
			}
		}
		constant /= max(observed, 1)
	}
	losses, ofZero, ofOne := make([]float64, x.Rows), loss.cell(0, constant), loss.cell(1, constant)
	parallel.Ranges(threads, x.Rows, blockRows, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			_, value := x.Row(i)
			sum := float64(x.Cols-len(value)) * ofZero
			for _, v := range value {
				if v == 1 { // Most counts are.
					sum += ofOne
				} else if v > 0 {
					sum += loss.cell(v, constant)
				}
			}
			losses[i] = sum
		}
	})
	return losses
}

// Losses returns the loss of each row of x, without its missing cells. Row i is
// fitted by row i of w times topics[index[i]], or topics[0] if index is nil.
// Frobenius and KL losses cost time by the stored cells, the others by all cells.
func Losses(x *sparse.Matrix[float64], w *mat.Dense, topics []*mat.Dense, index []int, loss Loss, threads int) []float64 {
	members := make([][]int, len(topics))
	for i := range x.Rows {
		p := 0
		if index != nil {
			p = index[i]
		}
		members[p] = append(members[p], i)
	}
	_, k := w.Dims()
	losses, fits := make([]float64, x.Rows), make([]*fit, parallel.Threads(threads))
	parallel.For(threads, len(topics), func(worker, p int) {
		if len(members[p]) == 0 {
			return
		}
		if fits[worker] == nil {
			fits[worker] = &fit{loss: loss, x: x, terms: simd.NewMatrix[float64](x.Cols, k), gram: simd.NewMatrix[float64](k, k)}
		}
		f := fits[worker]
		f.use(topics[p])
		scratch := make([][]float64, parallel.Threads(threads))
		parallel.Ranges(threads, len(members[p]), blockRows, func(worker, lo, hi int) {
			weights := simd.NewMatrix[float64](1, k)
			for _, i := range members[p][lo:hi] {
				copy(weights.Row(0), w.RawRowView(i))
				losses[i] = max(0, f.row(i, weights, &scratch[worker]))
			}
		})
	})
	return losses
}

// fit is one H, laid out for measuring rows.
type fit struct {
	loss   Loss
	x      *sparse.Matrix[float64]
	terms  simd.Matrix[float64] // H'
	gram   simd.Matrix[float64] // H H', for the Frobenius loss
	totals []float64            // of the rows of H, for KL
	h      simd.Matrix[float64] // for the other losses
}

func (f *fit) use(h *mat.Dense) {
	raw := h.RawMatrix()
	simd.Transpose(f.terms, simd.Matrix[float64]{Rows: raw.Rows, Cols: raw.Cols, Stride: raw.Stride, Data: raw.Data})
	switch {
	case f.loss.isFrobenius():
		simd.MultiplyTransposed(simd.Replace, f.gram, f.terms, f.terms)
	case f.loss.isKL():
		f.totals = make([]float64, raw.Rows)
		for t := range f.totals {
			for _, v := range h.RawRowView(t) {
				f.totals[t] += v
			}
		}
	default:
		f.h = simd.NewMatrix[float64](raw.Rows, raw.Cols)
		simd.Transpose(f.h, f.terms)
	}
}

func (f *fit) row(i int, weights simd.Matrix[float64], scratch *[]float64) float64 {
	// The loss that a row of zeros would have has a closed form, and the stored cells correct it.
	sum := 0.0
	switch w := weights.Row(0); {
	case f.loss.isFrobenius():
		for t, weight := range w {
			if weight > 0 {
				sum += weight * simd.Dot(f.gram.Row(t), w) / 2
			}
		}
	case f.loss.isKL():
		sum = simd.Dot(f.totals, w)
	default:
		return f.everyCell(i, weights, scratch)
	}
	*scratch = simd.Dots(*scratch, f.x, i, weights, f.terms)
	_, value := f.x.Row(i)
	if f.loss.isFrobenius() {
		for p, y := range *scratch {
			if v := value[p]; v > 0 {
				sum += v * (v/2 - y)
			} else {
				sum -= y * y / 2
			}
		}
		return sum
	}
	for p, y := range *scratch {
		if sum -= y; value[p] > 0 {
			sum += f.loss.cell(value[p], y)
		}
	}
	return sum
}

func (f *fit) everyCell(i int, weights simd.Matrix[float64], scratch *[]float64) float64 {
	if *scratch == nil {
		*scratch = make([]float64, f.h.Stride)
	}
	fitted := simd.Matrix[float64]{Rows: 1, Cols: f.h.Cols, Stride: f.h.Stride, Data: *scratch}
	simd.Multiply(simd.Replace, fitted, weights, f.h)
	index, value := f.x.Row(i)
	sum, p := 0.0, 0
	for j, y := range fitted.Row(0) {
		x := 0.0
		if p < len(index) && int(index[p]) == j {
			x = value[p]
			p++
		}
		if !math.IsNaN(x) {
			sum += f.loss.cell(x, y)
		}
	}
	return sum
}
