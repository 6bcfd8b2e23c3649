package report

import "github.com/nmfkit/nmfkit/dataset"

// A piece is a stretch of an excerpt.
type piece struct {
	Text   string
	Marked bool
}

// highlighted marks the places where the terms were counted, other forms of a stemmed word included.
func highlighted(recipe dataset.Recipe, excerpt string, terms []string) []piece {
	if recipe.Tokens == nil { // the texts came with a ready-made matrix
		recipe.Tokens = &dataset.Tokens{Language: "none"}
	}
	var pieces []piece
	start, end := 0, 0 // of the last mark
	for _, span := range recipe.Find(excerpt, terms) {
		if span.Start > end || len(pieces) == 0 {
			pieces, start = append(pieces, piece{Text: excerpt[end:span.Start]}, piece{Marked: true}), span.Start
		}
		end = max(end, span.End)
		pieces[len(pieces)-1].Text = excerpt[start:end]
	}
	if end < len(excerpt) {
		pieces = append(pieces, piece{Text: excerpt[end:]})
	}
	return pieces
}
