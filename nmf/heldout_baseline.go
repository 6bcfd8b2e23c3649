package nmf

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// fitBaseline fits the model of one topic, which knows only how heavy each row and each column is.
func (e *exam) fitBaseline(ctx context.Context, opts Options) (*Model, error) {
	opts.Guides, opts.Restarts, opts.Penalty = nil, 0, Penalty{}
	if opts.Kind == Logistic { // It takes an intercept for each column to know how heavy that is.
		ridge := opts.Logistic.ridge()
		opts = Options{Kind: Logistic, Seed: opts.Seed, Threads: opts.Threads}
		if ridge > 0 {
			opts.Logistic.Ridge = &ridge
		}
	}
	j, err := newRefitJob(ctx, e.train, opts, 1)
	if err != nil {
		return nil, err
	}
	return j.fit(ctx, 1)
}

// fitLoggedBaseline knows as little, for data weighted by log(1+x). The logarithm
// flattens heavy rows more than light ones, which one topic cannot follow. So the
// topics here are the logged counts that totals predict for rows of a few sizes.
func (e *exam) fitLoggedBaseline(ctx context.Context, opts Options) (*Model, error) {
	const sizes = 4
	x := cellsOf(e.train)
	rows, columns := make([]float64, x.Rows), make([]float64, x.Cols)
	for i := range rows {
		index, value := x.Row(i)
		for p, v := range value {
			if v > 0 {
				count := math.Expm1(v)
				rows[i], columns[index[p]] = rows[i]+count, columns[index[p]]+count
			}
		}
	}
	normalized(columns)
	rows = slices.DeleteFunc(rows, func(total float64) bool { return total == 0 })
	slices.Sort(rows)
	opts.Kind, opts.Rank = Classic, sizes
	m := newModel(e.train, opts)
	m.h = mat.NewDense(sizes, x.Cols, nil)
	for t, total := range floats.LogSpan(make([]float64, sizes), rows[len(rows)/10], rows[len(rows)-1]) {
		for j, share := range columns {
			m.h.Set(t, j, meanLogged(total*share))
		}
	}
	return m, m.weighClassic(ctx)
}

// meanLogged is the mean of log(1+x) for a Poisson count x.
func meanLogged(rate float64) (mean float64) {
	if rate > 20 {
		return math.Log1p(rate) - rate/(1+rate)/(1+rate)/2
	}
	for x, p := 1.0, rate*math.Exp(-rate); x < 5+3*rate; x, p = x+1, p*rate/(x+1) {
		mean += p * math.Log1p(x)
	}
	return mean
}
