// Package bootstrap puts intervals on the column shares of groups of rows.
package bootstrap

import (
	"math"
	"math/rand/v2"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
)

const (
	resamples = 1000
	tail      = resamples / 40 // on each side of a 95% interval

	// maxUnits bounds the cost. The rows of a larger group are dealt at random
	// into this many units, and the units are resampled. Sums of independent rows
	// are independent, so the interval is the same up to noise of 3% of its width.
	maxUnits = 512
)

// Group describes the rows of one group. Its slices hold one value per column.
type Group struct {
	Rows     int     // all of them
	Weighted int     // those that are not all zeros
	Total    float64 // their sum
	// Share is each column's sum over Total, or NaN if that is zero.
	Share []float64
	// Low and High bound a 95% percentile interval, or are NaN unless Weighted is 2 or more.
	Low, High []float64
	// Scatter is the sum over rows of ((cell - Share * row's sum) / Total)^2: the
	// variance of Share, as estimated from the units.
	Scatter []float64
}

// Shares describes each group of the rows of w, where index gives each row's
// group. It takes one pass over w, and then time in proportion to the groups.
// The result depends on the seed, but not on the threads.
func Shares(w *mat.Dense, index []int, groups int, seed uint64, threads int) []Group {
	members := make([][]int32, groups)
	for i, g := range index {
		members[g] = append(members[g], int32(i))
	}
	// Groups with as many units share their draws, so that resampling is one matrix product.
	draws := make([]func() simd.Matrix[float32], maxUnits+1)
	for units := range draws {
		draws[units] = sync.OnceValue(func() simd.Matrix[float32] { return draw(units, seed) })
	}
	out := make([]Group, groups)
	parallel.For(threads, groups, func(_, g int) {
		units, weighted := deal(w, members[g], rand.New(rand.NewPCG(seed, uint64(g)+maxUnits+1)))
		out[g] = describe(units)
		if out[g].Rows, out[g].Weighted = len(members[g]), weighted; weighted >= 2 {
			out[g].resample(units, draws[units.Rows]())
		}
	})
	return out
}

// draw returns how often each unit, in rows, is drawn in each resample.
func draw(units int, seed uint64) simd.Matrix[float32] {
	counts, random := simd.NewMatrix[float32](units, resamples), rand.NewPCG(seed, uint64(units))
	for r := range resamples {
		for range units {
			counts.Data[int(random.Uint64()>>32*uint64(units)>>32)*counts.Stride+r]++
		}
	}
	return counts
}

// deal adds the rows that have weight into units, and counts those rows. The last column holds each unit's sum.
func deal(w *mat.Dense, rows []int32, random *rand.Rand) (units simd.Matrix[float64], weighted int) {
	_, k := w.Dims()
	units = simd.NewMatrix[float64](min(len(rows), maxUnits), k+1)
	for _, i := range rows {
		u := weighted
		if u >= maxUnits {
			u = random.IntN(maxUnits)
		}
		unit, sum := units.Row(u), 0.0
		for t, weight := range w.RawRowView(int(i)) {
			unit[t] += weight
			sum += weight
		}
		if unit[k] += sum; sum > 0 {
			weighted++
		}
	}
	return units.Slice(0, min(weighted, maxUnits)), weighted
}

func describe(units simd.Matrix[float64]) Group {
	k := units.Cols - 1
	g := Group{Share: make([]float64, k), Low: make([]float64, k), High: make([]float64, k), Scatter: make([]float64, k)}
	for u := range units.Rows {
		g.Total += units.Row(u)[k]
		for t, weight := range units.Row(u)[:k] {
			g.Share[t] += weight
		}
	}
	for t := range k {
		g.Share[t] /= g.Total
		g.Low[t], g.High[t] = math.NaN(), math.NaN()
	}
	for u := range units.Rows {
		unit := units.Row(u)
		for t, share := range g.Share {
			deviation := (unit[t] - share*unit[k]) / g.Total
			g.Scatter[t] += deviation * deviation
		}
	}
	return g
}

func (g *Group) resample(units simd.Matrix[float64], counts simd.Matrix[float32]) {
	k := units.Cols - 1
	scaled := simd.NewMatrix[float32](k+1, units.Rows)
	for u := range units.Rows {
		for t, weight := range units.Row(u) {
			scaled.Row(t)[u] = float32(weight / g.Total)
		}
	}
	sums := simd.NewMatrix[float32](k+1, resamples)
	simd.Multiply(simd.Replace, sums, scaled, counts)
	for t, share := range g.Share {
		shares := sums.Row(t)
		for r, total := range sums.Row(k) {
			shares[r] /= total
		}
		// Rounding must not leave the share outside an interval of no width.
		g.Low[t] = min(share, -float64(largest(shares, -1)))
		g.High[t] = max(share, min(1, float64(largest(shares, 1))))
	}
}

// largest returns the tail-th largest of the values times sign.
func largest(values []float32, sign float32) float32 {
	var best [tail]float32 // rising
	for i := range best {
		best[i] = -math.MaxFloat32
	}
	for _, v := range values {
		if v *= sign; v > best[0] {
			at := 0
			for ; at+1 < tail && best[at+1] < v; at++ {
				best[at] = best[at+1]
			}
			best[at] = v
		}
	}
	return best[0]
}
