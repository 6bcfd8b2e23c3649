package linalg

import (
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// Sweeper runs coordinate descent on many problems that share G and l1: over w >= 0, minimize
//
//	w'Gw/2 - (b - l1)'w
type Sweeper[T Float] struct {
	k       int
	rule    []T
	scratch []sweepScratch[T] // per worker
}

type sweepScratch[T Float] struct{ block, target simd.Matrix[T] }

// NewSweeper prepares for k unknowns.
func NewSweeper[T Float](k, threads int) *Sweeper[T] {
	return &Sweeper[T]{k: k, rule: make([]T, k*(k+2)), scratch: make([]sweepScratch[T], parallel.Threads(threads))}
}

// negligibleCurvature marks a topic whose other factor is zero. Its unknowns keep their values.
const negligibleCurvature = 1e-30

// Set gives G, k by k, and l1.
func (s *Sweeper[T]) Set(gram, l1 []float64) {
	k := s.k
	for j := range k {
		rule, row := s.rule[j*(k+2):][:k+2], gram[j*k:][:k]
		if row[j] < negligibleCurvature {
			clear(rule)
			rule[2+j] = 1
			continue
		}
		inverse := 1 / row[j]
		rule[0], rule[1] = T(-l1[j]*inverse), T(inverse)
		for l, g := range row {
			rule[2+l] = T(-g * inverse)
		}
		rule[2+j] = 0
	}
}

// Sweep starts from the rows of from, at most simd.BlockRows, and writes the
// result of some sweeps to dst. Each row of b belongs to that row's problem.
func (s *Sweeper[T]) Sweep(worker int, dst, from, b simd.Matrix[T], sweeps int) {
	width := simd.Pad(s.k) // whole tiles transpose faster
	scratch := &s.scratch[worker]
	if scratch.block.Data == nil {
		scratch.block, scratch.target = simd.NewMatrix[T](width, simd.BlockRows[T]()), simd.NewMatrix[T](width, simd.BlockRows[T]())
	}
	block, target := scratch.block.Columns(0, dst.Rows), scratch.target.Columns(0, dst.Rows)
	simd.Transpose(block, from.Columns(0, width))
	simd.Transpose(target, b.Columns(0, width))
	simd.Sweep(block, target, s.rule, s.k, sweeps)
	simd.Transpose(dst.Columns(0, width), block)
}
