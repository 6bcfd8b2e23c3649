package text

import (
	"embed"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	snowball "github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/irish"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/turkish"
	"golang.org/x/text/unicode/norm"
)

// Language is a stop list, and perhaps a stemmer.
type Language struct {
	Code, Name string
	stem       func(*snowball.Env) bool
}

// languages are in the order that settles a tie in detection.
var languages = []*Language{
	{"en", "English", english.Stem}, {"es", "Spanish", spanish.Stem}, {"fr", "French", french.Stem},
	{"de", "German", german.Stem}, {"pt", "Portuguese", portuguese.Stem}, {"it", "Italian", italian.Stem},
	{"ru", "Russian", russian.Stem}, {"nl", "Dutch", dutch.Stem}, {"pl", "Polish", nil},
	{"sv", "Swedish", swedish.Stem}, {"da", "Danish", danish.Stem}, {"no", "Norwegian", norwegian.Stem},
	{"fi", "Finnish", finnish.Stem}, {"cs", "Czech", nil}, {"hu", "Hungarian", hungarian.Stem},
	{"ro", "Romanian", romanian.Stem}, {"el", "Greek", nil}, {"uk", "Ukrainian", nil},
	{"bg", "Bulgarian", nil}, {"hr", "Croatian", nil}, {"tr", "Turkish", turkish.Stem},
	{"ca", "Catalan", nil}, {"gl", "Galician", nil}, {"eu", "Basque", nil}, {"ga", "Irish", irish.Stem},
	{"ar", "Arabic", arabic.Stem}, {"hi", "Hindi", nil}, {"id", "Indonesian", nil},
	{"zh", "Chinese", nil}, {"ja", "Japanese", nil},
}

// CanStem reports whether l has a stemmer.
func (l *Language) CanStem() bool { return l.stem != nil }

// ParseLanguages reads codes or English names, separated by commas. "none" gives no language.
func ParseLanguages(list string) ([]*Language, error) {
	var found []*Language
	for name := range strings.SplitSeq(strings.ToLower(list), ",") {
		if name = strings.TrimSpace(name); name == "none" {
			continue
		}
		code, _, _ := strings.Cut(strings.ReplaceAll(name, "_", "-"), "-") // as in pt-BR
		i := slices.IndexFunc(languages, func(l *Language) bool { return l.Code == code || strings.EqualFold(l.Name, name) })
		if i < 0 {
			return nil, fmt.Errorf("there is no stop list for %q: use none with a list of your own (--stop-words), or one of %s (--language)", name, Codes(languages))
		}
		found = append(found, languages[i])
	}
	return found, nil
}

// Codes is the inverse of ParseLanguages.
func Codes(list []*Language) string {
	if len(list) == 0 {
		return "none"
	}
	codes := make([]string, len(list))
	for i, l := range list {
		codes[i] = l.Code
	}
	return strings.Join(codes, ",")
}

//go:embed stoplists/*.txt stoplists/more/*.txt
var stopLists embed.FS

func (l *Language) stopWords() []string {
	// A language may lack either file.
	base, _ := stopLists.ReadFile("stoplists/" + l.Code + ".txt")
	more, _ := stopLists.ReadFile("stoplists/more/" + l.Code + ".txt")
	return strings.Fields(string(base) + " " + string(more))
}

// stopWordOwners maps each stop word to a bit for every language that lists it.
var stopWordOwners = sync.OnceValue(func() map[string]uint32 {
	owners := make(map[string]uint32, 8000)
	for i, l := range languages {
		for _, word := range l.stopWords() {
			owners[word] |= 1 << i
		}
	}
	return owners
})

// What detection reads, and what it takes as proof.
const (
	detectTexts    = 200
	detectBytes    = 500
	leastStopShare = 0.12 // of the words
	leastTextShare = 0.05 // of the texts, for a second language
)

// Detect returns the languages of some texts, the main one first, judged by
// their stop words. It returns nil if none stands out.
func Detect(texts []string) []*Language {
	step := (len(texts) + detectTexts - 1) / detectTexts
	var all tally
	var each []*tally
	seen := map[string]bool{}
	for i := 0; i < len(texts); i += step {
		t := new(tally)
		sample := strings.ToLower(norm.NFC.String(texts[i][:min(len(texts[i]), detectBytes)]))
		for word := range strings.FieldsFuncSeq(sample, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }) {
			t.add(word, seen)
		}
		all.merge(t)
		each = append(each, t)
	}
	main := all.best()
	// English keywords such as "war" and "die" are stop words elsewhere, so it takes several distinct ones.
	if main < 0 || main > 0 && all.distinct[main] < min(3+all.words/50, 6) {
		return nil
	}
	// A second language must clearly beat the main one in some texts, or close relatives would qualify.
	votes := make([]int, len(languages))
	for _, t := range each {
		if best := t.best(); best >= 0 && t.hits[best] >= 4 && t.hits[best] > 2*t.hits[main] {
			votes[best]++
		}
	}
	found := []*Language{languages[main]}
	for i, n := range votes {
		if float64(n) >= leastTextShare*float64(len(each)) {
			found = append(found, languages[i])
		}
	}
	return found
}

type tally struct {
	words          int
	hits, distinct [32]int
}

func (t *tally) add(word string, seen map[string]bool) {
	first, _ := utf8.DecodeRuneInString(word)
	if isUnspaced(first) {
		t.addUnspaced(word)
		return
	}
	t.words++
	owners := stopWordOwners()[withoutGreekAccents(word)]
	if len(word) == 1 || owners == 0 {
		return // Single ASCII letters are initials and variables as often as words.
	}
	for ; owners != 0; owners &= owners - 1 {
		i := bits.TrailingZeros32(owners)
		if t.hits[i]++; !seen[word] {
			t.distinct[i]++
		}
	}
	seen[word] = true
}

// addUnspaced judges by script. Japanese mixes Han with kana, so its kana count triple.
func (t *tally) addUnspaced(run string) {
	chinese, japanese := len(languages)-2, len(languages)-1
	for _, r := range run {
		t.words++
		switch {
		case unicode.Is(unicode.Han, r):
			t.hits[chinese]++
			t.distinct[chinese]++
		case unicode.In(r, unicode.Hiragana, unicode.Katakana):
			t.hits[japanese] += 3
			t.distinct[japanese]++
		}
	}
}

func (t *tally) merge(other *tally) {
	t.words += other.words
	for i := range t.hits {
		t.hits[i] += other.hits[i]
		t.distinct[i] += other.distinct[i]
	}
}

func (t *tally) best() int {
	most := slices.Max(t.hits[:])
	if most == 0 || float64(most) < leastStopShare*float64(t.words) {
		return -1
	}
	return slices.Index(t.hits[:], most)
}
