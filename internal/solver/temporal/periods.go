package temporal

import (
	"slices"

	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// period is the rows of one period.
type period struct {
	number int
	rows   []int // in rising order
	cells  int
}

func (d Data) periods() []period {
	periods := make([]period, d.Periods)
	for t := range periods {
		periods[t].number = t
	}
	for i, t := range d.Index {
		periods[t].add(d.X, i)
	}
	return periods
}

func (p *period) add(x *sparse.Matrix[float64], row int) {
	p.rows, p.cells = append(p.rows, row), p.cells+x.Start[row+1]-x.Start[row]
}

// filled returns the periods that hold anything.
func (d Data) filled() []period {
	return slices.DeleteFunc(d.periods(), func(p period) bool { return p.cells == 0 })
}

// of returns the period's part of x, without a copy if its rows are consecutive.
func (p period) of(x *sparse.Matrix[float64]) *sparse.Matrix[float64] {
	if n := len(p.rows); n > 0 && p.rows[n-1]-p.rows[0] == n-1 {
		return x.Band(p.rows[0], p.rows[0]+n)
	}
	return x.Select(p.rows)
}

// shareOut returns how many periods to work on side by side, in each of some
// rounds, and how many threads each may use. Each has topicCells besides its own.
func shareOut(periods []period, topicCells, rounds, threads int) (workers int, inner []int) {
	// A worker holds copies of its period, and a large period keeps many threads busy on its own.
	const cellsAtOnce, fewestWorkers = 1 << 24, 4
	total := 1
	for _, p := range periods {
		total += p.cells + topicCells
	}
	threads = parallel.Threads(threads)
	workers = max(1, min(threads, (len(periods)+rounds-1)/rounds, max(fewestWorkers, cellsAtOnce*len(periods)/total)))
	inner = make([]int, len(periods))
	for t, p := range periods {
		inner[t] = min(threads, max((threads+workers-1)/workers, 1+threads*rounds*(p.cells+topicCells)/total))
	}
	return workers, inner
}

// eachPeriod calls do for all periods side by side, telling each how many threads it may use.
func eachPeriod(periods []period, topicCells, threads int, do func(worker, t, threads int)) {
	workers, inner := shareOut(periods, topicCells, 1, threads)
	parallel.For(workers, len(periods), func(worker, t int) { do(worker, t, inner[t]) })
}

// links ties each period with rows to the reach such periods on either side.
type links struct {
	periods []period
	reach   int
}

func chain(periods []period, p Penalty) links {
	if p.Smoothing == 0 {
		return links{periods: periods}
	}
	return links{periods, min(p.Reach, len(periods)-1)}
}

// each visits the periods linked to t. A link is weaker by the empty periods
// it spans, just as a chain of links through them would be, so those need no
// unknowns of their own, and a long gap does not slow convergence.
func (l links) each(t int, visit func(s int, strength float64)) {
	for s := max(0, t-l.reach); s <= min(len(l.periods)-1, t+l.reach); s++ {
		if s != t {
			visit(s, float64(s-t)/float64(l.periods[s].number-l.periods[t].number))
		}
	}
}

// round returns when, within an iteration, period t is updated. Periods of one round are not linked.
func (l links) round(t int) int { return t % (l.reach + 1) }
