package nmf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"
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
	// default is 50,000, the least is 30, and a negative value uses all.
	MaxRows int
}

const (
	defaultMaxRank, defaultMaxRows = 30, 50_000
	fewRows                        = 30 // with fewer, weak structure cannot show
	maxRowsSetting                 = "--max-rows, RankOptions.MaxRows"
)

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
	// The topics that were scored are m's, unless they came from a sample of the rows.
	if tally := s.candidates[slices.Index(s.ranks, m.Rank())].tally; mat.Equal(tally.h, m.h) {
		m.stability = tally.result()
	} else if m.stability, err = m.stabilityOn(ctx, s.split, s.cuts, s.work.report); err != nil {
		return nil, err
	}
	if c.Verdict == NoStructure {
		m.warnings = append(m.warnings, fmt.Sprintf("The comparison of ranks found no structure, so do not interpret these %s: check the input and its weighting.", m.Nouns().Topics))
	}
	m.elapsed = time.Since(began)
	return m, nil
}

// RankComparison returns the evidence for the rank of a model from FitBestRank, and nil for any other.
func (m *Model) RankComparison() *RankComparison { return m.ranks }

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
