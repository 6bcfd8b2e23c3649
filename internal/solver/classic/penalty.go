package classic

import (
	"math"

	"github.com/nmfkit/nmfkit/internal/linalg"
)

// Penalty adds, for each topic with weights w and terms h,
//
//	L1W sum(w) |h| + L1H sum(h) |w| + (L2W + L2H) |w|^2 |h|^2 / 2
//
// which no rescaling of w against h can change, or if Absolute
//
//	L1W sum(w) + L1H sum(h) + L2W |w|^2 / 2 + L2H |h|^2 / 2
type Penalty struct {
	L1W, L1H, L2W, L2H float64
	Absolute           bool
}

// RowPenalty adds L1[j] w[j] + Ridge[j] w[j]^2 / 2 to the loss of one row. The zero value adds nothing.
type RowPenalty struct {
	L1    []float64 `json:"l1"`
	Ridge []float64 `json:"ridge"`
}

// Any reports whether any weight is set.
func (p Penalty) Any() bool { return p.L1W+p.L1H+p.L2W+p.L2H > 0 }

// inUnitsOf turns weights without a unit into those for k topics of d.
func (p Penalty) inUnitsOf(d Data, k, threads int) Penalty {
	if p.Absolute || !p.Any() {
		return p
	}
	squares := linalg.SquaredNorm(d.X, threads)
	typicalCell := squares / linalg.SumValues(d.X, threads, func(v float64) float64 { return v })
	curvature := math.Pow(typicalCell, d.Beta-2)
	p.L1W *= curvature * math.Sqrt(squares/float64(k*d.X.Rows))
	p.L1H *= curvature * math.Sqrt(squares/float64(k*d.X.Cols))
	p.L2W *= curvature
	p.L2H *= curvature
	return p
}

// scaled returns the penalty that does the same to scale times the data.
func (p Penalty) scaled(scale, beta float64) Penalty {
	degree := 1.0 // of an L1 term, in the data's unit
	if p.Absolute {
		degree = 0.5
	}
	l1, l2 := math.Pow(scale, beta-degree), math.Pow(scale, beta-2*degree)
	return Penalty{p.L1W * l1, p.L1H * l1, p.L2W * l2, p.L2H * l2, p.Absolute}
}

func (p Penalty) transposed() Penalty { return Penalty{p.L1H, p.L1W, p.L2H, p.L2W, p.Absolute} }

func (p Penalty) value(w, h linalg.Moments) float64 {
	total := 0.0
	for j := range w.Sums {
		u, v := w.Norm(j), h.Norm(j)
		if p.Absolute {
			total += p.L1W*w.Sums[j] + p.L1H*h.Sums[j] + (p.L2W*u*u+p.L2H*v*v)/2
		} else {
			total += p.L1W*w.Sums[j]*v + p.L1H*h.Sums[j]*u + (p.L2W+p.L2H)*u*u*v*v/2
		}
	}
	return total
}

// onRows bounds the penalty from above, with h fixed, by one that treats each
// row of W alone and touches it at the present W. It uses |w| <= (|w|^2/u + u)/2.
func (p Penalty) onRows(w, h linalg.Moments) RowPenalty {
	k := len(w.Sums)
	r := RowPenalty{L1: make([]float64, k), Ridge: make([]float64, k)}
	for j := range k {
		if p.Absolute {
			r.L1[j], r.Ridge[j] = p.L1W, p.L2W
			continue
		}
		v := h.Norm(j)
		r.L1[j], r.Ridge[j] = p.L1W*v, (p.L2W+p.L2H)*v*v
		if u := w.Norm(j); u > 0 {
			r.Ridge[j] += p.L1H * h.Sums[j] / u
		}
	}
	return r
}

// addRidge writes gram plus the ridge to dst.
func (r RowPenalty) addRidge(dst, gram []float64) {
	copy(dst, gram)
	for j, ridge := range r.Ridge {
		dst[j*len(r.Ridge)+j] += ridge
	}
}
