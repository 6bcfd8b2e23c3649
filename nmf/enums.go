package nmf

import (
	"strings"

	"github.com/nmfkit/nmfkit/internal/enum"
)

// Kind is one of the three models.
type Kind int

// The values of Kind, each with its spelling on the command line and in files.
const (
	Classic  Kind = iota // "classic": X ~ WH
	Logistic             // "logistic": P(X = 1) = sigmoid(WH + c), for 0/1 data
	Temporal             // "temporal": X_t ~ W_t H_t, with topics that change smoothly over periods
)

var kindNames = enum.Names[Kind]{"classic", "logistic", "temporal"}

func (k Kind) String() string { return kindNames.String(k) }

// MarshalText spells the value.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads a spelling.
func (k *Kind) UnmarshalText(text []byte) error { return kindNames.Parse(k, text) }

// Loss measures how far the fitted matrix Y is from X.
type Loss int

// The values of Loss, each with its spelling on the command line and in files.
const (
	DefaultLoss    Loss = iota // "default": Frobenius, or LogLoss for the logistic model
	Frobenius                  // "frobenius": sum (X-Y)^2 / 2
	KL                         // "kl": Kullback-Leibler, sum X log(X/Y) - X + Y: the natural loss for counts
	ItakuraSaito               // "is": sum X/Y - log(X/Y) - 1; needs X > 0
	BetaDivergence             // "beta": the family that holds those three at Options.Beta = 2, 1 and 0
	LogLoss                    // "logloss": logistic model only
)

var lossNames = enum.Names[Loss]{"default", "frobenius", "kl", "is", "beta", "logloss"}

func (l Loss) String() string { return lossNames.String(l) }

// MarshalText spells the value.
func (l Loss) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText reads a spelling.
func (l *Loss) UnmarshalText(text []byte) error { return lossNames.Parse(l, text) }

// Solver is an algorithm that lowers the objective.
type Solver int

// The values of Solver, each with its spelling on the command line and in files.
const (
	DefaultSolver     Solver = iota // "default": the fastest one for the model and loss
	HALS                            // "hals": block coordinate descent: the default for Frobenius and temporal fits
	Extrapolated                    // "extrapolated": multiplicative updates with momentum: the default for other classic losses
	CoordinateDescent               // "cd": scikit-learn's plain coordinate descent, in double precision
	Multiplicative                  // "mu": the published multiplicative updates of each model
	LBFGS                           // "lbfgs": projected L-BFGS: the logistic default
	Gradient                        // "gradient": projected gradient descent, logistic model only
	SGD                             // "sgd": stochastic gradient descent, logistic model only
)

var solverNames = enum.Names[Solver]{"default", "hals", "extrapolated", "cd", "mu", "lbfgs", "gradient", "sgd"}

func (s Solver) String() string { return solverNames.String(s) }

// MarshalText spells the value.
func (s Solver) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a spelling, or "mur", which is nmfbin's name for Multiplicative.
func (s *Solver) UnmarshalText(text []byte) error {
	if strings.EqualFold(string(text), "mur") {
		text = []byte(Multiplicative.String())
	}
	return solverNames.Parse(s, text)
}

// Init is a way to choose the starting factors.
type Init int

// The values of Init, each with its spelling on the command line and in files.
const (
	DefaultInit   Init = iota // "default": Merged, or NNDSVDAverage for the logistic model and the solvers cd and mu
	NNDSVD                    // "nndsvd": Boutsidis and Gallopoulos (2008), zeros kept
	NNDSVDAverage             // "nndsvda": zeros filled with the mean of X
	NNDSVDRandom              // "nndsvdar": zeros filled with small random values
	SVD                       // "svd": absolute values of the singular vectors
	Random                    // "random": uniform draws, scaled to the data
	Merged                    // "merged": NNDSVDAverage with spare topics, which are briefly fitted and then merged away
)

var initNames = enum.Names[Init]{"default", "nndsvd", "nndsvda", "nndsvdar", "svd", "random", "merged"}

func (i Init) String() string { return initNames.String(i) }

// MarshalText spells the value.
func (i Init) MarshalText() ([]byte, error) { return []byte(i.String()), nil }

// UnmarshalText reads a spelling.
func (i *Init) UnmarshalText(text []byte) error { return initNames.Parse(i, text) }

// Stop says why a fit ended.
type Stop int

// The values of Stop, each with its spelling on the command line and in files.
const (
	Converged      Stop = iota // "converged": progress fell below Options.Tol
	IterationLimit             // "max_iter": Options.MaxIter came first
)

var stopNames = enum.Names[Stop]{"converged", "max_iter"}

func (s Stop) String() string { return stopNames.String(s) }

// MarshalText spells the value.
func (s Stop) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a spelling.
func (s *Stop) UnmarshalText(text []byte) error { return stopNames.Parse(s, text) }
