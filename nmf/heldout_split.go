package nmf

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/parallel"
)

// splitter deals the rows of a matrix into folds.
type splitter struct {
	x        *dataset.Matrix
	timeline *dataset.Timeline // of x, if the fits are temporal
	folds    int
	rng      *rand.Rand
	strata   []int  // of the rows: each is spread evenly over the folds
	occupied []bool // the rows that hold a positive cell
}

var errTooSmall = errors.New("nothing can be held out: at least two rows and two columns must hold data")

// newSplitter makes fewer folds than asked for if there are fewer rows. timeline may be nil.
func newSplitter(x *dataset.Matrix, timeline *dataset.Timeline, folds int, seed uint64) (*splitter, error) {
	rows, columns := occupied(cellsOf(x))
	if countTrue(rows) < 2 || countTrue(columns) < 2 {
		return nil, errTooSmall
	}
	s := &splitter{x: x, timeline: timeline, folds: min(folds, len(rows)), rng: rand.New(rand.NewPCG(seed, 0)), strata: make([]int, len(rows)), occupied: rows}
	for i := range rows {
		if !rows[i] {
			s.strata[i] = -1
		} else if timeline != nil {
			s.strata[i] = timeline.Index[i]
		}
	}
	return s, nil
}

func countTrue(marks []bool) (n int) {
	for _, marked := range marks {
		if marked {
			n++
		}
	}
	return n
}

// mostTopics is the largest rank that every fold can be fitted with.
func (s *splitter) mostTopics() int {
	rows, cols := s.x.Dims()
	return min(rows-(rows+s.folds-1)/s.folds, cols, MaxRank, MaxTemporalCells/s.periods()/cols)
}

func (s *splitter) periods() int {
	if s.timeline == nil {
		return 1
	}
	return len(s.timeline.Names)
}

// concurrentFits says how many of the given fits run at once. A core to each
// is fastest, but large fits share the cores to save memory.
func (s *splitter) concurrentFits(fits, rank, threads int) int {
	const numbersAtOnce = 1 << 26
	rows, cols := s.x.Dims()
	numbers := len(cellsOf(s.x).Value) + rank*(rows+s.periods()*cols)
	return max(1, min(parallel.Threads(threads), fits, numbersAtOnce/numbers))
}

// cut is the rows, or the columns, that one fold keeps and those that it holds out.
type cut struct{ kept, held []int }

// deal spreads items evenly over folds within each stratum, and at random otherwise.
func deal(strata []int, folds int, rng *rand.Rand) []cut {
	order := rng.Perm(len(strata))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(strata[a], strata[b]) })
	foldOf := make([]int, len(order))
	for place, item := range order {
		foldOf[item] = place % folds
	}
	cuts := make([]cut, folds)
	for item, own := range foldOf {
		for f := range cuts {
			if f == own {
				cuts[f].held = append(cuts[f].held, item)
			} else {
				cuts[f].kept = append(cuts[f].kept, item)
			}
		}
	}
	return cuts
}

// rounds deals the rows the given number of times. Each round holds every row out once.
func (s *splitter) rounds(n int) (cuts []cut) {
	for range n {
		cuts = append(cuts, deal(s.strata, s.folds, s.rng)...)
	}
	return cuts
}

// newRefitJob prepares silent fits of some of a model's rows.
func newRefitJob(ctx context.Context, x *dataset.Matrix, opts Options, largestRank int) (*job, error) {
	opts.Rank, opts.Progress = largestRank, func(Progress) {}
	opts.Guides = slices.DeleteFunc(slices.Clone(opts.Guides), func(g Guide) bool {
		_, _, err := findSeeds(x, []Guide{g})
		return err != nil // all its words were in the rows held out
	})
	return newJob(ctx, x, opts, largestRank)
}
