package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/internal/top"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting"
)

// measureDrift leaves drift nil unless the topics change.
func (s *study) measureDrift() error {
	drift, err := s.DriftData()
	if err == nil && drift.Peak >= 0 {
		s.drift = drift
	}
	return err
}

func (s *study) sharpestChange() []highlight {
	if s.drift == nil {
		return nil
	}
	most := 0
	for t, drift := range s.drift.Topics {
		if drift[s.drift.Peak] > s.drift.Topics[most][s.drift.Peak] || !(s.drift.Topics[most][s.drift.Peak] >= 0) {
			most = t
		}
	}
	detail := fmt.Sprintf("%s changed their %s most then, above all %s %d.", spell.Capital(s.Topics), s.Columns, s.Topic, most+1)
	return []highlight{{Label: "Sharpest change", Lead: s.Timeline().Names[s.drift.Peak], Detail: detail}}
}

// addChange shows in a topic's panel how its terms changed.
func (s *study) addChange(out *topic) {
	const shown = 8
	if s.drift == nil || out.Share == 0 {
		return
	}
	out.Figures = append(out.Figures, s.figure(panelWidth, func() *plotting.Figure { return plotting.TermsOverTime(s.Model, out.Number) }))
	s.later(func() (err error) {
		out.Rising, out.Falling, err = s.ChangingTermsData(shown, out.Number)
		return err
	})
}

// Movement sums up in a line how a topic's terms changed, or is empty if they did not.
func (t *topic) Movement() string {
	if len(t.Rising) == 0 || len(t.Falling) == 0 {
		return ""
	}
	first := func(trends []nmf.TermTrend) string {
		var names []string
		for _, trend := range trends[:min(3, len(trends))] {
			names = append(names, trend.Name)
		}
		return strings.Join(names, ", ")
	}
	return first(t.Falling) + " → " + first(t.Rising)
}

// periodTerms returns the terms that lead topic t, from 0, in the period of a row. They can be far from its usual ones.
func (s *study) periodTerms(t, row int) (terms []string) {
	if s.Kind() == nmf.Temporal {
		for _, column := range top.Indices(s.PeriodH()[s.Timeline().Index[row]].RawRowView(t), 10) {
			terms = append(terms, s.labels.Terms[column])
		}
	}
	return terms
}

func (s *study) checkSmoothing() []check {
	trials := s.SmoothingTrials()
	if len(trials) == 0 {
		return nil
	}
	best := slices.MaxFunc(trials, func(a, b nmf.SmoothingTrial) int { return cmp.Compare(a.Explained, b.Explained) })
	words := fmt.Sprintf("It ties each %s to itself in neighbouring periods. It was chosen from %s on held-out %s, the best of which explained %s of them.",
		s.Topic, spell.Count(len(trials), "trial", "trials"), s.Rows, spell.Percent(best.Explained))
	return []check{{"", fmt.Sprintf("The smoothing is %.3g", *s.Settings().Temporal.Smoothing), words}}
}

func (s *study) temporalSentences() []string {
	o := s.Settings().Temporal
	if s.Kind() != nmf.Temporal || s.isTransformed() {
		return nil
	}
	chosen := ""
	if s.SmoothingTrials() != nil {
		chosen = " (chosen on held-out " + s.Rows + ")"
	}
	return []string{fmt.Sprintf("The smoothing was %.3g%s, the window %d and the sparsity %.3g.", *o.Smoothing, chosen, o.Window, *o.Sparsity)}
}

// checkDrift warns where a topic has so little in common with its past that following it over time means little.
func (s *study) checkDrift() []check {
	const unrecognizable = 0.4
	if s.drift == nil {
		return nil
	}
	drifts := slices.DeleteFunc(slices.Clone(s.drift.Mean), math.IsNaN)
	slices.Sort(drifts)
	usual := drifts[len(drifts)/2]
	if usual < unrecognizable {
		return nil
	}
	return []check{{"warn", "The " + s.Topics + " do not last", fmt.Sprintf(
		"In a typical period they drift by %s, where 1 means all new %s, so a number need not stand for one thing throughout. Try longer periods (--period), more smoothing (--smoothing) or --model classic.",
		spell.Fixed(usual, 2), s.Columns)}}
}
