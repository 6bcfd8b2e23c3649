package classic

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// Divergence returns the loss of one cell x whose fitted value is y. A fitted
// value below 1e-16 x counts as that much, so that a cell which no topic covers costs a finite amount.
func Divergence(x, y, beta float64) float64 {
	y = max(y, 1e-16*x)
	switch {
	case beta == Frobenius:
		return (x - y) * (x - y) / 2
	case y == 0:
		return 0
	case x == 0:
		return simd.Pow(y, beta) / beta
	case beta == KL:
		return x*math.Log(x/y) - x + y
	case beta == ItakuraSaito:
		return x/y - math.Log(x/y) - 1
	}
	return (simd.Pow(x, beta) + simd.Pow(y, beta-1)*((beta-1)*y-beta*x)) / (beta * (beta - 1))
}

// Baseline returns the loss of a model without topics: zeros under the Frobenius loss, otherwise the best constant.
func (d Data) Baseline(threads int) float64 {
	if d.Beta == Frobenius {
		return linalg.SquaredNorm(d.X, threads) / 2
	}
	mean := linalg.SumValues(d.X, threads, func(x float64) float64 { return x }) / d.observedCells()
	total := linalg.SumValues(d.X, threads, func(x float64) float64 { return Divergence(x, mean, d.Beta) })
	if zeros := d.observedCells() - float64(len(d.X.Value)); zeros > 0 {
		total += zeros * Divergence(0, mean, d.Beta)
	}
	return total
}

// Loss returns the loss of d under the weights w, which must be padded.
func (t *Topics) Loss(d Data, w simd.Matrix[float64]) float64 { return floats.Sum(t.RowLosses(d, w)) }

// RowLosses returns the loss of each row. Under the Frobenius and KL losses it visits only the stored cells.
func (t *Topics) RowLosses(d Data, w simd.Matrix[float64]) []float64 {
	const block = 32
	losses, k := make([]float64, w.Rows), w.Cols
	gram := linalg.Convert[float64](t.moments.GramMatrix(), 1, 1)
	type scratch struct {
		cells, missing []float64
		pulls          simd.Matrix[float64]
	}
	scratches := make([]scratch, parallel.Threads(t.threads))
	parallel.Ranges(t.threads, w.Rows, block, func(worker, lo, hi int) {
		s, rows := scratches[worker], w.Slice(lo, hi)
		if s.pulls.Data == nil {
			s.pulls = simd.NewMatrix[float64](block, k)
		}
		s.cells = simd.Dots(s.cells, d.X, lo, rows, t.h)
		if d.Missing != nil {
			s.missing = simd.Dots(s.missing, d.Missing, lo, rows, t.h)
		}
		if t.beta == Frobenius {
			simd.Multiply(simd.Replace, s.pulls.Slice(0, hi-lo), rows, gram)
		}
		scratches[worker] = s
		for i := lo; i < hi; i++ {
			_, x := d.X.Row(i)
			skip := len(d.missingIn(i))
			losses[i] = t.rowLoss(d, i, w.Row(i), s.pulls.Row(i-lo), s.cells[:len(x)], s.missing[:skip])
			s.cells, s.missing = s.cells[len(x):], s.missing[skip:]
		}
	})
	return losses
}

// rowLoss takes a row's weights, their product with the Gram matrix, and the fitted values of its stored and missing cells.
func (t *Topics) rowLoss(d Data, i int, w, pull, fitted, missing []float64) float64 {
	index, x := d.X.Row(i)
	var stored, everywhere, zeros float64
	switch t.beta {
	case Frobenius:
		stored = floats.Dot(x, x)/2 - floats.Dot(x, fitted)
		everywhere = floats.Dot(w, pull) / 2
		zeros = everywhere - floats.Dot(missing, missing)/2
	case KL:
		for p, y := range fitted {
			stored += x[p] * (math.Log(x[p]/max(y, 1e-16*x[p])) - 1)
		}
		everywhere = floats.Dot(w, t.moments.Sums)
		zeros = everywhere - floats.Sum(missing)
	}
	if (t.beta == Frobenius || t.beta == KL) && stored+zeros >= 1e-7*everywhere {
		return stored + zeros
	}
	// Other losses have no shortcut, and a near-exact fit loses the shortcut's digits.
	loss, skip := 0.0, d.missingIn(i)
	for j := range int32(t.h.Rows) {
		switch {
		case len(skip) > 0 && skip[0] == j:
			skip = skip[1:]
		case len(index) > 0 && index[0] == j:
			loss += Divergence(x[0], fitted[0], t.beta)
			index, x, fitted = index[1:], x[1:], fitted[1:]
		default:
			loss += Divergence(0, floats.Dot(w, t.h.Row(int(j))), t.beta)
		}
	}
	return max(loss, 0)
}
