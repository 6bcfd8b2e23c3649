package dataset

import (
	"errors"
	"slices"
	"time"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/internal/same"
)

// Append returns the rows of m followed by those of more, which must have the
// same terms. The result keeps m's recipe, and the labels that all have.
func (m *Matrix) Append(more ...*Matrix) (*Matrix, error) {
	parts := append([]*Matrix{m}, more...)
	cells := make([]*assemble.Matrix, len(parts))
	for i, part := range parts {
		if !same.Slice(m.labels.Terms, part.labels.Terms) {
			return nil, errors.New("the matrices have different terms: put one on the other's with Recipe.Apply")
		}
		cells[i] = part.cells
	}
	out := *m
	out.cells = assemble.Stack(cells)
	labels := &out.labels
	labels.IDs = joined(parts, func(p *Matrix) []string { return p.labels.IDs })
	labels.Times = complete(joined(parts, func(p *Matrix) []time.Time { return p.labels.Times }), out.cells.Rows)
	labels.Texts = complete(joined(parts, func(p *Matrix) []string { return p.labels.Texts }), out.cells.Rows)
	labels.Metadata = nil
	for _, column := range m.labels.Metadata {
		values := joined(parts, func(p *Matrix) []string {
			if at := slices.IndexFunc(p.labels.Metadata, func(c Column) bool { return c.Name == column.Name }); at >= 0 {
				return p.labels.Metadata[at].Values
			}
			return nil
		})
		if len(values) == out.cells.Rows {
			labels.Metadata = append(labels.Metadata, Column{column.Name, values})
		}
	}
	return &out, nil
}

func joined[E any](parts []*Matrix, of func(*Matrix) []E) []E {
	pieces := make([][]E, len(parts))
	for i, part := range parts {
		pieces[i] = of(part)
	}
	return slices.Concat(pieces...)
}

// complete returns an optional label, or none if some rows lack it.
func complete[E any](values []E, rows int) []E {
	if len(values) < rows {
		return nil
	}
	return values
}
