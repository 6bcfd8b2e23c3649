package classic

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// Stream is a matrix that is read a block of rows at a time, under the Frobenius or KL loss.
type Stream struct {
	Blocks int
	Block  func(i int) (*sparse.Matrix[float64], error)
	Beta   float64
	// Scale is the linalg.UnitScale of the rows.
	Scale float64
	// Baseline is the loss without topics.
	Baseline float64
	// TermTotals are the column sums, which only KL needs.
	TermTotals []float64
	// Earlier, if set, holds the moments of the weights of rows that were fitted
	// before with the starting H. They go on counting, as that fit reproduced them.
	Earlier *linalg.Moments
}

// StreamResult is a fit of a Stream, in the data's units.
type StreamResult struct {
	H *mat.Dense
	// W holds the moments of the weights of all rows, the earlier ones too.
	W linalg.Moments
	// Trace has the parts fit, and the loss of the earlier rows.
	Trace solver.Trace
}

// streamFit alternates between a pass, which adds up the blocks' statistics, and an update of H.
type streamFit struct {
	Stream
	threads int
	work    *blockWork

	spare buffers

	h              simd.Matrix[float32] // at unit scale
	before, firstH simd.Matrix[float32] // the last update without its momentum, and the start
	stats          *Statistics          // under h
	earlier        *Statistics
	momentum       solver.Momentum
	objective      float64 // infinite until there has been a pass
}

// leastEntry keeps the entries of H able to grow under KL, and clear of subnormal numbers.
const leastEntry = 1e-12

// Fit finds k topics from start, which has a column for each, may have more, and is overwritten.
// Each iteration reads every block once.
func (s Stream) Fit(ctx context.Context, start simd.Matrix[float32], k int, c solver.Control) (*StreamResult, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	f := &streamFit{Stream: s, threads: c.Threads, h: start, work: &blockWork{beta: s.Beta, scale: s.Scale, threads: c.Threads}}
	f.begin()
	toData := math.Pow(s.Scale, -s.Beta)
	step := func() []float64 {
		fit, earlier, err := f.step(ctx)
		if err != nil {
			fail(err)
		}
		return []float64{fit * toData, earlier * toData}
	}
	var (
		r       StreamResult
		merging solver.Trace
	)
	ranks := mergingRanks(start.Cols, k, 3)
	stages := asStart(c, len(ranks)+1)
	for stage, rank := range ranks {
		if stages.MaxIter = 2 + stage; merging.Run(ctx, stages, never, step) != nil {
			return nil, cause(ctx)
		}
		f.merge(rank)
	}
	if r.Trace.Run(ctx, c, solver.Stalled(c.Tol, s.Baseline, 1), step) != nil {
		return nil, cause(ctx)
	}
	if s.Beta == KL {
		dropBelow(f.h, 4*leastEntry, c.Threads)
	}
	h := linalg.Convert[float64](f.h, 1, c.Threads)
	sizes := resize(h, s.Beta, 1, c.Threads)
	floats.Scale(1/s.Scale, sizes)
	r.H, r.W = linalg.ToTopics(h, c.Threads), f.stats.W
	r.W.Scale(sizes)
	return &r, nil
}

func cause(ctx context.Context) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return solver.ErrDiverged
}

// resize scales each topic of h to the given size, and returns the factors that its weights must grow by.
func resize[T simd.Float](h simd.Matrix[T], beta, size float64, threads int) []float64 {
	moments := linalg.MomentsOf(h, threads)
	forH, forW := make([]float64, h.Cols), make([]float64, h.Cols)
	for j := range forH {
		if forW[j] = topicSize(moments, j, beta) / size; forW[j] > 0 {
			forH[j] = 1 / forW[j]
		}
	}
	linalg.ScaleColumns(h, forH, threads)
	return forW
}

// normalize gives H entries of about one, which suits single precision. It returns what resize does.
func (f *streamFit) normalize() []float64 {
	return resize(f.h, f.Beta, math.Pow(float64(f.h.Rows), 1/f.Beta), f.threads)
}

func (f *streamFit) begin() {
	h, growth := f.h, f.normalize()
	if k := h.Cols; f.Earlier != nil {
		f.earlier, f.firstH = NewStatistics(h.Rows, k), linalg.Convert[float32](h, 1, f.threads)
		f.earlier.W.Add(*f.Earlier)
		floats.Scale(f.Scale, growth)
		f.earlier.W.Scale(growth)
		if f.Beta == Frobenius {
			linalg.Rotate(f.earlier.Terms, h, mat.NewDense(k, k, f.earlier.W.Gram), f.threads)
		} else {
			copy(f.earlier.Terms.Data, h.Data)
			linalg.ScaleColumns(f.earlier.Terms, f.earlier.W.Sums, f.threads)
		}
	}
	if f.Beta == KL {
		// Terms that the start's rows lacked must be able to enter every topic.
		share := 0.2 * float64(h.Rows) / simd.Sum(f.TermTotals)
		for j, total := range f.TermTotals {
			for topic := range h.Cols {
				h.Row(j)[topic] += float32(share * total)
			}
		}
		f.normalize()
	}
	f.restart()
}

// restart prepares for the rank of f.h.
func (f *streamFit) restart() {
	terms, k := f.h.Rows, f.h.Cols
	f.before, f.stats = take[float32](&f.spare, terms, k), &Statistics{Terms: take[float32](&f.spare, terms, k)}
	f.momentum, f.objective = solver.NewMomentum(0.6, 1.1), math.Inf(1)
	copy(f.before.Data, f.h.Data)
}

// step updates H, if there has been a pass, and makes a pass with it.
func (f *streamFit) step(ctx context.Context) (fit, earlier float64, err error) {
	momentum := 0.0
	if !math.IsInf(f.objective, 1) {
		momentum = f.momentum.Weight()
		f.update()
		push := &simd.Constants[float32]{float32(momentum), float32(0.5 * (Frobenius - f.Beta))}
		f.eachRun(func(lo, hi int) { simd.Extrapolate(f.h.Data[lo:hi], f.h.Data[lo:hi], f.before.Data[lo:hi], push) })
	}
	f.momentum.Accept()
	fit, earlier, err = f.pass(ctx)
	if err == nil && momentum > 0 && fit+earlier > f.objective {
		f.momentum.Restart()
		copy(f.h.Data, f.before.Data)
		fit, earlier, err = f.pass(ctx)
	}
	f.objective = fit + earlier
	return fit, earlier, err
}

func (f *streamFit) pass(ctx context.Context) (fit, earlier float64, err error) {
	if f.Beta == KL {
		f.normalize()
		f.eachRun(func(lo, hi int) {
			for i, v := range f.h.Data[lo:hi] {
				if v < leastEntry && (lo+i)%f.h.Stride < f.h.Cols {
					f.h.Data[lo+i] = leastEntry
				}
			}
		})
	}
	f.work.use(f.h)
	f.stats.clear(f.threads)
	for i := range f.Blocks {
		x, err := f.Block(i)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return 0, 0, err
		}
		f.work.add(f.stats, x)
	}
	f.work.flush(f.stats)
	if f.earlier != nil {
		f.stats.Add(f.earlier, f.threads)
		earlier = f.earlierLoss()
	}
	return max(f.stats.Loss, 0), earlier, nil
}

func (f *streamFit) eachRun(do func(lo, hi int)) {
	parallel.Ranges(f.threads, len(f.h.Data), 1<<15, func(_, lo, hi int) { do(lo, hi) })
}

// earlierLoss returns how far H has moved the fitted values of the earlier rows.
func (f *streamFit) earlierLoss() float64 {
	if f.Beta == KL {
		return parallel.Sum(f.threads, len(f.h.Data), 1<<14, func(_, lo, hi int) float64 {
			counts := f.earlier.Terms.Data[lo:hi]
			return simd.SumLog(counts, f.firstH.Data[lo:hi]) - simd.SumLog(counts, f.h.Data[lo:hi])
		})
	}
	moved := linalg.Convert[float32](f.h, 1, f.threads)
	for i, v := range f.firstH.Data {
		moved.Data[i] -= v
	}
	return floats.Dot(linalg.MomentsOf(moved, f.threads).Gram, f.earlier.W.Gram) / 2
}

// update sets h to the best topics for the statistics of the last pass.
func (f *streamFit) update() {
	if f.Beta == KL {
		copy(f.h.Data, f.stats.Terms.Data)
		f.normalize()
		return
	}
	sweeper, sweeps := linalg.NewSweeper[float32](f.h.Cols, f.threads), sweepsFor(f.stats.W)
	sweeper.Set(f.stats.W.Gram, make([]float64, f.h.Cols))
	parallel.Ranges(f.threads, f.h.Rows, simd.BlockRows[float32](), func(worker, lo, hi int) {
		sweeper.Sweep(worker, f.h.Slice(lo, hi), f.h.Slice(lo, hi), f.stats.Terms.Slice(lo, hi), sweeps)
	})
}

func (f *streamFit) merge(k int) {
	f.update()
	_, toH := mergers(f.stats.W, linalg.MomentsOf(f.h, f.threads), k)
	release(&f.spare, f.before, f.stats.Terms)
	f.h = mix(&f.spare, f.h, toH, f.threads)
	f.restart()
}
