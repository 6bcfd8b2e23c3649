package nmf

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
)

// heldOutLoss is one model's loss on the rows that each fold held out.
type heldOutLoss struct {
	byRow, byFold []float64
	folds         int
}

func newHeldOutLosses(models, rows, cuts, folds int) []*heldOutLoss {
	out := make([]*heldOutLoss, models)
	for i := range out {
		out[i] = &heldOutLoss{make([]float64, rows), make([]float64, cuts), folds}
	}
	return out
}

func (l *heldOutLoss) add(f int, rows []int, losses []float64) {
	rounds := float64(len(l.byFold) / l.folds)
	for r, i := range rows {
		l.byRow[i] += losses[r] / rounds
	}
	l.byFold[f] = meanOf(losses)
}

func (l *heldOutLoss) mean() float64 { return meanOf(l.byRow) }

func (l *heldOutLoss) spreadFrom(other *heldOutLoss) float64 {
	standardError := func(a, b []float64) float64 {
		d := make([]float64, len(a))
		for i := range d {
			d[i] = a[i] - b[i]
		}
		return stat.StdDev(d, nil) / math.Sqrt(float64(len(d)))
	}
	return max(standardError(l.byRow, other.byRow), standardError(l.byFold, other.byFold))
}

func (c *RankComparison) recommend(l []*heldOutLoss, nouns Nouns) {
	for a := range l {
		beaten := false
		for b := a + 1; b < len(l); b++ {
			beaten = beaten || l[a].mean()-l[b].mean() > 2*l[a].spreadFrom(l[b])+1e-4*l[0].mean()
		}
		if beaten {
			continue
		}
		switch {
		case a == 0:
			c.Verdict, c.Reason = NoStructure, "The data shows no structure."
			if c.Scores[0].K == 1 {
				c.Recommended = 1
			}
		case a == len(l)-1:
			c.Recommended = c.Scores[a-1].K
			c.Reason = "The data shows no clear rank: held-out loss is still falling at the end of the range."
		default:
			c.Verdict, c.Recommended = ClearRank, c.Scores[a-1].K
			c.Reason = fmt.Sprintf("Use %d %s: more do not predict held-out cells better.", c.Recommended, nouns.Topics)
		}
		return
	}
}
