package nmf

import "gonum.org/v1/gonum/mat"

// Options control a fit. The zero value fits ten classic topics.
type Options struct {
	// Kind picks the model. The default is Classic.
	Kind Kind `json:"model"`
	// Rank is the number of topics. Zero means 10, or fewer if the matrix is
	// smaller, or the rank of Start or WarmStart.
	Rank int `json:"k"`
	// Loss is what the fit minimizes. The default is Frobenius, or LogLoss for the logistic model.
	Loss Loss `json:"loss"`
	// Beta is the exponent of BetaDivergence.
	Beta float64 `json:"beta,omitempty"`
	// Solver picks the algorithm. The default is the fastest for the model and loss.
	Solver Solver `json:"solver"`
	// Penalty makes classic factors sparser or smaller. The default is none.
	Penalty Penalty `json:"penalty,omitzero"`
	// Guides steer one classic topic each. The other topics stay free.
	Guides []Guide `json:"guides,omitempty"`

	// Init picks the starting factors. See DefaultInit.
	Init Init `json:"init"`
	// Start gives the starting factors, in place of Init. They are copied.
	Start *Factors `json:"-"`
	// WarmStart starts from an earlier model's topics, matching terms by name.
	WarmStart *Model `json:"-"`
	// Restarts is the number of further fits from random starts. The fit with
	// the lowest objective is kept. The default is none.
	Restarts int `json:"restarts,omitempty"`
	// Seed drives every random choice. The same input, options and seed give
	// the same bits for any number of threads.
	Seed uint64 `json:"seed"`

	// MaxIter limits the iterations. Zero means the solver's default.
	MaxIter int `json:"max_iter"`
	// Tol ends the fit when an iteration gains less than this share of the loss
	// explained so far (or of the loss left, if that is smaller). Zero means the
	// solver's default; a negative value runs to MaxIter.
	Tol float64 `json:"tol"`
	// Threads limits the cores used. Zero means all.
	Threads int `json:"-"`
	// Progress, if set, is called after each iteration on the caller's goroutine.
	Progress func(Progress) `json:"-"`

	// Temporal and Logistic hold the settings of those models.
	Temporal TemporalOptions `json:"temporal,omitzero"`
	Logistic LogisticOptions `json:"logistic,omitzero"`
}

// Factors are W, documents by topics, and H, topics by terms.
type Factors struct {
	W, H mat.Matrix
	// Intercept is the logistic model's c: one number, or one per term. The default suits W and H.
	Intercept []float64
	// PeriodH, for the temporal model only, gives each period its own topics in place of H.
	PeriodH []mat.Matrix
}

// Penalty holds the weights of the classic model's penalties. For each topic,
// with w its column of W, h its row of H, and |.| the Euclidean norm, the
// objective gains
//
//	L1W a sum(w) |h|  +  L1H b sum(h) |w|  +  (L2W + L2H) c |w|^2 |h|^2 / 2
//
// No term changes when w is multiplied and h divided by the same number, so
// rescaling cannot evade it; for the same reason the two L2 weights act alike.
// a, b and c are set from the data so that the weights have no unit: 0.01 is
// mild and 0.3 is strong. docs/classic.md gives them.
type Penalty struct {
	L1W float64 `json:"l1_w,omitempty"` // fewer topics per document
	L1H float64 `json:"l1_h,omitempty"` // fewer terms per topic
	L2W float64 `json:"l2_w,omitempty"`
	L2H float64 `json:"l2_h,omitempty"`
	// Absolute takes the weights as they stand, on sum(W), sum(H), |W|^2/2 and
	// |H|^2/2, to repeat a study made with scikit-learn. Topics then keep the
	// scale that the fit gave them.
	Absolute bool `json:"absolute,omitempty"`
}

// Guide steers one topic towards seed words.
type Guide struct {
	// Name becomes the topic's name. The default is the words themselves.
	Name string `json:"name,omitempty"`
	// Words are terms of the matrix, in any letter case.
	Words []string `json:"words"`
}

// Progress describes a running job.
type Progress struct {
	// Stage names the part of the job, such as "fitting" or "restart 2 of 5".
	Stage string
	// Iteration counts from 1 to at most MaxIter. Most fits converge well before.
	Iteration, MaxIter int
	// Objective is the value after this iteration, or zero if the stage has none.
	Objective float64
}

// Fixed returns a pointer to value, for the options in which nil means the default and zero means none.
func Fixed(value float64) *float64 { return &value }

// beta returns the loss as a member of the beta family.
func (o *Options) beta() float64 {
	switch o.Loss {
	case KL:
		return 1
	case ItakuraSaito:
		return 0
	case BetaDivergence:
		return o.Beta
	}
	return 2
}
