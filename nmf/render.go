package nmf

import (
	"strings"

	"github.com/nmfkit/nmfkit/internal/display"
	"github.com/nmfkit/nmfkit/internal/spell"
)

// String sums up the fit in a line.
func (m *Model) String() string { return m.title() + ": " + strings.Join(m.facts(), ", ") }

// SimpleRender shows the topics in a notebook.
func (m *Model) SimpleRender() map[string]any {
	return display.Summary{Title: m.title(), Facts: m.facts(), Table: m.TopTerms(8), Warnings: m.warnings}.Render()
}

func (m *Model) title() string { return spell.Capital(m.Kind().String()) + " NMF" }

func (m *Model) facts() []string {
	nouns := m.Nouns()
	rows, columns := m.Dims()
	if nouns.Row == nouns.Column { // A network has a row for each node at each time.
		nouns.Row, nouns.Rows = "row", "rows"
	}
	facts := []string{
		spell.Count(m.Rank(), nouns.Topic, nouns.Topics),
		spell.Count(rows, nouns.Row, nouns.Rows) + " by " + spell.Count(columns, nouns.Column, nouns.Columns),
	}
	if all := m.Streamed(); all != nil && all.Rows > rows {
		facts[1] = spell.Int(all.Rows) + " " + nouns.Rows + " by " + spell.Count(columns, nouns.Column, nouns.Columns)
		facts = append(facts, "holds a sample of "+spell.Int(rows))
	}
	if m.timeline != nil {
		facts = append(facts, spell.Count(len(m.timeline.Names), "period", "periods"))
	}
	facts = append(facts, spell.Percent(m.Explained())+" of the loss explained")
	if m.coverage != nil { // Transform makes no iterations to speak of.
		return append(facts, m.coverage.String())
	}
	ending := "converged"
	if m.stop == IterationLimit {
		ending = "stopped"
	}
	return append(facts, ending+" after "+spell.Count(m.Iterations(), "iteration", "iterations"))
}
