package nmf

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver/classic"
)

// survey is what a first pass over batches finds.
type survey struct {
	Streamed
	terms            []string
	termTotals       []float64
	squares, entropy float64 // the sums of x^2 and, under KL, of x log x

	// The sample holds the rows with the lowest tickets, in the input's order.
	sample  *dataset.Matrix
	tickets []float64
}

func surveyBatches(ctx context.Context, batches Batches, opts Options) (*survey, error) {
	const rowsPerTopic = 100
	s, rng := new(survey), rand.New(rand.NewPCG(opts.Seed, 0))
	size, cutoff := 0, math.Inf(1)
	for i := range batches.Len() {
		block, err := s.read(batches, i)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		cells := cellsOf(block)
		if i == 0 {
			size = max(2*cells.Rows, rowsPerTopic*min(max(opts.Rank, defaultRank), MaxRank))
			s.terms, s.termTotals = block.Labels().Terms, make([]float64, cells.Cols)
		}
		if block.Missing() > 0 {
			return nil, fmt.Errorf("batch %d has missing cells, which batches do not take: fit in memory (without --stream, with Fit)", i+1)
		}
		s.add(block, opts)

		tickets := make([]float64, cells.Rows)
		for row := range tickets {
			tickets[row] = rng.Float64()
		}
		if err := s.offer(below(block, tickets, cutoff)); err != nil {
			return nil, err
		}
		if len(s.tickets) > size+size/4 || len(s.tickets) > size && i == batches.Len()-1 {
			cutoff = slices.Sorted(slices.Values(s.tickets))[size]
			s.sample, s.tickets = below(s.sample, s.tickets, cutoff)
		}
		if opts.Progress != nil {
			opts.Progress(Progress{Stage: "sampling", Iteration: i + 1, MaxIter: batches.Len()})
		}
	}
	return s, checkCells(s.sample, opts)
}

// read returns a block, which must have the terms of the first.
func (s *survey) read(batches Batches, i int) (*dataset.Matrix, error) {
	block, err := batches.Block(i)
	switch {
	case err != nil:
		return nil, fmt.Errorf("batch %d: %w", i+1, err)
	case block == nil:
		return nil, fmt.Errorf("batch %d is nil: leave it out", i+1)
	case s.terms != nil && !slices.Equal(s.terms, block.Labels().Terms):
		return nil, fmt.Errorf("batch %d has other terms than the first: put it on the same ones with dataset.Recipe.Apply", i+1)
	}
	return block, nil
}

func (s *survey) add(block *dataset.Matrix, opts Options) {
	cells := cellsOf(block)
	s.Rows, s.NonZeros = s.Rows+cells.Rows, s.NonZeros+len(cells.Value)
	s.squares += linalg.SquaredNorm(cells, opts.Threads)
	if opts.beta() == classic.KL {
		s.entropy += simd.SumLog(cells.Value, cells.Value)
	}
	for p, j := range cells.Index {
		s.termTotals[j] += cells.Value[p]
	}
}

// below returns the rows whose tickets are below cutoff, or nil if there are none.
func below(x *dataset.Matrix, tickets []float64, cutoff float64) (*dataset.Matrix, []float64) {
	var rows []int
	var kept []float64
	for row, ticket := range tickets {
		if ticket < cutoff {
			rows, kept = append(rows, row), append(kept, ticket)
		}
	}
	if rows == nil {
		return nil, nil
	}
	return x.Rows(rows), kept
}

func (s *survey) offer(rows *dataset.Matrix, tickets []float64) (err error) {
	s.tickets = append(s.tickets, tickets...)
	if s.sample == nil {
		s.sample = rows
	} else if rows != nil {
		s.sample, err = s.sample.Append(rows)
	}
	return err
}

// baseline is History.Baseline for all the rows.
func (s *survey) baseline(beta float64) float64 {
	if beta == classic.Frobenius {
		return s.squares / 2
	}
	total := simd.Sum(s.termTotals)
	return s.entropy - total*math.Log(total/(float64(s.Rows)*float64(len(s.terms))))
}
