package plotting

import (
	"errors"
	"fmt"

	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
	"github.com/nmfkit/nmfkit/plotting/internal/chart"
)

func evaluated(m *nmf.Model, name string, build func(*nmf.Evaluation) *Figure) *Figure {
	return about(m, name, func(subject) (*Figure, error) {
		e := m.Evaluation()
		if e == nil {
			return nil, errors.New("only the logistic model predicts probabilities: fit that one (--model logistic, Options.Kind)")
		}
		return build(e), nil
	})
}

func binName(b nmf.Bin) string {
	return "Predicted " + spell.Fixed(100*b.Low, 0) + " to " + spell.Fixed(100*b.High, 0) + "%"
}

// Calibration draws, for a logistic model, how often cells are 1 against the probability that it gives them.
func Calibration(m *nmf.Model) *Figure {
	return evaluated(m, "calibration", func(e *nmf.Evaluation) *Figure {
		line := chart.Line{Color: canvas.Text, Dots: true}
		var (
			bins  []nmf.Bin
			names []string
		)
		for _, b := range e.Bins {
			if b.Cells() > 0 {
				line.X, line.Y, bins, names = append(line.X, b.Predicted), append(line.Y, b.Observed()), append(bins, b), append(names, binName(b))
			}
		}
		readout := chart.NewReadout(line.X, names).
			Add("Observed", line.Color, func(i int) string { return spell.Percent(line.Y[i]) }).
			Add("Cells", canvas.Rule, func(i int) string { return spell.Int(bins[i].Cells()) })
		p := chart.NewPlot("Predicted probability", "Cells that are 1")
		p.Add(chart.Grid{}, chart.Line{X: []float64{0, 1}, Y: []float64{0, 1}, Color: canvas.Rule, Dashed: true, Width: 1}, line, readout)
		p.X.Tick.Marker, p.Y.Tick.Marker = percent, percent
		return &Figure{
			Title:  "Calibration",
			Note:   "On the dashed line, probabilities mean what they say. These are the cells that the model was given.",
			layout: chart.Layout{Panels: []chart.Panel{mainPanel(p)}},
		}
	})
}

// Predictions draws observed against predicted for a logistic model: the
// probabilities that it gives to the cells that are 1, and to those that are 0.
func Predictions(m *nmf.Model) *Figure {
	return evaluated(m, "predictions", func(e *nmf.Evaluation) *Figure {
		panel := func(observed string, count func(nmf.Bin) float64) chart.Panel {
			columns := chart.Columns{Width: 0.85 / float64(len(e.Bins)), Color: canvas.Muted}
			var names []string
			for _, b := range e.Bins {
				columns.X, columns.Y, names = append(columns.X, (b.Low+b.High)/2), append(columns.Y, count(b)), append(names, binName(b))
			}
			total := simd.Sum(columns.Y)
			for i := range columns.Y {
				columns.Y[i] /= max(total, 1)
			}
			p := chart.NewPlot("", "")
			p.Title.Text = fmt.Sprintf("Observed %s (%s)", observed, spell.Count(int(total), "cell", "cells"))
			p.Add(chart.Grid{}, columns, chart.NewReadout(columns.X, names).Add("Of the "+observed+"s", columns.Color, func(i int) string { return spell.Percent(columns.Y[i]) }))
			p.X.Min, p.X.Max, p.X.Tick.Marker, p.Y.Tick.Marker = 0, 1, percent, percent
			chart.FromZero(&p.Y)
			return chart.Panel{Plot: p, Height: 68}
		}
		return &Figure{
			Title: "Observed against predicted",
			Note:  fmt.Sprintf("The less the two overlap, the better the model tells ones from zeros. The AUC is %s.", spell.Fixed(e.AUC, 3)),
			layout: chart.Layout{XLabel: "Predicted probability", YLabel: "Share of cells", Panels: []chart.Panel{
				panel("1", func(b nmf.Bin) float64 { return float64(b.Ones) }),
				panel("0", func(b nmf.Bin) float64 { return float64(b.Zeros) }),
			}},
		}
	})
}
