package temporal

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/solver"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// Trial is how well one smoothing served rows that were held out.
type Trial struct {
	Smoothing float64
	Explained float64 // the share of their squares
}

// ladder holds the smoothings to choose from. Below the last, little but their common start would keep topics lined up.
var ladder = []float64{100, 30, 10, 3, 1, 0.3, 0.1, 0.03, 0.01}

const (
	// moderate is the smoothing to prefer where held-out rows do not object. Much
	// less lets a topic turn into another, and much more blurs its change points.
	moderate = 0.5
	// slack is the share of what the best trial explains (or leaves, if that is less) given up for that.
	slack = 0.02
	// mostDrift rules out a smoothing, however well it predicts. Where each period
	// has subjects of its own, the best predictions come from topics with no identity.
	mostDrift = 0.2
	// gentle is the smoothing at which the search compares its starts.
	gentle = 0.1
	// usual is the highest smoothing tried on a short timeline.
	usual = 3
	// wellFilled periods have this many rows for each topic.
	wellFilled = 3
	// heldOneIn rows is held out.
	heldOneIn = 5
	// mostSampledCells bounds the cost of choosing. A sample is fitted with the lt of the
	// whole data, because lt stands for how fast topics change, not for how many rows show it.
	mostSampledCells = 4 << 20
)

// ChooseSmoothing fits most rows of each period at ever lower smoothing, each fit
// starting from the last, until the other rows are explained less well or topics
// lose their identity. It returns the smoothing to use, and the trials. c.Progress hears of each.
func (f *Fitter) ChooseSmoothing(ctx context.Context, p Penalty, k int, seed uint64, c solver.Control) (float64, []Trial, error) {
	kept, held := f.split(seed)
	if len(f.filled) == 1 || p.Reach == 0 || countRows(held) == 0 || countRows(kept) < k {
		return moderate, nil, nil
	}
	// Not even the start may see the rows held out, or it would flatter the smoothings that stay close to it.
	x, kept := gather(f.data.X, kept)
	start, err := newPool(x, 0, c.Threads).start(ctx, Start{Start: linalg.Start{Method: linalg.Merged, Rank: k, Seed: seed}}, solver.Control{Threads: c.Threads})
	if err != nil {
		return 0, nil, err
	}
	s := &search{
		Fitter: f, penalty: p, start: start, control: c, held: layOut[float32](f.data.X, held, f.scale, c.Threads),
		problem: problem[float32]{x: x, scale: f.scale, data: layOut[float32](x, kept, f.scale, c.Threads)},
	}
	s.penalty.Smoothing = gentle
	s.problem.links, s.problem.weights = chain(kept, s.penalty), f.weightsAt(s.penalty, k, f.scale)
	// Smoothing s blends about sqrt(s) periods on each side, so the largest values suit only long timelines.
	highest := max(usual, float64(len(kept)*len(kept))/100)
	// Nor do they often suit well-filled periods, so there they are tried only if the usual top is still among the best.
	if slices.ContainsFunc(ladder, func(v float64) bool { return v > usual && v <= highest }) && x.Rows >= wellFilled*k*len(kept) {
		pastTheBest := func(trials []Trial) bool {
			_, enough := bestOf(trials)
			return trials[0].Explained < enough
		}
		trials, err := s.run(ctx, usual, func(trials []Trial) bool { return len(trials) < 2 || pastTheBest(trials) })
		if err != nil {
			return 0, nil, err
		}
		if pastTheBest(trials) {
			return pick(trials), trials, nil
		}
	}
	trials, err := s.run(ctx, highest, func([]Trial) bool { return true })
	if err != nil {
		return 0, nil, err
	}
	return pick(trials), trials, nil
}

// search is rows to fit and rows held out, on which to try smoothings.
type search struct {
	*Fitter
	problem problem[float32]
	held    []part[float32]
	penalty Penalty
	start   Start
	control solver.Control
}

// run goes down the ladder from highest, for as long as that looks better and worthwhile holds. It makes at least one trial.
func (s *search) run(ctx context.Context, highest float64, worthwhile func([]Trial) bool) (trials []Trial, err error) {
	p, k := s.penalty, s.start.Rank
	s.reclaim(k)
	d, err := startDescent(ctx, s.problem, s.start, s.control.Threads)
	if err != nil {
		return nil, err
	}
	tests := make([]*slice[float32], len(s.held))
	for t, rows := range s.held {
		tests[t] = newSlice(rows, k, d.slices[t].threads)
	}
	d.moving = false // The first step is a leap from gentle smoothing. Overshooting it would leave the trial unsettled.
	for _, p.Smoothing = range ladder {
		if p.Smoothing > highest {
			continue
		}
		d.weights = s.weightsAt(p, k, s.scale)
		if err := d.settle(ctx); err != nil {
			return nil, err
		}
		if len(trials) > 0 && d.typicalDrift() > mostDrift {
			break
		}
		trials = append(trials, Trial{p.Smoothing, d.explains(tests)})
		if s.control.Progress != nil {
			s.control.Progress(len(trials), 0)
		}
		best, enough := bestOf(trials)
		if last := len(trials) - 1; trials[last].Explained < enough || best < last && p.Smoothing < moderate || !worthwhile(trials) {
			break
		}
	}
	return trials, nil
}

// MostTrials is how many values ChooseSmoothing tries at most.
func MostTrials() int { return len(ladder) }

// bestOf returns the place of the best trial, and the score that counts as nearly as good.
func bestOf(trials []Trial) (best int, enough float64) {
	for i, trial := range trials {
		if trial.Explained > trials[best].Explained {
			best = i
		}
	}
	score := trials[best].Explained
	return best, score - slack*max(0, min(score, 1-score))
}

// pick returns, to one digit, the smoothing closest to moderate among those
// nearly as good as the best. It reads the values between trials off a log scale.
func pick(trials []Trial) float64 {
	best, enough := bestOf(trials)
	limit := func(direction int) float64 {
		good := trials[best]
		for i := best + direction; i >= 0 && i < len(trials); i += direction {
			next := trials[i]
			if next.Explained < enough {
				return good.Smoothing * math.Pow(next.Smoothing/good.Smoothing, (good.Explained-enough)/(good.Explained-next.Explained))
			}
			good = next
		}
		return good.Smoothing
	}
	smoothing := min(max(moderate, limit(1)), limit(-1))
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(smoothing, 'g', 1, 64), 64)
	return rounded
}

// split deals the rows of each filled period at random. Every period keeps at least one.
func (f *Fitter) split(seed uint64) (kept, held []period) {
	rng := rand.New(rand.NewPCG(seed, 0))
	sampled := min(1, mostSampledCells/float64(len(f.data.X.Value)))
	dealt := 0 // counts on from period to period, so that thin ones take their turn
	for _, p := range f.filled {
		rows := slices.DeleteFunc(slices.Clone(p.rows), func(i int) bool { return f.data.X.Start[i] == f.data.X.Start[i+1] })
		rng.Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
		rows = rows[:max(1, int(sampled*float64(len(rows))))]
		out := min(len(rows)-1, (dealt+len(rows))/heldOneIn-dealt/heldOneIn)
		dealt += len(rows)
		held, kept = append(held, f.part(p, rows[:out])), append(kept, f.part(p, rows[out:]))
	}
	return kept, held
}

func (f *Fitter) part(p period, rows []int) period {
	part := period{number: p.number}
	for _, i := range slices.Sorted(slices.Values(rows)) {
		part.add(f.data.X, i)
	}
	return part
}

func countRows(periods []period) (n int) {
	for _, p := range periods {
		n += len(p.rows)
	}
	return n
}

// gather stacks the rows of the periods, and returns the periods of that stack.
func gather(x *sparse.Matrix[float64], periods []period) (*sparse.Matrix[float64], []period) {
	var rows []int
	stacked := make([]period, len(periods))
	for t, p := range periods {
		stacked[t] = period{number: p.number, cells: p.cells}
		for _, i := range p.rows {
			stacked[t].rows, rows = append(stacked[t].rows, len(rows)), append(rows, i)
		}
	}
	return x.Select(rows), stacked
}

// settle iterates until the fit is good enough to compare.
func (d *descent[T]) settle(ctx context.Context) error {
	baseline := 0.0
	for _, s := range d.slices {
		baseline += s.halfSquares
	}
	return d.run(ctx, new(solver.Trace), solver.Control{MaxIter: 8}, solver.Stalled(3e-3, baseline/(d.scale*d.scale), 1))
}

// typicalDrift returns the median of one minus the cosine between a topic and itself in the next period.
func (d *descent[T]) typicalDrift() float64 {
	var drifts []float64
	for t := 1; t < len(d.topics); t++ {
		drifts = append(drifts, d.drifts(t-1, t)...)
	}
	slices.Sort(drifts)
	return drifts[(len(drifts)-1)/2]
}

// explains returns the share of other rows, one slice for each period, that the topics explain.
func (d *descent[T]) explains(tests []*slice[T]) float64 {
	parallel.For(len(d.spaces), len(tests), func(worker, t int) {
		if tests[t].fit = 0; tests[t].w.Rows > 0 {
			d.take(d.spaceOf(worker), t, tests[t])
			d.weigh(d.spaceOf(worker), t, tests[t], settlingSweeps, 0)
		}
	})
	var fit, baseline float64
	for _, s := range tests {
		fit, baseline = fit+s.fit, baseline+s.halfSquares
	}
	if baseline == 0 { // The rows are too faint for single precision.
		return 0
	}
	return 1 - fit/baseline
}
