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
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
)

func warnsOf(m *Model, words string) bool {
	return slices.ContainsFunc(m.Warnings(), func(w string) bool { return strings.Contains(w, words) })
}

func TestTemporalObjectiveNeverRises(t *testing.T) {
	for _, d := range []drifting{smallDrift, largeDrift} {
		x, _ := d.plant()
		for _, smoothing := range []float64{0, 0.1, 10, 100, 1e3, 1e6} {
			for _, tol := range []float64{0, -1} {
				o := Options{Kind: Temporal, Rank: d.k + 1, Tol: tol, MaxIter: 60, Temporal: TemporalOptions{Smoothing: &smoothing}}
				checkTemporal(t, succeed(Fit(t.Context(), x, o)), x)
			}
		}
	}
}

func TestTemporalHistoryHoldsEachIterationsObjective(t *testing.T) {
	x, _ := largeDrift.plant()
	o := Options{Kind: Temporal, Rank: 5, MaxIter: 12, Tol: -1, Temporal: TemporalOptions{Smoothing: Fixed(1), Window: 4}}
	long := succeed(Fit(t.Context(), x, o))
	o.MaxIter = 11
	// The shorter fit differs only by its closing solve for W.
	got, want := long.History().Parts[1].Values[10], temporalParts(succeed(Fit(t.Context(), x, o)), x)[1]
	if math.Abs(got-want) > 1e-5*want {
		t.Errorf("the smoothness after 11 iterations is traced as %v, want %v", got, want)
	}
}

func TestTemporalRecoversDriftingTopics(t *testing.T) {
	for seed := range uint64(3) {
		for _, turn := range []float64{0.5, 1} {
			d := drifting{k: 5, terms: 200, periods: 12, rows: 80, turn: turn, seed: seed}
			x, planted := d.plant()
			got := recovery(succeed(Fit(t.Context(), x, Options{Kind: Temporal, Rank: d.k})), planted)
			if t.Logf("seed %d, turn %v: mean cosine %.4f", seed, turn, got); got < 0.97 {
				t.Fail()
			}
		}
	}
}

func TestTemporalDriftPeaksAtAnAbruptChange(t *testing.T) {
	for seed, jumpAt := range []int{1, 4, 7, 11} {
		d := drifting{k: 5, terms: 200, periods: 12, rows: 80, turn: 0.4, jumpAt: jumpAt, seed: uint64(seed)}
		// Neither a gap in the calendar nor a topic's absence may outdo it.
		d.absent = func(topic, period int) bool { return period == 9 || topic == 2 && period >= 2 && period <= 5 }
		if drift := succeed(d.fit(t, TemporalOptions{}).DriftData()); drift.Peak != jumpAt {
			t.Errorf("the peak is in period %d, want %d: %.3f", drift.Peak, jumpAt, drift.Mean)
		}
	}
}

func TestTemporalFollowsATopicThatIsReplaced(t *testing.T) {
	// Pooled, the two halves of the first topic outweigh the last one, which is rare.
	const k, terms, periods, rows, change = 4, 100, 10, 40, 5
	rng := rand.New(rand.NewPCG(8, 9))
	var (
		planted []*mat.Dense
		cells   []mat.Matrix
	)
	for period := range periods {
		h, w := mat.NewDense(k, terms, nil), mat.NewDense(rows, k, nil)
		for j, block := range []int{period / change * k, 1, 2, 3} {
			copy(h.RawRowView(j)[20*block:], slices.Repeat([]float64{1}, 20))
		}
		for i := range rows {
			w.Set(i, []int{0, 0, 0, 0, 1, 1, 2, 2, 3}[i%9], 1+rng.Float64())
		}
		var x mat.Dense
		x.Mul(w, h)
		planted, cells = append(planted, h), append(cells, &x)
	}
	m := succeed(Fit(t.Context(), succeed(dataset.FromSlices(cells)), Options{Kind: Temporal, Rank: k}))
	if got, peak := recovery(m, planted), succeed(m.DriftData()).Peak; got < 0.97 || peak != change {
		t.Errorf("mean cosine %.3f, with the peak in period %d", got, peak)
	}
}

func TestTemporalGivesTheSameBitsOnAnyThreads(t *testing.T) {
	// Two heavy periods share their threads out within each period.
	for _, d := range []drifting{largeDrift, {k: 3, terms: 4000, periods: 2, rows: 100, turn: 0.3}} {
		x, _ := d.plant()
		for _, solver := range []Solver{HALS, Multiplicative} {
			var want []byte
			for _, threads := range []int{1, 2, 7} {
				got := bytesOf(succeed(Fit(t.Context(), x, Options{Kind: Temporal, Rank: d.k, Solver: solver, MaxIter: 6, Threads: threads})))
				if want == nil {
					want = got
				} else if !slices.Equal(got, want) {
					t.Errorf("%v on %d threads differs from one thread", solver, threads)
				}
			}
		}
	}
}

func TestTemporalExplainsHeldOutDemoBetter(t *testing.T) {
	x := succeed(dataset.Demo()).TFIDF()
	var kept, held []int
	for i := range x.Labels().IDs {
		if i%5 == 0 {
			held = append(held, i)
		} else {
			kept = append(kept, i)
		}
	}
	explained := func(o Options) float64 {
		o.Temporal.Period = dataset.Decade
		return succeed(succeed(Fit(t.Context(), x.Rows(kept), o)).Transform(t.Context(), x.Rows(held))).Explained()
	}
	smooth, static := explained(Options{Kind: Temporal}), explained(Options{})
	free := explained(Options{Kind: Temporal, Temporal: TemporalOptions{Smoothing: Fixed(0)}})
	if smooth < 1.12*static || smooth < 1.15*free {
		t.Errorf("explained %.4f, against %.4f by static topics and %.4f without smoothing", smooth, static, free)
	}
}

func TestSmoothingSuitsTheData(t *testing.T) {
	still := drifting{k: 4, terms: 200, periods: 30, rows: 4}.fit(t, TemporalOptions{Period: dataset.Year})
	moving := drifting{k: 4, terms: 200, periods: 4, rows: 200, turn: 1}.fit(t, TemporalOptions{})
	if high, low := *still.Settings().Temporal.Smoothing, *moving.Settings().Temporal.Smoothing; high < 1 || low > 0.5 {
		t.Errorf("chose %v for few rows of still topics and %v for many rows of moving ones", high, low)
	}
	again := succeed(Fit(t.Context(), moving.x, moving.Settings()))
	if len(moving.SmoothingTrials()) < 2 || again.SmoothingTrials() != nil || !mat.Equal(again.W(), moving.W()) {
		t.Error("the settings of a fit do not repeat it without a search")
	}
	if loaded := succeed(readBytes(bytesOf(moving))); !slices.Equal(loaded.SmoothingTrials(), moving.SmoothingTrials()) {
		t.Error("the trials were not saved")
	}
}

func TestLargeSmoothingsAreTriedOnlyWhereTheyMayHelp(t *testing.T) {
	// One topic takes a new term in every period, or keeps to the first.
	const periods, rows = 40, 8
	for pace, want := range []float64{10, 3} {
		var cells []mat.Matrix
		for period := range periods {
			x := mat.NewDense(rows, 3+periods, nil)
			for i := range rows {
				copy(x.RawRowView(i), []float64{2, 2, float64(i % 2)})
				x.Set(i, 3+pace*period, 1)
			}
			cells = append(cells, x)
		}
		m := succeed(Fit(t.Context(), succeed(dataset.FromSlices(cells)), Options{Kind: Temporal, Rank: 1}))
		if trials := m.SmoothingTrials(); trials[0].Smoothing != want {
			t.Errorf("at a pace of %d: got the trials %v, want them to begin at %v", pace, trials, want)
		}
	}
}

func TestChosenSmoothingKeepsAnIdentity(t *testing.T) {
	// Each period has topics of its own, so held-out rows alone would ask for no smoothing.
	var periods []mat.Matrix
	for seed := range uint64(8) {
		x, _ := drifting{k: 3, terms: 200, periods: 1, rows: 60, seed: seed}.plant()
		periods = append(periods, mat.DenseCopyOf(x))
	}
	m := succeed(Fit(t.Context(), succeed(dataset.FromSlices(periods)), Options{Kind: Temporal, Rank: 3}))
	if drift := succeed(m.DriftData()).Mean[1:]; floats.Sum(drift)/7 > 0.3 {
		t.Errorf("the smoothing %v leaves a drift of %.2f", *m.Settings().Temporal.Smoothing, drift)
	}
}

func TestTemporalGapIsAGapInTime(t *testing.T) {
	d := drifting{k: 2, terms: 80, periods: 12, rows: 30, turn: 1, absent: func(_, period int) bool { return period > 1 && period < 10 }}
	gapped, closed := d.fit(t, TemporalOptions{Smoothing: Fixed(1), Period: dataset.Year}), d.fit(t, TemporalOptions{Smoothing: Fixed(1), Period: dataset.Distinct})
	checkTemporal(t, gapped, gapped.x)
	cosine := func(m *Model, s, t int) float64 { return mat.Dot(m.PeriodH()[s].RowView(0), m.PeriodH()[t].RowView(0)) }
	if across, without := cosine(gapped, 1, 10), cosine(closed, 1, 2); across > without-0.1 {
		t.Errorf("the cosine is %.3f across the gap and %.3f without it", across, without)
	}
	for period := 2; period <= 10; period++ {
		if cosine(gapped, 1, period) >= cosine(gapped, 1, period-1) || math.Abs(cosine(gapped, period, period)-1) > 1e-12 {
			t.Errorf("period %d does not lie on the way across the gap", period)
		}
	}
}

func TestTemporalStarts(t *testing.T) {
	x, planted := largeDrift.plant()
	fit := func(x *dataset.Matrix, o Options) *Model {
		o.Kind, o.Rank, o.Temporal.Smoothing = Temporal, 5, Fixed(0.1)
		return succeed(Fit(t.Context(), x, o))
	}
	first, static := fit(x, Options{}), succeed(Fit(t.Context(), x, Options{Rank: 5}))
	for name, o := range map[string]Options{
		"restarts": {Restarts: 2}, "given": {Start: &Factors{W: static.W(), H: static.H()}},
		"classic": {WarmStart: static}, "temporal": {WarmStart: first}, "mu": {WarmStart: first, Solver: Multiplicative, MaxIter: 20},
	} {
		m := fit(x, o)
		checkTemporal(t, m, x)
		if got := recovery(m, planted); got < 0.95 || name == "restarts" && m.Objective() > first.Objective() {
			t.Errorf("%s: mean cosine %.3f, objective %v against %v", name, got, m.Objective(), first.Objective())
		}
	}
	if warm := fit(x, Options{WarmStart: first, MaxIter: 1}); warm.Objective() > first.Objective()*(1+1e-4) {
		t.Errorf("a warm start lost each period's topics: %v against %v", warm.Objective(), first.Objective())
	}

	// The earlier model lacks the later periods, and has its terms in another order.
	labels, early := x.Labels(), slices.Index(first.Timeline().Index, 6)
	reversed := mat.DenseCopyOf(x.Rows(upTo(early)))
	for i := range early {
		slices.Reverse(reversed.RawRowView(i))
	}
	terms := slices.Clone(labels.Terms)
	slices.Reverse(terms)
	earlier := fit(succeed(dataset.FromMatrix(reversed, dataset.Labels{Terms: terms, Times: labels.Times[:early]})), Options{})
	if got := recovery(fit(x, Options{WarmStart: earlier, MaxIter: 2}), planted); got < 0.9 {
		t.Errorf("from an earlier model: mean cosine %.3f", got)
	}
}

func TestTemporalSparsity(t *testing.T) {
	zeros := func(sparsity float64) int {
		return floats.Count(func(v float64) bool { return v == 0 }, smallDrift.fit(t, TemporalOptions{Sparsity: &sparsity}).W().RawMatrix().Data)
	}
	if none, some := zeros(0), zeros(0.3); some <= none {
		t.Errorf("%d zeros with sparsity and %d without", some, none)
	}
	erased := smallDrift.fit(t, TemporalOptions{Sparsity: Fixed(1000)})
	if checkTemporal(t, erased, erased.x); !warnsOf(erased, "erased every topic: lower the sparsity") || succeed(erased.DriftData()).Peak != -1 {
		t.Errorf("got the warnings %q", erased.Warnings())
	}
}

func TestTemporalTakesAnyShape(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for trial := range 300 {
		rows, cols := 1+rng.IntN(14), 1+rng.IntN(10)
		x, labels := mat.NewDense(rows, cols, nil), dataset.Labels{}
		for i := range rows {
			labels.Times = append(labels.Times, newYear(2000+rng.IntN(1+trial%7)))
			for range rng.IntN(4) {
				x.Set(i, rng.IntN(cols), math.Pow(10, float64(trial%3*rng.IntN(9))))
			}
		}
		x.Set(0, 0, 1)
		o := Options{Kind: Temporal, Rank: 1 + rng.IntN(min(rows, cols)), MaxIter: 30, Solver: []Solver{HALS, HALS, Multiplicative, HALS}[trial%4]}
		o.Temporal = TemporalOptions{
			Period: dataset.Year, Window: rng.IntN(7),
			Smoothing: []*float64{nil, Fixed(0), Fixed(5)}[rng.IntN(3)], Sparsity: []*float64{nil, Fixed(0), Fixed(1)}[rng.IntN(3)],
		}
		t.Run(fmt.Sprint(trial), func(t *testing.T) {
			m := succeed(Fit(t.Context(), succeed(dataset.FromMatrix(x, labels)), o))
			checkTemporal(t, m, x)
			periodResults(m)
		})
	}
}

func TestTemporalStopsWhenCancelled(t *testing.T) {
	x, _ := smallDrift.plant()
	for _, stage := range []string{"choosing the smoothing", "fitting"} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Fit(ctx, x, Options{Kind: Temporal, Rank: 3, Progress: func(p Progress) {
			if p.Stage == stage {
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled while %s: got %v", stage, err)
		}
	}
}

func TestTemporalTransform(t *testing.T) {
	m := largeDrift.fit(t, TemporalOptions{})
	same := succeed(m.Transform(t.Context(), m.x))
	if !mat.EqualApprox(same.W(), m.W(), 1e-7) || math.Abs(same.Explained()-m.Explained()) > 1e-9 || len(same.Warnings()) > 0 {
		t.Errorf("the training rows did not get the fitted weights, or got the warnings %q", same.Warnings())
	}

	last := len(m.labels.IDs) - 1
	rows := mat.DenseCopyOf(m.x.Rows([]int{last, last, last, 0, 0}))
	west := time.FixedZone("", -8*3600)
	labels := dataset.Labels{Times: []time.Time{time.Date(2009, 12, 31, 23, 0, 0, 0, west), newYear(2010), newYear(9999), newYear(1999), newYear(2000)}}
	few := succeed(m.Transform(t.Context(), succeed(dataset.FromMatrix(rows, labels))))
	for r, i := range []int{last, last, last, 0, 0} {
		if !floats.EqualApprox(few.W().RawRowView(r), m.W().RawRowView(i), 1e-7) {
			t.Errorf("row %d was not weighed on the nearest period", r)
		}
	}
	if !warnsOf(few, "3 rows dated outside the model's (2000 to 2009)") || few.Timeline().Counts[9] != 3 || m.Timeline().Counts[9] == 3 {
		t.Errorf("got the counts %v and the warnings %q", few.Timeline().Counts, few.Warnings())
	}
	periodResults(succeed(readBytes(bytesOf(few))))

	undated := succeed(readBytes(bytesOf(succeed(m.Transform(t.Context(), rows)))))
	if !warnsOf(undated, "no dates") || undated.Timeline() != nil || !mat.Equal(undated.H(), m.H()) ||
		floats.MaxIdx(undated.W().RawRowView(0)) != floats.MaxIdx(m.W().RawRowView(last)) {
		t.Errorf("undated rows got %v and the warnings %q", undated.W().RawRowView(0), undated.Warnings())
	}

	_, err := m.Transform(t.Context(), succeed(dataset.FromSlices([]mat.Matrix{rows})))
	wantFailure(t, err, "dates or plain numbers")
	rows.Set(0, 0, math.NaN())
	_, err = m.Transform(t.Context(), succeed(dataset.FromMatrix(rows, labels)))
	wantFailure(t, err, "no missing cells")
}

func BenchmarkTemporal(b *testing.B) {
	demo := succeed(dataset.Demo()).TFIDF()
	large, _ := drifting{k: 20, terms: 2000, periods: 24, rows: 500, turn: 0.5}.plant()
	fixed := TemporalOptions{Smoothing: Fixed(0.3)}
	for _, c := range []struct {
		name string
		x    *dataset.Matrix
		o    Options
	}{
		{"demo", demo, Options{}},
		{"demo/fixed", demo, Options{Temporal: fixed}},
		{"demo/by-year", demo, Options{Temporal: TemporalOptions{Period: dataset.Year}}},
		{"demo/mu", demo, Options{Solver: Multiplicative, MaxIter: 20}},
		{"planted", large, Options{Rank: 20, Temporal: fixed}},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			c.o.Kind = Temporal
			for b.Loop() {
				b.ReportMetric(float64(succeed(Fit(b.Context(), c.x, c.o)).Iterations()), "iterations")
			}
		})
	}
}
