package classic

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// A guided topic is learnt from the documents that hold its seed words, or a
// larger theme would take it over; the closing solve for W opens it to all. The
// words keep at least this much of it between them.
const (
	seedEnergy = 0.1  // of its squared length, under the Frobenius loss
	seedMass   = 0.02 // of its sum, under the others
)

// seedFloors keeps seed words from fading out of their topics.
type seedFloors struct {
	seeds    [][]int32
	byLength bool
}

func newSeedFloors(p Problem) *seedFloors {
	return &seedFloors{seeds: p.Seeds, byLength: p.Beta == Frobenius}
}

// holdSeeds raises the seed words among some rows of h, whose size is given by its moments.
func holdSeeds[T simd.Float](s *seedFloors, rows simd.Matrix[T], first int, h linalg.Moments) {
	if s == nil {
		return
	}
	for topic, words := range s.seeds {
		floor := h.Sums[topic] * seedMass / float64(len(words))
		if s.byLength {
			floor = h.Norm(topic) * math.Sqrt(seedEnergy/float64(len(words)))
		}
		for _, word := range words {
			if i := int(word) - first; i >= 0 && i < rows.Rows {
				rows.Row(i)[topic] = max(rows.Row(i)[topic], T(floor))
			}
		}
	}
}

// seedless marks, for each guided topic, the rows that hold none of its words.
func seedless(p Problem) [][]bool {
	marks := make([][]bool, len(p.Seeds))
	for topic, words := range p.Seeds {
		marks[topic] = make([]bool, p.X.Rows)
		for i := range marks[topic] {
			marks[topic][i] = !slices.ContainsFunc(words, func(word int32) bool { return p.X.At(i, int(word)) > 0 })
		}
	}
	return marks
}

// shutOut keeps a block's rows out of the topics they are barred from, by giving their products a value that updates to zero.
func (s *side[T]) shutOut(b linalg.Block[T], value T) {
	for topic, barred := range s.barred {
		for i, isBarred := range barred[b.Lo:b.Hi] {
			if isBarred {
				b.Product.Row(i)[topic] = value
			}
		}
	}
}

// plantSeeds turns the first topics of a start into the guided ones. Each
// replaces the free topic that was closest to its words, which would otherwise compete with it.
func plantSeeds[T simd.Float](p Problem, scale float64, w, h simd.Matrix[T]) {
	for topic, words := range p.Seeds {
		closest, most := topic, 0.0
		lengths := linalg.MomentsOf(h, 1)
		for j := topic; j < h.Cols; j++ {
			share := 0.0
			for _, word := range words {
				share += float64(h.Row(int(word))[j]) / lengths.Norm(j)
			}
			if share > most {
				closest, most = j, share
			}
		}
		weights, terms := seedTopic(p, words)
		balance := math.Sqrt(floats.Norm(terms, 2) / floats.Norm(weights, 2))
		replaceColumn(w, topic, closest, weights, math.Sqrt(scale)*balance)
		replaceColumn(h, topic, closest, terms, math.Sqrt(scale)/balance)
	}
}

// seedTopic weighs each document by its seed words, and fits terms to those weights.
func seedTopic(p Problem, words []int32) (weights, terms []float64) {
	weights, terms = make([]float64, p.X.Rows), make([]float64, p.X.Cols)
	for i := range weights {
		for _, word := range words {
			weights[i] += p.X.At(i, int(word))
		}
		index, value := p.X.Row(i)
		for at, j := range index {
			terms[j] += weights[i] * value[at]
		}
	}
	floats.Scale(1/floats.Dot(weights, weights), terms)
	return weights, terms
}

// replaceColumn moves column j of f to spare, and sets it to scale times values.
func replaceColumn[T simd.Float](f simd.Matrix[T], j, spare int, values []float64, scale float64) {
	least := 0.01 * simd.Sum(values) / float64(len(values)) // multiplicative updates cannot leave zero
	for i, v := range values {
		row := f.Row(i)
		row[spare] = row[j]
		row[j] = T(scale * max(v, least))
	}
}
