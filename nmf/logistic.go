package nmf

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/solver"
	"github.com/nmfkit/nmfkit/internal/solver/logistic"
)

type logisticEngine struct {
	problem   logistic.Problem
	fitter    logistic.Fitter
	intercept []float64 // that goes with Options.Start or Options.WarmStart, or nil
}

func newLogisticEngine(x *dataset.Matrix, o *Options, largestRank int) (engine, error) {
	if err := checkBinary(x); err != nil {
		return nil, err
	}
	data := logistic.NewData(cellsOf(x), o.Threads)
	if err := o.settleLogistic(data); err != nil {
		return nil, err
	}
	e := &logisticEngine{problem: o.logisticProblem(data)}
	switch {
	case o.WarmStart != nil:
		e.intercept = o.WarmStart.interceptOn(x.Labels().Terms, e.problem.NullIntercept())
	case o.Start != nil && len(o.Start.Intercept) > 0:
		e.intercept = o.Start.Intercept
		if most := len(e.problem.NullIntercept()); len(e.intercept) != 1 && len(e.intercept) != most ||
			slices.ContainsFunc(e.intercept, func(c float64) bool { return !(math.Abs(c) <= 100) }) {
			return nil, fmt.Errorf("the starting intercept does not suit a model with %d: give that many, or one, between -100 and 100 (Options.Start.Intercept)", most)
		}
	}
	e.fitter = logistic.NewFitter(e.problem, largestRank, o.Threads)
	return e, nil
}

// interceptOn overwrites fresh, the intercepts of a new model of these terms, with those that m has for them.
func (m *Model) interceptOn(terms []string, fresh []float64) []float64 {
	if len(m.intercept) == 1 {
		return m.intercept
	}
	if len(fresh) == len(terms) && m.intercept != nil {
		for j, place := range placesIn(m.labels.Terms, terms) {
			if place >= 0 {
				fresh[j] = m.intercept[place]
			}
		}
	}
	return fresh
}

func (e *logisticEngine) fit(ctx context.Context, m *Model, start linalg.Start, c solver.Control) error {
	var intercept []float64
	if start.H != nil { // not a restart
		intercept = e.intercept
	}
	r, err := e.fitter.Fit(ctx, start, intercept, c)
	if err != nil {
		return err
	}
	m.w, m.h, m.intercept = r.W, r.H, r.Intercept
	data := e.problem.Data
	parts := []string{"fit"}
	if e.problem.Ridge > 0 {
		parts = append(parts, "penalty")
	}
	m.record(&r.Trace, data.Baseline(), parts...)
	m.recordMetric(r.Metric)
	if e.problem.Published && m.Explained() < 0 {
		cells := float64(data.Cells())
		m.warnings = append(m.warnings, fmt.Sprintf(
			"The published algorithm ended worse than a constant, with a log loss of %.3g per cell against %.3g: drop --as-published (LogisticOptions.AsPublished).",
			m.Objective()/cells, data.Baseline()/cells))
	}
	return nil
}

func (m *Model) recordMetric(values []float64) {
	if metric := m.settings.Logistic.Metric; metric != DefaultMetric {
		m.history.Metric = &Series{metric.String(), values}
	}
}

func (m *Model) weighLogistic(ctx context.Context) (err error) {
	if err := checkBinary(m.x); err != nil {
		return err
	}
	threads := m.settings.Threads
	p := m.settings.logisticProblem(m.tiles())
	if m.w, err = logistic.Weights(ctx, p.Data, m.logisticFactors(), p.Ridge, threads); err != nil {
		return err
	}
	loss, _, metric := p.Measure(ctx, m.logisticFactors(), threads)
	m.recordLoss(loss, p.Data.Baseline())
	m.recordMetric([]float64{metric})
	return ctx.Err()
}

func (m *Model) tiles() *logistic.Data { return logistic.NewData(cellsOf(m.x), m.settings.Threads) }

func (m *Model) logisticFactors() logistic.Factors {
	return logistic.Factors{W: m.w, H: m.h, Intercept: m.intercept}
}

// checkBinary refuses the first cell that is not 0, 1 or missing.
func checkBinary(x *dataset.Matrix) error {
	cells, labels := cellsOf(x), x.Labels()
	for i := range cells.Rows {
		index, value := cells.Row(i)
		for p, v := range value {
			if v != 1 && !math.IsNaN(v) {
				return fmt.Errorf("row %q, column %q is %v, but the logistic model needs 0, 1 or a missing cell: count any positive number as 1 with --weight binary (Matrix.Binary)",
					labels.IDs[i], labels.Terms[index[p]], v)
			}
		}
	}
	return nil
}
