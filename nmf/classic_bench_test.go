package nmf

import (
	"fmt"
	"testing"

	"github.com/nmfkit/nmfkit/dataset"
)

func BenchmarkClassic(b *testing.B) {
	counts := succeed(dataset.Demo())
	for loss, x := range map[Loss]*dataset.Matrix{Frobenius: counts.TFIDF(), KL: counts} {
		for _, k := range []int{2, 13, 50, 200} {
			opts := Options{Rank: k, Loss: loss}
			model := mustFit(x, opts)
			b.Run(fmt.Sprintf("fit/%v/k=%d", loss, k), func(b *testing.B) {
				for b.Loop() {
					mustFit(x, opts)
				}
			})
			b.Run(fmt.Sprintf("transform/%v/k=%d", loss, k), func(b *testing.B) {
				for b.Loop() {
					succeed(model.Transform(b.Context(), x))
				}
			})
		}
	}
}
