package classic

import (
	"cmp"
	"context"
	"math"
	"slices"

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
	// Scale is the linalg.UnitScale of any fair sample of the rows.
	Scale float64
	// Baseline is the loss without topics.
	Baseline float64
	// TermTotals are the column sums.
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

// StreamRank returns the rank to start a fit of k topics from. The spare ones are merged away.
func StreamRank(sample Data, k int) int {
	if sample.Beta != Frobenius {
		return k
	}
	return sample.withSpares(k)
}

// streamFit alternates between a pass, which adds up the blocks' statistics, and an update of H.
type streamFit struct {
	Stream
	threads int
	spare   buffers

	h, before simd.Matrix[float64] // at unit scale; before is the last update without its momentum
	stats     *Statistics          // under h
	earlier   *Statistics
	firstH    simd.Matrix[float64]
	momentum  solver.Momentum
	objective float64
}

// Fit finds k topics from start, topics by terms, which may have more. Each iteration reads every block once.
func (s Stream) Fit(ctx context.Context, start *mat.Dense, k int, c solver.Control) (*StreamResult, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	f := &streamFit{Stream: s, threads: c.Threads, h: linalg.FromTopics(start, c.Threads)}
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
	for stage := (solver.Control{MaxIter: 3}); f.h.Cols > k; stage.MaxIter += 2 {
		if merging.Run(ctx, stage, func([]float64) bool { return false }, step) != nil {
			return nil, cause(ctx)
		}
		f.merge(k + (f.h.Cols-k)/2)
	}
	if r.Trace.Run(ctx, c, solver.Stalled(c.Tol, s.Baseline, 2), step) != nil {
		return nil, cause(ctx)
	}
	sizes := f.resize(f.h, 1)
	floats.Scale(1/s.Scale, sizes)
	r.H, r.W = linalg.ToTopics(f.h, c.Threads), f.stats.W
	r.W.Scale(sizes)
	return &r, nil
}

func cause(ctx context.Context) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return solver.ErrDiverged
}

// workingSize is the size of a topic whose entries are about one, which suits single precision.
func (f *streamFit) workingSize() float64 { return math.Pow(float64(f.h.Rows), 1/f.Beta) }

// resize scales each topic of h to the given size, and returns the factors that its weights must grow by.
func (f *streamFit) resize(h simd.Matrix[float64], size float64) []float64 {
	moments := linalg.MomentsOf(h, f.threads)
	forH, forW := make([]float64, h.Cols), make([]float64, h.Cols)
	for j := range forH {
		if forW[j] = topicSize(moments, j, f.Beta) / size; forW[j] > 0 {
			forH[j] = 1 / forW[j]
		}
	}
	linalg.ScaleColumns(h, forH, f.threads)
	return forW
}

func (f *streamFit) begin() {
	growth := f.resize(f.h, f.workingSize())
	if f.Earlier != nil {
		f.earlier, f.firstH = NewStatistics(f.h.Rows, f.h.Cols), linalg.Convert[float64](f.h, 1, f.threads)
		f.earlier.W = linalg.Moments{Sums: slices.Clone(f.Earlier.Sums), Gram: slices.Clone(f.Earlier.Gram)}
		floats.Scale(f.Scale, growth)
		f.earlier.W.Scale(growth)
		k := f.h.Cols
		if f.Beta == Frobenius {
			linalg.Rotate(f.earlier.Terms, f.h, mat.NewDense(k, k, f.earlier.W.Gram), f.threads)
		} else {
			copy(f.earlier.Terms.Data, f.h.Data)
			linalg.ScaleColumns(f.earlier.Terms, f.earlier.W.Sums, f.threads)
		}
	}
	if f.Beta == KL {
		// Terms that the start's rows lacked must be able to enter every topic.
		share := 0.05 * f.workingSize() / simd.Sum(f.TermTotals)
		for j, total := range f.TermTotals {
			floats.AddConst(share*total+1e-12, f.h.Row(j))
		}
		f.resize(f.h, f.workingSize())
	}
	f.restart()
}

func (f *streamFit) restart() {
	f.stats, f.before, f.objective = nil, simd.NewMatrix[float64](f.h.Rows, f.h.Cols), math.Inf(1)
	f.momentum = solver.NewMomentum(0.6, 1.1)
}

// step updates H, if there has been a pass, and makes a pass with it.
func (f *streamFit) step(ctx context.Context) (fit, earlier float64, err error) {
	momentum := 0.0
	if f.stats != nil {
		momentum = f.momentum.Weight()
		f.update()
		simd.Extrapolate(f.h.Data, f.h.Data, f.before.Data, &simd.Constants[float64]{momentum, 0.5 * (Frobenius - f.Beta)})
		f.momentum.Accept()
	}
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
		f.resize(f.h, f.workingSize())
	}
	work := blockWork{h: linalg.Convert[float32](f.h, 1, f.threads), beta: f.Beta, scale: f.Scale, threads: f.threads}
	f.stats = NewStatistics(f.h.Rows, f.h.Cols)
	for i := range f.Blocks {
		x, err := f.Block(i)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return 0, 0, err
		}
		work.addBlock(f.stats, x, &f.spare)
	}
	if f.earlier != nil {
		f.stats.Add(f.earlier)
		earlier = f.earlierLoss()
	}
	return max(f.stats.Loss, 0), earlier, nil
}

// earlierLoss returns how far H has moved the fitted values of the earlier rows.
func (f *streamFit) earlierLoss() float64 {
	if f.Beta == KL {
		return parallel.Sum(f.threads, len(f.h.Data), 1<<14, func(_, lo, hi int) float64 {
			counts := f.earlier.Terms.Data[lo:hi]
			return simd.SumLog(counts, f.firstH.Data[lo:hi]) - simd.SumLog(counts, f.h.Data[lo:hi])
		})
	}
	moved := linalg.Convert[float64](f.h, 1, f.threads)
	floats.Sub(moved.Data, f.firstH.Data)
	return floats.Dot(linalg.MomentsOf(moved, f.threads).Gram, f.earlier.W.Gram) / 2
}

// update sets h to the best topics for the statistics of the last pass.
func (f *streamFit) update() {
	if f.Beta == KL {
		copy(f.h.Data, f.stats.Terms.Data)
		f.resize(f.h, f.workingSize())
		return
	}
	sweeper := linalg.NewSweeper[float64](f.h.Cols, f.threads)
	sweeper.Set(f.stats.W.Gram, make([]float64, f.h.Cols))
	parallel.Ranges(f.threads, f.h.Rows, simd.BlockRows[float64](), func(worker, lo, hi int) {
		sweeper.Sweep(worker, f.h.Slice(lo, hi), f.h.Slice(lo, hi), f.stats.Terms.Slice(lo, hi), 4)
	})
}

func (f *streamFit) merge(k int) {
	f.update()
	_, toH := mergers(f.stats.W, linalg.MomentsOf(f.h, f.threads), k)
	f.h, f.spare = mix(new(buffers), f.h, toH, f.threads), buffers{}
	f.resize(f.h, f.workingSize())
	f.restart()
}
