// Package coherence scores how often a topic's top terms share a document.
package coherence

import (
	"math"

	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// Scores holds one value per topic.
type Scores struct {
	NPMI, UMass []float64
}

// epsilon keeps the logarithm finite for terms that never meet. It is gensim's, so that values agree.
const epsilon = 1e-12

// Score rates each topic, given as its top columns of x, the heaviest first.
// With p the share of rows that hold a term or a pair, and a ranked above b,
// the scores are the means over pairs of
//
//	NPMI:   log((p(a,b) + epsilon) / (p(a) p(b))) / -log(p(a,b) + epsilon)
//	UMass:  log((p(a,b) + epsilon) / p(a))
//
// Terms that no row holds are left out, and a topic with no pair scores 0.
// One pass over x serves all topics, and no topic affects another's score.
func Score[T sparse.Float](x *sparse.Matrix[T], topics [][]int, threads int) Scores {
	scores := Scores{make([]float64, len(topics)), make([]float64, len(topics))}
	for t, together := range count(x, topics, threads) {
		n := len(topics[t])
		share := func(a, b int) float64 { return float64(together[a*n+b]+together[b*n+a]) / float64(x.Rows) }
		pairs := 0.0
		for b := range n {
			for a := range b {
				pa, pb, both := share(a, a)/2, share(b, b)/2, share(a, b)
				if pa == 0 || pb == 0 {
					continue
				}
				pairs++
				scores.UMass[t] += math.Log((both + epsilon) / pa)
				if both < 1 { // Terms that are everywhere tell nothing of each other.
					scores.NPMI[t] += math.Log((both+epsilon)/(pa*pb)) / -math.Log(both+epsilon)
				}
			}
		}
		scores.NPMI[t] /= max(pairs, 1)
		scores.UMass[t] /= max(pairs, 1)
	}
	return scores
}

// seat is a term's place among the top terms of a topic.
type seat struct{ topic, rank int32 }

// count returns a square table per topic. The diagonal counts the rows that
// hold a term, and cells (a, b) and (b, a) add up to the rows that hold both.
func count[T sparse.Float](x *sparse.Matrix[T], topics [][]int, threads int) [][]int {
	seats, seated := make([][]seat, x.Cols), make([]bool, x.Cols)
	for t, columns := range topics {
		for rank, j := range columns {
			seats[j], seated[j] = append(seats[j], seat{int32(t), int32(rank)}), true
		}
	}
	tables := make([][][]int, parallel.Threads(threads))
	parallel.Ranges(threads, x.Rows, 2048, func(worker, lo, hi int) {
		if tables[worker] == nil {
			tables[worker] = newTables(topics)
		}
		together := tables[worker]
		// The ranks that the current row has shown so far, for each topic.
		met, metIn := make([][]int32, len(topics)), make([]int, len(topics))
		for i := lo; i < hi; i++ {
			index, value := x.Row(i)
			for p, j := range index {
				if counts := seated[j] && value[p] > 0; !counts {
					continue
				}
				for _, s := range seats[j] {
					if metIn[s.topic] != i {
						met[s.topic], metIn[s.topic] = met[s.topic][:0], i
					}
					met[s.topic] = append(met[s.topic], s.rank)
					row := together[s.topic][int(s.rank)*len(topics[s.topic]):]
					for _, rank := range met[s.topic] {
						row[rank]++
					}
				}
			}
		}
	})
	total := newTables(topics)
	for _, together := range tables {
		for t, table := range together {
			for p, n := range table {
				total[t][p] += n
			}
		}
	}
	return total
}

func newTables(topics [][]int) [][]int {
	tables := make([][]int, len(topics))
	for t, columns := range topics {
		tables[t] = make([]int, len(columns)*len(columns))
	}
	return tables
}
