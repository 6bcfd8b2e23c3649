package nmf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/solver"
	"github.com/nmfkit/nmfkit/internal/solver/temporal"
	"github.com/nmfkit/nmfkit/internal/spell"
)

// TemporalOptions hold the settings of the temporal model, after Mankad and
// Michailidis (arXiv:1305.7169). With X_t the rows of period t, it minimizes
//
//	sum_t |X_t - W_t H_t|^2 / 2  +  lt sum_{neighbours s, t} |H_s - H_t|^2 / 2  +  ls sum(W)
//
// The default solver keeps each row of each H_t at unit length, so that
// rescaling cannot evade the penalties, and sets their weights from the data:
//
//	lt = Smoothing |X|^2 / (k periods (Window/2))
//	ls = Sparsity |X| / sqrt(k rows)
//
// Only periods with data count, and two that have empty ones between them are
// tied more loosely. All periods start from one fit of the pooled rows, so that
// a topic is the same one throughout. An iteration costs time in proportion to
// non-zeros times k, plus periods times terms times k^2.
//
// The Multiplicative solver is the published algorithm. It takes Smoothing and
// Sparsity as lt and ls, and stops when an iteration lowers the objective by
// at most the share Options.Tol. docs/temporal.md has the details.
type TemporalOptions struct {
	// Period is the length of a period. The default suits the dates.
	Period dataset.Period `json:"period"`
	// Smoothing ties a topic to itself in neighbouring periods: Fixed(0) frees
	// it, and at Fixed(1) the neighbours on each side count as much as a typical
	// period's own rows. The default is chosen on held-out rows (see
	// Model.SmoothingTrials), or is 0.1 for the Multiplicative solver.
	Smoothing *float64 `json:"smoothing,omitempty"`
	// Sparsity gives each row fewer topics. The default is 0.05, or 0.1 for the
	// Multiplicative solver. Fixed(0) turns it off.
	Sparsity *float64 `json:"sparsity,omitempty"`
	// Window is the full width of a period's neighbourhood: Window/2 periods on
	// each side, rounded down, so 1 means none. The default is 2.
	Window int `json:"window,omitempty"`
}

// SmoothingTrial is one of the values that the smoothing was chosen from.
type SmoothingTrial struct {
	Smoothing float64 `json:"smoothing"`
	// Explained is the share of the held-out rows' sum of squares that a quick fit of the other rows explained.
	Explained float64 `json:"explained"`
}

// SmoothingTrials lists the smoothings that were tried, from the largest down.
// It is nil if there was no search. Settings holds the smoothing that was used.
func (m *Model) SmoothingTrials() []SmoothingTrial { return m.trials }

// MaxTemporalCells is the most that periods times topics times terms may come
// to. Each takes 8 bytes in the model, and 12 to 24 during the fit.
const MaxTemporalCells = 500_000_000

const (
	smoothingSetting = "--smoothing, Options.Temporal.Smoothing"
	sparsitySetting  = "--sparsity, Options.Temporal.Sparsity"
	periodSetting    = "--period, Options.Temporal.Period"
)

// admitTemporal refuses temporal settings for another model, and lets a start by period stand in for H.
func (o *Options) admitTemporal() error {
	byPeriod := o.Start != nil && len(o.Start.PeriodH) > 0
	switch {
	case o.Kind != Temporal && (byPeriod || o.Temporal != TemporalOptions{Period: o.Temporal.Period}):
		return fmt.Errorf("smoothing, sparsity, a window and a start by period are for the temporal model, not the %v one: drop them, or use --model temporal (Options.Kind)", o.Kind)
	case byPeriod && !isNil(o.Start.H):
		return errors.New("both Options.Start.H and Options.Start.PeriodH are set: keep one")
	case byPeriod:
		o.Start = &Factors{W: o.Start.W, H: o.Start.PeriodH[0], PeriodH: o.Start.PeriodH}
	}
	return nil
}

// settleTemporal checks the temporal model's options, and fills in their defaults. Smoothing stays nil if it is to be chosen.
func (o *Options) settleTemporal() error {
	// Long before this the topics stop changing; the limit keeps the objective precise.
	const largestWeight = 1e6
	t := &o.Temporal
	o.Loss, o.Solver, t.Window = cmp.Or(o.Loss, Frobenius), cmp.Or(o.Solver, HALS), cmp.Or(t.Window, 2)
	switch {
	case o.Loss != Frobenius || o.Beta != 0:
		return errors.New("the temporal model has only the Frobenius loss: drop the loss and beta (--loss, Options.Loss), or use another model (--model, Options.Kind)")
	case o.Solver != HALS && o.Solver != Multiplicative:
		return fmt.Errorf("the solver %v is not for the temporal model: use hals or mu (--solver, Options.Solver)", o.Solver)
	case t.Window < 0 || t.Window > 2*dataset.MaxPeriods:
		return fmt.Errorf("the window is %d: give 1 to %d periods (--window, Options.Temporal.Window)", t.Window, 2*dataset.MaxPeriods)
	case o.Solver == Multiplicative:
		t.Smoothing, t.Sparsity = cmp.Or(t.Smoothing, Fixed(0.1)), cmp.Or(t.Sparsity, Fixed(0.1))
		o.fillLimits(5000, 1e-6)
	default:
		t.Sparsity = cmp.Or(t.Sparsity, Fixed(0.05))
		o.fillLimits(500, 5e-4)
	}
	own := func(name, setting string, weight **float64) error {
		if *weight == nil {
			return nil
		}
		value := **weight
		if o.Solver == HALS && value > largestWeight {
			return fmt.Errorf("%s is %v: give at most %g (%s)", name, value, largestWeight, setting)
		}
		*weight = Fixed(value) // The caller may change its variable later.
		return checkWeight(name, setting, value)
	}
	return cmp.Or(own("the smoothing", smoothingSetting, &t.Smoothing), own("the sparsity", sparsitySetting, &t.Sparsity))
}

type temporalEngine struct {
	opts     Options
	timeline *dataset.Timeline
	fitter   *temporal.Fitter
	startH   []*mat.Dense // by period, from Options.Start or a temporal Options.WarmStart

	// The first fit chooses the smoothing, so that restarts and other ranks share one objective.
	choosing  sync.Mutex
	smoothing *float64
	trials    []SmoothingTrial
}

func newTemporalEngine(x *dataset.Matrix, o *Options, largestRank int) (engine, error) {
	if err := o.settleTemporal(); err != nil {
		return nil, err
	}
	if err := refuseMissing(x); err != nil {
		return nil, err
	}
	timeline, err := x.Labels().Timeline(o.Temporal.Period)
	if err != nil {
		return nil, err
	}
	periods, terms, k := len(timeline.Names), len(x.Labels().Terms), max(o.Rank, largestRank)
	if cells := float64(periods) * float64(k) * float64(terms); cells > MaxTemporalCells {
		return nil, fmt.Errorf("%s periods of %s topics and %s terms would take %.0f GB, past the limit of %d: choose a longer period (%s), fewer topics (-k) or fewer terms (--max-terms), or use --model classic",
			spell.Int(periods), spell.Int(k), spell.Int(terms), 8*cells/1e9, 8*MaxTemporalCells/1_000_000_000, periodSetting)
	}
	o.Temporal.Period = timeline.Period
	e := &temporalEngine{opts: *o, timeline: timeline, smoothing: o.Temporal.Smoothing, fitter: temporal.NewFitter(periodData(x, timeline), largestRank, o.Threads)}
	switch {
	case o.Start != nil && len(o.Start.PeriodH) > 0:
		e.startH, err = copyPeriodH(o.Start.PeriodH, periods, o.Rank, terms)
	case o.WarmStart != nil && o.WarmStart.Rank() == o.Rank:
		e.startH = o.WarmStart.periodTopicsOn(timeline, x.Labels().Terms)
	}
	return e, err
}

func periodData(x *dataset.Matrix, timeline *dataset.Timeline) temporal.Data {
	return temporal.Data{X: cellsOf(x), Index: timeline.Index, Periods: len(timeline.Names)}
}

func refuseMissing(x *dataset.Matrix) error {
	if missing := x.Missing(); missing > 0 {
		return fmt.Errorf("the temporal model takes no missing cells, and the data has %s: read blanks as zeros (--blank zero), or use --model classic (Options.Kind)", spell.Int(missing))
	}
	return nil
}

func (e *temporalEngine) fit(ctx context.Context, m *Model, start linalg.Start, c solver.Control) error {
	penalty := temporal.Penalty{Sparsity: *e.opts.Temporal.Sparsity, Reach: e.opts.Temporal.Window / 2}
	if err := e.chooseSmoothing(ctx, penalty, start.Rank); err != nil {
		return err
	}
	penalty.Smoothing = *e.smoothing
	from, solve := temporal.Start{Start: start}, e.fitter.Fit
	if start.H != nil { // not a restart
		from.PeriodH = e.startH
	}
	if e.opts.Solver == Multiplicative {
		solve = e.fitter.Multiplicative
	}
	r, err := solve(ctx, penalty, from, c)
	if err != nil {
		return err
	}
	m.w, m.h, m.periodH, m.penalty = r.W, r.H, r.PeriodH, r.RowPenalty
	m.timeline, m.trials, m.settings.Temporal.Smoothing = e.timeline, e.trials, Fixed(penalty.Smoothing)
	m.record(&r.Trace, e.fitter.Baseline(), "fit", "smoothness", "sparsity")
	if e.opts.Solver == Multiplicative && m.Explained() < 1e-3 {
		m.warnings = append(m.warnings, "The penalties erased the fit, because under the solver mu they depend on the data's unit: lower them (--smoothing, --sparsity), or use the default solver (--solver, Options.Solver).")
	}
	return nil
}

func (e *temporalEngine) chooseSmoothing(ctx context.Context, penalty temporal.Penalty, rank int) error {
	e.choosing.Lock()
	defer e.choosing.Unlock()
	if e.smoothing != nil {
		return nil
	}
	search := e.opts
	search.MaxIter = temporal.MostTrials()
	smoothing, trials, err := e.fitter.ChooseSmoothing(ctx, penalty, rank, search.Seed, search.control("choosing the smoothing"))
	if err != nil {
		return err
	}
	e.smoothing = &smoothing
	for _, trial := range trials {
		e.trials = append(e.trials, SmoothingTrial(trial))
	}
	return nil
}

func copyPeriodH(given []mat.Matrix, periods, rank, terms int) (copies []*mat.Dense, err error) {
	if len(given) != periods {
		return nil, fmt.Errorf("the start has topics for %d periods: give them for all %d, the empty ones too (Options.Start.PeriodH)", len(given), periods)
	}
	copies = make([]*mat.Dense, periods)
	for t, h := range given {
		if isNil(h) {
			return nil, fmt.Errorf("the start has no topics for period %d: give them for all %d (Options.Start.PeriodH)", t+1, periods)
		}
		if copies[t], err = copyFactor(fmt.Sprintf("H of period %d", t+1), h, rank, terms); err != nil {
			return nil, err
		}
	}
	return copies, nil
}

// periodTopicsOn returns the topics that m has at the start of each period of
// another timeline, on other terms. It returns nil if m has none for those times or terms.
func (m *Model) periodTopicsOn(timeline *dataset.Timeline, terms []string) []*mat.Dense {
	if m.timeline == nil || m.timeline.Numeric != timeline.Numeric {
		return nil
	}
	topics, period := make([]*mat.Dense, len(timeline.Starts)), *m
	for t, when := range timeline.Starts {
		period.h = m.periodH[m.timeline.Locate(when)]
		var err error
		if topics[t], err = period.topicsOn(terms, m.Rank()); err != nil {
			return nil
		}
	}
	return topics
}
