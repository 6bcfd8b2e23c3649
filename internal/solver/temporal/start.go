package temporal

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver"
	"github.com/nmfkit/nmfkit/internal/solver/classic"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// pool is rows to be fitted together, whatever their periods.
type pool struct {
	x      *sparse.Matrix[float64]
	fitter func(rank int) *classic.Fitter
}

// newPool takes the largest rank of the fits to come, which then share a layout and an SVD, or zero if there will be just one.
func newPool(x *sparse.Matrix[float64], largestRank, threads int) pool {
	fitter := func(rank int) *classic.Fitter {
		rows := someRows(x, max(fewestCells, cellsPerUnknown*rank*x.Cols), rank)
		return classic.NewFitter(classic.Problem{Data: classic.NewData(rows, classic.Frobenius)}, largestRank, threads)
	}
	if largestRank == 0 {
		return pool{x, fitter}
	}
	shared := sync.OnceValue(func() *classic.Fitter { return fitter(largestRank) })
	return pool{x, func(int) *classic.Fitter { return shared() }}
}

// A rough fit of very many rows needs only some: this many cells for each number in H, and not fewer in all.
const cellsPerUnknown, fewestCells = 4, 1 << 24

// someRows returns random rows that hold about the given number of cells, or x if that would save little.
func someRows(x *sparse.Matrix[float64], cells, fewestRows int) *sparse.Matrix[float64] {
	share := float64(cells) / float64(len(x.Value))
	if share > 0.5 {
		return x
	}
	rng := rand.New(rand.NewPCG(0, 0))
	rows := rng.Perm(x.Rows)[:max(fewestRows, int(share*float64(x.Rows)))]
	slices.Sort(rows)
	return x.Select(rows)
}

// start gives a start without topics those of a rough fit of the pool.
// Their common origin is what makes topic j the same in every period.
func (p pool) start(ctx context.Context, start Start, c solver.Control) (Start, error) {
	if start.H != nil || start.PeriodH != nil {
		return start, nil
	}
	fitter := p.fitter(start.Rank)
	r, err := fitter.Fit(ctx, start.Start, solver.Control{MaxIter: 100, Tol: 1e-3, Threads: c.Threads, Starting: c.Starting})
	if err != nil {
		return start, err
	}
	start.H, start.pooledExplains = r.H, 1-r.Trace.Last()/fitter.Baseline()
	if rows, _ := r.W.Dims(); rows == p.x.Rows {
		start.W = r.W
	}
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
	used := usedTerms(d.x, d.threads)
	var common []float64
	if start.PeriodH == nil {
		common = d.setTopics(d.spaceOf(0), 0, start.H, used)
	}
	parallel.For(len(d.spaces), len(d.slices), func(worker, t int) {
		s, p, lengths := d.slices[t], d.links.periods[t], common
		if start.PeriodH != nil {
			lengths = d.setTopics(d.spaceOf(worker), t, start.PeriodH[p.number], used)
		} else if t > 0 {
			copy(d.h.slot(t), d.h.slot(0))
			copy(d.topics[t].gram, d.topics[0].gram)
			copy(d.topics[t].lengths, d.topics[0].lengths)
		}
		if start.W == nil {
			d.take(d.spaceOf(worker), t, s)
			d.weigh(d.spaceOf(worker), t, s, settlingSweeps, 0)
			return
		}
		for r, i := range p.rows {
			row := s.w.Row(r)
			for j, weight := range start.W.RawRowView(i) {
				row[j] = T(weight * lengths[j] * d.scale)
			}
		}
		s.moments = linalg.MomentsOf(s.w, s.threads)
	})
	if start.PeriodH != nil {
		d.measureLinks()
	}
}

// usedTerms returns one for each column of x that holds anything, and zero for the others.
func usedTerms(x *sparse.Matrix[float64], threads int) []float64 {
	seen := make([][]bool, parallel.Threads(threads))
	parallel.Ranges(threads, len(x.Index), 1<<20, func(worker, lo, hi int) {
		if seen[worker] == nil {
			seen[worker] = make([]bool, x.Cols)
		}
		own := seen[worker]
		for _, j := range x.Index[lo:hi] {
			own[j] = true
		}
	})
	used := make([]float64, x.Cols)
	for _, own := range seen {
		for j, found := range own {
			if found {
				used[j] = 1
			}
		}
	}
	return used
}

// setTopics gives period t the used terms of h, at unit length, and returns
// the lengths they had. A topic with none of them starts as all of them.
func (d *descent[T]) setTopics(space *workspace[T], t int, h *mat.Dense, used []float64) (lengths []float64) {
	unit := mat.NewDense(d.k, len(used), nil)
	for j := range d.k {
		floats.MulTo(unit.RawRowView(j), h.RawRowView(j), used)
	}
	lengths = normalizeRows(unit)
	for j, length := range lengths {
		if length == 0 {
			floats.ScaleTo(unit.RawRowView(j), 1/math.Sqrt(simd.Sum(used)), used)
		}
	}
	d.h.set(d.topics[t].slot, unit)
	d.measure(space, t)
	return lengths
}

// measureLinks sets the drifts between linked periods, which updates then keep up to date.
func (d *descent[T]) measureLinks() {
	parallel.For(len(d.spaces), len(d.topics), func(worker, t int) {
		d.links.each(t, func(other int, _ float64) {
			if other > t {
				d.measureDrifts(d.drifts(t, other), d.spaceOf(worker), &d.topics[t], &d.topics[other], d.slices[t].threads)
			}
		})
	})
}

// resume carries on from where a run in single precision stopped.
func (d *descent[T]) resume(from *descent[float32]) {
	parallel.For(len(d.spaces), len(d.slices), func(worker, t int) {
		s, was := d.slices[t], from.topics[t]
		d.h.set(t, from.h.unit(was.slot))
		d.measure(d.spaceOf(worker), t)
		linalg.ConvertInto(s.w, from.slices[t].w, 1)
		linalg.ScaleColumns(s.w, was.lengths, s.threads)
		s.moments = linalg.MomentsOf(s.w, s.threads)
	})
	d.measureLinks()
}
