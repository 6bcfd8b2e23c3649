package nmf

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/solver"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// Fit factorizes x, whose rows are documents and whose columns are terms. Cells
// must not be negative; NaN marks a missing one. Fit does not change x. If x is
// a [dataset.Matrix], the model keeps it and its labels.
//
// The classic model minimizes, over non-negative W and H,
//
//	loss(X, WH) + penalties
//
// with missing cells left out (see [Loss] and [Penalty]). Under the Frobenius
// loss it runs HALS with extrapolation (Ang and Gillis 2019), and under KL
// multiplicative updates with momentum. Both cost time in proportion to
// non-zeros times rank per iteration, plus (rows + columns) rank^2 for HALS.
// Other losses visit every cell. [LogisticOptions] and [TemporalOptions]
// describe the other two models.
//
// The fit ends when it converges (see Options.Tol), at Options.MaxIter, or with
// ctx's error when ctx is cancelled.
func Fit(ctx context.Context, x mat.Matrix, opts Options) (*Model, error) {
	began := time.Now()
	j, err := newJob(ctx, x, opts, 0)
	if err != nil {
		return nil, err
	}
	m, err := j.fit(ctx, j.opts.Rank)
	if err != nil {
		return nil, err
	}
	linalg.Reclaim(len(cellsOf(m.x).Value))
	m.elapsed = time.Since(began)
	return m, nil
}

var errNilContext = errors.New("the context is nil: pass context.Background()")

// job is a matrix prepared for fits under checked options. It is safe for concurrent use.
type job struct {
	x      *dataset.Matrix
	opts   Options // with every default filled in
	engine engine
}

// engine fits one Kind of model to the matrix it was made for.
type engine interface {
	// fit sets what its kind of model holds: m's factors, in any order of topics, its history (see
	// Model.record), and any names, warnings and chosen settings. A warm start has H but no W.
	fit(ctx context.Context, m *Model, start linalg.Start, c solver.Control) error
}

// newJob checks x and opts. Where fits at several ranks will follow, largestRank lets them share one SVD.
func newJob(ctx context.Context, x mat.Matrix, opts Options, largestRank int) (*job, error) {
	if ctx == nil {
		return nil, errNilContext
	}
	data, err := dataset.FromMatrix(x, dataset.Labels{})
	if err != nil {
		return nil, err
	}
	j := &job{x: data, opts: opts}
	j.opts.Progress = progressOf(ctx, opts.Progress)
	if err := j.opts.settle(data); err != nil {
		return nil, err
	}
	if err := checkCells(data, j.opts); err != nil {
		return nil, err
	}
	// Each engine checks and fills in the options that depend on the kind: loss, solver, MaxIter, Tol and its own.
	switch j.opts.Kind {
	case Classic:
		j.engine, err = newClassicEngine(data, &j.opts, largestRank)
	case Logistic:
		j.engine, err = newLogisticEngine(data, &j.opts, largestRank)
	case Temporal:
		j.engine, err = newTemporalEngine(data, &j.opts, largestRank)
	}
	return j, err
}

// fit returns the best of the first fit and its restarts.
func (j *job) fit(ctx context.Context, rank int) (*Model, error) {
	start, err := j.start(rank)
	if err != nil {
		return nil, err
	}
	best, err := j.fitFrom(ctx, start, "fitting")
	for restart := 1; restart <= j.opts.Restarts && err == nil; restart++ {
		var m *Model
		start = linalg.Start{Method: linalg.Random, Rank: rank, Seed: j.opts.Seed + uint64(restart)<<32}
		m, err = j.fitFrom(ctx, start, fmt.Sprintf("restart %d of %d", restart, j.opts.Restarts))
		if err == nil && m.Objective() < best.Objective() {
			best = m
		}
	}
	if err != nil {
		return nil, err
	}
	best.orderTopics()
	best.warnings = append(best.warnings, best.diagnose()...)
	return best, nil
}

func (j *job) fitFrom(ctx context.Context, start linalg.Start, stage string) (*Model, error) {
	m := newModel(j.x, j.opts)
	m.settings.Rank, m.names = start.Rank, make([]string, start.Rank)
	if j.opts.WarmStart != nil && start.H != nil {
		copy(m.names, j.opts.WarmStart.names)
	}
	err := j.engine.fit(ctx, m, start, j.opts.control(stage))
	if errors.Is(err, solver.ErrDiverged) {
		err = fmt.Errorf("%w: use the default loss and solver, or rescale the cells", err)
	}
	return m, err
}

// newModel returns a model of x that has no factors yet.
func newModel(x *dataset.Matrix, settings Options) *Model {
	settings.Start, settings.WarmStart, settings.Progress = nil, nil, nil
	return &Model{settings: settings, labels: x.Labels(), recipe: x.Recipe(), x: x, nonZeros: x.NonZeros(), memo: new(memo)}
}

// control returns the driver's settings for one stage of a job.
func (o *Options) control(stage string) solver.Control {
	c := solver.Control{MaxIter: o.MaxIter, Tol: o.Tol, Threads: o.Threads}
	if report := o.Progress; report != nil {
		c.Progress = func(iteration int, objective float64) {
			report(Progress{Stage: stage, Iteration: iteration, MaxIter: c.MaxIter, Objective: objective})
		}
		c.Starting = func(step, steps int) { report(Progress{Stage: "starting", Iteration: step, MaxIter: steps}) }
	}
	return c
}

// record keeps a trace as m's history. parts names those of its parts to keep, "fit" first.
func (m *Model) record(trace *solver.Trace, baseline float64, parts ...string) {
	m.history = History{Objective: trace.Objective, Baseline: baseline}
	for p, name := range parts {
		values := make([]float64, len(trace.Parts))
		for i := range values {
			values[i] = trace.Parts[i][p]
		}
		m.history.Parts = append(m.history.Parts, Series{name, values})
	}
	m.stop = IterationLimit
	if trace.Converged {
		m.stop = Converged
	}
}

// cellsOf returns a view of x's cells for the numerics, which know no labels.
func cellsOf(x *dataset.Matrix) *sparse.Matrix[float64] {
	cells := new(sparse.Matrix[float64])
	cells.Rows, cells.Cols = x.Dims()
	cells.Start, cells.Index, cells.Value = x.CSR()
	return cells
}
