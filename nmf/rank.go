package nmf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/spell"
)

// RankOptions control a comparison of ranks. The zero value compares classic models of 1 to 30 topics.
type RankOptions struct {
	// Fit holds the options of every fit. Its Rank is not used, and its Progress counts finished fits.
	Fit Options
	// Min and Max bound the ranks. The defaults are 1, and 30 or twice Min if that is more.
	Min, Max int
	// Ranks lists the ranks, in place of Min and Max.
	Ranks []int
	// Folds is the number of parts that the rows are held out in, from 2 to 100. The default is 4.
	Folds int
	// MaxRows limits the rows used: a larger matrix is sampled at random. The
	// default is 50,000, and a negative value uses all.
	MaxRows int
}

const defaultMaxRank, defaultMaxRows = 30, 50_000

// CompareRanks fits x at several ranks, scores each by held-out loss, stability
// and coherence, and recommends one or says why it cannot. Ranks that the
// matrix is too small for are left out, with a note.
//
// Each rank is fitted once to all rows, as Fit would, and once without each
// fold of the rows. Those refits give the stability and the held-out loss: a
// row that was left out is weighed on most of its columns and scored on the
// rest, block by block (the bi-cross-validation of Owen and Perry 2009).
// docs/judging.md gives the rule that recommends a rank.
//
// The fits run side by side, and those of one fold share its layout and SVD.
// The result does not depend on the number of threads.
func CompareRanks(ctx context.Context, x mat.Matrix, opts RankOptions) (*RankComparison, error) {
	s, err := newRankSearch(ctx, x, opts)
	if err != nil {
		return nil, err
	}
	return s.run(ctx)
}

// FitBestRank compares ranks and returns what Fit would at the recommended one.
// The model keeps the evidence: see [Model.RankComparison] and [Model.Stability].
// If the data shows no structure, it has the smallest rank compared and a warning.
func FitBestRank(ctx context.Context, x mat.Matrix, opts RankOptions) (*Model, error) {
	began := time.Now()
	s, err := newRankSearch(ctx, x, opts)
	if errors.Is(err, errTooSmall) && opts.Min <= 1 && len(opts.Ranks) == 0 {
		opts.Fit.Rank = 1 // One row, or one column, is one topic.
		return Fit(ctx, x, opts.Fit)
	}
	if err != nil {
		return nil, err
	}
	c, err := s.run(ctx)
	if err != nil {
		return nil, err
	}
	opts.Fit.Rank = cmp.Or(c.Recommended, s.ranks[0])
	m, err := Fit(ctx, s.whole, opts.Fit)
	if err != nil {
		return nil, err
	}
	m.ranks = c
	if s.split.x == s.whole { // Otherwise the topics that were scored are those of a sample.
		m.stability = s.stability[slices.Index(s.ranks, m.Rank())]
	}
	if c.Verdict == NoStructure {
		m.warnings = append(m.warnings, fmt.Sprintf("The comparison of ranks found no structure, so do not interpret these %s: check the input and its weighting.", m.Nouns().Topics))
	}
	m.elapsed = time.Since(began)
	return m, nil
}

// RankComparison returns the evidence for the rank of a model from FitBestRank, and nil for any other.
func (m *Model) RankComparison() *RankComparison { return m.ranks }

// rankSearch is a comparison of ranks under way.
type rankSearch struct {
	whole    *dataset.Matrix
	split    *splitter // of the rows in use
	settings Options
	ranks    []int // rising
	notes    []string

	stability []*Stability // by rank
}

func newRankSearch(ctx context.Context, x mat.Matrix, opts RankOptions) (*rankSearch, error) {
	switch {
	case ctx == nil:
		return nil, errNilContext
	case opts.Fit.Start != nil || opts.Fit.WarmStart != nil:
		return nil, errors.New("starting factors fix the rank: compare ranks without them (--warm-start, Options.Start, Options.WarmStart)")
	}
	ranks, err := opts.list()
	if err != nil {
		return nil, err
	}
	folds := cmp.Or(opts.Folds, defaultFolds)
	if err := checkFolds(folds, "RankOptions.Folds"); err != nil {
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

// list returns the ranks asked for, rising.
func (o *RankOptions) list() ([]int, error) {
	const setting = "-k, RankOptions"
	ranks := slices.Compact(slices.Sorted(slices.Values(o.Ranks)))
	lowest := cmp.Or(o.Min, 1)
	highest := cmp.Or(o.Max, min(max(defaultMaxRank, 2*lowest), MaxRank))
	if len(ranks) > 0 {
		if o.Min != 0 || o.Max != 0 {
			return nil, errors.New("both RankOptions.Ranks and a range are set: keep one")
		}
		lowest, highest = ranks[0], ranks[len(ranks)-1]
	}
	if lowest < 1 || highest > MaxRank || lowest > highest {
		return nil, fmt.Errorf("the ranks from %d to %d cannot be compared: give a rising range between 1 and %d (%s)", lowest, highest, MaxRank, setting)
	}
	if len(ranks) == 0 {
		ranks = upTo(highest + 1)[lowest:]
	}
	return ranks, nil
}

// splitRows samples the rows if there are too many, and prepares to deal them into folds.
func (s *rankSearch) splitRows(folds, maxRows int) (err error) {
	x := s.whole
	if rows, _ := x.Dims(); maxRows > 0 && rows > maxRows {
		x = x.Rows(sampleOf(upTo(rows), maxRows, rand.New(rand.NewPCG(s.settings.Seed, 1))))
		s.notes = append(s.notes, fmt.Sprintf("The comparison used a random %s of the %s rows (RankOptions.MaxRows).", spell.Int(maxRows), spell.Int(rows)))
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
	x, n, threads := s.split.x, len(s.ranks), s.settings.Threads
	cuts, clustered := s.split.rounds(s.rounds()), s.split.consensusRows()
	work := newWorkload("comparing ranks", n+len(cuts)*(n+1), progressOf(ctx, s.settings.Progress))
	atOnce, settings := concurrentFits(x, threads, n), s.settings
	settings.Threads, settings.Progress = threadsEach(threads, atOnce), func(Progress) {}

	// These fits share no SVD, so that each is exactly the one that Fit returns.
	settings.Rank = s.ranks[n-1]
	all, err := newJob(ctx, x, settings, 0)
	if err != nil {
		return nil, err
	}
	c := &RankComparison{Scores: make([]RankScore, n), Notes: s.notes}
	tallies := make([]*stabilityTally, n)
	var nouns Nouns
	err = work.run(ctx, atOnce, n, func(task int) error {
		r := n - 1 - task // the slowest first, so that the cores finish together
		m, err := all.fit(ctx, s.ranks[r])
		if err != nil {
			return err
		}
		if r == 0 {
			nouns = m.Nouns()
		}
		q := m.TopicQuality()
		c.Scores[r] = RankScore{K: m.Rank(), Coherence: meanOf(q.NPMI), Exclusivity: meanOf(q.Exclusivity), Diversity: q.Diversity}
		tallies[r] = newStabilityTally(m, s.split, clustered, len(cuts))
		return nil
	})
	if err != nil {
		return nil, err
	}

	rows, _ := x.Dims()
	losses := newHeldOutLosses(n+1, rows, len(cuts), s.split.folds)
	for f, cut := range cuts {
		train := x.Rows(cut.kept)
		exam, err := newExam(train, x.Rows(cut.held), s.split.rng)
		if err != nil {
			return nil, err
		}
		part, err := newRefitJob(ctx, train, all.opts, s.ranks[n-1])
		if err != nil {
			return nil, err
		}
		err = work.run(ctx, atOnce, n+1, func(task int) (err error) {
			r := n - 1 - task
			var refit *Model
			if r < 0 {
				refit, err = fitBaseline(ctx, train, all.opts)
			} else if refit, err = part.fit(ctx, s.ranks[r]); err == nil {
				err = tallies[r].add(ctx, f, cut, refit)
			}
			if err != nil {
				return err
			}
			byRow, err := exam.losses(ctx, refit)
			if err == nil {
				losses[r+1].add(f, cut.held, byRow)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}

	s.stability = make([]*Stability, n)
	parallel.For(atOnce, n, func(_, r int) { s.stability[r] = tallies[r].result() })
	c.Baseline = losses[0].mean()
	for r := range c.Scores {
		score, stability := &c.Scores[r], s.stability[r]
		score.HeldOut = losses[r+1].mean()
		score.Spread = losses[r+1].spreadFrom(losses[r])
		if c.Baseline > 0 {
			score.Gain = 1 - score.HeldOut/c.Baseline
		}
		score.Stability, score.TopicStability, score.Cophenetic = stability.Mean, stability.Topics, stability.Cophenetic
	}
	c.recommend(losses, nouns)
	return c, ctx.Err()
}

// fitBaseline fits the model that knows only how heavy each row and each column is.
func fitBaseline(ctx context.Context, x *dataset.Matrix, opts Options) (*Model, error) {
	opts.Guides, opts.Restarts = nil, 0
	j, err := newRefitJob(ctx, x, opts, 1)
	if err != nil {
		return nil, err
	}
	return j.fit(ctx, 1)
}
