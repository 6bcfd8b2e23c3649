package simd

import "math"

// grouped returns how many of n numbers are left to the assembly, which takes whole groups.
func grouped[T Float](available bool, n int) int {
	if !available {
		return 0
	}
	return n &^ (groupBytes/sizeOf[T]() - 1)
}

// Constants holds the scalar arguments of a kernel. Assembly reads them from
// memory, so callers keep one for many calls, which spares an allocation each.
type Constants[T Float] [2]T

// Extrapolate sets dst = max(now + c[0] (now - before), c[1] now), and then before = now. dst may be now.
func Extrapolate[T Float](dst, now, before []T, c *Constants[T]) {
	now, before = now[:len(dst)], before[:len(dst)]
	asm := native[T]()
	done := grouped[T](asm.extrapolate != nil, len(dst))
	if done > 0 {
		asm.extrapolate(address(dst), address(now), address(before), address(c[:]), done)
	}
	momentum, keep := c[0], c[1]
	for i := done; i < len(dst); i++ {
		x := now[i]
		dst[i], before[i] = max(x+momentum*(x-before[i]), keep*x), x
	}
}

// Rescale sets dst = max(src numerator / denominator, c[0]). dst may be any of the others.
func Rescale[T Float](dst, src, numerator, denominator []T, c *Constants[T]) {
	src, numerator, denominator = src[:len(dst)], numerator[:len(dst)], denominator[:len(dst)]
	asm := native[T]()
	done := grouped[T](asm.rescale != nil, len(dst))
	if done > 0 {
		asm.rescale(address(dst), address(src), address(numerator), address(denominator), address(c[:]), done)
	}
	floor := c[0]
	for i := done; i < len(dst); i++ {
		dst[i] = max(numerator[i]/denominator[i]*src[i], floor)
	}
}

// Ratio sets y = x / max(y, c[0]).
func Ratio[T Float](y, x []T, c *Constants[T]) {
	x = x[:len(y)]
	asm := native[T]()
	done := grouped[T](asm.ratio != nil, len(y))
	if done > 0 {
		asm.ratio(address(y), address(x), address(c[:]), done)
	}
	floor := c[0]
	for i := done; i < len(y); i++ {
		y[i] = x[i] / max(y[i], floor)
	}
}

// sumRun is how many numbers are added in the working precision before their sum moves to a float64.
const sumRun = 1024

// Dot returns the sum of x y.
func Dot[T Float](x, y []T) float64 {
	y = y[:len(x)]
	asm := native[T]()
	done := grouped[T](asm.dot != nil, len(x))
	var sum, odd float64
	for i := 0; i < done; i += sumRun {
		sum += asm.dot(address(x[i:]), address(y[i:]), min(sumRun, done-i))
	}
	for i := done; i < len(x); i++ {
		sum, odd = odd, sum+float64(x[i]*y[i])
	}
	return sum + odd
}

var logConstants = [...]float32{math.Sqrt2 / 2, 1, math.Ln2, 2, 2.0 / 3, 2.0 / 5, 2.0 / 7}

// SumLog returns the sum of x log y. Each y must be positive and finite, or have x zero.
func SumLog[T Float](x, y []T) float64 {
	y = y[:len(x)]
	asm := native[T]()
	done := grouped[T](asm.sumLog != nil, len(x))
	sum := 0.0
	for i := 0; i < done; i += sumRun {
		sum += asm.sumLog(address(x[i:]), address(y[i:]), address(logConstants[:]), min(sumRun, done-i))
	}
	for i := done; i < len(x); i++ {
		if y[i] > 0 {
			sum += float64(x[i]) * math.Log(float64(y[i]))
		}
	}
	return sum
}
