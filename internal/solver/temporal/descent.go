package temporal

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

const (
	// Each step goes past its optimum by this share of its length.
	topicOvershoot, weightOvershoot = 0.9, 0.7
	// settlingSweeps bring weights from zero close to their optimum.
	settlingSweeps = 10
)

// problem is what a descent minimizes.
type problem[T simd.Float] struct {
	x       *sparse.Matrix[float64]
	scale   float64
	data    []part[T] // scale times x, for each of the linked periods
	links   links
	weights weights
	// stiff says that the smoothing would magnify the rounding error of a cosine into the objective.
	stiff bool
}

// descent is block coordinate descent at work, at unit scale. An iteration costs
// two products with X and O(periods terms k (k + reach) + rows k^2).
//
// Steps are over-relaxed. That speeds it up as momentum would, but needs no
// second copy of the topics, which are most of its memory. Topics are stored at
// about unit length, and the penalties are those of the same fit at exactly that.
type descent[T simd.Float] struct {
	problem[T]
	k, threads int
	h          store[T] // a slot for each period, and a spare one for each worker
	slices     []*slice[T]
	topics     []topics
	linkDrifts []float64       // see drifts
	rounds     [][]int         // of periods
	spaces     []*workspace[T] // per worker
	moving     bool            // false before a first step, which does not overshoot
}

// topics describes one period's H.
type topics struct {
	slot    int
	gram    []float64 // H H'
	lengths []float64
}

func newTopics(slot, k int) topics { return topics{slot, make([]float64, k*k), make([]float64, k)} }

// slice is some rows of one period, with their weights.
type slice[T simd.Float] struct {
	part[T]
	byRow, byTerm *linalg.Pass[T]
	threads       int
	halfSquares   float64 // |X_t|^2 / 2
	w             simd.Matrix[T]
	tally         *linalg.Tally[T]
	moments       linalg.Moments // of w
	fit           float64        // infinite until it is measured
}

func newDescent[T simd.Float](p problem[T], k, threads int) *descent[T] {
	links, periods := p.links, p.links.periods
	workers, inner := shareOut(periods, k*p.x.Cols, links.reach+1, threads)
	d := &descent[T]{
		problem: p, k: k, threads: threads, h: newStore[T](len(periods)+workers, k, p.x.Cols),
		slices: make([]*slice[T], len(periods)), topics: make([]topics, len(periods)),
		linkDrifts: make([]float64, len(periods)*links.reach*k),
		rounds:     make([][]int, links.reach+1), spaces: make([]*workspace[T], workers),
	}
	parallel.For(threads, len(periods), func(_, t int) { d.slices[t] = newSlice(p.data[t], k, inner[t]) })
	for t := range periods {
		d.topics[t] = newTopics(t, k)
		d.rounds[links.round(t)] = append(d.rounds[links.round(t)], t)
	}
	for _, round := range d.rounds {
		// Heavy periods go first. The others stay in order, so that each finds a neighbour in cache.
		slices.SortStableFunc(round, func(s, t int) int { return cmp.Compare(inner[t], inner[s]) })
	}
	return d
}

func newSlice[T simd.Float](x part[T], k, threads int) *slice[T] {
	s := &slice[T]{
		part: x, threads: threads, halfSquares: x.X.SquaredNorm() / 2, w: simd.NewMatrix[T](x.X.Rows, k),
		byRow: linalg.NewPass(&x.X, k, threads), byTerm: linalg.NewPass(&x.Transposed, k, threads),
		moments: linalg.NewMoments(k), fit: math.Inf(1),
	}
	s.tally = linalg.NewTally[T](k, s.byRow.Tasks(), threads)
	return s
}

// drifts returns one minus the cosine of each topic with itself in two linked periods,
// which at unit length is half their squared distance.
func (d *descent[T]) drifts(s, t int) []float64 {
	link := min(s, t)*d.links.reach + max(s-t, t-s) - 1
	return d.linkDrifts[link*d.k:][:d.k]
}

// run iterates, and traces the objective in the data's units.
func (d *descent[T]) run(ctx context.Context, trace *solver.Trace, c solver.Control, converged solver.Rule) error {
	toData := 1 / (d.scale * d.scale)
	return trace.Run(ctx, c, converged, func() []float64 {
		fit, smoothness, sparsity := d.step()
		return []float64{fit * toData, smoothness * toData, sparsity * toData}
	})
}

// step updates every period's topics and then its weights, and returns the parts of the objective.
func (d *descent[T]) step() (fit, smoothness, sparsity float64) {
	for _, round := range d.rounds {
		parallel.For(len(d.spaces), len(round), func(worker, task int) {
			space, t := d.spaceOf(worker), round[task]
			overshoot := topicOvershoot
			if !d.moving {
				overshoot = 0
			}
			d.updateTopics(space, t, overshoot)
			d.weigh(space, t, d.slices[t], 1, weightOvershoot)
		})
	}
	d.moving = true
	for t, s := range d.slices {
		fit += s.fit
		sparsity += d.weights.sparse * simd.Dot(s.moments.Sums, d.topics[t].lengths)
		d.links.each(t, func(other int, strength float64) {
			if other > t {
				smoothness += d.weights.smooth * strength * simd.Sum(d.drifts(t, other))
			}
		})
	}
	return fit, smoothness, sparsity
}

// weigh sweeps the weights of s on the topics of period t, which must be in hand, and sets its moments and fit.
func (d *descent[T]) weigh(space *workspace[T], t int, s *slice[T], sweeps int, overshoot float64) {
	h := &d.topics[t]
	space.sweeper.Set(h.gram, floats.ScaleTo(space.l1, d.weights.sparse, h.lengths))
	space.sweeper.Overrelax(overshoot)
	products := space.zeros(s.byRow.Tasks())
	s.byRow.Run(space.termsOf(s), func(b linalg.Block[T]) {
		w := s.w.Slice(b.Lo, b.Hi)
		space.sweeper.Sweep(b.Worker, w, w, b.Product, sweeps)
		products[b.Task] += simd.Dot(w.Data, b.Product.Data)
	}, func(worker, task, lo, hi int) { s.tally.Set(worker, task, s.w.Slice(lo, hi)) })
	s.tally.Total(s.moments)
	s.fit = s.fitOf(simd.Sum(products), h.gram)
}

// fitOf returns |X - WH|^2 / 2, given <X, WH> and H H'.
func (s *slice[T]) fitOf(product float64, gram []float64) float64 {
	return max(0, s.halfSquares-product+simd.Dot(s.moments.Gram, gram)/2)
}

// end returns H of each period, in double precision. It first makes room for them, by dropping all else.
func (d *descent[T]) end(reclaim func()) []*mat.Dense {
	d.data, d.slices, d.spaces = nil, nil, nil
	reclaim()
	all := make([]*mat.Dense, len(d.topics))
	parallel.For(d.threads, len(all), func(_, t int) { all[t] = d.h.unit(d.topics[t].slot) })
	return all
}
