package simd

import "unsafe"

// Lanes is the multiple that rows are padded to.
const Lanes = 8

// Pad rounds n up to a multiple of Lanes.
func Pad(n int) int { return (n + Lanes - 1) &^ (Lanes - 1) }

// Matrix is a dense row-major matrix, or a view of one. Kernels read and write
// Pad(Cols) numbers of each row; padding that starts as zeros stays zeros.
type Matrix[T Float] struct {
	Rows, Cols, Stride int
	Data               []T
}

// NewMatrix returns a matrix of zeros that starts on a cache line.
func NewMatrix[T Float](rows, cols int) Matrix[T] {
	const line = 64
	stride := Pad(cols)
	data := make([]T, rows*stride+line/sizeOf[T]())
	skip := int(-uintptr(unsafe.Pointer(&data[0]))%line) / sizeOf[T]()
	return Matrix[T]{Rows: rows, Cols: cols, Stride: stride, Data: data[skip : skip+rows*stride]}
}

// Reshaped returns a matrix of another shape, in m's memory if that is enough. It holds whatever m left there.
func (m Matrix[T]) Reshaped(rows, cols int) Matrix[T] {
	if stride := Pad(cols); cap(m.Data) >= rows*stride {
		return Matrix[T]{Rows: rows, Cols: cols, Stride: stride, Data: m.Data[:rows*stride]}
	}
	return NewMatrix[T](rows, cols)
}

// Row returns row i without its padding.
func (m Matrix[T]) Row(i int) []T { return m.Data[i*m.Stride:][:m.Cols] }

// Slice returns a view of rows lo to hi.
func (m Matrix[T]) Slice(lo, hi int) Matrix[T] {
	m.Rows, m.Data = hi-lo, m.Data[min(lo*m.Stride, len(m.Data)):min(hi*m.Stride, len(m.Data))]
	return m
}

// Columns returns a view of columns lo to hi. For a kernel to write to it, or
// take it as the right side of a product, lo must be a multiple of Lanes.
func (m Matrix[T]) Columns(lo, hi int) Matrix[T] {
	m.Cols, m.Data = hi-lo, m.Data[min(lo, len(m.Data)):]
	return m
}

// holds reports whether Data reaches the given width in the last row.
func (m Matrix[T]) holds(width int) bool {
	return m.Rows == 0 || len(m.Data) >= (m.Rows-1)*m.Stride+width
}

func (m Matrix[T]) padded() bool { return m.holds(Pad(m.Cols)) }

func (m Matrix[T]) strideBytes() int { return m.Stride * sizeOf[T]() }

// strip returns Lanes numbers of a row, in a form that needs no further bounds checks.
func (m *Matrix[T]) strip(i, j int) *[Lanes]T {
	at := i*m.Stride + j
	return (*[Lanes]T)(m.Data[at : at+Lanes])
}

// eachTile cuts a padded row into the fewest, most even tiles of at most widest strips.
func eachTile[T Float](cols, widest int, do func(column, strips int)) {
	perStrip := stripBytes / sizeOf[T]()
	left := Pad(cols) / perStrip
	for column, tiles := 0, (left+widest-1)/widest; tiles > 0; tiles-- {
		strips := (left + tiles - 1) / tiles
		do(column, strips)
		column, left = column+strips*perStrip, left-strips
	}
}
