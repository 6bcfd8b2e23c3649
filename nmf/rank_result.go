package nmf

import (
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/nmfkit/nmfkit/internal/display"
	"github.com/nmfkit/nmfkit/internal/enum"
	"github.com/nmfkit/nmfkit/internal/frame"
)

// RankComparison is the result of CompareRanks. It is plain data and survives a JSON round trip.
type RankComparison struct {
	// Scores has an entry for each rank compared, the smallest first.
	Scores []RankScore `json:"scores"`
	// Baseline is the held-out loss of the best model that knows only how heavy each row and column is.
	Baseline float64 `json:"baseline"`
	// Verdict says how much weight Recommended can bear.
	Verdict Verdict `json:"verdict"`
	// Recommended is the rank to use. Under NoClearRank it is a working choice.
	// Under NoStructure it is 1, or 0 if rank 1 was not among those compared.
	Recommended int `json:"recommended"`
	// Reason gives the verdict and its evidence, and Method how they were reached, in sentences.
	Reason string `json:"reason"`
	Method string `json:"method"`
	// Notes list the ranks and rows that were left out.
	Notes []string `json:"notes,omitempty"`
}

// RankScore holds the scores of one rank.
type RankScore struct {
	K int `json:"k"`
	// HeldOut is the model's loss, per row, on cells that neither the topics nor the row's weights were fitted to.
	HeldOut float64 `json:"heldout_loss"`
	// Spread is the standard error of the step in HeldOut from the rank before, or from the baseline for the first.
	Spread float64 `json:"heldout_spread"`
	// Gain is the share of the baseline's loss that the topics remove.
	Gain float64 `json:"gain"`
	// Stability is the mean of TopicStability. These and Cophenetic are described under [Stability].
	Stability      float64   `json:"stability"`
	TopicStability []float64 `json:"topic_stability"`
	Cophenetic     float64   `json:"cophenetic"`
	// Coherence is the topics' mean NPMI. It and the other two are described under [Quality].
	Coherence   float64 `json:"coherence"`
	Exclusivity float64 `json:"exclusivity"`
	Diversity   float64 `json:"diversity"`
}

// Verdict is what a comparison of ranks found.
type Verdict int

// The values of Verdict, each with its spelling in files.
const (
	NoClearRank Verdict = iota // "no_clear_rank": topics help, but no one number of them stands out
	ClearRank                  // "clear_rank": held-out loss falls up to one rank, and then stops
	NoStructure                // "no_structure": no rank predicts better than row and column totals do
)

var verdictNames = enum.Names[Verdict]{"no_clear_rank", "clear_rank", "no_structure"}

func (v Verdict) String() string { return verdictNames.String(v) }

// MarshalText spells the value.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads a spelling.
func (v *Verdict) UnmarshalText(text []byte) error { return verdictNames.Parse(v, text) }

// Table returns a row per rank, with the columns k, heldout_loss,
// heldout_spread, gain, stability, shaky (the number of topics under
// ShakyBelow), cophenetic, coherence, exclusivity, diversity and recommended.
func (c *RankComparison) Table() dataframe.DataFrame {
	recommended := make([]bool, len(c.Scores))
	for r, s := range c.Scores {
		recommended[r] = s.K == c.Recommended
	}
	return dataframe.New(
		frame.Of("k", c.Scores, func(s RankScore) int { return s.K }),
		frame.Of("heldout_loss", c.Scores, func(s RankScore) float64 { return s.HeldOut }),
		frame.Of("heldout_spread", c.Scores, func(s RankScore) float64 { return s.Spread }),
		frame.Of("gain", c.Scores, func(s RankScore) float64 { return s.Gain }),
		frame.Of("stability", c.Scores, func(s RankScore) float64 { return s.Stability }),
		frame.Of("shaky", c.Scores, func(s RankScore) int { return countShaky(s.TopicStability) }),
		frame.Of("cophenetic", c.Scores, func(s RankScore) float64 { return s.Cophenetic }),
		frame.Of("coherence", c.Scores, func(s RankScore) float64 { return s.Coherence }),
		frame.Of("exclusivity", c.Scores, func(s RankScore) float64 { return s.Exclusivity }),
		frame.Of("diversity", c.Scores, func(s RankScore) float64 { return s.Diversity }),
		series.New(recommended, series.Bool, "recommended"),
	)
}

// isWhole reports whether the ranks rise, each has its topics' scores, and the recommended one is among them.
func (c *RankComparison) isWhole() bool {
	found, previous := c.Recommended == 0, 0
	for _, s := range c.Scores {
		if s.K <= previous || len(s.TopicStability) != s.K {
			return false
		}
		found, previous = found || s.K == c.Recommended, s.K
	}
	return found && previous > 0
}

// String returns Reason.
func (c *RankComparison) String() string { return c.Reason }

// SimpleRender shows the table and the recommendation in a notebook.
func (c *RankComparison) SimpleRender() map[string]any {
	return display.Summary{Title: "Ranks compared", Table: c.Table(), Notes: slices.Concat([]string{c.Reason}, c.Notes)}.Render()
}
