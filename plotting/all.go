package plotting

import (
	"slices"
	"strconv"

	"github.com/nmfkit/nmfkit/nmf"
)

// All returns every figure that applies to a model, each with a Name of its
// own, and one more for each metadata column in by. Pass them to [SaveAll].
func All(m *nmf.Model, by ...string) []*Figure {
	if m == nil || m.Rank() == 0 {
		return []*Figure{failed("figure", errNoModel)}
	}
	figures := []*Figure{
		TopTerms(m, 0), Shares(m), Coherence(m), TopicMap(m), TermHeatmap(m), DocumentHeatmap(m),
		StackedShares(m), Trajectories(m), TrajectoryPanels(m), Drift(m), Membership(m),
		Calibration(m), Predictions(m), Stability(m), Ranks(m.RankComparison()),
	}
	if m.Coverage() == nil { // a model from Transform has no fit of its own
		figures = append(figures, Loss(m))
	}
	if Drift(m).Err() == nil {
		for topic := 1; topic <= m.Rank(); topic++ {
			figures = append(figures, TermsOverTime(m, topic))
		}
	}
	figures = slices.DeleteFunc(figures, func(f *Figure) bool { return f.Err() != nil })
	for i, column := range by {
		f := SharesByGroup(m, column)
		if len(by) > 1 {
			f.Name += "-" + strconv.Itoa(i+1)
		}
		figures = append(figures, f)
	}
	return figures
}
