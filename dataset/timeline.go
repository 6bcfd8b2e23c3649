package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/nmfkit/nmfkit/internal/parallel"
)

// MaxPeriods is the most periods that a timeline may have.
const MaxPeriods = 10_000

// Timeline cuts the rows of a matrix into consecutive periods. Empty periods
// are kept, so that a gap in the calendar is a gap in time. It is plain data
// and survives a JSON round trip.
type Timeline struct {
	Period  Period      `json:"period"`            // never the zero value
	Numeric bool        `json:"numeric,omitempty"` // see Labels.NumericTimes
	Names   []string    `json:"names"`             // such as "1790s" or "2020-03"
	Starts  []time.Time `json:"starts"`
	Counts  []int       `json:"counts"` // rows in each period
	Index   []int       `json:"index"`  // the period of each row, from 0
}

// Timeline groups the rows by period. Each time counts as the date and hour it
// shows in its own zone.
//
// The zero Period stands for l.Period. If that is zero too, it is
// the shortest usual length (second, minute, hour, day,
// week, month, quarter, year, decade, century) that is no finer than the times
// themselves, and gives at most 60 periods with rows, 10 rows to such a period
// on average, and at most four empty periods to each of them. Up to 60 plain
// numbers are a period each.
func (l Labels) Timeline(p Period) (*Timeline, error) {
	return l.timeline(p, len(l.Times), func(i int) time.Time { return l.Times[i] })
}

// timeline chooses the period to suit a number of rows, which between them have the times of l.
func (l Labels) timeline(p Period, rows int, timeOf func(row int) time.Time) (*Timeline, error) {
	if len(l.Times) == 0 {
		return nil, errors.New("the rows have no times: name a date column (--time, or Time in the options)")
	}
	times := l.distinctTimes()
	switch p = cmp.Or(p, l.Period); {
	case p == Period{}:
		p = l.choosePeriod(times, rows, bulkOfTimes(rows, timeOf))
	case p.unit == step && !l.NumericTimes:
		return nil, fmt.Errorf("the period %v needs a unit, such as %[1]vy or %[1]vd (--period)", p)
	case p.unit > step && l.NumericTimes:
		return nil, fmt.Errorf("the times are plain numbers, not dates, so they cannot be cut by %v: give a number or distinct (--period)", p)
	}
	t := &Timeline{Period: p, Numeric: l.NumericTimes, Index: make([]int, len(l.Times))}
	periods, naming := int64(len(times)), p
	if p != Distinct {
		periods = p.span(times)
	}
	if periods > MaxPeriods {
		names := l.resolution(times)
		return nil, fmt.Errorf("the times from %s to %s make %d periods, past the limit of %d: choose a longer period than %v (--period), or correct a stray date",
			names.name(times[0]), names.name(times[len(times)-1]), periods, MaxPeriods, p)
	}
	if p == Distinct {
		t.Starts, naming = slices.Clone(times), l.resolution(times)
	} else {
		for n := range periods {
			t.Starts = append(t.Starts, p.start(p.number(times[0])+n))
		}
		// The first week of year 0 begins before it, where a time can no longer be saved.
		if t.Starts[0].Year() < 0 && times[0].Year() == 0 {
			t.Starts[0] = time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)
		}
	}
	for _, start := range t.Starts {
		t.Names = append(t.Names, naming.name(start))
	}
	t.Counts = make([]int, periods)
	parallel.Ranges(0, len(l.Times), rowsPerTask, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			t.Index[i] = t.Locate(l.Times[i])
		}
	})
	for _, period := range t.Index {
		t.Counts[period]++
	}
	return t, nil
}

// Locate returns the period that holds a time, or the nearest end of the timeline.
func (t *Timeline) Locate(when time.Time) int {
	i, found := slices.BinarySearchFunc(t.Starts, wallClock(when), time.Time.Compare)
	if found {
		return i
	}
	return max(0, i-1)
}

// TimeNames spells the time of each row, no more precisely than the times
// need: "1790" where all are years. It returns nil if there are no times.
func (l Labels) TimeNames() []string {
	if len(l.Times) == 0 {
		return nil
	}
	naming := l.resolution(l.distinctTimes())
	names := make([]string, len(l.Times))
	for i, when := range l.Times {
		if i > 0 && when.Equal(l.Times[i-1]) {
			names[i] = names[i-1]
		} else {
			names[i] = naming.name(wallClock(when))
		}
	}
	return names
}

func (l Labels) distinctTimes() []time.Time {
	times := make([]time.Time, len(l.Times))
	parallel.Ranges(0, len(times), rowsPerTask, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			times[i] = wallClock(l.Times[i])
		}
	})
	if !slices.IsSortedFunc(times, time.Time.Compare) {
		times = slices.CompactFunc(times, time.Time.Equal)
		sortInParallel(times, time.Time.Compare)
	}
	return slices.CompactFunc(times, time.Time.Equal)
}

// resolution returns the longest unit of which every time is a start.
func (l Labels) resolution(times []time.Time) Period {
	if l.NumericTimes {
		return Period{step, 1}
	}
	for _, p := range []Period{Year, Month, Day, Hour, {minute, 1}} {
		if p.startsAll(times) {
			return p
		}
	}
	return Period{second, 1}
}

func (p Period) startsAll(times []time.Time) bool {
	return !slices.ContainsFunc(times, func(t time.Time) bool { return !p.start(p.number(t)).Equal(t) })
}

// span counts the periods from the first of the sorted times to the last.
func (p Period) span(times []time.Time) int64 {
	return p.number(times[len(times)-1]) - p.number(times[0]) + 1
}

// filled counts the periods that hold any of the sorted times, up to one more than may be chosen.
func (p Period) filled(times []time.Time) (n int) {
	for ; len(times) > 0 && n <= mostFilledPeriods; n++ {
		first := p.number(times[0])
		times = times[sort.Search(len(times), func(i int) bool { return p.number(times[i]) > first }):]
	}
	return n
}

// What a chosen period must achieve.
const (
	mostFilledPeriods   = 60
	fewestRowsPerPeriod = 10
	mostSpanPerFilled   = 5
	mostSpan            = mostSpanPerFilled * mostFilledPeriods
)

func (l Labels) choosePeriod(times []time.Time, rows int, bulk []time.Time) Period {
	if l.NumericTimes && len(times) <= mostFilledPeriods {
		// Few plain numbers are waves or slices, which are never merged.
		if p := (Period{step, 1}); p.startsAll(times) && p.span(times) <= int64(mostSpanPerFilled*len(times)) {
			return p
		}
		return Distinct
	}
	candidates := l.candidatePeriods(times)
	var best Period
	for _, p := range candidates {
		filled := p.filled(times)
		if filled == 1 && best != (Period{}) {
			break // Thin periods show more than a single one.
		}
		if filled > mostFilledPeriods || p.span(bulk) > int64(mostSpanPerFilled*filled) || p.span(times) > mostSpan {
			continue
		}
		if filled == 1 && len(times) > 1 && len(times) <= mostFilledPeriods {
			return Distinct
		}
		if best = p; rows >= fewestRowsPerPeriod*filled {
			break
		}
	}
	if best == (Period{}) {
		return candidates[len(candidates)-1]
	}
	return best
}

// bulkOfTimes returns a sorted sample of the times without the first and last
// hundredth, so that a stray date does not merge all the others into one period.
func bulkOfTimes(rows int, timeOf func(row int) time.Time) []time.Time {
	var sample []time.Time
	for i := 0; i < rows; i += 1 + rows/2000 {
		sample = append(sample, wallClock(timeOf(i)))
	}
	slices.SortFunc(sample, time.Time.Compare)
	return sample[len(sample)/100 : len(sample)-len(sample)/100]
}

// candidatePeriods lists the lengths to choose from, shortest first.
func (l Labels) candidatePeriods(times []time.Time) []Period {
	if !l.NumericTimes {
		all := []Period{{second, 1}, {minute, 1}, Hour, Day, Week, Month, Quarter, Year, Decade, {year, 100}, {year, 1000}}
		// Start from the longest that loses nothing, so that quarterly dates are not cut by month.
		first := 0
		for i, p := range all[:len(all)-2] {
			if p.startsAll(times) && (p != Decade || len(times) > 1) {
				first = i
			}
		}
		return all[first:]
	}
	var all []Period
	for n := 1; n < maxPeriodUnits; n *= 10 {
		all = append(all, Period{step, n}, Period{step, 2 * n}, Period{step, 5 * n})
	}
	return all
}
