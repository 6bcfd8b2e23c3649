package logistic

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver"
)

// Method is an optimizer.
type Method int

// The methods. All but LBFGS have a published form.
const (
	LBFGS Method = iota
	Multiplicative
	Gradient
	Stochastic
)

// Problem is an objective and the way to lower it.
type Problem struct {
	Data      *Data
	Ridge     float64
	PerColumn bool // an intercept for each column
	Method    Method
	Rate      float64 // for Gradient and Stochastic
	Epsilon   float64 // for Multiplicative, and for every published form
	Metric    Metric
	// Published drops the safeguards, to do what the R package nmfbin does, in
	// double precision. It needs a global intercept, no ridge and no missing cells.
	Published bool
}

// Result is a fit. Its trace has two parts, the log loss and the penalty.
type Result struct {
	Factors
	Trace  solver.Trace
	Metric []float64 // after each iteration
}

// Fitter fits one Problem from any number of starts. It is safe for concurrent use.
type Fitter interface {
	// Fit starts from the given intercept or, if that is nil, from one that suits
	// the starting factors. A start that has H but no W needs an intercept.
	Fit(ctx context.Context, start linalg.Start, intercept []float64, c solver.Control) (*Result, error)
}

type fitter[T simd.Float] struct {
	Problem
	starter *linalg.Starter[T]
}

// NewFitter prepares for fits. If they will be of several ranks, largestRank lets them share one SVD.
func NewFitter(p Problem, largestRank, threads int) Fitter {
	if p.Published {
		return &fitter[float64]{p, newStarter[float64](p, largestRank, threads)}
	}
	return &fitter[float32]{p, newStarter[float32](p, largestRank, threads)}
}

func (f *fitter[T]) Fit(ctx context.Context, start linalg.Start, intercept []float64, c solver.Control) (*Result, error) {
	d := newDescent[T](f.Problem, start.Rank, c.Threads)
	rng := rand.New(rand.NewPCG(start.Seed, math.MaxUint64))
	if err := d.begin(ctx, f.starter, start, intercept, rng); err != nil {
		return nil, err
	}
	return d.minimize(ctx, f.optimizer(d, rng), c)
}

// optimizer makes one iteration from the current point of a descent.
type optimizer interface{ step(ctx context.Context) }

func (f *fitter[T]) optimizer(d *descent[T], rng *rand.Rand) optimizer {
	switch {
	case f.Method == Multiplicative:
		return newMultiplicative(d, f.starter.Data)
	case f.Method == Gradient:
		return &gradient[T]{d, f.Rate}
	case f.Method == Stochastic && f.Published:
		return &cellwise[T]{gradient[T]{d, f.Rate}, func() (i, j int) { return rng.IntN(d.rows), rng.IntN(d.cols) }}
	case f.Method == Stochastic:
		return newStochastic(d, rng)
	}
	return newLBFGS(d)
}

func (d *descent[T]) minimize(ctx context.Context, o optimizer, c solver.Control) (*Result, error) {
	const window = 5 // single steps gain too unevenly to judge by
	r := new(Result)
	converged := solver.Stalled(c.Tol, d.nullLoss(), window)
	if d.Published {
		converged = func(objective []float64) bool {
			last := len(objective) - 1
			return last > 0 && math.Abs(r.Metric[last]-r.Metric[last-1]) < c.Tol
		}
	}
	err := r.Trace.Run(ctx, c, converged, func() []float64 {
		d.iteration++
		o.step(ctx)
		r.Metric = append(r.Metric, d.report(d.now.loss, d.now.metric))
		return []float64{d.now.loss, d.now.penalty}
	})
	if err != nil {
		return nil, err
	}
	if d.Published {
		r.Factors = d.factorsOf(d.now.x, 1)
		return r, nil
	}
	d.finish(ctx, r)
	return r, ctx.Err()
}

// finish solves for the weights, so that new rows are weighed exactly as these were.
// A fit that was cut short may still be worse than the constant. It is then drawn
// towards the model without topics until it is not.
func (d *descent[T]) finish(ctx context.Context, r *Result) {
	x, null := d.now.x, d.NullIntercept()
	d.dropFadedTopics()
	for _, kept := range []float64{1, 0.5, 0.5, 0.25, 0} {
		if kept < 1 {
			d.scaleFactors(x, math.Sqrt(kept))
			for j := range d.cols {
				c := d.intercept(x, j)
				*c = T(kept*float64(*c) + (1-kept)*null[min(j, len(null)-1)])
			}
		}
		solveRows(ctx, d.space, d.Data, x, d.Ridge)
		if r.Factors = d.factorsOf(x, len(null)); kept == 0 {
			r.Intercept = null // in full precision
		}
		loss, penalty, metric := d.Measure(ctx, r.Factors, d.threads)
		r.Trace.Amend([]float64{loss, penalty})
		if r.Metric[len(r.Metric)-1] = metric; loss <= d.Data.Baseline() {
			return
		}
	}
}

// dropFadedTopics clears the topics that the ridge is erasing, which steps only ever shrink.
func (d *descent[T]) dropFadedTopics() {
	const faint = 1e-3 // at least twice what the topic adds to any logit
	moments := d.momentsOf(d.now.x)
	for t, w := range moments[0] {
		for b := 0; d.Ridge > 0 && w.squares+moments[1][t].squares < faint && b < d.blocks; b++ {
			clear(d.block(d.now.x, b).Row(t))
		}
	}
}

// NullIntercept returns the intercept of the model without topics.
func (p Problem) NullIntercept() []float64 {
	if p.PerColumn {
		return p.Data.columnLogits()
	}
	return []float64{p.Data.Logit()}
}

// nullLoss returns the log loss of the model without topics.
func (p Problem) nullLoss() float64 {
	if !p.PerColumn {
		return p.Data.Baseline()
	}
	loss := 0.0
	for j, logit := range p.Data.columnLogits() {
		loss += p.Data.columns[j].Loss(logit)
	}
	return loss
}
