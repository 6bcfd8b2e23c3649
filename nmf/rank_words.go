package nmf

import (
	"fmt"

	"github.com/nmfkit/nmfkit/internal/spell"
)

// explain gives the verdict and its evidence in sentences.
func (c rankCurve) explain(choice rankChoice, nouns Nouns) string {
	if choice.finding == noStructure {
		return c.explainNoStructure(nouns)
	}
	s, last := c.scores[choice.place], c.scores[len(c.scores)-1].K
	topics := spell.Count(s.K, nouns.Topic, nouns.Topics)
	compromise := fmt.Sprintf("The working choice is %s: of the ranks that reach two thirds of the best gain, the largest that is about as stable as any.", topics)
	var reason string
	switch choice.finding {
	case sharpTurn:
		further := "no larger rank does better beyond chance"
		if c.isBeaten(c.losses[choice.place], c.losses[choice.place+1:]) {
			further = fmt.Sprintf("all further %s together add only %s of what the last one did", nouns.Topics, spell.Percent(c.remaining(choice.place)/c.step(choice.place)))
		}
		reason = fmt.Sprintf("The data supports %s: held-out loss falls up to that rank, and %s.", topics, further)
		if s.Stability < ShakyBelow {
			reason += " Their number is clearer than their make-up, which changes from one refit to the next."
		}
	case levelsOff:
		reason = fmt.Sprintf("The data shows no clear rank: held-out loss levels off without a sharp turn among the ranks compared. The working choice is %s, the fewest that predict about as well as any larger number up to %d.", topics, last)
	case unstable:
		reason = fmt.Sprintf("The data shows no clear rank: held-out loss levels off at %d, where the %s change from one refit to the next. %s", c.scores[c.sufficient()].K, nouns.Topics, compromise)
	case stillFalling:
		reason = fmt.Sprintf("The data shows no clear rank: held-out loss is still falling towards %d, the largest compared, so more %s would add finer detail. %s", last, nouns.Topics, compromise)
	case risesAtOnce:
		reason = fmt.Sprintf("The data shows no clear rank in this range: nothing predicts clearly better than %s, the fewest compared, so compare smaller ranks too (-k, RankOptions.Min).", topics)
	default:
		reason = fmt.Sprintf("Only one rank was scored, so there is no clear rank: compare %s with others (-k, RankOptions).", topics)
	}
	reason += fmt.Sprintf(" At that rank held-out loss is %s lower than with row and column totals alone, and mean stability is %.2f", spell.Percent(s.Gain), s.Stability)
	if shaky := countShaky(s.TopicStability); shaky > 0 {
		reason += fmt.Sprintf(", with %s under %v", spell.Count(shaky, nouns.Topic, nouns.Topics), ShakyBelow)
	}
	return reason + "."
}

func (c rankCurve) explainNoStructure(nouns Nouns) string {
	reason := fmt.Sprintf("The data shows no structure: at %s, held-out cells are predicted no better, beyond chance, than by row and column totals alone.", spanOfRanks(c.scores))
	if c.scores[0].K > 2 {
		reason += fmt.Sprintf(" Too many %s can hide a few real ones, so compare smaller ranks too (-k, RankOptions.Min).", nouns.Topics)
	}
	if rows := len(c.baseline.byRow); rows < fewRows {
		reason += fmt.Sprintf(" With only %d rows, weak structure could not show.", rows)
	}
	return reason
}

func spanOfRanks(scores []RankScore) string {
	first, last := scores[0].K, scores[len(scores)-1].K
	switch len(scores) {
	case 1:
		return fmt.Sprintf("rank %d", first)
	case last - first + 1:
		return fmt.Sprintf("each rank from %d to %d", first, last)
	}
	return fmt.Sprintf("%d ranks between %d and %d", len(scores), first, last)
}

// method describes the comparison for a paper.
func (s *rankSearch) method(scores []RankScore) string {
	repeats := ""
	if rounds := len(s.cuts) / s.split.folds; rounds > 1 {
		repeats = fmt.Sprintf(" (dealt %d times)", rounds)
	}
	ridge := ""
	if used := s.candidates[0].settings.Logistic.ridge(); used > 0 {
		ridge = fmt.Sprintf(" They had a ridge of %s.", spell.Number(used, 2))
	}
	_, cols := s.split.x.Dims()
	return fmt.Sprintf("Models at %s were compared by bi-cross-validation (Owen and Perry 2009), with the rows in %d folds%s and the columns in %d blocks; "+
		"a difference in held-out loss counted if it exceeded two paired standard errors and held across folds. Stability was measured on the same refits, with %s matched by cosine.%s",
		spanOfRanks(scores), s.split.folds, repeats, blocksOf(cols), s.nouns().Topics, ridge)
}
