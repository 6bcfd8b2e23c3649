package logistic

import (
	"context"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// multiplicative updates
//
//	W <- W * XH' / (PH' + ridge W + epsilon)      then      H <- H * W'X / (W'P + ridge H + epsilon)
//
// The safeguards recompute P between the two, shorten an update that would go
// uphill, and give the intercept a Newton step.
type multiplicative[T simd.Float] struct {
	*descent[T]
	byRow, byColumn *linalg.Pass[T]
	w, h            simd.Matrix[T]
	numerators      []T
}

func newMultiplicative[T simd.Float](d *descent[T], ones *linalg.Data[T]) *multiplicative[T] {
	m := &multiplicative[T]{descent: d, numerators: d.newVector()}
	m.byRow, m.byColumn = linalg.NewPass(&ones.X, d.k, d.threads), linalg.NewPass(&ones.Transposed, d.k, d.threads)
	m.w, m.h = d.newFactors()
	return m
}

func (m *multiplicative[T]) step(ctx context.Context) {
	m.setDirection(true)
	if m.Published {
		m.stepAsPublished(ctx)
		return
	}
	m.search(ctx, 1, false)
	m.setDirection(false)
	for j := range m.cols {
		*m.intercept(m.direction, j) = -*m.intercept(m.now.gradient, j) * *m.intercept(m.inverse, j)
	}
	m.search(ctx, 1, m.curvatureIsDue())
}

// stepAsPublished updates H from the new W but the old P, and multiplies the intercept by the mean residual.
func (m *multiplicative[T]) stepAsPublished(ctx context.Context) {
	intercept := *m.intercept(m.now.x, 0) * -*m.intercept(m.now.gradient, 0) / T(m.rows)
	m.propose(1)
	m.run(ctx, m.now.x, request[T]{gradient: m.trial.gradient, factors: m.trial.x})
	m.accept()
	m.setDirection(false)
	m.setIntercept(m.now.x, []float64{float64(intercept)})
	m.search(ctx, 1, false)
}

// setDirection leads to the update of W, or else of H. A denominator is its numerator plus the gradient.
func (m *multiplicative[T]) setDirection(ofW bool) {
	m.unpack(m.w, m.h, m.now.x)
	if ofW {
		m.byRow.Multiply(m.w, m.h)
	} else {
		m.byColumn.Multiply(m.h, m.w)
	}
	m.pack(m.numerators, m.w, m.h)
	const vanishing = 1e-15 // smaller entries would soon be denormal, and slow
	epsilon := T(m.Epsilon)
	m.eachBlock(func(_, b int) {
		direction := m.block(m.direction, b).Data
		if clear(direction); ofW != (b < m.rowBlocks) {
			return
		}
		x, gradient := m.block(m.now.x, b).Data, m.block(m.now.gradient, b).Data
		for i, numerator := range m.block(m.numerators, b).Data[:m.k*side] {
			if x[i] > vanishing || x[i] > 0 && (m.Published || gradient[i] < 0) {
				direction[i] = x[i]*numerator/(max(numerator+gradient[i], 0)+epsilon) - x[i]
			}
		}
	})
}
