package classic

import (
	"iter"
	"math"
	"slices"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// multiplicative minimizes a beta divergence by the updates of Févotte and Idier (2011). With Y = WH,
//
//	W <- W * ((X * Y^(beta-2)) H' / (Y^(beta-1) H' + penalty))^exponent
//
// and likewise H. On sparse data the numerator visits only non-zeros, and under KL and
// Frobenius so does everything else. The rest visits each cell of Y, a tile at a time.
//
// The loss of a pair of factors falls out of the next update of W, so that
// update is made one step early and waits in next.
type multiplicative[T simd.Float] struct {
	*pair[T]
	next     *factor[T]
	beta     float64
	constant float64 // the terms of the loss that hold X alone
	floor    T       // keeps entries able to grow, and clear of subnormal numbers

	// Each holds a floor and an exponent for simd.Power.
	numeratorPower, denominatorPower, stepPower simd.Constants[T]

	logs        []float64 // per row of X: its logarithmic term of the loss
	ones, zeros []T
	floors      simd.Matrix[T] // a block of floor, with zeros for padding
	columns     simd.Matrix[T] // the other factor transposed, for tiles of Y
	tiles       []simd.Matrix[T]
}

const (
	tileColumns = 192
	// numeratorCells is few enough that the gather finds in cache the rows that the dots fetched.
	numeratorCells = 256
)

func newMultiplicative[T simd.Float](p *pair[T], next *factor[T]) *multiplicative[T] {
	beta := p.problem.Beta
	s := &multiplicative[T]{pair: p, next: next, beta: beta, logs: make([]float64, p.w.kept.Rows)}
	exponent := 1 / (max(beta, 2) - min(beta, 1))
	var leastY T
	if p.problem.Plain {
		s.floor, leastY = T(math.Ldexp(1, -400)), 0x1p-23 // the second is scikit-learn's
	} else {
		// As low as the powers of Y allow without overflow.
		digits := 28.0
		if linalg.Roundoff[T]() < 1e-12 {
			digits = 200
		}
		leastY = T(math.Pow(10, -digits/max(2-beta, 1.4)))
		s.floor = T(max(min(1e-10, 1e-6*slices.Min(p.problem.X.Value)*p.scale), math.Pow(10, -digits/2)))
		p.momentum = solver.NewMomentum(0.8, 1.1)
	}
	s.numeratorPower, s.denominatorPower = simd.Constants[T]{leastY, T(beta - 2)}, simd.Constants[T]{leastY, T(beta - 1)}
	s.stepPower = simd.Constants[T]{1e-30, T(exponent)}
	s.floors = blockOf[T](slices.Repeat([]float64{float64(s.floor)}, p.k))
	s.constant = linalg.SumValues(p.problem.X, p.threads, func(x float64) float64 { return dataTerm(x*p.scale, beta) })
	if beta != Frobenius {
		p.w.tally.SumsOnly, p.h.tally.SumsOnly = !p.problem.Penalty.Any(), !p.problem.Penalty.Any()
	}
	if beta != Frobenius && (beta != KL || p.dense) {
		for range parallel.Threads(p.threads) {
			s.tiles = append(s.tiles, simd.NewMatrix[T](simd.BlockRows[T](), tileColumns))
		}
		s.columns = simd.NewMatrix[T](p.k, max(p.w.kept.Rows, p.h.kept.Rows))
	}
	if beta != Frobenius && beta != KL {
		longest := numeratorCells + max(p.w.kept.Rows, p.h.kept.Rows)
		s.ones, s.zeros = slices.Repeat([]T{1}, longest), make([]T, longest)
	}
	s.updateW(s.w.kept, s.h.kept, 0, false)
	return s
}

// lift raises the zeros of f, which could never grow, to a small share of their column's mean.
func lift[T simd.Float](f *factor[T], threads int) {
	least := make([]T, f.Cols)
	for j := range least {
		least[j] = T(1e-3 * f.Sums[j] / float64(f.Rows))
	}
	parallel.Ranges(threads, f.Rows, 1024, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			for j, v := range f.Row(i) {
				if v == 0 {
					f.Row(i)[j] = least[j]
				}
			}
		}
	})
}

// dataTerm is the part of one cell's loss that update does not add up.
func dataTerm(x, beta float64) float64 {
	switch beta {
	case KL:
		return -x
	case ItakuraSaito:
		return -1 - math.Log(x)
	case Frobenius:
		return x * x / 2
	}
	return simd.Pow(x, beta) / (beta * (beta - 1))
}

func (s *multiplicative[T]) step() (fit, penalty float64) {
	return s.advance(func(momentum float64, retry bool) float64 {
		if retry {
			s.updateW(s.w.kept, s.h.kept, 0, false)
		}
		s.w.trial, s.next = s.next, s.w.trial
		s.update(s.h, s.h.kept, s.h.trial, s.w.trial, momentum, false)
		return s.updateW(s.w.trial, s.h.trial, momentum, true)
	})
}

// updateW writes the update of w to next and, if asked, returns the loss of w and h.
func (s *multiplicative[T]) updateW(w, h *factor[T], momentum float64, wantLoss bool) float64 {
	clear(s.logs)
	return s.update(s.w, w, s.next, h, momentum, wantLoss) + simd.Sum(s.logs) + s.constant
}

// dropFloors sets the entries that only the floor holds up to zero.
func (s *multiplicative[T]) dropFloors() {
	dropBelow(s.w.kept.Matrix, 4*s.floor, s.threads)
	dropBelow(s.h.kept.Matrix, 4*s.floor, s.threads)
}

func dropBelow[T simd.Float](f simd.Matrix[T], least T, threads int) {
	parallel.Ranges(threads, len(f.Data), 1<<15, func(_, lo, hi int) {
		for i, v := range f.Data[lo:hi] {
			if v <= least {
				f.Data[lo+i] = 0
			}
		}
	})
}

// update writes to the update of from. If asked, which only W can be, it returns the powers of Y in the loss of from and other.
func (s *multiplicative[T]) update(own *side[T], from, to, other *factor[T], momentum float64, wantLoss bool) float64 {
	penalty := own.penalty.onRows(from.Moments, other.Moments)
	push := &simd.Constants[T]{T(momentum), 0.5} // momentum may halve an entry at most
	if s.tiles != nil {
		simd.Transpose(s.columns.Columns(0, other.Rows), other.Matrix)
	}
	denominator := s.denominator(other)
	if s.beta != Frobenius {
		own.pass.Kernel = func(worker int, mode simd.Mode, dst simd.Matrix[T], x *sparse.Matrix[T], first int, src simd.Matrix[T]) {
			s.numerator(worker, mode, dst, x, first, from.Slice(first, first+dst.Rows), src, wantLoss)
		}
		own.pass.DenseKernel = func(worker int, dst, x simd.Matrix[T], first int, src simd.Matrix[T]) {
			s.throughTiles(worker, dst, from.Slice(first, first+dst.Rows), src, func(y simd.Matrix[T], column int) {
				for i := range y.Rows {
					s.reweigh(y.Row(i), x.Row(i)[column:][:y.Cols], first, wantLoss)
				}
			})
		}
	}
	return own.run(to, other, func(b linalg.Block[T]) (loss float64) {
		rows, top := from.Slice(b.Lo, b.Hi), b.Product
		bottom := s.scratch[b.Worker].block.Slice(0, rows.Rows)
		denominator(b.Worker, bottom, rows)
		if own.missing != nil {
			s.leaveOutMissing(b, bottom, own.missing, rows, other.Matrix)
		}
		if wantLoss {
			loss = s.powersOfY(rows, top, bottom)
		}
		if own.penalty.Any() {
			addGradient(bottom, rows, penalty)
		}
		own.shutOut(b, 0)
		s.rescale(to.Slice(b.Lo, b.Hi), rows, top, bottom)
		own.push(to, b, push)
		return loss
	})
}

// numerator is a linalg.Pass kernel that gathers with X * Y^(beta-2) in place of X.
func (s *multiplicative[T]) numerator(worker int, mode simd.Mode, dst simd.Matrix[T], x *sparse.Matrix[T], first int, rows, other simd.Matrix[T], wantLoss bool) {
	for lo, hi := range cachedRuns(x, first, dst.Rows) {
		y := simd.Dots(s.scratch[worker].cells, x, first+lo, rows.Slice(lo, hi), other)
		s.scratch[worker].cells = y
		s.reweigh(y, x.Value[x.Start[first+lo]:x.Start[first+hi]], first+lo, wantLoss)
		simd.GatherValues(mode, dst.Slice(lo, hi), x, first+lo, y, other)
	}
}

// reweigh turns some cells of Y into X * Y^(beta-2). If asked, it adds their logarithms to those of a row.
func (s *multiplicative[T]) reweigh(y, x []T, row int, wantLoss bool) {
	if s.beta == KL {
		if simd.Ratio(y, x, &s.numeratorPower); wantLoss {
			s.logs[row] += simd.SumLog(x, y)
		}
		return
	}
	if wantLoss && s.beta == ItakuraSaito {
		s.logs[row] += simd.SumLog(s.ones[:len(y)], y)
	}
	simd.Power(y, y, &s.numeratorPower)
	simd.MultiplyAbove(y, y, x, s.zeros)
}

// cachedRuns cuts so many rows of x, counted from first, into runs of about numeratorCells.
func cachedRuns[T simd.Float](x *sparse.Matrix[T], first, rows int) iter.Seq2[int, int] {
	return func(yield func(lo, hi int) bool) {
		for lo, hi := 0, 1; hi <= rows; hi++ {
			if hi == rows || x.Start[first+hi]-x.Start[first+lo] >= numeratorCells {
				if !yield(lo, hi) {
					return
				}
				lo = hi
			}
		}
	}
}

// blockOf returns a block whose rows all equal row.
func blockOf[T simd.Float](row []float64) simd.Matrix[T] {
	block := simd.NewMatrix[T](simd.BlockRows[T](), len(row))
	linalg.ConvertInto(block, simd.Matrix[float64]{Rows: block.Rows, Cols: len(row), Data: row}, 1)
	return block
}

// denominator returns a function that sets dst to Y^(beta-1) times other, for some rows of the factor being updated.
func (s *multiplicative[T]) denominator(other *factor[T]) func(worker int, dst, rows simd.Matrix[T]) {
	switch s.beta {
	case KL:
		sums := blockOf[T](other.Sums)
		return func(_ int, dst, _ simd.Matrix[T]) { copy(dst.Data, sums.Data) }
	case Frobenius:
		gram := linalg.Convert[T](other.GramMatrix(), 1, 1)
		return func(_ int, dst, rows simd.Matrix[T]) { simd.Multiply(simd.Replace, dst, rows, gram) }
	}
	return func(worker int, dst, rows simd.Matrix[T]) {
		s.throughTiles(worker, dst, rows, other.Matrix, func(y simd.Matrix[T], _ int) { simd.Power(y.Data, y.Data, &s.denominatorPower) })
	}
}

// throughTiles sets dst to a function of Y times other. apply computes it in place, on the tile that starts at a column.
func (s *multiplicative[T]) throughTiles(worker int, dst, rows, other simd.Matrix[T], apply func(y simd.Matrix[T], column int)) {
	for lo, mode := 0, simd.Replace; lo < other.Rows; lo, mode = lo+tileColumns, simd.Add {
		hi := min(other.Rows, lo+tileColumns)
		tile := s.tiles[worker].Slice(0, rows.Rows).Columns(0, hi-lo)
		simd.Multiply(simd.Replace, tile, rows, s.columns.Columns(lo, hi))
		apply(tile, lo)
		simd.Multiply(mode, dst, tile, other.Slice(lo, hi))
	}
}

// leaveOutMissing takes the missing cells out of a denominator.
func (s *multiplicative[T]) leaveOutMissing(b linalg.Block[T], bottom simd.Matrix[T], missing *sparse.Matrix[T], rows, other simd.Matrix[T]) {
	scratch := &s.scratch[b.Worker]
	scratch.cells = simd.Dots(scratch.cells, missing, b.Lo, rows, other)
	simd.Power(scratch.cells, scratch.cells, &s.denominatorPower)
	theirs := scratch.spare.Slice(0, rows.Rows)
	simd.GatherValues(simd.Replace, theirs, missing, b.Lo, scratch.cells, other)
	for i, part := range theirs.Data {
		bottom.Data[i] -= (1 - missingWeight) * part
	}
}

// powersOfY returns a block's terms of the loss in Y^beta and X Y^(beta-1), which are its products with bottom and top.
func (s *multiplicative[T]) powersOfY(rows, top, bottom simd.Matrix[T]) float64 {
	sum := 0.0
	if s.beta != ItakuraSaito {
		sum += simd.Dot(rows.Data, bottom.Data) / s.beta
	}
	if s.beta != KL {
		sum -= simd.Dot(rows.Data, top.Data) / (s.beta - 1)
	}
	return sum
}

func addGradient[T simd.Float](dst, rows simd.Matrix[T], penalty RowPenalty) {
	for i := range dst.Rows {
		sums := dst.Row(i)
		for j, v := range rows.Row(i) {
			sums[j] += T(penalty.L1[j] + penalty.Ridge[j]*float64(v))
		}
	}
}

// rescale sets dst = rows * (top/bottom)^exponent, and destroys bottom.
func (s *multiplicative[T]) rescale(dst, rows, top, bottom simd.Matrix[T]) {
	simd.Ratio(bottom.Data, top.Data, &s.stepPower)
	if s.stepPower[1] != 1 {
		simd.Power(bottom.Data, bottom.Data, &s.stepPower)
	}
	simd.MultiplyAbove(dst.Data, rows.Data, bottom.Data, s.floors.Data)
}
