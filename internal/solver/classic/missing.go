package classic

import (
	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// missingWeight is how much the solvers count a missing cell as a zero. Without
// it, a topic that lies in a row's missing cells could take any weight, and the
// cancellation would leave no digits. Reported losses leave these cells out.
const missingWeight = 1e-5

// rowGram builds the least-squares problem of a row that has missing cells, at k^2 operations for each of them.
type rowGram[T simd.Float] struct {
	full, gram, picked simd.Matrix[T]
	other              simd.Matrix[T]
	penalty            RowPenalty
	target             []T
	observed           []int32
}

// reset gives the Gram matrix of other, with the penalty's ridge.
func (g *rowGram[T]) reset(gram []float64, penalty RowPenalty, other simd.Matrix[T]) {
	k := other.Cols
	if g.target == nil {
		g.full, g.gram, g.picked, g.target = simd.NewMatrix[T](k, k), simd.NewMatrix[T](k, k), simd.NewMatrix[T](64, k), make([]T, k)
	}
	linalg.ConvertInto(g.full, simd.Matrix[float64]{Rows: k, Cols: k, Stride: k, Data: gram}, 1)
	g.other, g.penalty = other, penalty
}

// without returns G and b for a row that lacks the cells skip and whose product with the other factor is given.
func (g *rowGram[T]) without(skip []int32, product []T) (simd.Matrix[T], []T) {
	for j, v := range product {
		g.target[j] = v - T(g.penalty.L1[j])
	}
	if len(skip) == 0 {
		return g.full, g.target
	}
	ofAll, ofPicked := T(1), T(missingWeight-1)
	if 2*len(skip) > g.other.Rows {
		g.observed = complement(g.observed[:0], skip, g.other.Rows)
		skip, ofAll, ofPicked = g.observed, missingWeight, 1-missingWeight
	}
	g.gramOf(skip)
	for i, v := range g.full.Data {
		g.gram.Data[i] = ofAll*v + ofPicked*g.gram.Data[i]
	}
	for j, ridge := range g.penalty.Ridge {
		g.gram.Row(j)[j] += (1 - ofAll) * T(ridge)
	}
	return g.gram, g.target
}

func (g *rowGram[T]) gramOf(rows []int32) {
	for mode := simd.Replace; mode == simd.Replace || len(rows) > 0; mode = simd.Add {
		picked := g.picked.Slice(0, min(len(rows), g.picked.Rows))
		for r, i := range rows[:picked.Rows] {
			copy(picked.Row(r), g.other.Row(int(i)))
		}
		simd.MultiplyTransposed(mode, g.gram, picked, picked)
		rows = rows[picked.Rows:]
	}
}

// complement appends the numbers below n that the sorted skip lacks.
func complement(dst, skip []int32, n int) []int32 {
	for j := range int32(n) {
		if len(skip) > 0 && skip[0] == j {
			skip = skip[1:]
		} else {
			dst = append(dst, j)
		}
	}
	return dst
}

// missingIn returns the missing cells of row i.
func (d Data) missingIn(i int) []int32 {
	if d.Missing == nil {
		return nil
	}
	index, _ := d.Missing.Row(i)
	return index
}

func (d Data) cells() float64 { return float64(d.X.Rows) * float64(d.X.Cols) }

func (d Data) observedCells() float64 {
	if d.Missing == nil {
		return d.cells()
	}
	return d.cells() - float64(len(d.Missing.Index))
}
