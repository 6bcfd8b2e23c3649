package nmf

import (
	"context"
	"fmt"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/solver"
	"github.com/nmfkit/nmfkit/internal/solver/classic"
	"github.com/nmfkit/nmfkit/internal/spell"
)

// Transform weighs new rows on m's topics. It returns a model with the same
// topics, in the same order, and the new rows' weights and labels, so that every
// table, figure and export applies to them.
//
// Texts are tokenized and weighted as the training texts were, and a table's
// columns are matched by name (see [dataset.Recipe.Apply]); [Model.Coverage] of
// the result says how much of the input was unknown. Each row gets the weights
// that minimize its loss and penalties, whatever other rows come with it. For the
// training rows these are the fitted weights, unless a published algorithm (cd,
// mu) stopped short of them.
func (m *Model) Transform(ctx context.Context, x mat.Matrix) (*Model, error) {
	began := time.Now()
	if ctx == nil {
		return nil, errNilContext
	}
	data, coverage, err := m.onOwnTerms(x)
	if err != nil {
		return nil, err
	}
	out := newModel(data, m.settings)
	out.h, out.periodH, out.intercept, out.penalty, out.names = m.h, m.periodH, m.intercept, m.penalty, m.names
	out.recipe, out.coverage, out.command = m.recipe, &coverage, m.command
	switch m.Kind() {
	case Classic:
		err = out.weighClassic(ctx)
	case Logistic:
		err = out.weighLogistic(ctx)
	case Temporal:
		err = out.weighTemporal(ctx, m)
	}
	if err != nil {
		return nil, err
	}
	if coverage.EmptyRows > 0 && m.Kind() != Logistic {
		nouns := m.Nouns()
		out.warnings = append(out.warnings, fmt.Sprintf("Zero weights for %s with none of the model's %s: check the input's language and columns.",
			spell.Count(coverage.EmptyRows, nouns.Row, nouns.Rows), nouns.Columns))
	}
	out.elapsed = time.Since(began)
	return out, nil
}

// Coverage says how much of the input to Transform fell on the model's terms. It is nil for a model from Fit.
func (m *Model) Coverage() *dataset.Coverage { return m.coverage }

// onOwnTerms prepares new input as m's training data was prepared.
func (m *Model) onOwnTerms(x mat.Matrix) (*dataset.Matrix, dataset.Coverage, error) {
	data, err := dataset.FromMatrix(x, dataset.Labels{})
	if err != nil {
		return nil, dataset.Coverage{}, err
	}
	data, coverage, err := m.recipe.Apply(m.labels.Terms, data)
	if err == nil && data.NonZeros() > 0 {
		err = checkCells(data, m.settings)
	}
	return data, coverage, err
}

func (m *Model) weighClassic(ctx context.Context) (err error) {
	beta, threads := m.settings.beta(), m.settings.Threads
	if err := checkPositive(m.x, beta); err != nil {
		return err
	}
	data := classic.NewData(cellsOf(m.x), beta)
	if m.w, err = classic.NewTopics(m.h, beta, threads).Weights(ctx, data, m.penalty); err != nil {
		return err
	}
	m.recordLoss(data.Loss(m.w, m.h, threads), data.Baseline(threads))
	return nil
}

// recordLoss gives a model from Transform its history of one entry.
func (m *Model) recordLoss(loss, baseline float64) {
	m.record(&solver.Trace{Objective: []float64{loss}, Parts: [][]float64{{loss}}, Converged: true}, baseline, "fit")
}
