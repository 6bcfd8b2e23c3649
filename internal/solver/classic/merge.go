package classic

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
)

// blend tracks combinations of a factor's columns, and their Gram matrix.
type blend struct{ mix, gram *mat.Dense }

func newBlend(m linalg.Moments) blend {
	n := len(m.Sums)
	b := blend{mat.NewDense(n, n, nil), mat.NewDense(n, n, m.Gram)}
	for j := range n {
		b.mix.Set(j, j, 1)
	}
	return b
}

// combine replaces column i with x times itself plus y times column j.
func (b blend) combine(i, j int, x, y float64) {
	for _, m := range []*mat.Dense{b.mix, b.gram} {
		for r := range m.RawMatrix().Rows {
			m.Set(r, i, x*m.At(r, i)+y*m.At(r, j))
		}
	}
	floats.Scale(x, b.gram.RawRowView(i))
	floats.AddScaled(b.gram.RawRowView(i), y, b.gram.RawRowView(j))
}

func (b blend) columns(keep []int) *mat.Dense {
	out := mat.NewDense(b.mix.RawMatrix().Rows, len(keep), nil)
	for at, j := range keep {
		out.SetCol(at, mat.Col(nil, j, b.mix))
	}
	return out
}

// twoTopics is the product of H's and W's Gram matrices on two topics, [a b; c d].
// Its eigenvalues are the squared singular values of the two topics' sum.
type twoTopics struct{ a, b, c, d float64 }

func newTwoTopics(w, h blend, i, j int) twoTopics {
	wi, wj, wx := w.gram.At(i, i), w.gram.At(j, j), w.gram.At(i, j)
	hi, hj, hx := h.gram.At(i, i), h.gram.At(j, j), h.gram.At(i, j)
	return twoTopics{hi*wi + hx*wx, hi*wx + hx*wj, hx*wi + hj*wx, hx*wx + hj*wj}
}

// lost returns the squared error of the best single topic in place of the two.
func (t twoTopics) lost() float64 { return (t.a+t.d)/2 - math.Sqrt((t.a-t.d)*(t.a-t.d)/4+t.b*t.c) }

// shares returns how much of each topic's weights that single topic takes.
func (t twoTopics) shares() (x, y float64) {
	larger := t.a + t.d - t.lost()
	// The sum of the eigenvector's two textbook forms, either of which alone can vanish.
	x, y = max(0, t.b+larger-t.d), max(0, larger-t.a+t.c)
	if x+y == 0 {
		return 1, 0
	}
	return x / (x + y), y / (x + y)
}

// mergers returns the matrices that turn W and H' into factors of k topics. It
// merges, again and again, the pair that one topic stands in for best. For two
// unrelated topics that means dropping the smaller.
func mergers(wMoments, hMoments linalg.Moments, k int) (toW, toH *mat.Dense) {
	w, h := newBlend(wMoments), newBlend(hMoments)
	live := make([]int, len(wMoments.Sums))
	for j := range live {
		live[j] = j
	}
	for len(live) > k {
		i, j, least := live[0], live[1], math.Inf(1)
		for at, second := range live {
			for _, first := range live[:at] {
				if lost := newTwoTopics(w, h, first, second).lost(); lost < least {
					i, j, least = first, second, lost
				}
			}
		}
		x, y := newTwoTopics(w, h, i, j).shares()
		onI, onJ := x*w.gram.At(i, i)+y*w.gram.At(i, j), x*w.gram.At(i, j)+y*w.gram.At(j, j)
		w.combine(i, j, x, y)
		if squaredLength := w.gram.At(i, i); squaredLength > 0 {
			h.combine(i, j, onI/squaredLength, onJ/squaredLength)
		}
		live = slices.DeleteFunc(live, func(topic int) bool { return topic == j })
	}
	return w.columns(live), h.columns(live)
}
