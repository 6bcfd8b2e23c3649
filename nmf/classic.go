package nmf

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/solver"
	"github.com/nmfkit/nmfkit/internal/solver/classic"
)

type classicEngine struct {
	data     classic.Data
	fitter   *classic.Fitter
	warnings []string
}

func newClassicEngine(x *dataset.Matrix, o *Options, largestRank int) (engine, error) {
	if err := o.settleClassic(); err != nil {
		return nil, err
	}
	if err := checkPositive(x, o.beta()); err != nil {
		return nil, err
	}
	e := &classicEngine{data: classic.NewData(cellsOf(x), o.beta())}
	seeds, warnings, err := findSeeds(x, o.Guides)
	if err != nil {
		return nil, err
	}
	e.warnings = warnings
	e.fitter = classic.NewFitter(classic.Problem{
		Data: e.data, Penalty: classic.Penalty(o.Penalty), Seeds: seeds,
		Multiplicative: o.Solver == Extrapolated || o.Solver == Multiplicative,
		Plain:          o.Solver == CoordinateDescent || o.Solver == Multiplicative,
	}, largestRank, o.Threads)
	return e, nil
}

func (e *classicEngine) fit(ctx context.Context, m *Model, start linalg.Start, c solver.Control) (err error) {
	if start.H != nil && start.W == nil {
		if start.W, err = classic.NewTopics(start.H, e.data.Beta, c.Threads).Weights(ctx, e.data, classic.RowPenalty{}); err != nil {
			return err
		}
	}
	r, err := e.fitter.Fit(ctx, start, c)
	if err != nil {
		return err
	}
	m.w, m.h, m.penalty, m.warnings = r.W, r.H, r.RowPenalty, slices.Clone(e.warnings)
	parts := []string{"fit"}
	if classic.Penalty(m.settings.Penalty).Any() {
		parts = append(parts, "penalty")
	}
	m.record(&r.Trace, e.fitter.Baseline(), parts...)
	for topic, guide := range m.settings.Guides {
		m.names[topic] = cmp.Or(guide.Name, strings.Join(guide.Words, ", "))
	}
	return nil
}

// settleClassic checks the classic model's options, and fills in their defaults.
func (o *Options) settleClassic() error {
	const widestBeta = 10
	if o.Loss == DefaultLoss {
		o.Loss = Frobenius
	}
	frobenius := o.beta() == classic.Frobenius
	if o.Solver == DefaultSolver {
		o.Solver = Extrapolated
		if frobenius {
			o.Solver = HALS
		}
	}
	switch {
	case o.Loss == LogLoss:
		return fmt.Errorf("the loss %v is for the logistic model: use --model logistic (Options.Kind)", o.Loss)
	case o.Beta != 0 && o.Loss != BetaDivergence:
		return fmt.Errorf("beta is %v but the loss is %v: use --loss beta (Options.Loss)", o.Beta, o.Loss)
	case !(math.Abs(o.Beta) <= widestBeta):
		return fmt.Errorf("beta is %v: give a number from %d to %d (--beta, Options.Beta)", o.Beta, -widestBeta, widestBeta)
	case o.Solver == LBFGS || o.Solver == Gradient || o.Solver == SGD:
		return fmt.Errorf("the solver %v is for the logistic model: use hals, extrapolated, cd or mu (--solver, Options.Solver)", o.Solver)
	case !frobenius && (o.Solver == HALS || o.Solver == CoordinateDescent):
		return fmt.Errorf("the solver %v needs the Frobenius loss: use extrapolated or mu with %v (--solver, Options.Solver)", o.Solver, o.Loss)
	case len(o.Guides) > o.Rank:
		return fmt.Errorf("%d guided topics do not fit in %d: raise the rank (-k, Options.Rank)", len(o.Guides), o.Rank)
	}
	if o.Solver == HALS || o.Solver == Extrapolated {
		o.fillLimits(500, 5e-5)
	} else {
		o.fillLimits(1000, 1e-5) // without momentum, a small gain says less about what is left
	}
	return cmp.Or(
		checkWeight("the L1 penalty on W", "--l1-w, Penalty.L1W", o.Penalty.L1W), checkWeight("the L1 penalty on H", "--l1-h, Penalty.L1H", o.Penalty.L1H),
		checkWeight("the L2 penalty on W", "--l2-w, Penalty.L2W", o.Penalty.L2W), checkWeight("the L2 penalty on H", "--l2-h, Penalty.L2H", o.Penalty.L2H))
}

// checkPositive refuses a zero under the losses that make it infinite.
func checkPositive(x *dataset.Matrix, beta float64) error {
	cells, labels := cellsOf(x), x.Labels()
	for i := 0; beta <= 0 && i < cells.Rows; i++ {
		if index, _ := cells.Row(i); len(index) < cells.Cols {
			j := 0
			for j < len(index) && int(index[j]) == j {
				j++
			}
			return fmt.Errorf("row %q, column %q is zero, but Itakura-Saito and any beta up to 0 need positive cells: use the KL loss (--loss kl, Options.Loss)", labels.IDs[i], labels.Terms[j])
		}
	}
	return nil
}
