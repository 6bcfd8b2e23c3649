package text

import (
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/unicode/norm"
)

// The Unicode libraries are slow beside the rest, and for most characters have nothing to
// do. So they are asked once about each character, and the answers are kept as its traits.
type traits uint32

// The lowest byte of the traits is a word-break class.
const (
	isNormal traits = 1 << (8 + iota) // plainRune and NFKC leave it alone, whatever comes before it
	isLower
	isFolded
	isKnown
)

// knownTraits covers the Basic Multilingual Plane.
var knownTraits [1 << 16]atomic.Uint32

func traitsOf(r rune) traits {
	if uint(r) < uint(len(knownTraits)) {
		if t := knownTraits[r].Load(); t != 0 {
			return traits(t)
		}
	}
	return learnTraits(r)
}

func learnTraits(r rune) traits {
	if r >= rune(len(knownTraits)) || r == utf8.RuneError {
		return intricate
	}
	s := string(r)
	t := isKnown | traits(breakClass(r))
	if plainRune(r) == r && norm.NFKC.IsNormalString(s) && norm.NFKC.PropertiesString(s).BoundaryBefore() {
		t |= isNormal
	}
	if unicode.ToLower(r) == r {
		t |= isLower
	}
	if foldFully(s) == s {
		t |= isFolded
	}
	knownTraits[r].Store(uint32(t))
	return t
}

// sharedTraits returns those that every character of a word has.
func sharedTraits(word string) traits {
	shared := isNormal | isLower | isFolded
	for _, r := range word {
		shared &= traitsOf(r)
	}
	return shared
}

// breakClass finds out whether a character beyond ASCII acts like a letter or a sign of ASCII.
func breakClass(r rune) (class uint8) {
	s := string(r)
	joined := func(text string) bool {
		pieces := words.FromString(text)
		return pieces.Next() && pieces.End() == len(text)
	}
	switch {
	case isUnspaced(r) || unicode.IsDigit(r) || joined(" "+s) || joined(s+"'"): // The last is Hebrew.
		return intricate
	case unicode.IsLetter(r) && joined("a"+s) && joined("a."+s):
		return letter
	case unicode.IsLetter(r) || joined(s+s):
		return intricate
	}
	if joined("a" + s + "a") {
		class |= joinsLetters
	}
	if joined("1" + s + "1") {
		class |= joinsDigits
	}
	return class
}

// classAt returns the word-break class and the size of a character, or zeros at the end of the text.
func classAt(text string, at int) (class uint8, size int) {
	switch {
	case at == len(text):
		return 0, 0
	case text[at] < utf8.RuneSelf:
		return byteClass[text[at]], 1
	case text[at]-0xc2 < 0x1e && at+1 < len(text) && !utf8.RuneStart(text[at+1]): // Most alphabets take two bytes.
		return uint8(traitsOf(rune(text[at]&0x1f)<<6 | rune(text[at+1]&0x3f))), 2
	}
	r, size := utf8.DecodeRuneInString(text[at:])
	return uint8(traitsOf(r)), size
}
