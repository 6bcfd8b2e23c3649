package simd

import "math"

// logisticTable holds the sign bit, the lowest logit told apart (further down,
// products of probabilities would be denormal, and slow), 1 and 1/2.
var logisticTable = [...]float32{math.Float32frombits(1 << 31), -41, 1, 0.5}

// logisticRows is how many numbers of up to 2 can be multiplied in single precision.
const logisticRows = 126

// Logistic sets sums to the column sums of Softplus(z), and then z to Sigmoid(z).
// z must be finite, and have at most 126 rows. In single precision, a logit
// below -41 may count as -41.
func Logistic[T Float](sums []T, z Matrix[T]) {
	require(len(sums) == z.Cols && z.Rows <= logisticRows && z.holds(z.Cols))
	asm := native[T]()
	done := grouped[T](asm.logistic != nil, z.Cols)
	if done > 0 {
		asm.logistic(address(sums), address(z.Data), address(logisticTable[:]), addressIn[T](&logTable), addressIn[T](&powerTable), z.strideBytes(), z.Rows, done)
	}
	for j := done; j < z.Cols; j++ {
		var excess, positive float64 // the product of 1 + e, less one, and the sum of max(z, 0)
		for i := range z.Rows {
			cell := &z.Data[i*z.Stride+j]
			logit := float64(*cell)
			e := math.Exp(-math.Abs(logit))
			excess, positive = excess*(1+e)+e, positive+(logit+math.Abs(logit))/2
			*cell = T(max(e, math.Copysign(1, logit)) / (1 + e))
		}
		sums[j] = T(positive + math.Log1p(excess))
	}
}

// Sigmoid returns 1 / (1 + exp(-z)).
func Sigmoid(z float64) float64 { return 1 / (1 + math.Exp(-z)) }

// Softplus returns log(1 + exp(z)): the log loss of a zero whose logit is z, or of a one whose logit is -z.
func Softplus(z float64) float64 { return max(z, 0) + math.Log1p(math.Exp(-math.Abs(z))) }

// Advance sets dst = max(x + c[0] y scale, floor). dst may be any of the others.
func Advance[T Float](dst, x, y, scale, floor []T, c *Constants[T]) {
	x, y, scale, floor = x[:len(dst)], y[:len(dst)], scale[:len(dst)], floor[:len(dst)]
	asm := native[T]()
	done := grouped[T](asm.advance != nil, len(dst))
	if done > 0 {
		asm.advance(address(dst), address(x), address(y), address(scale), address(floor), address(c[:]), done)
	}
	step := c[0]
	for i := done; i < len(dst); i++ {
		dst[i] = max(x[i]+step*y[i]*scale[i], floor[i])
	}
}
