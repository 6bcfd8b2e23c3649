package nmf

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/parallel"
)

// reservoir draws a sample from rows of unknown number: each gets a random ticket,
// divided by its weight, and the lowest tickets win (Duffield, Lund and Thorup 2007).
// The sample keeps the input's order.
type reservoir struct {
	rng           *rand.Rand
	size, threads int
	cutoff        float64 // no ticket from here up can win
	held          int
	pieces        []ticketed
}

type ticketed struct {
	rows    *dataset.Matrix
	tickets []float64
}

func newReservoir(size int, opts Options) *reservoir {
	return &reservoir{rng: rand.New(rand.NewPCG(opts.Seed, 0)), size: size, threads: opts.Threads, cutoff: math.Inf(1)}
}

// offer takes nil weights as all one.
func (r *reservoir) offer(block *dataset.Matrix, weights []float64) {
	rows, _ := block.Dims()
	piece := ticketed{block, make([]float64, rows)}
	for row := range piece.tickets {
		if piece.tickets[row] = r.rng.Float64(); weights != nil {
			piece.tickets[row] /= min(max(weights[row], 1e-280), 1e280)
		}
	}
	if piece = piece.below(r.cutoff); piece.rows != nil {
		r.pieces, r.held = append(r.pieces, piece), r.held+len(piece.tickets)
	}
	if r.held > 3*r.size { // Trimming copies the rows, so it is done seldom.
		r.trim()
	}
}

func (r *reservoir) trim() {
	if r.held <= r.size {
		return
	}
	tickets := make([]float64, 0, r.held)
	for _, piece := range r.pieces {
		tickets = append(tickets, piece.tickets...)
	}
	slices.Sort(tickets)
	r.cutoff, r.held = tickets[r.size], r.size
	parallel.For(r.threads, len(r.pieces), func(_, i int) { r.pieces[i] = r.pieces[i].below(r.cutoff) })
	r.pieces = slices.DeleteFunc(r.pieces, func(piece ticketed) bool { return piece.rows == nil })
}

func (r *reservoir) sample(opts Options) (*dataset.Matrix, error) {
	r.trim()
	parts := make([]*dataset.Matrix, len(r.pieces))
	for i, piece := range r.pieces {
		parts[i] = piece.rows
	}
	rows, err := parts[0].Append(parts[1:]...)
	if err != nil {
		return nil, err
	}
	return rows, checkCells(rows, opts)
}

// below returns the rows whose tickets are below cutoff, which are nil if there are none.
func (t ticketed) below(cutoff float64) (kept ticketed) {
	var rows []int
	for row, ticket := range t.tickets {
		if ticket < cutoff {
			rows, kept.tickets = append(rows, row), append(kept.tickets, ticket)
		}
	}
	if len(rows) == len(t.tickets) {
		return t
	}
	if rows != nil {
		kept.rows = t.rows.Rows(rows)
	}
	return kept
}
