// Package solver holds the iteration driver that every model shares. The
// solvers themselves are in the packages below it.
package solver

import (
	"context"
	"errors"
	"math"

	"github.com/nmfkit/nmfkit/internal/simd"
)

// ErrDiverged reports an objective that is no longer a finite number.
var ErrDiverged = errors.New("the objective is no longer finite")

// Rule says, from the objective after each iteration so far, whether a fit has converged.
type Rule func(objective []float64) bool

// exactFit is the share of the baseline below which a loss counts as nothing.
const exactFit = 1e-6

// Stalled is the usual Rule: the mean gain of the last window iterations is at
// most tol times the smaller of the objective and its distance below baseline,
// the objective of a model without topics. The distance matters because a good
// fit of TF-IDF removes only a twentieth of the loss. A negative tol never stops.
func Stalled(tol, baseline float64, window int) Rule {
	return func(objective []float64) bool {
		last := len(objective) - 1
		if tol < 0 || last < window {
			return false
		}
		now := objective[last]
		gain := (objective[last-window] - now) / float64(window)
		return math.Abs(gain) <= tol*min(max(now, exactFit*baseline), math.Abs(baseline-now))
	}
}

// Control is what a caller decides about a run.
type Control struct {
	MaxIter int
	Tol     float64 // for the solver's Rule
	Threads int
	// Progress, if set, is called after each iteration on the caller's goroutine.
	Progress func(iteration int, objective float64)
	// Starting, if set, is called likewise after each step of a start that takes several.
	Starting func(step, steps int)
}

// Trace records a run. A solver that works in stages runs the same Trace again.
type Trace struct {
	Objective []float64   // after each iteration
	Parts     [][]float64 // the terms that add up to each Objective
	Converged bool
}

// Run calls step until converged holds or the trace has MaxIter entries. step
// makes one iteration and returns the parts of the objective, in the data's
// units, of the factors it now holds; the trace keeps that slice.
func (t *Trace) Run(ctx context.Context, c Control, converged Rule, step func() []float64) error {
	first := len(t.Objective)
	for t.Converged = false; !t.Converged && len(t.Objective) < c.MaxIter; {
		if err := ctx.Err(); err != nil {
			return err
		}
		parts := step()
		objective := simd.Sum(parts)
		if math.IsNaN(objective) || math.IsInf(objective, 0) {
			return ErrDiverged
		}
		t.Objective, t.Parts = append(t.Objective, objective), append(t.Parts, parts)
		if c.Progress != nil {
			c.Progress(len(t.Objective), objective)
		}
		t.Converged = converged(t.Objective[first:])
	}
	return ctx.Err()
}

// Amend replaces the last entry, after a closing step has refined the factors
// or recomputed their objective in double precision.
func (t *Trace) Amend(parts []float64) {
	last := len(t.Objective) - 1
	t.Objective[last], t.Parts[last] = simd.Sum(parts), parts
}

// Last returns the final objective.
func (t *Trace) Last() float64 { return t.Objective[len(t.Objective)-1] }
