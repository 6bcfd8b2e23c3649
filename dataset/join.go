package dataset

import (
	"errors"
	"slices"

	"github.com/nmfkit/nmfkit/internal/sparse"
)

// Append returns the rows of m followed by those of more, which must have the
// same terms. The result keeps m's recipe, and the labels that both have.
func (m *Matrix) Append(more *Matrix) (*Matrix, error) {
	if !slices.Equal(m.labels.Terms, more.labels.Terms) {
		return nil, errors.New("the two matrices have different terms: put one on the other's with Recipe.Apply")
	}
	a, b := m.cells, more.cells
	out := *m
	out.cells = &sparse.Matrix[float64]{
		Rows: a.Rows + b.Rows, Cols: a.Cols,
		Start: slices.Concat(a.Start, b.Start[1:]), Index: slices.Concat(a.Index, b.Index), Value: slices.Concat(a.Value, b.Value),
	}
	for i := a.Rows + 1; i < len(out.cells.Start); i++ {
		out.cells.Start[i] += len(a.Index)
	}
	labels := &out.labels
	labels.IDs = slices.Concat(labels.IDs, more.labels.IDs)
	labels.Times, labels.Texts, labels.Metadata = concatBoth(labels.Times, more.labels.Times), concatBoth(labels.Texts, more.labels.Texts), nil
	for _, column := range m.labels.Metadata {
		if at := slices.IndexFunc(more.labels.Metadata, func(c Column) bool { return c.Name == column.Name }); at >= 0 {
			labels.Metadata = append(labels.Metadata, Column{column.Name, slices.Concat(column.Values, more.labels.Metadata[at].Values)})
		}
	}
	return &out, nil
}

// concatBoth joins two optional labels, or gives none if either is absent.
func concatBoth[E any](a, b []E) []E {
	if a == nil || b == nil {
		return nil
	}
	return slices.Concat(a, b)
}
