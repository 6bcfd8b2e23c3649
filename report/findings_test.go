package report

import (
	"testing"

	"github.com/nmfkit/nmfkit/nmf"
)

func TestAPeakDoesNotContradictItsTrend(t *testing.T) {
	s := study{periods: &nmf.Breakdown{Names: make([]string, 10)}}
	for shape, want := range map[nmf.Shape][2]bool{nmf.Steady: {}, nmf.Rising: {false, true}, nmf.Falling: {true, false}, nmf.Peaked: {true, true}} {
		if got := [2]bool{s.peakSuits(nmf.Trend{Shape: shape, Peak: 2}), s.peakSuits(nmf.Trend{Shape: shape, Peak: 8})}; got != want {
			t.Errorf("%v: an early and a late peak are named %v, want %v", shape, got, want)
		}
	}
}
