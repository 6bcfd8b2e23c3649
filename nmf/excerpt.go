package nmf

import (
	"slices"
	"strings"
	"unicode/utf8"

	"gonum.org/v1/gonum/floats"

	"github.com/nmfkit/nmfkit/dataset"
)

// StoredDocuments is how many documents of each topic, and how many outliers,
// keep their excerpts in a saved model. No other text is saved.
const StoredDocuments = 10

const (
	excerptLength = 360     // characters, about 60 words
	excerptLead   = 60      // characters before the first term
	excerptSearch = 1 << 14 // bytes of a text that are searched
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
	return excerptOf(m.labels.Texts[i], terms, m.recipe)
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
		for _, d := range slices.Concat(m.TopDocumentsData(StoredDocuments)...) {
			excerpts[d.Row] = d.Excerpt
		}
		for _, o := range m.Outliers(StoredDocuments) {
			excerpts[o.Row] = o.Excerpt
		}
		return excerpts
	})
}

// excerptOf returns the stretch of text that holds the most of the terms, on one line.
func excerptOf(text string, terms []string, recipe dataset.Recipe) string {
	line := strings.Join(strings.Fields(strings.ToValidUTF8(text[:min(len(text), excerptSearch)], "")), " ")
	// A stretch starts at the beginning, or a little before one of the terms.
	spans := recipe.Find(line, terms)
	start, most := 0, 0
	for first, last := 0, 0; first < len(spans); first++ {
		from := retreat(line, spans[first].Start, excerptLead)
		for end := advance(line, from, excerptLength); last < len(spans) && spans[last].End <= end; {
			last++
		}
		if last-first > most {
			start, most = from, last-first
		}
	}
	end := advance(line, start, excerptLength)
	if end == len(line) {
		start = retreat(line, end, excerptLength)
	}
	// Cut between words, unless there is no space nearby, as in Chinese.
	excerpt := line[start:end]
	if start > 0 {
		if space := strings.IndexByte(excerpt, ' '); space >= 0 && space < excerptLead {
			excerpt = excerpt[space+1:]
		}
		excerpt = "… " + excerpt
	}
	if end < len(line) || len(text) > excerptSearch {
		if space := strings.LastIndexByte(excerpt, ' '); space > len(excerpt)/2 {
			excerpt = excerpt[:space]
		}
		excerpt += " …"
	}
	return excerpt
}

// advance returns the position n characters after at, or the end of s.
func advance(s string, at, n int) int {
	for ; n > 0 && at < len(s); n-- {
		_, size := utf8.DecodeRuneInString(s[at:])
		at += size
	}
	return at
}

// retreat returns the position n characters before at, or 0.
func retreat(s string, at, n int) int {
	for ; n > 0 && at > 0; n-- {
		_, size := utf8.DecodeLastRuneInString(s[:at])
		at -= size
	}
	return at
}
