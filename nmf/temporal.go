package nmf

import "github.com/nmfkit/nmfkit/dataset"

// TemporalOptions hold the settings of the temporal model.
type TemporalOptions struct {
	// Period is the length of a period. The default suits the dates.
	Period dataset.Period `json:"period"`
}
