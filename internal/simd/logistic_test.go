package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestLogistic(t *testing.T) { onEverySet(t, testLogistic[float32], testLogistic[float64]) }

// Errors are relative: the tiny losses of a sparse matrix's zeros add up.
func testLogistic[T Float](t *testing.T, rng *rand.Rand) {
	tolerance := map[int]float64{4: 3e-6, 8: 1e-13}[sizeOf[T]()]
	draws := []func() float64{
		func() float64 { return 3 * rng.NormFloat64() },
		func() float64 { return -10 - 20*rng.Float64() },
		func() float64 { return 0 },
		func() float64 { return []float64{-1e30, -200, 200, 1e6, 1}[rng.IntN(5)] },
	}
	for cols := 1; cols <= 50; cols++ {
		for _, rows := range []int{cols % 10, logisticRows} {
			z, sums := randomMatrix[T](t, rng, rows, cols), guarded[T](t, rng, cols)
			for at := range z.Data {
				z.Data[at] = T(draws[at%z.Stride%len(draws)]())
			}
			logits, wantSums := slices.Clone(z.Data), make([]float64, z.Stride)
			Logistic(sums, z)
			check := func(got T, want float64) {
				if !(math.Abs(float64(got)-want) <= tolerance*math.Abs(want)+1e-15) {
					t.Fatalf("%d by %d: got %v, want %v", rows, cols, got, want)
				}
			}
			for at, got := range z.Data {
				want := float64(logits[at])
				if j := at % z.Stride; j < cols {
					wantSums[j] += Softplus(want)
					want = Sigmoid(want)
				}
				check(got, want)
			}
			for j, got := range sums {
				check(got, wantSums[j])
			}
		}
	}
}

func TestAdvance(t *testing.T) { onEverySet(t, testAdvance[float32], testAdvance[float64]) }

func testAdvance[T Float](t *testing.T, rng *rand.Rand) {
	for n := range 70 {
		x, y, scale, floor := guarded[T](t, rng, n), guarded[T](t, rng, n), guarded[T](t, rng, n), guarded[T](t, rng, n)
		for i := 0; i < n; i += 2 {
			floor[i] = T(math.Inf(-1))
		}
		before := slices.Clone(x)
		Advance(x, x, y, scale, floor, &Constants[T]{-1.5})
		for i, got := range x {
			near(t, got, float64(max(before[i]-1.5*y[i]*scale[i], floor[i])), n, i)
		}
	}
}

func BenchmarkLogistic(b *testing.B) {
	z, sums := NewMatrix[float32](48, 48), make([]float32, 48)
	for b.Loop() {
		Logistic(sums, z)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(z.Data)), "ns/cell")
}
