package plotting

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"

	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
	"github.com/nmfkit/nmfkit/plotting/internal/chart"
)

// Membership draws the community of each node of a network in each period of a temporal
// model, with nodes grouped by their usual one. Past 300 nodes it draws an even sample.
func Membership(m *nmf.Model) *Figure {
	const mostNodes = 300
	return about(m, "membership", func(s subject) (*Figure, error) {
		members, err := m.CommunitiesData()
		if err != nil {
			return nil, err
		}
		order := byCommunity(members)
		shown, labels := make([]int, min(len(order), mostNodes)), []string(nil)
		for i := range shown {
			shown[i] = order[i*len(order)/len(shown)]
			labels = append(labels, members.Nodes[shown[i]])
		}
		a, votes := columnAxis(m.Timeline()), make([]float64, m.Rank()+1)
		panel := timeHeat(a, chart.NewMosaic(labels, a.names, func(row, step int) (color.Color, string) {
			communities, strengths := members.Community[shown[row]], members.Strength[shown[row]]
			clear(votes)
			present := 0.0
			for period := step * a.merged; period < min(len(communities), (step+1)*a.merged); period++ {
				if communities[period] > 0 {
					votes[communities[period]] += strengths[period]
					present++
				}
			}
			if present == 0 {
				return nil, "–"
			}
			best := floats.MaxIdx(votes)
			strength := votes[best] / present
			return canvas.Fade(TopicColor(best), 0.25+0.75*strength), spell.Percent(strength) + " in " + strconv.Itoa(best)
		}), labels)
		if len(shown) > 2*usualRows {
			panel.Height = 360
			panel.Y.Label.Text, panel.Y.Tick.Marker = spell.Capital(s.Rows)+", by usual "+s.Topic, communityTicks(members, shown)
		}
		f := &Figure{
			Title: "Membership over time",
			Note:  fmt.Sprintf("Each row is a %s, coloured by its main %s: paler where it is divided, blank where it is absent.%s", s.Row, s.Topic, a.note()),
		}
		if len(shown) < len(order) {
			f.Note += fmt.Sprintf(" This is an even sample of %d of %s.", len(shown), spell.Count(len(order), s.Row, s.Rows))
		}
		all, _ := s.chosen()
		f.layout = chart.Layout{Panels: []chart.Panel{panel}, Legend: s.legend(all)}
		return f, nil
	})
}

// byCommunity orders nodes by their usual community, and within it from the most loyal to the least. Those in none come last.
func byCommunity(members *nmf.Membership) []int {
	order, loyalty := make([]int, len(members.Nodes)), make([]float64, len(members.Nodes))
	for node, communities := range members.Community {
		order[node] = node
		for period, community := range communities {
			if community == members.Overall[node] {
				loyalty[node] += members.Strength[node][period]
			}
		}
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(uint(members.Overall[a]-1), uint(members.Overall[b]-1)), cmp.Compare(loyalty[b], loyalty[a]), cmp.Compare(a, b))
	})
	return order
}

// communityTicks puts each community's number at the middle of its rows.
func communityTicks(members *nmf.Membership, shown []int) chart.Sets {
	var ticks []plot.Tick
	first := 0
	for i, node := range shown {
		if community := members.Overall[node]; i+1 == len(shown) || members.Overall[shown[i+1]] != community {
			if community > 0 {
				ticks = append(ticks, plot.Tick{Value: float64(first+i) / 2, Label: strconv.Itoa(community)})
			}
			first = i + 1
		}
	}
	return chart.Sets{ticks}
}
