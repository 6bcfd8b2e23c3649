package nmf

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-gota/gota/dataframe"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/bootstrap"
	"github.com/nmfkit/nmfkit/internal/display"
	"github.com/nmfkit/nmfkit/internal/frame"
	"github.com/nmfkit/nmfkit/internal/spell"
)

// MaxGroups is the most distinct values that a column may have for SharesByGroupData.
const MaxGroups = 10_000

// Breakdown holds the topics' shares within groups of rows. A topic's share of
// a group is its sum of W there over the group's sum of W.
type Breakdown struct {
	By     string   // the column, or "period"
	Names  []string // of the groups
	Counts []int    // rows in each group
	Topics []string // the model's TopicNames

	// Share is indexed by topic and group. It is NaN for a group with no weight.
	Share [][]float64
	// Low and High bound a 95% percentile interval from 1,000 resamples of each
	// group's rows, with the topics held fixed. They take rows as independent,
	// and are NaN for a group with fewer than two rows that have weight.
	Low, High [][]float64

	// Timeline and Trends, one per topic, are set only for periods.
	Timeline *dataset.Timeline
	Trends   []Trend
}

// WithPeriod returns a model whose SharesByPeriodData use the given period. That of a
// temporal model is fixed by its fit.
func (m *Model) WithPeriod(p dataset.Period) (*Model, error) {
	if m.timeline != nil && (p == m.timeline.Period || p == dataset.Period{}) {
		return m, nil
	}
	if m.timeline != nil {
		return nil, fmt.Errorf("the temporal model was fitted by %v: fit it again to change the period (--period, Options.Temporal.Period)", m.timeline.Period)
	}
	if _, err := m.labels.Timeline(p); err != nil {
		return nil, err
	}
	out := *m
	out.settings.Temporal.Period = p
	return &out, nil
}

// SharesByPeriodData returns the topics' shares over time, for any model of dated
// rows. The periods are those of a temporal model; for the others they follow
// Options.Temporal.Period or WithPeriod, and by default suit the dates.
func (m *Model) SharesByPeriodData() (*Breakdown, error) {
	return m.remembered(grouping{byPeriod: true, period: m.settings.Temporal.Period}, func() (*Breakdown, error) {
		timeline := m.timeline
		if timeline == nil {
			var err error
			if timeline, err = m.labels.Timeline(m.settings.Temporal.Period); err != nil {
				return nil, err
			}
		}
		b, groups := m.breakdown("period", timeline.Names, timeline.Index)
		b.Timeline, b.Trends = timeline, trends(b, groups)
		return b, nil
	})
}

// SharesByGroupData returns the topics' shares for each value of a metadata column,
// named in any letter case. Groups are in alphabetical order, or in numerical
// order if their names are numbers.
func (m *Model) SharesByGroupData(column string) (*Breakdown, error) {
	c, err := groupColumn(m.labels, column)
	if err != nil {
		return nil, err
	}
	return m.remembered(grouping{column: c.Name}, func() (*Breakdown, error) {
		names, index, err := groupsOf(c)
		if err != nil {
			return nil, err
		}
		b, _ := m.breakdown(c.Name, names, index)
		return b, nil
	})
}

// CheckGroups returns the error that SharesByGroupData would give for a model of
// data with these labels, so that a mistyped column need not wait for the fit.
func CheckGroups(labels dataset.Labels, column string) error {
	c, err := groupColumn(labels, column)
	if err == nil {
		_, _, err = groupsOf(c)
	}
	return err
}

// grouping identifies a Breakdown in the memo.
type grouping struct {
	byPeriod bool
	period   dataset.Period
	column   string
}

// remembered computes a breakdown once, for the many figures that draw it.
func (m *Model) remembered(by grouping, compute func() (*Breakdown, error)) (*Breakdown, error) {
	once, _ := m.memo.breakdowns.LoadOrStore(by, sync.OnceValues(compute))
	b, err := once.(func() (*Breakdown, error))()
	if err != nil {
		return nil, err
	}
	named := *b
	named.Topics = m.TopicNames()
	return &named, nil
}

func groupColumn(labels dataset.Labels, name string) (dataset.Column, error) {
	known := make([]string, len(labels.Metadata))
	for i, c := range labels.Metadata {
		known[i] = c.Name
	}
	if at := findName(known, name); at >= 0 {
		return labels.Metadata[at], nil
	}
	if len(labels.Metadata) == 0 {
		return dataset.Column{}, fmt.Errorf("cannot group by %q: the data has no metadata columns (--metadata and --labels-file add them)", name)
	}
	return dataset.Column{}, fmt.Errorf("cannot group by %q: the metadata columns are %s (--by)", name, spell.Quoted(known, len(known)))
}

// groupsOf returns a column's distinct values, in order, and the place among them of each row's.
func groupsOf(c dataset.Column) (names []string, index []int, err error) {
	nameOf := func(value string) string { return cmp.Or(strings.TrimSpace(value), "(blank)") }
	places := map[string]int{}
	for _, value := range c.Values {
		if places[nameOf(value)] = 0; len(places) > MaxGroups {
			return nil, nil, fmt.Errorf("the column %q has more than %d distinct values: group by another (--by)", c.Name, MaxGroups)
		}
	}
	names = slices.SortedFunc(maps.Keys(places), compareNames)
	for g, name := range names {
		places[name] = g
	}
	index = make([]int, len(c.Values))
	for i, value := range c.Values {
		index[i] = places[nameOf(value)]
	}
	return names, index, nil
}

// compareNames puts numbers first, by value, and then the rest alphabetically.
func compareNames(a, b string) int {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	switch {
	case errA == nil && errB == nil:
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
	case errA == nil:
		return -1
	case errB == nil:
		return 1
	}
	return cmp.Or(cmp.Compare(strings.ToLower(a), strings.ToLower(b)), cmp.Compare(a, b))
}

func (m *Model) breakdown(by string, names []string, index []int) (*Breakdown, []bootstrap.Group) {
	groups := bootstrap.Shares(m.w, index, len(names), m.settings.Seed, m.settings.Threads)
	b := &Breakdown{By: by, Names: names}
	for _, g := range groups {
		b.Counts = append(b.Counts, g.Rows)
	}
	for t := range m.Rank() {
		share, low, high := make([]float64, len(groups)), make([]float64, len(groups)), make([]float64, len(groups))
		for p, g := range groups {
			share[p], low[p], high[p] = g.Share[t], g.Low[t], g.High[t]
		}
		b.Share, b.Low, b.High = append(b.Share, share), append(b.Low, low), append(b.High, high)
	}
	return b, groups
}

// Table returns one row per group and topic. Its columns are the group, named
// as in By, then rows, topic, name, share, low and high. If By is itself one of
// those words, the first column is "group".
func (b *Breakdown) Table() dataframe.DataFrame {
	type cell struct{ group, topic int }
	var cells []cell
	for g := range b.Names {
		for t := range b.Topics {
			cells = append(cells, cell{g, t})
		}
	}
	by := b.By
	if slices.Contains([]string{"", "rows", "topic", "name", "share", "low", "high"}, by) {
		by = "group" // Gota would rename both columns.
	}
	return dataframe.New(
		frame.Of(by, cells, func(c cell) string { return b.Names[c.group] }),
		frame.Of("rows", cells, func(c cell) int { return b.Counts[c.group] }),
		frame.Of("topic", cells, func(c cell) int { return c.topic + 1 }),
		frame.Of("name", cells, func(c cell) string { return b.Topics[c.topic] }),
		frame.Of("share", cells, func(c cell) float64 { return b.Share[c.topic][c.group] }),
		frame.Of("low", cells, func(c cell) float64 { return b.Low[c.topic][c.group] }),
		frame.Of("high", cells, func(c cell) float64 { return b.High[c.topic][c.group] }),
	)
}

// SimpleRender shows the Table in a notebook.
func (b *Breakdown) SimpleRender() map[string]any {
	return display.Summary{Title: "Shares by " + b.By, Facts: []string{"with 95% bootstrap intervals"}, Table: b.Table()}.Render()
}
