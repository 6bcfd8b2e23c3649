package temporal

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// workspace is what one worker needs to update a period.
type workspace[T simd.Float] struct {
	// byTerm holds the topics in hand, and product X'W, on the terms of one slice.
	byTerm, product simd.Matrix[T]
	trial           topics // of an update, in a spare slot

	drifts []float64 // of the trial's topics, from each linked period in turn

	// These have a row for each topic, which mixes that topic's rows of several slots.
	neighbours, differences mixer[T]

	sweeper        *linalg.Sweeper[T]
	gram, l1, sums []float64
	scratch        []blockScratch[T] // for each of the period's threads
}

// blockScratch is for one block. It has topics of zeros up to simd.Pad(k), because whole tiles transpose faster.
type blockScratch[T simd.Float] struct {
	block, target simd.Matrix[T]
	terms         simd.Matrix[T] // the transpose of either
	run           simd.Matrix[T] // runBlocks side by side
	dots, gram    []T
}

func (d *descent[T]) spaceOf(worker int) *workspace[T] {
	if d.spaces[worker] == nil {
		k := d.k
		d.spaces[worker] = &workspace[T]{
			byTerm: simd.NewMatrix[T](d.h.terms, k), product: simd.NewMatrix[T](d.h.terms, k), trial: newTopics(len(d.topics)+worker, k),
			sweeper: linalg.NewSweeper[T](k, d.threads),
			gram:    make([]float64, k*k), l1: make([]float64, k), scratch: make([]blockScratch[T], parallel.Threads(d.threads)),
		}
	}
	return d.spaces[worker]
}

func (w *workspace[T]) termsOf(s *slice[T]) simd.Matrix[T] { return w.byTerm.Slice(0, len(s.places)) }

func (w *workspace[T]) scratchOf(worker int) *blockScratch[T] {
	s, k := &w.scratch[worker], w.byTerm.Cols
	if s.gram == nil {
		topics, terms := simd.Pad(k), simd.BlockRows[T]()
		s.block, s.target, s.terms = simd.NewMatrix[T](topics, terms), simd.NewMatrix[T](topics, terms), simd.NewMatrix[T](terms, topics)
		s.run, s.gram = simd.NewMatrix[T](k, runBlocks*terms), make([]T, 4*(k+1))
	}
	return s
}

// zeros returns n sums, which last until the next call.
func (w *workspace[T]) zeros(n int) []float64 {
	w.sums = slices.Grow(w.sums[:0], n)[:n]
	clear(w.sums)
	return w.sums
}

// runBlocks is how many blocks are measured together, while they are in cache.
const runBlocks = 8

// sumOverRuns visits each run of a slot's blocks. A visit may add to n sums, whose totals last until the next use of zeros.
func (d *descent[T]) sumOverRuns(space *workspace[T], threads, n int, visit func(worker, lo, hi int, sums []float64)) []float64 {
	const mostTasks = 32
	blocks := d.h.blocks
	size := runBlocks * max(4, 1+blocks/(runBlocks*mostTasks))
	all := space.zeros((blocks + size - 1) / size * n)
	parallel.Ranges(threads, blocks, size, func(worker, first, end int) {
		for lo := first; lo < end; lo += runBlocks {
			visit(worker, lo, min(end, lo+runBlocks), all[first/size*n:][:n])
		}
	})
	return addUp(all, n)
}

// scan calls visit, if it is set, on each block of h, and sets the Gram matrix and
// the lengths of h. Each visit may add to n sums, whose totals scan returns.
func (d *descent[T]) scan(space *workspace[T], h *topics, threads, n int, visit func(worker, block int, sums []float64)) []float64 {
	k := d.k
	total := d.sumOverRuns(space, threads, k*k+n, func(worker, lo, hi int, sums []float64) {
		for block := lo; block < hi && visit != nil; block++ {
			visit(worker, block, sums[k*k:])
		}
		simd.AddGram(sums, d.h.from(h.slot*d.h.blocks+lo), k, hi-lo, space.scratchOf(worker).gram)
	})
	copy(h.gram, total)
	mirror(h.gram, k)
	for j := range k {
		h.lengths[j] = math.Sqrt(h.gram[j*k+j])
	}
	return total[k*k:]
}

// measureDrifts sets drifts to those between two values of H. It takes differences, which keeps the digits of a small one.
func (d *descent[T]) measureDrifts(drifts []float64, space *workspace[T], a, b *topics, threads int) {
	differences := space.differences.reset()
	for j := range d.k {
		differences.add(d.h.firstRow(a.slot)+j, 1/a.lengths[j])
		differences.add(d.h.firstRow(b.slot)+j, -1/b.lengths[j])
		differences.endRow()
	}
	floats.ScaleTo(drifts, 0.5, d.sumOverRuns(space, threads, d.k, func(worker, lo, hi int, squares []float64) {
		rows, width := space.scratchOf(worker).run, simd.BlockRows[T]()
		for block := lo; block < hi; block++ {
			simd.Gather(simd.Replace, rows.Columns((block-lo)*width, (block-lo+1)*width), &differences.Matrix, 0, d.h.from(block))
		}
		for j := range squares {
			row := rows.Row(j)[:(hi-lo)*width]
			squares[j] += simd.Dot(row, row)
		}
	}))
}

// addUp adds each run of n sums to the first, and returns that.
func addUp(sums []float64, n int) []float64 {
	for run := range slices.Chunk(sums[n:], n) {
		floats.Add(sums[:n], run)
	}
	return sums[:n]
}

// mirror completes a symmetric matrix, k by k, from its lower triangle.
func mirror(gram []float64, k int) {
	for i := range k {
		for j, v := range gram[i*k:][:i] {
			gram[j*k+i] = v
		}
	}
}

// measure brings the description of period t's topics up to date.
func (d *descent[T]) measure(space *workspace[T], t int) {
	d.scan(space, &d.topics[t], d.slices[t].threads, 0, nil)
}

// take puts the topics of period t in hand, on the terms of s.
func (d *descent[T]) take(space *workspace[T], t int, s *slice[T]) {
	parallel.Ranges(s.threads, d.h.blocks, 8*runBlocks, func(worker, lo, hi int) {
		scratch := space.scratchOf(worker)
		for block := lo; block < hi; block++ {
			copy(scratch.block.Data, d.h.block(d.topics[t].slot, block).Data)
			scratch.read(s.in(block, &space.byTerm))
		}
	})
}
