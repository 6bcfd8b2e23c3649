package logistic

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// newStarter makes starts from the ones of the data, with missing cells as zeros.
func newStarter[T simd.Float](p Problem, largestRank, threads int) *linalg.Starter[T] {
	ones := p.Data.X
	if p.Data.Ones < len(ones.Value) {
		ones = ones.Filter(func(_ int, _ int32, v float64) bool { return v > 0 })
	}
	return &linalg.Starter[T]{Data: linalg.NewData[T](ones, 1, linalg.Fastest, threads), Scale: 1, Rank: largestRank}
}

// begin sets and evaluates the first point.
func (d *descent[T]) begin(ctx context.Context, starter *linalg.Starter[T], start linalg.Start, intercept []float64, rng *rand.Rand) error {
	switch {
	case start.H != nil && start.W == nil:
		d.now.x = d.vectorOf(Factors{H: start.H, Intercept: intercept})
		solveRows(ctx, d.space, d.Data, d.now.x, d.Ridge)
	case d.Published:
		w, h, err := publishedStart(ctx, starter, start, d.threads)
		if err != nil {
			return err
		}
		d.pack(d.now.x, w, h)
		if intercept == nil {
			intercept = []float64{rng.Float64()}
		}
	default:
		w, h, err := starter.Factors(ctx, start, d.threads)
		if err != nil {
			return err
		}
		d.pack(d.now.x, w, h)
		gain := 1.0
		if start.W == nil {
			gain = 4 // from probabilities to logits: one over the sigmoid's steepest slope
			d.scaleFactors(d.now.x, math.Sqrt(gain))
		}
		if intercept == nil {
			intercept = d.interceptFor(w, h, gain)
		}
	}
	d.setIntercept(d.now.x, intercept)
	d.evaluate(ctx, &d.now, !d.Published)
	return ctx.Err()
}

// interceptFor returns the intercept without topics, less the mean of what gain times the factors add.
func (d *descent[T]) interceptFor(w, h simd.Matrix[T], gain float64) []float64 {
	intercept, sums := d.NullIntercept(), linalg.MomentsOf(w, d.threads).Sums
	cells := float64(d.rows) * float64(d.cols) / float64(len(intercept))
	for j, c := range d.Data.columns {
		if d.PerColumn && c.isConstant() {
			continue
		}
		for t, v := range h.Row(j) {
			intercept[min(j, len(intercept)-1)] -= gain * sums[t] * float64(v) / cells
		}
	}
	return intercept
}

// scaleFactors multiplies W and H in x.
func (s *space[T]) scaleFactors(x []T, by float64) {
	s.each(func(worker, lo, hi int) { s.advance(worker, x[lo:hi], x[lo:hi], by-1, x[lo:hi], s.isFactor, s.floor) })
}

// publishedStart differs from the usual start in two ways: draws lie between 0
// and 1, and the plain SVD leaves the singular values out of H.
func publishedStart[T simd.Float](ctx context.Context, starter *linalg.Starter[T], start linalg.Start, threads int) (w, h simd.Matrix[T], err error) {
	// Spare triplets make the leading ones as good as those of an exact SVD.
	const spare = 100
	x := &starter.Data.X
	precise := linalg.Starter[T]{Data: starter.Data, Scale: 1, Rank: min(start.Rank+spare, x.Rows, x.Cols)}
	if w, h, err = precise.Factors(ctx, start, threads); err != nil || start.W != nil {
		return w, h, err
	}
	if start.Method == linalg.Random {
		linalg.FillRandom(w, 0, 1, 2*start.Seed, threads)
		linalg.FillRandom(h, 0, 1, 2*start.Seed+1, threads)
	}
	if start.Method == linalg.AbsoluteSVD {
		moments, factors := linalg.MomentsOf(h, threads), make([]float64, start.Rank)
		for t := range factors {
			factors[t] = 1 / moments.Norm(t)
		}
		linalg.ScaleColumns(h, factors, threads)
	}
	return w, h, nil
}
