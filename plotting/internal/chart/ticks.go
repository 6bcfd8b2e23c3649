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
	"github.com/nmfkit/nmfkit/plotting/internal/canvas"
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

func (Numbers) spacing() vg.Length { return 26 }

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
	case n.Percent && v == 0:
		return "0%"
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
				ticks = append(ticks, plot.Tick{Value: float64(i), Label: canvas.Clean(labels[i])})
			}
			if ticks != nil {
				sets = append(sets, ticks)
			}
		}
	}
	return sets
}

// calendar lists ever longer units of time, each as a function that numbers the unit in which a time falls.
var calendar = func() (units []func(time.Time) float64) {
	const monday = 4 * 86400 // in Unix time
	for _, minutes := range []float64{1, 5, 15, 30, 60, 120, 180, 360, 720, 1440, 7 * 1440} {
		units = append(units, func(t time.Time) float64 { return math.Floor(float64(t.Unix()-monday) / (60 * minutes)) })
	}
	for _, months := range []float64{1, 3, 6, 12, 24, 60, 120, 240, 300, 600, 1200, 6000} {
		units = append(units, func(t time.Time) float64 { return math.Floor(float64(12*t.Year()+int(t.Month())-1) / months) })
	}
	return units
}()

// Dates labels periods at the given positions, preferring the first of each day, month, decade or the like.
// starts is nil where the periods are not evenly spaced.
func Dates(names []string, starts []time.Time, at []float64) Sets {
	const most = 24
	var sets Sets
	add := func(least int, keep func(i int) bool) {
		var (
			ticks []plot.Tick
			steps []int
			last  int
		)
		for i := 0; i < len(names) && len(ticks) <= most; i++ {
			if keep(i) {
				ticks, steps, last = append(ticks, plot.Tick{Value: at[i], Label: names[i]}), append(steps, i-last), i
			}
		}
		uneven := len(ticks) > 2 && 4*slices.Max(steps[1:]) > 5*slices.Min(steps[1:])
		if len(ticks) >= least && len(ticks) <= most && !uneven {
			sets = append(sets, withoutRepeatedDays(ticks))
		}
	}
	add(1, func(int) bool { return true })
	if starts != nil {
		for _, unit := range calendar {
			add(2, func(i int) bool {
				before := starts[0].Add(-time.Second)
				if i > 0 {
					before = starts[i-1]
				}
				return unit(before) != unit(starts[i])
			})
		}
	}
	// Where the calendar gives out, fall back on equal steps.
	for stride := 2; stride < 2*len(names); stride += (stride + 2) / 3 {
		add(1, func(i int) bool { return i%stride == 0 })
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
