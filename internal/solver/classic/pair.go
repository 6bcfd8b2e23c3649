package classic

import (
	"math"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// factor is a value of W, or of H transposed, with its moments.
type factor[T simd.Float] struct {
	simd.Matrix[T]
	linalg.Moments
}

func newFactor[T simd.Float](spare *buffers, rows, k int) *factor[T] {
	return &factor[T]{take[T](spare, rows, k), linalg.NewMoments(k)}
}

// side is what updating one factor needs. A step writes trial, and keeps it only if the objective fell.
type side[T simd.Float] struct {
	kept, trial *factor[T]
	before      simd.Matrix[T] // the last update without its momentum

	pass    *linalg.Pass[T]
	tally   *linalg.Tally[T]
	sums    []float64 // per task: its share of the loss
	missing *sparse.Matrix[T]
	penalty Penalty     // with this factor as W
	seeds   *seedFloors // for H
	barred  [][]bool    // for W: see seedless
}

// pair is the state that both solvers alternate over.
type pair[T simd.Float] struct {
	w, h       *side[T]
	problem    Problem
	scale      float64
	dense      bool
	k, threads int
	momentum   solver.Momentum
	objective  float64
	scratch    []blockScratch[T] // per worker
}

type blockScratch[T simd.Float] struct {
	block, spare simd.Matrix[T]
	cells        []T
	_            [64]byte // keeps workers off each other's cache lines
}

func newBlockScratch[T simd.Float](k, threads int) []blockScratch[T] {
	scratch := make([]blockScratch[T], parallel.Threads(threads))
	for i := range scratch {
		scratch[i].block, scratch[i].spare = simd.NewMatrix[T](simd.BlockRows[T](), k), simd.NewMatrix[T](simd.BlockRows[T](), k)
	}
	return scratch
}

func newPair[T simd.Float](f *Fitter, l *layout[T], w, h simd.Matrix[T], threads int) *pair[T] {
	k := w.Cols
	newSide := func(start simd.Matrix[T], x *linalg.Operand[T], penalty Penalty) *side[T] {
		pass := linalg.NewPass(x, k, threads)
		return &side[T]{
			kept: &factor[T]{start, linalg.MomentsOf(start, threads)}, trial: newFactor[T](f.spare, start.Rows, k), before: take[T](f.spare, start.Rows, k),
			pass: pass, tally: linalg.NewTally[T](k, pass.Tasks(), threads), sums: make([]float64, pass.Tasks()),
			penalty: penalty,
		}
	}
	penalty := f.problem.Penalty.scaled(f.scale, f.problem.Beta)
	p := &pair[T]{
		w: newSide(w, &l.Data.X, penalty), h: newSide(h, &l.Data.Transposed, penalty.transposed()),
		problem: f.problem, scale: f.scale, dense: l.Data.IsDense(), k: k, threads: threads, objective: math.Inf(1),
		scratch: newBlockScratch[T](k, threads),
	}
	if f.problem.Missing != nil {
		p.w.missing, p.h.missing = l.missing, l.missingTransposed
	}
	p.w.barred, p.h.seeds = seedless(f.problem), newSeedFloors(f.problem)
	return p
}

// run updates each block of to. update returns the block's share of the loss, and run their sum.
func (s *side[T]) run(to, other *factor[T], update func(linalg.Block[T]) float64) float64 {
	clear(s.sums)
	s.pass.Run(other.Matrix,
		func(b linalg.Block[T]) { s.sums[b.Task] += update(b) },
		func(worker, task, lo, hi int) { s.tally.Set(worker, task, to.Slice(lo, hi)) })
	s.tally.Total(to.Moments)
	return simd.Sum(s.sums)
}

// push carries an updated block of to further the way it moved, and holds up its seed words.
func (s *side[T]) push(to *factor[T], b linalg.Block[T], momentum *simd.Constants[T]) simd.Matrix[T] {
	rows := to.Slice(b.Lo, b.Hi)
	simd.Extrapolate(rows.Data, rows.Data, s.before.Slice(b.Lo, b.Hi).Data, momentum)
	holdSeeds(s.seeds, rows, b.Lo, s.kept.Moments)
	return rows
}

// advance makes a step with momentum and, if that went uphill, again without. try writes both trial factors.
func (p *pair[T]) advance(try func(momentum float64, retry bool) (fit float64)) (fit, penalty float64) {
	for retry := false; ; retry = true {
		momentum := p.momentum.Weight()
		fit = try(momentum, retry)
		penalty = p.w.penalty.value(p.w.trial.Moments, p.h.trial.Moments)
		if momentum == 0 || fit+penalty <= p.objective {
			break
		}
		p.momentum.Restart()
	}
	p.momentum.Accept()
	p.objective = fit + penalty
	p.w.kept, p.w.trial = p.w.trial, p.w.kept
	p.h.kept, p.h.trial = p.h.trial, p.h.kept
	return fit, penalty
}
