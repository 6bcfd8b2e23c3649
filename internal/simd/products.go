package simd

import "github.com/nmfkit/nmfkit/internal/sparse"

// Mode says whether a product replaces its destination or is added to it.
type Mode int

// The assembly relies on these values.
const (
	Replace Mode = iota
	Add
)

// Gather computes dst = X src for the dst.Rows rows of x from first on.
func Gather[T Float](mode Mode, dst Matrix[T], x *sparse.Matrix[T], first int, src Matrix[T]) {
	start := x.Start[first : first+dst.Rows+1]
	GatherValues(mode, dst, x, first, x.Value[start[0]:start[dst.Rows]], src)
}

// GatherValues is Gather with other values in place of those that the rows hold, in the order that Dots gives.
func GatherValues[T Float](mode Mode, dst Matrix[T], x *sparse.Matrix[T], first int, values []T, src Matrix[T]) {
	start := x.Start[first : first+dst.Rows+1]
	index := x.Index[start[0]:start[dst.Rows]]
	require(dst.Cols == src.Cols && src.Rows >= x.Cols && len(values) >= len(index) && dst.padded() && src.padded())
	asm := native[T]()
	if asm.gather == nil || len(index) == 0 || dst.Cols == 0 {
		gatherGo(mode, dst, start, index, values, src)
		return
	}
	eachTile[T](dst.Cols, asm.rowStrips, func(column, strips int) {
		asm.gather(address(dst.Data[column:]), address(start), address(index), upcoming(index), address(values), address(src.Data[column:]),
			dst.strideBytes(), src.strideBytes(), dst.Rows, strips, int(mode))
	})
}

const lookahead = 32

// upcoming returns the column numbers some entries further on, whose rows the
// assembly prefetches. At the end of a matrix there are none, and it returns index.
func upcoming(index []int32) *byte {
	if cap(index) < len(index)+lookahead {
		return address(index)
	}
	return address(index[lookahead:cap(index)])
}

func gatherGo[T Float](mode Mode, dst Matrix[T], start []int, index []int32, values []T, src Matrix[T]) {
	for i := range dst.Rows {
		lo, hi := start[i]-start[0], start[i+1]-start[0]
		index, values := index[lo:hi], values[lo:hi]
		for j := 0; j < dst.Cols; j += Lanes {
			var s0, s1, s2, s3, s4, s5, s6, s7 T
			for p, x := range values {
				r := src.strip(int(index[p]), j)
				s0, s1, s2, s3 = s0+x*r[0], s1+x*r[1], s2+x*r[2], s3+x*r[3]
				s4, s5, s6, s7 = s4+x*r[4], s5+x*r[5], s6+x*r[6], s7+x*r[7]
			}
			put(mode, dst.strip(i, j), &[Lanes]T{s0, s1, s2, s3, s4, s5, s6, s7})
		}
	}
}

func put[T Float](mode Mode, dst, sums *[Lanes]T) {
	if mode == Replace {
		*dst = *sums
		return
	}
	for l := range dst {
		dst[l] += sums[l]
	}
}

// Scatter adds X' src to dst, taking of row i of X only the entries from[i] to to[i].
// Calls whose entries have no column in common may run side by side.
func Scatter[T Float](dst Matrix[T], x *sparse.Matrix[T], from, to []int, src Matrix[T]) {
	require(dst.Cols == src.Cols && dst.Rows >= x.Cols && min(len(from), len(to)) >= src.Rows && dst.padded() && src.padded())
	if asm := native[T](); asm.scatter != nil && src.Rows > 0 {
		eachTile[T](dst.Cols, asm.rowStrips, func(column, strips int) {
			asm.scatter(address(dst.Data[column:]), address(from), address(to), address(x.Index), address(x.Value), address(src.Data[column:]),
				dst.strideBytes(), src.strideBytes(), src.Rows, strips)
		})
		return
	}
	for i := range src.Rows {
		index, values := x.Index[from[i]:to[i]], x.Value[from[i]:to[i]]
		for j := 0; j < src.Cols; j += Lanes {
			s := src.strip(i, j)
			s0, s1, s2, s3, s4, s5, s6, s7 := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
			for p, v := range values {
				r := dst.strip(int(index[p]), j)
				r[0], r[1], r[2], r[3] = r[0]+v*s0, r[1]+v*s1, r[2]+v*s2, r[3]+v*s3
				r[4], r[5], r[6], r[7] = r[4]+v*s4, r[5]+v*s5, r[6]+v*s6, r[7]+v*s7
			}
		}
	}
}

// Dots computes left right' at the stored cells of the left.Rows rows of x from
// first on. It returns them in the order stored, in buffer if that is large enough.
func Dots[T Float](buffer []T, x *sparse.Matrix[T], first int, left, right Matrix[T]) []T {
	start := x.Start[first : first+left.Rows+1]
	index := x.Index[start[0]:start[left.Rows]]
	require(left.Cols == right.Cols && right.Rows >= x.Cols && left.padded() && right.padded())
	if cap(buffer) < len(index) {
		buffer = make([]T, len(index), 2*len(index))
	}
	dst := buffer[:len(index)]
	asm := native[T]()
	if asm.dots == nil || len(index) == 0 {
		dotsGo(dst, start, index, left, right)
		return dst
	}
	clear(dst)
	eachTile[T](left.Cols, asm.rowStrips, func(column, strips int) {
		asm.dots(address(dst), address(start), address(index), upcoming(index), address(left.Data[column:]), address(right.Data[column:]),
			left.strideBytes(), right.strideBytes(), left.Rows, strips)
	})
	return dst
}

func dotsGo[T Float](dst []T, start []int, index []int32, left, right Matrix[T]) {
	clear(dst)
	for i := range left.Rows {
		lo, hi := start[i]-start[0], start[i+1]-start[0]
		index, dst := index[lo:hi], dst[lo:hi]
		for j := 0; j < left.Cols; j += Lanes {
			l := left.strip(i, j)
			l0, l1, l2, l3, l4, l5, l6, l7 := l[0], l[1], l[2], l[3], l[4], l[5], l[6], l[7]
			for p := range dst {
				r := right.strip(int(index[p]), j)
				dst[p] += (l0*r[0] + l1*r[1] + l2*r[2] + l3*r[3]) + (l4*r[4] + l5*r[5] + l6*r[6] + l7*r[7])
			}
		}
	}
}

// Multiply computes dst = left right. left needs no padding. Keep right small enough for the cache.
func Multiply[T Float](mode Mode, dst, left, right Matrix[T]) {
	require(left.Rows == dst.Rows && left.Cols == right.Rows && left.holds(left.Cols))
	multiply(mode, dst, left.Data, left.Stride, 1, right)
}

// MultiplyTransposed computes dst = left' right, as Multiply does.
func MultiplyTransposed[T Float](mode Mode, dst, left, right Matrix[T]) {
	require(left.Cols == dst.Rows && left.Rows == right.Rows && left.holds(left.Cols))
	multiply(mode, dst, left.Data, 1, left.Stride, right)
}

// multiply finds cell (i, p) of the left side at left[i*stride+p*step].
func multiply[T Float](mode Mode, dst Matrix[T], left []T, stride, step int, right Matrix[T]) {
	require(dst.Cols == right.Cols && dst.padded() && right.padded())
	asm := native[T]()
	if asm.multiply == nil || dst.Rows == 0 || right.Rows == 0 {
		multiplyGo(mode, dst, left, stride, step, right)
		return
	}
	eachTile[T](dst.Cols, asm.tileStrips, func(column, strips int) {
		asm.multiply(address(dst.Data[column:]), address(left), address(right.Data[column:]),
			dst.strideBytes(), stride*sizeOf[T](), step*sizeOf[T](), right.strideBytes(), dst.Rows, right.Rows, strips, int(mode))
	})
}

func multiplyGo[T Float](mode Mode, dst Matrix[T], left []T, stride, step int, right Matrix[T]) {
	for j := 0; j < dst.Cols; j += Lanes {
		for i := range dst.Rows {
			var sums [Lanes]T
			combineStrips(&sums, left[min(i*stride, len(left)):], step, &right, j)
			put(mode, dst.strip(i, j), &sums)
		}
	}
}

// combineStrips sums the strips at column j of m's rows, weighing row p by weights[p*step].
func combineStrips[T Float](sums *[Lanes]T, weights []T, step int, m *Matrix[T], j int) {
	var s0, s1, s2, s3, s4, s5, s6, s7 T
	data, stride := m.Data, m.Stride
	for p, end := 0, m.Rows*step; p < end; p, j = p+step, j+stride {
		x, r := weights[p], (*[Lanes]T)(data[j:j+Lanes])
		s0, s1, s2, s3 = s0+x*r[0], s1+x*r[1], s2+x*r[2], s3+x*r[3]
		s4, s5, s6, s7 = s4+x*r[4], s5+x*r[5], s6+x*r[6], s7+x*r[7]
	}
	*sums = [Lanes]T{s0, s1, s2, s3, s4, s5, s6, s7}
}

// Transpose computes dst = src'. It leaves the padding of dst alone.
func Transpose[T Float](dst, src Matrix[T]) {
	require(dst.Rows == src.Cols && dst.Cols == src.Rows && dst.holds(dst.Cols) && src.holds(src.Cols))
	rows, cols := 0, 0
	if asm := native[T](); asm.transpose != nil {
		rows, cols = src.Rows&^(Lanes-1), src.Cols&^(Lanes-1)
		asm.transpose(address(dst.Data), address(src.Data), dst.strideBytes(), src.strideBytes(), rows, cols)
	}
	transposeGo(dst, src, 0, rows, cols)
	transposeGo(dst, src, rows, src.Rows, 0)
}

// transposeGo copies rows lo to hi of src, from the given column on.
func transposeGo[T Float](dst, src Matrix[T], lo, hi, column int) {
	for j := column; j < src.Cols && lo < hi; j++ {
		from := lo*src.Stride + j
		to := dst.Row(j)[lo:hi]
		for i := range to {
			to[i] = src.Data[from]
			from += src.Stride
		}
	}
}
