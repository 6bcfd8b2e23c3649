package nmf

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gonum.org/v1/gonum/floats"
)

// StoredDocuments is how many documents of each topic, and how many outliers,
// keep their excerpts in a saved model. No other text is saved.
const StoredDocuments = 10

const (
	excerptLength = 360     // characters, about 60 words
	excerptTail   = 6       // words
	excerptSearch = 1 << 16 // bytes of a text that are searched
)

// WithoutExcerpts returns a model that shows and saves no part of any text.
// Ids, terms, times and metadata remain.
func (m *Model) WithoutExcerpts() *Model {
	out := *m
	out.labels.Texts, out.noExcerpts = nil, true
	return &out
}

func (m *Model) hasExcerpts() bool { return m.labels.Texts != nil || len(m.storedExcerpts()) > 0 }

// excerpt returns the part of row i's text that best shows its main topic.
func (m *Model) excerpt(i int) string {
	if m.labels.Texts == nil {
		return m.storedExcerpts()[i]
	}
	var terms []string
	for _, j := range m.leadingColumns()[floats.MaxIdx(m.w.RawRowView(i))] {
		terms = append(terms, m.labels.Terms[j])
	}
	return excerptOf(m.labels.Texts[i], terms)
}

// storedExcerpts returns, by row, the excerpts that a saved model holds.
func (m *Model) storedExcerpts() map[int]string {
	if m.noExcerpts {
		return nil
	}
	return m.memo.excerpts.get(func() map[int]string {
		if m.labels.Texts == nil {
			return nil
		}
		excerpts := map[int]string{}
		for _, d := range slices.Concat(m.RankDocuments(StoredDocuments)...) {
			excerpts[d.Row] = d.Excerpt
		}
		for _, o := range m.Outliers(StoredDocuments) {
			excerpts[o.Row] = o.Excerpt
		}
		return excerpts
	})
}

// excerptOf returns the stretch of text that holds the most of the terms, on one line.
func excerptOf(text string, terms []string) string {
	words := strings.Fields(strings.ToValidUTF8(text[:min(len(text), excerptSearch)], ""))
	// Word w starts at character starts[w], and hits[w] of the words before it are terms.
	starts, hits := make([]int, len(words)+1), make([]int, len(words)+1)
	for w, word := range words {
		starts[w+1], hits[w+1] = starts[w]+utf8.RuneCountInString(word)+1, hits[w]
		bare := strings.TrimFunc(word, unicode.IsPunct)
		if slices.ContainsFunc(terms, func(term string) bool { return strings.EqualFold(term, bare) }) {
			hits[w+1]++
		}
	}
	first, last, most := 0, 0, -1
	for lo, hi := 0, 0; hi < len(words); lo++ {
		for hi < len(words) && (hi <= lo || starts[hi+1]-starts[lo] <= excerptLength+1) {
			hi++
		}
		// Leaving the last words uncounted gives the terms some text to follow them.
		if found := hits[max(lo, hi-excerptTail)] - hits[lo]; found > most {
			first, last, most = lo, hi, found
		}
	}
	excerpt := strings.Join(words[first:last], " ")
	cut := last < len(words) || len(text) > excerptSearch
	if starts[last]-starts[first] > excerptLength+1 { // One long word, as in a script without spaces.
		excerpt, cut = string([]rune(excerpt)[:excerptLength]), true
	}
	if first > 0 {
		excerpt = "… " + excerpt
	}
	if cut {
		excerpt += " …"
	}
	return excerpt
}
