package plotting

import (
	"fmt"
	"image/color"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"

	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
	"github.com/nmfkit/nmfkit/plotting/internal/chart"
)

// Loss draws the objective after each iteration. For one model it adds the
// objective's parts and, for a logistic one, the loss of a constant. The curves
// of several models are overlaid, and labelled by the settings in which they differ.
func Loss(models ...*nmf.Model) *Figure {
	if len(models) == 0 || slices.ContainsFunc(models, func(m *nmf.Model) bool { return m == nil || m.Iterations() == 0 }) {
		return failed("loss", errNoModel)
	}
	if len(models) > 1 {
		return losses(models)
	}
	f := &Figure{Name: "loss", Title: "Loss during the fit"}
	m := models[0]
	history := m.History()
	objective := curve{"Objective", history.Objective, canvas.Text, false}
	f.Note = "Converged after " + spell.Count(m.Iterations(), "iteration", "iterations") + "."
	if m.Stop() != nmf.Converged {
		f.Note = "Stopped at the limit of " + spell.Count(m.Iterations(), "iteration", "iterations") + "."
	}
	switch {
	case m.Kind() == nmf.Logistic:
		baseline := curve{"Constant baseline", slices.Repeat([]float64{history.Baseline}, m.Iterations()), canvas.Muted, true}
		f.layout = overlay(objective, curve{"Log loss alone", history.Parts[0].Values, canvas.Rule, false}, baseline)
	case len(history.Parts) > 1:
		curves := []curve{objective}
		for _, part := range history.Parts {
			curves = append(curves, curve{spell.Capital(part.Name), part.Values, canvas.Muted, false})
		}
		f.Note += " The objective is the sum of the other panels."
		f.layout = chart.Layout{PanelWidth: 105, XLabel: "Iteration", YLabel: "Loss"}
		for _, c := range curves {
			p := lossPlot(c)
			p.Title.Text, p.X.Label.Text, p.Y.Label.Text = c.name, "", ""
			f.layout.Panels = append(f.layout.Panels, chart.Panel{Plot: p, Height: 80})
		}
	default:
		f.layout.Panels = []chart.Panel{mainPanel(lossPlot(objective))}
	}
	return f
}

func losses(models []*nmf.Model) *Figure {
	first := models[0].Settings()
	unlike := slices.ContainsFunc(models, func(m *nmf.Model) bool { return m.Settings().Loss != first.Loss || m.Settings().Beta != first.Beta })
	var curves []curve
	for i, name := range differences(models) {
		history := models[i].History()
		values := slices.Clone(history.Objective)
		if unlike {
			floats.Scale(1/history.Baseline, values)
		}
		curves = append(curves, curve{name, values, chart.Color(i + 1), false})
	}
	f := &Figure{Name: "loss", Title: "Loss during each fit", layout: overlay(curves...)}
	if unlike {
		f.Note = "The losses are of different kinds, so each is divided by its value for a model without topics."
		f.Plot().Y.Label.Text = strings.Replace(f.Plot().Y.Label.Text, "Loss", "Loss over its baseline", 1)
	}
	return f
}

type curve struct {
	name   string
	values []float64 // one per iteration
	color  color.Color
	dashed bool
}

func overlay(curves ...curve) chart.Layout {
	layout := chart.Layout{Panels: []chart.Panel{mainPanel(lossPlot(curves...))}}
	for _, c := range curves {
		layout.Legend = append(layout.Legend, chart.Entry{Label: c.name, Color: c.color, Dashed: c.dashed})
	}
	return layout
}

func lossPlot(curves ...curve) *plot.Plot {
	var lengths []int
	for _, c := range curves {
		lengths = append(lengths, len(c.values))
	}
	x, names := iterations(lengths)
	p, readout := chart.NewPlot("Iteration", "Loss"), chart.NewReadout(x, names)
	p.Add(chart.Grid{})
	for _, c := range curves {
		var y []float64
		for _, iteration := range x {
			if int(iteration) <= len(c.values) {
				y = append(y, c.values[int(iteration)-1])
			}
		}
		p.Add(chart.Line{X: x[:len(y)], Y: y, Color: c.color, Dashed: c.dashed, Dots: len(x) <= 8})
		readout.Add(c.name, c.color, func(i int) string {
			if i >= len(y) {
				return "ended"
			}
			return spell.Number(y[i], 6)
		})
	}
	p.Add(readout)
	p.X.Min, p.X.Tick.Marker = 0, chart.Numbers{Whole: true}
	chart.Pad(&p.X)
	if lo, hi := p.Y.Min, p.Y.Max; lo > 0 && hi > 100*lo {
		p.Y.Scale, p.Y.Min, p.Y.Max, p.Y.Label.Text = plot.LogScale{}, lo/1.5, hi*1.5, "Loss (log scale)"
	} else {
		chart.Pad(&p.Y)
		p.Y.Min = max(p.Y.Min, min(lo, 0))
	}
	return p
}

// iterations picks those to draw: every early one, where the loss moves most, then ever fewer, and the last of each fit.
func iterations(lengths []int) (x []float64, names []string) {
	picked, last := slices.Clone(lengths), slices.Max(lengths)
	for i := 1; i < last; i += 1 + i/50 {
		picked = append(picked, i)
	}
	slices.Sort(picked)
	for _, i := range slices.Compact(picked) {
		x, names = append(x, float64(i)), append(names, "Iteration "+spell.Int(i))
	}
	return x, names
}

// differences names each model by the settings that are not the same in all of them.
func differences(models []*nmf.Model) []string {
	traits := make([][]string, len(models))
	for i, m := range models {
		o := m.Settings()
		traits[i] = []string{
			o.Kind.String(), "k = " + strconv.Itoa(o.Rank), o.Loss.String() + " loss", o.Solver.String() + " solver",
			o.Init.String() + " start", fmt.Sprint("seed ", o.Seed),
		}
	}
	names := make([]string, len(models))
	for i, own := range traits {
		var distinct []string
		for t, trait := range own {
			if slices.ContainsFunc(traits, func(other []string) bool { return other[t] != trait }) {
				distinct = append(distinct, trait)
			}
		}
		twin := slices.ContainsFunc(slices.Concat(traits[:i], traits[i+1:]), func(other []string) bool { return slices.Equal(other, own) })
		if twin {
			distinct = append(distinct, "fit "+strconv.Itoa(i+1))
		}
		names[i] = strings.Join(distinct, ", ")
	}
	return names
}
