package nmf

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver/temporal"
	"github.com/nmfkit/nmfkit/internal/top"
)

// presence returns each topic's share of each period, indexed by period and
// topic, and zero where it is under a hundredth of an even share. There the
// topic's terms rest on next to no data, so results leave them out.
func (m *Model) presence() [][]float64 {
	return m.memo.presence.get(func() [][]float64 {
		shares := temporal.Sizes(m.w, m.timeline.Index, len(m.periodH))
		for _, period := range shares {
			for topic, share := range normalized(period) {
				if share < 0.01/float64(m.Rank()) {
					period[topic] = 0
				}
			}
		}
		return shares
	})
}

// periodsWith lists the periods in which a topic, counted from 0, is present.
func (m *Model) periodsWith(topic int) (periods []int) {
	for t, shares := range m.presence() {
		if shares[topic] > 0 {
			periods = append(periods, t)
		}
	}
	return periods
}

// needTemporal checks that m has topics by period, and among them those given, counted from 1.
func (m *Model) needTemporal(topics ...int) error {
	if m.timeline == nil {
		return fmt.Errorf("the %s of a %v model do not change over time: fit a temporal one (--model temporal, Options.Kind)", m.Nouns().Topics, m.Kind())
	}
	for _, topic := range topics {
		if topic < 1 || topic > m.Rank() {
			return fmt.Errorf("there is no %s %d: give a number from 1 to %d", m.Nouns().Topic, topic, m.Rank())
		}
	}
	return nil
}

// TopTermsByPeriodData returns, for each period, the n heaviest terms of a temporal
// model's topic. It has none for a period that the topic is absent from: one in
// which its share is under a hundredth of an even share, or that has no rows.
func (m *Model) TopTermsByPeriodData(n, topic int) ([][]Term, error) {
	if err := m.needTemporal(topic); err != nil {
		return nil, err
	}
	terms, periods, overall := make([][]Term, len(m.periodH)), m.periodsWith(topic-1), m.TermShares()
	parallel.For(m.settings.Threads, len(periods), func(_, p int) {
		t := periods[p]
		weights := m.periodH[t].RawRowView(topic - 1)
		total := simd.Sum(weights)
		for _, j := range top.Indices(weights, n) {
			terms[t] = append(terms[t], Term{j, m.labels.Terms[j], weights[j], weights[j] / total, overall[j], weights[j]})
		}
	})
	return terms, nil
}

// TermTrajectoriesData returns a term's weight in a temporal model's topic in each period,
// and NaN where the topic is absent (see TopTermsByPeriodData). Letter case does not matter.
func (m *Model) TermTrajectoriesData(topic int, term string) ([]float64, error) {
	if err := m.needTemporal(topic); err != nil {
		return nil, err
	}
	j, err := m.columnOf(term)
	if err != nil {
		return nil, err
	}
	weights := undefined(len(m.periodH))
	for _, t := range m.periodsWith(topic - 1) {
		weights[t] = m.periodH[t].At(topic-1, j)
	}
	return weights, nil
}

func undefined(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

// TermTrend is how a term's weight in a topic has moved.
type TermTrend struct {
	Column int // of H, from 0
	Name   string
	// Early and Late are its mean weights over the first and the last third of the
	// periods that have the topic. Each period counts by the topic's share of it.
	Early, Late float64
}

// ChangingTermsData returns up to n terms that gained most weight in a temporal model's
// topic, and up to n that lost most. A topic found in one period only has neither.
func (m *Model) ChangingTermsData(n, topic int) (rising, falling []TermTrend, err error) {
	if err := m.needTemporal(topic); err != nil {
		return nil, nil, err
	}
	periods := m.periodsWith(topic - 1)
	third := (len(periods) + 1) / 3
	early, late := m.meanOver(topic-1, periods[:third]), m.meanOver(topic-1, periods[len(periods)-third:])
	gainers := func(from, to []float64) (trends []TermTrend) {
		gains := top.New(n)
		for j, weight := range to {
			if gain := weight - from[j]; gain > 1e-4*weight && gains.Admits(gain) { // not rounding error
				gains.Offer(top.Entry{Index: j, Value: gain})
			}
		}
		for _, e := range gains.Best() {
			trends = append(trends, TermTrend{e.Index, m.labels.Terms[e.Index], early[e.Index], late[e.Index]})
		}
		return trends
	}
	return gainers(early, late), gainers(late, early), nil
}

func (m *Model) meanOver(topic int, periods []int) []float64 {
	shares := make([]float64, len(periods))
	for p, t := range periods {
		shares[p] = m.presence()[t][topic]
	}
	mean := make([]float64, len(m.labels.Terms))
	for p, share := range normalized(shares) {
		floats.AddScaled(mean, share, m.periodH[periods[p]].RawRowView(topic))
	}
	return mean
}

// Drift is how fast the topics of a temporal model change. Its peaks are change points.
type Drift struct {
	// Topics is indexed by topic and period. It holds one minus the cosine between
	// the topic's terms in that period and in the one before. It is NaN in a topic's
	// first period and where it is absent (see TopTermsByPeriodData). When a topic returns,
	// the change since it was last seen is spread evenly over the periods that have passed.
	Topics [][]float64
	// Mean averages Topics in each period. A topic counts by the smaller of its
	// two shares, so that one which is barely there cannot make a peak.
	Mean []float64
	// Peak is the period with the largest Mean, from 0, or -1 if nothing changes.
	Peak int
}

// DriftData returns the drift of a temporal model.
func (m *Model) DriftData() (*Drift, error) {
	if err := m.needTemporal(); err != nil {
		return nil, err
	}
	return m.memo.drift.get(m.drift), nil
}

func (m *Model) drift() *Drift {
	const roundingError = 1e-10
	d := &Drift{Topics: make([][]float64, m.Rank()), Mean: undefined(len(m.periodH)), Peak: -1}
	shares, votes := m.presence(), make([][]float64, m.Rank())
	parallel.For(m.settings.Threads, m.Rank(), func(_, topic int) {
		d.Topics[topic], votes[topic] = undefined(len(m.periodH)), make([]float64, len(m.periodH))
		periods := m.periodsWith(topic)
		for p := 1; p < len(periods); p++ {
			s, t := periods[p-1], periods[p]
			a, b := m.periodH[s].RawRowView(topic), m.periodH[t].RawRowView(topic)
			if lengths := math.Sqrt(simd.Dot(a, a)) * math.Sqrt(simd.Dot(b, b)); lengths > 0 {
				// One minus a cosine grows with the square of the angle.
				d.Topics[topic][t] = max(0, 1-simd.Dot(a, b)/lengths) / float64((t-s)*(t-s))
				votes[topic][t] = min(shares[s][topic], shares[t][topic])
			}
		}
	})
	highest := roundingError
	for t := range d.Mean {
		var sum, total float64
		for topic, vote := range votes {
			if vote[t] > 0 {
				sum, total = sum+vote[t]*d.Topics[topic][t], total+vote[t]
			}
		}
		if total > 0 {
			d.Mean[t] = sum / total
		}
		if d.Mean[t] > highest {
			highest, d.Peak = d.Mean[t], t
		}
	}
	return d
}
