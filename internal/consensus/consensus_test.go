package consensus

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// naiveCophenetic always joins the closest two clusters. It also reports whether that was ever ambiguous.
func naiveCophenetic(l Labels) (cophenetic float64, tied bool) {
	var clusters [][]int
	for i := range l {
		clusters = append(clusters, []int{i})
	}
	between := func(a, b int) (distances []float64) {
		for _, i := range clusters[a] {
			for _, j := range clusters[b] {
				distances = append(distances, 1-l.Agreement(i, j))
			}
		}
		return distances
	}
	var distances, heights []float64
	for len(clusters) > 1 {
		left, right, least, second := 0, 0, math.Inf(1), math.Inf(1)
		for b := range clusters {
			for a := range b {
				if d := stat.Mean(between(a, b), nil); d < least {
					left, right, least, second = a, b, d, least
				} else {
					second = min(second, d)
				}
			}
		}
		tied = tied || least > 0 && second-least < 1e-6
		joined := between(left, right)
		distances, heights = append(distances, joined...), append(heights, slices.Repeat([]float64{least}, len(joined))...)
		clusters[left] = append(clusters[left], clusters[right]...)
		clusters = slices.Delete(clusters, right, right+1)
	}
	return stat.Correlation(distances, heights, nil), tied
}

func TestClusterMatchesNaiveAverageLinkage(t *testing.T) {
	random, checked := rand.New(rand.NewPCG(1, 1)), 0
	for range 60 {
		l := make(Labels, 12)
		for i := range l {
			if i > 8 {
				l[i] = l[random.IntN(i)]
				continue
			}
			for loyalty := random.Float64(); len(l[i]) < 200; {
				label := i % 3
				if random.Float64() > loyalty {
					label = random.IntN(3)
				}
				l[i] = append(l[i], int32(label))
			}
		}
		order, got := l.Cluster()
		if slices.Sort(order); len(slices.Compact(order)) != len(l) {
			t.Fatalf("the order holds %v", order)
		}
		if want, tied := naiveCophenetic(l); !tied {
			if checked++; math.Abs(got-want) > 1e-5 {
				t.Errorf("got %v, want %v", got, want)
			}
		}
	}
	if checked < 20 {
		t.Errorf("only %d cases had no ties", checked)
	}
}

func TestFitsThatAgreeScoreOne(t *testing.T) {
	for _, l := range []Labels{{}, {{0, 0}}, {{0, 1}, {0, 1}}, {{0, 1}, {1, 2}, {2, 0}}, {{0, 1}, {1, 0}, {0, 1}}} {
		if order, got := l.Cluster(); got != 1 || len(order) != len(l) {
			t.Errorf("%v: got %v and %v", l, order, got)
		}
	}
}
