package nmf

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/fixture"
	"github.com/nmfkit/nmfkit/internal/planted"
)

var everyLoss = map[string]Options{
	"frobenius": {}, "kl": {Loss: KL}, "is": {Loss: ItakuraSaito},
	"beta 0.5": {Loss: BetaDivergence, Beta: 0.5}, "beta 1.3": {Loss: BetaDivergence, Beta: 1.3}, "beta 3": {Loss: BetaDivergence, Beta: 3},
	"frobenius extrapolated": {Solver: Extrapolated},
}

func mustFit(x mat.Matrix, opts Options) *Model { return succeed(Fit(context.Background(), x, opts)) }

func productOf(w, h mat.Matrix) *mat.Dense {
	var y mat.Dense
	y.Mul(w, h)
	return &y
}

// cellsBy fills a matrix from seeded draws.
func cellsBy(rows, cols int, cell func(rng *rand.Rand, i, j int) float64) *mat.Dense {
	rng, x := rand.New(rand.NewPCG(uint64(rows), uint64(cols))), mat.NewDense(rows, cols, nil)
	x.Apply(func(i, j int, _ float64) float64 { return cell(rng, i, j) }, x)
	return x
}

// blockCounts has three blocks of larger counts. It has no zeros if the loss forbids them.
func blockCounts(rows, cols int, opts Options) *mat.Dense {
	return cellsBy(rows, cols, func(rng *rand.Rand, i, j int) float64 {
		mean := 0.4
		if i%3 == j%3 {
			mean = 4
		}
		if opts.beta() <= 0 {
			return 1 + math.Floor(mean*rng.ExpFloat64())
		}
		return math.Floor(mean * rng.ExpFloat64())
	})
}

// naiveLoss is the beta divergence from its definition.
func naiveLoss(x, y *mat.Dense, beta float64) (loss float64) {
	for at, a := range x.RawMatrix().Data {
		switch b := y.RawMatrix().Data[at]; {
		case math.IsNaN(a):
		case beta == 0:
			loss += a/b - math.Log(a/b) - 1
		case a == 0:
			loss += math.Pow(b, beta) / beta
		case beta == 1:
			loss += a*math.Log(a/b) - a + b
		default:
			loss += (math.Pow(a, beta) + (beta-1)*math.Pow(b, beta) - beta*a*math.Pow(b, beta-1)) / (beta * (beta - 1))
		}
	}
	return loss
}

func wantClose(t *testing.T, what string, got, want mat.Matrix, share float64) {
	t.Helper()
	var difference mat.Dense
	difference.Sub(got, want)
	if worst := max(mat.Max(&difference), -mat.Min(&difference)) / mat.Max(want); !(worst <= share) {
		t.Errorf("%s: off by %.3g of the largest entry", what, worst)
	}
}

func wantWarning(t *testing.T, m *Model, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(strings.Join(m.Warnings(), "\n"), word) {
			t.Errorf("no warning says %q: %q", word, m.Warnings())
		}
	}
}

func TestClassicReplaysScikitLearn(t *testing.T) {
	for _, c := range fixture.Cases[struct {
		Name      string
		Solver    Solver
		Beta      float64
		AlphaW    float64 `json:"alpha_W"`
		AlphaH    float64 `json:"alpha_H"`
		L1Ratio   float64 `json:"l1_ratio"`
		X, W0, H0 fixture.Rows
		States    []struct {
			Iter  int
			W, H  fixture.Rows
			Error float64 `json:"reconstruction_err"`
		}
	}](t, "testdata/classic.json") {
		onW, onH := float64(len(c.X[0]))*c.AlphaW, float64(len(c.X))*c.AlphaH
		for _, want := range c.States {
			m := mustFit(c.X.Dense(), Options{
				Loss: BetaDivergence, Beta: c.Beta, Solver: c.Solver, MaxIter: want.Iter, Tol: -1, Start: &Factors{W: c.W0.Dense(), H: c.H0.Dense()},
				Penalty: Penalty{onW * c.L1Ratio, onH * c.L1Ratio, onW * (1 - c.L1Ratio), onH * (1 - c.L1Ratio), true},
			})
			w, h, name := want.W.Dense(), want.H.Dense(), fmt.Sprint(c.Name, " after ", want.Iter)
			order := []int{0, 1, 2} // the model's topics are sorted by size
			slices.SortFunc(order, func(a, b int) int { return int(math.Copysign(1, mat.Sum(w.ColView(b))-mat.Sum(w.ColView(a)))) })
			w.PermuteCols(slices.Clone(order), false)
			h.PermuteRows(order, false)
			fixture.Check(t, name+": W", m.W(), w)
			fixture.Check(t, name+": H", m.H(), h)
			if got := math.Sqrt(2 * m.History().Parts[0].Values[want.Iter-1]); !fixture.Near(got, want.Error) {
				t.Errorf("%s: error %v, want %v", name, got, want.Error)
			}
		}
	}
}

// The shape spans several tiles both ways, and the shares of zeros lie on both sides of the switch to a dense layout.
func TestMultiplicativeStepMatchesItsFormula(t *testing.T) {
	const rows, cols, k = 205, 403, 3
	uniform := func(rng *rand.Rand, _, _ int) float64 { return 0.1 + rng.Float64() }
	w, h := cellsBy(rows, k, uniform), cellsBy(k, cols, uniform)
	for _, c := range []struct{ beta, filled float64 }{{0, 1}, {1, 0.9}, {1, 0.1}, {1.5, 0.9}, {1.5, 0.1}} {
		x := cellsBy(rows, cols, func(rng *rand.Rand, _, _ int) float64 { return max(0, c.filled-rng.Float64()) })
		step := func(x, w, h mat.Matrix) *mat.Dense {
			y := productOf(w, h)
			var above, below, out mat.Dense
			above.Apply(func(i, j int, v float64) float64 { return x.At(i, j) * math.Pow(v, c.beta-2) }, y)
			below.Apply(func(_, _ int, v float64) float64 { return math.Pow(v, c.beta-1) }, y)
			top, bottom := productOf(&above, h.T()), productOf(&below, h.T())
			out.Apply(func(i, j int, v float64) float64 {
				return v * math.Pow(top.At(i, j)/bottom.At(i, j), 1/(2-min(c.beta, 1)))
			}, w)
			return &out
		}
		wantW := step(x, w, h)
		want := productOf(wantW, step(x.T(), h.T(), wantW.T()).T())
		m := mustFit(x, Options{Loss: BetaDivergence, Beta: c.beta, Solver: Multiplicative, MaxIter: 1, Tol: -1, Start: &Factors{W: w, H: h}})
		wantClose(t, fmt.Sprint(c), productOf(m.W(), m.H()), want, 1e-9)
	}
}

// The small shape runs in double precision and the large one in single.
func TestEveryLossFallsToItsTrueValue(t *testing.T) {
	for name, opts := range everyLoss {
		for _, shape := range [][3]int{{30, 6, 2}, {150, 101, 5}} {
			for _, missing := range []float64{0, 0.1, 0.6} {
				t.Run(fmt.Sprint(name, shape, missing), func(t *testing.T) {
					x := blockCounts(shape[0], shape[1], opts)
					x = cellsBy(shape[0], shape[1], func(rng *rand.Rand, i, j int) float64 {
						if rng.Float64() < missing && j != i%3 && j != 3+i%2 {
							return math.NaN()
						}
						return x.At(i, j)
					})
					opts.Rank = shape[2]
					m := mustFit(x, opts)
					history := m.History().Objective
					for i := 1; i < len(history); i++ {
						slack := 1e-4
						if beta := opts.beta(); i == len(history)-1 && (beta < 1 || beta > 2) {
							slack = 2e-3 // not convex: the closing solve may put a row in another minimum
						}
						if history[i] > history[i-1]*(1+slack) {
							t.Errorf("iteration %d went from %v up to %v", i+1, history[i-1], history[i])
						}
					}
					want := naiveLoss(x, productOf(m.W(), m.H()), opts.beta())
					if math.Abs(m.Objective()-want) > 1e-7*want || m.Explained() < 0.2 {
						t.Errorf("objective %v, recomputed %v, explained %v", m.Objective(), want, m.Explained())
					}
					if missing > 0.5 && shape[1] < 10 {
						return // some rows have fewer cells than topics, so that only the faint pull on missing cells picks a solution
					}
					if last := len(history) - 1; history[last] < 0.99*history[last-1] && m.Stop() == Converged {
						t.Errorf("the solver's own objective %v is far from the true %v", history[last-1], history[last])
					}
					wantClose(t, "transform", succeed(m.Transform(t.Context(), x)).W(), m.W(), 1e-5)
				})
			}
		}
	}
}

func TestRowsDoNotDependOnTheirBatch(t *testing.T) {
	for name, opts := range everyLoss {
		x := blockCounts(70, 40, opts)
		opts.Rank, opts.Penalty = 4, Penalty{L1W: 0.02, L1H: 0.02, L2W: 0.01}
		m := mustFit(x, opts)
		all := succeed(m.Transform(t.Context(), x)).W()
		wantClose(t, name, all, m.W(), 1e-5)
		for _, i := range []int{0, 33, 69} {
			if alone := succeed(m.Transform(t.Context(), x.Slice(i, i+1, 0, 40))).W(); !floats.Equal(alone.RawRowView(0), all.RawRowView(i)) {
				t.Errorf("%s: row %d is %v alone and %v in the batch", name, i, alone.RawRowView(0), all.RawRowView(i))
			}
		}
	}
}

func TestSameBitsForAnyThreads(t *testing.T) {
	sparse, dense := planted.Counts[2].Draw(6, 1).X, planted.Measurements[0].Draw(6, 1).X
	for name, x := range map[string]mat.Matrix{"sparse": sparse, "dense": dense, "missing": sparseCounts(3000, 900, true)} {
		for _, opts := range []Options{{}, {Loss: KL}, {Init: Random, Penalty: Penalty{L1H: 0.05}}, {Init: NNDSVDRandom, Solver: CoordinateDescent}} {
			opts.Rank, opts.MaxIter, opts.Threads = 9, 8, 1
			one := mustFit(x, opts)
			for _, opts.Threads = range []int{2, 7} {
				if m := mustFit(x, opts); !mat.Equal(m.W(), one.W()) || !mat.Equal(m.H(), one.H()) || !slices.Equal(m.History().Objective, one.History().Objective) {
					t.Errorf("%s, %+v differs from one thread", name, opts)
				}
			}
		}
	}
}

func TestEveryStartRecoversPlantedTopics(t *testing.T) {
	h := cellsBy(4, 60, func(rng *rand.Rand, i, j int) float64 { return rng.Float64() * float64(max(0, 1-(j-i+4)%4)) })
	x := productOf(cellsBy(200, 4, func(rng *rand.Rand, _, _ int) float64 { return max(0, rng.NormFloat64()) }), h)
	for _, init := range []Init{Merged, NNDSVD, NNDSVDAverage, NNDSVDRandom, SVD, Random} {
		for _, loss := range []Loss{Frobenius, KL} {
			m := mustFit(x, Options{Rank: 4, Init: init, Loss: loss})
			wantClose(t, fmt.Sprint(init, loss), productOf(m.W(), m.H()), x, 1e-3)
			if shares := m.SharesData(); m.Stop() != Converged || !slices.IsSorted([]float64{shares[3], shares[2], shares[1], shares[0]}) {
				t.Errorf("%v, %v: stop %v, shares %v", init, loss, m.Stop(), shares)
			}
		}
	}
}

func TestNearExactFitReportsItsTrueLoss(t *testing.T) {
	x := cellsBy(90, 70, func(rng *rand.Rand, i, j int) float64 { return float64((i+1)*(j+1)) * (1 + 1e-7*rng.NormFloat64()) })
	m := mustFit(x, Options{Rank: 1})
	var errs mat.Dense
	errs.Sub(x, productOf(m.W(), m.H()))
	if want := math.Pow(mat.Norm(&errs, 2), 2) / 2; math.Abs(m.Objective()-want) > 1e-6*want || want > 1e-13*m.History().Baseline {
		t.Errorf("objective %v, recomputed %v, baseline %v", m.Objective(), want, m.History().Baseline)
	}
}

func TestUnitsChangeNoTopic(t *testing.T) {
	x := blockCounts(120, 90, Options{})
	for _, opts := range []Options{{}, {Loss: KL}, {Penalty: Penalty{L1W: 0.1, L1H: 0.1, L2H: 0.1}}, {Loss: KL, Penalty: Penalty{L1W: 0.1, L2W: 0.1}}} {
		opts.Rank = 3
		want := mustFit(x, opts)
		for _, unit := range []float64{1e-60, 1e-6, 1e6, 1e60} {
			var scaled, w mat.Dense
			scaled.Scale(unit, x)
			m := mustFit(&scaled, opts)
			w.Scale(1/unit, m.W())
			wantClose(t, fmt.Sprint("H at ", unit), m.H(), want.H(), 1e-3)
			wantClose(t, fmt.Sprint("W at ", unit), &w, want.W(), 1e-3)
		}
	}
}

func TestMissingCellIsPredicted(t *testing.T) {
	for name, opts := range everyLoss {
		x := productOf(mat.NewDense(4, 1, []float64{1, 2, 3, 4}), mat.NewDense(1, 4, []float64{2, 1, 4, 3}))
		x.Set(2, 2, math.NaN())
		opts.Rank = 1
		if m := mustFit(x, opts); math.Abs(productOf(m.W(), m.H()).At(2, 2)-12) > 0.01 {
			t.Errorf("%s predicts %v, want 12", name, productOf(m.W(), m.H()).At(2, 2))
		}
	}
}

func TestWildPredictionIsReported(t *testing.T) {
	x := mat.NewDense(2, 2, []float64{1, 100, 100, math.NaN()})
	wantWarning(t, mustFit(x, Options{Rank: 1}), "too few cells")
}

func TestEmptyDocumentAndUnusedTerm(t *testing.T) {
	for _, rows := range []int{12, 300} {
		x := blockCounts(rows, 40, Options{})
		x.SetRow(4, make([]float64, 40))
		x.SetCol(6, make([]float64, rows))
		for _, opts := range []Options{{}, {Loss: KL}, {Solver: Multiplicative}, {Solver: CoordinateDescent}, {Loss: BetaDivergence, Beta: 1.5}} {
			opts.Rank = 3
			m := mustFit(x, opts)
			if mat.Max(m.W().RowView(4)) != 0 || mat.Max(m.H().ColView(6)) != 0 {
				t.Errorf("%+v: weights %v and %v", opts, m.W().RawRowView(4), mat.Col(nil, 6, m.H()))
			}
			wantWarning(t, m, `1 empty row ("5")`, `"term_7"`)
		}
	}
}

func TestSpareTopicsAreReported(t *testing.T) {
	uniform := func(rng *rand.Rand, _, _ int) float64 { return rng.Float64() }
	x := productOf(cellsBy(5, 2, uniform), cellsBy(2, 20, uniform))
	for _, opts := range []Options{{}, {Loss: KL}, {Init: NNDSVD}, {Init: Random}, {Solver: CoordinateDescent}} {
		opts.Rank = 5
		m := mustFit(x, opts)
		wantClose(t, "fit", productOf(m.W(), m.H()), x, 0.01)
		wantWarning(t, m, "lower the rank")
	}
}

func zerosIn(a *mat.Dense) int {
	return floats.Count(func(v float64) bool { return v == 0 }, a.RawMatrix().Data)
}

func TestPenaltiesSpareTopicsAndCannotBeEvaded(t *testing.T) {
	x := succeed(dataset.FromMatrix(cellsBy(200, 500, func(rng *rand.Rand, _, _ int) float64 { return math.Floor(1.03 * rng.Float64()) }), dataset.Labels{})).TFIDF()
	zerosW, zerosH := 0, 0
	for _, weight := range []float64{0, 0.03, 0.1} {
		onW, onH := mustFit(x, Options{Rank: 5, Penalty: Penalty{L1W: weight}}), mustFit(x, Options{Rank: 5, Penalty: Penalty{L1H: weight}})
		if slices.Min(onW.SharesData()) < 0.01 || zerosIn(onW.W()) <= zerosW || zerosIn(onH.H()) <= zerosH {
			t.Errorf("L1 of %v: shares %v, zeros %d after %d and %d after %d", weight, onW.SharesData(), zerosIn(onW.W()), zerosW, zerosIn(onH.H()), zerosH)
		}
		zerosW, zerosH = zerosIn(onW.W()), zerosIn(onH.H())
	}
	opts := Options{Rank: 5, Penalty: Penalty{L1W: 0.1}, MaxIter: 50, Tol: -1}
	early := mustFit(x, opts)
	opts.MaxIter = 5000
	late := mustFit(x, opts)
	penalty := func(m *Model) float64 { return m.History().Parts[1].Values[m.Iterations()-1] }
	if math.Abs(mat.Norm(late.W(), 2)/mat.Norm(early.W(), 2)-1) > 0.05 || math.Abs(penalty(late)/penalty(early)-1) > 0.05 {
		t.Errorf("|W| went from %v to %v, and the penalty from %v to %v", mat.Norm(early.W(), 2), mat.Norm(late.W(), 2), penalty(early), penalty(late))
	}
	if want := 0.1 * math.Sqrt(200.0/(200*5)) * mat.Sum(late.W()); math.Abs(penalty(late)-want) > 1e-9 {
		t.Errorf("the penalty is %v, want %v", penalty(late), want)
	}
	wantWarning(t, mustFit(x, Options{Rank: 5, Penalty: Penalty{L1W: 50}}), "erased every", "--l1-w")
	wantWarning(t, mustFit(x, Options{Rank: 5, Penalty: Penalty{L1H: 50}}), "erased every", "--l1-h")
	if plain, ridged := mustFit(x, Options{Rank: 1}), mustFit(x, Options{Rank: 1, Penalty: Penalty{L2W: 1}}); math.Abs(mat.Norm(plain.W(), 2)/mat.Norm(ridged.W(), 2)-2) > 0.01 {
		t.Error("an L2 weight of one should halve a lone topic")
	}
}

func TestStopsAtTheLimitWithTheTrueLoss(t *testing.T) {
	for name, opts := range everyLoss {
		x := blockCounts(90, 60, opts)
		var stages []string
		opts.Rank, opts.MaxIter, opts.Progress = 6, 3, func(p Progress) { stages = append(stages, p.Stage) }
		m := mustFit(x, opts)
		want := naiveLoss(x, productOf(m.W(), m.H()), opts.beta())
		if m.Stop() != IterationLimit || m.Iterations() != 3 || math.Abs(m.Objective()-want) > 1e-9*want {
			t.Errorf("%s: %v after %d iterations at %v, recomputed %v", name, m.Stop(), m.Iterations(), m.Objective(), want)
		}
		wantWarning(t, m, "--max-iter")
		if stages = slices.Compact(stages); !slices.Equal(stages, []string{"starting", "fitting"}) {
			t.Errorf("%s: stages %q", name, stages)
		}
	}
}

func TestCancellation(t *testing.T) {
	for _, stage := range []string{"starting", "fitting"} {
		ctx, cancel := context.WithCancel(t.Context())
		calls := 0
		_, err := Fit(ctx, blockCounts(90, 60, Options{}), Options{Tol: -1, Progress: func(p Progress) {
			if p.Stage == stage {
				calls++
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) || calls != 1 {
			t.Errorf("%s: error %v after %d calls", stage, err, calls)
		}
	}
}

func TestRestartsAndWarmStarts(t *testing.T) {
	x := succeed(dataset.FromMatrix(planted.Counts[0].Draw(8, 2).X, dataset.Labels{}))
	opts := Options{Rank: 6, Init: Random, MaxIter: 4}
	first := mustFit(x, opts)
	if opts.Restarts = 8; mustFit(x, opts).Objective() >= first.Objective() {
		t.Error("eight restarts found nothing better")
	}
	for _, loss := range []Loss{Frobenius, KL} {
		earlier := succeed(mustFit(x, Options{Rank: 6, Loss: loss}).WithNames("first"))
		reversed, terms := mat.DenseCopyOf(x), slices.Clone(x.Labels().Terms)
		for i := range reversed.RawMatrix().Rows {
			slices.Reverse(reversed.RawRowView(i))
		}
		slices.Reverse(terms)
		warm := mustFit(succeed(dataset.FromMatrix(reversed, dataset.Labels{Terms: terms})), Options{WarmStart: earlier, Loss: loss, MaxIter: 1})
		if warm.Objective() > earlier.Objective()*(1+1e-4) || !slices.Contains(warm.TopicNames(), "first") {
			t.Errorf("%v: %v after %v, names %q", loss, warm.Objective(), earlier.Objective(), warm.TopicNames())
		}
	}
}

func TestGuidesBringOutASmallTopic(t *testing.T) {
	// Four large themes of 20 terms each, and a small one on terms 81 to 100.
	x := cellsBy(420, 100, func(rng *rand.Rand, i, j int) float64 {
		if i/100 == j/20 {
			return math.Floor(2 * rng.ExpFloat64())
		}
		return math.Floor(1.02 * rng.Float64())
	})
	for _, loss := range []Loss{Frobenius, KL} {
		m := mustFit(x, Options{Rank: 4, Loss: loss, Guides: []Guide{{"Small", []string{"TERM_81", "term_82", "absent"}}}})
		small := func(m *Model, topic int) float64 {
			return floats.Sum(m.H().RawRowView(topic)[82:]) / mat.Sum(m.H().RowView(topic))
		}
		if topic := slices.Index(m.TopicNames(), "Small"); topic < 0 || small(m, topic) < 0.5 {
			t.Errorf("%v: topics %q, with %v of the last on the theme's other terms", loss, m.TopicNames(), small(m, 3))
		}
		wantWarning(t, m, "absent")
		if free := mustFit(x, Options{Rank: 4, Loss: loss}); small(free, 3) > 0.5 {
			t.Errorf("%v: the small topic needs no guide", loss)
		}
	}
}

func TestFitRefusesWithARemedy(t *testing.T) {
	x, ones := blockCounts(8, 6, Options{}), mat.NewDense(2, 2, []float64{1, 1, 1, 1})
	for want, opts := range map[string]Options{
		"from 1 to 6": {Rank: 7}, "cannot have -1": {Rank: -1}, "--max-iter": {MaxIter: -1}, "--tol": {Tol: math.NaN()}, "--threads": {Threads: -2},
		"named constants": {Solver: 99}, "--restarts": {Restarts: -1}, "--l1-h": {Penalty: Penalty{L1H: -1}}, "--loss beta": {Beta: 1},
		"--beta": {Loss: BetaDivergence, Beta: math.Inf(1)}, "is zero": {Loss: ItakuraSaito}, "needs the Frobenius": {Loss: KL, Solver: HALS},
		"for the logistic": {Solver: SGD}, "--model logistic": {Loss: LogLoss}, "both factors": {Start: &Factors{W: ones}},
		"8 by 2": {Start: &Factors{W: ones, H: ones}}, "seed words": {Guides: []Guide{{Words: []string{"no"}}}}, "raise the rank": {Rank: 1, Guides: make([]Guide, 2)},
	} {
		_, err := Fit(t.Context(), x, opts)
		wantFailure(t, err, want)
	}
	for want, x := range map[string]mat.Matrix{
		"nothing to factorize": mat.NewDense(2, 2, nil), "rescale": mat.NewDense(1, 1, []float64{1e200}), "negative": mat.NewDense(1, 2, []float64{1, -1}),
	} {
		_, err := Fit(t.Context(), x, Options{})
		wantFailure(t, err, want)
	}
}

func TestOddMatricesGiveFiniteFits(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 9))
	for trial := range 400 {
		rows, cols := 1+rng.IntN(3+trial%4*30), 1+rng.IntN(3+trial%3*40)
		filled, spread, missing := rng.Float64(), []float64{0, 1, 12}[rng.IntN(3)], []float64{0, 0, 0.2, 0.9}[rng.IntN(4)]
		x := cellsBy(rows, cols, func(_ *rand.Rand, i, j int) float64 {
			switch {
			case i+j > 0 && rng.Float64() < missing:
				return math.NaN()
			case i+j == 0 || rng.Float64() < filled*filled:
				return math.Exp(spread * rng.NormFloat64())
			}
			return 0
		})
		opts := []Options{{}, {Loss: KL}, {Loss: BetaDivergence, Beta: 0.5}, {Loss: BetaDivergence, Beta: 2.5}, {Solver: CoordinateDescent}, {Loss: KL, Solver: Multiplicative}}[rng.IntN(6)]
		opts.Rank, opts.Init, opts.MaxIter, opts.Penalty.L1H = 1+rng.IntN(min(rows, cols, 9)), Init(rng.IntN(len(initNames))), 30, []float64{0, 0, 0.1}[rng.IntN(3)]
		m, err := Fit(t.Context(), x, opts)
		if err != nil {
			t.Errorf("trial %d, %d by %d, spread %v, missing %v, beta %v, %v: %v", trial, rows, cols, spread, missing, opts.beta(), opts.Solver, err)
			continue
		}
		if sum := mat.Sum(m.W()) + mat.Sum(m.H()) + m.Objective(); math.IsNaN(sum) || math.IsInf(sum, 0) || mat.Min(m.W()) < 0 || mat.Min(m.H()) < 0 ||
			opts.Solver == DefaultSolver && opts.Penalty.L1H == 0 && m.Explained() < -1e-6 && m.History().Baseline > 1e-9 {
			t.Errorf("trial %d, %d by %d, spread %v, missing %v, beta %v, %v: sum %v, explained %v", trial, rows, cols, spread, missing, opts.beta(), opts.Init, sum, m.Explained())
		}
	}
}
