package logistic

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// Factors are the parameters of a model.
type Factors struct {
	W, H      *mat.Dense
	Intercept []float64 // one number, or one per column
}

// space lays out all parameters as one vector, in blocks of k+1 by side. The
// blocks of W' come first, each above a row of ones, then those of H, each above
// its intercepts, so that one product gives a tile's logits. Padding is zero.
type space[T simd.Float] struct {
	rows, cols, k, threads int
	rowBlocks, blocks      int
	size                   int // of a block

	// Patterns, each as long as a run.
	zeros, ones []T
	unbounded   []T // the lowest number
	floor       []T // zero for the factors, the lowest number for the last row
	isFactor    []T // one for the factors, zero for the last row
	isLast      []T // the reverse

	workers []workspace[T]
}

type workspace[T simd.Float] struct {
	step    simd.Constants[T]
	scratch []T // as long as a run
	lanes   [side]T
	_       [64]byte // keeps other workers off the cache line
}

const (
	runLength   = 1 << 10 // in numbers: the patterns of a run stay in the first-level cache
	runsPerTask = 16
)

func newSpace[T simd.Float](rows, cols, k, threads int) *space[T] {
	s := &space[T]{rows: rows, cols: cols, k: k, threads: threads, rowBlocks: blocksOf(rows), size: (k + 1) * side}
	s.blocks, s.workers = s.rowBlocks+blocksOf(cols), make([]workspace[T], parallel.Threads(threads))
	pattern := func(factor, last T) []T {
		block := append(slices.Repeat([]T{factor}, k*side), slices.Repeat([]T{last}, side)...)
		return slices.Repeat(block, max(1, runLength/s.size))
	}
	lowest := T(math.Inf(-1))
	s.zeros, s.ones, s.unbounded = pattern(0, 0), pattern(1, 1), pattern(lowest, lowest)
	s.floor, s.isFactor, s.isLast = pattern(0, lowest), pattern(1, 0), pattern(0, 1)
	for worker := range s.workers {
		s.workers[worker].scratch = make([]T, len(s.ones))
	}
	return s
}

func (s *space[T]) newBlocks(blocks int) []T { return simd.NewMatrix[T](blocks, s.size).Data }

func (s *space[T]) newVector() []T { return s.newBlocks(s.blocks) }

func (s *space[T]) block(v []T, b int) simd.Matrix[T] {
	return simd.Matrix[T]{Rows: s.k + 1, Cols: side, Stride: side, Data: v[b*s.size:][:s.size]}
}

// extent returns the first row or column of X in block b, and how many it holds.
func (s *space[T]) extent(b int) (first, n int) {
	if b < s.rowBlocks {
		return b * side, filled(s.rows, b)
	}
	return (b - s.rowBlocks) * side, filled(s.cols, b-s.rowBlocks)
}

// factorOf returns 0 if block b is of W, and 1 if it is of H.
func (s *space[T]) factorOf(b int) int { return min(b/s.rowBlocks, 1) }

// moments are the sums of one topic's entries in one factor, and of their squares.
type moments struct{ sum, squares float64 }

// momentsOf returns the moments of each topic, in W and in H.
func (s *space[T]) momentsOf(x []T) [2][]moments {
	m := [2][]moments{make([]moments, s.k), make([]moments, s.k)}
	parallel.Ranges(s.threads, s.k, 1+runLength*runsPerTask/(s.blocks*side), func(_, lo, hi int) {
		for t := lo; t < hi; t++ {
			var sums [2]moments
			for b := range s.blocks {
				row, sum := s.block(x, b).Row(t), &sums[s.factorOf(b)]
				sum.sum, sum.squares = sum.sum+simd.Dot(row, s.ones), sum.squares+simd.Dot(row, row)
			}
			m[0][t], m[1][t] = sums[0], sums[1]
		}
	})
	return m
}

// intercept returns the place of column j's intercept in v.
func (s *space[T]) intercept(v []T, j int) *T {
	return &v[(s.rowBlocks+j/side)*s.size+s.k*side+j%side]
}

func (s *space[T]) setIntercept(v []T, c []float64) {
	for j := range s.cols {
		*s.intercept(v, j) = T(c[min(j, len(c)-1)])
	}
}

// advance sets dst = max(x + by y scale, floor).
func (s *space[T]) advance(worker int, dst, x []T, by float64, y, scale, floor []T) {
	c := &s.workers[worker].step
	c[0] = T(by)
	simd.Advance(dst, x, y, scale, floor, c)
}

// add sets dst = x + by y.
func (s *space[T]) add(worker int, dst, x []T, by float64, y []T) {
	s.advance(worker, dst, x, by, y, s.ones, s.unbounded)
}

// sum adds up part over the runs of a vector, each some whole blocks.
func (s *space[T]) sum(part func(worker, lo, hi int) float64) float64 {
	run := len(s.ones)
	return parallel.Sum(s.threads, s.blocks*s.size, run*runsPerTask, func(worker, first, end int) float64 {
		sum := 0.0
		for lo := first; lo < end; lo += run {
			sum += part(worker, lo, min(end, lo+run))
		}
		return sum
	})
}

// each visits the runs of a vector.
func (s *space[T]) each(do func(worker, lo, hi int)) {
	s.sum(func(worker, lo, hi int) float64 {
		do(worker, lo, hi)
		return 0
	})
}

func (s *space[T]) eachBlock(do func(worker, b int)) {
	s.each(func(worker, lo, hi int) {
		for b := lo / s.size; b < hi/s.size; b++ {
			do(worker, b)
		}
	})
}

// facing pairs the factor part of block b of v with the same numbers in w or h, which have a column per topic.
func (s *space[T]) facing(v []T, b int, w, h simd.Matrix[T]) (block, rows simd.Matrix[T]) {
	first, n := s.extent(b)
	if b >= s.rowBlocks {
		w = h
	}
	return s.block(v, b).Slice(0, s.k).Columns(0, n), w.Slice(first, first+n)
}

// pack copies w and h into v, with the row of ones.
func (s *space[T]) pack(v []T, w, h simd.Matrix[T]) {
	s.eachBlock(func(_, b int) {
		block, rows := s.facing(v, b, w, h)
		simd.Transpose(block, rows)
		if b < s.rowBlocks {
			copy(s.block(v, b).Row(s.k), s.ones[:rows.Rows])
		}
	})
}

// unpack undoes pack.
func (s *space[T]) unpack(w, h simd.Matrix[T], v []T) {
	s.eachBlock(func(_, b int) {
		block, rows := s.facing(v, b, w, h)
		simd.Transpose(rows, block)
	})
}

func (s *space[T]) newFactors() (w, h simd.Matrix[T]) {
	return simd.NewMatrix[T](s.rows, s.k), simd.NewMatrix[T](s.cols, s.k)
}

// vectorOf lays out f. A nil W stands for zeros.
func (s *space[T]) vectorOf(f Factors) []T {
	v, w := s.newVector(), simd.NewMatrix[T](s.rows, s.k)
	if f.W != nil {
		linalg.ConvertInto(w, linalg.View(f.W), 1)
	}
	s.pack(v, w, linalg.Convert[T](linalg.FromTopics(f.H, s.threads), 1, s.threads))
	s.setIntercept(v, f.Intercept)
	return v
}

// factorsOf undoes vectorOf, for a model with the given number of intercepts.
func (s *space[T]) factorsOf(v []T, intercepts int) Factors {
	w, h := s.newFactors()
	s.unpack(w, h, v)
	f := Factors{linalg.Dense(w, 1, s.threads), linalg.ToTopics(linalg.Convert[float64](h, 1, s.threads), s.threads), make([]float64, intercepts)}
	for j := range f.Intercept {
		f.Intercept[j] = float64(*s.intercept(v, j))
	}
	return f
}
