package classic

import (
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/residual"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// Baseline returns the loss of a model without topics: zeros under the Frobenius loss, otherwise the best constant.
func (d Data) Baseline(threads int) float64 {
	if d.Beta == Frobenius {
		return linalg.SquaredNorm(d.X, threads) / 2
	}
	return simd.Sum(residual.Baselines(d.whole, d.Beta, threads))
}

// Loss returns the loss of WH, in double precision.
func (d Data) Loss(w, h *mat.Dense, threads int) float64 {
	return simd.Sum(residual.Losses(d.whole, w, []*mat.Dense{h}, nil, d.Beta, threads))
}
