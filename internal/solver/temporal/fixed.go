package temporal

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver/classic"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// fixed weighs one period after another on topics that do not move. All that it
// needs of the terms that the period's rows do not use is their part of H H'.
type fixed struct {
	narrower
	period
	threads int
	h       *mat.Dense
	x       *sparse.Matrix[float64] // the period's rows
	terms   []int32                 // of its columns
	byTerm  simd.Matrix[float64]    // h on those, transposed
	w       simd.Matrix[float64]    // the last result of weights
	scratch []gramScratch           // for each of the threads
}

type gramScratch struct {
	run  store[float64]
	dots []float64
}

// eachFixed visits the filled periods side by side, until ctx ends.
func (d Data) eachFixed(ctx context.Context, periodH []*mat.Dense, threads int, visit func(*fixed)) error {
	periods, workers := d.filled(), make([]fixed, parallel.Threads(threads))
	for w := range workers {
		workers[w].scratch = make([]gramScratch, len(workers))
	}
	k, terms := periodH[0].Dims()
	eachPeriod(periods, k*terms, threads, func(worker, t, threads int) {
		if ctx.Err() != nil {
			return
		}
		f := &workers[worker]
		f.period, f.h, f.threads = periods[t], periodH[periods[t].number], threads
		f.x, f.terms = f.narrow(d.X, f.period)
		f.transpose()
		visit(f)
	})
	return ctx.Err()
}

func (f *fixed) transpose() {
	h := linalg.View(f.h)
	if cells := len(f.terms) * simd.Pad(h.Rows); cells > cap(f.byTerm.Data) {
		f.byTerm = simd.NewMatrix[float64](min(h.Cols, 2*len(f.terms)), h.Rows)
	}
	f.byTerm.Rows, f.byTerm.Data = len(f.terms), f.byTerm.Data[:len(f.terms)*f.byTerm.Stride]
	parallel.Ranges(f.threads, len(f.terms), 128, func(_, lo, hi int) {
		to, stride := f.byTerm.Slice(lo, hi).Data, f.byTerm.Stride
		for j := range h.Rows {
			topic := h.Row(j)
			for c, term := range f.terms[lo:hi] {
				to[c*stride+j] = topic[term]
			}
		}
	})
}

// gram returns H H' on the given terms.
func (f *fixed) gram(terms []int) []float64 {
	k, width := f.byTerm.Cols, simd.BlockRows[float64]()
	size := max(1<<13, len(terms)/16)
	grams := make([]float64, (1+len(terms)/size)*k*k)
	parallel.Ranges(f.threads, len(terms), size, func(worker, lo, hi int) {
		own := &f.scratch[worker]
		if own.dots == nil {
			own.run, own.dots = newStore[float64](1, k, runBlocks*width), make([]float64, 4*(k+1))
		}
		for run := range slices.Chunk(terms[lo:hi], runBlocks*width) {
			blocks := 0
			for some := range slices.Chunk(run, width) {
				block := own.run.block(0, blocks).Data
				for j := range k {
					row, topic := block[j*width:][:width], f.h.RawRowView(j)
					for c, term := range some {
						row[c] = topic[term]
					}
					clear(row[len(some):])
				}
				blocks++
			}
			simd.AddGram(grams[lo/size*k*k:], own.run.cells, k, blocks, own.dots)
		}
	})
	gram := addUp(grams, k*k)
	mirror(gram, k)
	return gram
}

// weights returns the best weights for x, which is f.x with zeros outside the terms that gram is of.
func (f *fixed) weights(ctx context.Context, x *sparse.Matrix[float64], gram []float64, penalty classic.RowPenalty) simd.Matrix[float64] {
	f.w = f.w.Reshaped(x.Rows, f.byTerm.Cols)
	clear(f.w.Data)
	topics := classic.TopicsOf(f.byTerm, linalg.Moments{Gram: gram}, classic.Frobenius, f.threads)
	_ = topics.Solve(ctx, classic.NewData(x, classic.Frobenius), penalty, f.w) // eachFixed reports a cancellation.
	return f.w
}

// addLosses adds each row's |x - wH|^2 / 2 to its place in losses. x and gram are as for weights.
func (f *fixed) addLosses(losses []float64, x *sparse.Matrix[float64], gram []float64, w simd.Matrix[float64]) {
	k := w.Cols
	pull := linalg.Convert[float64](simd.Matrix[float64]{Rows: k, Cols: k, Stride: k, Data: gram}, -0.5, 1)
	const block = 64
	products := make([]simd.Matrix[float64], parallel.Threads(f.threads))
	parallel.Ranges(f.threads, x.Rows, block, func(worker, lo, hi int) {
		if products[worker].Data == nil {
			products[worker] = simd.NewMatrix[float64](min(block, x.Rows), k)
		}
		product := products[worker].Slice(0, hi-lo)
		simd.Gather(simd.Replace, product, x, lo, f.byTerm)
		simd.Multiply(simd.Add, product, w.Slice(lo, hi), pull)
		for r, i := range f.rows[lo:hi] {
			_, value := x.Row(lo + r)
			losses[i] += max(0, simd.Dot(value, value)/2-simd.Dot(w.Row(lo+r), product.Row(r)))
		}
	})
}

// Weights returns the weights that minimize each row's loss plus penalty on
// the topics of its period, and the sum of those losses.
func (d Data) Weights(ctx context.Context, periodH []*mat.Dense, penalty classic.RowPenalty, threads int) (w *mat.Dense, loss float64, err error) {
	k, _ := periodH[0].Dims()
	w, losses, terms := mat.NewDense(d.X.Rows, k, nil), make([]float64, d.X.Rows), make([]int, d.X.Cols)
	for j := range terms {
		terms[j] = j
	}
	err = d.eachFixed(ctx, periodH, threads, func(f *fixed) {
		gram := f.gram(terms)
		own := f.weights(ctx, f.x, gram, penalty)
		f.addLosses(losses, f.x, gram, own)
		for r, i := range f.rows {
			w.SetRow(i, own.Row(r))
		}
	})
	return w, simd.Sum(losses), err
}

// Block is some terms to predict, and the penalty on the weights that predict them.
type Block struct {
	Terms   []int
	Penalty classic.RowPenalty
}

// Predict returns each row's loss on the terms of the blocks, which must not
// overlap. For each block, the row is weighed on all the other terms.
func (d Data) Predict(ctx context.Context, periodH []*mat.Dense, blocks []Block, threads int) ([]float64, error) {
	blockOf, losses := slices.Repeat([]int{-1}, d.X.Cols), make([]float64, d.X.Rows)
	for b, block := range blocks {
		for _, j := range block.Terms {
			blockOf[j] = b
		}
	}
	var rest []int
	for j, b := range blockOf {
		if b < 0 {
			rest = append(rest, j)
		}
	}
	return losses, d.eachFixed(ctx, periodH, threads, func(f *fixed) {
		grams := [][]float64{f.gram(rest)}
		for _, block := range blocks {
			grams = append(grams, f.gram(block.Terms))
		}
		shown, hidden := *f.x, *f.x
		shown.Value, hidden.Value = make([]float64, f.cells), make([]float64, f.cells)
		for b, block := range blocks {
			for p, v := range f.x.Value {
				if shown.Value[p], hidden.Value[p] = v, 0; blockOf[f.terms[f.x.Index[p]]] == b {
					shown.Value[p], hidden.Value[p] = 0, v
				}
			}
			others := slices.Clone(grams[0])
			for other, gram := range grams[1:] {
				if other != b {
					floats.Add(others, gram)
				}
			}
			f.addLosses(losses, &hidden, grams[1+b], f.weights(ctx, &shown, others, block.Penalty))
		}
	})
}
