package classic

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// Statistics are all that an update of H needs from some rows, once each has
// its weights under the present H. Those of separate blocks add up.
type Statistics struct {
	Loss float64
	W    linalg.Moments
	// Terms is terms by topics: X'W under the Frobenius loss, and under KL the
	// share of each term's total that falls to each topic.
	Terms simd.Matrix[float64]
}

// NewStatistics returns those of no rows.
func NewStatistics(terms, k int) *Statistics {
	return &Statistics{W: linalg.NewMoments(k), Terms: simd.NewMatrix[float64](terms, k)}
}

// Add adds other to s.
func (s *Statistics) Add(other *Statistics) {
	s.Loss += other.Loss
	floats.Add(s.W.Sums, other.W.Sums)
	floats.Add(s.W.Gram, other.W.Gram)
	floats.Add(s.Terms.Data, other.Terms.Data)
}

// blockWork is the H of one pass over blocks, with the scale at which their cells are taken.
type blockWork struct {
	h           simd.Matrix[float32]
	beta, scale float64
	threads     int
}

// Steps that weigh a block's rows from nothing, to well within the progress of one pass.
const blockSweeps, blockUpdates = 10, 10

// addBlock adds the statistics of x to total. They depend on x and b alone; spare only lends memory.
func (b blockWork) addBlock(total *Statistics, x *sparse.Matrix[float64], spare *buffers) {
	if len(x.Value) == 0 {
		return
	}
	f := &Fitter{problem: Problem{Data: Data{X: x, Beta: b.beta}}, scale: b.scale, spare: spare}
	w := take[float32](spare, x.Rows, b.h.Cols)
	clear(w.Data)
	p := newPair(f, newLayout[float32](f, 0, b.threads), w, b.h, b.threads)
	if b.beta == Frobenius {
		total.Loss += weighFrobenius(p) + linalg.SquaredNorm(x, b.threads)*b.scale*b.scale/2
	} else {
		total.Loss += weighKL(p, spare)
	}
	weights, terms := p.w.trial, p.h.trial
	floats.Add(total.W.Sums, weights.Sums)
	floats.Add(total.W.Gram, weights.Gram)
	parallel.Ranges(b.threads, len(terms.Data), 1<<15, func(_, lo, hi int) {
		sums := total.Terms.Data[lo:hi]
		for i, v := range terms.Data[lo:hi] {
			sums[i] += float64(v)
		}
	})
	release(spare, p.w.kept.Matrix, p.w.trial.Matrix, p.w.before, p.h.trial.Matrix, p.h.before)
}

// weighFrobenius leaves W and X'W in p's trial factors, and returns the loss less |X|^2/2.
func weighFrobenius(p *pair[float32]) float64 {
	s := newHALS(p)
	s.sweeps = blockSweeps
	linear := s.update(p.w, p.h.kept, &simd.Constants[float32]{})
	p.h.pass.Multiply(p.h.trial.Matrix, p.w.trial.Matrix)
	return floats.Dot(p.w.trial.Gram, p.h.kept.Gram)/2 - linear
}

// weighKL leaves W and the terms' shares in p's trial factors, and returns the loss.
func weighKL(p *pair[float32], spare *buffers) (loss float64) {
	for i := range p.w.kept.Rows {
		for j, mass := range p.h.kept.Sums {
			p.w.kept.Row(i)[j] = float32(1 / math.Max(mass, 1))
		}
	}
	s := newMultiplicative(p, newFactor[float32](spare, p.w.kept.Rows, p.k))
	for step := range blockUpdates {
		p.w.trial, s.next = s.next, p.w.trial
		loss = s.updateW(p.w.trial, p.h.kept, 0.7, step == blockUpdates-1)
	}
	s.update(p.h, p.h.kept, p.h.trial, p.w.trial, 0, false)
	linalg.ScaleColumns(p.h.trial.Matrix, p.w.trial.Sums, p.threads)
	release(spare, s.next.Matrix)
	return loss
}
