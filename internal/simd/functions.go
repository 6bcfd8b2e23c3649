package simd

import "math"

// table holds a function's constants in each precision.
type table struct {
	single []float32
	double []float64
}

func addressIn[T Float](t *table) *byte {
	if sizeOf[T]() == 4 {
		return address(t.single)
	}
	return address(t.double)
}

// logTable holds about sqrt(1/2), with no bit set past the top 32; the bits of the sign and exponent;
// a number whose 32nd bit is worth one; 1; ln 2; and the series of 2 atanh, from its highest term down.
var logTable = table{
	[]float32{math.Sqrt2 / 2, float32(math.Inf(-1)), 3 << 22, 1, math.Ln2, 2.0 / 7, 2.0 / 5, 2.0 / 3, 2},
	[]float64{0x1.6a09ep-1, math.Inf(-1), 3 << 19, 1, math.Ln2, 2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13, 2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3, 2},
}

// powerTable holds a number whose last bit is worth one; the range of exponents; 1/ln 2; and a polynomial for 2^z
// within 1/2 of zero, from its highest term down. In single precision that is the nearest quintic, right to 1e-7.
var powerTable = table{
	[]float32{3 << 22, -86, 86, 1 / math.Ln2, 0.00132647291, 0.00967151264, 0.0555073374, 0.240222421, 0.693146978, 1},
	append([]float64{3 << 51, -707, 707, 1 / math.Ln2}, seriesOfPowerOfTwo(12)...),
}

func seriesOfPowerOfTwo(degree int) []float64 {
	terms := make([]float64, degree+1)
	terms[degree] = 1
	for n := 1; n <= degree; n++ {
		terms[degree-n] = terms[degree-n+1] * math.Ln2 / float64(n)
	}
	return terms
}

// SumLog returns the sum of x log y. Each y must be positive and finite, or have x zero.
func SumLog[T Float](x, y []T) float64 {
	y = y[:len(x)]
	asm := native[T]()
	done := grouped[T](asm.sumLog != nil, len(x))
	sum := 0.0
	for i := 0; i < done; i += sumRun {
		sum += asm.sumLog(address(x[i:]), address(y[i:]), addressIn[T](&logTable), min(sumRun, done-i))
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
		asm.power(address(dst), address(y), address(c[:]), addressIn[T](&logTable), addressIn[T](&powerTable), done)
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
