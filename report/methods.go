package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/internal/version"
	"github.com/nmfkit/nmfkit/nmf"
)

type methods struct {
	Paragraph, Command, Version string
	Source                      dataset.Source
	Settings                    []setting
	Notes                       []string
	Downloads                   []*download
}

type setting struct{ Name, Value string }

func (s *study) methods() (methods, error) {
	m := methods{
		Paragraph: strings.Join(slices.Concat(s.dataSentences(), s.modelSentences(), s.temporalSentences(), s.scoreSentences()), " "),
		Command:   cmp.Or(s.opts.Command, s.Command()), Version: version.String(), Source: s.labels.Source, Notes: s.Notes(),
		Downloads: s.downloads(),
	}
	var err error
	m.Settings, err = s.settings()
	return m, err
}

var (
	weightingWords = map[dataset.Weighting]string{
		dataset.TFIDF:  "weighted by TF-IDF",
		dataset.Binary: "reduced to presence or absence",
		dataset.Log:    "transformed by log(1 + x)",
	}
	lossWords = map[nmf.Loss]string{
		nmf.Frobenius:    "the squared error",
		nmf.KL:           "the generalized Kullback–Leibler divergence",
		nmf.ItakuraSaito: "the Itakura–Saito divergence",
		nmf.LogLoss:      "the log loss",
	}
	solverWords = map[nmf.Solver]string{
		nmf.HALS:              "hierarchical alternating least squares",
		nmf.Extrapolated:      "extrapolated multiplicative updates",
		nmf.CoordinateDescent: "coordinate descent",
		nmf.Multiplicative:    "multiplicative updates",
		nmf.LBFGS:             "projected L-BFGS",
		nmf.Gradient:          "projected gradient descent",
		nmf.SGD:               "stochastic gradient descent",
	}
	startWords = map[nmf.Init]string{
		nmf.NNDSVD:        "an NNDSVD start (Boutsidis and Gallopoulos 2008)",
		nmf.NNDSVDAverage: "an NNDSVDa start (Boutsidis and Gallopoulos 2008)",
		nmf.NNDSVDRandom:  "an NNDSVDar start (Boutsidis and Gallopoulos 2008)",
		nmf.Merged:        "an NNDSVDa start (Boutsidis and Gallopoulos 2008) with spare components that were briefly fitted and then merged",
		nmf.DefaultInit:   "given factors",
		nmf.SVD:           "a start made of absolute singular vectors",
		nmf.Random:        "a random start",
	}
)

func (s *study) dataSentences() []string {
	sentences := []string{fmt.Sprintf("We analysed %s, as a matrix with %s.", s.size(), spell.Count(s.totals().NonZeros, "non-zero cell", "non-zero cells"))}
	if texts := s.Recipe().Describe(); texts != "" {
		sentences = append(sentences, texts)
	}
	if s.Recipe().Undirected {
		sentences = append(sentences, "Edges were undirected.")
	}
	var steps []string
	for _, step := range s.Recipe().Steps {
		steps = append(steps, weightingWords[step.Weighting])
	}
	if steps != nil {
		sentences = append(sentences, "Cells were "+strings.Join(steps, ", then ")+".")
	}
	if s.periods != nil {
		sentences = append(sentences, "The data were grouped "+s.periodWords()+".")
	}
	return sentences
}

func (s *study) modelSentences() []string {
	o := s.Settings()
	loss, ok := lossWords[o.Loss]
	if !ok {
		loss = fmt.Sprintf("the beta divergence (β = %g)", o.Beta)
	}
	model := "non-negative matrix factorization"
	switch o.Kind {
	case nmf.Temporal:
		model = "sparse non-negative matrix factorization with temporal smoothing (after Mankad and Michailidis 2013)"
	case nmf.Logistic:
		model = "logistic non-negative matrix factorization, in which a cell is 1 with probability sigmoid(WH + c)"
	}
	if s.isTransformed() {
		return []string{fmt.Sprintf("We weighed the %s on %s extracted earlier by %s, minimizing %s%s with the %s held fixed, in nmfkit %s.",
			s.Rows, spell.Count(o.Rank, s.Topic, s.Topics), model, loss, s.penaltyWords(), s.Topics, version.String())}
	}
	sentences := []string{
		fmt.Sprintf("Using nmfkit %s with seed %d, we extracted %s by %s.", version.String(), o.Seed, spell.Count(o.Rank, s.Topic, s.Topics), model),
		fmt.Sprintf("The fit minimized %s%s by %s, from %s.", loss, s.penaltyWords(),
			cmp.Or(solverWords[o.Solver], "the solver "+o.Solver.String()), cmp.Or(startWords[o.Init], "the start "+o.Init.String())),
	}
	if s.Streamed() != nil {
		sentences = append(sentences, "The data were read in batches.")
	}
	sentences = append(sentences, s.logisticSentences()...)
	if len(o.Guides) > 0 {
		sentences = append(sentences, "Seed words steered "+spell.Count(len(o.Guides), s.Topic, s.Topics)+".")
	}
	if o.Restarts > 0 {
		sentences = append(sentences, "We kept the best of this fit and "+spell.Count(o.Restarts, "random restart.", "random restarts."))
	}
	end := "converged after"
	if s.Stop() != nmf.Converged {
		end = "was stopped, before convergence, at"
	}
	return append(sentences, fmt.Sprintf("It %s %s, with an objective of %s.", end, spell.Count(s.Iterations(), "iteration", "iterations"), spell.Number(s.Objective(), 6)))
}

func (s *study) logisticSentences() []string {
	switch {
	case s.Kind() != nmf.Logistic:
		return nil
	case s.Settings().Logistic.AsPublished:
		return []string{"The updates were those of the R package nmfbin, without safeguards."}
	case len(s.Intercept()) > 1:
		return []string{"Each " + s.Column + " had an intercept c of its own."}
	default:
		return []string{"All " + s.Columns + " shared one intercept c."}
	}
}

func (s *study) penaltyWords() string {
	o := s.Settings()
	var penalties []string
	add := func(name string, weight float64) {
		if weight > 0 {
			penalties = append(penalties, fmt.Sprintf("%s (%.3g)", name, weight))
		}
	}
	add("an L1 penalty on W", o.Penalty.L1W)
	add("an L1 penalty on H", o.Penalty.L1H)
	add("an L2 penalty", o.Penalty.L2W+o.Penalty.L2H)
	if o.Logistic.Ridge != nil {
		add("a ridge penalty", *o.Logistic.Ridge)
	}
	if penalties == nil {
		return ""
	}
	return " plus " + spell.List(penalties)
}

func (s *study) scoreSentences() []string {
	sentences := []string{fmt.Sprintf("A %s’s share is its part of the summed weights.", s.Topic)}
	if s.ranks != nil {
		sentences = slices.Insert(sentences, 0, s.ranks.Method)
	}
	if e := s.Evaluation(); e != nil {
		fit := fmt.Sprintf("On the observed cells the mean log loss was %s, against %s for a constant, and the AUC %s.", spell.Number(e.LogLoss, 3), spell.Number(e.Baseline, 3), spell.Fixed(e.AUC, 3))
		sentences = slices.Insert(sentences, 0, fit)
	}
	if s.periods != nil || len(s.groups) > 0 {
		sentences = append(sentences, fmt.Sprintf("Intervals are 95%% bootstrap percentile intervals over %s, with the %s held fixed.", s.Rows, s.Topics))
	}
	coherence := fmt.Sprintf("Coherence is the mean normalized pointwise mutual information of a %s’s ten heaviest %s in these data.", s.Topic, s.Columns)
	return append(sentences, coherence+s.sampleWords())
}

// settings lists the options of the fit under the names that summary.json gives them.
func (s *study) settings() ([]setting, error) {
	encoded, err := json.Marshal(s.Settings())
	if err != nil {
		return nil, err
	}
	return flatten("", encoded), nil
}

func flatten(name string, value json.RawMessage) []setting {
	var fields map[string]json.RawMessage
	if json.Unmarshal(value, &fields) != nil {
		return []setting{{name, string(bytes.Trim(value, `"`))}}
	}
	var settings []setting
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		settings = append(settings, flatten(strings.TrimPrefix(name+"."+key, "."), fields[key])...)
	}
	return settings
}
