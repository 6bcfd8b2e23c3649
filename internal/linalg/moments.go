package linalg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// Moments are the column sums of a factor F and its Gram matrix F'F.
type Moments struct {
	Sums []float64
	Gram []float64 // k by k
}

// NewMoments returns the moments of a factor of zeros.
func NewMoments(k int) Moments { return Moments{Sums: make([]float64, k), Gram: make([]float64, k*k)} }

// Norm returns the Euclidean length of column j.
func (m Moments) Norm(j int) float64 { return math.Sqrt(m.Gram[j*len(m.Sums)+j]) }

// MomentsOf returns the moments of f.
func MomentsOf[T Float](f simd.Matrix[T], threads int) Moments {
	size := max(2*tallyRun, f.Rows/64)
	tally := NewTally[T](f.Cols, (f.Rows+size-1)/size, threads)
	parallel.Ranges(threads, f.Rows, size, func(worker, lo, hi int) { tally.Set(worker, lo/size, f.Slice(lo, hi)) })
	m := NewMoments(f.Cols)
	tally.Total(m)
	return m
}

const (
	tallyRun  = 256 // rows added up in the working precision before the sum moves to float64
	tallyTile = 24  // columns per step down the Gram matrix's triangle
)

// Tally adds up the moments of a factor whose rows are spread over tasks.
type Tally[T Float] struct {
	// SumsOnly leaves the Gram matrix out.
	SumsOnly bool

	k, threads int
	parts      [][]float64 // per task: the lower triangle, by rows, then the sums
	scratch    []simd.Matrix[T]
	ones       simd.Matrix[T]
}

// NewTally prepares for a factor of k columns.
func NewTally[T Float](k, tasks, threads int) *Tally[T] {
	return &Tally[T]{
		k: k, threads: threads, parts: make([][]float64, tasks), scratch: make([]simd.Matrix[T], parallel.Threads(threads)),
		ones: simd.Matrix[T]{Rows: 1, Cols: tallyRun, Stride: tallyRun, Data: slices.Repeat([]T{1}, tallyRun)},
	}
}

// Set records the rows of one task.
func (t *Tally[T]) Set(worker, task int, rows simd.Matrix[T]) {
	k := t.k
	if t.scratch[worker].Data == nil {
		t.scratch[worker] = simd.NewMatrix[T](k+1, k)
	}
	if t.parts[task] == nil {
		t.parts[task] = make([]float64, triangle(k)+k)
	}
	scratch, part, first := t.scratch[worker], t.parts[task], t.firstRow()
	clear(part[triangle(first):])
	for lo := 0; lo < rows.Rows; lo += tallyRun {
		run := rows.Slice(lo, min(rows.Rows, lo+tallyRun))
		for from := first; from < k; from += tallyTile {
			to := min(k, from+tallyTile)
			simd.MultiplyTransposed(simd.Replace, scratch.Slice(from, k).Columns(from, to), run.Columns(from, k), run.Columns(from, to))
		}
		simd.Multiply(simd.Replace, scratch.Slice(k, k+1), t.ones.Columns(0, run.Rows), run)
		for i := first; i <= k; i++ {
			row := scratch.Row(i)[:min(i+1, k)]
			sums := part[triangle(i):][:len(row)]
			for j, v := range row {
				sums[j] += float64(v)
			}
		}
	}
}

// Total writes the moments of all tasks to m.
func (t *Tally[T]) Total(m Moments) {
	k, first := t.k, t.firstRow()
	if len(t.parts) == 0 {
		clear(m.Sums)
		clear(m.Gram)
		return
	}
	total := t.parts[0]
	from := total[triangle(first):]
	parallel.Ranges(t.threads, len(from), max(64, 1<<15/len(t.parts)), func(_, lo, hi int) {
		for _, part := range t.parts[1:] {
			floats.Add(from[lo:hi], part[triangle(first):][lo:hi])
		}
	})
	for i := first; i < k; i++ {
		for j, v := range total[triangle(i):triangle(i+1)] {
			m.Gram[i*k+j], m.Gram[j*k+i] = v, v
		}
	}
	copy(m.Sums, total[triangle(k):])
}

// firstRow is the first row in use of the Gram matrix with the sums below it.
func (t *Tally[T]) firstRow() int {
	if t.SumsOnly {
		return t.k
	}
	return 0
}

func triangle(n int) int { return n * (n + 1) / 2 }

// Add updates m for a factor that also has the rows of other.
func (m Moments) Add(other Moments) {
	floats.Add(m.Sums, other.Sums)
	floats.Add(m.Gram, other.Gram)
}

// Scale updates m for a factor whose columns were multiplied by factors.
func (m Moments) Scale(factors []float64) {
	floats.Mul(m.Sums, factors)
	for j, factor := range factors {
		row := m.Gram[j*len(factors):][:len(factors)]
		floats.Mul(row, factors)
		floats.Scale(factor, row)
	}
}

// GramMatrix returns a view of Gram, without padding.
func (m Moments) GramMatrix() simd.Matrix[float64] {
	k := len(m.Sums)
	return simd.Matrix[float64]{Rows: k, Cols: k, Stride: k, Data: m.Gram}
}
