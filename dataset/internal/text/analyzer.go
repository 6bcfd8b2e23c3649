package text

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	snowball "github.com/blevesearch/snowballstem"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"
)

// Settings say how texts become terms.
type Settings struct {
	Languages   []*Language // the first gives the stemmer
	StopWords   []string    // besides the languages' own
	Vocabulary  []string    // terms whose words are kept whatever the other settings say
	Stem        bool
	NGrams      int // the most words in a term
	MinLength   int // the fewest characters in a word
	KeepNumbers bool
	Tokenizer   func(string) []string // replaces segmentation and folding
}

// maxWordBytes is past any real word: longer ones are encoded data.
const maxWordBytes = 100

// Analyzer applies Settings to single words. It is safe for concurrent use.
//
// A word has a form, which is shown, and a key, which decides what counts as
// the same term: "Straße" has the form "straße" and the key "strasse".
type Analyzer struct {
	Settings
	stop, kept                         map[string]bool // by folded form; by key
	elides, turkish, chinese, japanese bool
}

// NewAnalyzer prepares the stop lists.
func NewAnalyzer(s Settings) *Analyzer {
	a := &Analyzer{Settings: s, stop: map[string]bool{}, kept: map[string]bool{}}
	for _, l := range s.Languages {
		a.elides = a.elides || slices.Contains([]string{"fr", "it", "ca"}, l.Code)
		a.turkish, a.chinese, a.japanese = a.turkish || l.Code == "tr", a.chinese || l.Code == "zh", a.japanese || l.Code == "ja"
		for _, word := range l.stopWords() {
			a.stop[fold(word)] = true
		}
	}
	for _, entry := range s.StopWords {
		a.stop[fold(a.form(entry))] = true
		if first, _ := utf8.DecodeRuneInString(entry); isUnspaced(first) {
			for _, pair := range segment(nil, entry) {
				a.stop[entry[pair.start:pair.end]] = true
			}
		}
	}
	for _, term := range s.Vocabulary {
		keys := a.keys(term)
		for _, key := range keys {
			a.kept[key] = true
		}
		a.NGrams = max(a.NGrams, min(len(keys), MaxNGrams))
	}
	return a
}

// MaxNGrams is the most words that a term may have.
const MaxNGrams = 8

// Key returns what a term, of one word or several, is matched by.
func (a *Analyzer) Key(term string) string { return strings.Join(a.keys(term), " ") }

func (a *Analyzer) keys(term string) []string {
	if a.Tokenizer != nil {
		return []string{term}
	}
	var keys []string
	for _, s := range segment(nil, term) {
		keys = append(keys, a.key(a.form(term[s.start:s.end])))
	}
	return keys
}

// analyze returns the form and key of a word as written, and whether it counts.
func (a *Analyzer) analyze(word string) (form, key string, ok bool) {
	if a.Tokenizer != nil {
		return word, word, word != "" && (a.kept[word] || !a.stop[fold(a.form(word))])
	}
	if len(word) > maxWordBytes {
		return "", "", false
	}
	form = a.form(word)
	key = a.key(form)
	return form, key, form != "" && (a.kept[key] || !a.isNoise(form))
}

func (a *Analyzer) isNoise(form string) bool {
	first, _ := utf8.DecodeRuneInString(form)
	switch script := scriptOf(first); {
	case a.stop[fold(form)]:
		return true
	case script == hiragana:
		return a.japanese // Particles and endings; content is in Han and katakana.
	case script == han:
		return a.chinese && strings.ContainsAny(form, "的了是我你他她它们們这這那吗嗎呢吧也很")
	case !unicode.IsLetter(first) && isNumeral(form):
		return !a.KeepNumbers || !isWordLike(form)
	}
	// One Hangul syllable is a whole word.
	return utf8.RuneCountInString(form) < a.MinLength && !unicode.Is(unicode.Hangul, first)
}

// isNumeral reports whether a word has no letters, or is like 21st or 8pm.
func isNumeral(form string) bool {
	ending := strings.TrimLeftFunc(form, func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.Contains([]string{"", "st", "nd", "rd", "th", "am", "pm"}, ending)
}

// form returns a word in lower case, with one spelling of accents, ligatures
// and apostrophes, and without an elided article or a possessive ending.
func (a *Analyzer) form(word string) string {
	shared := sharedTraits(word)
	if shared&isNormal == 0 {
		word, shared = strings.Map(plainRune, norm.NFKC.String(word)), 0
	}
	if a.turkish {
		word = cases.Lower(language.Turkish).String(word)
	} else if strings.ContainsRune(word, 'Σ') {
		word = cases.Lower(language.Greek).String(word) // for the final sigma
	}
	if shared&isLower == 0 {
		word = strings.ToLower(word)
	}
	word = strings.Trim(word, "_' ")
	if before, after, found := strings.Cut(word, "'"); found {
		switch {
		case a.turkish:
			return before // the suffix of a proper noun
		case after != "s" && a.elides && a.stop[before] || a.elides && len(before) == 1:
			return after
		}
	}
	return strings.TrimSuffix(word, "'s")
}

func plainRune(r rune) rune {
	const zeroWidthNonJoiner = '\u200c' // part of Persian spelling
	switch {
	case r == '’' || r == '‘' || r == 'ʼ':
		return '\''
	case r != zeroWidthNonJoiner && unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return -1 // soft hyphens and the like
	}
	return r
}

func (a *Analyzer) key(form string) string {
	if a.Stem && len(a.Languages) > 0 && a.Languages[0].CanStem() {
		env := snowball.NewEnv(strings.ReplaceAll(form, "ё", "е"))
		a.Languages[0].stem(env)
		form = env.Current()
	}
	return fold(form)
}

var folder = cases.Fold()

// fold applies Unicode case folding to a lower-case word, and drops the marks
// that Russian and Greek writers use only some of the time.
func fold(form string) string {
	if isASCII(form) || sharedTraits(form)&isFolded != 0 {
		return form
	}
	return foldFully(form)
}

func foldFully(form string) string {
	return withoutGreekAccents(strings.ReplaceAll(folder.String(form), "ё", "е"))
}

var greekAccents = strings.NewReplacer("ά", "α", "έ", "ε", "ή", "η", "ί", "ι", "ό", "ο", "ύ", "υ", "ώ", "ω", "ς", "σ")

func withoutGreekAccents(word string) string {
	if first, _ := utf8.DecodeRuneInString(word); first >= 'Ͱ' && first <= 'Ͽ' {
		return greekAccents.Replace(word)
	}
	return word
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Match is an occurrence of a term in a text.
type Match struct {
	Start, End int // bytes of the text
	Term       int // index into the terms that were sought
}

// Find returns the places where the terms would be counted in a text, by rising start.
func (a *Analyzer) Find(text string, terms []string) []Match {
	sought := make(map[string]int, len(terms))
	for j, term := range slices.Backward(terms) {
		sought[a.Key(term)] = j
	}
	var spans []span
	var keys []string
	for _, s := range segment(nil, withoutMarkup(text)) {
		if _, key, ok := a.analyze(text[s.start:s.end]); ok {
			spans, keys = append(spans, s), append(keys, key)
		}
	}
	var matches []Match
	for i := range keys {
		for last := min(i+max(1, a.NGrams), len(keys)) - 1; last >= i; last-- {
			if j, ok := sought[strings.Join(keys[i:last+1], " ")]; ok {
				matches = append(matches, Match{spans[i].start, spans[last].end, j})
			}
		}
	}
	return matches
}
