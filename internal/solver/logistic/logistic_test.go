package logistic

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

func succeed[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func dataFrom(rows, cols int, cell func(i, j int) float64) *Data {
	x := &sparse.Matrix[float64]{Rows: rows, Cols: cols, Start: make([]int, rows+1)}
	for i := range rows {
		for j := range cols {
			if v := cell(i, j); v != 0 {
				x.Index, x.Value = append(x.Index, int32(j)), append(x.Value, v)
			}
		}
		x.Start[i+1] = len(x.Index)
	}
	return NewData(x, 0)
}

func dataOf(x *mat.Dense) *Data { return dataFrom(x.RawMatrix().Rows, x.RawMatrix().Cols, x.At) }

func logitOf(f Factors, i, j int) float64 {
	z := f.Intercept[min(j, len(f.Intercept)-1)]
	for t, w := range f.W.RawRowView(i) {
		z += w * f.H.At(t, j)
	}
	return z
}

// planted draws factors, and a matrix from them of which a share is missing.
func planted(rows, cols, k int, intercept, missing float64) (*Data, Factors) {
	rng := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	f := Factors{mat.NewDense(rows, k, nil), mat.NewDense(k, cols, nil), make([]float64, cols)}
	for _, factor := range []*mat.Dense{f.W, f.H} {
		factor.Apply(func(int, int, float64) float64 { return max(0, 5*rng.Float64()-3.5) }, factor)
	}
	for j := range f.Intercept {
		f.Intercept[j] = intercept + rng.Float64()
	}
	return dataFrom(rows, cols, func(i, j int) float64 {
		if rng.Float64() < missing {
			return math.NaN()
		}
		return math.Floor(rng.Float64() + simd.Sigmoid(logitOf(f, i, j)))
	}), f
}

func startOf[T simd.Float](t *testing.T, p Problem, start linalg.Start) Factors {
	d := newDescent[T](p, start.Rank, 1)
	if err := d.begin(t.Context(), newStarter[T](p, 0, 1), start, nil, rand.New(rand.NewPCG(1, 2))); err != nil {
		t.Fatal(err)
	}
	return d.factorsOf(d.now.x, 1)
}

// naivePass returns the loss of each row, the gradient and the Hessian's diagonal.
func naivePass(d *Data, f Factors) (losses []float64, gradient, curvature Factors) {
	k, cols := f.H.Dims()
	zeros := func() Factors {
		return Factors{mat.NewDense(d.X.Rows, k, nil), mat.NewDense(k, cols, nil), make([]float64, cols)}
	}
	losses, gradient, curvature = make([]float64, d.X.Rows), zeros(), zeros()
	for i := range losses {
		for j := range cols {
			x, z := d.X.At(i, j), logitOf(f, i, j)
			if math.IsNaN(x) {
				continue
			}
			p := 1 / (1 + math.Exp(-z))
			losses[i] -= x*math.Log(p) + (1-x)*math.Log1p(-p)
			gradient.Intercept[j] += p - x
			curvature.Intercept[j] += p * (1 - p)
			for t, w := range f.W.RawRowView(i) {
				h := f.H.At(t, j)
				gradient.W.RawRowView(i)[t] += (p - x) * h
				gradient.H.RawRowView(t)[j] += (p - x) * w
				curvature.W.RawRowView(i)[t] += p * (1 - p) * h * h
				curvature.H.RawRowView(t)[j] += p * (1 - p) * w * w
			}
		}
	}
	return losses, gradient, curvature
}

func TestPassMatchesNaiveSums(t *testing.T) {
	for _, shape := range [][3]int{{1, 1, 1}, {47, 49, 2}, {48, 96, 3}, {5, 130, 7}, {101, 9, 9}, {790, 780, 1}} {
		d, f := planted(shape[0], shape[1], shape[2], -2, 0.1)
		losses, gradient, curvature := naivePass(d, f)
		checkPass[float32](t, d, f, losses, gradient, curvature, 1e-4)
		checkPass[float64](t, d, f, losses, gradient, curvature, 1e-11)
	}
}

func checkPass[T simd.Float](t *testing.T, d *Data, f Factors, losses []float64, gradient, curvature Factors, tolerance float64) {
	k, cols := f.H.Dims()
	p := newPass[T](d, k, 3)
	r := request[T]{gradient: p.newVector(), curvature: p.newVector()}
	p.run(t.Context(), p.vectorOf(f), r) // a second run must not see the first
	loss, _ := p.run(t.Context(), p.vectorOf(f), r)
	flat := func(f Factors) []float64 {
		return slices.Concat(f.W.RawMatrix().Data, f.H.RawMatrix().Data, f.Intercept)
	}
	total := 0.0
	for _, l := range losses {
		total += l
	}
	got := slices.Concat([]float64{loss}, rowLosses[T](d, f, 2), flat(p.factorsOf(r.gradient, cols)), flat(p.factorsOf(r.curvature, cols)))
	for i, want := range slices.Concat([]float64{total}, losses, flat(gradient), flat(curvature)) {
		if !(math.Abs(got[i]-want) <= tolerance*(1+math.Abs(want))) {
			t.Fatalf("%d by %d in %T: number %d is %v, want %v", d.X.Rows, cols, T(0), i, got[i], want)
		}
	}
}

// L-BFGS must reach a stationary point, and the slower methods its objective.
func TestEveryMethodReachesTheOptimum(t *testing.T) {
	d, _ := planted(70, 55, 2, -2, 0.1)
	for _, perColumn := range []bool{false, true} {
		var optimum float64
		for method := LBFGS; method <= Stochastic; method++ {
			p := Problem{Data: d, Ridge: 1, PerColumn: perColumn, Method: method, Rate: 1, Epsilon: 1e-10}
			r := succeed(NewFitter(p, 0, 1).Fit(t.Context(), linalg.Start{Rank: 2}, nil, solver.Control{MaxIter: 2000, Tol: 1e-6}))
			_, gradient, _ := naivePass(d, r.Factors)
			steepest := func(factor, gradient *mat.Dense) (most float64) {
				for i, v := range factor.RawMatrix().Data {
					most = max(most, math.Abs(min(v, gradient.RawMatrix().Data[i]+v)))
				}
				return most
			}
			if method == LBFGS {
				optimum = r.Trace.Last()
			}
			if w, h := steepest(r.W, gradient.W), steepest(r.H, gradient.H); w > 1e-4 || method == LBFGS && h > 0.02 || r.Trace.Last() > 1.005*optimum {
				t.Errorf("method %d, per column %v: projected gradients of %g in W and %g in H, at %v against %v", method, perColumn, w, h, r.Trace.Last(), optimum)
			}
		}
	}
}

func TestSameBitsForAnyThreads(t *testing.T) {
	d, _ := planted(800, 780, 3, -3, 0.01)
	for method := LBFGS; method <= Stochastic; method++ {
		p := Problem{Data: d, Ridge: 1, PerColumn: method%2 == 0, Method: method, Rate: 1, Epsilon: 1e-10}
		fit := func(threads int) *Result {
			return succeed(NewFitter(p, 0, threads).Fit(t.Context(), linalg.Start{Rank: 12}, nil, solver.Control{MaxIter: 3, Threads: threads}))
		}
		if a, b := fit(1), fit(5); !mat.Equal(a.W, b.W) || !mat.Equal(a.H, b.H) || !slices.Equal(a.Intercept, b.Intercept) || !slices.Equal(a.Trace.Objective, b.Trace.Objective) {
			t.Errorf("method %d depends on the threads", method)
		}
	}
}

func TestL8FillDoesNotDependOnTheOrderOfRowsAndColumns(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	group := func(i int) int { return min(i/4, 1) + i/10 }
	x := mat.NewDense(18, 18, nil)
	x.Apply(func(i, j int, _ float64) float64 { return float64(1 - min(1, group(i)^group(j))) }, x)
	order := rng.Perm(18)
	shuffled := dataFrom(18, 18, func(i, j int) float64 { return x.At(order[i], order[j]) })
	start := linalg.Start{Method: linalg.NNDSVDAverage, Rank: 3}
	a, b := startOf[float32](t, Problem{Data: dataOf(x), Ridge: 1}, start), startOf[float32](t, Problem{Data: shuffled, Ridge: 1}, start)
	a.W.PermuteRows(order, false)
	if !mat.EqualApprox(a.W, b.W, 1e-4) || mat.Min(a.W) < 0.01 {
		t.Errorf("got\n%.3g\nand\n%.3g", mat.Formatted(a.W), mat.Formatted(b.W))
	}
}

func TestL9SVDStartScalesBothFactors(t *testing.T) {
	d, _ := planted(40, 30, 3, -1, 0)
	f := startOf[float32](t, Problem{Data: d, Ridge: 1}, linalg.Start{Method: linalg.AbsoluteSVD, Rank: 3})
	for topic := range 3 {
		if w, h := mat.Norm(f.W.ColView(topic), 2), mat.Norm(f.H.RowView(topic), 2); math.Abs(w/h-1) > 1e-3 {
			t.Errorf("topic %d has norms %v and %v", topic, w, h)
		}
	}
}

func TestL13LossIsNeitherCappedNorNegative(t *testing.T) {
	for _, cols := range []int{1, 70000} { // in each precision
		p := Problem{Data: dataFrom(1, cols, func(int, int) float64 { return 1 })}
		for logit, want := range map[float64]float64{-500: 500, 30: math.Exp(-30)} {
			_, _, got := p.Measure(t.Context(), Factors{mat.NewDense(1, 1, nil), mat.NewDense(1, cols, nil), []float64{logit}}, 1)
			if math.Abs(got/want-1) > 1e-5 {
				t.Errorf("a one at logit %v loses %v, want %v", logit, got, want)
			}
		}
	}
}

func BenchmarkPass(b *testing.B) {
	for _, c := range []struct {
		rows, cols, k int
		missing       float64
	}{{2246, 2000, 10, 0}, {2246, 2000, 20, 0}, {2246, 2000, 10, 0.1}, {8000, 8000, 20, 0}, {200000, 16, 4, 0.05}} {
		b.Run(fmt.Sprintf("%dx%d/k=%d/missing=%v", c.rows, c.cols, c.k, c.missing), func(b *testing.B) {
			d, f := planted(c.rows, c.cols, c.k, -4-0.08*float64(c.k), c.missing)
			pass := NewPass(d, f, 0)
			for b.Loop() {
				pass()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*c.rows*c.cols), "ns/cell")
		})
	}
}

func BenchmarkFit(b *testing.B) {
	d, _ := planted(2246, 2000, 10, -5, 0)
	for b.Loop() {
		fitter := NewFitter(Problem{Data: d, Ridge: 1, PerColumn: true}, 0, 0)
		succeed(fitter.Fit(b.Context(), linalg.Start{Rank: 10}, nil, solver.Control{MaxIter: 30}))
	}
}

func BenchmarkWeights(b *testing.B) {
	d, f := planted(2246, 2000, 10, -5, 0)
	for b.Loop() {
		succeed(Weights(b.Context(), d, f, 1, 0))
	}
}
