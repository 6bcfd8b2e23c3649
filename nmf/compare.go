package nmf

import (
	"errors"
	"fmt"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/display"
	"github.com/nmfkit/nmfkit/internal/frame"
	"github.com/nmfkit/nmfkit/internal/match"
)

// TopicSimilarity returns the cosine of each topic's terms with each other's, topics by topics.
func (m *Model) TopicSimilarity() *mat.Dense { return match.Cosines(m.h, m.h, m.settings.Threads) }

// Comparison pairs the topics of two models, A and B.
type Comparison struct {
	// NamesA and NamesB are the models' TopicNames.
	NamesA, NamesB []string
	// Similarity is the cosine of each topic of A, in rows, with each of B.
	Similarity *mat.Dense
	// Matches are the pairs with the largest summed similarity, in A's order.
	// The model with more topics has some left over.
	Matches []Match
	// Mean is the mean similarity of the Matches.
	Mean float64
	// SharedTerms counts the terms that both models have.
	SharedTerms int
}

// Match is a topic of each model, numbered from 1, and their cosine.
type Match struct {
	A, B       int
	Similarity float64
}

// Compare matches the topics of two models, which may differ in kind, rank and
// vocabulary. Terms are matched by name, and one that a model lacks has weight zero there.
func Compare(a, b *Model) (*Comparison, error) {
	if a == nil || b == nil {
		return nil, errors.New("two fitted models are needed for a comparison")
	}
	c := &Comparison{NamesA: a.TopicNames(), NamesB: b.TopicNames()}
	places, union := placesIn(a.labels.Terms, b.labels.Terms), len(a.labels.Terms)
	for j, place := range places {
		if place >= 0 {
			c.SharedTerms++
		} else {
			places[j] = union
			union++
		}
	}
	if c.SharedTerms == 0 {
		return nil, fmt.Errorf("the models have no term in common (one starts with %q, the other with %q): compare models of the same kind of data", a.labels.Terms[0], b.labels.Terms[0])
	}
	left, right := mat.NewDense(a.Rank(), union, nil), mat.NewDense(b.Rank(), union, nil)
	left.Copy(a.h)
	for t := range b.Rank() {
		for j, weight := range b.h.RawRowView(t) {
			right.Set(t, places[j], weight)
		}
	}
	c.Similarity = match.Cosines(left, right, a.settings.Threads)
	for s, t := range match.Assign(c.Similarity) {
		if t >= 0 {
			c.Matches = append(c.Matches, Match{s + 1, t + 1, c.Similarity.At(s, t)})
			c.Mean += c.Similarity.At(s, t)
		}
	}
	c.Mean /= float64(len(c.Matches))
	return c, nil
}

// Table returns the matches, with the columns topic_a, name_a, topic_b, name_b and similarity.
func (c *Comparison) Table() dataframe.DataFrame {
	return dataframe.New(
		frame.Of("topic_a", c.Matches, func(p Match) int { return p.A }),
		frame.Of("name_a", c.Matches, func(p Match) string { return c.NamesA[p.A-1] }),
		frame.Of("topic_b", c.Matches, func(p Match) int { return p.B }),
		frame.Of("name_b", c.Matches, func(p Match) string { return c.NamesB[p.B-1] }),
		frame.Of("similarity", c.Matches, func(p Match) float64 { return p.Similarity }),
	)
}

// String sums up the comparison in a line.
func (c *Comparison) String() string {
	return fmt.Sprintf("%d against %d topics, %d shared terms, mean similarity %.3f", len(c.NamesA), len(c.NamesB), c.SharedTerms, c.Mean)
}

// SimpleRender shows the matches in a notebook.
func (c *Comparison) SimpleRender() map[string]any {
	return display.Summary{Title: "Matched topics", Facts: []string{c.String()}, Table: c.Table()}.Render()
}
