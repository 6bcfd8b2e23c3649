package linalg

import (
	"math"
	"slices"
)

// Descend makes sweeps of coordinate descent on one problem of a Sweeper, whose
// G is the first len(w) rows of gram, stride apart. b already has l1 taken off.
func Descend[T Float](w, gram []T, stride int, b []T, sweeps int) {
	for range sweeps {
		for j := range w {
			row := gram[j*stride:][:len(w)]
			if row[j] >= negligibleCurvature {
				w[j] = max(0, w[j]+(b[j]-dot(row, w))/row[j])
			}
		}
	}
}

// dot is for vectors too short to repay a call into assembly.
func dot[T Float](x, y []T) T {
	y = y[:len(x)]
	var even, odd T
	for i := 1; i < len(x); i += 2 {
		even, odd = even+x[i-1]*y[i-1], odd+x[i]*y[i]
	}
	if len(x)%2 == 1 {
		even += x[len(x)-1] * y[len(x)-1]
	}
	return even + odd
}

// NNLS solves the problems of Descend exactly, by Lawson and Hanson's active
// set method. The zero value is ready, and keeps its workspace between calls.
type NNLS struct {
	free           []int     // the unknowns that are not held at zero
	lower, optimum []float64 // the Cholesky factor of G on the free unknowns, and the solution on them
	turns          []rotation
	factored       int // how many rows of lower are up to date
}

// Solve improves w, which must be non-negative, until it is optimal.
func (s *NNLS) Solve(w, gram []float64, stride int, b []float64) {
	k := len(w)
	if len(s.optimum) < k {
		s.lower, s.optimum, s.turns = make([]float64, k*k), make([]float64, k), make([]rotation, k)
	}
	s.free, s.factored = s.free[:0], 0
	for j := range w {
		if gram[j*stride+j] < negligibleCurvature {
			w[j] = 0
		} else if w[j] > 0 {
			s.free = append(s.free, j)
		}
	}
	for range 3*k + 3 {
		for blocked := true; blocked; {
			s.solveFree(w, gram, stride, b)
			blocked = s.advance(w)
		}
		best, steepest := -1, 0.0
		for j := range w {
			if row := gram[j*stride:][:k]; w[j] == 0 && row[j] >= negligibleCurvature {
				pull := 0.0
				for _, l := range s.free {
					pull += row[l] * w[l]
				}
				slope := b[j] - pull
				if gain := slope * slope / row[j]; slope > 1e-10*(math.Abs(b[j])+math.Abs(pull)) && gain > steepest {
					best, steepest = j, gain
				}
			}
		}
		if best < 0 {
			return
		}
		s.free = append(s.free, best)
	}
}

// solveFree finds the optimum on the free unknowns. A slight pull towards w
// picks one optimum where topics are linearly dependent.
func (s *NNLS) solveFree(w, gram []float64, stride int, b []float64) {
	const pull = 1e-11
	k, n := len(w), len(s.free)
	for r := s.factored; r < n; r++ {
		from, row := gram[s.free[r]*stride:], s.lower[r*k:][:r+1]
		for c := range r {
			above := s.lower[c*k:][:c+1]
			row[c] = (from[s.free[c]] - dot(row[:c], above)) * above[c]
		}
		diagonal := from[s.free[r]]
		row[r] = 1 / math.Sqrt(max(diagonal-dot(row[:r], row), 0)+pull*diagonal) // stored inverted
	}
	s.factored = n
	x := s.optimum[:n]
	for r, j := range s.free {
		row := s.lower[r*k:][:r+1]
		x[r] = (b[j] + pull*gram[j*stride+j]*w[j] - dot(row[:r], x)) * row[r]
	}
	for r := n - 1; r >= 0; r-- {
		row := s.lower[r*k:][:r+1]
		x[r] *= row[r]
		for c, l := range row[:r] {
			x[c] -= l * x[r]
		}
	}
}

// advance moves w towards the optimum on the free unknowns, and reports whether one of them hit zero first.
func (s *NNLS) advance(w []float64) bool {
	step, blocker := 1.0, -1
	for r, j := range s.free {
		if x := s.optimum[r]; x <= 0 && w[j] <= step*(w[j]-x) {
			blocker, step = r, 0
			if w[j] > 0 {
				step = w[j] / (w[j] - x)
			}
		}
	}
	for r, j := range s.free {
		w[j] = max(0, w[j]+step*(s.optimum[r]-w[j]))
	}
	if blocker < 0 {
		return false
	}
	w[s.free[blocker]] = 0
	s.drop(blocker, len(w))
	return true
}

// drop holds the free unknown at one place to zero. Givens rotations mend the factor, in far less time than making it anew.
func (s *NNLS) drop(at, k int) {
	s.free = slices.Delete(s.free, at, at+1)
	s.factored = len(s.free)
	for r := at; r < len(s.free); r++ {
		row, old := s.lower[r*k:][:r+1], s.lower[(r+1)*k:][:r+2]
		copy(row[:at], old)
		x := old[at]
		for c := at; c < r; c++ {
			turn := s.turns[c]
			row[c], x = turn.cos*old[c+1]+turn.sin*x, turn.cos*x-turn.sin*old[c+1]
		}
		diagonal := 1 / old[r+1]
		row[r] = 1 / math.Sqrt(diagonal*diagonal+x*x)
		s.turns[r] = rotation{diagonal * row[r], x * row[r]}
	}
}

type rotation struct{ cos, sin float64 }
