package report

// A piece is a stretch of an excerpt.
type piece struct {
	Text   string
	Marked bool
}

func highlighted(excerpt string, terms []string) []piece { return []piece{{Text: excerpt}} }
