package nmf

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/top"
)

// TermOrder is a way to sort the terms of a topic. The zero value orders by weight.
type TermOrder struct {
	method  orderMethod
	balance float64
}

type orderMethod int

const (
	byWeight orderMethod = iota
	byRelevance
	byFREX
)

// ByWeight orders terms by their cell of H.
func ByWeight() TermOrder { return TermOrder{} }

// ByRelevance orders terms by the relevance of Sievert and Shirley (2014):
//
//	lambda log p(term|topic) + (1-lambda) log(p(term|topic) / p(term))
//
// A lambda of 1 orders by weight, and 0 by how peculiar a term is to the topic.
// 0.6 is usual. Values outside 0 to 1 count as the nearer end.
func ByRelevance(lambda float64) TermOrder { return TermOrder{byRelevance, clampShare(lambda)} }

// ByFREX orders terms by the FREX score of Bischof and Airoldi (2012):
//
//	1 / (weight / F(exclusivity) + (1-weight) / F(p(term|topic)))
//
// Exclusivity is p(term|topic) over its sum across topics, and F is the share
// of all terms whose value in this topic is no larger. A weight of 0.5 is usual.
// Values outside 0 to 1 count as the nearer end.
func ByFREX(weight float64) TermOrder { return TermOrder{byFREX, clampShare(weight)} }

func clampShare(v float64) float64 {
	if v > 0 {
		return min(v, 1)
	}
	return 0
}

// Term is one term of one topic.
type Term struct {
	Column      int // of H, from 0
	Name        string
	Weight      float64 // its cell of H
	Probability float64 // p(term|topic), as in TermProbabilities
	Overall     float64 // p(term), as in TermShares
	Score       float64 // what it was ranked by
}

// ScoredTermsData returns up to n terms of each topic under each order, indexed by
// order, topic and place. Terms of weight zero are left out, and ties go to
// the heavier term. Several orders cost little more than one.
func (m *Model) ScoredTermsData(n int, by ...TermOrder) [][][]Term {
	totals, overall := rowSums(m.h), m.TermShares()
	ranked := make([][][]Term, len(by))
	for r := range ranked {
		ranked[r] = make([][]Term, m.Rank())
	}
	var claims []float64
	if slices.ContainsFunc(by, func(r TermOrder) bool { return r.method == byFREX }) {
		claims = m.termClaims(totals)
	}
	parallel.For(m.settings.Threads, m.Rank(), func(_, t int) {
		c := newCandidates(m.h.RawRowView(t), totals[t])
		for r, order := range by {
			for _, e := range c.best(n, order, overall, claims) {
				j := c.columns[e.Index]
				ranked[r][t] = append(ranked[r][t], Term{j, m.labels.Terms[j], e.Tie, e.Tie / totals[t], overall[j], e.Value})
			}
		}
	})
	return ranked
}

// candidates are the terms that have weight in one topic. What only some orders need is filled in by the first of them.
type candidates struct {
	columns []int
	weights []float64
	total   float64

	logProbability, logLift    []float64
	frequencyCDF, exclusiveCDF []float64
}

func newCandidates(row []float64, total float64) *candidates {
	c := &candidates{columns: make([]int, 0, len(row)), weights: make([]float64, 0, len(row)), total: total}
	for j, weight := range row {
		if weight > 0 {
			c.columns, c.weights = append(c.columns, j), append(c.weights, weight)
		}
	}
	return c
}

func (c *candidates) best(n int, by TermOrder, overall, claims []float64) []top.Entry {
	switch {
	case by.method == byRelevance && c.logLift == nil:
		c.logProbability = c.each(func(p float64, _ int) float64 { return math.Log(p) })
		c.logLift = c.each(func(p float64, j int) float64 { return math.Log(coarse(p / overall[j])) })
	case by.method == byFREX && c.exclusiveCDF == nil:
		c.frequencyCDF = cdf(c.weights, len(overall))
		c.exclusiveCDF = cdf(c.each(func(p float64, j int) float64 { return coarse(p / claims[j]) }), len(overall))
	}
	list, b := top.New(n), by.balance
	for p, weight := range c.weights {
		score := weight
		switch by.method {
		case byRelevance:
			score = b*c.logProbability[p] + (1-b)*c.logLift[p]
		case byFREX:
			score = 1 / (b/c.exclusiveCDF[p] + (1-b)/c.frequencyCDF[p])
		}
		if list.Admits(score) {
			list.Offer(top.Entry{Index: p, Value: score, Tie: weight})
		}
	}
	return list.Best()
}

func (c *candidates) each(f func(probability float64, column int) float64) []float64 {
	values := make([]float64, len(c.columns))
	for p, j := range c.columns {
		values[p] = f(c.weights[p]/c.total, j)
	}
	return values
}

// coarse drops the last digits of a ratio. Terms that only one topic uses have
// equal ratios, and should be ordered by weight rather than by rounding error.
func coarse(ratio float64) float64 { return float64(float32(ratio)) }

// cdf returns, for each positive value, the share of all terms that are no larger. The other terms are zero.
func cdf(values []float64, terms int) []float64 {
	order := make([]top.Entry, len(values))
	for p, v := range values {
		order[p] = top.Entry{Index: p, Value: v}
	}
	slices.SortFunc(order, func(a, b top.Entry) int { return cmp.Compare(b.Value, a.Value) })
	shares, larger := make([]float64, len(values)), 0
	for r, e := range order {
		if e.Value < order[larger].Value {
			larger = r
		}
		shares[e.Index] = float64(terms-larger) / float64(terms)
	}
	return shares
}

// TermProbabilities returns a copy of H in which each topic adds up to one.
// Under the KL loss it holds p(term|topic).
func (m *Model) TermProbabilities() *mat.Dense { return rowShares(m.h) }

// TermShares returns p(term): each term's share of the fitted matrix W H.
func (m *Model) TermShares() []float64 {
	// The floor keeps the terms of a topic that no row uses above zero.
	weights := m.SharesData()
	floats.AddConst(1e-15, weights)
	return normalized(m.mixTopics(weights))
}

// termClaims returns the sum over topics of p(term|topic).
func (m *Model) termClaims(totals []float64) []float64 {
	weights := make([]float64, len(totals))
	for t, total := range totals {
		if total > 0 {
			weights[t] = 1 / total
		}
	}
	return m.mixTopics(weights)
}

func (m *Model) mixTopics(weights []float64) []float64 {
	mix := make([]float64, len(m.labels.Terms))
	addTopics(mix, weights, m.h)
	return mix
}

// addTopics adds the rows of h, each times its weight, to dst.
func addTopics(dst, weights []float64, h *mat.Dense) {
	for t, weight := range weights {
		floats.AddScaled(dst, weight, h.RawRowView(t))
	}
}

// leadingTerms is how many of its heaviest terms stand for a topic in its name, its excerpts and its quality.
const leadingTerms = 10

func (m *Model) leadingColumns() [][]int {
	return m.memo.leading.get(func() [][]int { return m.topColumns(leadingTerms) })
}

// topColumns returns the columns of each topic's n heaviest terms.
func (m *Model) topColumns(n int) [][]int {
	columns := make([][]int, m.Rank())
	parallel.For(m.settings.Threads, m.Rank(), func(_, t int) { columns[t] = top.Indices(m.h.RawRowView(t), n) })
	return columns
}
