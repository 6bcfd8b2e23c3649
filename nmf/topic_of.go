package nmf

import (
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// TopicOf returns the topic, numbered from 1, in which a term weighs most in H.
// Letter case does not matter. Topic numbers change with the data and the
// options, so this is the way for a script to name a topic.
func (m *Model) TopicOf(term string) (int, error) {
	j, err := m.columnOf(term)
	if err != nil {
		return 0, err
	}
	weights := mat.Col(nil, j, m.h)
	if floats.Max(weights) == 0 {
		return 0, fmt.Errorf("%q has no weight in any %s: try another, or a higher rank", term, m.Nouns().Topic)
	}
	return floats.MaxIdx(weights) + 1, nil
}

func (m *Model) columnOf(term string) (int, error) {
	j := findTerm(m.labels.Terms, term)
	if j < 0 {
		return 0, fmt.Errorf("%q is not among the model's %s: see Labels().Terms", term, m.Nouns().Columns)
	}
	return j, nil
}
