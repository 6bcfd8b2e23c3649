package nmf

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver/classic"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// Streamed describes all the rows that a model has seen, where it holds only a sample of them.
type Streamed struct {
	Rows     int `json:"rows"`
	NonZeros int `json:"nonzeros"`
}

// streamState is what Update needs of the rows that a model does not hold.
type streamState struct {
	Streamed
	Sums []float64 `json:"weight_sums"`
	Gram []float64 `json:"weight_gram"`
}

// Streamed is nil unless the model comes from [FitBatches] or [Model.Update].
func (m *Model) Streamed() *Streamed {
	if m.stream == nil {
		return nil
	}
	return &m.stream.Streamed
}

// FitBatches fits the classic model, under the Frobenius or KL loss, in memory
// that depends on the terms, the rank and the size of a block only. It starts
// from a fit of a random sample of the rows. Each iteration then reads every block, so
// the order of the rows does not matter. It takes no penalties, guides or missing cells.
//
// The model's topics, their shares and its history are those of all rows. Its W and
// labels, and so its top documents, are those of the sample: as many as the first
// block's rows, or about 100 per topic if that is more. [Model.Transform] gives the weights of any block.
func FitBatches(ctx context.Context, batches Batches, opts Options) (*Model, error) {
	return fitStream(ctx, readAhead(batches, opts.Threads), opts, nil)
}

// Update returns m after it has also seen the rows of batches, which are put on
// its terms as Transform does. The earlier rows go on counting, through the
// weights they had, and topics keep their numbers and names. Of opts, only MaxIter, Tol, Seed,
// Threads and Progress apply. The result holds a sample of the new rows, as in [FitBatches].
func (m *Model) Update(ctx context.Context, batches Batches, opts Options) (*Model, error) {
	settings := m.settings
	settings.Solver, settings.Init, settings.Restarts, settings.Guides = DefaultSolver, DefaultInit, 0, nil
	settings.MaxIter, settings.Tol, settings.Seed, settings.Threads, settings.Progress = opts.MaxIter, opts.Tol, opts.Seed, opts.Threads, opts.Progress
	if batches != nil {
		batches = onTermsOf{readAhead(batches, opts.Threads), m}
	}
	return fitStream(ctx, batches, settings, m)
}

func (o *Options) settleStream() error {
	const inMemory = "fit in memory (without --stream, with Fit)"
	switch {
	case o.Kind != Classic:
		return fmt.Errorf("only the classic model can be fitted or updated in batches, not the %v one: %s", o.Kind, inMemory)
	case o.Loss != DefaultLoss && o.beta() != classic.Frobenius && o.beta() != classic.KL:
		return fmt.Errorf("batches take the frobenius or kl loss, not %v: %s", o.Loss, inMemory)
	case o.Penalty != Penalty{} || len(o.Guides) > 0 || o.Start != nil || o.Solver != DefaultSolver:
		return fmt.Errorf("batches take no penalty, seed words, starting factors or choice of solver: drop them, or %s", inMemory)
	}
	tol := 1e-3
	if o.beta() == classic.KL {
		tol = 3e-4 // its gains fade more slowly
	}
	o.fillLimits(100, tol)
	return nil
}

// fitStream goes on from earlier, if that is set.
func fitStream(ctx context.Context, batches Batches, opts Options, earlier *Model) (*Model, error) {
	began := time.Now()
	switch {
	case ctx == nil:
		return nil, errNilContext
	case batches == nil || batches.Len() == 0:
		return nil, errors.New("there are no batches: give at least one")
	}
	opts.Progress = progressOf(ctx, opts.Progress)
	if err := opts.settleStream(); err != nil {
		return nil, err
	}
	sketch := earlier == nil && opts.WarmStart == nil && opts.Init == DefaultInit && opts.Restarts == 0
	s, err := surveyBatches(ctx, batches, opts, sketch)
	if err != nil {
		return nil, err
	}
	stream := classic.Stream{
		Blocks: batches.Len(), Beta: opts.beta(), Scale: math.Sqrt(float64(s.NonZeros) / s.squares), Baseline: s.baseline(opts.beta()), TermTotals: s.termTotals,
		Block: func(i int) (*sparse.Matrix[float64], error) {
			block, err := s.read(batches, i)
			if err != nil {
				return nil, err
			}
			return cellsOf(block), nil
		},
	}
	var start simd.Matrix[float32]
	var names []string
	if earlier == nil {
		start, names, err = s.start(ctx, &opts)
	} else {
		start, names = earlier.startOfStream(), earlier.names
		state := earlier.seenRows()
		stream.Earlier = &linalg.Moments{Sums: state.Sums, Gram: state.Gram}
		s.Rows, s.NonZeros = s.Rows+state.Rows, s.NonZeros+state.NonZeros
		err = opts.settleClassic()
	}
	if err != nil {
		return nil, err
	}
	r, err := stream.Fit(ctx, start, opts.Rank, opts.control("fitting"))
	if err != nil {
		return nil, err
	}
	m := newModel(s.sample, opts)
	m.h, m.names, m.stream = r.H, make([]string, opts.Rank), &streamState{s.Streamed, r.W.Sums, r.W.Gram}
	if err := m.weighClassic(ctx); err != nil {
		return nil, err
	}
	copy(m.names, names)
	if earlier == nil {
		m.record(&r.Trace, stream.Baseline, "fit")
		m.orderTopics()
	} else {
		m.record(&r.Trace, stream.Baseline, "fit", "earlier rows")
		m.recipe = earlier.recipe
	}
	m.warnings, m.elapsed = m.diagnose(), time.Since(began)
	return m, nil
}

// start fits a sample, and fills in the options' defaults.
func (s *survey) start(ctx context.Context, opts *Options) (start simd.Matrix[float32], names []string, err error) {
	j, err := newJob(ctx, s.sample, *opts, 0)
	if err != nil {
		return start, nil, err
	}
	*opts = j.opts
	j.opts.MaxIter, j.opts.Tol = 50, 1e-3
	if report := opts.Progress; report != nil {
		j.opts.Progress = func(p Progress) {
			p.Stage = "fitting a sample"
			report(p)
		}
	}
	if s.heavy.Rows != nil {
		start, err = s.heavy.Sketch(ctx, opts.Rank, opts.Seed, j.opts.control(""))
		return start, nil, err
	}
	m, err := j.fit(ctx, opts.Rank)
	if err != nil {
		return start, nil, err
	}
	return m.startOfStream(), m.names, nil
}

func (m *Model) startOfStream() simd.Matrix[float32] {
	return linalg.Convert[float32](linalg.FromTopics(m.h, m.settings.Threads), 1, m.settings.Threads)
}

// seenRows describes every row that m was fitted to.
func (m *Model) seenRows() *streamState {
	if m.stream != nil {
		return m.stream
	}
	rows, _ := m.Dims()
	moments := linalg.MomentsOf(linalg.Convert[float64](linalg.View(m.w), 1, 0), 0)
	return &streamState{Streamed{rows, m.nonZeros}, moments.Sums, moments.Gram}
}

// reorder follows Model.orderTopics.
func (s *streamState) reorder(order []int) {
	k := len(order)
	permute(s.Sums, make([]float64, k), order)
	gram := mat.NewDense(k, k, s.Gram)
	gram.PermuteRows(slices.Clone(order), false)
	gram.PermuteCols(slices.Clone(order), false)
}
