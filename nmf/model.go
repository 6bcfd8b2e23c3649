package nmf

import (
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/solver/classic"
)

// Model is a fitted factorization of any Kind, with the labels of its data.
//
// Topics are ordered by size, largest first. Tables, arguments and messages
// number them from 1; matrices index them from 0. A Model does not change, and
// is safe for concurrent use. The matrices and slices that its methods return
// are its own: copy them before writing.
type Model struct {
	settings Options // with every default filled in
	labels   dataset.Labels
	recipe   dataset.Recipe
	x        *dataset.Matrix // nil once saved and loaded
	nonZeros int
	stream   *streamState      // set where x is a sample
	coverage *dataset.Coverage // set by Transform

	w, h  *mat.Dense
	names []string // given by the user; empty where a topic has none

	timeline  *dataset.Timeline  // temporal only
	periodH   []*mat.Dense       // temporal only
	trials    []SmoothingTrial   // temporal only
	intercept []float64          // logistic only
	penalty   classic.RowPenalty // as each row of W meets it, for Transform

	history  History
	stop     Stop
	warnings []string
	notes    []string
	command  string
	elapsed  time.Duration

	ranks     *RankComparison // set by FitBestRank
	stability *Stability      // set by FitBestRank or WithStability

	memo       *memo // new whenever the factors or the rows are
	noExcerpts bool
}

// History traces a fit. Its last entry is that of the returned factors.
type History struct {
	// Objective is the value after each iteration.
	Objective []float64 `json:"objective"`
	// Parts are the terms that add up to it, "fit" first.
	Parts []Series `json:"parts"`
	// Baseline is the "fit" part of a model without topics: all zeros under
	// the Frobenius loss, otherwise the best constant.
	Baseline float64 `json:"baseline"`
	// Metric is LogisticOptions.Metric after each iteration, or nil.
	Metric *Series `json:"metric,omitempty"`
}

// Series is one named value per iteration.
type Series struct {
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
}

// Kind says which of the three models this is.
func (m *Model) Kind() Kind { return m.settings.Kind }

// Dims returns the numbers of documents and terms.
func (m *Model) Dims() (documents, terms int) { return len(m.labels.IDs), len(m.labels.Terms) }

// Rank returns the number of topics.
func (m *Model) Rank() int { return m.settings.Rank }

// NonZeros returns the number of non-zero cells in the data.
func (m *Model) NonZeros() int { return m.nonZeros }

// Labels returns the ids, terms, times and metadata of the data.
func (m *Model) Labels() dataset.Labels { return m.labels }

// Recipe returns how the data was tokenized and weighted.
func (m *Model) Recipe() dataset.Recipe { return m.recipe }

// Settings returns the options of the fit, with every default filled in.
func (m *Model) Settings() Options { return m.settings }

// W returns the weights, documents by topics, in the order of the input.
func (m *Model) W() *mat.Dense { return m.w }

// H returns the topics, topics by terms. Each row has unit length under the
// Frobenius loss. Under the other classic losses it adds up to one, so that
// with KL it holds each word's probability in the topic. For a temporal model
// H is the mean over periods, weighted by the topic's size in each.
func (m *Model) H() *mat.Dense { return m.h }

// Timeline returns the periods of a temporal model, and nil for the others.
func (m *Model) Timeline() *dataset.Timeline { return m.timeline }

// PeriodH returns a temporal model's topics in each period of its Timeline, and nil for the others.
func (m *Model) PeriodH() []*mat.Dense { return m.periodH }

// Intercept returns the logistic model's c, one number or one per term, and nil for the others.
func (m *Model) Intercept() []float64 { return m.intercept }

// History returns the objective after each iteration.
func (m *Model) History() History { return m.history }

// Iterations returns the number of iterations made.
func (m *Model) Iterations() int { return len(m.history.Objective) }

// Objective returns the loss plus penalties of W and H.
func (m *Model) Objective() float64 { return m.history.Objective[m.Iterations()-1] }

// Explained returns the share of the baseline's loss that the topics remove.
func (m *Model) Explained() float64 {
	if m.history.Baseline <= 0 {
		return 0
	}
	return 1 - m.history.Parts[0].Values[m.Iterations()-1]/m.history.Baseline
}

// Stop says why the fit ended.
func (m *Model) Stop() Stop { return m.stop }

// Warnings lists what deserves a look, each with its remedy.
func (m *Model) Warnings() []string { return m.warnings }

// Elapsed returns how long the fit took, its start included. It is not saved.
func (m *Model) Elapsed() time.Duration { return m.elapsed }

// WithNames returns a model whose topics, from the first on, have the given
// names. An empty name leaves that topic as it was.
func (m *Model) WithNames(names ...string) (*Model, error) {
	if len(names) > m.Rank() {
		return nil, fmt.Errorf("%d names for %d topics: give at most one name per topic", len(names), m.Rank())
	}
	named := *m
	named.names = slices.Clone(m.names)
	for topic, name := range names {
		if name != "" {
			named.names[topic] = name
		}
	}
	return &named, nil
}

// topicsOf returns the H that row i is fitted with.
func (m *Model) topicsOf(i int) *mat.Dense {
	if m.timeline != nil {
		return m.periodH[m.timeline.Index[i]]
	}
	return m.h
}
