package linalg

import (
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// Sweeper runs coordinate descent on many problems that share G and l1: over w >= 0, minimize
//
//	w'Gw/2 - (b - l1)'w
type Sweeper[T Float] struct {
	k, group int
	rules    [][]T             // for simd.Sweep, one per group of unknowns
	others   simd.Matrix[T]    // -G without the groups' own squares, if there are several
	few      sparse.Matrix[T]  // the same, for when most are zeros
	scratch  []sweepScratch[T] // per worker
}

type sweepScratch[T Float] struct{ block, target, rest simd.Matrix[T] }

// Past widestSweep unknowns a block outgrows the first-level cache. They are then
// swept in groups, and a product, which reuses what it loads, brings in the other groups.
const widestSweep, sweepGroup = 96, 16

// NewSweeper prepares for k unknowns.
func NewSweeper[T Float](k, threads int) *Sweeper[T] {
	s := &Sweeper[T]{k: k, group: k, scratch: make([]sweepScratch[T], parallel.Threads(threads))}
	if k > widestSweep {
		s.group, s.others = sweepGroup, simd.NewMatrix[T](k, k)
	}
	for lo := 0; lo < k; lo += s.group {
		s.rules = append(s.rules, make([]T, s.group*(s.group+2)))
	}
	return s
}

// negligibleCurvature marks a topic whose other factor is zero. Its unknowns keep their values.
const negligibleCurvature = 1e-30

// Set gives G, k by k, and l1.
func (s *Sweeper[T]) Set(gram, l1 []float64) {
	s.few = sparse.Matrix[T]{Rows: s.k, Cols: s.k, Start: append(s.few.Start[:0], 0), Index: s.few.Index[:0], Value: s.few.Value[:0]}
	for j := range s.k {
		rule, row, own := s.ruleOf(j), gram[j*s.k:][:s.k], j%s.group
		lo, size := j-own, len(rule)-2
		if s.group < s.k {
			others := s.others.Row(j)
			for l, g := range row {
				others[l] = T(-g)
			}
			clear(others[lo : lo+size])
			for l, g := range others {
				if g != 0 {
					s.few.Index, s.few.Value = append(s.few.Index, int32(l)), append(s.few.Value, g)
				}
			}
			s.few.Start = append(s.few.Start, len(s.few.Index))
		}
		if row[j] < negligibleCurvature {
			clear(rule)
			rule[2+own] = 1
			continue
		}
		inverse := 1 / row[j]
		rule[0], rule[1] = T(-l1[j]*inverse), T(inverse)
		for l, g := range row[lo : lo+size] {
			rule[2+l] = T(-g * inverse)
		}
		rule[2+own] = 0
	}
}

// ruleOf returns unknown j's part of its group's rule.
func (s *Sweeper[T]) ruleOf(j int) []T {
	own := j % s.group
	length := min(s.group, s.k-(j-own)) + 2
	return s.rules[j/s.group][own*length:][:length]
}

// Overrelax makes each step of the problems last Set go further, by a share of
// its length. Below one, every step still lowers the objective.
func (s *Sweeper[T]) Overrelax(share float64) {
	for j := range s.k {
		rule := s.ruleOf(j)
		for l := range rule {
			rule[l] *= T(1 + share)
		}
		rule[2+j%s.group] -= T(share)
	}
}

// Sweep starts from the rows of from, at most simd.BlockRows, and writes the
// result of some sweeps to dst. Each row of b belongs to that row's problem.
func (s *Sweeper[T]) Sweep(worker int, dst, from, b simd.Matrix[T], sweeps int) {
	width, scratch := simd.Pad(s.k), s.scratchOf(worker) // whole tiles transpose faster
	block, target := scratch.block.Columns(0, dst.Rows), scratch.target.Columns(0, dst.Rows)
	simd.Transpose(block, from.Columns(0, width))
	simd.Transpose(target, b.Columns(0, width))
	s.SweepTransposed(worker, scratch.block, scratch.target, sweeps)
	simd.Transpose(dst.Columns(0, width), block)
}

// SweepTransposed is Sweep in place, on simd.BlockRows problems that are laid out as simd.Sweep takes them.
func (s *Sweeper[T]) SweepTransposed(worker int, block, target simd.Matrix[T], sweeps int) {
	if s.group == s.k {
		simd.Sweep(block, target, s.rules[0], s.k, sweeps)
		return
	}
	for range sweeps {
		for g, rule := range s.rules {
			lo, hi := g*s.group, min(s.k, (g+1)*s.group)
			rest := s.scratchOf(worker).rest.Slice(0, hi-lo)
			copy(rest.Data, target.Slice(lo, hi).Data)
			if 3*len(s.few.Index) < s.k*s.k {
				simd.Gather(simd.Add, rest, &s.few, lo, block.Slice(0, s.k))
			} else {
				simd.Multiply(simd.Add, rest, s.others.Slice(lo, hi), block.Slice(0, s.k))
			}
			simd.Sweep(block.Slice(lo, hi), rest, rule, hi-lo, 1)
		}
	}
}

func (s *Sweeper[T]) scratchOf(worker int) *sweepScratch[T] {
	scratch, width, rows := &s.scratch[worker], simd.Pad(s.k), simd.BlockRows[T]()
	if scratch.block.Data == nil {
		*scratch = sweepScratch[T]{simd.NewMatrix[T](width, rows), simd.NewMatrix[T](width, rows), simd.NewMatrix[T](sweepGroup, rows)}
	}
	return scratch
}
