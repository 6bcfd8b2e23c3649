package nmf

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/nmfkit/nmfkit/internal/enum"
	"github.com/nmfkit/nmfkit/internal/solver/logistic"
)

// LogisticOptions hold the settings of the logistic model, in which a cell is 1
// with probability sigmoid(z), z = WH + c. Over non-negative W and H and a free
// intercept c, every solver minimizes
//
//	sum over observed cells of log(1 + exp(z)) - X z  +  Ridge (|W|^2 + |H|^2) / 2
//
// An iteration takes time in proportion to rows times columns times rank, but
// memory only for the ones, the missing cells and the factors. The log loss never
// ends above that of the best constant. The model is that of Tomé and others
// (2015), with a ridge added.
type LogisticOptions struct {
	// Intercept says how many intercepts there are. The default is one per column.
	Intercept Intercept `json:"intercept"`
	// Ridge weighs the penalty. The default is 1 or, if the rarer of the values 0
	// and 1 occurs only n < 100 times, sqrt(n/100). Fixed(0) turns it off, and
	// logits then grow without bound on separable data.
	Ridge *float64 `json:"ridge"`
	// LearningRate is the first step of the Gradient and SGD solvers, as a share
	// of the gradient over the curvature. Zero means 1. With AsPublished it is a
	// fixed multiple of the gradient, and zero means 0.001.
	LearningRate float64 `json:"learning_rate,omitempty"`
	// Epsilon guards the Multiplicative solver's division and, with AsPublished,
	// the logarithms and negative entries too. Zero means 1e-10.
	Epsilon float64 `json:"epsilon,omitempty"`
	// Metric is traced in History.Metric. It never changes what is minimized.
	// The default is none, or MeanLogLoss with AsPublished.
	Metric Metric `json:"metric,omitempty"`
	// AsPublished runs the Multiplicative (the default), Gradient or SGD solver as
	// the R package nmfbin 0.2.1 does, defects included, to repeat earlier studies.
	// There is no ridge, and Options.Tol bounds the absolute change in Metric.
	AsPublished bool `json:"as_published,omitempty"`
}

// MarshalJSON writes the options as model files and summary.json hold them, where no_ridge marks a ridge of zero.
func (l LogisticOptions) MarshalJSON() ([]byte, error) {
	type fields LogisticOptions
	return json.Marshal(struct {
		fields
		NoRidge bool `json:"no_ridge,omitempty"`
	}{fields(l), l.Ridge != nil && *l.Ridge == 0})
}

// ridge returns the weight of the penalty, or zero if none is set.
func (l LogisticOptions) ridge() float64 {
	if l.Ridge == nil {
		return 0
	}
	return *l.Ridge
}

// Intercept is the form of the logistic model's c.
type Intercept int

// The values of Intercept, each with its spelling on the command line and in files.
const (
	DefaultIntercept Intercept = iota // "default": ColumnIntercept, or GlobalIntercept with AsPublished
	GlobalIntercept                   // "global": one number
	ColumnIntercept                   // "column": one for each column, so that topics need not explain how common it is
)

var interceptNames = enum.Names[Intercept]{"default", "global", "column"}

func (i Intercept) String() string { return interceptNames.String(i) }

// MarshalText spells the value.
func (i Intercept) MarshalText() ([]byte, error) { return []byte(i.String()), nil }

// UnmarshalText reads a spelling.
func (i *Intercept) UnmarshalText(text []byte) error { return interceptNames.Parse(i, text) }

// Metric is a measure of a logistic fit over the observed cells.
type Metric int

// The values of Metric, each with its spelling on the command line and in files.
const (
	DefaultMetric      Metric = iota // "default": none, or MeanLogLoss with AsPublished
	MeanLogLoss                      // "logloss": the log loss per cell
	SummedLogLoss                    // "logloss-sum"
	MeanSquaredError                 // "mse": (X - P)^2 per cell
	SummedSquaredError               // "mse-sum"
)

var metricNames = enum.Names[Metric]{"default", "logloss", "logloss-sum", "mse", "mse-sum"}

func (m Metric) String() string { return metricNames.String(m) }

// MarshalText spells the value.
func (m Metric) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads a spelling.
func (m *Metric) UnmarshalText(text []byte) error { return metricNames.Parse(m, text) }

var logisticMethods = map[Solver]logistic.Method{
	LBFGS: logistic.LBFGS, Multiplicative: logistic.Multiplicative, Gradient: logistic.Gradient, SGD: logistic.Stochastic,
}

// settleLogistic checks the logistic model's options, and fills in their defaults.
func (o *Options) settleLogistic(d *logistic.Data) error {
	l := &o.Logistic
	o.Loss = cmp.Or(o.Loss, LogLoss)
	if l.AsPublished {
		o.Solver = cmp.Or(o.Solver, Multiplicative)
	}
	o.Solver = cmp.Or(o.Solver, LBFGS)
	if err := cmp.Or(o.checkLogistic(), o.checkPublished(d)); err != nil {
		return err
	}
	if o.hasEpsilon() {
		l.Epsilon = cmp.Or(l.Epsilon, 1e-10)
	}
	rate := 1.0
	if l.AsPublished {
		l.Intercept, l.Ridge, l.Metric, rate = GlobalIntercept, Fixed(0), cmp.Or(l.Metric, MeanLogLoss), 0.001
		o.fillLimits(1000, 1e-6)
	}
	if o.hasLearningRate() {
		l.LearningRate = cmp.Or(l.LearningRate, rate)
	}
	if l.Ridge == nil {
		// A ridge of 1 would erase the topics of a tiny table.
		l.Ridge = Fixed(math.Sqrt(float64(max(min(d.Ones, d.Zeros, 100), 1)) / 100))
	}
	l.Ridge = Fixed(*l.Ridge) // The caller may go on to change its own.
	l.Intercept = cmp.Or(l.Intercept, ColumnIntercept)
	if o.Solver == LBFGS {
		o.fillLimits(1000, 3e-4)
	}
	o.fillLimits(1000, 1e-4) // the other solvers gain less for what is left
	return nil
}

func (o *Options) hasLearningRate() bool { return o.Solver == Gradient || o.Solver == SGD }

func (o *Options) hasEpsilon() bool { return o.Solver == Multiplicative || o.Logistic.AsPublished }

func (o *Options) checkLogistic() error {
	const largest = 1e9 // single precision has room for its square
	l := o.Logistic
	_, known := logisticMethods[o.Solver]
	switch {
	case !interceptNames.Has(l.Intercept) || !metricNames.Has(l.Metric):
		return fmt.Errorf("intercept %v, metric %v: use this package's named constants", l.Intercept, l.Metric)
	case o.Loss != LogLoss || o.Beta != 0:
		return errors.New("the logistic model minimizes the log loss: drop --loss and --beta (Options.Loss, Options.Beta), and use --metric mse to trace the squared error")
	case !known:
		return fmt.Errorf("the solver %v is not for the logistic model: use lbfgs, mu, gradient or sgd (--solver, Options.Solver)", o.Solver)
	case !(l.ridge() >= 0 && l.ridge() <= largest):
		return fmt.Errorf("the ridge is %v: give a number from 0 to %g (--ridge, LogisticOptions.Ridge)", l.ridge(), largest)
	case !(l.LearningRate >= 0 && l.LearningRate <= largest):
		return fmt.Errorf("the learning rate is %v: give a positive number up to %g (--learning-rate, LogisticOptions.LearningRate)", l.LearningRate, largest)
	case !(l.Epsilon >= 0 && l.Epsilon < 1):
		return fmt.Errorf("epsilon is %v: give a small positive number such as 1e-10 (--epsilon, LogisticOptions.Epsilon)", l.Epsilon)
	case l.LearningRate != 0 && !o.hasLearningRate():
		return fmt.Errorf("the solver %v has no learning rate: drop it (--learning-rate, LogisticOptions.LearningRate), or use --solver gradient or sgd", o.Solver)
	case l.Epsilon != 0 && !o.hasEpsilon():
		return fmt.Errorf("the solver %v has no use for epsilon: drop it (--epsilon, LogisticOptions.Epsilon), or use --solver mu or --as-published", o.Solver)
	}
	return nil
}

// checkPublished refuses what the published algorithms lack.
func (o *Options) checkPublished(d *logistic.Data) error {
	var lacks string
	switch l := o.Logistic; {
	case !l.AsPublished:
		return nil
	case o.Solver == LBFGS:
		lacks = "no L-BFGS solver (--solver)"
	case l.ridge() != 0:
		lacks = "no ridge (--ridge)"
	case l.Intercept == ColumnIntercept:
		lacks = "no intercept per column (--intercept)"
	case o.WarmStart != nil:
		lacks = "no warm start (--warm-start)"
	case d.Cells() < d.X.Rows*d.X.Cols:
		lacks = "no place for missing cells"
	default:
		return nil
	}
	return fmt.Errorf("the published algorithm has %s: drop --as-published (LogisticOptions.AsPublished)", lacks)
}

// logisticProblem returns what settled options ask for on d.
func (o *Options) logisticProblem(d *logistic.Data) logistic.Problem {
	l := o.Logistic
	return logistic.Problem{
		Data: d, Ridge: l.ridge(), PerColumn: l.Intercept == ColumnIntercept,
		Method: logisticMethods[o.Solver], Rate: l.LearningRate, Epsilon: l.Epsilon, Published: l.AsPublished,
		Metric: logistic.Metric{
			Squared: l.Metric == MeanSquaredError || l.Metric == SummedSquaredError,
			Summed:  l.Metric == SummedLogLoss || l.Metric == SummedSquaredError,
		},
	}
}
