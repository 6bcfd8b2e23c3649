package plotting

import (
	"fmt"
	"math"
	"strconv"

	"gonum.org/v1/plot"

	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
	"github.com/nmfkit/nmfkit/plotting/internal/chart"
)

var percent = chart.Numbers{Percent: true}

// trajectories holds the shares of some topics over time.
type trajectories struct {
	subject
	*timeAxis
	topics []int
	lines  []chart.Line
}

func overTime(m *nmf.Model, name string, topics []int, steps int, build func(trajectories) *Figure) *Figure {
	return about(m, name, func(s subject) (*Figure, error) {
		topics, err := s.chosen(topics...)
		if err != nil {
			return nil, err
		}
		shares, err := m.SharesByPeriodData()
		if err != nil {
			return nil, err
		}
		t := trajectories{subject: s, timeAxis: lineAxis(shares.Timeline, steps), topics: topics}
		for _, topic := range topics {
			line := chart.Line{X: t.x, Y: t.meanOf(shares.Share[topic-1]), Color: TopicColor(topic), Topic: topic, Dots: len(t.x) <= 12}
			if t.merged == 1 { // the intervals of periods do not make one for their mean
				line.Low, line.High = shares.Low[topic-1], shares.High[topic-1]
			}
			t.lines = append(t.lines, line)
		}
		f := build(t)
		f.Note += t.note() + s.sampleNote()
		return f, nil
	})
}

func (t trajectories) bandNote() string {
	if t.merged > 1 {
		return ""
	}
	return " Shading shows 95% bootstrap intervals."
}

// readout lists the shares of the given lines, with the interval if there is only one, and the number of rows.
func (t trajectories) readout(lines ...chart.Line) *chart.Readout {
	counts := t.counts()
	r := chart.NewReadout(t.x, t.timeAxis.names)
	for _, line := range lines {
		r.Add(t.subject.label(line.Topic), line.Color, func(i int) string {
			if len(lines) > 1 || line.Low == nil {
				return spell.Percent(line.Y[i])
			}
			return withInterval(line.Y[i], line.Low[i], line.High[i])
		})
	}
	return r.Add(spell.Capital(t.Rows), canvas.Rule, func(i int) string { return spell.Int(int(counts[i])) })
}

func withInterval(share, low, high float64) string {
	if math.IsNaN(low + high) {
		return spell.Percent(share)
	}
	return spell.Percent(share) + " (" + spell.Percent(low) + " to " + spell.Percent(high) + ")"
}

// withCounts puts the number of rows in each period under a plot, so that thin periods are seen for what they are.
func (t trajectories) withCounts(p *plot.Plot) []chart.Panel {
	columns := chart.Columns{X: t.x, Y: t.counts(), Width: 1.6 * t.reach, Color: canvas.Rule}
	for i := 1; i < len(t.x); i++ {
		columns.Width = min(columns.Width, max(0.8*(t.x[i]-t.x[i-1]), float64(len(t.timeline.Names))/200))
	}
	counts := t.plot("", chart.Numbers{Whole: true}, columns, t.readout())
	counts.Title.Text, counts.Title.TextStyle = spell.Capital(t.Rows)+" in each period", counts.Legend.TextStyle
	if t.merged > 1 {
		counts.Title.Text = fmt.Sprintf("%s in each %d periods", spell.Capital(t.Rows), t.merged)
	}
	p.X.Label.Text = ""
	return []chart.Panel{{Plot: p, Height: 220, Aspect: 0.7}, {Plot: counts, Height: 30}}
}

// Trajectories draws the topics' shares over time as lines; with no topics
// given, all of them. Up to three get their intervals too. It needs dated documents.
func Trajectories(m *nmf.Model, topics ...int) *Figure {
	steps := mostTangled
	if len(topics) > 0 && len(topics) <= 3 {
		steps = mostPoints
	}
	return overTime(m, "trajectories", topics, steps, func(t trajectories) *Figure {
		f := &Figure{Title: spell.Capital(t.Topics) + " over time", Note: fmt.Sprintf("Each %s’s share of the period.", t.Topic)}
		if len(t.lines) <= 3 {
			f.Note += t.bandNote()
		}
		var plotters []plot.Plotter
		peaks := chart.Peaks{X: t.x, Topics: t.topics}
		for _, line := range t.lines {
			if len(t.lines) > 3 {
				line.Low, line.High = nil, nil
			}
			if len(t.lines)*len(t.x) > 400 {
				line.Width = 0.9
			}
			plotters, peaks.Lines = append(plotters, line), append(peaks.Lines, line.Y)
		}
		p := t.plot("Share", percent, append(plotters, peaks, t.readout(t.lines...))...)
		f.layout = chart.Layout{Panels: t.withCounts(p), Legend: t.legend(t.topics)}
		return f
	})
}

// StackedShares draws the topics' shares over time as layers that add up to the whole. It needs dated documents.
func StackedShares(m *nmf.Model) *Figure {
	return overTime(m, "stacked-shares", nil, mostTangled, func(t trajectories) *Figure {
		stack := chart.Stack{X: t.x, Reach: t.reach}
		for _, line := range t.lines {
			stack.Layers = append(stack.Layers, line.Y)
		}
		p := t.plot("Share", percent, stack, t.readout(t.lines...))
		p.Y.Max = 1
		return &Figure{
			Title:  "The mix of " + t.Topics + " over time",
			Note:   fmt.Sprintf("Each layer is one %s’s share of the period.", t.Topic),
			layout: chart.Layout{Panels: t.withCounts(p), Legend: t.legend(t.topics)},
		}
	})
}

// TrajectoryPanels draws each topic's share over time, with its intervals, in a
// small panel of its own; with no topics given, all of them. It needs dated documents.
func TrajectoryPanels(m *nmf.Model, topics ...int) *Figure {
	return overTime(m, "trajectory-panels", topics, mostColumns, func(t trajectories) *Figure {
		f := &Figure{Title: "Each " + t.Topic + " over time", Note: "Share of the period, on one scale." + t.bandNote()}
		f.layout = chart.Layout{PanelWidth: 135, XLabel: t.timeAxis.label(), YLabel: "Share"}
		if len(t.lines) > 12 {
			f.layout.PanelWidth = 110
		}
		for _, line := range t.lines {
			line.Dots, line.Filled = len(t.x) <= 6, line.Low == nil
			if len(t.x) > mostTangled {
				line.Width = 0.8
			}
			p := t.plot("", percent, line, t.readout(line))
			p.X.Label.Text = ""
			f.layout.Panels = append(f.layout.Panels, t.topicPanel(chart.Panel{Plot: p, Height: 62}, line.Topic))
		}
		shareAxis(f.layout.Panels, yAxis)
		return f
	})
}

// Trajectory draws one topic's share over time, with its intervals. It needs dated documents.
func Trajectory(m *nmf.Model, topic int) *Figure {
	return overTime(m, "trajectory-"+strconv.Itoa(topic), []int{topic}, mostPoints, func(t trajectories) *Figure {
		line := t.lines[0]
		line.Filled = line.Low == nil
		if len(t.x) > mostColumns {
			line.Width = 1
		}
		return &Figure{
			Title:  fmt.Sprintf("%s %d over time", spell.Capital(t.Topic), topic),
			Note:   "Its share of the period." + t.bandNote(),
			layout: chart.Layout{Panels: []chart.Panel{{Plot: t.plot("Share", percent, line, t.readout(line)), Height: 105}}},
		}
	})
}
