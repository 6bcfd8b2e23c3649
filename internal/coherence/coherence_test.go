package coherence

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/nmfkit/nmfkit/internal/fixture"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

func presence(documents [][]int, terms int) *sparse.Matrix[float64] {
	x := &sparse.Matrix[float64]{Rows: len(documents), Cols: terms, Start: []int{0}}
	for _, d := range documents {
		for _, j := range d {
			x.Index, x.Value = append(x.Index, int32(j)), append(x.Value, 0.5)
		}
		x.Start = append(x.Start, len(x.Index))
	}
	return x
}

func TestScoresAreGensims(t *testing.T) {
	want := fixture.Read[struct {
		Terms             int
		Documents, Topics [][]int
		NPMI, UMass       []float64
	}](t, "testdata/gensim.json")
	got := Score(presence(want.Documents, want.Terms), want.Topics, 0)
	if !floats.EqualApprox(got.NPMI, want.NPMI, 1e-12) || !floats.EqualApprox(got.UMass, want.UMass, 1e-12) {
		t.Errorf("got %v, want %v and %v", got, want.NPMI, want.UMass)
	}
}

func TestScoresAgreeWithCounting(t *testing.T) {
	const terms = 25
	random := rand.New(rand.NewPCG(1, 2))
	documents := make([][]int, 5000)
	for i := range documents {
		documents[i] = random.Perm(terms)[:random.IntN(8)]
		slices.Sort(documents[i])
	}
	share := func(a, b int) (p float64) {
		for _, d := range documents {
			if slices.Contains(d, a) && slices.Contains(d, b) {
				p++
			}
		}
		return p / float64(len(documents))
	}
	topics := [][]int{random.Perm(terms)[:6], random.Perm(terms)[:9], random.Perm(terms)[:2]}
	x := presence(documents, terms+1)
	got := Score(x, topics, 3)
	for k, topic := range topics {
		var npmi, umass, pairs float64
		for r, a := range topic {
			for _, b := range topic[r+1:] {
				npmi -= math.Log(share(a, b)/share(a, a)/share(b, b)) / math.Log(share(a, b))
				umass += math.Log(share(a, b) / share(a, a))
				pairs++
			}
		}
		if math.Abs(got.NPMI[k]-npmi/pairs) > 1e-9 || math.Abs(got.UMass[k]-umass/pairs) > 1e-9 {
			t.Errorf("topic %d: got %v and %v, want %v and %v", k, got.NPMI[k], got.UMass[k], npmi/pairs, umass/pairs)
		}
		alone := Score(x, [][]int{slices.Insert(slices.Clone(topic), 1, terms)}, 1)
		if alone.NPMI[0] != got.NPMI[k] || alone.UMass[0] != got.UMass[k] {
			t.Errorf("topic %d scores %v alone and with an absent term", k, alone)
		}
	}
}

func TestTopicsWithNothingToTellScoreZero(t *testing.T) {
	x := presence([][]int{{0, 1, 2}, {0, 1}}, 4)
	x.Value[2] = math.NaN()
	got := Score(x, [][]int{nil, {0}, {0, 3}, {0, 2}, {0, 1}}, 0)
	if zeros := make([]float64, 5); !floats.EqualApprox(got.NPMI, zeros, 1e-9) || !floats.EqualApprox(got.UMass, zeros, 1e-9) {
		t.Errorf("got %v", got)
	}
}
