package simd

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

// MultiplyAbove sets dst = max(x y, floor). dst may be any of the others.
func MultiplyAbove[T Float](dst, x, y, floor []T) {
	x, y, floor = x[:len(dst)], y[:len(dst)], floor[:len(dst)]
	asm := native[T]()
	done := grouped[T](asm.multiplyAbove != nil, len(dst))
	if done > 0 {
		asm.multiplyAbove(address(dst), address(x), address(y), address(floor), done)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = max(x[i]*y[i], floor[i])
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

// Sum adds values in order. The last bit of gonum's floats.Sum depends on where
// a slice lies in memory, so it can differ between runs, or after a model is loaded.
func Sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}
