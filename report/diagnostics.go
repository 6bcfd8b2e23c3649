package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting"
)

type diagnostics struct {
	Checks   []check
	Figures  []*figure
	Outliers []document
}

// A check is one question about the fit, answered in plain words.
type check struct {
	Verdict      string // "good", "warn" or, for a mere fact, empty
	Title, Words string
}

func (s *study) diagnostics() diagnostics {
	d := diagnostics{Checks: slices.Concat(s.checkStop(), s.checkExplained(), s.checkOverlap(), s.checkCoherence(), s.checkStability(), s.checkSmoothing(), s.checkDrift())}
	if !s.isTransformed() {
		d.Figures = append(d.Figures, s.figure(halfWidth, func() *plotting.Figure { return plotting.Loss(s.Model) }))
	}
	if s.Evaluation() != nil {
		d.Figures = append(d.Figures, s.of(halfWidth, plotting.Predictions), s.of(halfWidth, plotting.Calibration))
	}
	if rows, _ := s.Dims(); rows > 4*quotedDocuments {
		for _, o := range s.outliers {
			out := s.document(o.Row, "loss "+spell.Number(o.Loss, 3))
			if o.Excerpt != "" {
				out.Excerpt = []piece{{Text: spell.Clip(o.Excerpt, 160)}}
			}
			d.Outliers = append(d.Outliers, out)
		}
	}
	return d
}

func (s *study) checkStop() []check {
	if s.isTransformed() {
		return []check{{"", "The " + s.Topics + " come from an earlier fit", spell.Capital(s.Coverage().String()) + "."}}
	}
	iterations := spell.Count(s.Iterations(), "iteration", "iterations")
	if s.Stop() == nmf.Converged {
		return []check{{"good", "The fit converged", "After " + iterations + " the loss had all but stopped falling."}}
	}
	return []check{{"warn", "The fit stopped early", fmt.Sprintf("It reached its limit of %s, so the %s may not have settled. Raise the limit (--max-iter) and compare.", iterations, s.Topics)}}
}

func (s *study) checkExplained() []check {
	if s.Explained() <= 0 {
		return []check{{"warn", "The model explains nothing", fmt.Sprintf("It fits the data no better than a model without %s. Do not interpret them.", s.Topics)}}
	}
	if e := s.Evaluation(); e != nil {
		return []check{
			{"good", "The model beats a constant", fmt.Sprintf("Its log loss is %s per cell, against %s for one probability everywhere.", spell.Number(e.LogLoss, 3), spell.Number(e.Baseline, 3))},
			{"", "The AUC is " + spell.Fixed(e.AUC, 3), "That is how often a 1 gets a higher probability than a 0, where 0.5 is chance. Both scores are on the cells that were fitted, so they flatter the model."},
		}
	}
	words := "That is the share of the loss that it removes, against the best constant."
	if s.Settings().Loss == nmf.Frobenius {
		words = "That is its share of the sum of squares."
	}
	words += fmt.Sprintf(" It always grows with more %s, so it cannot choose their number.", s.Topics)
	if s.labels.Kind == dataset.Texts && s.Explained() < 0.3 {
		words += " A small share is normal for texts, where most of the variation is each writer’s choice of words."
	}
	return []check{{"", "The model explains " + spell.Percent(s.Explained()) + " of the data", words}}
}

func (s *study) checkOverlap() []check {
	const alike = 0.7
	if s.Rank() == 1 {
		return nil
	}
	a, b := s.closestPair()
	words := fmt.Sprintf("The closest two, %d and %d, have a similarity of %s, where 1 means identical. Of all their top %s, %s are different.",
		a+1, b+1, spell.Fixed(s.similarity.At(a, b), 2), s.Columns, spell.Percent(s.quality.Diversity))
	if s.similarity.At(a, b) >= alike {
		return []check{{"warn", "Some " + s.Topics + " overlap", words + " Fewer " + s.Topics + " (-k) may do as well."}}
	}
	return []check{{"good", "The " + s.Topics + " are distinct", words}}
}

// checkCoherence is for texts alone: in a dense table every pair of columns meets, and coherence says nothing.
func (s *study) checkCoherence() []check {
	if s.labels.Kind != dataset.Texts {
		return nil
	}
	weak, count := s.listTopics(s.quality.NPMI, func(npmi float64) bool { return grade(npmi) == 0 })
	if count == 0 {
		return []check{{"good", "Every topic is coherent", "The top terms of each occur in the same documents more often than chance would have it."}}
	}
	c := check{"warn", spell.Count(count, "topic has", "topics have") + " little coherence", "The top terms of " + weak + " meet in a document little more than by chance."}
	if s.drift != nil {
		c.Verdict, c.Words = "", c.Words+" One cause is that a topic’s terms can belong to different times."
	} else {
		c.Words += " Read the documents before you put a name to them."
	}
	return []check{c}
}

func (s *study) checkStability() []check {
	stability := s.Stability()
	if stability == nil {
		return nil
	}
	words := fmt.Sprintf("In %d refits on resampled %s, the %s recur with a mean stability of %s.", stability.Refits, s.Rows, s.Topics, spell.Fixed(stability.Mean, 2))
	shaky, count := s.listTopics(stability.Topics, func(score float64) bool { return score < nmf.ShakyBelow })
	if count == 0 {
		return []check{{"good", "Every " + s.Topic + " is stable", words}}
	}
	return []check{{
		"warn", spell.Count(count, s.Topic+" is", s.Topics+" are") + " unstable",
		fmt.Sprintf("%s Below %v, as for %s, another sample may tell another story.", words, nmf.ShakyBelow, shaky),
	}}
}

// listTopics names the topics whose score passes a test, as in "topics 2 and 5", and counts them.
func (s *study) listTopics(scores []float64, test func(float64) bool) (string, int) {
	const mostNamed = 12
	var numbers []string
	for t, score := range scores {
		if test(score) {
			numbers = append(numbers, strconv.Itoa(t+1))
		}
	}
	noun, count := s.Topics, len(numbers)
	if count == 1 {
		noun = s.Topic
	} else if count > mostNamed {
		numbers = append(numbers[:mostNamed], "others")
	}
	return noun + " " + spell.List(numbers), count
}
