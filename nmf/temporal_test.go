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
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/match"
)

// drifting describes dated counts from planted topics, each of which moves from one random set of terms to another.
type drifting struct {
	k, terms, periods, rows int     // rows per period, on average
	turn                    float64 // how far the topics move in all, from 0 to 1
	jumpAt                  int     // if not zero, the period in which the first topic swaps half of its terms
	seed                    uint64
	absent                  func(topic, period int) bool // nil: every topic is in every period
}

func (d drifting) plant() (*dataset.Matrix, []*mat.Dense) {
	source := rand.NewPCG(d.seed, 7)
	rng := rand.New(source)
	draw := func() []float64 {
		topic := make([]float64, d.terms)
		for _, j := range rng.Perm(d.terms)[:d.terms/8] {
			topic[j] = 0.3 + rng.Float64()
		}
		return topic
	}
	var from, to [][]float64
	for range d.k {
		from, to = append(from, draw()), append(to, draw())
	}
	swapped := draw()
	var (
		topics []*mat.Dense
		cells  []float64
		labels dataset.Labels
	)
	for t := range d.periods {
		h, way := mat.NewDense(d.k, d.terms, nil), d.turn*float64(t)/float64(max(1, d.periods-1))
		var present []int
		for j := range d.k {
			row := h.RawRowView(j)
			floats.AddScaled(row, 1-way, from[j])
			floats.AddScaled(row, way, to[j])
			if j == 0 && d.jumpAt > 0 && t >= d.jumpAt {
				copy(row, swapped[:d.terms/2])
			}
			floats.Scale(1/floats.Norm(row, 2), row)
			if d.absent == nil || !d.absent(j, t) {
				present = append(present, j)
			}
		}
		topics = append(topics, h)
		for n := d.rows/2 + rng.IntN(d.rows); n > 0 && len(present) > 0; n-- {
			row := make([]float64, d.terms)
			for _, weight := range []float64{12, 4} {
				floats.AddScaled(row, weight*(0.5+rng.Float64()), h.RawRowView(present[rng.IntN(len(present))]))
			}
			for j, mean := range row {
				row[j] = distuv.Poisson{Lambda: mean + 0.02, Src: source}.Rand()
			}
			cells, labels.Times = append(cells, row...), append(labels.Times, newYear(2000+t))
		}
	}
	return succeed(dataset.FromMatrix(mat.NewDense(len(labels.Times), d.terms, cells), labels)), topics
}

func newYear(year int) time.Time { return time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC) }

var (
	smallDrift = drifting{k: 3, terms: 40, periods: 6, rows: 20, turn: 0.5}
	// largeDrift is large enough for single precision.
	largeDrift = drifting{k: 5, terms: 600, periods: 10, rows: 60, turn: 0.6}
)

func (d drifting) fit(t testing.TB, o TemporalOptions) *Model {
	x, _ := d.plant()
	return succeed(Fit(t.Context(), x, Options{Kind: Temporal, Rank: d.k, Temporal: o}))
}

// recovery returns the mean cosine to the planted topics, under one matching for all periods.
func recovery(m *Model, planted []*mat.Dense) float64 {
	total := mat.NewDense(m.Rank(), m.Rank(), nil)
	for t, h := range planted {
		total.Add(total, match.Cosines(h, m.PeriodH()[t], 1))
	}
	sum := 0.0
	for a, b := range match.Assign(total) {
		sum += total.At(a, b)
	}
	return sum / float64(m.Rank()*len(planted))
}

// temporalParts computes the documented objective cell by cell.
func temporalParts(m *Model, x mat.Matrix) []float64 {
	rows, cols := x.Dims()
	var fit, squares, roughness float64
	var filled []int
	for i := range rows {
		t := m.Timeline().Index[i]
		for j := range cols {
			v := x.At(i, j)
			residual := v - mat.Dot(m.W().RowView(i), m.PeriodH()[t].ColView(j))
			fit, squares = fit+residual*residual/2, squares+v*v
			if v > 0 && !slices.Contains(filled, t) {
				filled = append(filled, t)
			}
		}
	}
	slices.Sort(filled)
	o, k := m.Settings().Temporal, float64(m.Rank())
	lt, ls, reach := *o.Smoothing, *o.Sparsity, o.Window/2
	if m.Settings().Solver == Multiplicative {
		filled = upTo(len(m.PeriodH()))
		for t, h := range m.PeriodH() {
			lacking := max(0, reach-t) + max(0, t+reach-(len(filled)-1))
			roughness += float64(lacking) * math.Pow(mat.Norm(h, 2), 2) / 2
		}
	} else {
		lt *= squares / (k * float64(len(filled)*max(1, min(reach, len(filled)-1))))
		ls *= math.Sqrt(squares / (k * float64(rows)))
	}
	for b, t := range filled {
		for a := max(0, b-reach); a < b; a++ {
			var difference mat.Dense
			difference.Sub(m.PeriodH()[t], m.PeriodH()[filled[a]])
			roughness += float64(b-a) / float64(t-filled[a]) * math.Pow(mat.Norm(&difference, 2), 2) / 2
		}
	}
	return []float64{fit, lt * roughness, ls * mat.Sum(m.W())}
}

// checkTemporal checks that the objective never rose, and that the history ends with that of the factors.
func checkTemporal(t *testing.T, m *Model, x mat.Matrix) {
	t.Helper()
	h := m.History()
	for i := 1; i < len(h.Objective); i++ {
		if !(h.Objective[i] <= h.Objective[i-1]+1e-12*h.Baseline) {
			t.Fatalf("the objective rose in iteration %d, from %v to %v", i+1, h.Objective[i-1], h.Objective[i])
		}
	}
	for p, want := range temporalParts(m, x) {
		if got := h.Parts[p].Values[m.Iterations()-1]; !(math.Abs(got-want) <= 1e-9*(want+h.Baseline)) {
			t.Errorf("the last %s is %v, want %v", h.Parts[p].Name, got, want)
		}
	}
	for _, f := range append([]*mat.Dense{m.W(), m.H()}, m.PeriodH()...) {
		if !(mat.Min(f) >= 0) || math.IsNaN(mat.Sum(f)) || math.IsInf(mat.Sum(f), 0) {
			t.Fatal("a factor is negative or not finite")
		}
	}
}

func warnsOf(m *Model, words string) bool {
	return slices.ContainsFunc(m.Warnings(), func(w string) bool { return strings.Contains(w, words) })
}

func TestTemporalObjectiveNeverRises(t *testing.T) {
	for _, d := range []drifting{smallDrift, largeDrift} {
		x, _ := d.plant()
		for _, smoothing := range []float64{0, 0.1, 100, 1e6} {
			o := Options{Kind: Temporal, Rank: d.k + 1, Tol: -1, MaxIter: 60, Temporal: TemporalOptions{Smoothing: &smoothing}}
			checkTemporal(t, succeed(Fit(t.Context(), x, o)), x)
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
		if drift := succeed(d.fit(t, TemporalOptions{}).TopicDrift()); drift.Peak != jumpAt {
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
	if got, peak := recovery(m, planted), succeed(m.TopicDrift()).Peak; got < 0.97 || peak != change {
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

func TestChosenSmoothingKeepsAnIdentity(t *testing.T) {
	// Each period has topics of its own, so held-out rows alone would ask for no smoothing.
	var periods []mat.Matrix
	for seed := range uint64(8) {
		x, _ := drifting{k: 3, terms: 200, periods: 1, rows: 60, seed: seed}.plant()
		periods = append(periods, mat.DenseCopyOf(x))
	}
	m := succeed(Fit(t.Context(), succeed(dataset.FromSlices(periods)), Options{Kind: Temporal, Rank: 3}))
	if drift := succeed(m.TopicDrift()).Mean[1:]; floats.Sum(drift)/7 > 0.3 {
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
	if checkTemporal(t, erased, erased.x); !warnsOf(erased, "erased every topic: lower the sparsity") || succeed(erased.TopicDrift()).Peak != -1 {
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
