package logistic

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// Level is the cells that share a logit.
type Level struct {
	Logit float64
	Count
}

// levelCount is how many logits Levels tells apart.
const levelCount = 1 << 16

// Levels groups the observed cells by their logit under f, rising. Logits are
// rounded, by at most 0.0006, so that memory does not grow with the cells.
func Levels(d *Data, f Factors, threads int) []Level {
	k, _ := f.H.Dims()
	lowest := max(slices.Min(f.Intercept), -widestLogit)
	highest := min(slices.Max(f.Intercept)+float64(k)*mat.Max(f.W)*mat.Max(f.H), widestLogit)
	width := max(highest-lowest, 1e-3) / (levelCount - 1)
	scale, shift := float32(1/width), float32(0.5-lowest/width)
	levelOf := func(logit float32) uint16 { return uint16(min(max(int(logit*scale+shift), 0), levelCount-1)) }

	type tally struct{ cells, ones [levelCount]int }
	tallies := newPerWorker(threads, func() *tally { return new(tally) })
	eachLogits(d, f, threads, func(worker, i, j int, t *tile[float32]) {
		tally, rows := tallies.of(worker), filled(d.X.Rows, i)
		for c := range t.cells.Rows {
			for _, logit := range t.cells.Row(c)[:rows] {
				tally.cells[levelOf(logit)]++
			}
		}
		ones, missing := d.bands[i].tile(j)
		for _, at := range ones {
			tally.ones[levelOf(t.cells.Data[at])]++
		}
		for _, at := range missing {
			tally.cells[levelOf(t.cells.Data[at])]--
		}
	})
	var levels []Level
	used := slices.DeleteFunc(tallies.values, func(t *tally) bool { return t == nil })
	for l := range levelCount {
		var c Count
		for _, tally := range used {
			c = Count{c.Ones + tally.ones[l], c.Zeros + tally.cells[l] - tally.ones[l]}
		}
		if c.Cells() > 0 {
			levels = append(levels, Level{lowest + float64(l)*width, c})
		}
	}
	return levels
}

// eachLogits visits the tiles' logits under f: blocks of rows in parallel, each from left to right.
func eachLogits[T simd.Float](d *Data, f Factors, threads int, visit func(worker, i, j int, t *tile[T])) {
	k, _ := f.H.Dims()
	s, tiles := newSpace[T](d.X.Rows, d.X.Cols, k, threads), newPerWorker(threads, newTile[T])
	x := s.vectorOf(f)
	parallel.For(threads, s.rowBlocks, func(worker, i int) {
		t := tiles.of(worker)
		for j := range blocksOf(s.cols) {
			t.setLogits(s.block(x, i), s.block(x, s.rowBlocks+j), filled(s.cols, j))
			visit(worker, i, j, t)
		}
	})
}

// AUC returns the chance that a one has a higher logit than a zero, ties counting half, from rising levels.
func AUC(levels []Level) float64 {
	var ones, zeros, wins float64
	for len(levels) > 0 {
		var tied Count
		for logit := levels[0].Logit; len(levels) > 0 && cmp.Compare(levels[0].Logit, logit) == 0; levels = levels[1:] {
			tied = Count{tied.Ones + levels[0].Ones, tied.Zeros + levels[0].Zeros}
		}
		wins += float64(tied.Ones) * (zeros + float64(tied.Zeros)/2)
		ones, zeros = ones+float64(tied.Ones), zeros+float64(tied.Zeros)
	}
	if ones == 0 || zeros == 0 {
		return 0.5
	}
	return wins / (ones * zeros)
}

// RowLosses returns each row's log loss under f, and under the best constant for all rows.
func RowLosses(d *Data, f Factors, threads int) (losses, baselines []float64) {
	if d.needsDouble() {
		losses = rowLosses[float64](d, f, threads)
	} else {
		losses = rowLosses[float32](d, f, threads)
	}
	baselines = make([]float64, d.X.Rows)
	logit := d.Logit()
	parallel.Ranges(threads, d.X.Rows, 1024, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			_, value := d.X.Row(i)
			c := Count{Zeros: d.X.Cols - len(value)}
			for _, v := range value {
				c.Ones += 1 - isMissing(v)
			}
			baselines[i] = c.Loss(logit)
		}
	})
	return losses, baselines
}

func rowLosses[T simd.Float](d *Data, f Factors, threads int) []float64 {
	losses := make([]float64, d.X.Rows)
	eachLogits(d, f, threads, func(_, i, j int, t *tile[T]) {
		t.setErrors(d.bands[i].tile(j))
		for r, loss := range t.losses[:filled(d.X.Rows, i)] {
			losses[i*side+r] += float64(loss)
		}
	})
	return losses
}
