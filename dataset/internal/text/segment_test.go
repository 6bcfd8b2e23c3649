package text

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
)

var awkwardTexts = []string{
	"Don't split e.g. 1,000.5 or a:b or x_1; but a.1, 1:2 and \"quoted\" words--yes. 'Tis it' ",
	"incomprehensibilities sixteencharacters fifteencharacte@ abcdefgh[ ABCDEFGHZ` z{ and some padding",
	"naïve cafe\u0301 a\u00adb l’été a.é 1,٣ x \u0301y (\u200dℹ) a\r\n\u0301b #\ufe0f\u20e3 ,\uff9e and some padding",
	"«Ёлка», — сказал… д’Артаньян·и 1’000 т.е. «\u0301я»\uff9e \u3000\u3000\uff9e ΟΔΟΣ",
	"東京のabc大学でカタカナ_x ภาษาไทย א' א\"ב 🇫🇷a",
}

func checkSegments(t *testing.T, text string) {
	fast := segment(nil, text)
	slow, _ := segmentUnicode(nil, text, 0, true)
	if !slices.Equal(fast, slow) {
		t.Fatalf("%q: the fast path finds %v and the library %v", text, fast, slow)
	}
}

// FuzzSegment holds the fast path to the library's segmentation.
func FuzzSegment(f *testing.F) {
	for _, text := range awkwardTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text = strings.ToValidUTF8(text, ""); text != "" {
			checkSegments(t, text)
			checkSegments(t, text+strings.Repeat(" ", 17)) // long enough for lettersAt
		}
	})
}

func TestEveryASCIIByteBetweenClasses(t *testing.T) {
	neighbours := strings.Split("a Z 7 _ . , ’ « é \u0301 א カ", " ")
	for b := range rune(utf8.RuneSelf) {
		for _, before := range neighbours {
			for _, after := range neighbours {
				checkSegments(t, "x "+before+string(b)+after+"y and some more padding")
			}
		}
	}
}

// TestEveryCharacter checks the shortcuts that a character's traits allow.
func TestEveryCharacter(t *testing.T) {
	a := NewAnalyzer(Settings{})
	for r := rune(utf8.RuneSelf); r < rune(len(knownTraits)); r++ {
		if r%64 != 0 && unicode.In(r, unicode.Han, unicode.Co, unicode.Cs) {
			continue
		}
		s := string(r)
		checkSegments(t, strings.ReplaceAll("# a#a 1#1 ##' #.# #\uff9e א#א カ#_", "#", s))
		// A soft hyphen is dropped, but only after every library has seen the word.
		word := "eе\u1100" + s
		if got, want := a.form(word), a.form(word+"\u00ad"); got != want || fold(got) != foldFully(got) {
			t.Fatalf("%q has the form %q and the key %q, want %q and %q", word, got, fold(got), want, foldFully(want))
		}
	}
}

// FuzzCounter compares the cached, parallel count with a naive one.
func FuzzCounter(f *testing.F) {
	for _, text := range awkwardTexts {
		f.Add(text, true)
	}
	f.Add("the "+strings.Join(slices.Concat(languages[1].stopWords(), languages[5].stopWords()), " "), false) // grows the cache
	analyzers := map[bool]*Analyzer{}
	for _, stem := range []bool{false, true} {
		analyzers[stem] = NewAnalyzer(Settings{Languages: languages[:1], MinLength: 2, Stem: stem})
	}
	f.Fuzz(func(t *testing.T, text string, stem bool) {
		a, want := analyzers[stem], map[string]float64{}
		for _, s := range segment(nil, text) {
			if _, key, ok := a.analyze(text[s.start:s.end]); ok {
				want[key]++
			}
		}
		var store assemble.Store
		counter := NewCounter(a, &store)
		if err := counter.Add(text); err != nil {
			t.Fatal(err)
		}
		terms, err := counter.Finish()
		if err != nil {
			t.Fatal(err)
		}
		m, _ := store.Matrix(1, len(terms.Uses), nil)
		got := map[string]float64{}
		for p, id := range m.Index {
			got[a.key(terms.Name(id))] = m.Value[p]
		}
		if !maps.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
		unspaced := func(s string) string { return strings.Join(strings.Fields(s), "") }
		if joined := strings.Join(Passages(text, 2), " "); utf8.ValidString(text) && unspaced(joined) != unspaced(text) {
			t.Errorf("%q: the passages are %q", text, joined)
		}
	})
}

func TestEveryLanguageHasStopWords(t *testing.T) {
	for _, l := range languages {
		if len(l.stopWords()) == 0 {
			t.Errorf("%s has none", l.Name)
		}
	}
}
