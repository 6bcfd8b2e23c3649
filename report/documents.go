package report

import (
	"slices"
	"strings"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/nmf"
)

// How many rows stand for a topic, with excerpts and without.
const quotedDocuments, listedRows = 3, 10

type document struct {
	ID, About, Measure string
	Excerpt            []piece
}

func (s *study) documentsShown() int {
	switch s.labels.Kind {
	case dataset.Texts:
		return quotedDocuments
	case dataset.Network: // its rows are the nodes over again
		return 0
	default:
		return listedRows
	}
}

// rankDocuments passes over copies of a text, such as retweets and form letters.
func (s *study) rankDocuments() [][]nmf.Document {
	if s.labels.Kind != dataset.Texts {
		return s.TopDocumentsData(s.documentsShown())
	}
	ranked := s.TopDocumentsData(nmf.StoredDocuments)
	for t, documents := range ranked {
		quoted := map[string]bool{}
		documents = slices.DeleteFunc(documents, func(d nmf.Document) bool {
			isCopy := quoted[d.Excerpt]
			quoted[d.Excerpt] = d.Excerpt != ""
			return isCopy
		})
		ranked[t] = documents[:min(len(documents), s.documentsShown())]
	}
	return ranked
}

// topDocuments lists the rows that best stand for topic t, from 0.
func (s *study) topDocuments(t int) []document {
	var (
		terms     []string
		documents []document
	)
	for _, term := range s.terms[lastStop][t] {
		terms = append(terms, term.Name)
	}
	for _, d := range s.documents[t] {
		out := s.document(d.Row, spell.Percent(d.Share)+" this "+s.Topic)
		if s.Rank() == 1 {
			out.Measure = "weight " + spell.Number(d.Weight, 2)
		}
		if d.Excerpt != "" {
			excerpt := strings.ReplaceAll(d.Excerpt, " …", "\u00a0…") // never alone on a line
			out.Excerpt = highlighted(s.Recipe(), excerpt, slices.Concat(terms, s.periodTerms(t, d.Row)))
		}
		documents = append(documents, out)
	}
	return documents
}

// document describes a row by its id, its time and the first of its short metadata.
func (s *study) document(row int, measure string) document {
	const mostFacts, longestFact, longestID = 3, 40, 80
	one := s.labels.Rows([]int{row})
	facts := one.TimeNames()
	for _, column := range one.Metadata {
		if value := strings.TrimSpace(column.Values[0]); value != "" && len(facts) < mostFacts && spell.Clip(value, longestFact) == value {
			facts = append(facts, value)
		}
	}
	return document{ID: spell.Clip(one.IDs[0], longestID), About: strings.Join(facts, " · "), Measure: measure}
}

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
