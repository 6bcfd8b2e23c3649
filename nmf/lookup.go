package nmf

import (
	"fmt"
	"slices"
	"strings"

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
	j := findName(m.labels.Terms, term)
	if j < 0 {
		return 0, fmt.Errorf("%q is not among the model's %s: see Labels().Terms", term, m.Nouns().Columns)
	}
	return j, nil
}

// RowsOf returns the rows, counted from 0, that have each of the ids in turn. A node has one for each time.
func (m *Model) RowsOf(ids ...string) ([]int, error) {
	byID := make(map[string][]int, len(ids))
	for _, id := range ids {
		byID[id] = nil
	}
	for i, id := range m.labels.IDs {
		if rows, wanted := byID[id]; wanted {
			byID[id] = append(rows, i)
		}
	}
	var rows []int
	for _, id := range ids {
		if byID[id] == nil {
			return nil, fmt.Errorf("no row has the id %q: give one from the data, such as %q", id, m.labels.IDs[0])
		}
		rows = append(rows, byID[id]...)
	}
	return rows, nil
}

// findName returns the position of a name, in another letter case if need be, or -1.
func findName(known []string, name string) int {
	if j := slices.Index(known, name); j >= 0 {
		return j
	}
	return slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(other, strings.TrimSpace(name)) })
}

// placesIn returns the position in known of each term, or -1. The nth use of a repeated name goes with its nth use in known.
func placesIn(known, terms []string) []int {
	positions := make(map[string][]int, len(known))
	for j, term := range known {
		positions[term] = append(positions[term], j)
	}
	places := make([]int, len(terms))
	for j, term := range terms {
		places[j] = -1
		if left := positions[term]; len(left) > 0 {
			places[j], positions[term] = left[0], left[1:]
		}
	}
	return places
}
