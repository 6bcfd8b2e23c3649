package nmf

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/parallel"
)

// orderTopics sorts the topics by size, in everything that the model holds per topic.
func (m *Model) orderTopics() {
	sizes, order := m.SharesData(), make([]int, m.Rank())
	for topic := range order {
		order[topic] = topic
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	m.memo = new(memo)

	rows, _ := m.w.Dims()
	parallel.Ranges(m.settings.Threads, rows, 2048, func(_, lo, hi int) {
		old := make([]float64, len(order))
		for i := lo; i < hi; i++ {
			permute(m.w.RawRowView(i), old, order)
		}
	})
	topics := append([]*mat.Dense{m.h}, m.periodH...)
	parallel.For(m.settings.Threads, len(topics), func(_, t int) { topics[t].PermuteRows(slices.Clone(order), false) })
	permute(m.names, make([]string, len(order)), order)
	if m.stream != nil {
		m.stream.reorder(order)
	}
	if m.penalty.L1 != nil {
		permute(m.penalty.L1, make([]float64, len(order)), order)
		permute(m.penalty.Ridge, make([]float64, len(order)), order)
	}
}

// permute moves values[order[i]] to values[i].
func permute[E any](values, scratch []E, order []int) {
	copy(scratch, values)
	for i, from := range order {
		values[i] = scratch[from]
	}
}
