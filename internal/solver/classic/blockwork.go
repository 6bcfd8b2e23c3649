package classic

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// blockWork finds the Statistics of blocks under one H. Those of a block depend on it and on H alone.
type blockWork struct {
	beta, scale float64
	threads     int

	h       factor[float32]
	sweeper *linalg.Sweeper[float32]
	sweeps  int
	// Blocks of equal rows, for KL: one over each topic's sum, and the least weight.
	inverse, floors simd.Matrix[float32]

	// Single precision could not add up millions of rows one by one, so they pass through recent.
	recent     simd.Matrix[float32]
	recentRows int

	w       simd.Matrix[float32]
	values  []float32
	bounds  [][]int // for each share of the columns, and the end: where it starts in each row
	scratch []blockScratch[float32]
}

// bandRows is how many rows are weighed at once, and a quarter of those that recent holds.
const bandRows = 1 << 14

// use makes h the topics of the blocks to come.
func (b *blockWork) use(h simd.Matrix[float32]) {
	if k := h.Cols; k != b.h.Cols {
		b.sweeper, b.scratch = linalg.NewSweeper[float32](k, b.threads), newBlockScratch[float32](k, b.threads)
		b.floors, b.bounds = blockOf[float32](slices.Repeat([]float64{1e-14}, k)), make([][]int, len(b.scratch)+1)
		b.recent = b.recent.Reshaped(h.Rows, k)
	}
	b.h = factor[float32]{h, linalg.MomentsOf(h, b.threads)}
	b.sweeper.Set(b.h.Gram, make([]float64, h.Cols))
	b.sweeps = sweepsFor(b.h.Moments)
	inverse := make([]float64, h.Cols)
	for j, sum := range b.h.Sums {
		inverse[j] = 1 / max(sum, 1)
	}
	b.inverse = blockOf[float32](inverse)
}

// add adds the statistics of x to total, whose Terms are complete only after flush.
func (b *blockWork) add(total *Statistics, x *sparse.Matrix[float64]) {
	for lo := 0; lo < x.Rows; lo += bandRows {
		if b.recentRows >= 4*bandRows {
			b.flush(total)
		}
		band := x.Band(lo, min(x.Rows, lo+bandRows))
		b.addBand(total, band)
		b.recentRows += band.Rows
	}
}

func (b *blockWork) flush(total *Statistics) {
	parallel.Ranges(b.threads, len(b.recent.Data), 1<<13, func(_, lo, hi int) {
		recent, sums := b.recent.Data[lo:hi], total.Terms.Data[lo:hi]
		if b.beta == KL {
			for i, v := range b.h.Data[lo:hi] {
				recent[i] *= v
			}
		}
		accumulate(sums, recent)
		clear(recent)
	})
	b.recentRows = 0
}

func (b *blockWork) addBand(total *Statistics, x *sparse.Matrix[float64]) {
	if len(x.Value) == 0 {
		return
	}
	b.w = b.w.Reshaped(x.Rows, b.h.Cols)
	b.values = slices.Grow(b.values[:0], len(x.Value))[:len(x.Value)]
	w, cells := b.w, &sparse.Matrix[float32]{Rows: x.Rows, Cols: x.Cols, Start: x.Start, Index: x.Index, Value: b.values}
	cuts := columnCuts(x, parallel.Threads(b.threads))
	bounds := b.bounds[:len(cuts)+2]
	for share := range bounds {
		bounds[share] = slices.Grow(bounds[share][:0], x.Rows)[:x.Rows]
	}
	weigh := b.weighFrobenius
	if b.beta == KL {
		weigh = b.weighKL
	}
	total.Loss += parallel.Sum(b.threads, x.Rows, simd.BlockRows[float32](), func(worker, lo, hi int) float64 {
		sparse.Scale(cells.Value[x.Start[lo]:x.Start[hi]], x.Value[x.Start[lo]:x.Start[hi]], b.scale)
		for i := lo; i < hi; i++ {
			p, end := x.Start[i], x.Start[i+1]
			bounds[0][i], bounds[len(cuts)+1][i] = p, end
			for share, cut := range cuts {
				p += countBelow(x.Index[p:end], cut)
				bounds[share+1][i] = p
			}
		}
		return weigh(worker, w.Slice(lo, hi), cells, lo)
	})
	// Each term's sum runs down the rows whichever share it is in, so the shares can depend on the threads.
	parallel.For(b.threads, len(cuts)+1, func(_, share int) { simd.Scatter(b.recent, cells, bounds[share], bounds[share+1], w) })
	moments := linalg.MomentsOf(w, b.threads)
	total.W.Add(moments)
	if b.beta == KL {
		total.Loss += floats.Dot(moments.Sums, b.h.Sums)
	} else {
		total.Loss += floats.Dot(moments.Gram, b.h.Gram) / 2
	}
}

// columnCuts returns the columns that cut x into at most so many shares of about as many entries, a few to a row.
func columnCuts(x *sparse.Matrix[float64], shares int) []int32 {
	const sampledPerShare, perRow = 64, 4
	shares = min(shares, 1+len(x.Index)/(perRow*x.Rows))
	sample := make([]int32, sampledPerShare*shares)
	for i := range sample {
		_, at := math.Modf(float64(i) * math.Phi) // even steps could fall in with the rows' length
		sample[i] = x.Index[int(at*float64(len(x.Index)))]
	}
	slices.Sort(sample)
	cuts := make([]int32, shares-1)
	for i := range cuts {
		cuts[i] = sample[(i+1)*sampledPerShare]
	}
	return cuts
}

// countBelow is a binary search without branches, which would mostly be mispredicted.
func countBelow(sorted []int32, limit int32) int {
	at := 0
	for n := len(sorted); n > 0; n /= 2 {
		at += (n - n/2) & int((sorted[at+(n-1)/2]-limit)>>31)
	}
	return at
}

// blockUpdates weigh a row from nothing under KL, to well within the progress of one pass.
const blockUpdates = 5

// sweepsFor returns how many sweeps do that under the Frobenius loss: few, unless the other factor's topics overlap.
func sweepsFor(other linalg.Moments) int {
	k, overlap := len(other.Sums), 0.0 // the cosines of a topic with all others, on average
	for j := range k {
		for l := range j {
			if product := other.Gram[j*k+l]; product > 0 {
				overlap += 2 * product / (other.Norm(j) * other.Norm(l) * float64(k))
			}
		}
	}
	return int(min(max(2.5+overlap*overlap/2, 3), 20))
}

// weighFrobenius sets w for the rows of x from first on, and returns their loss without the squares of WH.
func (b *blockWork) weighFrobenius(worker int, w simd.Matrix[float32], x *sparse.Matrix[float32], first int) float64 {
	product, values := b.scratch[worker].block.Slice(0, w.Rows), x.Value[x.Start[first]:x.Start[first+w.Rows]]
	simd.Gather(simd.Replace, product, x, first, b.h.Matrix)
	clear(w.Data)
	b.sweeper.Sweep(worker, w, w, product, b.sweeps)
	return simd.Dot(values, values)/2 - simd.Dot(w.Data, product.Data)
}

// The constants of weighKL: the least fitted value, and the momentum of its first step and of the others.
var leastFitted, noPush, fullPush = &simd.Constants[float32]{1e-20}, &simd.Constants[float32]{}, &simd.Constants[float32]{0.7, 0.5}

// weighKL sets w likewise, and returns the loss without the sum of WH. It leaves X/WH in place of X.
func (b *blockWork) weighKL(worker int, w simd.Matrix[float32], x *sparse.Matrix[float32], first int) (loss float64) {
	scratch := &b.scratch[worker]
	for lo, hi := range cachedRuns(x, first, w.Rows) {
		rows, top, values := w.Slice(lo, hi), scratch.block.Slice(0, hi-lo), x.Value[x.Start[first+lo]:x.Start[first+hi]]
		copy(rows.Data, b.inverse.Data)
		for step, momentum := 0, noPush; ; step, momentum = step+1, fullPush {
			scratch.cells = simd.Dots(scratch.cells, x, first+lo, rows, b.h.Matrix)
			if simd.Ratio(scratch.cells, values, leastFitted); step == blockUpdates {
				break
			}
			simd.GatherValues(simd.Replace, top, x, first+lo, scratch.cells, b.h.Matrix)
			simd.MultiplyAbove(top.Data, top.Data, b.inverse.Data, b.floors.Data)
			simd.MultiplyAbove(rows.Data, rows.Data, top.Data, b.floors.Data)
			simd.Extrapolate(rows.Data, rows.Data, scratch.spare.Data, momentum)
		}
		loss += simd.SumLog(values, scratch.cells)
		for p, ratio := range scratch.cells {
			loss, values[p] = loss-float64(values[p]), ratio
		}
	}
	return loss
}
