package simd

import "math"

// logTable holds sqrt(1/2), 1, ln 2 and the series of 2 atanh.
var logTable = [...]float32{math.Sqrt2 / 2, 1, math.Ln2, 2, 2.0 / 3, 2.0 / 5, 2.0 / 7}

const ln2 = math.Ln2

// powerTable holds a number whose last bit is worth one, the series of 2^z from
// its sixth term down, the range of z, and 1/ln 2.
var powerTable = [...]float32{
	3 << 22,
	ln2 * ln2 * ln2 * ln2 * ln2 * ln2 / 720, ln2 * ln2 * ln2 * ln2 * ln2 / 120, ln2 * ln2 * ln2 * ln2 / 24, ln2 * ln2 * ln2 / 6, ln2 * ln2 / 2, ln2, 1,
	-125, 125, 1 / ln2,
}

// SumLog returns the sum of x log y. Each y must be positive and finite, or have x zero.
func SumLog[T Float](x, y []T) float64 {
	y = y[:len(x)]
	asm := native[T]()
	done := grouped[T](asm.sumLog != nil, len(x))
	sum := 0.0
	for i := 0; i < done; i += sumRun {
		sum += asm.sumLog(address(x[i:]), address(y[i:]), address(logTable[:]), min(sumRun, done-i))
	}
	for i := done; i < len(x); i++ {
		if y[i] > 0 {
			sum += float64(x[i]) * math.Log(float64(y[i]))
		}
	}
	return sum
}

// Power sets dst = max(y, c[0]) to the power c[1]. c[0] must be positive. dst may be y.
func Power[T Float](dst, y []T, c *Constants[T]) {
	y = y[:len(dst)]
	asm := native[T]()
	done := grouped[T](asm.power != nil, len(dst))
	if done > 0 {
		asm.power(address(dst), address(y), address(c[:]), address(logTable[:]), address(powerTable[:]), done)
	}
	floor, exponent := c[0], float64(c[1])
	for i := done; i < len(dst); i++ {
		dst[i] = T(Pow(float64(max(y[i], floor)), exponent))
	}
}

// Pow is math.Pow for a positive y, and much faster for the exponents of the usual divergences.
func Pow(y, exponent float64) float64 {
	switch exponent {
	case 0:
		return 1
	case 1:
		return y
	case -1:
		return 1 / y
	case -2:
		return 1 / (y * y)
	case 0.5:
		return math.Sqrt(y)
	case -0.5:
		return 1 / math.Sqrt(y)
	case -1.5:
		return 1 / (y * math.Sqrt(y))
	}
	return math.Exp(exponent * math.Log(y))
}
