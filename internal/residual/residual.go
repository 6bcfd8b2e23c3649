// Package residual splits a beta divergence by row, in double precision.
package residual

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

const frobenius, kl, itakuraSaito = 2, 1, 0

// cell returns the loss of fitting y to x.
func cell(x, y, beta float64) float64 {
	switch {
	case beta == frobenius:
		return (x - y) * (x - y) / 2
	case x == 0 && beta > 0 && y > 0:
		return simd.Pow(y, beta) / beta
	case x == 0: // Infinite for a beta up to zero, which is why such a fit refuses zeros.
		return 0
	}
	y = max(y, x*1e-16) // A cell that no topic reaches has a large loss, not an infinite one.
	switch beta {
	case kl:
		return x*math.Log(x/y) - x + y
	case itakuraSaito:
		return x/y - math.Log(x/y) - 1
	}
	return (simd.Pow(x, beta) + simd.Pow(y, beta-1)*((beta-1)*y-beta*x)) / (beta * (beta - 1))
}

const blockRows = 64

// Baselines returns each row's loss without topics: against zeros under the
// Frobenius loss, and otherwise against the best constant for all of x.
func Baselines(x *sparse.Matrix[float64], beta float64, threads int) []float64 {
	constant := 0.0
	if beta != frobenius {
		total := linalg.SumValues(x, threads, func(v float64) float64 {
			if math.IsNaN(v) {
				return 0
			}
			return v
		})
		constant = total / max(1, float64(x.Rows)*float64(x.Cols)-float64(sparse.CountMissing(x)))
	}
	losses, ofZero, ofOne := make([]float64, x.Rows), cell(0, constant, beta), cell(1, constant, beta)
	parallel.Ranges(threads, x.Rows, 4*blockRows, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			_, value := x.Row(i)
			sum := float64(x.Cols-len(value)) * ofZero
			for _, v := range value {
				if v == 1 { // Most counts are.
					sum += ofOne
				} else if v > 0 {
					sum += cell(v, constant, beta)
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
func Losses(x *sparse.Matrix[float64], w *mat.Dense, topics []*mat.Dense, index []int, beta float64, threads int) []float64 {
	members := make([][]int, len(topics))
	for i := range x.Rows {
		p := 0
		if index != nil {
			p = index[i]
		}
		members[p] = append(members[p], i)
	}
	losses := make([]float64, x.Rows)
	// The threads go to the periods if there are many, and otherwise to each period's rows.
	outer, inner := 1, threads
	if len(topics) >= 2*parallel.Threads(threads) {
		outer, inner = threads, 1
	}
	fits := make([]fit, parallel.Threads(outer))
	parallel.For(outer, len(topics), func(worker, p int) {
		if len(members[p]) == 0 {
			return
		}
		f := &fits[worker]
		f.use(x, topics[p], beta, inner)
		parallel.Ranges(inner, len(members[p]), blockRows, func(worker, lo, hi int) {
			f.measure(losses, members[p][lo:hi], w, &f.scratch[worker])
		})
	})
	return losses
}

// fit is one H, laid out for measuring rows.
type fit struct {
	x           *sparse.Matrix[float64]
	beta        float64
	terms, gram simd.Matrix[float64] // H' and H H'
	totals      []float64            // of the rows of H
	scratch     []scratch            // per worker
}

type scratch struct {
	weights, pulls simd.Matrix[float64]
	fitted, powers []float64
	exponent       simd.Constants[float64]
	everyColumn    sparse.Matrix[float64]
}

func (f *fit) use(x *sparse.Matrix[float64], h *mat.Dense, beta float64, threads int) {
	if k, _ := h.Dims(); f.x == nil {
		*f = fit{x: x, beta: beta, terms: simd.NewMatrix[float64](x.Cols, k), scratch: make([]scratch, parallel.Threads(threads))}
	}
	linalg.SetFromTopics(f.terms, h, threads)
	moments := linalg.MomentsOf(f.terms, threads)
	f.gram, f.totals = linalg.Convert[float64](moments.GramMatrix(), 1, 1), moments.Sums
}

func (f *fit) measure(losses []float64, rows []int, w *mat.Dense, s *scratch) {
	if s.weights.Data == nil {
		s.weights, s.pulls = simd.NewMatrix[float64](blockRows, f.terms.Cols), simd.NewMatrix[float64](blockRows, f.terms.Cols)
	}
	for r, i := range rows {
		copy(s.weights.Row(r), w.RawRowView(i))
	}
	if f.beta == frobenius {
		simd.Multiply(simd.Replace, s.pulls, s.weights, f.gram)
	}
	for r, i := range rows {
		weights, stored := s.weights.Slice(r, r+1), f.x.Start[i+1]-f.x.Start[i]
		if f.beta == frobenius || f.beta == kl {
			loss, ofZeros := f.byStoredCells(i, weights, s.pulls.Row(r), s)
			// A near-exact fit leaves that difference few digits. It is worth a visit to every cell if they are not too many.
			if losses[i] = max(loss, 0); loss > 1e-8*ofZeros || f.x.Cols > 64*stored {
				continue
			}
		}
		losses[i] = f.byEveryCell(i, weights, s)
	}
}

// byStoredCells starts from the loss that a row of zeros would have, which has a closed form, and corrects it.
func (f *fit) byStoredCells(i int, weights simd.Matrix[float64], pull []float64, s *scratch) (loss, ofZeros float64) {
	s.fitted = simd.Dots(s.fitted, f.x, i, weights, f.terms)
	_, value := f.x.Row(i)
	if f.beta == frobenius {
		ofZeros = simd.Dot(pull, weights.Row(0)) / 2
		for p, y := range s.fitted {
			if v := value[p]; v > 0 {
				loss += v * (v/2 - y)
			} else {
				loss -= y * y / 2
			}
		}
		return ofZeros + loss, ofZeros
	}
	ofZeros = simd.Dot(f.totals, weights.Row(0))
	for p, y := range s.fitted {
		if loss -= y; value[p] > 0 {
			loss += cell(value[p], y, kl)
		}
	}
	return ofZeros + loss, ofZeros
}

func (f *fit) byEveryCell(i int, weights simd.Matrix[float64], s *scratch) float64 {
	if s.everyColumn.Index == nil {
		s.everyColumn = sparse.Matrix[float64]{Rows: 1, Cols: f.x.Cols, Start: []int{0, f.x.Cols}, Index: make([]int32, f.x.Cols)}
		s.powers = make([]float64, f.x.Cols)
		for j := range s.everyColumn.Index {
			s.everyColumn.Index[j] = int32(j)
		}
	}
	s.fitted = simd.Dots(s.fitted, &s.everyColumn, 0, weights, f.terms)
	index, value := f.x.Row(i)
	sum := 0.0
	for p, j := range index {
		if x := value[p]; !math.IsNaN(x) {
			sum += cell(x, s.fitted[j], f.beta)
		}
		s.fitted[j] = 0
	}
	if f.beta > 0 && len(index) < f.x.Cols {
		s.exponent = simd.Constants[float64]{1e-300, f.beta - 1}
		simd.Power(s.powers, s.fitted, &s.exponent)
		sum += simd.Dot(s.powers, s.fitted) / f.beta
	}
	return max(sum, 0)
}
