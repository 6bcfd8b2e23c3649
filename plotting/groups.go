package plotting

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/internal/top"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting/internal/chart"
)

// SharesByGroup draws the topics' shares in each group of a metadata column, as bars with
// 95% intervals. If there are more than twelve groups and no topics are given, it
// draws a heatmap instead. Only the 60 largest groups are shown.
func SharesByGroup(m *nmf.Model, column string, topics ...int) *Figure {
	const mostBars = 12
	return about(m, "shares-by-group", func(s subject) (*Figure, error) {
		chosen, err := s.chosen(topics...)
		if err != nil {
			return nil, err
		}
		b, err := m.SharesByGroupData(column)
		if err != nil {
			return nil, err
		}
		groups := largest(b.Counts, 2*usualRows)
		f := &Figure{Title: spell.Capital(s.Topics) + " by " + b.By, Note: fmt.Sprintf("Each %s’s share of the group.", s.Topic) + s.sampleNote()}
		if len(groups) < len(b.Names) {
			f.Note += fmt.Sprintf(" These are the %d largest of %s groups.", len(groups), spell.Int(len(b.Names)))
		}
		if len(groups) > mostBars && len(topics) == 0 {
			f.layout = s.groupHeatmap(b, groups)
			return f, nil
		}
		f.Note += " Lines show 95% bootstrap intervals."
		f.layout = chart.Layout{PanelWidth: 190, XLabel: "Share"}
		for _, topic := range chosen {
			f.layout.Panels = append(f.layout.Panels, s.groupBars(b, groups, topic))
		}
		shareAxis(f.layout.Panels, xAxis)
		return f, nil
	})
}

// largest returns the positions of the n largest counts, in their own order.
func largest(counts []int, n int) []int {
	sizes := make([]float64, len(counts))
	for i, count := range counts {
		sizes[i] = float64(count)
	}
	kept := top.Indices(sizes, n)
	slices.Sort(kept)
	return kept
}

func (s subject) groupBars(b *nmf.Breakdown, groups []int, topic int) chart.Panel {
	labels, bars := make([]string, len(groups)), make(chart.Bars, len(groups))
	for i, g := range groups {
		bar := chart.Bar{Value: b.Share[topic-1][g], Low: b.Low[topic-1][g], High: b.High[topic-1][g], Color: TopicColor(topic)}
		bar.Tip = fmt.Sprintf("%s: %s, from %s", b.Names[g], withInterval(bar.Value, bar.Low, bar.High), spell.Count(b.Counts[g], s.Row, s.Rows))
		labels[i], bars[i] = b.Names[g], bar
	}
	return s.topicPanel(barPanel(labels, bars, "", percent), topic)
}

func (s subject) groupHeatmap(b *nmf.Breakdown, groups []int) chart.Layout {
	shares := mat.NewDense(len(groups), s.Rank(), nil)
	for i, g := range groups {
		for j := range s.Rank() {
			shares.Set(i, j, b.Share[j][g])
		}
	}
	var (
		labels []string
		values [][]float64
	)
	order := byMainTopic(shares)
	for _, i := range order {
		labels, values = append(labels, b.Names[groups[i]]), append(values, shares.RawRowView(i))
	}
	_, greatest := chart.Span(values...)
	scale := chart.Scale{Max: greatest, Percent: true}
	heat := chart.NewHeat(labels, s.labels(), values, scale, func(i, j int) string {
		g := groups[order[i]]
		return withInterval(b.Share[j][g], b.Low[j][g], b.High[j][g])
	})
	all, _ := s.chosen()
	return chart.Layout{Panels: []chart.Panel{s.topicColumns(heat, labels)}, ColorBar: scale.ColorBar("Share"), Legend: s.legend(all)}
}

// Comparison draws the similarity of every topic of a to every topic of b. The rows,
// which are b's, are ordered so that matched topics lie on the diagonal.
func Comparison(a, b *nmf.Model) *Figure {
	return about(a, "comparison", func(s subject) (*Figure, error) {
		if b == nil || b.Rank() == 0 {
			return nil, errNoModel
		}
		c, err := nmf.Compare(a, b)
		if err != nil {
			return nil, err
		}
		other := subject{b, b.Nouns(), b.TopicNames()}
		var order []int
		for _, match := range c.Matches {
			order = append(order, match.B)
		}
		for topic := 1; topic <= b.Rank(); topic++ {
			if !slices.Contains(order, topic) {
				order = append(order, topic)
			}
		}
		labels, values := make([]string, len(order)), make([][]float64, len(order))
		for i, topic := range order {
			labels[i], values[i] = other.label(topic), mat.Col(nil, topic-1, c.Similarity)
		}
		scale := chart.Scale{Max: 1}
		heat := chart.NewHeat(labels, s.labels(), values, scale, cells(values, twoDecimals))
		panel := s.topicColumns(heat, labels)
		panel.X.Label.Text, panel.Y.Label.Text = "First model", "Second model"
		all, _ := s.chosen()
		return &Figure{
			Title:  "Two models compared",
			Note:   fmt.Sprintf("Matched %s lie on the diagonal. A similarity of 1 means the same %s in the same proportions.", s.Topics, s.Columns),
			layout: chart.Layout{Panels: []chart.Panel{panel}, ColorBar: scale.ColorBar("Cosine similarity"), Legend: s.legend(all)},
		}, nil
	})
}
