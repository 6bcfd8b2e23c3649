package nmf

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/nmfkit/nmfkit/internal/simd"
)

// heldOutLoss is one model's loss on the rows that each cut held out.
type heldOutLoss struct {
	mean   float64   // per row
	byRow  []float64 // the mean over rounds
	byCut  []float64 // the mean over its rows
	rounds float64
}

func newHeldOutLoss(rows, cuts, folds int) *heldOutLoss {
	return &heldOutLoss{byRow: make([]float64, rows), byCut: make([]float64, cuts), rounds: float64(cuts / folds)}
}

func (l *heldOutLoss) add(f int, rows []int, losses []float64) {
	for r, i := range rows {
		l.byRow[i] += losses[r] / l.rounds
	}
	l.byCut[f] = meanOf(losses)
	l.mean += simd.Sum(losses) / l.rounds / float64(len(l.byRow))
}

func byMeanLoss(a, b *heldOutLoss) int { return cmp.Compare(a.mean, b.mean) }

// spreadFrom is the standard error of the difference between two means, paired by row.
func (l *heldOutLoss) spreadFrom(other *heldOutLoss) float64 {
	differences := floats.SubTo(make([]float64, len(l.byRow)), l.byRow, other.byRow)
	largest := floats.Norm(differences, math.Inf(1))
	if largest == 0 {
		return 0
	}
	for i := range differences { // A loss may be too large, or too small, to square.
		differences[i] /= largest
	}
	mean, squares := meanOf(differences), 0.0
	for _, d := range differences {
		squares += (d - mean) * (d - mean)
	}
	n := float64(len(differences))
	return largest * stat.StdErr(math.Sqrt(squares/(n-1)), n)
}

// rankCurve is the evidence of a comparison. Its methods take places in scores, not ranks.
type rankCurve struct {
	scores   []RankScore
	losses   []*heldOutLoss
	baseline *heldOutLoss
	exact    float64 // a loss that counts as none
}

// The rule's constants. docs/judging.md gives it in words.
const (
	standardErrors = 2    // by which one loss must be lower than another
	mostCuts       = 0.8  // the share of them in which it must be lower
	negligibleGain = 1e-4 // of the baseline
	// What further topics gain, as a share of what the last one did, is an
	// afterthought below the first, or below the second if they are not all firm.
	slightShare, minorShare = 0.03, 0.1
	firmStability           = 0.9
	// A clear rank's last topic gains this many times what all further ones
	// would, and at least that fraction of an average topic's gain.
	sharpness = 4
	// A working choice has this share of the best gain, and is this near the most stable such rank.
	enoughGain, nearStability = 2.0 / 3, 0.02
)

func (c rankCurve) fillScores() {
	for r, loss := range c.losses {
		s := &c.scores[r]
		s.HeldOut, s.Spread = loss.mean, loss.spreadFrom(c.before(r))
		if scale := max(c.baseline.mean, c.exact); scale > 0 {
			s.Gain = (c.baseline.mean - loss.mean) / scale
		}
	}
}

func (c rankCurve) before(r int) *heldOutLoss {
	if r == 0 {
		return c.baseline
	}
	return c.losses[r-1]
}

// beats reports whether a predicts better than b. The spread allows for the luck
// of the sample, and the count of cuts for a refit that ended in a poor local minimum.
func (c rankCurve) beats(a, b *heldOutLoss) bool {
	won := 0
	for f, loss := range a.byCut {
		if loss < b.byCut[f] {
			won++
		}
	}
	return float64(won) >= mostCuts*float64(len(a.byCut)) &&
		b.mean-a.mean > standardErrors*a.spreadFrom(b)+negligibleGain*c.baseline.mean+c.exact
}

func (c rankCurve) isBeaten(loss *heldOutLoss, by []*heldOutLoss) bool {
	return slices.ContainsFunc(by, func(other *heldOutLoss) bool { return c.beats(other, loss) })
}

// lowest returns the place of the lowest loss from r on.
func (c rankCurve) lowest(r int) int {
	return slices.Index(c.losses, slices.MinFunc(c.losses[r:], byMeanLoss))
}

// added counts the topics that place r has over the one before it. The baseline stands for one topic.
func (c rankCurve) added(r int) int {
	if r == 0 {
		return c.scores[0].K - 1
	}
	return c.scores[r].K - c.scores[r-1].K
}

// step is the fall in loss for each topic that place r adds.
func (c rankCurve) step(r int) float64 {
	return (c.before(r).mean - c.losses[r].mean) / float64(max(1, c.added(r)))
}

// remaining is how much further the loss falls after place r.
func (c rankCurve) remaining(r int) float64 { return c.losses[r].mean - c.losses[c.lowest(r)].mean }

// finding is the shape of a curve.
type finding int

const (
	noStructure  finding = iota
	sharpTurn            // the loss falls up to one rank, and no further
	levelsOff            // it flattens by degrees, or between ranks that were not compared
	unstable             // it flattens only at ranks whose topics are shaky
	stillFalling         // at the end of the range
	risesAtOnce          // from the start of the range
	onlyRank             // there is nothing to compare with
)

func (f finding) verdict() Verdict {
	switch f {
	case noStructure:
		return NoStructure
	case sharpTurn:
		return ClearRank
	}
	return NoClearRank
}

type rankChoice struct {
	finding     finding
	rank, place int
}

func (c rankCurve) choose() rankChoice {
	at := func(f finding, r int) rankChoice { return rankChoice{f, c.scores[r].K, r} }
	if !c.isBeaten(c.baseline, c.losses) {
		if c.scores[0].K == 1 {
			return at(noStructure, 0)
		}
		return rankChoice{finding: noStructure}
	}
	n, r := len(c.losses), c.sufficient()
	stable := c.scores[r].Stability >= ShakyBelow
	switch {
	case n == 1:
		return at(onlyRank, 0)
	// Overlapping topics can be certain in number and not in make-up. But a shaky
	// rank after a rise in loss is more likely a jump in the smoothing, or luck.
	case c.isSharp(r) && (stable || !c.isBeaten(c.before(r), c.losses[:r])):
		return at(sharpTurn, r)
	case r == 0 && c.added(0) > 1:
		return at(risesAtOnce, 0)
	case r == n-1 || r > 0 && 2*r >= n-1 && c.lowest(0) >= n-1-n/5:
		return at(stillFalling, c.mostStable(r))
	case !stable:
		return at(unstable, c.mostStable(r))
	}
	return at(levelsOff, r)
}

// sufficient returns the first place that beats the baseline and that no later
// one beats, or an earlier one after which the gains are an afterthought.
// Weighting and drift bend real topics, and a spare topic can mend a little of that.
func (c rankCurve) sufficient() int {
	unbeaten := c.lowest(0)
	for r, loss := range c.losses {
		if c.beats(loss, c.baseline) && !c.isBeaten(loss, c.losses[r+1:]) {
			unbeaten = r
			break
		}
	}
	share := minorShare
	if slices.Min(c.scores[unbeaten].TopicStability) >= firmStability {
		share = slightShare
	}
	for r := range unbeaten {
		if c.remaining(r) < share*c.step(r) && c.beats(c.losses[r], c.before(r)) {
			return r
		}
	}
	return unbeaten
}

// isSharp reports whether the loss falls steeply into place r and is seen to stop there.
func (c rankCurve) isSharp(r int) bool {
	after := len(c.losses) - 1 - r
	if after == 0 || c.added(r) != 1 || c.added(r+1) != 1 || after == 1 && !c.beats(c.losses[r], c.losses[r+1]) {
		return false
	}
	average := (c.baseline.mean - c.losses[r].mean) / float64(c.scores[r].K-1)
	return c.step(r) > max(sharpness*c.remaining(r), average/sharpness) && c.beats(c.losses[r], c.before(r))
}

// mostStable returns, of the places up to last that gain enough, the last that is about as stable as any.
func (c rankCurve) mostStable(last int) int {
	enough, choice, highest := enoughGain*c.scores[c.lowest(0)].Gain, last, 0.0
	for r, s := range c.scores[:last+1] {
		if s.Gain >= enough && s.Stability >= min(highest, firmStability)-nearStability {
			choice, highest = r, max(highest, s.Stability)
		}
	}
	return choice
}
