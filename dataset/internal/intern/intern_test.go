package intern

import (
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
)

func TestEveryGoroutineGetsTheSameNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	names, distinct := make([]string, 20_000), map[string]bool{}
	for i := range names {
		var name strings.Builder
		for range random.IntN(12) {
			name.WriteByte("\x00a\xff"[random.IntN(3)])
		}
		names[i], distinct[name.String()] = name.String(), true
	}
	var numbers Numbers
	var got [4][][2]int32
	var group sync.WaitGroup
	for g := range got {
		group.Go(func() {
			for _, name := range names {
				number := numbers.Name(name)
				got[g] = append(got[g], [2]int32{number, numbers.Pair(number, 0)})
			}
		})
	}
	group.Wait()
	if numbers.Len() != 2*len(distinct) {
		t.Errorf("%d numbers for %d names and as many pairs", numbers.Len(), len(distinct))
	}
	listed, pairs := numbers.Names(), map[int32][2]int32{}
	for number, pair := range numbers.Pairs() {
		pairs[number] = pair
	}
	for g := range got {
		for i, n := range got[g] {
			if listed[n[0]] != names[i] || pairs[n[1]] != [2]int32{n[0], 0} {
				t.Fatalf("%q has the number of %q, and the pair %v", names[i], listed[n[0]], pairs[n[1]])
			}
		}
	}
}
