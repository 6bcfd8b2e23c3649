package dataset

import (
	"slices"

	"github.com/nmfkit/nmfkit/internal/parallel"
)

// sortInParallel sorts s on every core. Items that compare equal end in any order.
func sortInParallel[T any](s []T, compare func(a, b T) int) {
	const shortest, samples = 4096, 63
	var divide func(s []T, tasks int)
	divide = func(s []T, tasks int) {
		if tasks < 2 || len(s) < shortest {
			slices.SortFunc(s, compare)
			return
		}
		var sample [samples]T
		for i := range sample {
			sample[i] = s[i*(len(s)/samples)]
		}
		slices.SortFunc(sample[:], compare)
		median, lesser := sample[samples/2], 0
		for i, item := range s {
			if compare(item, median) < 0 {
				s[i], s[lesser] = s[lesser], item
				lesser++
			}
		}
		halves := [][]T{s[:lesser], s[lesser:]}
		parallel.For(0, len(halves), func(_, half int) { divide(halves[half], (tasks+1)/2) })
	}
	divide(s, parallel.Threads(0))
}
