package top

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestIndicesAgreeWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		values := make([]float64, random.IntN(200))
		var want []int
		for i := range values {
			if values[i] = float64(random.IntN(12) - 2); values[i] > 0 {
				want = append(want, i)
			}
		}
		slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
		for _, n := range []int{-1, 0, 1, 7, 50, math.MaxInt} {
			if got := Indices(values, n); !slices.Equal(got, want[:min(max(n, 0), len(want))]) {
				t.Fatalf("top %d of %v: got %v", n, values, got)
			}
		}
	}
}
