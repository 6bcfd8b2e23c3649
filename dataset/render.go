package dataset

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/nmfkit/nmfkit/internal/display"
	"github.com/nmfkit/nmfkit/internal/spell"
)

const (
	previewRows  = 5
	previewCells = 6
)

// String sums up the matrix in a line.
func (m *Matrix) String() string { return "Dataset: " + strings.Join(m.facts(), ", ") }

// SimpleRender shows the matrix in a notebook: its size, its first rows with
// their largest cells, and the choices made in reading it.
func (m *Matrix) SimpleRender() map[string]any {
	return display.Summary{Title: "Dataset", Facts: m.facts(), Table: m.preview(), Notes: m.Notes(), Warnings: m.Warnings()}.Render()
}

func (m *Matrix) facts() []string {
	rows, cols := m.Dims()
	var size string
	switch m.labels.Kind {
	case Texts:
		size = spell.Count(rows, "document", "documents") + " by " + spell.Count(cols, "term", "terms")
	case Network:
		size = spell.Count(rows, "row", "rows") + " by " + spell.Count(cols, "node", "nodes")
	default:
		size = spell.Count(rows, "row", "rows") + " by " + spell.Count(cols, "column", "columns")
	}
	facts := []string{size, spell.Count(m.NonZeros(), "non-zero", "non-zeros")}
	if missing := m.Missing(); missing > 0 {
		facts = append(facts, spell.Int(missing)+" missing")
	}
	if weighting := m.recipe.Weighting(); weighting != Unweighted {
		facts = append(facts, "weighting "+weighting.String())
	}
	return facts
}

func (m *Matrix) preview() dataframe.DataFrame {
	rows := make([]int, min(previewRows, m.cells.Rows))
	largest := make([]string, len(rows))
	for i := range rows {
		rows[i], largest[i] = i, m.largestCells(i)
	}
	labels := m.labels.Rows(rows)
	columns := []series.Series{series.New(labels.IDs, series.String, "id")}
	if labels.Times != nil {
		columns = append(columns, series.New(m.labels.TimeNames()[:len(rows)], series.String, "time"))
	}
	for _, column := range labels.Metadata {
		columns = append(columns, series.New(column.Values, series.String, column.Name))
	}
	return dataframe.New(append(columns, series.New(largest, series.String, "largest cells"))...)
}

// largestCells spells a row's largest cells, such as "war 3, peace 1".
func (m *Matrix) largestCells(row int) string {
	start, index, value := m.CSR()
	var positions []int
	for at := start[row]; at < start[row+1]; at++ {
		if value[at] > 0 { // not missing
			positions = append(positions, at)
		}
	}
	slices.SortStableFunc(positions, func(a, b int) int { return cmp.Compare(value[b], value[a]) })
	var cells []string
	for _, at := range positions[:min(previewCells, len(positions))] {
		number := strings.TrimSuffix(spell.Number(value[at], 2), ".0")
		cells = append(cells, m.labels.Terms[index[at]]+" "+number)
	}
	return strings.Join(cells, ", ")
}
