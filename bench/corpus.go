package main

import (
	"math"
	"math/rand/v2"
	"slices"
)

// zipfCorpus is documents that each draw on two topics. A topic reorders all
// but the commonest terms of one Zipf law.
type zipfCorpus struct {
	documents, terms, topics int
	length                   int  // distinct terms in a document
	skewed                   bool // lengths vary around that, by a log-normal law
}

// each visits the documents, with their terms in order. counts is indexed by term.
func (z zipfCorpus) each(visit func(document int, used, counts []int)) {
	const shared = 20
	rng := rand.New(rand.NewPCG(3, 4))
	orders := make([][]int, z.topics)
	for t := range orders {
		orders[t] = make([]int, z.terms)
		for j := range orders[t] {
			orders[t][j] = j
		}
		// Shuffling within bands of rank keeps the whole corpus close to a Zipf law too.
		for lo := shared; lo < z.terms; lo *= 16 {
			band := orders[t][lo:min(z.terms, 16*lo)]
			rng.Shuffle(len(band), func(a, b int) { band[a], band[b] = band[b], band[a] })
		}
	}
	counts := make([]int, z.terms)
	for i := range z.documents {
		mix := [3]int{rng.IntN(z.topics), rng.IntN(z.topics)}
		mix[2] = mix[0]
		length := z.length
		if z.skewed {
			length = min(z.terms/2, 1+int(float64(length)*math.Exp(rng.NormFloat64()-0.5)))
		}
		var used []int
		for len(used) < length {
			j := orders[mix[rng.IntN(3)]][int(math.Pow(float64(z.terms+1), rng.Float64()))-1]
			if counts[j]++; counts[j] == 1 {
				used = append(used, j)
			}
		}
		slices.Sort(used)
		visit(i, used, counts)
		for _, j := range used {
			counts[j] = 0
		}
	}
}
