package nmf

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/simd"
)

// SharesData returns each topic's share of the data: its column sum of W over the sum of W.
// After a fit in batches these are of all rows, not just the sample.
func (m *Model) SharesData() []float64 {
	return slices.Clone(m.memo.sizes.get(func() []float64 {
		if m.stream != nil {
			return normalized(slices.Clone(m.stream.Sums))
		}
		sums := make([]float64, m.Rank())
		for i := range m.labels.IDs {
			floats.Add(sums, m.w.RawRowView(i))
		}
		return normalized(sums)
	}))
}

// DocumentSharesData returns a copy of W in which each document adds up to
// one, or is all zeros if it is empty. Under the KL loss it holds p(topic|document).
func (m *Model) DocumentSharesData() *mat.Dense { return rowShares(m.w) }

func rowShares(a *mat.Dense) *mat.Dense {
	shares := mat.DenseCopyOf(a)
	for i := range shares.RawMatrix().Rows {
		normalized(shares.RawRowView(i))
	}
	return shares
}

func rowSums(a *mat.Dense) []float64 {
	sums := make([]float64, a.RawMatrix().Rows)
	for i := range sums {
		sums[i] = simd.Sum(a.RawRowView(i))
	}
	return sums
}

// normalized divides values by their sum, in place, unless all are zero.
func normalized(values []float64) []float64 {
	if total := simd.Sum(values); total > 0 {
		for i := range values {
			values[i] /= total
		}
	}
	return values
}
