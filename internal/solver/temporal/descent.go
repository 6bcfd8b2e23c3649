package temporal

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

const (
	// Each step goes past its optimum by this share of its length. Any share below one descends.
	topicOvershoot, weightOvershoot = 0.9, 0.7
	// settlingSweeps bring weights from zero close to their optimum.
	settlingSweeps = 10
	// faint is the share of a topic's length below which a term is dropped.
	// Smoothing would otherwise spread ever smaller values, down to slow subnormal ones.
	faint = 1e-12
	// termsPerTask is how much of a topic is updated in one go.
	termsPerTask = 3840
)

// problem is what a descent minimizes.
type problem[T simd.Float] struct {
	x       *sparse.Matrix[float64]
	used    []float64 // see usedTerms
	scale   float64
	data    []*linalg.Data[T] // scale times x, for each of the linked periods
	links   links
	weights weights
}

// descent is block coordinate descent at work, at unit scale. An iteration costs
// two products with X and O(periods terms k (k + reach) + rows k^2).
//
// Steps are over-relaxed. That speeds it up as momentum would, but never goes
// uphill, so it needs no second copy of the topics, which are most of its memory.
type descent[T simd.Float] struct {
	problem[T]
	k, threads int
	h          simd.Matrix[T] // k rows for each period, and then used
	slices     []*slice[T]
	rounds     [][]int         // of periods, heaviest first
	spaces     []*workspace[T] // per worker
}

// slice is some rows of one period, with their weights.
type slice[T simd.Float] struct {
	byRow, byTerm *linalg.Pass[T]
	threads       int
	halfSquares   float64 // |X_t|^2 / 2
	w             simd.Matrix[T]
	moments       linalg.Moments // of w
	pulls         []float64      // |b+| of each topic's last update

	fit, roughness float64 // its parts of the objective, the second without lt
}

// workspace is what one worker needs to update a period.
type workspace[T simd.Float] struct {
	byTopic, byTerm simd.Matrix[T] // the shape of H_t, with rows of zeros up to simd.Pad(k), and of its transpose
	row             simd.Matrix[T]
	mix             mix[T]
	sweeper         *linalg.Sweeper[T]
}

func newDescent[T simd.Float](p problem[T], k, threads int) *descent[T] {
	links, periods := p.links, p.links.periods
	d := &descent[T]{
		problem: p, k: k, threads: threads, h: simd.NewMatrix[T](len(periods)*k+1, p.x.Cols),
		slices: make([]*slice[T], len(periods)), rounds: make([][]int, links.reach+1), spaces: make([]*workspace[T], parallel.Threads(threads)),
	}
	used := d.h.Row(d.h.Rows - 1)
	for term, one := range p.used {
		used[term] = T(one)
	}
	for t, threads := range innerThreads(periods, len(d.rounds), threads) {
		d.slices[t] = newSlice(p.data[t], k, threads)
		d.rounds[links.round(t)] = append(d.rounds[links.round(t)], t)
	}
	for _, round := range d.rounds {
		slices.SortFunc(round, func(s, t int) int { return cmp.Compare(periods[t].cells, periods[s].cells) })
	}
	return d
}

func newSlice[T simd.Float](x *linalg.Data[T], k, threads int) *slice[T] {
	return &slice[T]{
		byRow: linalg.NewPass(&x.X, k, threads), byTerm: linalg.NewPass(&x.Transposed, k, threads), threads: threads,
		halfSquares: x.X.SquaredNorm() / 2, w: simd.NewMatrix[T](x.X.Rows, k), pulls: make([]float64, k),
	}
}

func (d *descent[T]) topicsOf(t int) simd.Matrix[T] { return d.h.Slice(t*d.k, (t+1)*d.k) }

func (d *descent[T]) spaceOf(worker int) *workspace[T] {
	if d.spaces[worker] == nil {
		d.spaces[worker] = &workspace[T]{
			byTopic: simd.NewMatrix[T](simd.Pad(d.k), d.h.Cols), byTerm: simd.NewMatrix[T](d.h.Cols, d.k), row: simd.NewMatrix[T](1, d.h.Cols),
			sweeper: linalg.NewSweeper[T](d.k, d.threads),
		}
	}
	return d.spaces[worker]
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
		parallel.For(d.threads, len(round), func(worker, task int) {
			space, t := d.spaceOf(worker), round[task]
			d.updateTopics(space, t)
			d.weigh(space, t, d.slices[t], 1, weightOvershoot)
		})
	}
	for _, s := range d.slices {
		fit, smoothness = fit+s.fit, smoothness+d.weights.smooth*s.roughness
		sparsity += d.weights.sparse * simd.Sum(s.moments.Sums)
	}
	return fit, smoothness, sparsity
}

func (d *descent[T]) updateTopics(space *workspace[T], t int) {
	s := d.slices[t]
	s.byTerm.Run(s.w, func(b linalg.Block[T]) {
		simd.Transpose(space.byTopic.Columns(b.Lo, b.Hi), b.Product.Columns(0, space.byTopic.Rows))
	}, nil)
	s.roughness = 0
	for j := range d.k {
		d.updateTopic(space, t, j)
		d.links.each(t, func(other int, strength float64) {
			if d.links.round(other) < d.links.round(t) { // so both ends of the link are new
				space.mix.reset().add(t*d.k+j, 1).add(other*d.k+j, -1).apply(simd.Replace, space.row, d.h)
				s.roughness += strength * simd.Dot(space.row.Data, space.row.Data) / 2
			}
		})
	}
}

// updateTopic moves topic j of period t. At unit length the objective is a constant less b'h, where
//
//	b = X'w_j - sum_{l != j} (w_j'w_l) h_l + lt sum_s c_st h_j of period s
//
// so the best h is b+ / |b+|. Taking m times the present h off b first carries
// the step further, and still descends as long as m is at most what is left of |b+|.
func (d *descent[T]) updateTopic(space *workspace[T], t, j int) {
	s, own, mix := d.slices[t], t*d.k+j, space.mix.reset()
	gram := s.moments.Gram[j*d.k:][:d.k]
	for l, overlap := range gram {
		if l != j {
			mix.add(t*d.k+l, -overlap)
		}
	}
	size := gram[j]
	d.links.each(t, func(other int, strength float64) {
		mix.add(other*d.k+j, d.weights.smooth*strength)
		size += d.weights.smooth * strength
	})
	m := topicOvershoot / (1 + topicOvershoot) * min(s.pulls[j], size)
	mix.add(d.h.Rows-1, -faint*size).add(own, -m)
	b := space.byTopic.Slice(j, j+1)
	length := d.addAndClip(space, b, s.threads)
	if length < m {
		mix.reset().add(own, m)
		length, m = d.addAndClip(space, b, s.threads), 0
	}
	if s.pulls[j] = length + m; length > faint {
		mix.reset().add(0, 1/length).apply(simd.Replace, d.h.Slice(own, own+1), space.row)
	}
}

// addAndClip adds the workspace's mix of topics to b, writes b+ to its row, and returns |b+|.
func (d *descent[T]) addAndClip(space *workspace[T], b simd.Matrix[T], threads int) float64 {
	return math.Sqrt(parallel.Sum(threads, b.Cols, termsPerTask, func(_, lo, hi int) float64 {
		space.mix.apply(simd.Add, b.Columns(lo, hi), d.h.Columns(lo, hi))
		positive := space.row.Data[lo:hi]
		// Without momentum, this kernel just clips at zero.
		simd.Extrapolate(positive, b.Data[lo:hi], b.Data[lo:hi], &space.mix.zeros)
		return simd.Dot(positive, positive)
	}))
}

// weigh sweeps the weights of s on the topics of period t, and sets its moments and fit.
func (d *descent[T]) weigh(space *workspace[T], t int, s *slice[T], sweeps int, overrelax float64) {
	copy(space.byTopic.Data, d.topicsOf(t).Data)
	parallel.Ranges(s.threads, d.h.Cols, termsPerTask, func(_, lo, hi int) {
		simd.Transpose(space.byTerm.Slice(lo, hi).Columns(0, space.byTopic.Rows), space.byTopic.Columns(lo, hi))
	})
	topics := linalg.MomentsOf(space.byTerm, s.threads)
	space.sweeper.Set(topics.Gram, slices.Repeat([]float64{d.weights.sparse}, d.k))
	space.sweeper.Overrelax(overrelax)
	products := make([]float64, s.byRow.Tasks())
	s.byRow.Run(space.byTerm, func(b linalg.Block[T]) {
		w := s.w.Slice(b.Lo, b.Hi)
		space.sweeper.Sweep(b.Worker, w, w, b.Product, sweeps)
		products[b.Task] += simd.Dot(w.Data, b.Product.Data)
	}, nil)
	s.moments = linalg.MomentsOf(s.w, s.threads)
	s.fit = max(0, s.halfSquares-simd.Sum(products)+simd.Dot(s.moments.Gram, topics.Gram)/2)
}

// topics returns H of each period, in double precision.
func (d *descent[T]) topics() []*mat.Dense {
	topics := make([]*mat.Dense, len(d.slices))
	parallel.For(d.threads, len(topics), func(_, t int) {
		topics[t] = linalg.Dense(d.topicsOf(t), 1, 1)
		normalizeRows(linalg.View(topics[t]))
	})
	return topics
}

// mix is a weighted sum of some rows of a matrix: a sparse matrix of one row.
type mix[T simd.Float] struct {
	weights sparse.Matrix[T]
	start   [2]int
	zeros   simd.Constants[T]
}

func (m *mix[T]) reset() *mix[T] {
	m.start[1] = 0
	m.weights = sparse.Matrix[T]{Rows: 1, Start: m.start[:], Index: m.weights.Index[:0], Value: m.weights.Value[:0]}
	return m
}

func (m *mix[T]) add(row int, weight float64) *mix[T] {
	if w := &m.weights; weight != 0 {
		w.Index, w.Value, w.Cols = append(w.Index, int32(row)), append(w.Value, T(weight)), max(w.Cols, row+1)
		m.start[1]++
	}
	return m
}

func (m *mix[T]) apply(mode simd.Mode, dst, rows simd.Matrix[T]) {
	simd.Gather(mode, dst, &m.weights, 0, rows)
}
