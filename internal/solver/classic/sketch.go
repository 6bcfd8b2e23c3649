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

// Sample holds some rows of a matrix. A row is certain to be in it if its sum of
// squares reaches Certain, and otherwise has a chance in proportion to that sum.
type Sample struct {
	Rows    *sparse.Matrix[float64]
	Certain float64
}

// Sketch returns rough topics under the Frobenius loss, with a column each: k of them, and spares
// for Stream.Fit to merge away. It starts with yet more, since here they cost least.
func (s Sample) Sketch(ctx context.Context, k int, seed uint64, c solver.Control) (simd.Matrix[float32], error) {
	f := NewFitter(Problem{Data: Data{X: s.weighted(c.Threads), Beta: Frobenius}}, 0, c.Threads).withBuffers(new(buffers))
	rank := f.problem.withSpares(k)
	w, h, err := f.single().Factors(ctx, linalg.Start{Method: linalg.Merged, Rank: f.problem.withSpares(rank), Seed: seed}, c.Threads)
	if c.MaxIter = spareSteps; err == nil {
		w, h, err = iterate(ctx, f, f.single(), new(solver.Trace), w, h, c, never)
	}
	if err != nil {
		return h, err
	}
	_, toH := mergers(linalg.MomentsOf(w, c.Threads), linalg.MomentsOf(h, c.Threads), rank)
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
			sparse.Scale(scaled, drawn, math.Sqrt(max(1, s.Certain/max(simd.Dot(drawn, drawn), 1e-280))))
		}
	})
	return &x
}
