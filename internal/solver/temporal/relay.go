package temporal

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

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
	start, err := newPool(periods[anchor].of(p.x), 0, threads).start(ctx, start, solver.Control{Threads: threads})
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
	used, everyTerm := usedTerms(d.x, d.threads), 0.1/math.Sqrt(float64(d.h.terms))
	parallel.For(len(d.spaces), 2, func(worker, side int) {
		space, direction := d.spaceOf(worker), 2*side-1
		for t := anchor + direction; t >= 0 && t < len(d.slices) && ctx.Err() == nil; t += direction {
			h := d.h.unit(d.topics[t-direction].slot)
			for j := range d.k {
				floats.AddScaled(h.RawRowView(j), everyTerm, used)
			}
			d.setTopics(space, t, h, used)
			// Only two periods are at work here, so each can have more threads than in a step.
			free.slices[t] = newSlice(d.data[t], d.k, d.threads)
			free.take(space, t, free.slices[t])
			free.weigh(space, t, free.slices[t], settlingSweeps, 0)
			for range relaySteps {
				free.updateTopics(space, t, 0)
				free.weigh(space, t, free.slices[t], 2, 0)
			}
		}
	})
	d.measureLinks()
}
