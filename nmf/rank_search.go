package nmf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/spell"
)

// rankSearch is a comparison of ranks under way.
type rankSearch struct {
	whole    *dataset.Matrix
	split    *splitter // of the rows in use
	settings Options
	ranks    []int // rising
	notes    []string

	work       *workload
	cuts       []cut
	candidates []candidate    // one per rank
	baselines  []*heldOutLoss // the best one counts
	energy     float64        // the loss of all rows without topics
}

// candidate gathers the evidence on one rank.
type candidate struct {
	settings Options // for its refits
	score    RankScore
	tally    *stabilityTally
	loss     *heldOutLoss
}

func newRankSearch(ctx context.Context, x mat.Matrix, opts RankOptions) (*rankSearch, error) {
	switch {
	case ctx == nil:
		return nil, errNilContext
	case opts.MaxRows > 0 && opts.MaxRows < fewRows:
		return nil, fmt.Errorf("a sample of %d is too small to compare ranks on: allow at least %d rows (%s)", opts.MaxRows, fewRows, maxRowsSetting)
	case opts.Fit.Start != nil || opts.Fit.WarmStart != nil:
		return nil, errors.New("starting factors fix the rank: compare ranks without them (--warm-start, Options.Start, Options.WarmStart)")
	}
	ranks, err := opts.list()
	if err != nil {
		return nil, err
	}
	folds := cmp.Or(opts.Folds, defaultFolds)
	if err := checkFolds(folds, "--folds, RankOptions.Folds"); err != nil {
		return nil, err
	}
	s := &rankSearch{settings: opts.Fit}
	if s.whole, err = dataset.FromMatrix(x, dataset.Labels{}); err != nil {
		return nil, err
	}
	s.settings.Rank = 0
	if err := s.settings.settle(s.whole); err != nil {
		return nil, err
	}
	if err := checkCells(s.whole, s.settings); err != nil {
		return nil, err
	}
	if err := s.splitRows(folds, cmp.Or(opts.MaxRows, defaultMaxRows)); err != nil {
		return nil, err
	}
	return s, s.keepPossible(ranks, opts.Max > 0 || len(opts.Ranks) > 0)
}

// splitRows samples the rows if there are too many, and prepares to deal them into folds.
func (s *rankSearch) splitRows(folds, maxRows int) (err error) {
	x := s.whole
	if rows, _ := x.Dims(); maxRows > 0 && rows > maxRows {
		x = x.Rows(sampleOf(upTo(rows), maxRows, rand.New(rand.NewPCG(s.settings.Seed, 1))))
		s.notes = append(s.notes, fmt.Sprintf("The comparison used a random %s of the %s rows (%s).", spell.Int(maxRows), spell.Int(rows), maxRowsSetting))
	}
	var timeline *dataset.Timeline
	if s.settings.Kind == Temporal {
		// Left to choose, a part of the rows could get other periods than the whole.
		if timeline, err = s.whole.Labels().Timeline(s.settings.Temporal.Period); err != nil {
			return err
		}
		s.settings.Temporal.Period = timeline.Period
		if timeline, err = x.Labels().Timeline(timeline.Period); err != nil {
			return err
		}
	}
	s.split, err = newSplitter(x, timeline, folds, s.settings.Seed)
	return err
}

// keepPossible leaves out the ranks that cannot be fitted, with a note if they were asked for.
func (s *rankSearch) keepPossible(ranks []int, asked bool) error {
	fewest, most := max(1, len(s.settings.Guides)), s.split.mostTopics()
	s.ranks = slices.DeleteFunc(slices.Clone(ranks), func(k int) bool { return k < fewest || k > most })
	rows, cols := s.split.x.Dims()
	limits := fmt.Sprintf("with a part of the rows held out, a matrix of %s rows and %s columns allows ranks from %d to %d", spell.Int(rows), spell.Int(cols), fewest, most)
	if periods := s.split.periods(); periods > 1 {
		limits += fmt.Sprintf(" over %s periods", spell.Int(periods))
	}
	if fewest > 1 {
		limits += ", one for each guided topic at least"
	}
	if len(s.ranks) == 0 {
		return fmt.Errorf("%s: compare those (-k, RankOptions)", limits)
	}
	if asked && len(s.ranks) < len(ranks) {
		s.notes = append(s.notes, fmt.Sprintf("Some ranks were left out: %s.", limits))
	}
	return nil
}

// rounds says how often the rows are dealt into folds. Few rows give noisy
// scores and quick fits, so they are dealt again.
func (s *rankSearch) rounds() int {
	const most, enoughRows = 3, 300
	rows, _ := s.split.x.Dims()
	return min(most, (enoughRows+rows-1)/rows)
}

func (s *rankSearch) run(ctx context.Context) (*RankComparison, error) {
	n := len(s.ranks)
	s.cuts = s.split.rounds(s.rounds())
	s.candidates, s.baselines = make([]candidate, n), []*heldOutLoss{s.newLoss()}
	if s.whole.Recipe().Weighting() == dataset.Log && s.settings.Kind != Logistic {
		s.baselines = append(s.baselines, s.newLoss())
	}
	s.work = &workload{
		stage: "comparing ranks", total: n + len(s.cuts)*(n+len(s.baselines)), report: progressOf(ctx, s.settings.Progress),
		atOnce: s.split.concurrentFits(n, s.ranks[n-1], s.settings.Threads),
	}
	s.settings.Threads = parallel.Threads(s.settings.Threads) / s.work.atOnce
	if err := s.fitAllRows(ctx); err != nil {
		return nil, err
	}
	for f := range s.cuts {
		if err := s.holdOut(ctx, f); err != nil {
			return nil, err
		}
	}
	return s.conclude(), nil
}

func (s *rankSearch) newLoss() *heldOutLoss {
	rows, _ := s.split.x.Dims()
	return newHeldOutLoss(rows, len(s.cuts), s.split.folds)
}

// fitAllRows fits each rank and scores its topics. These fits share neither an
// SVD nor a smoothing, so that each is exactly the one that Fit returns.
func (s *rankSearch) fitAllRows(ctx context.Context) error {
	n, x, clustered := len(s.ranks), s.split.x, s.split.consensusRows()
	s.settings.Rank, s.settings.Progress = s.ranks[n-1], func(Progress) {}
	shared, err := newJob(ctx, x, s.settings, 0)
	if err != nil {
		return err
	}
	return s.work.run(ctx, n, func(task int) (err error) {
		r, j := n-1-task, shared                     // the slowest first, so that the cores finish together
		if s.settings.Kind == Temporal && task > 0 { // A job keeps the smoothing that its first fit chooses.
			if j, err = newJob(ctx, x, s.settings, 0); err != nil {
				return err
			}
		}
		m, err := j.fit(ctx, s.ranks[r])
		if err != nil {
			return err
		}
		q := m.QualityData()
		s.candidates[r] = candidate{
			settings: s.refitSettings(m), tally: newStabilityTally(m, s.split, clustered, len(s.cuts)), loss: s.newLoss(),
			score: RankScore{K: m.Rank(), Coherence: meanOf(q.NPMI), Exclusivity: meanOf(q.Exclusivity), Diversity: q.Diversity},
		}
		if r == 0 {
			s.energy = m.history.Baseline
		}
		return nil
	})
}

// refitSettings returns the options for refits of m. The logistic model's default
// ridge lets every topic fit some noise, which on unseen rows costs as much as a
// small topic gains. So refits get one nearer the noise's largest singular value.
func (s *rankSearch) refitSettings(m *Model) Options {
	const mostRidge, shareOfNoise = 3, 1.0 / 3
	settings := m.settings
	if l := &settings.Logistic; l.ridge() > 0 && s.settings.Logistic.Ridge == nil {
		rows, cols := m.Dims()
		density := float64(m.nonZeros) / float64(rows) / float64(cols)
		noise := math.Sqrt(density*(1-density)) * (math.Sqrt(float64(rows)) + math.Sqrt(float64(cols)))
		l.Ridge = Fixed(max(l.ridge(), min(mostRidge, shareOfNoise*noise)))
	}
	return settings
}

// holdOut fits each rank and baseline without the rows of cut f, and scores them on those rows.
func (s *rankSearch) holdOut(ctx context.Context, f int) error {
	n, rows, plainest := len(s.ranks), s.cuts[f], s.candidates[0].settings
	e := newExam(s.split.x, rows, plainest.isLeastSquares(), s.split.rng)
	shared, err := newRefitJob(ctx, e.train, s.candidates[n-1].settings, s.ranks[n-1])
	if err != nil {
		return err
	}
	return s.work.run(ctx, n+len(s.baselines), func(task int) (err error) {
		var m *Model
		var loss *heldOutLoss
		switch task {
		case n:
			loss = s.baselines[0]
			m, err = e.fitBaseline(ctx, plainest)
		case n + 1:
			loss = s.baselines[1]
			m, err = e.fitLoggedBaseline(ctx, plainest)
		default:
			c := &s.candidates[n-1-task]
			loss = c.loss
			if m, err = c.refit(ctx, shared); err == nil {
				err = c.tally.add(ctx, f, rows, m)
			}
		}
		if err != nil {
			return err
		}
		byRow, err := e.losses(ctx, m)
		if err == nil {
			loss.add(f, rows.held, byRow)
		}
		return err
	})
}

// refit fits the rank to the rows of a job, which it shares unless its smoothing differs.
func (c *candidate) refit(ctx context.Context, j *job) (_ *Model, err error) {
	if own := c.settings.Temporal.Smoothing; own != nil && *own != *j.opts.Temporal.Smoothing {
		if j, err = newRefitJob(ctx, j.x, c.settings, c.score.K); err != nil {
			return nil, err
		}
	}
	return j.fit(ctx, c.score.K)
}

func (s *rankSearch) conclude() *RankComparison {
	// A smaller share of the data's own loss is rounding, or a fit's tolerance.
	const exactShare = 1e-6
	n := len(s.ranks)
	rows, _ := s.split.x.Dims()
	curve := rankCurve{
		scores: make([]RankScore, n), losses: make([]*heldOutLoss, n), exact: exactShare * s.energy / float64(rows),
		baseline: slices.MinFunc(s.baselines, byMeanLoss),
	}
	parallel.For(s.work.atOnce, n, func(_, r int) {
		c := s.candidates[r]
		stability := c.tally.result()
		c.score.Stability, c.score.TopicStability, c.score.Cophenetic = stability.Mean, stability.Topics, stability.Cophenetic
		curve.scores[r], curve.losses[r] = c.score, c.loss
	})
	curve.fillScores()
	choice := curve.choose()
	return &RankComparison{
		Scores: curve.scores, Baseline: curve.baseline.mean, Verdict: choice.finding.verdict(), Recommended: choice.rank,
		Reason: curve.explain(choice, s.nouns()), Method: s.method(curve.scores), Notes: s.notes,
	}
}

func (s *rankSearch) nouns() Nouns { return (&Model{labels: s.whole.Labels()}).Nouns() }
