package temporal

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver"
	"github.com/nmfkit/nmfkit/internal/solver/classic"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

func newPooledFitter(x *sparse.Matrix[float64], largestRank, threads int) *classic.Fitter {
	return classic.NewFitter(classic.Problem{Data: classic.NewData(x, classic.Frobenius)}, largestRank, threads)
}

// startFrom gives a start without topics those of a rough fit of all rows
// together. Their common origin is what makes topic j the same in every period.
func startFrom(ctx context.Context, pooled *classic.Fitter, start Start, c solver.Control) (Start, error) {
	if start.H != nil || start.PeriodH != nil {
		return start, nil
	}
	r, err := pooled.Fit(ctx, start.Start, solver.Control{MaxIter: 100, Tol: 1e-3, Threads: c.Threads, Starting: c.Starting})
	if err != nil {
		return start, err
	}
	start.W, start.H, start.pooledExplains = r.W, r.H, 1-r.Trace.Last()/pooled.Baseline()
	return start, nil
}

func (s Start) topicsIn(period int) *mat.Dense {
	if s.PeriodH != nil {
		return s.PeriodH[period]
	}
	return s.H
}

// begin takes the starting factors, and moves the length of each topic into its weights.
func (d *descent[T]) begin(start Start) {
	var common simd.Matrix[T]
	var commonLengths []float64
	if start.PeriodH == nil {
		common = simd.NewMatrix[T](d.k, d.x.Cols)
		commonLengths = setUnitTopics(common, start.H, d.used)
	}
	parallel.For(d.threads, len(d.slices), func(worker, t int) {
		s, p, lengths := d.slices[t], d.links.periods[t], commonLengths
		if start.PeriodH == nil {
			copy(d.topicsOf(t).Data, common.Data)
		} else {
			lengths = setUnitTopics(d.topicsOf(t), start.PeriodH[p.number], d.used)
		}
		if start.W == nil {
			d.weigh(d.spaceOf(worker), t, s, settlingSweeps, 0)
			return
		}
		for r, i := range p.rows {
			for j, weight := range start.W.RawRowView(i) {
				s.w.Row(r)[j] = T(weight * lengths[j] * d.scale)
			}
		}
		s.moments = linalg.MomentsOf(s.w, s.threads)
	})
}

// usedTerms returns one for each column of x that holds anything, and zero for the others.
func usedTerms(x *sparse.Matrix[float64]) []float64 {
	used := make([]float64, x.Cols)
	for _, j := range x.Index {
		used[j] = 1
	}
	return used
}

// setUnitTopics writes the used terms of h to dst, at unit length, and returns
// the lengths they had. A topic with none of them starts as all of them.
func setUnitTopics[T simd.Float](dst simd.Matrix[T], h *mat.Dense, used []float64) (lengths []float64) {
	row := make([]float64, len(used))
	for j := range dst.Rows {
		for term, v := range h.RawRowView(j) {
			row[term] = v * used[term]
		}
		length := math.Sqrt(simd.Dot(row, row))
		if lengths = append(lengths, length); length == 0 {
			copy(row, used)
			length = math.Sqrt(simd.Dot(row, row))
		}
		unit := dst.Row(j)
		for term, v := range row {
			unit[term] = T(v * (1 / length))
		}
	}
	return lengths
}

// resume carries on from where a run in single precision stopped.
func (d *descent[T]) resume(from *descent[float32]) {
	parallel.For(d.threads, len(d.slices), func(_, t int) {
		s, h := d.slices[t], d.topicsOf(t)
		linalg.ConvertInto(h, from.topicsOf(t), 1)
		normalizeRows(h)
		linalg.ConvertInto(s.w, from.slices[t].w, 1)
		s.moments = linalg.MomentsOf(s.w, s.threads)
	})
}

// normalizeRows brings every row that is not zero to unit length.
func normalizeRows[T simd.Float](h simd.Matrix[T]) {
	for j := range h.Rows {
		row := h.Row(j)
		if squares := simd.Dot(row, row); squares > 0 {
			inverse := T(1 / math.Sqrt(squares))
			for term := range row {
				row[term] *= inverse
			}
		}
	}
}
