package linalg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/fixture"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

func compress(x *mat.Dense) *sparse.Matrix[float64] {
	out := &sparse.Matrix[float64]{Start: []int{0}}
	out.Rows, out.Cols = x.Dims()
	for i := range out.Rows {
		for j, v := range x.RawRowView(i) {
			if v != 0 {
				out.Index, out.Value = append(out.Index, int32(j)), append(out.Value, v)
			}
		}
		out.Start = append(out.Start, len(out.Index))
	}
	return out
}

func randomDense(rng *rand.Rand, rows, cols int, filled func(j int) float64) *mat.Dense {
	x := mat.NewDense(rows, cols, nil)
	x.Apply(func(_, j int, _ float64) float64 {
		if rng.Float64() < filled(j) {
			return rng.Float64()
		}
		return 0
	}, x)
	return x
}

func full(int) float64 { return 1 }

func TestStartsReplayScikitLearn(t *testing.T) {
	type factors struct{ W, H fixture.Rows }
	for _, c := range fixture.Cases[struct {
		Name            string
		K               int
		X               fixture.Rows
		Values          []float64 `json:"singular_values"`
		NNDSVD, NNDSVDA factors
	}](t, "testdata/classic_init.json") {
		starter := Starter[float64]{Data: NewData[float64](compress(c.X.Dense()), 1, Fastest, 1), Scale: 1, Rank: c.K}
		for method, want := range map[StartMethod]factors{NNDSVD: c.NNDSVD, NNDSVDAverage: c.NNDSVDA} {
			w, h, err := starter.Factors(t.Context(), Start{Method: method, Rank: c.K}, 1)
			if err != nil {
				t.Fatal(err)
			}
			fixture.Check(t, c.Name+" W", Dense(w, 1, 1), want.W.Dense())
			fixture.Check(t, c.Name+" H", ToTopics(h, 1), want.H.Dense())
		}
		if !slices.EqualFunc(starter.svd.Values, c.Values[:c.K], fixture.Near) {
			t.Errorf("%s: singular values %v, want %v", c.Name, starter.svd.Values, c.Values)
		}
	}
}

func TestRandomizedSVDFindsWidelySpreadValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][2]int{{300, 90}, {70, 260}} {
		var x mat.Dense
		x.Mul(randomDense(rng, shape[0], 6, full), randomDense(rng, 6, shape[1], full))
		var exact mat.SVD
		exact.Factorize(&x, mat.SVDNone)
		want := exact.Values(nil)[:9]
		got, err := NewSVD(t.Context(), NewData[float32](compress(&x), 1, Fastest, 2), 9, Careful, 0, 2)
		if err != nil {
			t.Fatal(err)
		}
		if !floats.EqualApprox(got.Values, want, 1e-3) {
			t.Errorf("%v: singular values %v, want %v", shape, got.Values, want)
		}
	}
}

// Each case takes another route through Pass: dense, sparse, whole for its heavy first columns, and panels.
func TestPassMatchesGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for name, x := range map[string]*mat.Dense{
		"dense":  randomDense(rng, 5000, 70, full),
		"sparse": randomDense(rng, 700, 333, func(int) float64 { return 0.05 }),
		"heavy":  randomDense(rng, 6000, 300, func(j int) float64 { return math.Pow(0.98, float64(j)) }),
		"panels": randomDense(rng, 3*panelRows+5, 30, func(int) float64 { return 0.1 }),
	} {
		rows, cols := x.Dims()
		data := NewData[float64](compress(x), 2, Fastest, 3)
		src, want := randomDense(rng, rows, 11, full), new(mat.Dense)
		want.Mul(x.T(), src)
		pass, got := NewPass(&data.Transposed, 11, 3), simd.NewMatrix[float64](cols, 11)
		if whole := name == "heavy" || name == "panels"; whole != (pass.wholeCuts != nil) {
			t.Errorf("%s took the wrong route", name)
		}
		pass.Multiply(got, Convert[float64](View(src), 1, 3))
		fixture.Check(t, name, Dense(got, 0.5, 3), want)
	}
}

func TestMomentsMatchGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for _, k := range []int{1, 7, 24, 25, 53} {
		f := randomDense(rng, 1300, k, full)
		var gram, sums mat.Dense
		gram.Mul(f.T(), f)
		sums.Mul(mat.NewDense(1, 1300, slices.Repeat([]float64{1}, 1300)), f)
		got := MomentsOf(Convert[float64](View(f), 1, 2), 2)
		fixture.Check(t, fmt.Sprint("gram ", k), mat.NewDense(k, k, got.Gram), &gram)
		fixture.Check(t, fmt.Sprint("sums ", k), mat.NewDense(1, k, got.Sums), &sums)
	}
}

func TestNNLSMeetsTheOptimalityConditions(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	var solver NNLS
	for trial := range 500 {
		k, cells := 1+rng.IntN(12), 1+rng.IntN(20) // often fewer cells than unknowns
		a, x := randomDense(rng, cells, k, func(int) float64 { return 0.7 }), randomDense(rng, cells, 1, full)
		var gram, b mat.Dense
		gram.Mul(a.T(), a)
		b.Mul(a.T(), x)
		w := randomDense(rng, 1, k, func(int) float64 { return float64(trial % 2) }).RawRowView(0)
		solver.Solve(w, gram.RawMatrix().Data, k, b.RawMatrix().Data)
		for j, weight := range w {
			if slope := floats.Dot(gram.RawRowView(j), w) - b.At(j, 0); !(weight >= 0 && slope > -1e-7 && weight*slope < 1e-7) {
				t.Fatalf("trial %d: unknown %d is %g with slope %g", trial, j, weight, slope)
			}
		}
	}
}

func TestSweeperMatchesDescend(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	for _, k := range []int{1, 13, widestSweep, widestSweep + 7, 2 * widestSweep} {
		const rows = 21
		a := randomDense(rng, 2*k, k, func(j int) float64 { return 0.3 * float64(min(j%9, 1)) }) // some topics are zero
		if k == 2*widestSweep {                                                                  // and here most pairs share no row
			a.Apply(func(i, j int, v float64) float64 { return v * float64(max(0, 1-(i+j)%5)) }, a)
		}
		moments, l1 := MomentsOf(Convert[float64](View(a), 1, 1), 1), randomDense(rng, 1, k, full).RawRowView(0)
		want, b := randomDense(rng, rows, k, full), randomDense(rng, rows, k, full)
		b.Scale(float64(k), b)
		got, sweeper := Convert[float64](View(want), 1, 1), NewSweeper[float64](k, 1)
		sweeper.Set(moments.Gram, l1)
		sweeper.Sweep(0, got, got, Convert[float64](View(b), 1, 1), 3)
		for i := range rows {
			floats.Sub(b.RawRowView(i), l1)
			Descend(want.RawRowView(i), moments.Gram, k, b.RawRowView(i), 3)
		}
		fixture.Check(t, fmt.Sprint("k=", k), Dense(got, 1, 1), want)
	}
}
