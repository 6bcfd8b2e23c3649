package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nmfkit/nmfkit/dataset/internal/text"
	"github.com/nmfkit/nmfkit/internal/spell"
)

// Tokens say how texts become terms. The zero value suits most corpora.
//
// Words are found by the Unicode rules, and case, ligatures, composed accents
// and curly apostrophes make no difference. Scripts written without spaces, such
// as Chinese and Japanese, give overlapping pairs of characters.
type Tokens struct {
	// Language picks the stop lists and, by the first, the stemmer: codes or
	// English names separated by commas, or "none". Default: detected.
	Language string `json:"language"`
	// StopWords are left out as well as the language's own.
	StopWords []string `json:"stop_words,omitempty"`
	// Vocabulary fixes the terms and their order. They are counted whatever the
	// stop lists and limits say, and no others are. Default: found in the texts.
	Vocabulary []string `json:"vocabulary,omitempty"`
	// Stem counts the forms of a word together, under the commonest of them.
	Stem bool `json:"stem,omitempty"`
	// NGrams is the most words in a term, up to 8. Phrases are formed after stop words are removed. Default 1.
	NGrams int `json:"ngrams"`
	// MinLength is the fewest characters in a word. Default 2.
	MinLength int `json:"min_length"`
	// KeepNumbers keeps words such as 1984, 3.5 and 21st.
	KeepNumbers bool `json:"keep_numbers,omitempty"`
	// Passages cuts each text into rows of about this many words, at the ends of sentences. Default: no cutting.
	Passages int `json:"passages,omitempty"`

	// MinDF is the fewest documents that a term must occur in. Default: 1 below
	// 100 documents, 2 below 500, 3 below 1,000 and otherwise 5; but 1 if that would drop half of all words.
	MinDF int `json:"min_df"`
	// MaxDF is the largest share of documents that a term may occur in. Default:
	// 0.7; but 1 below 20 documents, or if that would drop a tenth of the terms.
	MaxDF float64 `json:"max_df"`
	// MaxTerms keeps only the most frequent terms. Default 100,000; negative for no limit.
	MaxTerms int `json:"max_terms"`

	// Tokenizer replaces word finding, folding and stemming: its tokens are the
	// terms, less any stop words that are asked for. It runs on the caller's goroutine.
	Tokenizer func(text string) []string `json:"-"`
}

const (
	defaultMinLength = 2
	defaultMaxDF     = 0.7
	defaultMaxTerms  = 100_000
)

func (t *Tokens) check() error {
	switch {
	case t.NGrams < 0 || t.NGrams > text.MaxNGrams:
		return fmt.Errorf("terms cannot have %d words: give 1 to %d (--ngrams)", t.NGrams, text.MaxNGrams)
	case t.MinLength < 0 || t.Passages < 0 || t.MinDF < 0:
		return errors.New("--min-length, --passages and --min-df cannot be negative")
	case !(t.MaxDF >= 0 && t.MaxDF <= 1):
		return fmt.Errorf("%v is not a share of the documents: give a number up to 1, such as 0.5 (--max-df)", t.MaxDF)
	case t.Stem && t.Tokenizer != nil:
		return errors.New("a custom tokenizer's terms are used as they are: stem inside it, and leave Stem unset")
	case t.detectsLanguage():
		return nil
	}
	_, err := text.ParseLanguages(t.Language)
	return err
}

func (t *Tokens) detectsLanguage() bool {
	return t.Language == "" || strings.EqualFold(t.Language, "auto")
}

func (t *Tokens) analyzer() (*text.Analyzer, error) {
	if err := t.check(); err != nil {
		return nil, err
	}
	languages, err := text.ParseLanguages(cmp.Or(t.Language, "none"))
	if err != nil {
		return nil, err
	}
	if t.Stem && (languages == nil || !languages[0].CanStem()) {
		return nil, fmt.Errorf("there is no stemmer for the language %q: name another (--language), or leave out --stem", t.Language)
	}
	return text.NewAnalyzer(text.Settings{
		Languages: languages, StopWords: t.StopWords, Vocabulary: t.Vocabulary, Stem: t.Stem,
		NGrams: t.NGrams, MinLength: t.MinLength, KeepNumbers: t.KeepNumbers, Tokenizer: t.Tokenizer,
	}), nil
}

// cutsLike reports whether t and u find the same terms in a text, before pruning.
// Functions cannot be compared, so a custom tokenizer is only like itself.
func (t *Tokens) cutsLike(u *Tokens) bool {
	return t == u || t.Tokenizer == nil && u.Tokenizer == nil &&
		t.Language == u.Language && t.Stem == u.Stem && t.NGrams == u.NGrams && t.MinLength == u.MinLength &&
		t.KeepNumbers == u.KeepNumbers && slices.Equal(t.StopWords, u.StopWords) && slices.Equal(t.Vocabulary, u.Vocabulary)
}

// limits words the pruning that was in force.
func (t *Tokens) limits() (limits []string) {
	if t.MinDF > 1 {
		limits = append(limits, "in at least "+count(t.MinDF, "document"))
	}
	if t.MaxDF > 0 && t.MaxDF < 1 {
		limits = append(limits, fmt.Sprintf("in at most %.4g%% of the documents", 100*t.MaxDF))
	}
	if t.MaxTerms > 0 {
		limits = append(limits, "among the "+spell.Int(t.MaxTerms)+" most frequent")
	}
	return limits
}

func languageNames(languages []*text.Language) string {
	names := make([]string, len(languages))
	for i, l := range languages {
		names[i] = l.Name
	}
	return spell.List(names)
}

// prune returns the terms to keep and those that were too common, and fills in the limits that applied.
func (t *Tokens) prune(found *text.Terms, documents int) (kept, common []int32) {
	if t.MinDF == 0 {
		t.MinDF = defaultMinDF(found, documents)
	}
	chosen := t.MaxDF == 0
	t.MaxDF = cmp.Or(t.MaxDF, defaultMaxDF)
	for id, df := range found.Texts {
		switch {
		case df < t.MinDF:
		case float64(df)/float64(documents) > t.MaxDF:
			common = append(common, int32(id))
		default:
			kept = append(kept, int32(id))
		}
	}
	// In a small corpus, or a small vocabulary, common terms are the topics.
	if chosen && (documents < 20 || 10*len(common) > len(common)+len(kept)) {
		kept, common, t.MaxDF = append(kept, common...), nil, 1
	}
	common = commonest(found, common, len(common))
	if t.MaxTerms = cmp.Or(t.MaxTerms, defaultMaxTerms); t.MaxTerms < 0 || len(kept) <= t.MaxTerms {
		t.MaxTerms = -1
		return kept, common
	}
	return commonest(found, kept, t.MaxTerms), common
}

// commonest returns the n terms that are used most, in that order, and by name among equals. It overwrites ids.
func commonest(found *text.Terms, ids []int32, n int) []int32 {
	type named struct {
		id   int32
		name string
	}
	byUses := func(a, b int32) int { return cmp.Compare(found.Uses[b], found.Uses[a]) }
	sortInParallel(ids, byUses)
	var contenders []named // A phrase's name is made when asked for, so only these get theirs, and once.
	for at, id := range ids {
		if at >= n && byUses(id, ids[n-1]) != 0 {
			break
		}
		contenders = append(contenders, named{id, found.Name(id)})
	}
	sortInParallel(contenders, func(a, b named) int {
		if order := byUses(a.id, b.id); order != 0 {
			return order
		}
		return strings.Compare(a.name, b.name)
	})
	for at, term := range contenders[:n] {
		ids[at] = term.id
	}
	return ids[:n]
}

func defaultMinDF(found *text.Terms, documents int) int {
	least := 5
	switch {
	case documents < 100:
		return 1
	case documents < 500:
		least = 2
	case documents < 1000:
		least = 3
	}
	all, lost := 0, 0
	for id, uses := range found.Uses {
		if !found.IsWord(int32(id)) {
			continue // Most phrases are rare in any corpus.
		}
		if all += uses; found.Texts[id] < least {
			lost += uses
		}
	}
	if 2*lost > all {
		return 1
	}
	return least
}

func allTerms(found *text.Terms) []int32 { return indices(len(found.Texts)) }

func termNames(found *text.Terms, ids []int32) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = found.Name(id)
	}
	return names
}

// sortedTerms returns the names of the kept terms in order, and each found term's place among them, or -1.
func sortedTerms(found *text.Terms, kept []int32) (names []string, places []int32) {
	names, ranks := sortNames(termNames(found, kept), func(name string) string { return name })
	places = slices.Repeat([]int32{-1}, len(found.Texts))
	for i, id := range kept {
		places[id] = ranks[i]
	}
	return names, places
}
