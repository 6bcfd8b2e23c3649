package classic

import (
	"context"
	"math"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver"
)

// Iterations of a merged start: with all spare topics, between mergers, and at the final rank if the loss is to change.
const spareSteps, mergeSteps, settleSteps = 7, 2, 6

func never([]float64) bool { return false }

func startFactors[T simd.Float](ctx context.Context, f *Fitter, l func() *layout[T], start linalg.Start, c solver.Control) (w, h simd.Matrix[T], err error) {
	defer linalg.Reclaim(len(f.problem.X.Value))
	switch {
	case start.W != nil:
		return l().Factors(ctx, start, c.Threads)
	case start.Method != linalg.Merged:
		w, h, err = l().Factors(ctx, start, c.Threads)
	case f.problem.Beta == Frobenius:
		w, h, err = mergedStart(ctx, f, l(), start, c, 0)
	default:
		w, h, err = stabilizedStart[T](ctx, f, start, c)
	}
	if err == nil {
		plantSeeds(f.problem, f.scale, w, h)
	}
	return w, h, err
}

// withSpares returns the rank that a merged start begins with. Padding makes some of the spares free.
func (d Data) withSpares(k int) int {
	if k == 0 {
		return 0
	}
	return min(simd.Pad(k+max(min(k, 8), k/8)), d.X.Rows, d.X.Cols)
}

// mergedStart fits spare topics under the Frobenius loss, and merges them away in
// stages. Which of many similar minima NNDSVD leads to is luck; with spares to
// choose from, the fit ends in one of the lowest.
func mergedStart[T simd.Float](ctx context.Context, f *Fitter, l *layout[T], start linalg.Start, c solver.Control, finalSteps int) (w, h simd.Matrix[T], err error) {
	k, free := start.Rank, *f
	// Missing cells count as zeros here, or spare topics would hide in them.
	free.problem = Problem{Data: Data{X: f.problem.X, Beta: Frobenius}}
	start.Rank = f.problem.withSpares(k)
	if w, h, err = l.Factors(ctx, start, c.Threads); err != nil {
		return w, h, err
	}
	linalg.Reclaim(len(f.problem.X.Value))
	ranks := mergingRanks(start.Rank, k, 2)
	// The stages count as one run, so that progress shows them as one.
	var trace solver.Trace
	stages := asStart(c, spareSteps+(len(ranks)-1)*mergeSteps+finalSteps)
	run := func(steps int) {
		stages.MaxIter += steps
		w, h, err = iterate(ctx, &free, l, &trace, w, h, stages, never)
	}
	for stage, rank := range ranks {
		steps := mergeSteps
		if stage == 0 {
			steps = spareSteps
		}
		if run(steps); err != nil {
			return w, h, err
		}
		toW, toH := mergers(linalg.MomentsOf(w, c.Threads), linalg.MomentsOf(h, c.Threads), rank)
		w, h = mix(f.spare, w, toW, c.Threads), mix(f.spare, h, toH, c.Threads)
	}
	if finalSteps > 0 {
		run(finalSteps)
	}
	return w, h, err
}

// mergingRanks returns the rank after each stage on the way down to k. Each divides the spare topics by divisor.
func mergingRanks(from, k, divisor int) (ranks []int) {
	for spare := from - k; spare > 0; {
		spare /= divisor
		ranks = append(ranks, k+spare)
	}
	return ranks
}

// asStart returns a control whose iterations c reports as the steps of a start.
func asStart(c solver.Control, steps int) solver.Control {
	stages := solver.Control{Threads: c.Threads}
	if c.Starting != nil {
		stages.Progress = func(iteration int, _ float64) { c.Starting(iteration, max(steps, iteration)) }
	}
	return stages
}

// stabilized is a matrix of counts with their noise evened out, so that the
// Frobenius loss on it picks much the same topics as KL does on the counts:
//
//	sqrt(x[i,j]) / (rows[i] columns[j])
//
// where each divisor is the fourth root of that row's or column's total plus the mean total.
type stabilized struct {
	*Fitter
	rowTotals, columnTotals, columnDivisors []float64
}

func newStabilized(d Data, largestRank, threads int) *stabilized {
	x := *d.X
	s := &stabilized{rowTotals: make([]float64, x.Rows), columnTotals: make([]float64, x.Cols)}
	for i := range x.Rows {
		index, value := x.Row(i)
		for p, v := range value {
			s.columnTotals[index[p]] += v
		}
		s.rowTotals[i] = simd.Sum(value)
	}
	divisors := func(totals []float64) []float64 {
		out, mean := make([]float64, len(totals)), simd.Sum(totals)/float64(len(totals))
		for i, total := range totals {
			out[i] = math.Sqrt(math.Sqrt(total/mean + 1))
		}
		return out
	}
	rowDivisors := divisors(s.rowTotals)
	s.columnDivisors, x.Value = divisors(s.columnTotals), make([]float64, len(x.Value))
	parallel.Ranges(threads, x.Rows, 256, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			for p := x.Start[i]; p < x.Start[i+1]; p++ {
				x.Value[p] = math.Sqrt(d.X.Value[p]) / (rowDivisors[i] * s.columnDivisors[x.Index[p]])
			}
		}
	})
	s.Fitter = NewFitter(Problem{Data: Data{X: &x, Beta: Frobenius}}, largestRank, threads)
	return s
}

// stabilizedStart turns a merged start of the stabilized matrix into one for the
// counts. Half of each topic is spread over all terms, and half of each document
// over all topics, since multiplicative updates are slow to raise a small entry.
func stabilizedStart[T simd.Float](ctx context.Context, f *Fitter, start linalg.Start, c solver.Control) (w, h simd.Matrix[T], err error) {
	s := f.stabilized()
	roughW, roughH, err := mergedStart(ctx, s.withBuffers(f.spare), s.single(), start, c, settleSteps)
	if err != nil {
		return w, h, err
	}
	w, h = linalg.Convert[T](roughW, 1, c.Threads), linalg.Convert[T](roughH, 1, c.Threads)
	k, total, masses := start.Rank, simd.Sum(s.rowTotals), make([]float64, start.Rank)
	for j, divisor := range s.columnDivisors {
		for topic, v := range h.Row(j) {
			masses[topic] += float64(v) * divisor
		}
	}
	// Each topic adds up to this in W and in H.
	size := math.Sqrt(total * f.scale / float64(k))
	parallel.Ranges(c.Threads, h.Rows, 1024, func(_, lo, hi int) {
		for j := lo; j < hi; j++ {
			for topic, v := range h.Row(j) {
				h.Row(j)[topic] = T(size / 2 * (float64(v)*s.columnDivisors[j]/max(masses[topic], 1e-30) + s.columnTotals[j]/total))
			}
		}
	})
	parallel.Ranges(c.Threads, w.Rows, 1024, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			row, sum := w.Row(i), 1e-30
			for topic, v := range row {
				sum += float64(v) * masses[topic]
			}
			for topic, v := range row {
				row[topic] = T(s.rowTotals[i] * f.scale / size / 2 * (float64(v)*masses[topic]/sum + 1/float64(k)))
			}
		}
	})
	return w, h, nil
}
