package classic

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver"
)

func prunedStart[T simd.Float](ctx context.Context, f *Fitter, l *layout[T], start linalg.Start, threads int) (w, h simd.Matrix[T], err error) {
	k := start.Rank
	start.Rank = min(simd.Pad(k+int(Knob["spare"])), f.problem.X.Rows, f.problem.X.Cols)
	if w, h, err = l.Factors(ctx, start, threads); err != nil {
		return w, h, err
	}
	free := *f
	free.problem.Penalty, free.problem.Seeds = Penalty{}, nil
	for steps := int(Knob["pre"]); w.Cols > k; steps = int(Knob["mid"]) {
		w, h, err = iterate(ctx, &free, l, new(solver.Trace), w, h, solver.Control{MaxIter: steps, Threads: threads}, func([]float64) bool { return false })
		toW, toH := mergers(linalg.MomentsOf(w, threads), linalg.MomentsOf(h, threads), k+int(float64(w.Cols-k)*Knob["frac"]))
		w, h = linalg.Convert[T](linalg.Rotate(w, toW, threads), 1, threads), linalg.Convert[T](linalg.Rotate(h, toH, threads), 1, threads)
	}
	return w, h, err
}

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

func mergers(wMoments, hMoments linalg.Moments, k int) (toW, toH *mat.Dense) {
	w, h := newBlend(wMoments), newBlend(hMoments)
	live := make([]int, len(wMoments.Sums))
	for j := range live {
		live[j] = j
	}
	// m = G_H G_W on the two topics. Its eigenvalues are the squared singular values of their sum.
	product := func(i, j int) (a, b, c, d float64) {
		wi, wj, wx := w.gram.At(i, i), w.gram.At(j, j), w.gram.At(i, j)
		hi, hj, hx := h.gram.At(i, i), h.gram.At(j, j), h.gram.At(i, j)
		return hi*wi + hx*wx, hi*wx + hx*wj, hx*wi + hj*wx, hx*wx + hj*wj
	}
	for len(live) > k {
		i, j, least := 0, 0, math.Inf(1)
		for at, second := range live {
			for _, first := range live[:at] {
				a, b, c, d := product(first, second)
				if lost := (a+d)/2 - math.Sqrt((a-d)*(a-d)/4+b*c); lost < least {
					i, j, least = first, second, lost
				}
			}
		}
		a, b, c, d := product(i, j)
		larger := a + d - least
		x, y := b+larger-d, larger-a+c // an eigenvector, in a form that is zero only if both topics are
		x, y = max(x, 0), max(y, 0)
		if x+y == 0 {
			x = 1
		}
		x, y = x/(x+y), y/(x+y)
		wi, wj, wx := w.gram.At(i, i), w.gram.At(j, j), w.gram.At(i, j)
		w.combine(i, j, x, y)
		if length := w.gram.At(i, i); length > 0 {
			h.combine(i, j, (x*wi+y*wx)/length, (x*wx+y*wj)/length)
		}
		live = slices.DeleteFunc(live, func(t int) bool { return t == j })
	}
	return w.columns(live), h.columns(live)
}
