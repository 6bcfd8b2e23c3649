package nmf

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/coherence"
)

// Quality scores topics by their heaviest terms. Higher is better throughout.
type Quality struct {
	// NPMI is each topic's mean, over pairs of terms, of their normalized
	// pointwise mutual information across documents: near -1 if they never meet,
	// 0 if they are independent, 1 if they only occur together. It is gensim's
	// c_npmi with a window that spans the document. Terms that no document holds
	// are left out, and a topic with no pair left scores 0.
	NPMI []float64 `json:"npmi"`
	// UMass is the mean log probability that a document holds a term, given that
	// it holds a heavier one. It is gensim's u_mass, and at most 0.
	UMass []float64 `json:"umass"`
	// Exclusivity is the mean of p(term|topic) over its sum across topics: 1 if no other topic uses the terms.
	Exclusivity []float64 `json:"exclusivity"`
	// Diversity is the share of all topics' terms that are distinct.
	Diversity float64 `json:"diversity"`
}

// QualityOptions change how topics are scored.
type QualityOptions struct {
	// Terms is how many terms stand for a topic, from 2 to 100. The default is 10.
	Terms int
	// Reference holds the documents in which terms are counted. Its columns are
	// matched by name. The default is the model's own data.
	Reference *dataset.Matrix
}

const maxQualityTerms = 100

// QualityData scores each topic's ten heaviest terms on the model's own data. A saved
// model keeps the scores.
func (m *Model) QualityData() *Quality {
	return m.memo.quality.get(func() *Quality { return m.score(m.leadingColumns(), m.x) })
}

// MeasureQuality scores the topics on another number of terms, or on other documents.
func (m *Model) MeasureQuality(opts QualityOptions) (*Quality, error) {
	n, reference := cmp.Or(opts.Terms, leadingTerms), cmp.Or(opts.Reference, m.x)
	if n < 2 || n > maxQualityTerms {
		return nil, fmt.Errorf("topics cannot be scored on %d terms: give from 2 to %d (QualityOptions.Terms)", n, maxQualityTerms)
	}
	if reference == nil {
		return nil, errors.New("a loaded model does not hold its data: give the documents to count terms in (QualityOptions.Reference)")
	}
	return m.score(m.topColumns(n), reference), nil
}

func (m *Model) score(topics [][]int, reference *dataset.Matrix) *Quality {
	q := &Quality{Exclusivity: make([]float64, m.Rank())}
	totals := rowSums(m.h)
	claims := m.termClaims(totals)
	distinct, listed := map[int]bool{}, 0
	for t, columns := range topics {
		for _, j := range columns {
			q.Exclusivity[t] += m.h.At(t, j) / totals[t] / claims[j]
			distinct[j] = true
		}
		q.Exclusivity[t] = min(1, q.Exclusivity[t]/float64(max(len(columns), 1)))
		listed += len(columns)
	}
	q.Diversity = float64(len(distinct)) / float64(max(listed, 1))
	if reference != m.x {
		topics = renumber(topics, placesIn(reference.Labels().Terms, m.labels.Terms))
	}
	scores := coherence.Score(cellsOf(reference), topics, m.settings.Threads)
	q.NPMI, q.UMass = scores.NPMI, scores.UMass
	return q
}

// renumber replaces each column with its place, and drops those that have none.
func renumber(topics [][]int, places []int) [][]int {
	moved := make([][]int, len(topics))
	for t, columns := range topics {
		for _, j := range columns {
			if places[j] >= 0 {
				moved[t] = append(moved[t], places[j])
			}
		}
	}
	return moved
}
