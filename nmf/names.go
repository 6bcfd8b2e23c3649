package nmf

import (
	"slices"
	"strings"

	"github.com/nmfkit/nmfkit/dataset"
)

// Nouns are the words for a model's rows, columns and topics that suit its data.
type Nouns struct {
	Row, Rows       string
	Column, Columns string
	Topic, Topics   string
}

// Nouns returns document, term and topic for texts; row, column and topic for
// a table; and node, node and community for a network.
func (m *Model) Nouns() Nouns {
	switch m.labels.Kind {
	case dataset.Texts:
		return Nouns{"document", "documents", "term", "terms", "topic", "topics"}
	case dataset.Network:
		return Nouns{"node", "nodes", "node", "nodes", "community", "communities"}
	default:
		return Nouns{"row", "rows", "column", "columns", "topic", "topics"}
	}
}

// WithNotes returns a model that keeps remarks on how its data was read and its
// settings were chosen, such as those of a dataset.Matrix and a Plan, so that they
// are saved with it. The warnings go before the model's own.
func (m *Model) WithNotes(notes, warnings []string) *Model {
	out := *m
	out.notes, out.warnings = slices.Concat(m.notes, notes), slices.Concat(warnings, m.warnings)
	return &out
}

// Notes returns the remarks given to WithNotes.
func (m *Model) Notes() []string { return m.notes }

// WithCommand returns a model that keeps the command line that fitted it, so that it is saved with it.
func (m *Model) WithCommand(command string) *Model {
	out := *m
	out.command = command
	return &out
}

// Command returns what was given to WithCommand, for this model or the one whose Transform it is.
func (m *Model) Command() string { return m.command }

// termsInName is how many terms name a topic that has been given no name.
const termsInName = 3

// TopicNames returns each topic's name: the one given by a Guide or WithNames,
// otherwise its three heaviest terms, or "(empty)" if it has none.
func (m *Model) TopicNames() []string {
	names := make([]string, m.Rank())
	for t, columns := range m.leadingColumns() {
		switch {
		case m.names[t] != "":
			names[t] = m.names[t]
		case len(columns) == 0:
			names[t] = "(empty)"
		default:
			names[t] = m.joinTerms(columns[:min(termsInName, len(columns))])
		}
	}
	return names
}

func (m *Model) joinTerms(columns []int) string {
	terms := make([]string, len(columns))
	for r, j := range columns {
		terms[r] = m.labels.Terms[j]
	}
	return strings.Join(terms, ", ")
}
