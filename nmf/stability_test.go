package nmf

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/planted"
)

func TestRecurrenceDiscountsWhatTopicsShare(t *testing.T) {
	// Pairing greedily would give the first topic its 0.9, and the second 0.1.
	similarity, score := recurrence(mat.NewDense(3, 3, []float64{0.9, 0.8, 0, 0.85, 0.1, 0.5, 0, 0.2, 1}))
	if !slices.Equal(similarity, []float64{0.8, 0.85, 1}) || !floats.EqualApprox(score, []float64{0.75, 0, 1}, 1e-12) {
		t.Errorf("got %v and %v", similarity, score)
	}
}

func TestStabilityTellsRealTopicsFromSpareOnes(t *testing.T) {
	measure := func(x mat.Matrix, rank int) *Stability {
		return succeed(succeed(Fit(t.Context(), x, Options{Rank: rank})).MeasureStability(t.Context(), StabilityOptions{Refits: 6}))
	}
	x := planted.Binary[1].Draw(3, 1).X
	right, spare, noise := measure(x, 3), measure(x, 8), measure(planted.MeasurementNoise[0].Draw(0, 1).X, 4)
	if slices.Min(right.Topics) < 0.98 || right.Cophenetic != 1 || right.Refits != 6 || right.Kept != 0.75 {
		t.Errorf("at the right rank: %v", right)
	}
	if countShaky(spare.Topics) < 3 || spare.Cophenetic > 0.99 {
		t.Errorf("with spare topics: %v", spare)
	}
	if noise.Mean > ShakyBelow || meanOf(noise.Similarity) < ShakyBelow {
		t.Errorf("on noise: %v, with the cosines %v", noise, noise.Similarity)
	}
	rows, together := right.Consensus()
	changes := 0
	for a, i := range rows {
		if a > 0 && i%3 != rows[a-1]%3 {
			changes++
		}
		for b, j := range rows {
			if (together.At(a, b) == 1) != (i%3 == j%3) {
				t.Fatalf("rows %d and %d are together in %v of the refits", i, j, together.At(a, b))
			}
		}
	}
	if len(rows) != 300 || changes != 2 {
		t.Errorf("%d rows, whose group changes %d times", len(rows), changes)
	}
}

func TestEveryKindOfModelHasAStability(t *testing.T) {
	for name, m := range everyKind(t) {
		s := succeed(m.MeasureStability(t.Context(), StabilityOptions{Refits: 3}))
		kept := succeed(succeed(m.WithStability(s)).WithNames("First"))
		loaded := succeed(readBytes(bytesOf(kept)))
		if got := loaded.Stability(); s.Mean < 0.5 || !slices.Equal(got.Topics, s.Topics) || got.Names[0] != "First" || m.Stability() != nil {
			t.Errorf("%s: measured %v, loaded %v", name, s, got)
		}
		_, err := loaded.MeasureStability(t.Context(), StabilityOptions{})
		wantFailure(t, err, "Transform")
		if again := succeed(succeed(loaded.Transform(t.Context(), m.x)).MeasureStability(t.Context(), StabilityOptions{Refits: 3})); !slices.Equal(again.Topics, s.Topics) {
			t.Errorf("%s: %v through Transform, but %v before", name, again, s)
		}
	}
}

func TestStabilityOptionsAreChecked(t *testing.T) {
	m := succeed(Fit(t.Context(), sparseCounts(4, 18, false), Options{Rank: 4}))
	for words, opts := range map[string]StabilityOptions{"1 refits": {Refits: 1}, "101 folds": {Folds: 101}, "room for 3 topics": {}} {
		_, err := m.MeasureStability(t.Context(), opts)
		wantFailure(t, err, words)
	}
	_, err := m.WithStability(&Stability{})
	wantFailure(t, err, "not that of this model")
}
