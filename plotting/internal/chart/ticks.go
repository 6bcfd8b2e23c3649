package chart

import (
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/nmfkit/nmfkit/internal/spell"
)

// A chooser offers sets of ticks from dense to sparse. The layout takes the first whose labels have room.
type chooser interface {
	plot.Ticker
	choices(lo, hi float64) iter.Seq[[]plot.Tick]
	// spacing is the least distance between ticks that does not look crowded.
	spacing() vg.Length
}

// few picks a set for a plot that is drawn by gonum alone, which knows nothing of the room there is.
func few(c chooser, lo, hi float64, most int) []plot.Tick {
	for ticks := range c.choices(lo, hi) {
		if len(ticks) <= most {
			return ticks
		}
	}
	return nil
}

// Numbers marks an axis at round numbers.
type Numbers struct {
	Percent bool // 0.25 reads 25%
	Whole   bool // no ticks between integers
	log     bool
}

// Ticks implements plot.Ticker.
func (n Numbers) Ticks(lo, hi float64) []plot.Tick { return few(n, lo, hi, 7) }

func (Numbers) spacing() vg.Length { return 24 }

func (n Numbers) choices(lo, hi float64) iter.Seq[[]plot.Tick] {
	const most = 12
	return func(yield func([]plot.Tick) bool) {
		if n.log && hi >= 10*lo { // within a decade, powers of ten would leave the axis bare
			n.powers(lo, hi, yield)
			return
		}
		if !(hi > lo) || math.IsInf(hi-lo, 0) {
			return
		}
		for power := int(math.Floor(math.Log10((hi - lo) / most))); ; power++ {
			for _, digit := range []float64{1, 2, 5} {
				step := digit * math.Pow10(power)
				if (hi-lo)/step > most || n.Whole && power < 0 {
					continue
				}
				var ticks []plot.Tick
				for i := math.Ceil(lo/step - 1e-9); i <= hi/step+1e-9 && len(ticks) <= most; i++ {
					ticks = append(ticks, plot.Tick{Value: min(max(i*step, lo), hi), Label: n.label(i*step, power, max(-lo, hi))})
				}
				if !yield(ticks) || len(ticks) <= 1 {
					return
				}
			}
		}
	}
}

func (n Numbers) powers(lo, hi float64, yield func([]plot.Tick) bool) {
	first, last := int(math.Floor(math.Log10(lo))), int(math.Ceil(math.Log10(hi)))
	set := func(stride int, digits ...float64) (ticks []plot.Tick) {
		for power := first; power <= last; power++ {
			for _, digit := range digits {
				if v := digit * math.Pow10(power); power%stride == 0 && v >= lo && v <= hi {
					ticks = append(ticks, plot.Tick{Value: v, Label: n.label(v, power, v)})
				}
			}
		}
		return ticks
	}
	for stride, ticks := 1, set(1, 1, 2, 5); yield(ticks) && len(ticks) > 1; stride *= 2 {
		ticks = set(stride, 1)
	}
}

// label writes v down to the digit of 10^power. The largest value on the axis decides the notation.
func (n Numbers) label(v float64, power int, largest float64) string {
	switch {
	case n.Percent:
		return spell.Fixed(100*v, max(0, -power-2)) + "%"
	case v == 0:
		return "0"
	case largest < 1e-4 || largest >= 1e9:
		return spell.Number(v, int(math.Floor(math.Log10(math.Abs(v))+1e-9))-power+1)
	}
	return spell.Fixed(v, max(0, -power))
}

// Sets marks an axis with the first of several prepared sets of ticks that has room.
type Sets [][]plot.Tick

// Ticks implements plot.Ticker.
func (s Sets) Ticks(lo, hi float64) []plot.Tick { return few(s, lo, hi, 20) }

func (Sets) spacing() vg.Length { return 0 }

func (s Sets) choices(lo, hi float64) iter.Seq[[]plot.Tick] {
	outside := func(t plot.Tick) bool { return t.Value < lo || t.Value > hi }
	return func(yield func([]plot.Tick) bool) {
		for _, ticks := range s {
			if !yield(slices.DeleteFunc(slices.Clone(ticks), outside)) {
				return
			}
		}
	}
}

// Names labels the positions 0, 1, ...: all of them or, failing that, every 2nd, 5th, 10th and so on.
func Names(labels []string) Sets {
	var sets Sets
	for scale := 1; scale <= len(labels); scale *= 10 {
		for _, stride := range []int{scale, 2 * scale, 5 * scale} {
			var ticks []plot.Tick
			for i := stride - 1; i < len(labels); i += stride {
				ticks = append(ticks, plot.Tick{Value: float64(i), Label: labels[i]})
			}
			if ticks != nil {
				sets = append(sets, ticks)
			}
		}
	}
	return sets
}

// calendar lists tests for ever rounder times.
var calendar = func() (round []func(time.Time) bool) {
	for _, minutes := range []int{1, 5, 15, 30, 60, 120, 180, 360, 720, 1440} {
		round = append(round, func(t time.Time) bool { return t.Unix()%int64(60*minutes) == 0 })
	}
	midnight := round[len(round)-1]
	round = append(round, func(t time.Time) bool { return midnight(t) && t.Weekday() == time.Monday })
	for _, months := range []int{1, 3, 6, 12, 24, 60, 120, 240, 300, 600, 1200, 6000} {
		round = append(round, func(t time.Time) bool {
			return midnight(t) && t.Day() == 1 && (12*t.Year()+int(t.Month())-1)%months == 0
		})
	}
	return round
}()

// Dates labels periods at the given positions, preferring those that start on a round date or hour.
// starts is nil where the periods are not evenly spaced dates.
func Dates(names []string, starts []time.Time, at []float64) Sets {
	const most = 24
	var sets Sets
	add := func(keep func(i int) bool, least int) {
		var ticks []plot.Tick
		for i := 0; i < len(names) && len(ticks) <= most; i++ {
			if keep(i) {
				ticks = append(ticks, plot.Tick{Value: at[i], Label: names[i]})
			}
		}
		if len(ticks) >= least && len(ticks) <= most {
			sets = append(sets, withoutRepeatedDays(ticks))
		}
	}
	add(func(int) bool { return true }, 1)
	for _, round := range calendar {
		add(func(i int) bool { return starts != nil && round(starts[i]) }, 2)
	}
	// Where round dates give out, fall back on even steps.
	for stride := 2; stride < 2*len(names); stride += (stride + 2) / 3 {
		add(func(i int) bool { return i%stride == 0 }, 1)
	}
	return sets
}

// withoutRepeatedDays turns "2009-10-01 08:00" into the hour above the day, and gives each day once.
func withoutRepeatedDays(ticks []plot.Tick) []plot.Tick {
	previous := ""
	for i, t := range ticks {
		day, hour, ok := strings.Cut(t.Label, " ")
		switch {
		case !ok:
		case day == previous:
			ticks[i].Label = hour
		default:
			ticks[i].Label = hour + "\n" + day
		}
		previous = day
	}
	return ticks
}
