package nmf

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/planted"
)

// curveOf makes a curve from the fall in loss at each rank, whose rows differ by about spread.
func curveOf(first int, spread float64, stability []float64, falls ...float64) rankCurve {
	const rows, folds = 100, 4
	random := rand.New(rand.NewPCG(1, 1))
	lossOf := func(mean float64) *heldOutLoss {
		l := newHeldOutLoss(rows, folds, folds)
		for f := range folds {
			losses := make([]float64, rows/folds)
			for i := 1; i < len(losses); i += 2 { // in pairs, which leave the mean as it is
				losses[i] = 10 * spread * random.NormFloat64()
				losses[i-1] = -losses[i]
			}
			for i := range losses {
				losses[i] += mean
			}
			l.add(f, upTo(rows)[f*len(losses):][:len(losses)], losses)
		}
		return l
	}
	mean := 100.0
	c := rankCurve{baseline: lossOf(mean)}
	for r, fall := range falls {
		mean -= fall
		s := stability[min(r, len(stability)-1)]
		c.losses, c.scores = append(c.losses, lossOf(mean)), append(c.scores, RankScore{K: first + r, Stability: s, TopicStability: []float64{s}})
	}
	c.fillScores()
	return c
}

func TestTheRuleReadsEachShapeOfCurve(t *testing.T) {
	firm, fading := []float64{0.99}, []float64{0.99, 0.99, 0.8}
	oneBadRefit := curveOf(2, 0.01, firm, 5, 5, 1, -0.1, -0.1)
	oneBadRefit.losses[1].byCut = []float64{88.9, 88.9, 88.9, 93.3}
	for name, c := range map[string]struct {
		curve   rankCurve
		finding finding
		rank    int
		words   string
	}{
		"a turn":                   {curveOf(2, 0.1, firm, 5, 5, 4, -0.3, -0.3), sharpTurn, 4, "supports 4 topics"},
		"a gain within the spread": {curveOf(2, 0.2, firm, 5, 5, 4, 0.3, -0.5), sharpTurn, 4, "beyond chance"},
		"an afterthought":          {curveOf(2, 0.01, fading, 5, 5, 0.3, -0.1), sharpTurn, 3, "only 6.0%"},
		"a small firm topic":       {curveOf(2, 0.01, firm, 5, 5, 0.3, -0.1, -0.1), levelsOff, 4, "no clear rank"},
		"one bad refit":            {oneBadRefit, sharpTurn, 3, "supports 3"},
		"a slow bend":              {curveOf(2, 0.1, firm, 4, 2, 1, 0.5, 0.1, 0.1, -0.2, -0.2, -0.2), levelsOff, 5, "levels off"},
		"shaky at the turn":        {curveOf(2, 0.01, []float64{0.9, 0.9, 0.5}, 5, 5, 2, -1, -1), sharpTurn, 4, "clearer than their make-up"},
		"shaky after a rise":       {curveOf(2, 0.01, []float64{0.9, 0.9, 0.5}, 5, 5, -1, 3, -1, -1), unstable, 3, "levels off at 5"},
		"still falling":            {curveOf(2, 0.01, []float64{1, 1, 0.8, 0.85, 0.7}, 3, 3, 2, 2, 2, 1), stillFalling, 5, "still falling towards 7"},
		"falling and firm":         {curveOf(2, 0.01, firm, 3, 3, 3), stillFalling, 4, "still falling"},
		"a range too high":         {curveOf(5, 0.01, firm, 9, -1, -1), risesAtOnce, 5, "smaller ranks"},
		"two topics":               {curveOf(2, 0.01, firm, 9, -1, -1), sharpTurn, 2, "supports 2"},
		"one rank":                 {curveOf(4, 0.01, firm, 9), onlyRank, 4, "Only one rank"},
		"noise":                    {curveOf(2, 0.2, firm, 0.2, -1, -1), noStructure, 0, "no structure: at each rank from 2 to 4"},
		"noise from rank 1":        {curveOf(1, 0.2, firm, 0, -1, -1), noStructure, 1, "no structure"},
	} {
		choice := c.curve.choose()
		if reason := c.curve.explain(choice, pets().Nouns()); choice.finding != c.finding || choice.rank != c.rank || !strings.Contains(reason, c.words) {
			t.Errorf("%s: got %+v, %q", name, choice, reason)
		}
	}
}

func TestEachRowIsHeldOutOnceARound(t *testing.T) {
	x := sparseCounts(41, 18, false)
	timeline := succeed(x.Labels().Timeline(dataset.Distinct))
	cuts := succeed(newSplitter(x, timeline, 4, 1)).rounds(2)
	held := make([]int, 41)
	for _, c := range cuts {
		if all := slices.Sorted(slices.Values(slices.Concat(c.kept, c.held))); !slices.Equal(all, upTo(41)) {
			t.Fatalf("a cut has the rows %v", all)
		}
		inPeriod := make([]int, len(timeline.Names))
		for _, i := range c.held {
			held[i]++
			inPeriod[timeline.Index[i]]++
		}
		if slices.Min(inPeriod) < 2 || slices.Max(inPeriod) > 4 {
			t.Errorf("a cut holds out %v rows of periods that have %v", inPeriod, timeline.Counts)
		}
	}
	if slices.Min(held) != 2 || slices.Max(held) != 2 || slices.Equal(cuts[0].held, cuts[4].held) {
		t.Errorf("rows are held out %v times", held)
	}
}

func TestHeldOutLossMatchesADenseComputation(t *testing.T) {
	x := sparseCounts(24, 9, true)
	rows := cut{kept: upTo(24)[6:], held: upTo(6)}
	for _, loss := range []Loss{Frobenius, KL} {
		e := newExam(x, rows, loss == Frobenius, rand.New(rand.NewPCG(1, 1)))
		m := succeed(Fit(t.Context(), e.train, Options{Rank: 1, Loss: loss}))
		got, h := succeed(e.losses(t.Context(), m)), m.h.RawRowView(0)
		if loss == KL {
			h = e.smoothed(m).h.RawRowView(0)
		}
		for i := range got {
			want := 0.0
			for _, b := range e.blocks {
				// With one topic, the best weight has a closed form.
				var above, below float64
				for _, j := range b.columns.kept {
					if v := x.At(i, j); v >= 0 && loss == KL {
						above, below = above+v, below+h[j]
					} else if v >= 0 {
						above, below = above+v*h[j], below+h[j]*h[j]
					}
				}
				if loss == Frobenius {
					below += e.newWeightPrior(m).on(b.columns.kept).Ridge[0]
				}
				for _, j := range b.columns.held {
					switch v, y := x.At(i, j), above/below*h[j]; {
					case math.IsNaN(v):
					case loss == Frobenius:
						want += (v - y) * (v - y) / 2
					case v > 0:
						want += v*math.Log(v/max(y, v*1e-16)) - v + y
					default:
						want += y
					}
				}
			}
			if math.Abs(got[i]-want) > 1e-6*(1+want) {
				t.Errorf("%v, row %d: got %v, want %v", loss, i, got[i], want)
			}
		}
	}
}

func TestHeldOutLossTurnsUpPastTheRank(t *testing.T) {
	c := plantedKinds[0].compare(t, planted.Counts[1], 3, 2, RankOptions{Ranks: []int{8, 1, 3, 2, 5, 3}})
	loss := c.Table().Col("heldout_loss").Float()
	if len(loss) != 5 || !(loss[0] > loss[1] && loss[1] > loss[2] && loss[2] < loss[3] && loss[3] < loss[4]) || math.Abs(loss[0]/c.Baseline-1) > 1e-3 {
		t.Errorf("got the losses %v, with the baseline %v", loss, c.Baseline)
	}
	if marks := c.Table().Col("recommended").Records(); !slices.Equal(marks, []string{"false", "false", "true", "false", "false"}) || c.Verdict != NoClearRank {
		t.Errorf("without rank 4, got %v and %v", marks, c)
	}
}

// A topic made of one word leaves, once that word is hidden, next to nothing to weigh a row by.
func TestATopicOfOneTermDoesNotSpoilTheLoss(t *testing.T) {
	x := planted.Counts[4].Draw(3, 1).X
	rows, _ := x.Dims()
	for i := range rows {
		if term := i % 40; term < 4 {
			x.Set(i, term, 3)
		}
	}
	c := succeed(CompareRanks(t.Context(), succeed(dataset.FromMatrix(x, dataset.Labels{})).TFIDF(), RankOptions{Ranks: []int{3, 7}}))
	if few, many := c.Scores[0].Gain, c.Scores[1].Gain; many < 0.8*few {
		t.Errorf("the gain falls from %v to %v", few, many)
	}
}

func TestFitBestRankIsFitWithItsEvidence(t *testing.T) {
	x := sparseCounts(60, 18, false).TFIDF()
	for _, kind := range []Kind{Classic, Temporal} {
		opts := RankOptions{Fit: Options{Kind: kind, Seed: 3, Threads: 3}, Max: 5}
		m := succeed(FitBestRank(t.Context(), x, opts))
		c := m.RankComparison()
		plain := succeed(Fit(t.Context(), x, Options{Kind: kind, Seed: 3, Rank: c.Recommended}))
		score := c.Scores[m.Rank()-1]
		if m.Rank() != 3 || !mat.Equal(m.W(), plain.W()) || score.Coherence != meanOf(plain.QualityData().NPMI) || !slices.Equal(score.TopicStability, m.Stability().Topics) {
			t.Errorf("%v: got %v with %+v", kind, m, score)
		}
		if plain.RankComparison() != nil || plain.Stability() != nil {
			t.Error("a plain fit has evidence")
		}
		opts.Fit.Threads = 1
		if alone := succeed(CompareRanks(t.Context(), x, opts)); !reflect.DeepEqual(alone, c) {
			t.Errorf("%v: one thread gives %+v, three give %+v", kind, alone, c)
		}
		loaded := succeed(readBytes(bytesOf(m)))
		if !reflect.DeepEqual(loaded.RankComparison(), c) || !reflect.DeepEqual(loaded.Stability().SimpleRender(), m.Stability().SimpleRender()) {
			t.Errorf("%v: loaded %+v", kind, loaded.RankComparison())
		}
		c.Recommended = 6
		_, err := readBytes(bytesOf(m))
		wantFailure(t, err, "ranks do not suit")
	}
}

func TestFitBestRankWithoutStructure(t *testing.T) {
	m := succeed(FitBestRank(t.Context(), planted.MeasurementNoise[0].Draw(0, 1).X, RankOptions{Min: 2, Max: 3}))
	if m.Rank() != 2 || !strings.Contains(strings.Join(m.Warnings(), " "), "no structure") {
		t.Errorf("got %v with %q", m, m.Warnings())
	}
	if m := succeed(FitBestRank(t.Context(), mat.NewDense(1, 3, []float64{1, 2, 3}), RankOptions{})); m.Rank() != 1 {
		t.Errorf("one row got %d topics", m.Rank())
	}
}

func TestALargeMatrixIsSampled(t *testing.T) {
	m := succeed(FitBestRank(t.Context(), sparseCounts(200, 18, false), RankOptions{Max: 4, MaxRows: 100}))
	if rows, _ := m.Dims(); rows != 200 || m.Rank() != 3 || m.Stability().Kept != 0.375 || m.Stability().Mean < 0.9 || !strings.Contains(m.RankComparison().Notes[0], "100 of the 200") {
		t.Errorf("got %v, %v and %q", m, m.Stability(), m.RankComparison().Notes)
	}
}

func TestAnyInputGetsFiniteScores(t *testing.T) {
	nan, counts := math.NaN(), sparseCounts(30, 9, false)
	scaled := func(factor float64) mat.Matrix {
		var x mat.Dense
		x.Scale(factor, counts)
		return &x
	}
	outer := mat.NewDense(4, 4, []float64{1, 2, 3, 4, 2, 4, 6, 8, 3, 6, nan, 12, 4, 8, 12, 16})
	for name, c := range map[string]struct {
		x    mat.Matrix
		opts Options
		rank int // or 0 for any
	}{
		"two by two":     {mat.NewDense(2, 2, []float64{1, 0, 0, 1}), Options{}, 1},
		"rank one":       {outer, Options{}, 1},
		"rank one, kl":   {outer, Options{Loss: KL}, 1},
		"rank one, is":   {outer, Options{Loss: ItakuraSaito}, 1},
		"constant":       {mat.NewDense(5, 4, slices.Repeat([]float64{7}, 20)), Options{}, 1},
		"mostly empty":   {mat.NewDense(6, 3, []float64{0: 1, 4: 2, 17: 0}), Options{Loss: KL}, 1},
		"a missing row":  {mat.NewDense(3, 2, []float64{nan, nan, 1, 2, 2, 1}), Options{}, 1},
		"missing cells":  {sparseCounts(60, 18, true), Options{}, 3},
		"huge":           {scaled(1e95), Options{}, 0},
		"faint":          {scaled(1e-95), Options{}, 0},
		"huge, logged":   {succeed(dataset.FromMatrix(scaled(1e300), dataset.Labels{})).Log(), Options{}, 0},
		"logged, kl":     {counts.Log(), Options{Loss: KL}, 0},
		"erased":         {counts, Options{Penalty: Penalty{L1W: 100}}, 1},
		"restarts":       {counts, Options{Restarts: 1, Init: Random, Loss: BetaDivergence, Beta: 0.5}, 0},
		"a rare seed":    {mat.NewDense(4, 3, []float64{1, 2, 1, 2, 1, 0, 1, 1, 0, 3, 1, 0}), Options{Guides: []Guide{{Words: []string{"term_3"}}, {Words: []string{"term_1"}}}}, 0},
		"a lone one":     {mat.NewDense(4, 3, []float64{0: 1, 4: 1, 11: 0}), Options{Kind: Logistic}, 1},
		"two blocks":     {mat.NewDense(8, 6, slices.Concat(slices.Repeat([]float64{1, 1, 1, 0, 0, 0}, 4), slices.Repeat([]float64{0, 0, 0, 1, 1, 1}, 4))), Options{Kind: Logistic}, 2},
		"all ones":       {mat.NewDense(4, 3, slices.Repeat([]float64{1}, 12)), Options{Kind: Logistic}, 1},
		"gappy 0/1":      {sparseCounts(60, 18, true).Binary(), Options{Kind: Logistic}, 0},
		"as published":   {counts.Binary(), Options{Kind: Logistic, MaxIter: 20, Logistic: LogisticOptions{AsPublished: true}}, 0},
		"a row a period": {counts.Rows([]int{1, 10, 17, 29}), Options{Kind: Temporal, Temporal: TemporalOptions{Period: dataset.Distinct}}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			m := succeed(FitBestRank(t.Context(), c.x, RankOptions{Fit: c.opts, Max: 4}))
			bytesOf(m) // JSON refuses NaN and infinity.
			if c.rank > 0 && m.Rank() != c.rank {
				t.Errorf("got rank %d: %v", m.Rank(), m.RankComparison())
			}
		})
	}
}

func TestRankOptionsAreChecked(t *testing.T) {
	x := sparseCounts(8, 18, false)
	for words, opts := range map[string]RankOptions{
		"from 5 to 3 cannot":     {Min: 5, Max: 3},
		"from 0 to 2 cannot":     {Ranks: []int{2, 0}},
		"to 2001 cannot":         {Max: MaxRank + 1},
		"keep one":               {Ranks: []int{2}, Max: 3},
		"at least 30 rows":       {MaxRows: 1},
		"1 folds":                {Folds: 1},
		"ranks from 1 to 6":      {Min: 7},
		"fix the rank":           {Fit: Options{WarmStart: pets()}},
		"-1 threads":             {Fit: Options{Threads: -1}},
		"for the logistic model": {Fit: Options{Loss: LogLoss}},
	} {
		_, err := CompareRanks(t.Context(), x, opts)
		wantFailure(t, err, words)
	}
	_, err := CompareRanks(t.Context(), mat.NewDense(3, 1, []float64{1, 2, 3}), RankOptions{})
	wantFailure(t, err, "nothing can be held out")
	if c := succeed(CompareRanks(t.Context(), x, RankOptions{Min: 5, Max: 9})); len(c.Scores) != 2 || !strings.Contains(c.Notes[0], "left out") {
		t.Errorf("got %d ranks and the notes %q", len(c.Scores), c.Notes)
	}
}

func TestComparingReportsProgressAndStops(t *testing.T) {
	x, opts := sparseCounts(40, 18, false), RankOptions{Fit: Options{Threads: 4}, Max: 4}
	var last Progress
	succeed(CompareRanks(WithProgress(t.Context(), func(p Progress) {
		stack := make([]byte, 1<<14)
		if !strings.Contains(string(stack[:runtime.Stack(stack, false)]), "testing.tRunner") || p.Iteration <= last.Iteration || p.Stage != "comparing ranks" {
			t.Errorf("%+v came after %+v, or on another goroutine", p, last)
		}
		last = p
	}), x, opts))
	if last.Iteration == 0 || last.Iteration != last.MaxIter {
		t.Errorf("ended at %+v", last)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opts.Fit.Progress = func(Progress) { cancel() }
	if c, err := CompareRanks(ctx, x, opts); c != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", c, err)
	}
}
