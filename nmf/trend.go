package nmf

import (
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/nmfkit/nmfkit/internal/bootstrap"
	"github.com/nmfkit/nmfkit/internal/enum"
)

// Trend sums up a topic's share over time. It is a reading aid, not a finding.
type Trend struct {
	Shape Shape
	// Peak is the period, from 0, whose interval has the highest lower end, so
	// that a period of few rows does not win by chance.
	Peak int
}

// Shape is the course of a topic's share.
type Shape int

// The values of Shape. Shares are pooled over an eighth of the periods, and
// "low" means under two thirds of the highest such share.
const (
	Steady  Shape = iota // "steady": never low, or no more uneven than chance allows
	Rising               // "rising": low at the start only
	Falling              // "falling": low at the end only
	Peaked               // "peaked": low at both ends
	Dipped               // "dipped": low only in between
)

var shapeNames = enum.Names[Shape]{"steady", "rising", "falling", "peaked", "dipped"}

func (s Shape) String() string { return shapeNames.String(s) }

func trends(b *Breakdown, periods []bootstrap.Group) []Trend {
	filled := slices.DeleteFunc(slices.Clone(periods), func(g bootstrap.Group) bool { return g.Weighted == 0 })
	out := make([]Trend, len(b.Share))
	for t := range out {
		out[t].Peak = highest(b.Low[t])
		if !(b.Low[t][out[t].Peak] > 0) {
			out[t].Peak = highest(b.Share[t])
		}
		if len(filled) > 1 && isUneven(filled, t) {
			out[t].Shape = shapeOf(filled, t)
		}
	}
	return out
}

// highest returns the position of the largest value that is not NaN, or 0.
func highest(values []float64) int {
	at, most := 0, -1.0
	for p, v := range values {
		if v > most {
			at, most = p, v
		}
	}
	return at
}

func pooledShare(periods []bootstrap.Group, t int) (share, total float64) {
	for _, g := range periods {
		share += g.Share[t] * g.Total
		total += g.Total
	}
	return share / total, total
}

// isUneven tests at the 1% level, by analysis of variance, whether a topic's share differs between periods.
func isUneven(periods []bootstrap.Group, t int) bool {
	overall, total := pooledShare(periods, t)
	var between, within, spare float64
	for _, g := range periods {
		weight := g.Total / total
		excess := (g.Share[t] - overall) * weight
		between += excess * excess / float64(g.Weighted)
		within += g.Scatter[t] * weight * weight
		spare += float64(g.Weighted - 1)
	}
	if spare == 0 || within == 0 { // One row per period, or equal rows: there is no chance to allow for.
		return true
	}
	f := distuv.F{D1: float64(len(periods) - 1), D2: spare}
	return f.Survival(between/f.D1/(within/f.D2)) < 0.01
}

func shapeOf(periods []bootstrap.Group, t int) Shape {
	width := (len(periods) + 7) / 8
	levels := make([]float64, len(periods)-width+1)
	for p := range levels {
		levels[p], _ = pooledShare(periods[p:p+width], t)
	}
	low := slices.Max(levels) * 2 / 3
	switch starts, ends := levels[0] < low, levels[len(levels)-1] < low; {
	case starts && ends:
		return Peaked
	case starts:
		return Rising
	case ends:
		return Falling
	case slices.Min(levels) < low:
		return Dipped
	}
	return Steady
}
