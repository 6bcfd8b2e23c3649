package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFunctionsOverTheirRange(t *testing.T) { onEverySet(t, testRange[float32], testRange[float64]) }

// A power loses digits in proportion to its logarithm.
func testRange[T Float](t *testing.T, rng *rand.Rand) {
	widest, rounding := 80.0, 2e-7
	if sizeOf[T]() == 8 {
		widest, rounding = 700, 5e-16
	}
	for _, exponent := range []T{-3, -1, -0.3, 0.2, 1.5} {
		y, powers, picked := make([]T, 160), make([]T, 160), make([]T, 160)
		for i := range y {
			y[i] = T(math.Exp(widest * math.Pow(2*rng.Float64()-1, 3) / max(1, math.Abs(float64(exponent)))))
		}
		Power(powers, y, &Constants[T]{slices.Min(y), exponent})
		for i, v := range y {
			log, want := math.Log(float64(v)), math.Pow(float64(v), float64(exponent))
			if !(math.Abs(float64(powers[i])/want-1) <= rounding*(2+math.Abs(math.Log(want)))) {
				t.Errorf("%v to the %v: got %v, want %v", v, exponent, powers[i], want)
			}
			clear(picked)
			if picked[i] = 1; !(math.Abs(SumLog(picked, y)-log) <= 2*rounding*math.Abs(log)) {
				t.Errorf("log %v: got %v, want %v", v, SumLog(picked, y), log)
			}
		}
	}
}

func BenchmarkPower(b *testing.B) {
	b.Run("single", benchmarkPower[float32])
	b.Run("double", benchmarkPower[float64])
}

func benchmarkPower[T Float](b *testing.B) {
	y, dst, c := slices.Repeat([]T{0.3}, 1536), make([]T, 1536), &Constants[T]{1e-20, 0.3}
	for b.Loop() {
		Power(dst, y, c)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(y)), "ns/cell")
}
