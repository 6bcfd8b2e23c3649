package nmf

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/residual"
	"github.com/nmfkit/nmfkit/internal/solver/logistic"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// A model is judged by bi-cross-validation (Owen and Perry 2009). Topics are
// fitted without one fold of the rows. Each of those rows is then weighed on
// some of its columns, and scored on the others. No cell helps to predict
// itself, nothing is assumed about the noise, and every piece stays sparse.

// splitter deals the rows of a matrix into folds.
type splitter struct {
	x        *dataset.Matrix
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
	s := &splitter{x: x, folds: min(folds, len(rows)), rng: rand.New(rand.NewPCG(seed, 0)), strata: make([]int, len(rows)), occupied: rows}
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
	return min(rows-(rows+s.folds-1)/s.folds, cols, MaxRank)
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

// exam is the rows that a fold holds out, cut into blocks of columns.
type exam struct {
	blocks []block
	// profile is each column's share of the fold's training data, and above zero.
	profile []float64
}

// block holds some columns of the held-out rows apart from the others.
type block struct {
	columns       cut
	shown, hidden *dataset.Matrix
}

func newExam(train, test *dataset.Matrix, rng *rand.Rand) (*exam, error) {
	e := &exam{profile: columnProfile(cellsOf(train))}
	// Blocks that are alike in weight never hide all of the few columns that carry a topic.
	cols := len(e.profile)
	blocks := blocksOf(cols)
	byWeight, strata := upTo(cols), make([]int, cols)
	slices.SortStableFunc(byWeight, func(a, b int) int { return cmp.Compare(e.profile[b], e.profile[a]) })
	for place, j := range byWeight {
		strata[j] = place / blocks
	}
	for _, columns := range deal(strata, blocks, rng) {
		shown, err := pickColumns(test, columns.kept)
		if err != nil {
			return nil, err
		}
		hidden, err := pickColumns(test, columns.held)
		if err != nil {
			return nil, err
		}
		e.blocks = append(e.blocks, block{columns, shown, hidden})
	}
	return e, nil
}

// blocksOf says into how many blocks the columns are cut. A narrow table can spare few at a time.
func blocksOf(cols int) int {
	const fewest, most, narrow = 4, 16, 64
	return min(cols, max(fewest, min(most, most*narrow/cols)))
}

func columnProfile(x *sparse.Matrix[float64]) []float64 {
	totals, cells := make([]float64, x.Cols), 0.0
	for p, v := range x.Value {
		if v > 0 {
			totals[x.Index[p]] += v
			cells++
		}
	}
	floats.AddConst(sumOf(totals)/cells/2, totals) // half a typical cell
	return normalized(totals)
}

// pickColumns returns the given columns, which must rise, with no weighting on record.
func pickColumns(x *dataset.Matrix, columns []int) (*dataset.Matrix, error) {
	labels := x.Labels()
	places, terms := slices.Repeat([]int32{-1}, len(labels.Terms)), make([]string, len(columns))
	for place, j := range columns {
		places[j], terms[place] = int32(place), labels.Terms[j]
	}
	cells := cellsOf(x).Filter(func(_ int, j int32, _ float64) bool { return places[j] >= 0 })
	for p, j := range cells.Index {
		cells.Index[p] = places[j]
	}
	labels.Terms, labels.Texts = terms, nil
	return dataset.FromCSR(cells.Rows, len(columns), cells.Start, cells.Index, cells.Value, labels)
}

// losses returns the loss of each held-out row under m, over all its columns.
func (e *exam) losses(ctx context.Context, m *Model) ([]float64, error) {
	m = e.smoothed(m)
	rows, _ := e.blocks[0].shown.Dims()
	total := make([]float64, rows)
	for _, b := range e.blocks {
		weighed, err := m.onColumns(b.columns.kept, b.shown).Transform(ctx, b.shown)
		if err != nil {
			return nil, err
		}
		rest := m.onColumns(b.columns.held, b.hidden)
		if m.Kind() == Logistic {
			hidden := logistic.NewData(cellsOf(b.hidden), m.settings.Threads)
			losses, _ := logistic.RowLosses(hidden, logistic.Factors{W: weighed.w, H: rest.h, Intercept: rest.intercept}, m.settings.Threads)
			floats.Add(total, losses)
			continue
		}
		topics, index := []*mat.Dense{rest.h}, []int(nil)
		if weighed.timeline != nil {
			topics, index = rest.periodH, weighed.timeline.Index
		}
		loss := residual.Loss{Beta: m.settings.beta()}
		floats.Add(total, residual.Losses(cellsOf(b.hidden), weighed.w, topics, index, loss, m.settings.Threads))
	}
	return total, nil
}

// smoothed mixes a little of the overall profile into each topic, under the
// losses that are infinite for a term that the training rows never put there.
func (e *exam) smoothed(m *Model) *Model {
	const share = 0.05
	if m.settings.beta() > 1 {
		return m
	}
	out := *m
	out.h = new(mat.Dense)
	out.h.Scale(1-share, m.h)
	for t, total := range rowSums(m.h) {
		floats.AddScaled(out.h.RawRowView(t), share*total, e.profile)
	}
	return &out
}

// onColumns returns m's topics on the given columns alone, which are those of x.
func (m *Model) onColumns(columns []int, x *dataset.Matrix) *Model {
	gather := func(dst, src []float64) {
		for place, j := range columns {
			dst[place] = src[j]
		}
	}
	narrow := func(h *mat.Dense) *mat.Dense {
		out := mat.NewDense(m.Rank(), len(columns), nil)
		for t := range m.Rank() {
			gather(out.RawRowView(t), h.RawRowView(t))
		}
		return out
	}
	out := *m
	out.labels.Terms, out.recipe, out.h, out.periodH = x.Labels().Terms, x.Recipe(), narrow(m.h), nil
	for _, h := range m.periodH {
		out.periodH = append(out.periodH, narrow(h))
	}
	if len(m.intercept) > 1 {
		out.intercept = make([]float64, len(columns))
		gather(out.intercept, m.intercept)
	}
	return &out
}
