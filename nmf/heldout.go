package nmf

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/residual"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver/classic"
	"github.com/nmfkit/nmfkit/internal/solver/logistic"
	"github.com/nmfkit/nmfkit/internal/solver/temporal"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// exam judges models of one fold by bi-cross-validation (Owen and Perry 2009).
// Each row that the fold holds out is weighed on most of its columns and scored
// on the rest, block by block. No cell helps to predict itself, nothing is
// assumed about the noise, and every piece stays sparse.
type exam struct {
	train, test *dataset.Matrix
	blocks      []block

	// Of each column of train: its share of the total, which is above zero, and its sum of squares.
	profile, squares []float64
}

// block holds some columns of the held-out rows apart from the others.
type block struct {
	columns       cut
	shown, hidden *sparse.Matrix[float64]
}

func newExam(x *dataset.Matrix, rows cut, leastSquares bool, rng *rand.Rand) *exam {
	test := x.Rows(rows.held)
	e := &exam{train: x.Rows(rows.kept), test: test}
	e.measureColumns()
	for _, columns := range e.dealColumns(leastSquares, rng) {
		e.blocks = append(e.blocks, block{columns, pickColumns(cellsOf(test), columns.kept), pickColumns(cellsOf(test), columns.held)})
	}
	return e
}

// dealColumns cuts the columns into blocks that are alike in weight, so that none hides all that carries a topic.
func (e *exam) dealColumns(leastSquares bool, rng *rand.Rand) []cut {
	cols := len(e.profile)
	byWeight, strata, blocks := upTo(cols), make([]int, cols), blocksOf(cols)
	slices.SortStableFunc(byWeight, func(a, b int) int { return cmp.Compare(e.profile[b], e.profile[a]) })
	for place, j := range byWeight {
		strata[j] = place / blocks
	}
	cuts := deal(strata, blocks, rng)
	if !leastSquares {
		return cuts
	}
	// A column that dominates the squares, as a stop word does in raw counts, is always
	// shown. Otherwise the comparison would only ask which rank predicts that column.
	const dominantShare, timesAverage = 0.02, 10
	limit := max(dominantShare, timesAverage/float64(cols)) * simd.Sum(e.squares)
	dominates := func(j int) bool { return e.squares[j] > limit }
	for b, c := range cuts {
		for _, j := range c.held {
			if dominates(j) {
				c.kept = append(c.kept, j)
			}
		}
		slices.Sort(c.kept)
		cuts[b] = cut{c.kept, slices.DeleteFunc(c.held, dominates)}
	}
	return slices.DeleteFunc(cuts, func(c cut) bool { return len(c.held) == 0 })
}

// blocksOf says into how many blocks the columns are cut. A narrow table can spare few at a time.
func blocksOf(cols int) int {
	const fewest, most, narrow = 4, 16, 64
	return min(cols, max(fewest, min(most, most*narrow/cols)))
}

func (e *exam) measureColumns() {
	x, cells := cellsOf(e.train), 0.0
	e.profile, e.squares = make([]float64, x.Cols), make([]float64, x.Cols)
	for p, v := range x.Value {
		if v > 0 {
			e.profile[x.Index[p]] += v
			e.squares[x.Index[p]] += v * v
			cells++
		}
	}
	floats.AddConst(simd.Sum(e.profile)/cells/2, e.profile) // half a typical cell
	normalized(e.profile)
}

// pickColumns returns the given columns, which must rise.
func pickColumns(x *sparse.Matrix[float64], columns []int) *sparse.Matrix[float64] {
	places := slices.Repeat([]int32{-1}, x.Cols)
	for place, j := range columns {
		places[j] = int32(place)
	}
	picked := x.Filter(func(_ int, j int32, _ float64) bool { return places[j] >= 0 })
	picked.Cols = len(columns)
	for p, j := range picked.Index {
		picked.Index[p] = places[j]
	}
	return picked
}

// losses returns the loss of each held-out row, over all its columns, under a model of e.train.
func (e *exam) losses(ctx context.Context, m *Model) ([]float64, error) {
	var prior *weightPrior
	if beta := m.settings.beta(); m.settings.isLeastSquares() {
		prior = e.newWeightPrior(m)
	} else if beta <= classic.KL {
		m = e.smoothed(m)
	}
	if m.timeline != nil {
		return e.lossesByPeriod(ctx, m, prior)
	}
	total := make([]float64, e.blocks[0].shown.Rows)
	for _, b := range e.blocks {
		losses, err := b.losses(ctx, m, prior.on(b.columns.kept))
		if err != nil {
			return nil, err
		}
		floats.Add(total, losses)
	}
	return total, nil
}

// lossesByPeriod takes all blocks together, because a temporal model's topics are too large to go through for each.
func (e *exam) lossesByPeriod(ctx context.Context, m *Model, prior *weightPrior) ([]float64, error) {
	data := temporal.Data{X: cellsOf(e.test), Periods: len(m.periodH)}
	for _, when := range e.test.Labels().Times {
		data.Index = append(data.Index, m.timeline.Locate(when))
	}
	var blocks []temporal.Block
	for _, b := range e.blocks {
		blocks = append(blocks, temporal.Block{Terms: b.columns.held, Penalty: prior.on(b.columns.kept)})
	}
	return data.Predict(ctx, m.periodH, blocks, m.settings.Threads)
}

func (o *Options) isLeastSquares() bool { return o.Kind != Logistic && o.beta() == classic.Frobenius }

// losses weighs each row on the shown columns, and returns its loss on the hidden
// ones. The penalty stands in for the fit's, which has done its work on the topics.
func (b *block) losses(ctx context.Context, m *Model, penalty classic.RowPenalty) ([]float64, error) {
	beta, threads := m.settings.beta(), m.settings.Threads
	shown, shownIntercept := m.onColumns(b.columns.kept)
	hidden, hiddenIntercept := m.onColumns(b.columns.held)
	if m.Kind() == Logistic {
		w, err := logistic.Weights(ctx, logistic.NewData(b.shown, threads), logistic.Factors{H: shown, Intercept: shownIntercept}, m.settings.Logistic.ridge(), threads)
		if err != nil {
			return nil, err
		}
		losses, _ := logistic.RowLosses(logistic.NewData(b.hidden, threads), logistic.Factors{W: w, H: hidden, Intercept: hiddenIntercept}, threads)
		return losses, nil
	}
	w, err := classic.NewTopics(shown, beta, threads).Weights(ctx, classic.NewData(b.shown, beta), penalty)
	if err != nil {
		return nil, err
	}
	return residual.Losses(b.hidden, w, []*mat.Dense{hidden}, nil, beta, threads), nil
}

// weightPrior keeps least squares from guessing wildly at a topic whose main
// terms are hidden. Each weight gets the ridge of the best linear predictor: the
// variance of the noise along the topic, over the mean square of its weights.
type weightPrior struct {
	h       *mat.Dense
	noise   []float64 // the training rows' squared residuals in each column
	weights []float64 // their squared weights in each topic
}

func (e *exam) newWeightPrior(m *Model) *weightPrior {
	k, threads := m.Rank(), m.settings.Threads
	gram := linalg.MomentsOf(linalg.Convert[float64](linalg.View(m.w), 1, threads), threads).GramMatrix()
	p := &weightPrior{h: m.h, noise: make([]float64, len(e.squares)), weights: make([]float64, k)}
	for t := range k {
		p.weights[t] = gram.Row(t)[t]
	}
	// At an optimum a column's residual is orthogonal to its fit, so their squares add up to the column's.
	terms := linalg.FromTopics(m.h, threads)
	weighted := simd.NewMatrix[float64](terms.Rows, k)
	simd.Multiply(simd.Replace, weighted, terms, linalg.Convert[float64](gram, 1, 1))
	unexplained := max(0, 1-m.Explained())
	for j, squares := range e.squares {
		// Missing cells and a fit short of its optimum spoil the difference, hence the floor and the rescaling.
		p.noise[j] = max(squares-simd.Dot(weighted.Row(j), terms.Row(j)), unexplained*squares/10)
	}
	floats.Scale(unexplained*simd.Sum(e.squares), normalized(p.noise))
	return p
}

// on returns the ridge for weighing a row on the given columns. A nil prior has none.
func (p *weightPrior) on(columns []int) classic.RowPenalty {
	if p == nil {
		return classic.RowPenalty{}
	}
	k := len(p.weights)
	penalty := classic.RowPenalty{L1: make([]float64, k), Ridge: make([]float64, k)}
	for t, weights := range p.weights {
		noise, length, topic := 0.0, 0.0, p.h.RawRowView(t)
		for _, j := range columns {
			square := topic[j] * topic[j]
			noise, length = noise+square*p.noise[j], length+square
		}
		if length > 0 && weights > 0 {
			penalty.Ridge[t] = noise / length / weights
		}
	}
	return penalty
}

// smoothed mixes a little of the overall profile into each topic, under the
// losses that are infinite for a term that the training rows never put there.
func (e *exam) smoothed(m *Model) *Model {
	const share = 0.05
	out := *m
	out.h = new(mat.Dense)
	out.h.Scale(1-share, m.h)
	for t, total := range rowSums(m.h) {
		floats.AddScaled(out.h.RawRowView(t), share*total, e.profile)
	}
	return &out
}

// onColumns returns H and the intercept on the given columns alone.
func (m *Model) onColumns(columns []int) (topics *mat.Dense, intercept []float64) {
	gather := func(dst, src []float64) {
		for place, j := range columns {
			dst[place] = src[j]
		}
	}
	topics = mat.NewDense(m.Rank(), len(columns), nil)
	for t := range m.Rank() {
		gather(topics.RawRowView(t), m.h.RawRowView(t))
	}
	if intercept = m.intercept; len(intercept) > 1 {
		intercept = make([]float64, len(columns))
		gather(intercept, m.intercept)
	}
	return topics, intercept
}
