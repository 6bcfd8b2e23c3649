// Package text cuts texts into terms and counts them.
package text

import (
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
)

// A span is the bytes of a text from start up to end.
type span struct{ start, end int }

// The word-break classes that ASCII has, from Unicode Standard Annex 29.
const (
	letter = 1 << iota
	digit
	underscore
	joinsLetters // as in "don't"
	joinsDigits  // as in "1,000"
	intricate    // any other, and a byte beyond ASCII until it is decoded

	wordByte = letter | digit | underscore
)

var byteClass = func() (class [256]uint8) {
	for b := range class {
		switch {
		case b >= utf8.RuneSelf:
			class[b] = intricate
		case unicode.IsLetter(rune(b)):
			class[b] = letter
		case unicode.IsDigit(rune(b)):
			class[b] = digit
		}
	}
	class['_'], class[':'], class[','], class[';'] = underscore, joinsLetters, joinsDigits, joinsDigits
	class['.'], class['\''] = joinsLetters|joinsDigits, joinsLetters|joinsDigits
	return class
}()

// segment appends the words of text to spans. It finds those of plain letters and digits
// itself and leaves all others to the library; a fuzz test holds the two to the same result.
func segment(spans []span, text string) []span {
	for at := 0; at < len(text); {
		if byteClass[text[at]]&(wordByte|intricate) == 0 {
			at++
			continue
		}
		if n := lettersAt(text, at); n > 0 && byteClass[text[at+n]] == 0 {
			spans, at = append(spans, span{at, at + n}), at+n+1
			continue
		}
		switch class, size := classAt(text, at); {
		case class&wordByte != 0:
			if end, ok := plainWord(text, at); ok {
				spans, at = append(spans, span{at, end}), end
				continue
			}
		case class != intricate:
			at += size
			continue
		default:
			_, size := utf8.DecodeLastRuneInString(text[:at])
			at -= size // A combining mark belongs to the space or sign before it.
		}
		spans, at = segmentUnicode(spans, text, at, false)
	}
	return spans
}

// lettersAt counts the ASCII letters from a position, up to 16, without a branch
// on each. Most words are just that. It returns 0 near the end of the text.
func lettersAt(text string, at int) int {
	if at+16 >= len(text) {
		return 0
	}
	text = text[at : at+16]
	first, second := leadingLetters(load64(text)), leadingLetters(load64(text[8:]))
	return first + second*(first/8)
}

func leadingLetters(eight uint64) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	lower := eight&^highs | 0x20*ones
	letters := (lower + (0x80-'a')*ones) &^ (lower + (0x7f-'z')*ones) &^ eight
	return bits.TrailingZeros64(^letters&highs) / 8
}

// plainWord returns the end of the word at start, unless an intricate character might extend it.
func plainWord(text string, start int) (end int, ok bool) {
	var before uint8
	for end = start; ; {
		for end < len(text) && byteClass[text[end]]&wordByte != 0 {
			before, end = byteClass[text[end]], end+1
		}
		class, size := classAt(text, end)
		if class == letter {
			before, end = class, end+size
			continue
		}
		if class == 0 || class == intricate {
			return end, class == 0
		}
		after, _ := classAt(text, end+size)
		if both := before & after; (both != letter || class&joinsLetters == 0) && (both != digit || class&joinsDigits == 0) {
			return end, after != intricate
		}
		end += size
	}
}

// segmentUnicode appends words from a boundary onwards, up to the next plain
// word or to the end of the text. Scripts without spaces give overlapping pairs of characters.
func segmentUnicode(spans []span, text string, from int, toEnd bool) ([]span, int) {
	var previous span
	var previousScript script
	run := 0 // characters of previousScript in a row
	for pieces := words.FromString(text[from:]); pieces.Next(); {
		piece := span{from + pieces.Start(), from + pieces.End()}
		first, _ := utf8.DecodeRuneInString(text[piece.start:])
		script := scriptOf(first)
		switch {
		case script == spaced:
			if first >= utf8.RuneSelf && isWordLike(pieces.Value()) || first < utf8.RuneSelf && byteClass[first]&wordByte != 0 {
				spans = append(spans, piece)
			}
		case script != previousScript:
			spans, run = append(spans, piece), 1
		case run == 1:
			spans[len(spans)-1].end, run = piece.end, 2 // A character stands alone only if it has no neighbour.
		default:
			spans = append(spans, span{previous.start, piece.end})
		}
		previous, previousScript = piece, script
		if next, _ := classAt(text, piece.end); !toEnd && next&wordByte != 0 {
			return spans, piece.end
		}
	}
	return spans, len(text)
}

func isWordLike(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// A script groups the characters that may form a pair.
type script int

const (
	spaced script = iota // and katakana, whose runs are words
	han
	hiragana
	southeastAsian
)

func scriptOf(r rune) script {
	switch {
	case r < 0x0e00 || !unicode.IsLetter(r):
		return spaced
	case unicode.Is(unicode.Han, r):
		return han
	case unicode.Is(unicode.Hiragana, r):
		return hiragana
	case unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return southeastAsian
	}
	return spaced
}

func isUnspaced(r rune) bool {
	return scriptOf(r) != spaced || r > 0x3000 && unicode.Is(unicode.Katakana, r)
}

// Words counts the words of a text, at two characters a word in scripts without spaces.
func Words(text string) int {
	n, end := 0, 0
	for _, s := range segment(nil, text) {
		if s.start >= end {
			n, end = n+1, s.end
		}
	}
	return n
}

// Passages cuts a text into parts of about the given number of words. A part
// runs on to the end of its sentence, by half that number at most, and a short last part joins the one before.
func Passages(text string, length int) []string {
	spans := segment(nil, text)
	var parts []string
	start, first := 0, 0
	for i := 1; i < len(spans)-(length-1)/2; i++ {
		if i-first < length {
			continue
		}
		cut := max(spans[i-1].end, spans[i].start)
		gap := text[spans[i-1].end:cut]
		if i-first >= length+length/2 || strings.ContainsAny(gap, ".!?…。！？") || strings.Count(gap, "\n") > 1 {
			// An opening quote or bracket goes with the next part.
			if space := strings.LastIndexAny(gap, " \n"); space >= 0 {
				cut -= len(gap) - space
			}
			parts, start, first = append(parts, strings.TrimSpace(text[start:cut])), cut, i
		}
	}
	return append(parts, strings.TrimSpace(text[start:]))
}
