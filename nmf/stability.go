package nmf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/consensus"
	"github.com/nmfkit/nmfkit/internal/display"
	"github.com/nmfkit/nmfkit/internal/frame"
	"github.com/nmfkit/nmfkit/internal/match"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/spell"
)

// Stability says how well a model's topics come back when it is fitted afresh
// to a random part of its rows. Each refit's topics are paired with the model's
// so that the summed cosine is largest. docs/judging.md explains the scores.
type Stability struct {
	// Names are the model's TopicNames.
	Names []string `json:"names"`
	// Similarity is each topic's mean cosine with its partners.
	Similarity []float64 `json:"similarity"`
	// Topics is each topic's stability, from 0 to 1: the mean over refits of
	//
	//	max(0, (own - rival) / (1 - rival))
	//
	// where own is the cosine of its partner with it, and rival the partner's
	// largest cosine with another of the model's topics. Unlike Similarity, it
	// gives no credit for what all topics share. Under ShakyBelow is shaky.
	Topics []float64 `json:"topics"`
	// Mean is the mean of Topics.
	Mean float64 `json:"mean"`
	// Cophenetic is 1 if every refit groups the rows alike by their heaviest
	// topic, and falls as they disagree. See Consensus.
	Cophenetic float64 `json:"cophenetic"`
	// Refits counts the refits, and Kept is the share of the rows in each.
	Refits int     `json:"refits"`
	Kept   float64 `json:"kept"`

	rows   []int // those that were clustered, in the order of their tree
	labels consensus.Labels
}

// ShakyBelow is the stability under which a topic should not be interpreted on its own.
const ShakyBelow = 0.7

// ConsensusRows is the most rows that are clustered. A larger matrix is sampled.
const ConsensusRows = 2500

// StabilityOptions control MeasureStability.
type StabilityOptions struct {
	// Refits is the number of refits, from 2 to 1,000. The default is 20.
	Refits int
	// Folds makes each refit leave out one row in so many, from 2 to 100. The default is 4.
	Folds int
	// Progress, if set, is called as refits finish, on the caller's goroutine.
	Progress func(Progress)
}

const (
	defaultRefits, maxRefits = 20, 1000
	defaultFolds, maxFolds   = 4, 100
)

func checkFolds(folds int, setting string) error {
	if folds < 2 || folds > maxFolds {
		return fmt.Errorf("%d folds: give from 2 to %d (%s)", folds, maxFolds, setting)
	}
	return nil
}

// MeasureStability refits m, with its own settings and seed, to random parts of
// its rows. It costs about as much as Refits fits. A loaded or streamed model
// does not hold its rows: call it on the result of Transform.
func (m *Model) MeasureStability(ctx context.Context, opts StabilityOptions) (*Stability, error) {
	refits, folds := cmp.Or(opts.Refits, defaultRefits), cmp.Or(opts.Folds, defaultFolds)
	switch {
	case ctx == nil:
		return nil, errNilContext
	case m.x == nil:
		return nil, errors.New("the model does not hold its data: measure stability on what Transform returns for that data")
	case refits < 2 || refits > maxRefits:
		return nil, fmt.Errorf("%d refits: give from 2 to %d (--refits, StabilityOptions.Refits)", refits, maxRefits)
	}
	if err := checkFolds(folds, "--folds, StabilityOptions.Folds"); err != nil {
		return nil, err
	}
	s, err := newSplitter(m.x, m.timeline, folds, m.settings.Seed)
	if err != nil {
		return nil, err
	}
	if most := s.mostTopics(); m.Rank() > most {
		return nil, fmt.Errorf("a part of the rows has room for %d topics, not %d: lower the rank (-k, Options.Rank)", most, m.Rank())
	}
	return m.stabilityOn(ctx, s, s.rounds((refits + s.folds - 1) / s.folds)[:refits], progressOf(ctx, opts.Progress))
}

// stabilityOn refits m to the rows of s that each cut keeps.
func (m *Model) stabilityOn(ctx context.Context, s *splitter, cuts []cut, report func(Progress)) (*Stability, error) {
	tally := newStabilityTally(m, s, s.consensusRows(), len(cuts))
	settings, atOnce := m.settings, s.concurrentFits(len(cuts), m.Rank(), m.settings.Threads)
	settings.Threads = parallel.Threads(settings.Threads) / atOnce
	work := &workload{stage: "measuring stability", total: len(cuts), atOnce: atOnce, report: report}
	err := work.run(ctx, len(cuts), func(f int) error {
		j, err := newRefitJob(ctx, s.x.Rows(cuts[f].kept), settings, m.Rank())
		if err != nil {
			return err
		}
		refit, err := j.fit(ctx, m.Rank())
		if err != nil {
			return err
		}
		return tally.add(ctx, f, cuts[f], refit)
	})
	if err != nil {
		return nil, err
	}
	return tally.result(), nil
}

// WithStability returns a model that keeps s, from its MeasureStability, for its report and its saved file.
func (m *Model) WithStability(s *Stability) (*Model, error) {
	if s == nil || !s.covers(m.Rank()) {
		return nil, errors.New("the stability is not that of this model: pass what its MeasureStability returned")
	}
	out := *m
	out.stability = s
	return &out, nil
}

func (s *Stability) covers(topics int) bool {
	return len(s.Topics) == topics && len(s.Similarity) == topics
}

// Stability returns the scores kept by FitBestRank or WithStability, or nil.
func (m *Model) Stability() *Stability {
	if m.stability == nil {
		return nil
	}
	named := *m.stability
	named.Names = m.TopicNames()
	return &named
}

// consensusRows picks the rows to cluster, in rising order. An empty row has no heaviest topic.
func (s *splitter) consensusRows() []int {
	rows := slices.DeleteFunc(upTo(len(s.occupied)), func(i int) bool { return !s.occupied[i] })
	return sampleOf(rows, ConsensusRows, s.rng)
}

// sampleOf returns at most n of items, in rising order. It reorders items.
func sampleOf(items []int, n int, rng *rand.Rand) []int {
	if len(items) > n {
		rng.Shuffle(len(items), func(a, b int) { items[a], items[b] = items[b], items[a] })
		items = items[:n]
		slices.Sort(items)
	}
	return items
}

// stabilityTally compares refits with one model. Different refits may be added at once.
type stabilityTally struct {
	split             *splitter
	h                 *mat.Dense
	modelRows         int
	names             []string
	rows              []int
	labels            consensus.Labels
	similarity, score [][]float64 // by refit and topic
}

func newStabilityTally(m *Model, s *splitter, rows []int, refits int) *stabilityTally {
	t := &stabilityTally{
		split: s, h: m.h, modelRows: len(m.labels.IDs), names: m.TopicNames(), rows: rows, labels: make(consensus.Labels, len(rows)),
		similarity: make([][]float64, refits), score: make([][]float64, refits),
	}
	for r := range t.labels {
		t.labels[r] = make([]int32, refits)
	}
	return t
}

// add records refit number f, which was fitted to the rows that c keeps.
func (t *stabilityTally) add(ctx context.Context, f int, c cut, refit *Model) error {
	t.similarity[f], t.score[f] = recurrence(match.Cosines(t.h, refit.h, refit.settings.Threads))
	var unseen, places []int
	for r, i := range t.rows {
		if at, seen := slices.BinarySearch(c.kept, i); seen {
			t.labels[r][f] = int32(floats.MaxIdx(refit.w.RawRowView(at)))
		} else {
			unseen, places = append(unseen, i), append(places, r)
		}
	}
	if len(unseen) == 0 {
		return nil
	}
	weighed, err := refit.Transform(ctx, t.split.x.Rows(unseen))
	if err != nil {
		return err
	}
	for at, r := range places {
		t.labels[r][f] = int32(floats.MaxIdx(weighed.w.RawRowView(at)))
	}
	return nil
}

// recurrence scores each of a model's topics, the rows of cosines, against its partner among the columns.
func recurrence(cosines *mat.Dense) (similarity, score []float64) {
	partners := match.Assign(cosines)
	similarity, score = make([]float64, len(partners)), make([]float64, len(partners))
	for topic, partner := range partners {
		own, rival := cosines.At(topic, partner), 0.0
		for other := range partners {
			if other != topic {
				rival = max(rival, cosines.At(other, partner))
			}
		}
		similarity[topic] = own
		if own > rival {
			score[topic] = (own - rival) / (1 - rival)
		}
	}
	return similarity, score
}

func (t *stabilityTally) result() *Stability {
	s := &Stability{
		Names: t.names, Similarity: meanOfRows(t.similarity), Topics: meanOfRows(t.score),
		Refits: len(t.score), Kept: (1 - 1/float64(t.split.folds)) * float64(len(t.split.occupied)) / float64(t.modelRows),
	}
	s.Mean = meanOf(s.Topics)
	var order []int
	order, s.Cophenetic = t.labels.Cluster()
	for _, r := range order {
		s.rows, s.labels = append(s.rows, t.rows[r]), append(s.labels, t.labels[r])
	}
	return s
}

func meanOf(values []float64) float64 { return simd.Sum(values) / float64(len(values)) }

func meanOfRows(rows [][]float64) []float64 {
	sums := make([]float64, len(rows[0]))
	for _, row := range rows {
		floats.Add(sums, row)
	}
	for j := range sums {
		sums[j] /= float64(len(rows))
	}
	return sums
}

// Consensus returns, for each pair of rows, the share of refits in which both
// have the same heaviest topic. rows lists them, from 0, in the order that
// brings groups together on the diagonal. Empty rows are left out, and at most
// ConsensusRows are sampled. Both results are nil for a loaded model.
func (s *Stability) Consensus() (rows []int, together *mat.SymDense) {
	if len(s.rows) == 0 {
		return nil, nil
	}
	together = mat.NewSymDense(len(s.rows), nil)
	for a := range s.rows {
		for b := a; b < len(s.rows); b++ {
			together.SetSym(a, b, s.labels.Agreement(a, b))
		}
	}
	return slices.Clone(s.rows), together
}

// Table returns a row per topic, with the columns topic, name, stability and similarity.
func (s *Stability) Table() dataframe.DataFrame {
	return dataframe.New(
		frame.Ints("topic", upTo(len(s.Topics) + 1)[1:]), frame.Strings("name", s.Names),
		frame.Floats("stability", s.Topics), frame.Floats("similarity", s.Similarity))
}

// String sums up the scores in a line.
func (s *Stability) String() string {
	return fmt.Sprintf("mean stability %.2f, %d of %d shaky, cophenetic coefficient %.3f, from %d refits on %s of the rows",
		s.Mean, countShaky(s.Topics), len(s.Topics), s.Cophenetic, s.Refits, spell.Percent(s.Kept))
}

func countShaky(scores []float64) int {
	return floats.Count(func(score float64) bool { return score < ShakyBelow }, scores)
}

// SimpleRender shows the scores in a notebook.
func (s *Stability) SimpleRender() map[string]any {
	return display.Summary{Title: "Stability", Facts: []string{s.String()}, Table: s.Table()}.Render()
}
