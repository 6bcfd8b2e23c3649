package classic

import (
	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// Statistics are all that an update of H needs from some rows, once each has
// its weights under the present H. Those of separate blocks add up.
type Statistics struct {
	Loss float64
	W    linalg.Moments
	// Terms is terms by topics: X'W under the Frobenius loss, and under KL the
	// share of each term's total that falls to each topic.
	Terms simd.Matrix[float32]
}

// NewStatistics returns those of no rows.
func NewStatistics(terms, k int) *Statistics {
	return &Statistics{W: linalg.NewMoments(k), Terms: simd.NewMatrix[float32](terms, k)}
}

// Add adds other to s.
func (s *Statistics) Add(other *Statistics, threads int) {
	s.Loss += other.Loss
	s.W.Add(other.W)
	parallel.Ranges(threads, len(s.Terms.Data), 1<<15, func(_, lo, hi int) { accumulate(s.Terms.Data[lo:hi], other.Terms.Data[lo:hi]) })
}

func accumulate(sums, more []float32) {
	for i, v := range more[:len(sums)] {
		sums[i] += v
	}
}

func (s *Statistics) clear(threads int) {
	s.Loss, s.W = 0, linalg.NewMoments(s.Terms.Cols)
	parallel.Ranges(threads, len(s.Terms.Data), 1<<15, func(_, lo, hi int) { clear(s.Terms.Data[lo:hi]) })
}
