package nmf

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/nmfkit/nmfkit/dataset"
)

// Request is what a user has decided about a fit. The zero value leaves everything to Choose.
type Request struct {
	// Options are passed on, with their Kind filled in, and the Loss of any WarmStart.
	Options Options
	// Weighting is the weighting to apply.
	Weighting dataset.Weighting
	// KeepKind and KeepWeighting say that the zero values, Classic and
	// Unweighted, are meant. Any other value is always kept.
	KeepKind, KeepWeighting bool
}

// Plan is a Request with nothing left open. To carry it out:
//
//	nmf.Fit(ctx, x.Weight(plan.Weighting), plan.Options)
type Plan struct {
	Options   Options
	Weighting dataset.Weighting
	// Notes gives each choice that was made, its reason and the flag that changes it.
	Notes []string
}

// Choose picks the model and the weighting that suit x, as the nmfreport command does.
//
// Options that only one model has select that model. Otherwise dated rows get
// the temporal model, a 0/1 table the logistic one, and the rest the classic one.
//
// Edge weights get log(1+x). Texts and counts get TF-IDF under the Frobenius loss,
// and no weighting under the others. For the logistic model, texts become presence
// and absence. Other numbers, and tables with missing cells, stay as they are.
//
// It returns an error if the options do not suit each other or the model.
func Choose(x *dataset.Matrix, r Request) (Plan, error) {
	if x == nil {
		return Plan{}, errors.New("there is no matrix to choose a model for")
	}
	plan := Plan{Options: r.Options, Weighting: r.Weighting}
	var reason string
	if !r.KeepKind && r.Options.Kind == Classic {
		plan.Options.Kind, reason = chooseKind(x, r)
		plan.Notes = append(plan.Notes, fmt.Sprintf("model: %v, because %s (--model)", plan.Options.Kind, reason))
	}
	if o := &plan.Options; o.WarmStart != nil && o.WarmStart.Kind() == o.Kind && o.Loss == DefaultLoss {
		o.Loss, o.Beta = o.WarmStart.settings.Loss, o.WarmStart.settings.Beta
		plan.Notes = append(plan.Notes, fmt.Sprintf("loss: %v, because the warm start has it (--loss)", o.Loss))
	}
	if !r.KeepWeighting && r.Weighting == dataset.Unweighted {
		plan.Weighting, reason = chooseWeighting(x, plan.Options)
		plan.Notes = append(plan.Notes, fmt.Sprintf("weighting: %v, because %s (--weight)", plan.Weighting, reason))
	}
	return plan, checkOptions(plan.Options, x)
}

// ChooseForBatches is Choose for FitBatches, which has only the classic model.
func ChooseForBatches(ctx context.Context, batches Batches, r Request) (Plan, error) {
	var telling *dataset.Matrix
	// A table is counts, or 0/1, only if every block is.
	for b := 0; b < batches.Len() && ctx.Err() == nil; b++ {
		block, err := batches.Block(b)
		if err != nil {
			return Plan{}, err
		}
		if telling == nil || telling.IsBinary() || !block.IsCounts() {
			telling = block
		}
		if r.KeepWeighting || block.Labels().Kind != dataset.Table || !block.IsCounts() {
			break
		}
	}
	if err := ctx.Err(); err != nil {
		return Plan{}, err
	}
	r.KeepKind = true
	return Choose(telling, r)
}

// checkOptions finds the mistakes that Fit would find in the options themselves. Whether they suit x is left to Fit.
func checkOptions(o Options, x *dataset.Matrix) error {
	rank := o.Rank
	o.Rank = 1
	if err := o.settle(x); err != nil {
		return err
	}
	switch o.Rank = cmp.Or(rank, MaxRank); o.Kind {
	case Temporal:
		return o.settleTemporal()
	case Logistic:
		o.Loss, o.Solver = cmp.Or(o.Loss, LogLoss), cmp.Or(o.Solver, LBFGS)
		return o.checkLogistic()
	}
	return o.settleClassic()
}

func chooseKind(x *dataset.Matrix, r Request) (Kind, string) {
	o, labels := r.Options, x.Labels()
	if kind, setting := impliedKind(o); setting != "" {
		return kind, "only it has " + setting
	}
	zeroOne := labels.Kind == dataset.Table && x.IsBinary()
	leastSquares := o.Loss == Frobenius || o.Solver == HALS || r.Weighting == dataset.TFIDF || r.Weighting == dataset.Log
	switch {
	case o.WarmStart != nil:
		return o.WarmStart.Kind(), "the warm start is one"
	case labels.Times != nil && x.Missing() == 0:
		return Temporal, "the rows are dated"
	case zeroOne && !leastSquares:
		return Logistic, "every cell is 0 or 1"
	case zeroOne:
		return Classic, "the loss, solver or weighting does not suit the logistic model"
	case labels.Times != nil:
		return Classic, "the temporal model takes no missing cells"
	}
	return Classic, "the rows have no dates and the cells are not a 0/1 table"
}

// impliedKind finds a setting that only one model has.
func impliedKind(o Options) (kind Kind, setting string) {
	smoothing := o.Temporal
	smoothing.Period = dataset.Period{} // The other models use it for their shares over time.
	switch {
	case o.Loss == LogLoss:
		return Logistic, "the log loss"
	case o.Loss != DefaultLoss && o.Loss != Frobenius:
		return Classic, "the loss " + o.Loss.String()
	case o.Solver == LBFGS || o.Solver == Gradient || o.Solver == SGD:
		return Logistic, "the solver " + o.Solver.String()
	case o.Solver == CoordinateDescent || o.Solver == Extrapolated:
		return Classic, "the solver " + o.Solver.String()
	case o.Penalty != Penalty{}:
		return Classic, "L1 and L2 penalties"
	case len(o.Guides) > 0:
		return Classic, "seed words"
	case o.Logistic != LogisticOptions{}:
		return Logistic, "the logistic settings given"
	case smoothing != TemporalOptions{}:
		return Temporal, "the temporal settings given"
	}
	return Classic, ""
}

func chooseWeighting(x *dataset.Matrix, o Options) (dataset.Weighting, string) {
	kind := x.Labels().Kind
	switch {
	case x.Recipe().Weighting() != dataset.Unweighted:
		return dataset.Unweighted, "the data is already weighted by " + x.Recipe().Weighting().String()
	case o.Kind == Logistic && kind == dataset.Texts:
		return dataset.Binary, "the logistic model asks only whether a term occurs"
	case o.Kind == Logistic && x.IsBinary():
		return dataset.Unweighted, "every cell is 0 or 1"
	case o.WarmStart != nil && o.WarmStart.Kind() == o.Kind && o.WarmStart.settings.beta() == o.beta():
		return o.WarmStart.recipe.Weighting(), "the warm start has it"
	case o.Kind == Logistic:
		return dataset.Unweighted, "the logistic model takes a table as it is"
	case kind == dataset.Network:
		return dataset.Log, "a few heavy edges would otherwise decide the communities"
	case o.beta() != 2:
		return dataset.Unweighted, fmt.Sprintf("the loss %v takes the data as it is", o.Loss)
	case kind == dataset.Texts:
		return dataset.TFIDF, "the cells are word counts"
	case x.IsBinary():
		return dataset.Unweighted, "every cell is 0 or 1"
	case x.Missing() > 0:
		return dataset.Unweighted, "missing cells are predicted in the table's own units"
	case x.IsCounts():
		return dataset.TFIDF, "the cells are counts"
	}
	return dataset.Unweighted, "the cells are not counts"
}
