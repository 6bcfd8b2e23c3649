package nmf

import (
	"fmt"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/frame"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/top"
)

// Document is one row's part in one topic.
type Document struct {
	Row     int // of W, from 0
	ID      string
	Weight  float64 // its cell of W
	Share   float64 // of the row's weights
	Excerpt string  // of its text, if there is one: see StoredDocuments
}

// TopDocumentsData returns the n heaviest rows of each topic, indexed by topic
// and place. Rows of weight zero are left out.
func (m *Model) TopDocumentsData(n int) [][]Document {
	ranked := make([][]Document, m.Rank())
	heaviest := m.heaviestRows(n)
	parallel.For(m.settings.Threads, m.Rank(), func(_, t int) {
		for _, e := range heaviest[t].Best() {
			i := e.Index
			ranked[t] = append(ranked[t], Document{i, m.labels.IDs[i], e.Value, e.Value / simd.Sum(m.w.RawRowView(i)), m.excerpt(i)})
		}
	})
	return ranked
}

func (m *Model) heaviestRows(n int) []*top.List {
	lists := make([]*top.List, m.Rank())
	for t := range lists {
		lists[t] = top.New(n)
	}
	// Eight topics are one cache line of a row of W.
	parallel.Ranges(m.settings.Threads, m.Rank(), 8, func(_, lo, hi int) {
		lists := lists[lo:hi]
		for i := range m.labels.IDs {
			for t, weight := range m.w.RawRowView(i)[lo:hi] {
				if lists[t].Admits(weight) && weight > 0 {
					lists[t].Offer(top.Entry{Index: i, Value: weight})
				}
			}
		}
	})
	return lists
}

// SimilarDocuments returns the n rows whose topic weights have the highest
// cosine with those of the given id, with the columns id, similarity and, for
// texts, excerpt. Rows that share the id, as a node's do over time, count as
// one and are left out.
func (m *Model) SimilarDocuments(id string, n int) (dataframe.DataFrame, error) {
	own, err := m.RowsOf(id)
	if err != nil {
		return dataframe.DataFrame{}, err
	}
	query := make([]float64, m.Rank())
	for _, i := range own {
		floats.Add(query, m.w.RawRowView(i))
	}
	length := floats.Norm(query, 2)
	if length == 0 {
		return dataframe.DataFrame{}, fmt.Errorf("the row %q has no weight in any topic, so nothing resembles it", id)
	}
	floats.Scale(1/length, query)
	cosines := make([]float64, len(m.labels.IDs))
	parallel.Ranges(m.settings.Threads, len(cosines), 4096, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			row := m.w.RawRowView(i)
			if dot := floats.Dot(row, query); dot > 0 && m.labels.IDs[i] != id {
				cosines[i] = min(1, dot/floats.Norm(row, 2))
			}
		}
	})
	rows := top.Indices(cosines, n)
	columns := append(m.rowColumns(rows), frame.Of("similarity", rows, func(i int) float64 { return cosines[i] }))
	if m.hasExcerpts() {
		columns = append(columns, frame.Of("excerpt", rows, m.excerpt))
	}
	return dataframe.New(columns...), nil
}

// Reconstruct returns what the model fits to the given rows, counted from 0, in
// the units of the weighted data: one row of W H each, or for the logistic
// model the probabilities. Missing cells are predicted like any other.
func (m *Model) Reconstruct(rows ...int) (*mat.Dense, error) {
	documents, terms := m.Dims()
	if len(rows) == 0 {
		return nil, fmt.Errorf("no rows to reconstruct: give some, from 0 to %d", documents-1)
	}
	if err := m.checkRows(rows); err != nil {
		return nil, err
	}
	fitted := mat.NewDense(len(rows), terms, nil)
	parallel.For(m.settings.Threads, len(rows), func(_, r int) {
		row := fitted.RawRowView(r)
		addTopics(row, m.w.RawRowView(rows[r]), m.topicsOf(rows[r]))
		if m.Kind() == Logistic {
			for j, z := range row {
				row[j] = simd.Sigmoid(z + m.interceptOf(j))
			}
		}
	})
	return fitted, nil
}

func (m *Model) checkRows(rows []int) error {
	for _, i := range rows {
		if documents, _ := m.Dims(); i < 0 || i >= documents {
			return fmt.Errorf("there is no row %d: rows count from 0 to %d", i, documents-1)
		}
	}
	return nil
}

// interceptOf returns the logistic model's c in column j.
func (m *Model) interceptOf(j int) float64 { return m.intercept[min(j, len(m.intercept)-1)] }
