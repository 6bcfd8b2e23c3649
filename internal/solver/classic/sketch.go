package classic

import (
	"context"
	"math"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// Sample holds some rows of a matrix, drawn for a loss. A row is certain to be in it
// if its Heft reaches Certain, and otherwise has a chance in proportion to its Heft.
type Sample struct {
	Rows          *sparse.Matrix[float64]
	Beta, Certain float64
}

// Heft measures a row as the Frobenius or KL loss does: by its sum of squares, or its sum.
func Heft(row []float64, beta float64) float64 {
	if beta == Frobenius {
		return simd.Dot(row, row)
	}
	return simd.Sum(row)
}

// Sketch returns rough topics, with a column each: k of them and, under the Frobenius loss, spares for Stream.Fit to merge away.
func (s Sample) Sketch(ctx context.Context, k int, seed uint64, c solver.Control) (h simd.Matrix[float32], err error) {
	problem := Problem{Data: NewData(s.weighted(c.Threads), s.Beta), Multiplicative: s.Beta == KL}
	f, start := NewFitter(problem, 0, c.Threads).withBuffers(new(buffers)), linalg.Start{Method: linalg.Merged, Rank: k, Seed: seed}
	var w simd.Matrix[float32]
	if s.Beta == Frobenius {
		k = problem.withSpares(k)
		start.Rank = problem.withSpares(k) // yet more, since here they cost least
		w, h, err = f.single().Factors(ctx, start, c.Threads)
	} else {
		w, h, err = stabilizedStart[float32](ctx, f, start, c)
	}
	if c.MaxIter = spareSteps; err == nil {
		w, h, err = iterate(ctx, f, f.single(), new(solver.Trace), w, h, c, never)
	}
	if err != nil || h.Cols == k {
		return h, err
	}
	_, toH := mergers(linalg.MomentsOf(w, c.Threads), linalg.MomentsOf(h, c.Threads), k)
	return mix(f.spare, h, toH, c.Threads), nil
}

// weighted scales each row up to stand for those that were not drawn.
func (s Sample) weighted(threads int) *sparse.Matrix[float64] {
	x := *s.Rows
	x.Value = make([]float64, len(x.Value))
	parallel.Ranges(threads, x.Rows, 256, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			_, drawn := s.Rows.Row(i)
			_, scaled := x.Row(i)
			sparse.Scale(scaled, drawn, math.Pow(max(1, s.Certain/max(Heft(drawn, s.Beta), 1e-280)), 1/s.Beta))
		}
	})
	return &x
}
