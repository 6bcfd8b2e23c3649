package nmf

import (
	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/nmfkit/nmfkit/internal/frame"
)

// TopTermsByPeriod returns one row for each of the given topics (by default all) and
// each period that has it, with the columns topic, name, period, share and terms: its
// n heaviest. See TopTermsByPeriodData.
func (m *Model) TopTermsByPeriod(n int, topics ...int) (dataframe.DataFrame, error) {
	if err := m.needTemporal(topics...); err != nil {
		return dataframe.DataFrame{}, err
	}
	var (
		rows   periodRows
		shares []float64
		lists  [][]int
	)
	for _, topic := range m.orAll(topics) {
		terms, _ := m.TopTermsByPeriodData(n, topic)
		for _, t := range m.periodsWith(topic - 1) {
			var columns []int
			for _, term := range terms[t] {
				columns = append(columns, term.Column)
			}
			rows.add(topic, t)
			shares, lists = append(shares, m.presence()[t][topic-1]), append(lists, columns)
		}
	}
	return m.periodTable(rows, frame.Floats("share", shares), frame.Of("terms", lists, m.joinTerms)), nil
}

// TermTrajectories returns one row for each of the given terms (by default the topic's five heaviest)
// and each period, with the columns topic, name, period, term and weight. See TermTrajectoriesData.
func (m *Model) TermTrajectories(topic int, terms ...string) (dataframe.DataFrame, error) {
	if err := m.needTemporal(topic); err != nil {
		return dataframe.DataFrame{}, err
	}
	if leading := m.leadingColumns()[topic-1]; len(terms) == 0 {
		for _, j := range leading[:min(5, len(leading))] {
			terms = append(terms, m.labels.Terms[j])
		}
	}
	var (
		rows    periodRows
		names   []string
		weights []float64
	)
	for _, term := range terms {
		trajectory, err := m.TermTrajectoriesData(topic, term)
		if err != nil {
			return dataframe.DataFrame{}, err
		}
		for t, weight := range trajectory {
			rows.add(topic, t)
			names, weights = append(names, term), append(weights, weight)
		}
	}
	return m.periodTable(rows, frame.Strings("term", names), frame.Floats("weight", weights)), nil
}

// ChangingTerms returns up to n rising and n falling terms for each of the given
// topics (by default all), with the columns topic, name, direction, term, early, late
// and change. See ChangingTermsData.
func (m *Model) ChangingTerms(n int, topics ...int) (dataframe.DataFrame, error) {
	if err := m.needTemporal(topics...); err != nil {
		return dataframe.DataFrame{}, err
	}
	var (
		owners []int
		trends []TermTrend
	)
	for _, topic := range m.orAll(topics) {
		rising, falling, _ := m.ChangingTermsData(n, topic)
		for _, trend := range append(rising, falling...) {
			owners, trends = append(owners, topic-1), append(trends, trend)
		}
	}
	return dataframe.New(append(m.topicColumns(owners),
		frame.Of("direction", trends, func(t TermTrend) string {
			if t.Late > t.Early {
				return "rising"
			}
			return "falling"
		}),
		frame.Of("term", trends, func(t TermTrend) string { return t.Name }),
		frame.Of("early", trends, func(t TermTrend) float64 { return t.Early }),
		frame.Of("late", trends, func(t TermTrend) float64 { return t.Late }),
		frame.Of("change", trends, func(t TermTrend) float64 { return t.Late - t.Early }),
	)...), nil
}

// Drift returns one row per period, with the columns period, count (of rows), mean, topic_1, topic_2 and so on. See Drift.
func (m *Model) Drift() (dataframe.DataFrame, error) {
	drift, err := m.DriftData()
	if err != nil {
		return dataframe.DataFrame{}, err
	}
	columns := []series.Series{frame.Strings("period", m.timeline.Names), frame.Ints("count", m.timeline.Counts), frame.Floats("mean", drift.Mean)}
	for topic, name := range m.topicHeaders() {
		columns = append(columns, frame.Floats(name, drift.Topics[topic]))
	}
	return dataframe.New(columns...), nil
}

// Communities returns one row for each node of a network and each period in which it has
// a community, with the columns node, period, community, name and strength. See Membership.
func (m *Model) Communities() (dataframe.DataFrame, error) {
	membership, err := m.CommunitiesData()
	if err != nil {
		return dataframe.DataFrame{}, err
	}
	var (
		rows      periodRows
		nodes     []string
		strengths []float64
	)
	for node, communities := range membership.Community {
		for t, community := range communities {
			if community > 0 {
				rows.add(community, t)
				nodes, strengths = append(nodes, membership.Nodes[node]), append(strengths, membership.Strength[node][t])
			}
		}
	}
	table := m.periodTable(rows, frame.Strings("node", nodes), frame.Floats("strength", strengths))
	return table.Rename("community", "topic").Select([]string{"node", "period", "community", "name", "strength"}), nil
}

// orAll returns the given topics or, if there are none, all of them, counted from 1.
func (m *Model) orAll(topics []int) []int {
	if len(topics) > 0 {
		return topics
	}
	return upTo(m.Rank() + 1)[1:]
}

// periodRows holds the topic and the period, both from 0, of each row of a table.
type periodRows struct{ topics, periods []int }

// add takes a topic counted from 1.
func (r *periodRows) add(topic, period int) {
	r.topics, r.periods = append(r.topics, topic-1), append(r.periods, period)
}

// periodTable returns the columns topic, name and period, and then the others.
func (m *Model) periodTable(rows periodRows, others ...series.Series) dataframe.DataFrame {
	periods := frame.Of("period", rows.periods, func(t int) string { return m.timeline.Names[t] })
	return dataframe.New(append(append(m.topicColumns(rows.topics), periods), others...)...)
}
