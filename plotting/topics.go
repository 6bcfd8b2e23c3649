package plotting

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting/internal/chart"
)

// subject is a model with the words that its figures use.
type subject struct {
	*nmf.Model
	nmf.Nouns
	names []string
}

var errNoModel = errors.New("there is no model to draw: fit or load one first")

// about makes a named figure of a model. If that fails, the figure carries the reason.
func about(m *nmf.Model, name string, build func(subject) (*Figure, error)) *Figure {
	if m == nil || m.Rank() == 0 {
		return failed(name, errNoModel)
	}
	f, err := build(subject{m, m.Nouns(), m.TopicNames()})
	if err != nil {
		return failed(name, err)
	}
	f.Name = name
	return f
}

// label names a topic, numbered from 1, where there is no badge to carry its number.
func (s subject) label(topic int) string { return strconv.Itoa(topic) + " · " + s.names[topic-1] }

func (s subject) labels() []string {
	labels := make([]string, s.Rank())
	for j := range labels {
		labels[j] = s.label(j + 1)
	}
	return labels
}

// sampleNote owns up, in figures of rows, to the sample that a streamed fit keeps.
func (s subject) sampleNote() string {
	if kept, _ := s.Dims(); s.Streamed() != nil && kept < s.Streamed().Rows {
		return fmt.Sprintf(" Drawn from a sample of %s of %s.", spell.Int(kept), spell.Count(s.Streamed().Rows, s.Row, s.Rows))
	}
	return ""
}

// chosen checks a list of topics, and takes an empty one to mean all.
func (s subject) chosen(topics ...int) ([]int, error) {
	for _, topic := range topics {
		if topic < 1 || topic > s.Rank() {
			return nil, fmt.Errorf("there is no %s %d: they are numbered from 1 to %d", s.Topic, topic, s.Rank())
		}
	}
	if len(topics) == 0 {
		for j := range s.Rank() {
			topics = append(topics, j+1)
		}
	}
	return topics, nil
}

func (s subject) legend(topics []int) []chart.Entry {
	entries := make([]chart.Entry, len(topics))
	for i, topic := range topics {
		entries[i] = chart.Entry{Topic: topic, Label: s.names[topic-1]}
	}
	return entries
}

// topicPanel heads a panel with a topic's badge and name.
func (s subject) topicPanel(panel chart.Panel, topic int) chart.Panel {
	panel.Title.Text, panel.Topic = s.names[topic-1], topic
	return panel
}

// rowsHeight gives rows the room that their labels need, within reason.
func rowsHeight(rows int) vg.Length { return vg.Length(min(max(rows, 2), 200)) * chart.RowHeight }

// barPanel sets bars against their labels.
func barPanel(labels []string, bars chart.Bars, axis string, numbers chart.Numbers) chart.Panel {
	p := chart.NewPlot(axis, "")
	p.Add(chart.Grid{Vertical: true}, bars)
	p.X.Tick.Marker = numbers
	chart.Pad(&p.X)
	chart.Rows(p, len(labels), chart.Names(labels))
	return chart.Panel{Plot: p, Height: rowsHeight(len(labels))}
}

// shareAxis gives the same axis of every panel the range of them all.
func shareAxis(panels []chart.Panel, axis func(*plot.Plot) *plot.Axis) {
	first := axis(panels[0].Plot)
	for _, p := range panels {
		first.Min, first.Max = min(first.Min, axis(p.Plot).Min), max(first.Max, axis(p.Plot).Max)
	}
	for _, p := range panels {
		axis(p.Plot).Min, axis(p.Plot).Max = first.Min, first.Max
	}
}

func xAxis(p *plot.Plot) *plot.Axis { return &p.X }
func yAxis(p *plot.Plot) *plot.Axis { return &p.Y }

// TopTerms draws each topic's n heaviest terms as bars; n = 0 means 8. With no topics given, it draws all.
func TopTerms(m *nmf.Model, n int, topics ...int) *Figure {
	return about(m, "top-terms", func(s subject) (*Figure, error) {
		topics, err := s.chosen(topics...)
		if err != nil {
			return nil, err
		}
		if n < 0 {
			return nil, fmt.Errorf("cannot draw %d %s: ask for at least 1", n, s.Columns)
		}
		ranked := m.ScoredTermsData(cmp.Or(n, 8), nmf.ByWeight())[0]
		layout := chart.Layout{PanelWidth: 140, XLabel: "Share of the " + s.Topic + "’s weight"}
		for _, topic := range topics {
			var (
				labels []string
				bars   chart.Bars
			)
			for _, term := range ranked[topic-1] {
				labels = append(labels, term.Name)
				bars = append(bars, chart.Bar{Value: term.Probability, Color: TopicColor(topic), Tip: term.Name + ": " + spell.Percent(term.Probability)})
			}
			layout.Panels = append(layout.Panels, s.topicPanel(barPanel(labels, bars, "", percent), topic))
		}
		return &Figure{Title: "Top " + s.Columns + " of each " + s.Topic, layout: layout}, nil
	})
}

func (s subject) topicBars(values []float64, write func(float64) string) chart.Bars {
	bars := make(chart.Bars, len(values))
	for j, v := range values {
		bars[j] = chart.Bar{Value: v, Color: TopicColor(j + 1), Topic: j + 1, Tip: s.label(j+1) + ": " + write(v)}
	}
	return bars
}

// Shares draws the size of each topic.
func Shares(m *nmf.Model) *Figure {
	return about(m, "shares", func(s subject) (*Figure, error) {
		panel := barPanel(s.labels(), s.topicBars(m.SharesData(), spell.Percent), "Share", percent)
		return &Figure{Title: "Size of each " + s.Topic, layout: chart.Layout{Panels: []chart.Panel{panel}}}, nil
	})
}

// Coherence draws how often each topic's top terms occur together, as NPMI.
func Coherence(m *nmf.Model) *Figure {
	return about(m, "coherence", func(s subject) (*Figure, error) {
		bars := s.topicBars(m.QualityData().NPMI, twoDecimals)
		return &Figure{
			Title:  "Coherence of each " + s.Topic,
			Note:   fmt.Sprintf("1 if its top %s always occur together, 0 if they meet by chance, below 0 if they avoid each other.", s.Columns),
			layout: chart.Layout{Panels: []chart.Panel{barPanel(s.labels(), bars, "NPMI", chart.Numbers{})}},
		}, nil
	})
}

// TopicMap draws the topics as bubbles, with alike ones close together.
func TopicMap(m *nmf.Model) *Figure {
	return about(m, "topic-map", func(s subject) (*Figure, error) {
		shares, tips := m.SharesData(), s.labels()
		for j := range tips {
			tips[j] += ": " + spell.Percent(shares[j])
		}
		p := chart.NewPlot("", "")
		chart.Hide(&p.X)
		chart.Hide(&p.Y)
		p.Add(chart.NewBubbles(shares, m.TopicSimilarity(), tips))
		all, _ := s.chosen()
		return &Figure{
			Title:  "Map of " + s.Topics,
			Note:   fmt.Sprintf("%s that share %s lie close, and a line joins each to its nearest. Area shows size.", spell.Capital(s.Topics), s.Columns),
			layout: chart.Layout{Panels: []chart.Panel{{Plot: p, Height: 320, Aspect: 1}}, Legend: s.legend(all)},
		}, nil
	})
}
