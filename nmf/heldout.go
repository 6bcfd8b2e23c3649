package nmf

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/residual"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver/classic"
	"github.com/nmfkit/nmfkit/internal/solver/temporal"
)

// exam judges models of one fold by bi-cross-validation (Owen and Perry 2009).
// Each row that the fold holds out is weighed on most of its columns and scored
// on the rest, block by block. No cell helps to predict itself, nothing is
// assumed about the noise, and every piece stays sparse.
type exam struct {
	train  *dataset.Matrix
	times  []time.Time // of the rows held out
	blocks []block

	// Of each column of train: its share of the total, which is above zero, and its sum of squares.
	profile, squares []float64
}

// block holds some columns of the held-out rows apart from the others.
type block struct {
	columns       cut
	shown, hidden *dataset.Matrix
}

func newExam(x *dataset.Matrix, rows cut, leastSquares bool, rng *rand.Rand) (*exam, error) {
	test := x.Rows(rows.held)
	e := &exam{train: x.Rows(rows.kept), times: test.Labels().Times}
	e.measureColumns()
	for _, columns := range e.dealColumns(leastSquares, rng) {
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
	limit := max(dominantShare, timesAverage/float64(cols)) * sumOf(e.squares)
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
	floats.AddConst(sumOf(e.profile)/cells/2, e.profile) // half a typical cell
	normalized(e.profile)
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

// losses returns the loss of each held-out row, over all its columns, under a model of e.train.
func (e *exam) losses(ctx context.Context, m *Model) ([]float64, error) {
	var periods []int
	if m.timeline != nil {
		for _, when := range e.times {
			periods = append(periods, m.timeline.Locate(when))
		}
	}
	var prior *weightPrior
	if beta := m.settings.beta(); m.settings.isLeastSquares() {
		prior = e.newWeightPrior(m)
	} else if beta <= classic.KL {
		m = e.smoothed(m)
	}
	rows, _ := e.blocks[0].shown.Dims()
	total := make([]float64, rows)
	for _, b := range e.blocks {
		w, err := m.onColumns(b.columns.kept, b.shown).weighHeldOut(ctx, periods, prior.on(b.columns.kept))
		if err != nil {
			return nil, err
		}
		rest := m.onColumns(b.columns.held, b.hidden)
		topics := rest.periodH
		if periods == nil {
			topics = []*mat.Dense{rest.h}
		}
		loss := residual.Loss{Beta: m.settings.beta(), Intercept: rest.intercept}
		floats.Add(total, residual.Losses(cellsOf(b.hidden), w, topics, periods, loss, m.settings.Threads))
	}
	return total, nil
}

func (o *Options) isLeastSquares() bool { return o.Kind != Logistic && o.beta() == classic.Frobenius }

// weighHeldOut returns the weights of m.x, whose rows lie in the given periods if m has any.
// The penalty stands in for the fit's own, which has done its work on the topics.
func (m *Model) weighHeldOut(ctx context.Context, periods []int, penalty classic.RowPenalty) (*mat.Dense, error) {
	beta, threads := m.settings.beta(), m.settings.Threads
	switch m.Kind() {
	case Classic:
		return classic.NewTopics(m.h, beta, threads).Weights(ctx, classic.NewData(cellsOf(m.x), beta), penalty)
	case Temporal:
		return temporal.Data{X: cellsOf(m.x), Index: periods, Periods: len(m.periodH)}.Weights(ctx, m.periodH, penalty, threads)
	}
	weighed, err := m.Transform(ctx, m.x)
	if err != nil {
		return nil, err
	}
	return weighed.w, nil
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
	floats.Scale(unexplained*sumOf(e.squares), normalized(p.noise))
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

// onColumns returns m's topics on the given columns alone, as a model of x, which has just those.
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
	out.x, out.labels.Terms, out.recipe, out.h, out.periodH = x, x.Labels().Terms, x.Recipe(), narrow(m.h), nil
	for _, h := range m.periodH {
		out.periodH = append(out.periodH, narrow(h))
	}
	if len(m.intercept) > 1 {
		out.intercept = make([]float64, len(columns))
		gather(out.intercept, m.intercept)
	}
	return &out
}
