package simd

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"unsafe"

	"github.com/nmfkit/nmfkit/internal/sparse"
)

// onEverySet runs a test in both precisions on the twins and on each instruction set of this processor.
func onEverySet(t *testing.T, single, double func(*testing.T, *rand.Rand)) {
	defer func(was *instructionSet) { active = was }(active)
	for _, active = range append(supported(), &portable) {
		t.Run(active.name+"/float32", func(t *testing.T) { single(t, rand.New(rand.NewPCG(1, 2))) })
		t.Run(active.name+"/float64", func(t *testing.T) { double(t, rand.New(rand.NewPCG(1, 2))) })
	}
}

// An emulated run names the set it is there for, so that it cannot pass on the twins alone.
func TestExpectedInstructionSet(t *testing.T) {
	want := os.Getenv("NMFKIT_EXPECT_SIMD")
	if want == "" {
		want = append(supported(), &portable)[0].name
	}
	if got := InstructionSet(); got != want {
		t.Errorf("running on %s, want %s", got, want)
	}
}

const guard = -777

// guarded returns n random numbers at a random alignment, and fails the test if their neighbours change.
func guarded[T Float](t *testing.T, rng *rand.Rand, n int) []T {
	before := 16 + rng.IntN(16)
	all := slices.Repeat([]T{guard}, before+n+32)
	for i := range n {
		all[before+i] = T(rng.Float64() + 0.01)
	}
	t.Cleanup(func() {
		if slices.ContainsFunc(slices.Concat(all[:before], all[before+n:]), func(v T) bool { return v != guard }) {
			t.Errorf("wrote outside %d numbers", n)
		}
	})
	return all[before : before+n : before+n]
}

func randomMatrix[T Float](t *testing.T, rng *rand.Rand, rows, cols int) Matrix[T] {
	stride := Pad(cols) + Lanes*rng.IntN(2)
	m := Matrix[T]{rows, cols, stride, guarded[T](t, rng, rows*stride)}
	for i := range rows {
		clear(m.Data[i*stride+cols : (i+1)*stride])
	}
	return m
}

// staircase has rows of every length from 0 to 9.
func staircase[T Float](rng *rand.Rand, cols int) *sparse.Matrix[T] {
	x := &sparse.Matrix[T]{Rows: 12, Cols: cols, Start: []int{0}}
	for i := range x.Rows {
		for _, j := range slices.Sorted(slices.Values(rng.Perm(cols)[:(i+8)%10])) {
			x.Index, x.Value = append(x.Index, int32(j)), append(x.Value, T(rng.Float64()))
		}
		x.Start = append(x.Start, len(x.Index))
	}
	return x
}

func near[T Float](t *testing.T, got T, want float64, where ...int) {
	t.Helper()
	tolerance := map[int]float64{4: 2e-5, 8: 1e-13}[sizeOf[T]()]
	if !(math.Abs(float64(got)-want) <= tolerance*(1+math.Abs(want))) {
		t.Fatalf("at %v: got %v, want %v", where, got, want)
	}
}

// checkProduct compares what product does to a random matrix, padding included, with the cells of a naive product.
func checkProduct[T Float](t *testing.T, rng *rand.Rand, rows int, left func(i, p int) T, right Matrix[T], product func(Mode, Matrix[T])) {
	t.Helper()
	for _, mode := range []Mode{Replace, Add} {
		dst := randomMatrix[T](t, rng, rows, right.Cols)
		before := slices.Clone(dst.Data)
		product(mode, dst)
		for at, got := range dst.Data {
			i, j := at/dst.Stride, at%dst.Stride
			want := float64(before[at]) * float64(mode)
			for p := 0; p < right.Rows && j < right.Cols; p++ {
				want += float64(left(i, p)) * float64(right.Row(p)[j])
			}
			near(t, got, want, rows, right.Rows, right.Cols, i, j)
		}
	}
}

// widths has every small width, then one for each number of strips up to three tiles.
func widths() []int {
	var all []int
	for k := 1; k < 210; k += 1 + 6*min(k/17, 1) {
		all = append(all, k)
	}
	return all
}

func TestGather(t *testing.T) { onEverySet(t, testGather[float32], testGather[float64]) }

func testGather[T Float](t *testing.T, rng *rand.Rand) {
	for _, k := range widths() {
		x, src := staircase[T](rng, 11), randomMatrix[T](t, rng, 11, k)
		checkProduct(t, rng, 11, func(i, p int) T { return x.At(i+1, p) }, src, func(mode Mode, dst Matrix[T]) { Gather(mode, dst, x, 1, src) })
	}
}

func TestScatter(t *testing.T) { onEverySet(t, testScatter[float32], testScatter[float64]) }

func testScatter[T Float](t *testing.T, rng *rand.Rand) {
	for _, k := range widths() {
		x := staircase[T](rng, 11)
		src, middle := randomMatrix[T](t, rng, x.Rows, k), make([]int, x.Rows)
		for i := range middle {
			middle[i] = x.Start[i] + rng.IntN(x.Start[i+1]-x.Start[i]+1)
		}
		checkProduct(t, rng, 11, func(j, i int) T { return x.At(i, j) }, src, func(mode Mode, dst Matrix[T]) {
			for j := 0; mode == Replace && j < dst.Rows; j++ {
				clear(dst.Row(j))
			}
			Scatter(dst, x, x.Start, middle, src)
			Scatter(dst, x, middle, x.Start[1:], src)
		})
	}
}

func TestDots(t *testing.T) { onEverySet(t, testDots[float32], testDots[float64]) }

func testDots[T Float](t *testing.T, rng *rand.Rand) {
	for _, k := range widths() {
		x, left, right := staircase[T](rng, 11), randomMatrix[T](t, rng, 11, k), randomMatrix[T](t, rng, 11, k)
		got := Dots(guarded[T](t, rng, len(x.Index)-x.Start[1]), x, 1, left, right)
		for i := range left.Rows {
			for p := x.Start[i+1]; p < x.Start[i+2]; p++ {
				want := 0.0
				for j, v := range left.Row(i) {
					want += float64(v) * float64(right.Row(int(x.Index[p]))[j])
				}
				near(t, got[p-x.Start[1]], want, k, p)
			}
		}
	}
}

func TestMultiply(t *testing.T) { onEverySet(t, testMultiply[float32], testMultiply[float64]) }

func testMultiply[T Float](t *testing.T, rng *rand.Rand) {
	for _, k := range widths() {
		for rows := k % 3; rows < 10; rows += 3 {
			inner := rng.IntN(6)
			left, flipped, right := randomMatrix[T](t, rng, rows, inner), randomMatrix[T](t, rng, inner, rows), randomMatrix[T](t, rng, inner, k)
			checkProduct(t, rng, rows, func(i, p int) T { return left.Row(i)[p] }, right,
				func(mode Mode, dst Matrix[T]) { Multiply(mode, dst, left, right) })
			checkProduct(t, rng, rows, func(i, p int) T { return flipped.Row(p)[i] }, right,
				func(mode Mode, dst Matrix[T]) { MultiplyTransposed(mode, dst, flipped, right) })
		}
	}
}

func TestTranspose(t *testing.T) { onEverySet(t, testTranspose[float32], testTranspose[float64]) }

func testTranspose[T Float](t *testing.T, rng *rand.Rand) {
	for rows := 1; rows < 26; rows++ {
		for cols := 1; cols < 26; cols++ {
			src, dst := randomMatrix[T](t, rng, rows, cols), randomMatrix[T](t, rng, cols, rows)
			Transpose(dst, src)
			for at, got := range dst.Data {
				var want T
				if i := at % dst.Stride; i < rows {
					want = src.Row(i)[at/dst.Stride]
				}
				if got != want {
					t.Fatalf("%d by %d, at %d: got %v, want %v", rows, cols, at, got, want)
				}
			}
		}
	}
}

func TestSweep(t *testing.T) { onEverySet(t, testSweep[float32], testSweep[float64]) }

func testSweep[T Float](t *testing.T, rng *rand.Rand) {
	width := BlockRows[T]()
	for k := 1; k < 20; k++ {
		block, target := Matrix[T]{k, width, width, guarded[T](t, rng, k*width)}, Matrix[T]{k, width, width, guarded[T](t, rng, k*width)}
		rule := guarded[T](t, rng, k*(k+2))
		for i := range rule {
			rule[i] = (rule[i] - 0.5) / 2
		}
		want := slices.Clone(block.Data)
		for step := range 2 * k {
			j := step % k
			r := rule[j*(k+2):]
			for i := range width {
				sum := r[0] + r[1]*target.Row(j)[i]
				for l := range k {
					sum += r[2+l] * want[l*width+i]
				}
				want[j*width+i] = max(0, sum)
			}
		}
		Sweep(block, target, rule, k, 2)
		for i, got := range block.Data {
			near(t, got, float64(want[i]), k, i)
		}
	}
}

func TestElementwise(t *testing.T) { onEverySet(t, testElementwise[float32], testElementwise[float64]) }

func testElementwise[T Float](t *testing.T, rng *rand.Rand) {
	for n := range 52 {
		n += n / 50 * 2 * sumRun
		x, y, z, dst := guarded[T](t, rng, n), guarded[T](t, rng, n), guarded[T](t, rng, n), guarded[T](t, rng, n)
		check := func(got []T, want func(i int) T) {
			t.Helper()
			for i, v := range got {
				near(t, v, float64(want(i)), n, i)
			}
		}
		c := &Constants[T]{0.7, 0.25}
		MultiplyAbove(dst, x, y, z)
		check(dst, func(i int) T { return max(x[i]*y[i], z[i]) })
		copy(dst, y)
		Ratio(dst, x, c)
		check(dst, func(i int) T { return x[i] / max(y[i], 0.7) })
		copy(z, y)
		Extrapolate(dst, x, z, c)
		check(dst, func(i int) T { return max(x[i]+0.7*(x[i]-y[i]), x[i]/4) })
		check(z, func(i int) T { return x[i] })

		for _, exponent := range []T{-2, -1.5, -1, -0.5, 0, 0.3, 0.5, 1, 2.7} {
			Power(dst, y, &Constants[T]{0.05, exponent})
			check(dst, func(i int) T { return T(math.Pow(float64(max(y[i], 0.05)), float64(exponent))) })
		}

		var dot, logs float64
		for i := range x {
			z[i] = T(math.Exp(60 * (rng.Float64() - 0.3)))
			dot += float64(x[i]) * float64(y[i])
			logs += float64(x[i]) * math.Log(float64(z[i]))
		}
		near(t, T(Dot(x, y)), dot, n)
		near(t, T(SumLog(x, z)), logs, n)
	}
}

func BenchmarkKernels(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	run := func(name string, multiplyAdds int, kernel func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				kernel()
			}
			b.ReportMetric(2*float64(multiplyAdds)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
	for _, k := range []int{24, 56} {
		const rows, perRow = 4096, 64
		out, table := NewMatrix[float32](rows, k), NewMatrix[float32](20000, k)
		for i := range table.Data {
			table.Data[i] = 1 // untouched pages would all be the same page
		}
		x := &sparse.Matrix[float32]{Rows: rows, Cols: table.Rows, Start: make([]int, rows+1), Value: make([]float32, rows*perRow)}
		for p := range x.Value {
			x.Index, x.Start[p/perRow+1] = append(x.Index, rng.Int32N(int32(table.Rows))), p+1
		}
		buffer := make([]float32, len(x.Value))
		run(fmt.Sprint("gather/k=", k), len(x.Value)*k, func() { Gather(Replace, out, x, 0, table) })
		run(fmt.Sprint("scatter/k=", k), len(x.Value)*k, func() { Scatter(table, x, x.Start, x.Start[1:], out) })
		run(fmt.Sprint("dots/k=", k), len(x.Value)*k, func() { Dots(buffer, x, 0, out, table) })
		// The bandwidth limit of those three: reading the same table in order, counted as a multiply-add for each number.
		run(fmt.Sprint("read/k=", k), len(table.Data), func() { bytes.IndexByte(unsafe.Slice(address(table.Data), 4*len(table.Data)), 1) })
		left := NewMatrix[float32](64, 128)
		run(fmt.Sprint("multiply/k=", k), 64*128*k, func() { Multiply(Replace, out.Slice(0, 64), left, table.Slice(0, 128)) })
		block, target, rule := NewMatrix[float32](k, 64), NewMatrix[float32](k, 64), make([]float32, k*(k+2))
		run(fmt.Sprint("sweep/k=", k), 64*k*k, func() { Sweep(block, target, rule, k, 1) })
	}
}
