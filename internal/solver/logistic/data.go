// Package logistic fits P(X = 1) = sigmoid(WH + c) to a matrix of zeros, ones
// and missing cells. Over non-negative W and H and a free c it minimizes
//
//	sum over observed cells of softplus(z) - x z  +  ridge (|W|^2 + |H|^2) / 2
//
// where z is the cell's logit. Every cell has a loss, so a pass visits them all,
// in tiles that stay in the first-level cache. Memory follows the ones, the
// missing cells and the factors.
package logistic

import (
	"math"
	"slices"

	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// side is the height and width of a tile, a whole number of register tiles in each instruction set.
const side = 48

// blocksOf returns how many blocks n rows or columns take.
func blocksOf(n int) int { return (n + side - 1) / side }

// filled returns how many of n rows or columns lie in block b.
func filled(n, b int) int { return min(side, n-b*side) }

// Data is a matrix cut into tiles. It is read-only, so fits can share it.
type Data struct {
	X *sparse.Matrix[float64]
	Count
	columns []Count
	bands   []band // one per block of rows
}

// Count counts the ones and the zeros among some cells.
type Count struct{ Ones, Zeros int }

// Cells returns the number of observed cells.
func (c Count) Cells() int { return c.Ones + c.Zeros }

func (c Count) isConstant() bool { return c.Ones == 0 || c.Zeros == 0 }

// Logit returns the logit of the share of ones, kept finite.
func (c Count) Logit() float64 {
	if c.Cells() == 0 {
		return 0
	}
	return min(max(math.Log(float64(c.Ones)/float64(c.Zeros)), -widestLogit), widestLogit)
}

// widestLogit is where a probability can no longer be told from one.
const widestLogit = 36

// Loss returns the log loss of giving all the cells one logit.
func (c Count) Loss(logit float64) float64 {
	return float64(c.Ones)*simd.Softplus(-logit) + float64(c.Zeros)*simd.Softplus(logit)
}

// Baseline returns the log loss of the best constant.
func (c Count) Baseline() float64 { return c.Loss(c.Logit()) }

// band lists the cells of a block of rows that are not zero: for each tile its
// ones, then its missing cells. A cell's place in its tile is side*column + row.
type band struct {
	start  []int32
	places []uint16
}

func (b *band) tile(column int) (ones, missing []uint16) {
	start := b.start[2*column:][:3]
	return b.places[start[0]:start[1]], b.places[start[1]:start[2]]
}

// NewData lays out x, in which any number stands for a one.
func NewData(x *sparse.Matrix[float64], threads int) *Data {
	d := &Data{X: x, columns: make([]Count, x.Cols), bands: make([]band, blocksOf(x.Rows))}
	parallel.For(threads, len(d.bands), func(_, b int) {
		var rows [side]int
		for lane := range rows {
			rows[lane] = b*side + lane
		}
		d.bands[b].fill(x, rows[:filled(x.Rows, b)])
	})

	tallies := make([][]Count, parallel.Threads(threads)) // with the missing cells in the place of zeros
	parallel.Ranges(threads, len(x.Index), 1<<16+4*x.Cols, func(worker, lo, hi int) {
		if tallies[worker] == nil {
			tallies[worker] = make([]Count, x.Cols)
		}
		tally := tallies[worker]
		for p, j := range x.Index[lo:hi] {
			gap := isMissing(x.Value[lo+p])
			tally[j].Ones += 1 - gap
			tally[j].Zeros += gap
		}
	})
	for j := range d.columns {
		c := Count{Zeros: x.Rows}
		for _, tally := range tallies {
			if tally != nil {
				c = Count{c.Ones + tally[j].Ones, c.Zeros - tally[j].Cells()}
			}
		}
		d.columns[j], d.Count = c, Count{d.Ones + c.Ones, d.Zeros + c.Zeros}
	}
	return d
}

// isMissing returns 1 for a missing cell, and otherwise 0.
func isMissing(v float64) int {
	if math.IsNaN(v) {
		return 1
	}
	return 0
}

// fill lays out up to side rows of x, in the room that b has if that is enough.
func (b *band) fill(x *sparse.Matrix[float64], rows []int) {
	// Counts are kept two places on, so that filling each list moves its cursor to where the next starts.
	b.start = append(b.start[:0], make([]int32, 2*blocksOf(x.Cols)+2)...)
	start, cells := b.start, 0
	for _, i := range rows {
		index, value := x.Row(i)
		for p, j := range index {
			start[2*int(uint32(j)/side)+isMissing(value[p])+2]++
		}
		cells += len(index)
	}
	for list := 2; list < len(start); list++ {
		start[list] += start[list-1]
	}
	places := slices.Grow(b.places[:0], cells)[:cells]
	for lane, i := range rows {
		index, value := x.Row(i)
		for p, j := range index {
			cursor := &start[2*int(uint32(j)/side)+isMissing(value[p])+1]
			places[*cursor] = uint16(int(uint32(j)%side)*side + lane)
			*cursor++
		}
	}
	b.places = places
}

// columnLogits returns each column's logit, as if it had one more cell that holds
// the overall share of ones. That keeps it finite, and no worse than the constant.
func (d *Data) columnLogits() []float64 {
	logit := d.Logit()
	one, zero := simd.Sigmoid(logit), simd.Sigmoid(-logit)
	logits := make([]float64, len(d.columns))
	for j, c := range d.columns {
		logits[j] = math.Log((float64(c.Ones) + one) / (float64(c.Zeros) + zero))
	}
	return logits
}
