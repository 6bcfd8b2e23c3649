package bootstrap

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// sample draws rows whose first column has a share of 1/4.
func sample(groups, rows, columns int) (*mat.Dense, []int) {
	random := rand.New(rand.NewPCG(1, 2))
	w, index := mat.NewDense(groups*rows, columns, nil), make([]int, groups*rows)
	for i := range index {
		index[i] = i % groups
		w.Set(i, 0, random.ExpFloat64())
		w.Set(i, 1+i%(columns-1), 6*random.Float64())
	}
	return w, index
}

func TestIntervalsCoverTheTrueShare(t *testing.T) {
	const groups = 600
	for _, rows := range []int{100, 1500} { // resampled one by one, and in units
		w, index := sample(groups, rows, 2)
		covered := 0.0
		for _, g := range Shares(w, index, groups, 0, 0) {
			if g.Low[0] <= 0.25 && 0.25 <= g.High[0] {
				covered += 1.0 / groups
			}
		}
		if covered < 0.92 || covered > 0.975 {
			t.Errorf("with %d rows, %.3f of the 95%% intervals hold the true share", rows, covered)
		}
	}
}

func TestUnitsGiveTheIntervalOfAPlainBootstrap(t *testing.T) {
	const rows = 3000
	w, index := sample(1, rows, 2)
	random := rand.New(rand.NewPCG(3, 4))
	shares := make([]float64, 2000)
	for r := range shares {
		var first, all float64
		for range rows {
			row := w.RawRowView(random.IntN(rows))
			first, all = first+row[0], all+row[0]+row[1]
		}
		shares[r] = first / all
	}
	slices.Sort(shares)
	low, high := shares[50], shares[1949]
	g := Shares(w, index, 1, 0, 0)[0]
	if slack := (high - low) / 10; math.Abs(g.Low[0]-low) > slack || math.Abs(g.High[0]-high) > slack {
		t.Errorf("got %v to %v, want %v to %v", g.Low[0], g.High[0], low, high)
	}
}

func TestThinGroups(t *testing.T) {
	w := mat.NewDense(5, 2, []float64{0, 0, 1, 3, 0, 0, 1, 1, 2, 2})
	got := Shares(w, []int{1, 2, 2, 3, 3}, 4, 0, 0)
	for g, want := range []string{"0 NaN NaN NaN", "1 NaN NaN NaN", "2 0.25 NaN NaN", "2 0.5 0.5 0.5"} {
		if s := fmt.Sprint(got[g].Rows, got[g].Share[0], got[g].Low[0], got[g].High[0]); s != want {
			t.Errorf("group %d: got %s, want %s", g, s, want)
		}
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	w, index := sample(9, 700, 5)
	if one, seven := fmt.Sprint(Shares(w, index, 9, 5, 1)), fmt.Sprint(Shares(w, index, 9, 5, 7)); one != seven {
		t.Errorf("one thread gives %s\nand seven %s", one, seven)
	}
}

func BenchmarkShares(b *testing.B) {
	for _, c := range []struct{ groups, rows, k int }{{20, 900, 20}, {231, 55, 10}, {50, 20_000, 50}} {
		b.Run(fmt.Sprintf("%dx%d,k=%d", c.groups, c.rows, c.k), func(b *testing.B) {
			w, index := sample(c.groups, c.rows, c.k)
			for b.Loop() {
				Shares(w, index, c.groups, 0, 0)
			}
		})
	}
}
