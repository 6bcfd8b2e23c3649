// Package simd holds the vector kernels that every solver shares.
//
// Each kernel has a Go twin, which is always compiled, and assembly for AVX2,
// AVX-512 and NEON, chosen at start-up. The purego build tag turns the
// assembly off. Kernels run on the calling goroutine. They check the shapes of
// their arguments, but trust the column numbers of a sparse matrix.
package simd

//go:generate go run -C ../../tools/asmgen . ../../internal/simd

import (
	"unsafe"

	"github.com/nmfkit/nmfkit/internal/sparse"
)

// Float is a precision that the kernels run in.
type Float = sparse.Float

// routines is the assembly for one precision. A nil routine leaves the work to its twin.
type routines struct {
	rowStrips, tileStrips int // the widest rows, in strips, of gather, scatter and dots, and of multiply

	gather        func(dst, start, index, upcoming, value, src *byte, dstStride, srcStride, rows, strips, accumulate int)
	scatter       func(dst, from, to, index, value, src *byte, dstStride, srcStride, rows, strips int)
	dots          func(dst, start, index, upcoming, left, right *byte, leftStride, rightStride, rows, strips int)
	multiply      func(dst, left, right *byte, dstStride, leftStride, leftStep, rightStride, rows, inner, strips, accumulate int)
	sweep         func(block, target, rule *byte, k, sweeps int)
	gram          func(dst, block *byte, rows, blocks, step int)
	transpose     func(dst, src *byte, dstStride, srcStride, rows, cols int)
	extrapolate   func(dst, now, before, constants *byte, n int)
	multiplyAbove func(dst, x, y, floor *byte, n int)
	ratio         func(y, x, constants *byte, n int)
	dot           func(x, y *byte, n int) float64
	sumLog        func(x, y, logTable *byte, n int) float64
	power         func(dst, y, constants, logTable, powerTable *byte, n int)
	logistic      func(sums, z, table, logTable, powerTable *byte, stride, rows, cols int)
	advance       func(dst, x, y, scale, floor, constants *byte, n int)
}

type instructionSet struct {
	name           string
	single, double routines
}

var (
	portable = instructionSet{name: "go"}
	active   = append(supported(), &portable)[0]
)

// InstructionSet names the kernels in use: avx512, avx2, neon or go.
func InstructionSet() string { return active.name }

const (
	stripBytes = 32 // assembly takes rows in whole strips
	groupBytes = 64 // and slices in whole groups
)

func sizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

func native[T Float]() *routines {
	if sizeOf[T]() == 4 {
		return &active.single
	}
	return &active.double
}

func address[E any](s []E) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(s))) }

func require(ok bool) {
	if !ok {
		panic("simd: mismatched shapes")
	}
}
