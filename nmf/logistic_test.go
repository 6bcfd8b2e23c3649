package nmf

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// drawBinary draws ones at about the given density, more often where the row and the column are of the same group.
func drawBinary(seed uint64, rows, cols, groups int, density, missing float64) *mat.Dense {
	rng, x := rand.New(rand.NewPCG(seed, 1)), mat.NewDense(rows, cols, nil)
	x.Apply(func(i, j int, _ float64) float64 {
		odds := density / (1 - density)
		if i%groups != j%groups {
			odds /= 4
		} else if groups > 1 {
			odds *= float64(groups) + 1
		}
		if rng.Float64() < missing {
			return math.NaN()
		}
		return math.Floor(rng.Float64() + odds/(1+odds))
	}, x)
	x.Set(0, 0, 1)
	return x
}

func fitLogistic(t *testing.T, x mat.Matrix, o Options) *Model {
	t.Helper()
	o.Kind = Logistic
	m, err := Fit(t.Context(), x, o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func observedCells(x *mat.Dense) (cells []Cell, values []float64) {
	for at, v := range x.RawMatrix().Data {
		if cols := x.RawMatrix().Cols; !math.IsNaN(v) {
			cells, values = append(cells, Cell{at / cols, at % cols}), append(values, v)
		}
	}
	return cells, values
}

// checkLogisticFit checks what every safeguarded fit promises.
func checkLogisticFit(t *testing.T, name string, x *mat.Dense, m *Model) {
	t.Helper()
	var z mat.Dense
	z.Mul(m.W(), m.H())
	want := *m.Settings().Logistic.Ridge / 2 * (math.Pow(mat.Norm(m.W(), 2), 2) + math.Pow(mat.Norm(m.H(), 2), 2))
	cells, values := observedCells(x)
	for i, c := range cells {
		logit := (z.At(c.Row, c.Column) + m.interceptOf(c.Column)) * (1 - 2*values[i])
		want += max(logit, 0) + math.Log1p(math.Exp(-math.Abs(logit)))
	}
	if !(math.Abs(m.Objective()-want) <= 1e-6*want) {
		t.Errorf("%s: objective %v, recomputed %v", name, m.Objective(), want)
	}
	if m.Explained() < -1e-12 || mat.Min(m.W()) < 0 || mat.Min(m.H()) < 0 {
		t.Errorf("%s: explains %v, with factors from %v and %v", name, m.Explained(), mat.Min(m.W()), mat.Min(m.H()))
	}
}

func wantDownhill(t *testing.T, m *Model) {
	t.Helper()
	for i, objective := range m.History().Objective[1:] {
		if before := m.History().Objective[i]; objective > before*(1+1e-6) {
			t.Errorf("%v: iteration %d went from %v to %v", m.Settings().Solver, i+2, before, objective)
		}
	}
}

func TestLogisticNeverEndsWorseThanTheConstant(t *testing.T) {
	seed := uint64(0)
	for _, shape := range [][2]int{{1, 1}, {1, 9}, {9, 1}, {2, 2}, {4, 4}, {10, 6}, {7, 150}, {500, 5}, {60, 50}, {280, 240}} {
		for _, density := range []float64{0.001, 0.01, 0.1, 0.5, 0.9} {
			seed++
			x := drawBinary(seed, shape[0], shape[1], 1+int(seed%3), density, float64(seed%2)/10)
			m := fitLogistic(t, x, Options{})
			name := fmt.Sprint(shape, density)
			if checkLogisticFit(t, name, x, m); m.Stop() != Converged {
				t.Errorf("%s did not converge", name)
			}
			// Nor does any solver that is cut short after a poor start.
			o := Options{Rank: min(2, shape[0], shape[1]), Solver: []Solver{LBFGS, Multiplicative, Gradient, SGD}[seed%4], Init: Random, MaxIter: 1}
			o.Logistic.Intercept = Intercept(seed % 3)
			checkLogisticFit(t, name+" cut short", x, fitLogistic(t, x, o))
		}
	}
}

func TestLogisticRecoversTinyBlocks(t *testing.T) {
	for _, shape := range [][3]int{{2, 2, 0}, {4, 4, 0}, {8, 6, 1}, {8, 7, 2}, {60, 40, 0}} {
		rows, cols, constant := shape[0], shape[1], shape[2]
		x := mat.NewDense(rows, cols, nil)
		x.Apply(func(i, j int, _ float64) float64 {
			if j < constant { // a column of ones, then one of zeros
				return float64(1 - j)
			}
			return float64(1 - 2*i/rows ^ 2*(j-constant)/(cols-constant))
		}, x)
		for _, intercept := range []Intercept{DefaultIntercept, GlobalIntercept} {
			m := fitLogistic(t, x, Options{Rank: 2, Logistic: LogisticOptions{Intercept: intercept}})
			cells, values := observedCells(x)
			for i, p := range succeed(m.Probabilities(cells...)) {
				if !(p > 0 && p < 1 && math.Abs(p-values[i]) < 0.35) || m.Warnings() != nil {
					t.Fatalf("%v, %v: cell %v is %v with probability %v; %q", shape, intercept, cells[i], values[i], p, m.Warnings())
				}
			}
		}
		checkLogisticFit(t, "no ridge", x, fitLogistic(t, x, Options{Rank: 2, Logistic: LogisticOptions{Ridge: Fixed(0)}}))
	}
}

func TestLogisticPredictsMissingCells(t *testing.T) {
	whole, x := drawBinary(1, 120, 90, 3, 0.3, 0), drawBinary(1, 120, 90, 3, 0.3, 0.2)
	var hidden []Cell
	var values []float64
	for at, v := range x.RawMatrix().Data {
		if math.IsNaN(v) {
			hidden, values = append(hidden, Cell{at / 90, at % 90}), append(values, whole.RawMatrix().Data[at])
		}
	}
	if e := succeed(fitLogistic(t, x, Options{Rank: 3}).Evaluate(hidden, values)); e.LogLoss > 0.85*e.Baseline || e.AUC < 0.75 {
		t.Errorf("held out: %v", e)
	}
}

func TestLogisticTransformWeighsEachRowAlone(t *testing.T) {
	x := drawBinary(2, 110, 60, 3, 0.2, 0.1)
	x.SetRow(5, slices.Repeat([]float64{math.NaN()}, 60))
	x.SetRow(6, make([]float64, 60))
	for _, o := range []Options{{Rank: 4}, {Rank: 3, Solver: SGD, MaxIter: 3, Logistic: LogisticOptions{Intercept: GlobalIntercept}}} {
		m := fitLogistic(t, x, o)
		all := succeed(m.Transform(t.Context(), x))
		if !mat.EqualApprox(all.W(), m.W(), 2e-5) || math.Abs(all.Explained()-m.Explained()) > 1e-6 {
			t.Errorf("%v: the training rows got other weights", o.Solver)
		}
		for _, rows := range [][2]int{{0, 1}, {5, 7}, {41, 107}} {
			some := succeed(m.Transform(t.Context(), x.Slice(rows[0], rows[1], 0, 60)))
			if !mat.Equal(some.W(), all.W().Slice(rows[0], rows[1], 0, m.Rank())) {
				t.Errorf("%v: rows %v depend on their batch", o.Solver, rows)
			}
		}
		_, err := m.Transform(t.Context(), mat.NewDense(1, 60, slices.Repeat([]float64{3}, 60)))
		wantFailure(t, err, "--weight binary")
	}
}

func TestLogisticStartsAndRestarts(t *testing.T) {
	x := drawBinary(3, 80, 50, 4, 0.2, 0)
	first := fitLogistic(t, x, Options{Rank: 4})
	for name, o := range map[string]Options{
		"warm":     {WarmStart: first, MaxIter: 1},
		"given":    {Start: &Factors{W: first.W(), H: first.H(), Intercept: first.Intercept()}, MaxIter: 1},
		"no c":     {Start: &Factors{W: first.W(), H: first.H()}},
		"restarts": {Rank: 4, Restarts: 2},
	} {
		if m := fitLogistic(t, x, o); m.Objective() > first.Objective()*(1+1e-4) {
			t.Errorf("%s: %v against %v", name, m.Objective(), first.Objective())
		}
	}
	classic := succeed(Fit(t.Context(), x, Options{Rank: 4}))
	checkLogisticFit(t, "from a classic model", x, fitLogistic(t, x, Options{WarmStart: classic}))
	checkLogisticFit(t, "to a global intercept", x, fitLogistic(t, x, Options{WarmStart: first, Logistic: LogisticOptions{Intercept: GlobalIntercept}}))
	if again := fitLogistic(t, x, first.Settings()); !mat.Equal(again.W(), first.W()) {
		t.Error("a model's settings gave another fit")
	}
	for _, ridge := range []float64{10, 30, 1000} {
		for _, k := range []int{2, 8} {
			erased := fitLogistic(t, x, Options{Rank: k, Logistic: LogisticOptions{Ridge: Fixed(ridge)}})
			if !strings.Contains(fmt.Sprint(erased.Warnings()), "erased every topic: lower the ridge") {
				t.Errorf("ridge %v, k=%d: got %q", ridge, k, erased.Warnings())
			}
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := Fit(ctx, x, Options{Kind: Logistic, Progress: func(Progress) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestEvaluationMatchesTheCells(t *testing.T) {
	x := drawBinary(4, 70, 55, 3, 0.3, 0.1)
	m := fitLogistic(t, x, Options{Rank: 3})
	cells, values := observedCells(x)
	p := succeed(m.Probabilities(cells...))
	var loss, squares, wins, pairs, likely float64
	for a, x := range values {
		loss -= math.Log(1-math.Abs(x-p[a])) / float64(len(p))
		squares += (x - p[a]) * (x - p[a]) / float64(len(p))
		likely += math.Floor(p[a] + 0.5)
		for b := 0; b < len(p) && x == 1; b++ {
			if values[b] == 0 {
				wins, pairs = wins+float64(1+cmp.Compare(p[a], p[b]))/2, pairs+1
			}
		}
	}
	for tolerance, e := range map[float64]*Evaluation{1e-4: m.Evaluation(), 1e-12: succeed(m.Evaluate(cells, values))} {
		upper := 0.0
		for _, b := range e.Bins[10:] {
			upper += float64(b.Cells())
		}
		if e.Cells != len(p) || math.Abs(e.LogLoss-loss) > 1e-9 || math.Abs(e.SquaredError-squares) > 1e-9 || math.Abs(e.AUC-wins/pairs) > tolerance ||
			math.Abs(e.Baseline*float64(e.Cells)-m.History().Baseline) > 1e-9 || math.Abs(upper-likely) > 1 {
			t.Errorf("got %+v, want loss %v, squares %v, AUC %v", e, loss, squares, wins/pairs)
		}
	}
	_, err := m.Probabilities(Cell{70, 0})
	wantFailure(t, err, "no cell in row 70")
	_, err = m.Evaluate(cells[:1], []float64{2})
	wantFailure(t, err, "give 0 or 1")
	_, err = succeed(Fit(t.Context(), x, Options{Rank: 1})).Probabilities(cells...)
	wantFailure(t, err, "--model logistic")
}

func TestLikeliestAbsentRanksWhatARowLacks(t *testing.T) {
	x := drawBinary(5, 30, 20, 2, 0.4, 0.1)
	m := fitLogistic(t, x, Options{Rank: 2})
	var want []float64
	for i := range 30 {
		var absent []float64
		for j, p := range succeed(m.Reconstruct(i)).RawRowView(0) {
			if x.At(i, j) != 1 {
				absent = append(absent, p)
			}
		}
		slices.Sort(absent)
		want = append(want, absent[len(absent)-1], absent[len(absent)-2])
	}
	if got := succeed(m.LikeliestAbsent(2)).Col("probability").Float(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	var file bytes.Buffer
	if err := m.Write(&file); err != nil {
		t.Fatal(err)
	}
	loaded := succeed(Read(bytes.NewReader(file.Bytes()), int64(file.Len())))
	_, err := loaded.LikeliestAbsent(2)
	wantFailure(t, err, "Transform")
	if got := succeed(succeed(loaded.Transform(t.Context(), x)).LikeliestAbsent(2, 3)); got.Nrow() != 2 || !slices.Equal(loaded.Evaluation().Bins, m.Evaluation().Bins) {
		t.Errorf("after loading: %v, %v", got, loaded.Evaluation())
	}
}
