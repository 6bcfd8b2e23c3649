package nmf

// LogisticOptions hold the settings of the logistic model.
type LogisticOptions struct {
	// Ridge weighs the penalty (|W|^2 + |H|^2)/2. The default is 1.
	Ridge float64 `json:"ridge"`
}
