package linalg

import (
	"sort"

	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

const (
	taskWork = 1 << 14 // in stored cells: enough to repay handing out a task
	maxTasks = 256
)

// Pass computes an operand's product with a factor, a block of rows at a time,
// so that the caller uses each block while it is in cache. Blocks are grouped
// into tasks by the data alone: sums kept per task do not depend on threads.
type Pass[T Float] struct {
	// Kernel, if set, takes the place of simd.Gather on a sparse operand.
	Kernel func(worker int, mode simd.Mode, dst simd.Matrix[T], x *sparse.Matrix[T], first int, src simd.Matrix[T])
	// DenseKernel, if set, computes dst from the rows of a dense operand that start at first.
	DenseKernel func(worker int, dst, x simd.Matrix[T], first int, src simd.Matrix[T])

	x       *Operand[T]
	threads int
	cuts    []int            // the first row of each task, and the end
	scratch []simd.Matrix[T] // per worker

	// Panels, and blocks so heavy that they would keep other cores waiting, call
	// for the whole product first, in tasks of their own.
	whole     simd.Matrix[T] // made by the first Run
	wholeCuts []int
}

// NewPass prepares products with factors of k columns.
func NewPass[T Float](x *Operand[T], k, threads int) *Pass[T] {
	p := &Pass[T]{x: x, threads: threads, scratch: make([]simd.Matrix[T], parallel.Threads(threads))}
	block, rowWork := simd.BlockRows[T](), 4+k/2
	p.cuts = cutByWork(x.Rows, block, func(i int) int { return x.entriesBefore(i) + i*rowWork })
	heaviest := 0
	for task := range p.Tasks() {
		heaviest = max(heaviest, x.entriesBefore(p.cuts[task+1])-x.entriesBefore(p.cuts[task]))
	}
	if len(x.panels) > 1 || len(x.panels) == 1 && heaviest > 4*taskWork+x.entriesBefore(x.Rows)/(4*len(p.scratch)) {
		p.wholeCuts = cutByWork(x.Rows, 1, func(i int) int { return x.entriesBefore(i)/len(x.panels) + 2*i })
	}
	return p
}

// cutByWork cuts rows, at multiples of step, into tasks of about equal work.
func cutByWork(rows, step int, workBefore func(row int) int) []int {
	share := max(taskWork, workBefore(rows)/maxTasks)
	cuts := []int{0}
	for lo := 0; lo < rows; {
		goal := workBefore(lo) + share
		steps := 1 + sort.Search((rows-lo)/step, func(s int) bool { return workBefore(lo+(s+1)*step) >= goal })
		lo = min(rows, lo+steps*step)
		cuts = append(cuts, lo)
	}
	return cuts
}

// Tasks returns the number of tasks.
func (p *Pass[T]) Tasks() int { return len(p.cuts) - 1 }

// Block is some rows of a product.
type Block[T Float] struct {
	Worker, Task int
	Lo, Hi       int // at most simd.BlockRows apart
	Product      simd.Matrix[T]
}

// Run hands use each block of the operand times src. use may overwrite the
// product. done, if set, is called with the rows of each task after its last block.
func (p *Pass[T]) Run(src simd.Matrix[T], use func(Block[T]), done func(worker, task, lo, hi int)) {
	if p.wholeCuts != nil {
		if p.whole.Data == nil {
			p.whole = simd.NewMatrix[T](p.x.Rows, src.Cols)
		}
		p.multiplyWhole(p.whole, src)
	}
	parallel.For(p.threads, p.Tasks(), func(worker, task int) {
		first, end := p.cuts[task], p.cuts[task+1]
		for lo := first; lo < end; lo += simd.BlockRows[T]() {
			hi := min(end, lo+simd.BlockRows[T]())
			use(Block[T]{worker, task, lo, hi, p.product(worker, lo, hi, src)})
		}
		if done != nil {
			done(worker, task, first, end)
		}
	})
}

// Multiply sets dst to the operand times src.
func (p *Pass[T]) Multiply(dst, src simd.Matrix[T]) {
	if p.wholeCuts != nil {
		p.multiplyWhole(dst, src)
		return
	}
	p.Run(src, func(b Block[T]) { copy(dst.Slice(b.Lo, b.Hi).Data, b.Product.Data) }, nil)
}

func (p *Pass[T]) product(worker, lo, hi int, src simd.Matrix[T]) simd.Matrix[T] {
	if p.wholeCuts != nil {
		return p.whole.Slice(lo, hi)
	}
	if p.scratch[worker].Data == nil {
		p.scratch[worker] = simd.NewMatrix[T](simd.BlockRows[T](), src.Cols)
	}
	dst := p.scratch[worker].Slice(0, hi-lo)
	if p.x.panels != nil {
		p.gather(worker, simd.Replace, dst, p.x.panels[0], lo, src)
		return dst
	}
	if p.DenseKernel != nil {
		p.DenseKernel(worker, dst, p.x.dense.Slice(lo, hi), lo, src)
		return dst
	}
	// Take src in pieces that stay in the second-level cache.
	rows, piece := p.x.dense.Slice(lo, hi), max(256, 1<<15/src.Stride)
	for from, mode := 0, simd.Replace; from < src.Rows; from, mode = from+piece, simd.Add {
		to := min(src.Rows, from+piece)
		simd.Multiply(mode, dst, rows.Columns(from, to), src.Slice(from, to))
	}
	return dst
}

func (p *Pass[T]) multiplyWhole(dst, src simd.Matrix[T]) {
	from, mode := 0, simd.Replace
	for _, panel := range p.x.panels {
		rows := src.Slice(from, from+panel.Cols)
		parallel.For(p.threads, len(p.wholeCuts)-1, func(worker, task int) {
			lo, hi := p.wholeCuts[task], p.wholeCuts[task+1]
			p.gather(worker, mode, dst.Slice(lo, hi), panel, lo, rows)
		})
		from, mode = from+panel.Cols, simd.Add
	}
}

func (p *Pass[T]) gather(worker int, mode simd.Mode, dst simd.Matrix[T], x *sparse.Matrix[T], first int, src simd.Matrix[T]) {
	if p.Kernel != nil {
		p.Kernel(worker, mode, dst, x, first, src)
	} else {
		simd.Gather(mode, dst, x, first, src)
	}
}
