package plotting

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
	"github.com/nmfkit/nmfkit/plotting/internal/chart"
)

// Ranks draws held-out loss with its spread, stability and coherence against the rank, and marks the recommended one.
func Ranks(c *nmf.RankComparison) *Figure {
	if c == nil || len(c.Scores) == 0 {
		return failed("ranks", errors.New("there are no ranks to draw: compare some first (nmf.CompareRanks)"))
	}
	column := func(field func(nmf.RankScore) float64) []float64 {
		values := make([]float64, len(c.Scores))
		for i, score := range c.Scores {
			values[i] = field(score)
		}
		return values
	}
	x, names := column(func(s nmf.RankScore) float64 { return float64(s.K) }), []string(nil)
	for _, score := range c.Scores {
		names = append(names, "k = "+strconv.Itoa(score.K))
	}
	panel := func(title string, digits int, line chart.Line, more ...chart.Line) chart.Panel {
		line.X, line.Color, line.Width, line.Dots = x, canvas.Text, 1.2, len(x) <= 30
		p := chart.NewPlot("", "")
		p.Title.Text, p.X.Tick.Marker = title, chart.Numbers{Whole: true}
		p.Add(chart.Grid{})
		if c.Recommended > 0 {
			p.Add(chart.Upright{X: float64(c.Recommended)})
		}
		for _, other := range more {
			p.Add(other)
		}
		p.Add(line, chart.NewReadout(x, names).Add(title, line.Color, func(i int) string { return spell.Number(line.Y[i], digits) }))
		p.X.Min, p.X.Max = p.X.Min-0.6, p.X.Max+0.6
		chart.Pad(&p.Y)
		return chart.Panel{Plot: p, Height: 130}
	}
	loss := chart.Line{
		Y:    column(func(s nmf.RankScore) float64 { return s.HeldOut }),
		Low:  column(func(s nmf.RankScore) float64 { return s.HeldOut - s.Spread }),
		High: column(func(s nmf.RankScore) float64 { return s.HeldOut + s.Spread }),
	}
	f := &Figure{Name: "ranks", Title: "Evidence for the rank", Note: "Lower loss and higher scores are better. Shading shows one standard error."}
	// A baseline far above the curve would flatten it, and by then is no rival.
	var baseline []chart.Line
	if lo, hi := chart.Span(loss.Low, loss.High); c.Verdict == nmf.NoStructure || c.Baseline < hi+(hi-lo) {
		baseline = []chart.Line{{X: x, Y: slices.Repeat([]float64{c.Baseline}, len(x)), Color: canvas.Rule}}
		f.Note += " The grey line is the loss with no structure."
	}
	switch c.Verdict {
	case nmf.NoStructure:
		f.Note += " No rank shows structure."
	case nmf.NoClearRank:
		f.Note += fmt.Sprintf(" No rank is clearly best; the dashed line marks %d, a working choice.", c.Recommended)
	default:
		f.Note += fmt.Sprintf(" The dashed line marks the recommended rank, %d.", c.Recommended)
	}
	f.layout = chart.Layout{PanelWidth: 140, XLabel: "Rank (k)", Panels: []chart.Panel{
		panel("Held-out loss", 5, loss, baseline...),
		panel("Stability", 2, chart.Line{Y: column(func(s nmf.RankScore) float64 { return s.Stability })}),
		panel("Coherence (NPMI)", 2, chart.Line{Y: column(func(s nmf.RankScore) float64 { return s.Coherence })}),
	}}
	f.layout.Panels[1].Y.Min, f.layout.Panels[1].Y.Max = 0, 1.04
	return f
}

// Stability draws how well each topic recurs in refits on resampled documents.
// The model needs its Stability: see nmf.FitBestRank and Model.WithStability.
func Stability(m *nmf.Model) *Figure {
	return about(m, "stability", func(s subject) (*Figure, error) {
		if m.Stability() == nil {
			return nil, errors.New("the model's stability is unknown: measure it first (Model.MeasureStability, then WithStability)")
		}
		panel := barPanel(s.labels(), s.topicBars(m.Stability().Topics, twoDecimals), "Stability", chart.Numbers{})
		panel.X.Max = 1
		return &Figure{
			Title:  "Stability of each " + s.Topic,
			Note:   fmt.Sprintf("1 if it recurs exactly whenever the %s are resampled.", s.Rows),
			layout: chart.Layout{Panels: []chart.Panel{panel}},
		}, nil
	})
}
