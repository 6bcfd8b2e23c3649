package plotting

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting/internal/chart"
)

const (
	usualRows = 30  // labelled rows of a heatmap, unless there are more topics
	mostBands = 200 // unlabelled rows
)

// cells spells the values of a heatmap.
func cells(values [][]float64, write func(float64) string) func(row, column int) string {
	return func(row, column int) string { return write(values[row][column]) }
}

func twoDigits(v float64) string   { return spell.Number(v, 2) }
func twoDecimals(v float64) string { return spell.Fixed(v, 2) }

// heatPanel sets a heatmap against the labels of its rows.
func heatPanel(heat *chart.Heat, rows []string, xLabel string, columns chart.Sets) chart.Panel {
	p := chart.NewPlot(xLabel, "")
	p.Add(heat)
	chart.Rows(p, len(rows), chart.Names(rows))
	p.X.Width, p.X.Tick.Marker = 0, columns
	height := rowsHeight(len(rows))
	if len(rows) <= 16 {
		height *= 1.5 // room for values in the cells
	}
	return chart.Panel{Plot: p, Height: height}
}

// topicColumns is a heatPanel with one column per topic.
func (s subject) topicColumns(heat *chart.Heat, rows []string) chart.Panel {
	numbers := make([]string, s.Rank())
	for j := range numbers {
		numbers[j] = strconv.Itoa(j + 1)
	}
	panel := heatPanel(heat, rows, spell.Capital(s.Topic), chart.Names(numbers))
	panel.X.Tick.Length, panel.X.Padding = 0, chart.StripRoom
	panel.Add(chart.TopicStrip(s.Rank()))
	return panel
}

// TermHeatmap draws H with a row per term, grouped by the topic in which it weighs
// most. If there are too many terms to label, it shows the heaviest of each topic.
func TermHeatmap(m *nmf.Model) *Figure {
	return about(m, "term-heatmap", func(s subject) (*Figure, error) {
		terms := m.Labels().Terms
		shown := s.leadingTerms()
		labels, values := make([]string, len(shown)), make([][]float64, len(shown))
		for i, column := range shown {
			labels[i], values[i] = terms[column], mat.Col(nil, column, m.H())
		}
		note := fmt.Sprintf("Every %s, grouped by the %s in which it weighs most.", s.Column, s.Topic)
		if len(shown) < len(terms) {
			note = fmt.Sprintf("%d of %s %s: the heaviest of each %s.", len(shown), spell.Int(len(terms)), s.Columns, s.Topic)
		}
		if m.Kind() == nmf.Temporal {
			note += " Weights are means over the periods."
		}
		_, heaviest := chart.Span(values...)
		scale := chart.Scale{Max: heaviest}
		return &Figure{
			Title: spell.Capital(s.Columns) + " by " + s.Topic + " (H)",
			Note:  note,
			layout: chart.Layout{
				Panels:   []chart.Panel{s.topicColumns(chart.NewHeat(labels, s.labels(), values, scale, cells(values, twoDigits)), labels)},
				ColorBar: scale.ColorBar("Weight"),
			},
		}, nil
	})
}

// leadingTerms picks columns of H and orders them by their main topic, then by their weight in it.
func (s subject) leadingTerms() []int {
	var shown []int
	if _, terms := s.Dims(); terms <= 2*usualRows {
		for column := range terms {
			shown = append(shown, column)
		}
	} else {
		each := max(1, usualRows/s.Rank())
		for _, ranked := range s.ScoredTermsData(each+5, nmf.ByWeight())[0] {
			want := len(shown) + each
			for _, term := range ranked {
				if len(shown) < want && !slices.Contains(shown, term.Column) {
					shown = append(shown, term.Column)
				}
			}
		}
	}
	home := make(map[int]int, len(shown))
	for _, column := range shown {
		home[column] = floats.MaxIdx(mat.Col(nil, column, s.H()))
	}
	slices.SortStableFunc(shown, func(a, b int) int {
		return cmp.Or(cmp.Compare(home[a], home[b]), cmp.Compare(s.H().At(home[b], b), s.H().At(home[a], a)))
	})
	return shown
}

// DocumentHeatmap draws W, as shares of each document, with documents grouped by their main topic.
// Past 200 documents, each band is the mean of neighbouring ones. A lone topic's weights are drawn as they are.
func DocumentHeatmap(m *nmf.Model) *Figure {
	return about(m, "document-heatmap", func(s subject) (*Figure, error) {
		w := m.W()
		order, arranged := byMainTopic(w), "grouped by main "+s.Topic
		key, write, asShares := "Share of the "+s.Row, spell.Percent, m.Rank() > 1
		if !asShares {
			slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(w.At(b, 0), w.At(a, 0)), cmp.Compare(a, b)) })
			arranged, key, write = "heaviest first", "Weight", twoDigits
		}
		bands := min(len(order), mostBands)
		labels, values := make([]string, bands), make([][]float64, bands)
		parallel.For(0, bands, func(_, band int) {
			rows := order[band*len(order)/bands : (band+1)*len(order)/bands]
			labels[band], values[band] = m.Labels().IDs[rows[0]], meanRow(w, rows, asShares)
			if len(rows) > 1 {
				labels[band] = "Mean of " + spell.Count(len(rows), s.Row, s.Rows)
			}
		})
		note := spell.Count(len(order), s.Row, s.Rows) + ", " + arranged + "."
		if bands < len(order) {
			note += fmt.Sprintf(" Each of the %d bands is the mean of about %s.", bands, spell.Int((len(order)+bands/2)/bands))
		}
		if s.Labels().Kind == dataset.Network && m.Labels().Times != nil {
			note += " A node counts once in each period."
		}
		_, greatest := chart.Span(values...)
		scale := chart.Scale{Max: greatest, Percent: asShares}
		panel := s.topicColumns(chart.NewHeat(labels, s.labels(), values, scale, cells(values, write)), labels)
		if bands > 2*usualRows {
			panel.Height = rowsHeight(max(len(s.leadingTerms()), 24))
			countRows(panel.Plot, spell.Capital(s.Rows), len(order), bands)
		}
		return &Figure{
			Title:  spell.Capital(s.Rows) + " by " + s.Topic + " (W)",
			Note:   note + s.sampleNote(),
			layout: chart.Layout{Panels: []chart.Panel{panel}, ColorBar: scale.ColorBar(key)},
		}, nil
	})
}

func meanRow(w *mat.Dense, rows []int, asShares bool) []float64 {
	mean := make([]float64, w.RawMatrix().Cols)
	for _, row := range rows {
		weights, divisor := w.RawRowView(row), float64(len(rows))
		if asShares {
			divisor *= simd.Sum(weights)
		}
		if divisor > 0 {
			floats.AddScaled(mean, 1/divisor, weights)
		}
	}
	return mean
}

// countRows replaces the labels of a heatmap's bands with a running count of the rows behind them.
func countRows(p *plot.Plot, label string, rows, bands int) {
	ticks := chart.Numbers{Whole: true}.Ticks(0, float64(rows))
	for i, t := range ticks {
		ticks[i].Value = t.Value*float64(bands)/float64(rows) - 0.5
	}
	p.Y.Label.Text, p.Y.Tick.Marker, p.Y.Tick.Label.Color = label, chart.Sets{ticks}, p.X.Tick.Label.Color
}

// byMainTopic orders rows by their largest weight's topic, the purest first and empty rows last. It is a counting sort.
func byMainTopic(w *mat.Dense) []int {
	const grades = 256
	rows, k := w.Dims()
	keys := make([]int, rows)
	parallel.Ranges(0, rows, 4096, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			weights := w.RawRowView(i)
			keys[i] = k * grades
			if main := floats.MaxIdx(weights); weights[main] > 0 {
				keys[i] = main*grades + int((grades-1)*(1-weights[main]/simd.Sum(weights)))
			}
		}
	})
	next := make([]int, k*grades+2)
	for _, key := range keys {
		next[key+1]++
	}
	for key := 1; key < len(next); key++ {
		next[key] += next[key-1]
	}
	order := make([]int, rows)
	for i, key := range keys {
		order[next[key]] = i
		next[key]++
	}
	return order
}
