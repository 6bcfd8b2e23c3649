package classic

import (
	"gonum.org/v1/gonum/floats"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver"
)

// hals minimizes the Frobenius loss by coordinate descent on W and H in turn.
// An iteration costs two products with X and O((rows + columns) k^2).
type hals[T simd.Float] struct {
	*pair[T]
	sweeper    *linalg.Sweeper[T]
	sweeps     int
	gram       []float64
	rowGrams   []rowGram[T] // per worker, for missing cells
	halfSquare float64      // |X|^2 / 2
}

func newHALS[T simd.Float](p *pair[T]) *hals[T] {
	s := &hals[T]{
		pair: p, sweeper: linalg.NewSweeper[T](p.k, p.threads), sweeps: 1, gram: make([]float64, p.k*p.k),
		rowGrams:   make([]rowGram[T], parallel.Threads(p.threads)),
		halfSquare: float64(len(p.problem.X.Value)) / 2, // by the choice of scale
	}
	if !p.problem.Plain {
		s.sweeps, p.momentum = 2, solver.NewMomentum(0.75, 1.05)
	}
	return s
}

func (s *hals[T]) step() (fit, penalty float64) {
	return s.advance(func(momentum float64, _ bool) float64 {
		constants := &simd.Constants[T]{T(momentum), 0}
		s.update(s.w, s.h.kept, constants)
		linear := s.update(s.h, s.w.trial, constants)
		return s.halfSquare - linear + floats.Dot(s.w.trial.Gram, s.h.trial.Gram)/2
	})
}

// update writes own's trial factor. It returns <X, WH>, plus half the squares of WH at the missing cells.
func (s *hals[T]) update(own *side[T], other *factor[T], momentum *simd.Constants[T]) float64 {
	penalty := own.penalty.onRows(own.kept.Moments, other.Moments)
	penalty.addRidge(s.gram, other.Gram)
	s.sweeper.Set(s.gram, penalty.L1)
	if own.missing != nil {
		for i := range s.rowGrams {
			s.rowGrams[i].reset(s.gram, penalty, other.Matrix)
		}
	}
	return own.run(own.trial, other, func(b linalg.Block[T]) float64 {
		from, to := own.kept.Slice(b.Lo, b.Hi), own.trial.Slice(b.Lo, b.Hi)
		own.shutOut(b, -1e20)
		s.sweeper.Sweep(b.Worker, to, from, b.Product, s.sweeps)
		for i := 0; own.missing != nil && i < to.Rows; i++ {
			if skip, _ := own.missing.Row(b.Lo + i); len(skip) > 0 {
				gram, target := s.rowGrams[b.Worker].without(skip, b.Product.Row(i))
				copy(to.Row(i), from.Row(i))
				linalg.Descend(to.Row(i), gram.Data, gram.Stride, target, s.sweeps)
			}
		}
		own.push(own.trial, b, momentum)
		linear := simd.Dot(to.Data, b.Product.Data)
		if own == s.h && own.missing != nil {
			cells := simd.Dots(s.scratch[b.Worker].cells, own.missing, b.Lo, to, other.Matrix)
			s.scratch[b.Worker].cells = cells
			linear += (1 - missingWeight) * simd.Dot(cells, cells) / 2
		}
		return linear
	})
}
