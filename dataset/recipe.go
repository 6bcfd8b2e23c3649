package dataset

import "slices"

// Recipe records how the cells of a matrix were made: all that is needed,
// besides the terms, to treat new input alike. It is plain data and survives a
// JSON round trip.
type Recipe struct {
	// Steps lists the weightings in the order they were applied. There is usually one at most.
	Steps []Step `json:"steps,omitempty"`
}

// Weighting returns the last weighting applied, or Unweighted.
func (r Recipe) Weighting() Weighting {
	if len(r.Steps) == 0 {
		return Unweighted
	}
	return r.Steps[len(r.Steps)-1].Weighting
}

func (r Recipe) isChangedBy(w Weighting) bool { return w != Unweighted && w != r.Weighting() }

func (r Recipe) then(step Step) Recipe {
	r.Steps = append(slices.Clip(r.Steps), step)
	return r
}
