package classic

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/sparse"
)

// Short rows and sparse topics put many fitted values at zero, where the curvature is infinite.
func TestBetaWeightsCannotBeImproved(t *testing.T) {
	const rows, cols, k = 150, cellRun + 21, 6
	rng := rand.New(rand.NewPCG(1, 2))
	h := mat.NewDense(k, cols, nil)
	h.Apply(func(topic, j int, _ float64) float64 {
		if j%k != topic && rng.IntN(4) > 0 {
			return 0
		}
		return math.Exp(2*rng.NormFloat64()) / cols
	}, h)
	x := &sparse.Matrix[float64]{Rows: rows, Cols: cols, Start: []int{0}}
	for i := range rows {
		for j := range cols {
			if j == i || rng.IntN(cols) < i%10*(i%10) {
				x.Index, x.Value = append(x.Index, int32(j)), append(x.Value, []float64{1, 1, 3, math.NaN()}[(i+j)%4])
			}
		}
		x.Start = append(x.Start, len(x.Index))
	}
	for _, beta := range []float64{0.5, KL, 1.1, 1.5, 1.9, 3} {
		w, err := NewTopics(h, beta, 0).Weights(t.Context(), NewData(x, beta), RowPenalty{})
		if err != nil {
			t.Fatal(err)
		}
		for i := range rows {
			row, weights := NewData(x.Select([]int{i}), beta), mat.NewDense(1, k, w.RawRowView(i))
			best, nudge := row.Loss(weights, h, 1), 1e-4*(1e-3+mat.Sum(weights))
			for move := range 2 * k {
				moved := mat.DenseCopyOf(weights)
				moved.Set(0, move/2, max(0, weights.At(0, move/2)+float64(1-move%2*2)*nudge))
				if loss := row.Loss(moved, h, 1); !(loss >= best*(1-1e-9)) {
					t.Errorf("beta %v, row %d: %.3g loses %v, and %.3g only %v", beta, i, weights.RawRowView(0), best, moved.RawRowView(0), loss)
				}
			}
		}
	}
}
