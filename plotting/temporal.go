package plotting

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/internal/top"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
	"github.com/nmfkit/nmfkit/plotting/internal/chart"
)

// timeHeat is a heatPanel with one column per step of a time axis.
func timeHeat(a *timeAxis, heat *chart.Heat, rows []string) chart.Panel {
	return heatPanel(heat, rows, a.label(), a.ticks)
}

// TermsOverTime draws how the terms of one topic of a temporal model change: a heatmap of those
// that lead it at some time, ordered from the earliest to the latest.
func TermsOverTime(m *nmf.Model, topic int) *Figure {
	return about(m, "terms-over-time-"+strconv.Itoa(topic), func(s subject) (*Figure, error) {
		const candidates = 8 // of each period
		leaders, err := m.TopTermsByPeriodData(candidates, topic)
		if err != nil {
			return nil, err
		}
		weight := func(column int) func(period int) float64 {
			return func(period int) float64 {
				if len(leaders[period]) == 0 {
					return math.NaN()
				}
				return m.PeriodH()[period].At(topic-1, column)
			}
		}
		a := columnAxis(m.Timeline())
		type row struct {
			label  string
			values []float64
			centre float64
		}
		var rows []row
		for _, column := range leadersOfEras(leaders) {
			values := a.mean(weight(column))
			rows = append(rows, row{m.Labels().Terms[column], values, centreOf(values)})
		}
		slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.centre, b.centre) })
		labels, values := make([]string, len(rows)), make([][]float64, len(rows))
		for i, r := range rows {
			labels[i], values[i] = r.label, r.values
		}
		note := "Those that lead it at some time, from earliest to latest."
		if len(values) > 0 && slices.ContainsFunc(values[0], math.IsNaN) {
			note += " Periods in which it is absent are blank."
		}
		_, heaviest := chart.Span(values...)
		scale := chart.Scale{Max: heaviest}
		panel := timeHeat(a, chart.NewHeat(labels, a.names, values, scale, cells(values, twoDecimals)), labels)
		panel.X.Min, panel.X.Max = -0.5, float64(len(a.x))-0.5 // even if the topic is empty
		return &Figure{
			Title:  fmt.Sprintf("How the %s of %s %d change", s.Columns, s.Topic, topic),
			Note:   note + a.note(),
			layout: chart.Layout{Panels: []chart.Panel{panel}, ColorBar: scale.ColorBar("Weight")},
		}, nil
	})
}

// leadersOfEras cuts time into a dozen eras, and takes from each in turn its heaviest term that is not yet taken.
func leadersOfEras(periods [][]nmf.Term) []int {
	const eras, most = 12, 24
	periods = slices.DeleteFunc(slices.Clone(periods), func(terms []nmf.Term) bool { return len(terms) == 0 })
	var rankings [][]int
	for era := range eras {
		var (
			columns []int
			totals  []float64
		)
		places := map[int]int{}
		for _, term := range slices.Concat(periods[era*len(periods)/eras : (era+1)*len(periods)/eras]...) {
			if _, seen := places[term.Column]; !seen {
				places[term.Column], columns, totals = len(columns), append(columns, term.Column), append(totals, 0)
			}
			totals[places[term.Column]] += term.Weight
		}
		ranking := top.Indices(totals, most)
		for i, place := range ranking {
			ranking[i] = columns[place]
		}
		rankings = append(rankings, ranking)
	}
	var taken []int
	for range most {
		for _, ranking := range rankings {
			if at := slices.IndexFunc(ranking, func(column int) bool { return !slices.Contains(taken, column) }); at >= 0 && len(taken) < most {
				taken = append(taken, ranking[at])
			}
		}
	}
	return taken
}

// centreOf returns where along a row its weight lies, with peaks counting most.
func centreOf(values []float64) float64 {
	var moment, mass float64
	for i, v := range values {
		if v > 0 {
			moment, mass = moment+float64(i)*v*v, mass+v*v
		}
	}
	return moment / mass
}

// TermTrajectories draws the weight of each term in one topic of a temporal model over time, in a small panel of
// its own. With no terms given, it draws the three that rise most and the three that fall most.
func TermTrajectories(m *nmf.Model, topic int, terms ...string) *Figure {
	return about(m, "term-trajectories-"+strconv.Itoa(topic), func(s subject) (*Figure, error) {
		if len(terms) == 0 {
			rising, falling, err := m.ChangingTermsData(3, topic)
			if err != nil {
				return nil, err
			}
			for _, trend := range slices.Concat(rising, falling) {
				terms = append(terms, trend.Name)
			}
		}
		if len(terms) == 0 {
			return nil, fmt.Errorf("no %s of %s %d rises or falls: name the ones to draw", s.Column, s.Topic, topic)
		}
		f := &Figure{Title: fmt.Sprintf("%s of %s %d over time", spell.Capital(s.Columns), s.Topic, topic)}
		var a *timeAxis
		for _, term := range terms {
			weights, err := m.TermTrajectoriesData(topic, term)
			if err != nil {
				return nil, err
			}
			if a == nil {
				a = lineAxis(m.Timeline(), mostColumns)
			}
			line := chart.Line{X: a.x, Y: a.meanOf(weights), Color: TopicColor(topic), Filled: true}
			p := a.plot("", chart.Numbers{}, line, chart.NewReadout(a.x, a.names).Add(term, line.Color, func(i int) string { return twoDigits(line.Y[i]) }))
			p.Title.Text, p.X.Label.Text = term, ""
			f.layout.Panels = append(f.layout.Panels, chart.Panel{Plot: p, Height: 70})
		}
		shareAxis(f.layout.Panels, yAxis)
		f.Note = "Weight in the " + s.Topic + ", on one scale." + a.note()
		f.layout.PanelWidth, f.layout.XLabel, f.layout.YLabel = 135, a.label(), "Weight"
		return f, nil
	})
}

// Drift draws how far the topics of a temporal model move from one period to the next, on average and one by one. Peaks are change points.
func Drift(m *nmf.Model) *Figure {
	return about(m, "drift", func(s subject) (*Figure, error) {
		drift, err := m.DriftData()
		if err != nil {
			return nil, err
		}
		if drift.Peak < 0 {
			return nil, fmt.Errorf("the %s do not drift: that takes two periods with data (--period) and less than total smoothing (--smoothing)", s.Topics)
		}
		a := columnAxis(m.Timeline())
		line := chart.Line{X: a.x, Y: a.meanOf(drift.Mean), Color: canvas.Text, Dots: len(a.x) <= 40}
		readout := chart.NewReadout(a.x, a.names).Add("Mean drift", line.Color, func(i int) string { return twoDigits(line.Y[i]) })
		mean := a.plot("", chart.Numbers{}, chart.Upright{X: a.x[drift.Peak/a.merged]}, line, readout)
		mean.Title.Text, mean.Title.TextStyle = "Mean drift", mean.Legend.TextStyle

		values := make([][]float64, m.Rank())
		for j := range values {
			values[j] = a.meanOf(drift.Topics[j])
		}
		_, greatest := chart.Span(values...)
		scale := chart.Scale{Max: greatest}
		each := timeHeat(a, chart.NewHeat(s.labels(), a.names, values, scale, cells(values, twoDigits)), s.labels())
		each.X.Label.Text = ""
		gaps := ""
		if slices.Contains(m.Timeline().Counts, 0) {
			gaps = " Change across a gap counts for less."
		}
		layout := chart.Layout{Panels: []chart.Panel{{Plot: mean, Height: 80}}}
		if m.Rank() > 1 {
			layout.Panels, layout.ColorBar = slices.Insert(layout.Panels, 0, each), scale.ColorBar("Drift")
		}
		return &Figure{
			Title: "When the " + s.Topics + " changed",
			Note: fmt.Sprintf("Drift is 0 if a %s’s %s are as in the period before, and 1 if all are new. The dashed line marks the sharpest change (%s).%s",
				s.Topic, s.Columns, m.Timeline().Names[drift.Peak], gaps+a.note()),
			layout: layout,
		}, nil
	})
}
