package nmf

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/match"
)

// drifting describes dated counts from planted topics, each of which moves from one random set of terms to another.
type drifting struct {
	k, terms, periods, rows int     // rows per period, on average
	turn                    float64 // how far the topics move in all, from 0 to 1
	jumpAt                  int     // if not zero, the period in which the first topic swaps half of its terms
	seed                    uint64
	absent                  func(topic, period int) bool // nil: every topic is in every period
}

func (d drifting) plant() (*dataset.Matrix, []*mat.Dense) {
	source := rand.NewPCG(d.seed, 7)
	rng := rand.New(source)
	draw := func() []float64 {
		topic := make([]float64, d.terms)
		for _, j := range rng.Perm(d.terms)[:d.terms/8] {
			topic[j] = 0.3 + rng.Float64()
		}
		return topic
	}
	var from, to [][]float64
	for range d.k {
		from, to = append(from, draw()), append(to, draw())
	}
	swapped := draw()
	var (
		topics []*mat.Dense
		cells  []float64
		labels dataset.Labels
	)
	for t := range d.periods {
		h, way := mat.NewDense(d.k, d.terms, nil), d.turn*float64(t)/float64(max(1, d.periods-1))
		var present []int
		for j := range d.k {
			row := h.RawRowView(j)
			floats.AddScaled(row, 1-way, from[j])
			floats.AddScaled(row, way, to[j])
			if j == 0 && d.jumpAt > 0 && t >= d.jumpAt {
				copy(row, swapped[:d.terms/2])
			}
			floats.Scale(1/floats.Norm(row, 2), row)
			if d.absent == nil || !d.absent(j, t) {
				present = append(present, j)
			}
		}
		topics = append(topics, h)
		for n := d.rows/2 + rng.IntN(d.rows); n > 0 && len(present) > 0; n-- {
			row := make([]float64, d.terms)
			for _, weight := range []float64{12, 4} {
				floats.AddScaled(row, weight*(0.5+rng.Float64()), h.RawRowView(present[rng.IntN(len(present))]))
			}
			for j, mean := range row {
				row[j] = distuv.Poisson{Lambda: mean + 0.02, Src: source}.Rand()
			}
			cells, labels.Times = append(cells, row...), append(labels.Times, newYear(2000+t))
		}
	}
	return succeed(dataset.FromMatrix(mat.NewDense(len(labels.Times), d.terms, cells), labels)), topics
}

func newYear(year int) time.Time { return time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC) }

var (
	smallDrift = drifting{k: 3, terms: 40, periods: 6, rows: 20, turn: 0.5}
	// largeDrift is large enough for single precision.
	largeDrift = drifting{k: 5, terms: 600, periods: 10, rows: 60, turn: 0.6}
)

func (d drifting) fit(t testing.TB, o TemporalOptions) *Model {
	x, _ := d.plant()
	return succeed(Fit(t.Context(), x, Options{Kind: Temporal, Rank: d.k, Temporal: o}))
}

// recovery returns the mean cosine to the planted topics, under one matching for all periods.
func recovery(m *Model, planted []*mat.Dense) float64 {
	total := mat.NewDense(m.Rank(), m.Rank(), nil)
	for t, h := range planted {
		total.Add(total, match.Cosines(h, m.PeriodH()[t], 1))
	}
	sum := 0.0
	for a, b := range match.Assign(total) {
		sum += total.At(a, b)
	}
	return sum / float64(m.Rank()*len(planted))
}

// temporalParts computes the documented objective cell by cell.
func temporalParts(m *Model, x mat.Matrix) []float64 {
	rows, cols := x.Dims()
	var fit, squares, roughness float64
	var filled []int
	for i := range rows {
		t := m.Timeline().Index[i]
		for j := range cols {
			v := x.At(i, j)
			residual := v - mat.Dot(m.W().RowView(i), m.PeriodH()[t].ColView(j))
			fit, squares = fit+residual*residual/2, squares+v*v
			if v > 0 && !slices.Contains(filled, t) {
				filled = append(filled, t)
			}
		}
	}
	slices.Sort(filled)
	o, k := m.Settings().Temporal, float64(m.Rank())
	lt, ls, reach := *o.Smoothing, *o.Sparsity, o.Window/2
	if m.Settings().Solver == Multiplicative {
		filled = upTo(len(m.PeriodH()))
		for t, h := range m.PeriodH() {
			lacking := max(0, reach-t) + max(0, t+reach-(len(filled)-1))
			roughness += float64(lacking) * math.Pow(mat.Norm(h, 2), 2) / 2
		}
	} else {
		lt *= squares / (k * float64(len(filled)*max(1, min(reach, len(filled)-1))))
		ls *= math.Sqrt(squares / (k * float64(rows)))
	}
	for b, t := range filled {
		for a := max(0, b-reach); a < b; a++ {
			var difference mat.Dense
			difference.Sub(m.PeriodH()[t], m.PeriodH()[filled[a]])
			roughness += float64(b-a) / float64(t-filled[a]) * math.Pow(mat.Norm(&difference, 2), 2) / 2
		}
	}
	return []float64{fit, lt * roughness, ls * mat.Sum(m.W())}
}

// checkTemporal checks that the objective never rose, and that the history ends with that of the factors.
func checkTemporal(t *testing.T, m *Model, x mat.Matrix) {
	t.Helper()
	h := m.History()
	for i := 1; i < len(h.Objective); i++ {
		if !(h.Objective[i] <= h.Objective[i-1]+1e-12*h.Baseline) {
			t.Fatalf("the objective rose in iteration %d, from %v to %v", i+1, h.Objective[i-1], h.Objective[i])
		}
	}
	for p, want := range temporalParts(m, x) {
		if got := h.Parts[p].Values[m.Iterations()-1]; !(math.Abs(got-want) <= 1e-9*(want+h.Baseline)) {
			t.Errorf("the last %s is %v, want %v", h.Parts[p].Name, got, want)
		}
	}
	for _, f := range append([]*mat.Dense{m.W(), m.H()}, m.PeriodH()...) {
		if !(mat.Min(f) >= 0) || math.IsNaN(mat.Sum(f)) || math.IsInf(mat.Sum(f), 0) {
			t.Fatal("a factor is negative or not finite")
		}
	}
}
