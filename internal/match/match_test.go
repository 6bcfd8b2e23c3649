package match

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"
)

func TestAssignFindsTheBestPairs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 400 {
		rows, cols := 1+random.IntN(6), 1+random.IntN(6)
		s := mat.NewDense(rows, cols, nil)
		s.Apply(func(_, _ int, _ float64) float64 {
			if trial%2 == 0 {
				return float64(random.IntN(3)) // many ties
			}
			return random.NormFloat64()
		}, s)
		got, used := 0.0, map[int]bool{}
		for i, j := range Assign(s) {
			if j >= 0 {
				got, used[j] = got+s.At(i, j), true
			}
		}
		var wide mat.Matrix = s
		if rows > cols {
			wide = s.T()
		}
		best := math.Inf(-1)
		for _, columns := range combin.Permutations(max(rows, cols), min(rows, cols)) {
			sum := 0.0
			for i, j := range columns {
				sum += wide.At(i, j)
			}
			best = max(best, sum)
		}
		if len(used) != min(rows, cols) || math.Abs(got-best) > 1e-12 {
			t.Fatalf("%d pairs worth %v, want %v, for\n%v", len(used), got, best, mat.Formatted(s))
		}
	}
}

func TestCosines(t *testing.T) {
	a, b := mat.NewDense(2, 2, []float64{3, 4, 0, 0}), mat.NewDense(3, 2, []float64{6, 8, 0, 2, 0, 0})
	if got := Cosines(a, b, 0); !mat.EqualApprox(got, mat.NewDense(2, 3, []float64{1, 0.8, 0, 0, 0, 0}), 1e-15) {
		t.Errorf("got\n%v", mat.Formatted(got))
	}
}
