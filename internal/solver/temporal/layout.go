package temporal

import (
	"slices"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// narrower cuts periods out of a matrix, one after another.
type narrower struct {
	values []float64
	places []int32
}

// narrow returns the rows of p, without the terms that they do not use, and the
// terms that are left. The values last until the next call. One term is always left.
func (n *narrower) narrow(x *sparse.Matrix[float64], p period) (rows *sparse.Matrix[float64], terms []int32) {
	rows = &sparse.Matrix[float64]{Rows: len(p.rows), Start: make([]int, 1, len(p.rows)+1), Index: make([]int32, 0, p.cells), Value: slices.Grow(n.values[:0], p.cells)}
	for _, i := range p.rows {
		index, value := x.Row(i)
		rows.Index, rows.Value = append(rows.Index, index...), append(rows.Value, value...)
		rows.Start = append(rows.Start, len(rows.Index))
	}
	n.values, n.places = rows.Value, slices.Grow(n.places[:0], x.Cols)[:x.Cols]
	places := n.places
	clear(places)
	places[0] = 1
	for _, j := range rows.Index {
		places[j] = 1
	}
	for _, used := range places {
		rows.Cols += int(used)
	}
	terms = make([]int32, 0, rows.Cols)
	for j, used := range places {
		if used > 0 {
			places[j], terms = int32(len(terms)), append(terms, int32(j))
		}
	}
	for at, j := range rows.Index {
		rows.Index[at] = places[j]
	}
	return rows, terms
}

// part is some rows of one period, laid out on the terms that they use.
type part[T simd.Float] struct {
	*linalg.Data[T]
	starts []int32 // the first column in each block of a store, and the end
	places []uint8 // of each column, within its block
}

func layOut[T simd.Float](x *sparse.Matrix[float64], periods []period, scale float64, threads int) []part[T] {
	parts, width := make([]part[T], len(periods)), simd.BlockRows[T]()
	narrowers := make([]narrower, parallel.Threads(threads))
	eachPeriod(periods, x.Cols, threads, func(worker, t, threads int) {
		rows, terms := narrowers[worker].narrow(x, periods[t])
		p := part[T]{linalg.NewData[T](rows, scale, linalg.Fastest, threads), make([]int32, (x.Cols+width-1)/width+1), make([]uint8, len(terms))}
		p.Mean = nil // It would keep the narrower's memory alive.
		for c, term := range terms {
			p.starts[1+int(term)/width]++
			p.places[c] = uint8(int(term) % width)
		}
		for block, before := range p.starts[:len(p.starts)-1] {
			p.starts[block+1] += before
		}
		parts[t] = p
	})
	return parts
}

// in returns the rows of byTerm, and their places, that belong to a block of a store.
func (p *part[T]) in(block int, byTerm *simd.Matrix[T]) (rows []T, places []uint8) {
	lo, hi := int(p.starts[block]), int(p.starts[block+1])
	return byTerm.Data[lo*byTerm.Stride : hi*byTerm.Stride], p.places[lo:hi]
}

// read copies the scratch's block to rows, one for each term at the given places.
func (s *blockScratch[T]) read(rows []T, places []uint8) {
	simd.Transpose(s.terms, s.block)
	all, stride := s.terms.Data, s.terms.Stride
	for strip := 0; strip < stride; strip += simd.Lanes {
		for c, place := range places {
			copyStrip(rows, c*stride+strip, all, int(place)*stride+strip)
		}
	}
}

// write does the reverse, to the scratch's target. Its other terms become zero.
func (s *blockScratch[T]) write(rows []T, places []uint8) {
	all, stride := s.terms.Data, s.terms.Stride
	clear(all)
	for strip := 0; strip < stride; strip += simd.Lanes {
		for c, place := range places {
			copyStrip(all, int(place)*stride+strip, rows, c*stride+strip)
		}
	}
	simd.Transpose(s.target, s.terms)
}

func copyStrip[T simd.Float](dst []T, to int, src []T, from int) {
	strip := *(*[simd.Lanes]T)(src[from : from+simd.Lanes : from+simd.Lanes])
	*(*[simd.Lanes]T)(dst[to : to+simd.Lanes : to+simd.Lanes]) = strip
}
