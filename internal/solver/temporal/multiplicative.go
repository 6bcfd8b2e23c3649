package temporal

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver"
	"github.com/nmfkit/nmfkit/internal/solver/classic"
)

// Multiplicative runs Algorithm 2 of Mankad and Michailidis, with p's weights as they stand. For each period in turn
//
//	H_t *= (W_t'X_t + lt sum of the neighbours' H) / (W_t'W_t H_t + 2 reach lt H_t)
//	W_t *= X_t H_t' / (W_t H_t H_t' + ls)
//
// That ties a period near either end to zero in place of each neighbour it lacks,
// and the smoothness in the trace includes those links. The run has converged
// when an iteration lowers the objective by at most the share c.Tol.
func (f *Fitter) Multiplicative(ctx context.Context, p Penalty, start Start, c solver.Control) (*Result, error) {
	given := start.W != nil
	start, err := f.pool.start(ctx, start, c)
	if err == nil && start.W == nil {
		periodH := make([]*mat.Dense, f.data.Periods)
		for t := range periodH {
			periodH[t] = start.topicsIn(t)
		}
		start.W, _, err = f.data.Weights(ctx, periodH, classic.RowPenalty{}, c.Threads)
	}
	if err != nil {
		return nil, err
	}
	s := newMultiplicative(f.data, p, start, c.Threads)
	if !given {
		s.loosen(usedTerms(f.data.X, c.Threads))
	}
	r := &Result{RowPenalty: rowPenalty(p.Sparsity, start.Rank)}
	converged := func(objective []float64) bool {
		last := len(objective) - 1
		return c.Tol >= 0 && last > 0 && objective[last-1]-objective[last] <= c.Tol*objective[last-1]
	}
	if err := r.Trace.Run(ctx, c, converged, s.step); err != nil {
		return nil, err
	}
	r.W, r.PeriodH = s.factors(f.data.X.Rows)
	r.H = f.data.meanTopics(r.W, r.PeriodH, c.Threads)
	return r, nil
}

// multiplicative is the published algorithm at work, in the data's units. Empty periods take part like any other.
type multiplicative struct {
	penalty    Penalty
	k, threads int
	periods    []period
	slices     []*slice[float64]
	h          []simd.Matrix[float64] // transposed
	below      []simd.Matrix[float64] // per worker: a block of denominators
}

func newMultiplicative(d Data, p Penalty, start Start, threads int) *multiplicative {
	m := &multiplicative{penalty: p, k: start.Rank, threads: threads, periods: d.periods()}
	for t, period := range m.periods {
		s := newSlice(part[float64]{Data: linalg.NewData[float64](period.of(d.X), 1, linalg.Fastest, threads)}, m.k, threads)
		for r, i := range period.rows {
			copy(s.w.Row(r), start.W.RawRowView(i))
		}
		s.moments = linalg.MomentsOf(s.w, threads)
		m.slices, m.h = append(m.slices, s), append(m.h, linalg.FromTopics(start.topicsIn(t), threads))
	}
	for range parallel.Threads(threads) {
		m.below = append(m.below, simd.NewMatrix[float64](simd.BlockRows[float64](), m.k))
	}
	return m
}

// loosen prepares a start that came from a fit. It lifts the zeros, which no
// product could move, and gives both factors the same size, as the penalties assume.
func (m *multiplicative) loosen(usedTerms []float64) {
	var wSquares, hSquares, rows float64
	for t, s := range m.slices {
		wSquares, hSquares, rows = wSquares+simd.Dot(s.w.Data, s.w.Data), hSquares+simd.Dot(m.h[t].Data, m.h[t].Data), rows+float64(s.w.Rows)
	}
	if wSquares == 0 || hSquares == 0 {
		return
	}
	size := math.Sqrt(math.Sqrt(wSquares) * math.Sqrt(hSquares))
	lift := func(f simd.Matrix[float64], squares, rows float64) {
		scale, floor := size/math.Sqrt(squares), size/math.Sqrt(rows*float64(m.k))/100
		for i := range f.Rows {
			for j, v := range f.Row(i) {
				f.Row(i)[j] = max(v*scale, floor)
			}
		}
	}
	for t, s := range m.slices {
		lift(s.w, wSquares, rows)
		lift(m.h[t], hSquares, float64(len(m.h)*m.h[t].Rows))
		for term, used := range usedTerms {
			floats.Scale(used, m.h[t].Row(term))
		}
		s.moments = linalg.MomentsOf(s.w, m.threads)
	}
}

func (m *multiplicative) step() []float64 {
	var fit, roughness, total float64
	lt, ls, reach := m.penalty.Smoothing, m.penalty.Sparsity, m.penalty.Reach
	for t, s := range m.slices {
		h, first, last := m.h[t], max(0, t-reach), min(len(m.h)-1, t+reach)
		gram := m.padded(s.moments, 2*float64(reach)*lt)
		s.byTerm.Run(s.w, func(b linalg.Block[float64]) {
			for other := first; other <= last; other++ {
				if other != t {
					floats.AddScaled(b.Product.Data, lt, m.h[other].Slice(b.Lo, b.Hi).Data)
				}
			}
			m.update(b, h, gram, 0)
		}, nil)

		topics := linalg.MomentsOf(h, m.threads)
		gram = m.padded(topics, 0)
		products := make([]float64, s.byRow.Tasks())
		s.byRow.Run(h, func(b linalg.Block[float64]) {
			products[b.Task] += simd.Dot(m.update(b, s.w, gram, ls), b.Product.Data)
		}, nil)
		s.moments = linalg.MomentsOf(s.w, m.threads)

		fit += max(0, s.halfSquares-simd.Sum(products)+simd.Dot(s.moments.Gram, topics.Gram)/2)
		total += simd.Sum(s.moments.Sums)
		for _, other := range m.h[first:t] {
			roughness += squaredDistance(h.Data, other.Data) / 2
		}
		if lacking := 2*reach - (last - first); lacking > 0 {
			roughness += float64(lacking) * simd.Dot(h.Data, h.Data) / 2
		}
	}
	return []float64{fit, lt * roughness, ls * total}
}

// padded returns a Gram matrix, plus a ridge, in the form that products take.
func (m *multiplicative) padded(moments linalg.Moments, ridge float64) simd.Matrix[float64] {
	gram := linalg.Convert[float64](moments.GramMatrix(), 1, 1)
	for j := range m.k {
		gram.Row(j)[j] += ridge
	}
	return gram
}

// update multiplies a block of f by its product over f gram + l1, and returns it.
func (m *multiplicative) update(b linalg.Block[float64], f, gram simd.Matrix[float64], l1 float64) []float64 {
	// An entry this small would soon be subnormal and slow. It is also what 0/0 becomes.
	const vanishing = 1e-140
	rows, below := f.Slice(b.Lo, b.Hi), m.below[b.Worker].Slice(0, b.Hi-b.Lo)
	simd.Multiply(simd.Replace, below, rows, gram)
	for i := range rows.Rows {
		row, above, below := rows.Row(i), b.Product.Row(i), below.Row(i)
		for j, v := range row {
			if row[j] = v / (below[j] + l1) * above[j]; !(row[j] > vanishing) || below[j]+l1 == 0 {
				row[j] = 0
			}
		}
	}
	return rows.Data
}

func (m *multiplicative) factors(rows int) (w *mat.Dense, periodH []*mat.Dense) {
	w = mat.NewDense(rows, m.k, nil)
	for t, p := range m.periods {
		for r, i := range p.rows {
			w.SetRow(i, m.slices[t].w.Row(r))
		}
		periodH = append(periodH, linalg.ToTopics(m.h[t], m.threads))
	}
	return w, periodH
}
