package logistic

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// A topic that decides one column makes the loss nearly kinked, which is hard on Newton's method.
func TestWeightsAreOptimalForSharpTopics(t *testing.T) {
	const rows, cols, k = 500, 130, 7
	d, f := planted(rows, cols, k, -3, 0.05)
	for topic := range k {
		f.H.Set(topic, topic, 40)
		f.Intercept[topic] = -8
	}
	for _, ridge := range []float64{0.01, 1} {
		f.W = succeed(Weights(t.Context(), d, f, ridge, 1))
		_, gradient, curvature := naivePass(d, f)
		for at, w := range f.W.RawMatrix().Data {
			step := (gradient.W.RawMatrix().Data[at] + ridge*w) / (curvature.W.RawMatrix().Data[at] + ridge)
			if !(math.Abs(min(w, step)) < 1e-4) {
				t.Errorf("ridge %v, row %d: weight %v is %v from its best", ridge, at/k, w, step)
			}
		}
		if !mat.Equal(f.W, succeed(Weights(t.Context(), d, f, ridge, 5))) {
			t.Errorf("ridge %v: the weights depend on which rows share a tile", ridge)
		}
	}
}
