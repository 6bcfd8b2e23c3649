package temporal

import (
	"context"
	"math"

	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver"
)

const (
	// clearStructure is the share of the data that a pooled fit must explain for single periods to be worth fitting.
	clearStructure = 0.2
	// clearlyLower is the share of the pooled start's cost that a relayed one must get below.
	clearlyLower = 0.97
	// Each period is fitted for relaySteps, and each start for trialSteps.
	relaySteps, trialSteps = 6, 4
)

// startDescent returns a descent at its starting factors.
//
// A pooled fit can spend two topics on one that changes a lot, and merge two
// others to pay for it, which no descent undoes. So where the data has clear
// structure, it competes with topics that are relayed from period to period.
func startDescent[T simd.Float](ctx context.Context, p problem[T], start Start, threads int) (*descent[T], error) {
	pooled, periods := newDescent(p, start.Rank, threads), p.links.periods
	pooled.begin(start)
	anchor := 0
	for t := range periods {
		if periods[t].cells > periods[anchor].cells {
			anchor = t
		}
	}
	if start.pooledExplains < clearStructure || len(periods) == 1 || len(periods[anchor].rows) < 2*start.Rank {
		return pooled, nil
	}
	start.W, start.H = nil, nil
	start, err := startFrom(ctx, newPooledFitter(periods[anchor].of(p.x), 0, threads), start, solver.Control{Threads: threads})
	if err != nil {
		return nil, err
	}
	start.W = nil // It has only the anchor's rows.
	relayed := newDescent(p, start.Rank, threads)
	relayed.begin(start)
	relayed.relay(ctx, anchor)

	// The sparsity term is left out: it is much the same for both, and would hide the difference in a close fit.
	cost := func(d *descent[T]) (cost float64) {
		for step := 0; step < trialSteps && ctx.Err() == nil; step++ {
			fit, smoothness, _ := d.step()
			cost = fit + smoothness
		}
		return cost
	}
	if cost(relayed) < clearlyLower*cost(pooled) {
		return relayed, nil
	}
	return pooled, nil
}

// relay fits the periods on either side of anchor one by one, without penalties, each from the topics of the last.
func (d *descent[T]) relay(ctx context.Context, anchor int) {
	free := *d
	free.links.reach, free.weights = 0, weights{}
	// A little of every term lets a topic that has lost its rows take up those that no other fits.
	everyTerm := 0.1 / math.Sqrt(float64(d.h.Cols))
	parallel.For(d.threads, 2, func(worker, side int) {
		space, direction := free.spaceOf(worker), 2*side-1
		for t := anchor + direction; t >= 0 && t < len(d.slices) && ctx.Err() == nil; t += direction {
			for j := range d.k {
				space.mix.reset().add((t-direction)*d.k+j, 1).add(d.h.Rows-1, everyTerm).apply(simd.Replace, d.topicsOf(t).Slice(j, j+1), d.h)
			}
			normalizeRows(d.topicsOf(t))
			free.weigh(space, t, d.slices[t], settlingSweeps, 0)
			for range relaySteps {
				clear(d.slices[t].pulls) // no overshoot
				free.updateTopics(space, t)
				free.weigh(space, t, d.slices[t], 2, 0)
			}
		}
	})
}
