package nmf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-gota/gota/dataframe"

	"github.com/nmfkit/nmfkit/internal/display"
	"github.com/nmfkit/nmfkit/internal/frame"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver/logistic"
	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/internal/top"
)

// Evaluation says how well a logistic model's probabilities match some observed cells.
type Evaluation struct {
	Cells int `json:"cells"`
	Ones  int `json:"ones"`
	// LogLoss is per cell, as is Baseline, that of the best constant for these cells.
	LogLoss  float64 `json:"log_loss"`
	Baseline float64 `json:"baseline"`
	// SquaredError is the mean of (X - P)^2, or Brier score.
	SquaredError float64 `json:"squared_error"`
	// AUC is the chance that a one has a higher probability than a zero. It is 0.5 if either is absent.
	AUC float64 `json:"auc"`
	// Bins cuts the probabilities from 0 to 1 into twenty equal parts.
	Bins []Bin `json:"bins"`
}

// Bin is the cells whose probability lies from Low to High.
type Bin struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Predicted is their mean probability, or zero if there are none.
	Predicted float64 `json:"predicted"`
	Ones      int     `json:"ones"`
	Zeros     int     `json:"zeros"`
}

// Cells returns the number of cells in the bin.
func (b Bin) Cells() int { return b.Ones + b.Zeros }

// Observed returns the share of ones in the bin, or zero if it is empty.
func (b Bin) Observed() float64 { return float64(b.Ones) / float64(max(b.Cells(), 1)) }

// Table returns one row per bin that has cells, with the columns low, high, cells, predicted and observed.
func (e *Evaluation) Table() dataframe.DataFrame {
	bins := slices.DeleteFunc(slices.Clone(e.Bins), func(b Bin) bool { return b.Cells() == 0 })
	return dataframe.New(
		frame.Of("low", bins, func(b Bin) float64 { return b.Low }),
		frame.Of("high", bins, func(b Bin) float64 { return b.High }),
		frame.Of("cells", bins, Bin.Cells),
		frame.Of("predicted", bins, func(b Bin) float64 { return b.Predicted }),
		frame.Of("observed", bins, Bin.Observed),
	)
}

func (e *Evaluation) String() string {
	return fmt.Sprintf("log loss %.3g against %.3g for a constant, AUC %.3f, on %s", e.LogLoss, e.Baseline, e.AUC, spell.Count(e.Cells, "cell", "cells"))
}

// SimpleRender shows the evaluation in a notebook.
func (e *Evaluation) SimpleRender() map[string]any {
	return display.Summary{Title: "Predicted against observed", Facts: []string{e.String()}, Table: e.Table()}.Render()
}

// Evaluation scores a logistic model on the observed cells of its data, and is nil
// for the other kinds. For the AUC and the bins, logits are rounded by up to 0.0006.
func (m *Model) Evaluation() *Evaluation {
	return m.memo.evaluation.get(func() *Evaluation {
		if m.Kind() != Logistic || m.x == nil {
			return nil
		}
		f, threads := m.logisticFactors(), m.settings.Threads
		p := logistic.Problem{Data: m.tiles(), Metric: logistic.Metric{Squared: true, Summed: true}}
		loss, _, squares := p.Measure(context.Background(), f, threads)
		return newEvaluation(logistic.Levels(p.Data, f, threads), loss, squares)
	})
}

func newEvaluation(levels []logistic.Level, loss, squares float64) *Evaluation {
	const bins = 20
	e := &Evaluation{AUC: logistic.AUC(levels), Bins: make([]Bin, bins)}
	for _, l := range levels {
		p := simd.Sigmoid(l.Logit)
		b := &e.Bins[min(int(p*bins), bins-1)]
		b.Predicted, b.Ones, b.Zeros = b.Predicted+p*float64(l.Cells()), b.Ones+l.Ones, b.Zeros+l.Zeros
		e.Cells, e.Ones = e.Cells+l.Cells(), e.Ones+l.Ones
	}
	for i := range e.Bins {
		b := &e.Bins[i]
		b.Low, b.High, b.Predicted = float64(i)/bins, float64(i+1)/bins, b.Predicted/float64(max(b.Cells(), 1))
	}
	cells := float64(max(e.Cells, 1))
	e.LogLoss, e.SquaredError, e.Baseline = loss/cells, squares/cells, logistic.Count{Ones: e.Ones, Zeros: e.Cells - e.Ones}.Baseline()/cells
	return e
}

// Cell is a place in the matrix, counted from 0.
type Cell struct{ Row, Column int }

// Probabilities returns a logistic model's probability of a one in each cell,
// missing ones included. For whole rows, see Reconstruct.
func (m *Model) Probabilities(cells ...Cell) ([]float64, error) {
	values, err := m.logits(cells)
	for i, logit := range values {
		values[i] = simd.Sigmoid(logit)
	}
	return values, err
}

// Evaluate scores a logistic model on cells whose true values, 0 or 1, are
// given. To test its predictions, mark those cells as missing before the fit.
func (m *Model) Evaluate(cells []Cell, values []float64) (*Evaluation, error) {
	if len(cells) == 0 || len(cells) != len(values) {
		return nil, fmt.Errorf("%d values for %d cells: give some cells, and one value for each", len(values), len(cells))
	}
	logits, err := m.logits(cells)
	if err != nil {
		return nil, err
	}
	var loss, squares float64
	levels := make([]logistic.Level, len(cells))
	for i, x := range values {
		if x != 0 && x != 1 {
			return nil, fmt.Errorf("the value for row %d, column %d is %v: give 0 or 1", cells[i].Row, cells[i].Column, x)
		}
		levels[i] = logistic.Level{Logit: logits[i], Count: logistic.Count{Ones: int(x), Zeros: 1 - int(x)}}
		residual := x - simd.Sigmoid(logits[i])
		loss, squares = loss+levels[i].Loss(logits[i]), squares+residual*residual
	}
	slices.SortFunc(levels, func(a, b logistic.Level) int { return cmp.Compare(a.Logit, b.Logit) })
	return newEvaluation(levels, loss, squares), nil
}

func (m *Model) checkIsLogistic() error {
	if m.Kind() != Logistic {
		return fmt.Errorf("a %v model has no probabilities: fit with --model logistic (Options.Kind)", m.Kind())
	}
	return nil
}

func (m *Model) logits(cells []Cell) ([]float64, error) {
	if err := m.checkIsLogistic(); err != nil {
		return nil, err
	}
	rows, cols := m.Dims()
	logits := make([]float64, len(cells))
	for i, c := range cells {
		if c.Row < 0 || c.Row >= rows || c.Column < 0 || c.Column >= cols {
			return nil, fmt.Errorf("there is no cell in row %d, column %d: rows count from 0 to %d, and columns to %d", c.Row, c.Column, rows-1, cols-1)
		}
		for t, weight := range m.w.RawRowView(c.Row) {
			logits[i] += weight * m.h.At(t, c.Column)
		}
		logits[i] += m.interceptOf(c.Column)
	}
	return logits, nil
}

// LikeliestAbsent returns, for each of the given rows (counted from 0; none
// means all), the n columns that are zero or missing there and have the highest
// probability under a logistic model. The table has the columns id, rank, term,
// probability and cell, which is "zero" or "missing".
func (m *Model) LikeliestAbsent(n int, rows ...int) (dataframe.DataFrame, error) {
	if len(rows) == 0 {
		rows = upTo(len(m.labels.IDs))
	}
	switch err := cmp.Or(m.checkIsLogistic(), m.checkRows(rows)); {
	case err != nil:
		return dataframe.DataFrame{}, err
	case m.x == nil:
		return dataframe.DataFrame{}, errors.New("a saved model does not know which cells are absent: pass the rows through Transform first")
	case n < 1:
		return dataframe.DataFrame{}, fmt.Errorf("%d items per row: ask for at least 1", n)
	}
	type item struct {
		row, rank int
		top.Entry
	}
	x, lists := cellsOf(m.x), make([][]item, len(rows))
	parallel.Ranges(m.settings.Threads, len(rows), 64, func(_, lo, hi int) {
		logits := make([]float64, x.Cols)
		for r := lo; r < hi; r++ {
			for rank, e := range m.likeliestAbsent(rows[r], n, logits) {
				lists[r] = append(lists[r], item{rows[r], rank + 1, e})
			}
		}
	})
	items := slices.Concat(lists...)
	return dataframe.New(
		frame.Of("id", items, func(a item) string { return m.labels.IDs[a.row] }),
		frame.Of("rank", items, func(a item) int { return a.rank }),
		frame.Of("term", items, func(a item) string { return m.labels.Terms[a.Index] }),
		frame.Of("probability", items, func(a item) float64 { return simd.Sigmoid(a.Value) }),
		frame.Of("cell", items, func(a item) string {
			if x.At(a.row, a.Index) == 0 {
				return "zero"
			}
			return "missing"
		}),
	), nil
}

// likeliestAbsent returns the n highest logits among the cells of row i that are not ones.
func (m *Model) likeliestAbsent(i, n int, logits []float64) []top.Entry {
	clear(logits)
	addTopics(logits, m.w.RawRowView(i), m.h)
	list := top.New(n)
	index, value := cellsOf(m.x).Row(i)
	for j, logit := range logits {
		if logit += m.interceptOf(j); list.Admits(logit) {
			if p, stored := slices.BinarySearch(index, int32(j)); !stored || value[p] != 1 {
				list.Offer(top.Entry{Index: j, Value: logit})
			}
		}
	}
	return list.Best()
}
