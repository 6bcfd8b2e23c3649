// Package match pairs the topics of two fits.
package match

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// Cosines returns the cosine of each row of a with each row of b, and 0 for a
// row of zeros. a and b have the same number of columns.
func Cosines(a, b *mat.Dense, threads int) *mat.Dense {
	left, _ := a.Dims()
	right, _ := b.Dims()
	norms := make([]float64, right)
	for j := range norms {
		norms[j] = length(b.RawRowView(j))
	}
	cosines := mat.NewDense(left, right, nil)
	parallel.For(threads, left, func(_, i int) {
		row := a.RawRowView(i)
		norm := length(row)
		for j, other := range norms {
			if norm > 0 && other > 0 {
				cosines.Set(i, j, min(1, simd.Dot(row, b.RawRowView(j))/norm/other))
			}
		}
	})
	return cosines
}

func length(x []float64) float64 { return math.Sqrt(simd.Dot(x, x)) }

// Assign pairs rows with columns, each at most once, so that the summed
// similarity is the largest possible. It returns each row's column, or -1 for
// the rows left over when there are fewer columns. Similarities must be finite.
//
// It is the Hungarian method by shortest augmenting paths, and takes cubic time.
func Assign(similarity mat.Matrix) []int {
	rows, cols := similarity.Dims()
	if rows > cols {
		return rowsOfColumns(mat.DenseCopyOf(similarity.T()))
	}
	columns := make([]int, rows)
	for j, i := range rowsOfColumns(mat.DenseCopyOf(similarity)) {
		if i >= 0 {
			columns[i] = j
		}
	}
	return columns
}

// rowsOfColumns gives every row a column of its own, and returns each column's row, or -1.
func rowsOfColumns(similarity *mat.Dense) []int {
	rows, cols := similarity.Dims()
	// The extra column is where the path of each new row starts.
	origin := cols
	owner, previous, reached := make([]int, cols+1), make([]int, cols), make([]bool, cols+1)
	rowPrice, columnPrice, distance := make([]float64, rows), make([]float64, cols+1), make([]float64, cols)
	for j := range owner {
		owner[j] = -1
	}
	for row := range rows {
		owner[origin] = row
		clear(reached)
		for j := range distance {
			distance[j] = math.Inf(1)
		}
		at := origin
		for owner[at] >= 0 {
			reached[at] = true
			i := owner[at]
			for j, s := range similarity.RawRowView(i) {
				if cost := -s - rowPrice[i] - columnPrice[j]; !reached[j] && cost < distance[j] {
					distance[j], previous[j] = cost, at
				}
			}
			at = floats.MinIdx(distance)
			step := distance[at]
			distance[at] = math.Inf(1)
			floats.AddConst(-step, distance)
			for j, done := range reached {
				if done {
					rowPrice[owner[j]] += step
					columnPrice[j] -= step
				}
			}
		}
		for ; at != origin; at = previous[at] {
			owner[at] = owner[previous[at]]
		}
	}
	return owner[:cols]
}
