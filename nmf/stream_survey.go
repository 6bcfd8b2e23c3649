package nmf

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/same"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver/classic"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// survey is what a first pass over batches finds.
type survey struct {
	Streamed
	terms   []string
	squares float64         // the sum of x^2
	sample  *dataset.Matrix // a fair one, for the model to hold
	// heavy, if asked for, favours large rows, one of which can be a topic.
	heavy classic.Sample

	// Under KL only.
	termTotals []float64
	entropy    float64 // the sum of x log x
}

func surveyBatches(ctx context.Context, batches Batches, opts Options, wantHeavy bool) (*survey, error) {
	s := new(survey)
	var fair, heavy *reservoir
	for i := range batches.Len() {
		block, err := s.read(batches, i)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		cells := cellsOf(block)
		if i == 0 {
			s.terms, s.termTotals = block.Labels().Terms, make([]float64, cells.Cols)
			toStart := sampleSize(cells, opts.Rank)
			toHold := toStart
			if wantHeavy {
				toHold /= 3
			}
			fair, heavy = newReservoir(max(cells.Rows, toHold), opts), newReservoir(toStart, opts)
		}
		hefts := s.add(cells, opts)
		if math.IsNaN(s.squares) {
			return nil, fmt.Errorf("batch %d has missing cells, which batches do not take: fit in memory (without --stream, with Fit)", i+1)
		}
		if fair.offer(block, nil); wantHeavy {
			heavy.offer(block, hefts)
		}
		if opts.Progress != nil {
			opts.Progress(Progress{Stage: "sampling", Iteration: i + 1, MaxIter: batches.Len()})
		}
	}
	var err error
	if s.sample, err = fair.sample(opts); err != nil || !wantHeavy {
		return s, err
	}
	rows, err := heavy.sample(opts)
	if err != nil {
		return nil, err
	}
	s.heavy = classic.Sample{Rows: cellsOf(rows), Beta: opts.beta(), Certain: 1 / heavy.cutoff}
	return s, nil
}

// sampleSize returns enough rows to start from, or fewer if their cells and weights would take much memory.
func sampleSize(first *sparse.Matrix[float64], rank int) int {
	const perTopic, leastPerTopic, affordable = 300, 30, 1 << 23
	k := min(max(rank, defaultRank), MaxRank)
	return max(leastPerTopic*k, min(perTopic*k, affordable/(len(first.Value)/first.Rows+k)))
}

// read returns a block, which must have the terms of the first.
func (s *survey) read(batches Batches, i int) (*dataset.Matrix, error) {
	block, err := batches.Block(i)
	switch {
	case err != nil:
		return nil, fmt.Errorf("batch %d: %w", i+1, err)
	case block == nil:
		return nil, fmt.Errorf("batch %d is nil: leave it out", i+1)
	case s.terms != nil && !same.Slice(s.terms, block.Labels().Terms):
		return nil, fmt.Errorf("batch %d has other terms than the first: put it on the same ones with dataset.Recipe.Apply", i+1)
	}
	return block, nil
}

// add returns the heft of each row.
func (s *survey) add(cells *sparse.Matrix[float64], opts Options) []float64 {
	s.Rows, s.NonZeros = s.Rows+cells.Rows, s.NonZeros+len(cells.Value)
	hefts := make([]float64, cells.Rows)
	s.squares += parallel.Sum(opts.Threads, cells.Rows, 256, func(_, lo, hi int) float64 {
		for i := lo; i < hi; i++ {
			_, value := cells.Row(i)
			hefts[i] = classic.Heft(value, opts.beta())
		}
		values := cells.Value[cells.Start[lo]:cells.Start[hi]]
		return simd.Dot(values, values)
	})
	if opts.beta() == classic.KL {
		s.entropy += simd.SumLog(cells.Value, cells.Value)
		for p, j := range cells.Index {
			s.termTotals[j] += cells.Value[p]
		}
	}
	return hefts
}

// baseline is History.Baseline for all the rows.
func (s *survey) baseline(beta float64) float64 {
	if beta == classic.Frobenius {
		return s.squares / 2
	}
	total := simd.Sum(s.termTotals)
	return s.entropy - total*math.Log(total/(float64(s.Rows)*float64(len(s.terms))))
}
