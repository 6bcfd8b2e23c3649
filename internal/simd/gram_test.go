package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAddGram(t *testing.T) { onEverySet(t, testAddGram[float32], testAddGram[float64]) }

func testAddGram[T Float](t *testing.T, rng *rand.Rand) {
	width := BlockRows[T]()
	for k := 1; k <= 13; k++ {
		for _, n := range []int{0, 1, 2, sumRun/width + 1} {
			rows := n*k + GramSlack
			blocks, gram := Matrix[T]{rows, width, width, guarded[T](t, rng, rows*width)}, guarded[float64](t, rng, k*k)
			before := slices.Clone(gram)
			AddGram(gram, blocks, k, n, guarded[T](t, rng, 4*(k+1)))
			for at, want := range before {
				i, j := at/k, at%k
				for b := 0; b < n && j <= i; b++ {
					for column, v := range blocks.Row(b*k + i) {
						want += float64(v) * float64(blocks.Row(b*k + j)[column])
					}
				}
				near(t, T(gram[at]), want, k, n, i, j)
			}
		}
	}
}
