package plotting

import (
	"fmt"
	"math"

	"gonum.org/v1/plot"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/plotting/internal/chart"
)

// The most steps on a time axis. Longer timelines are averaged over neighbouring periods.
const (
	mostPoints  = 300 // for a line or two on their own
	mostColumns = 120 // for heatmaps and small panels
	mostTangled = 60  // for many lines or layers together, which noise makes unreadable
)

// timeAxis places periods along X, in steps of one or more of them.
type timeAxis struct {
	timeline *dataset.Timeline
	merged   int       // periods per step
	x        []float64 // of each step
	names    []string  // of each step
	reach    float64   // half the width of a step
	ticks    chart.Sets
}

// lineAxis puts period t at x = t or, if the periods are uneven, in proportion to its time.
func lineAxis(t *dataset.Timeline, most int) *timeAxis {
	last := len(t.Starts) - 1
	if t.Period != dataset.Distinct || last == 0 {
		return newTimeAxis(t, most, func(period, _ int) float64 { return float64(period) })
	}
	since := func(period int) float64 { // time.Duration would overflow after 292 years
		return float64(t.Starts[period].Unix()-t.Starts[0].Unix()) + float64(t.Starts[period].Nanosecond()-t.Starts[0].Nanosecond())/1e9
	}
	return newTimeAxis(t, most, func(period, _ int) float64 { return since(period) / since(last) * float64(last) })
}

// columnAxis puts step i at x = i, as a heatmap needs.
func columnAxis(t *dataset.Timeline) *timeAxis {
	a := newTimeAxis(t, mostColumns, func(period, merged int) float64 { return (float64(period)+0.5)/float64(merged) - 0.5 })
	a.reach = 0.5
	return a
}

func newTimeAxis(t *dataset.Timeline, most int, position func(period, merged int) float64) *timeAxis {
	n := len(t.Names)
	a := &timeAxis{timeline: t, merged: (n + most - 1) / most}
	a.reach = float64(a.merged) / 2
	at := make([]float64, n)
	for period := range at {
		at[period] = position(period, a.merged)
	}
	for first := 0; first < n; first += a.merged {
		last, name := min(n, first+a.merged)-1, t.Names[first]
		if last > first {
			name += " to " + t.Names[last]
		}
		a.x, a.names = append(a.x, (at[first]+at[last])/2), append(a.names, name)
	}
	starts := t.Starts
	if t.Period == dataset.Distinct {
		starts = nil
	}
	a.ticks = chart.Dates(t.Names, starts, at)
	return a
}

// mean turns a value per period into one per step, weighting periods by their rows. A step without rows gets NaN.
func (a *timeAxis) mean(value func(period int) float64) []float64 {
	steps, rows := make([]float64, len(a.x)), make([]float64, len(a.x))
	for period, count := range a.timeline.Counts {
		if v := value(period); count > 0 && !math.IsNaN(v) {
			steps[period/a.merged] += v * float64(count)
			rows[period/a.merged] += float64(count)
		}
	}
	for i := range steps {
		steps[i] /= rows[i]
	}
	return steps
}

func (a *timeAxis) meanOf(values []float64) []float64 {
	return a.mean(func(period int) float64 { return values[period] })
}

// counts returns the rows in each step.
func (a *timeAxis) counts() []float64 {
	counts := make([]float64, len(a.x))
	for period, count := range a.timeline.Counts {
		counts[period/a.merged] += float64(count)
	}
	return counts
}

// note owns up to any averaging.
func (a *timeAxis) note() string {
	if a.merged == 1 {
		return ""
	}
	return fmt.Sprintf(" Periods are taken %d at a time.", a.merged)
}

// label names the axis after the length of its periods.
func (a *timeAxis) label() string {
	for period, label := range map[dataset.Period]string{
		dataset.Hour: "Hour", dataset.Day: "Day", dataset.Week: "Week", dataset.Month: "Month",
		dataset.Quarter: "Quarter", dataset.Year: "Year", dataset.Decade: "Decade",
	} {
		if a.timeline.Period == period {
			return label
		}
	}
	return "Period"
}

// plot starts a plot over time, with Y from zero.
func (a *timeAxis) plot(yLabel string, numbers chart.Numbers, plotters ...plot.Plotter) *plot.Plot {
	p := chart.NewPlot(a.label(), yLabel)
	p.Add(chart.Grid{})
	p.Add(plotters...)
	p.X.Min, p.X.Max = a.x[0]-a.reach, a.x[len(a.x)-1]+a.reach
	p.X.Tick.Marker, p.Y.Tick.Marker = a.ticks, numbers
	chart.FromZero(&p.Y)
	return p
}
