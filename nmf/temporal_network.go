package nmf

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver/temporal"
)

// Membership places the nodes of a dynamic network in communities. A node's
// tie to a community is the fitted weight of the edges that it sends and
// receives through that community.
type Membership struct {
	// Nodes lists the targets, in the order of the columns, and then the nodes that are only sources.
	Nodes []string
	// Community is indexed by node and period, and holds the community with the
	// strongest tie, from 1. It is 0 where the node has no edge, or none that the model fits.
	Community [][]int
	// Strength is that community's share of the node's ties in the period.
	Strength [][]float64
	// Overall is each node's community by its ties in all periods together.
	Overall []int
}

// CommunitiesData returns the communities of a temporal model of a network.
func (m *Model) CommunitiesData() (*Membership, error) {
	if err := m.needTemporal(); err != nil {
		return nil, err
	}
	if m.labels.Kind != dataset.Network {
		return nil, errors.New("the data is not a network, so it has no communities: read it as an edge list (--layout edges, dataset.FromEdges)")
	}
	return m.memo.membership.get(m.membership), nil
}

func (m *Model) membership() *Membership {
	k, periods := m.Rank(), len(m.periodH)
	nodes, nodeOf := m.nodes()
	rowsOf, receivesIn := make([][]int, len(nodes)), make([][]int, len(nodes))
	for i, node := range nodeOf {
		rowsOf[node] = append(rowsOf[node], i)
	}
	for t, receivers := range m.silentReceivers() {
		for _, node := range receivers {
			receivesIn[node] = append(receivesIn[node], t)
		}
	}
	senders, targets := temporal.Sizes(m.w, m.timeline.Index, periods), make([][]float64, periods)
	parallel.For(m.settings.Threads, periods, func(_, t int) { targets[t] = rowSums(m.periodH[t]) })

	b := &Membership{Nodes: nodes, Community: make([][]int, len(nodes)), Strength: make([][]float64, len(nodes)), Overall: make([]int, len(nodes))}
	parallel.Ranges(m.settings.Threads, len(nodes), 64, func(_, lo, hi int) {
		ties, overall, present := make([]float64, periods*k), make([]float64, k), make([]bool, periods)
		for node := lo; node < hi; node++ {
			for _, t := range receivesIn[node] {
				present[t] = true
			}
			for _, i := range rowsOf[node] {
				t := m.timeline.Index[i]
				for j, weight := range m.w.RawRowView(i) {
					ties[t*k+j] += weight * targets[t][j]
					present[t] = present[t] || weight > 0
				}
			}
			b.Community[node], b.Strength[node] = make([]int, periods), make([]float64, periods)
			for t := range periods {
				if !present[t] {
					continue
				}
				now := ties[t*k:][:k]
				for j := 0; j < k && node < len(m.labels.Terms); j++ {
					now[j] += senders[t][j] * m.periodH[t].At(j, node)
				}
				b.Community[node][t], b.Strength[node][t] = strongest(now)
				floats.Add(overall, now)
				clear(now)
			}
			b.Overall[node], _ = strongest(overall)
			clear(overall)
			clear(present)
		}
	})
	return b
}

func strongest(ties []float64) (community int, share float64) {
	total := simd.Sum(ties)
	if total == 0 {
		return 0, 0
	}
	j := floats.MaxIdx(ties)
	return j + 1, ties[j] / total
}

// nodes lists a network's nodes as Membership does, and gives the place in that list of each row's.
func (m *Model) nodes() (nodes []string, nodeOf []int) {
	nodes, nodeOf = slices.Clone(m.labels.Terms), make([]int, len(m.labels.IDs))
	places := make(map[string]int, len(nodes))
	for place, node := range nodes {
		places[node] = place
	}
	for i, id := range m.labels.IDs {
		if _, known := places[id]; !known {
			places[id], nodes = len(nodes), append(nodes, id)
		}
		nodeOf[i] = places[id]
	}
	return nodes, nodeOf
}

// silentReceivers lists, for each period of a network, the columns that receive an
// edge but have no weights as a row. The factors alone would not show that they were there.
func (m *Model) silentReceivers() [][]int32 {
	return m.memo.receivers.get(func() [][]int32 {
		if m.x == nil || m.timeline == nil || m.labels.Kind != dataset.Network {
			return nil
		}
		nodes, nodeOf := m.nodes()
		rowsIn := make([][]int, len(m.periodH))
		for i, t := range m.timeline.Index {
			rowsIn[t] = append(rowsIn[t], i)
		}
		x, receivers, seenUpTo := cellsOf(m.x), make([][]int32, len(rowsIn)), make([]int, len(nodes))
		for t, rows := range rowsIn {
			for _, i := range rows {
				if floats.Max(m.w.RawRowView(i)) > 0 {
					seenUpTo[nodeOf[i]] = t + 1
				}
			}
			for _, i := range rows {
				index, _ := x.Row(i)
				for _, node := range index {
					if seenUpTo[node] <= t {
						seenUpTo[node], receivers[t] = t+1, append(receivers[t], node)
					}
				}
			}
		}
		return receivers
	})
}

// receiversFit reports whether a loaded model's silentReceivers lie within its periods and columns.
func (m *Model) receiversFit() bool {
	receivers := m.silentReceivers()
	return len(receivers) <= len(m.timeline.Names) &&
		!slices.ContainsFunc(slices.Concat(receivers...), func(node int32) bool { return node < 0 || int(node) >= len(m.labels.Terms) })
}
