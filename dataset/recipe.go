package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nmfkit/nmfkit/dataset/internal/text"
	"github.com/nmfkit/nmfkit/internal/spell"
)

// Recipe records how the cells of a matrix were made: all that is needed,
// besides the terms, to treat new input alike. It is plain data and survives a
// JSON round trip.
type Recipe struct {
	// Tokens holds the settings by which texts were counted, with every default filled in. It is nil for other input.
	Tokens *Tokens `json:"tokens,omitempty"`
	// CustomTokenizer says that Tokens.Tokenizer was set. JSON cannot hold a
	// function, so set it again in a recipe that was loaded.
	CustomTokenizer bool `json:"custom_tokenizer,omitempty"`
	// Undirected says that a network's edges were counted in both directions.
	Undirected bool `json:"undirected,omitempty"`
	// Steps lists the weightings in the order they were applied. There is usually one at most.
	Steps []Step `json:"steps,omitempty"`
}

// Weighting returns the last weighting applied, or Unweighted.
func (r Recipe) Weighting() Weighting {
	if len(r.Steps) == 0 {
		return Unweighted
	}
	return r.Steps[len(r.Steps)-1].Weighting
}

func (r Recipe) isChangedBy(w Weighting) bool { return w != Unweighted && w != r.Weighting() }

func (r Recipe) then(step Step) Recipe {
	r.Steps = append(slices.Clip(r.Steps), step)
	return r
}

// analyzer returns the text settings ready for use. r must have Tokens.
func (r Recipe) analyzer() (*text.Analyzer, error) {
	if r.CustomTokenizer && r.Tokens.Tokenizer == nil {
		return nil, errors.New("the model's texts were cut by a custom tokenizer, which a file cannot hold: set Tokens.Tokenizer in its recipe, or pass term counts")
	}
	return r.Tokens.analyzer()
}

// Span is an occurrence of a term in a text.
type Span struct {
	Start, End int // bytes of the text
	Term       int // index into the terms that were sought
}

// Find returns the places in a text where the terms would be counted, by rising
// start and then longest first. Phrases, and character pairs in Chinese and
// Japanese, can overlap. It returns nil if r did not come from texts.
func (r Recipe) Find(document string, terms []string) []Span {
	if r.Tokens == nil {
		return nil
	}
	tokens := *r.Tokens
	tokens.Tokenizer = nil // It gives no positions, so the usual words stand in.
	analyzer, err := tokens.analyzer()
	if err != nil {
		return nil
	}
	var spans []Span
	for _, match := range analyzer.Find(document, terms) {
		spans = append(spans, Span(match))
	}
	return spans
}

// Describe says how texts were turned into terms, in sentences fit for the methods
// section of a paper. It returns "" if r did not come from texts.
func (r Recipe) Describe() string {
	t := r.Tokens
	if t == nil {
		return ""
	}
	steps := []string{"split into words by the Unicode rules", "case-folded"}
	if r.CustomTokenizer {
		steps = []string{"split into words by a custom tokenizer"}
	}
	if t.Passages > 0 {
		steps = slices.Insert(steps, 0, fmt.Sprintf("cut into passages of about %d words", t.Passages))
	}
	if t.Stem {
		steps = append(steps, "stemmed with Snowball")
	}
	sentences := []string{"Texts were " + spell.List(steps) + "."}
	if len(t.Vocabulary) > 0 {
		return sentences[0] + " A fixed vocabulary of " + count(len(t.Vocabulary), "term") + " was counted."
	}
	if removed := r.removedWords(); removed != nil {
		sentences = append(sentences, spell.Capital(spell.List(removed))+" were removed.")
	}
	if t.NGrams > 1 {
		sentences = append(sentences, fmt.Sprintf("Phrases of up to %d words counted as terms.", t.NGrams))
	}
	if limits := t.limits(); limits != nil {
		sentences = append(sentences, "Terms were kept if "+spell.List(limits)+".")
	}
	return strings.Join(sentences, " ")
}

func (r Recipe) removedWords() (removed []string) {
	t := r.Tokens
	if languages, _ := text.ParseLanguages(t.Language); languages != nil {
		removed = append(removed, languageNames(languages)+" stop words")
	}
	if len(t.StopWords) > 0 {
		removed = append(removed, fmt.Sprintf("the stop words of a custom list (%d)", len(t.StopWords)))
	}
	if !r.CustomTokenizer && !t.KeepNumbers {
		removed = append(removed, "numbers")
	}
	if !r.CustomTokenizer && t.MinLength > 1 {
		removed = append(removed, fmt.Sprintf("words shorter than %d characters", t.MinLength))
	}
	return removed
}
