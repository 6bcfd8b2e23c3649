package table

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A splitter finds the cells of delimited text as [newParser] does, to which a fuzz
// test holds it, but without copying them. Every text that it takes ends with a line feed.
type splitter struct {
	separator rune
	spelling  string    // of the separator
	zeros     uint64    // four cells of 0, as most of a wide table is
	stops     [256]bool // the bytes at which a bare cell may end
	padding   [256]bool // the first bytes of the spaces that are dropped before a cell
}

func newSplitter(separator rune) *splitter {
	s := &splitter{separator: separator, spelling: string(separator)}
	s.zeros = binary.LittleEndian.Uint64(bytes.Repeat([]byte{'0', s.spelling[0]}, 4))
	s.stops['\n'], s.stops['"'], s.stops[s.spelling[0]] = true, true, true
	for _, space := range "\t\v\f\r \u00a0\u1680\u2000\u3000" {
		s.padding[string(space)[0]] = separator != '\t'
	}
	return s
}

// A form says how a record is written.
type form int

const (
	bare      form = iota // with no quotes, and so on one line
	quoted                // in part at least
	malformed             // by a stray quote; it ends with the line of that quote
	unclosed              // the text ends inside quotes
)

// split appends the cells of the first record, and returns its length.
func (s *splitter) split(cells []string, text string) (_ []string, length int, f form) {
	for at := 0; ; {
		cells, at = s.splitBare(cells, text, at)
		for text[at] != '\n' && s.padding[text[at]] {
			r, size := utf8.DecodeRuneInString(text[at:])
			if !unicode.IsSpace(r) {
				break
			}
			at += size
		}
		var cell string
		if text[at] == '"' {
			if cell, at = unquote(text, at); at == len(text) {
				return cells, at, unclosed
			}
			if f = quoted; text[at] == '\r' && text[at+1] == '\n' {
				at++
			}
		} else {
			start := at
			for !s.stops[text[at]] || text[at] >= utf8.RuneSelf && !strings.HasPrefix(text[at:], s.spelling) {
				at++
			}
			if cell = text[start:at]; text[at] == '\n' {
				cell = strings.TrimSuffix(cell, "\r")
			}
		}
		switch cells = append(cells, cell); {
		case text[at] == '\n':
			return cells, at + 1, f
		case text[at] != s.spelling[0] || len(s.spelling) > 1 && !strings.HasPrefix(text[at:], s.spelling):
			return cells, at + strings.IndexByte(text[at:], '\n') + 1, malformed
		}
		at += len(s.spelling)
	}
}

// splitBare is the tight loop for cells with no quotes or padding. It stops at the start of any other cell, or of the last.
func (s *splitter) splitBare(cells []string, text string, start int) ([]string, int) {
	if len(s.spelling) > 1 || s.separator == '0' {
		return cells, start
	}
	for separator := s.spelling[0]; !s.padding[text[start]]; {
		if len(text)-start > 8 && binary.LittleEndian.Uint64([]byte(text[start:start+8])) == s.zeros {
			cells, start = append(cells, "0", "0", "0", "0"), start+8
			continue
		}
		end := start
		for !s.stops[text[end]] {
			end++
		}
		if text[end] != separator {
			break
		}
		cells, start = append(cells, text[start:end]), end+1
	}
	return cells, start
}

// unquote reads the cell that opens at a quote. It returns the position after the closing quote, or len(text) if there is none.
func unquote(text string, open int) (cell string, end int) {
	doubled := false
	for end = open + 1; ; end, doubled = end+1, true {
		n := strings.IndexByte(text[end:], '"')
		if n < 0 {
			return "", len(text)
		}
		if end += n + 1; text[end] != '"' {
			break
		}
	}
	if cell = text[open+1 : end-1]; strings.IndexByte(cell, '\r') >= 0 {
		cell = strings.ReplaceAll(cell, "\r\n", "\n")
	}
	if doubled {
		cell = strings.ReplaceAll(cell, `""`, `"`)
	}
	return cell, end
}

// whole returns the length of the whole records that text starts with. Counting quotes
// would not do, as one may be stray. It looks back for a line that ends outside quotes
// whether or not it starts inside them, which most do, and parses only from there.
func (s *splitter) whole(text string) int {
	if !strings.Contains(text, `"`) {
		return len(text)
	}
	var cells []string
	endsInside := func(text string) (length int, inside bool) {
		var f form
		cells, length, f = s.split(cells[:0], text)
		return length, f == unclosed
	}
	last, from := strings.LastIndexByte(text, '"'), 0
	for quote := last; quote >= 0 && from == 0; {
		start := strings.LastIndexByte(text[:quote], '\n') + 1
		line := `"` + text[start:quote+1] + "\n"
		_, stays := endsInside(line)
		if _, opens := endsInside(line[1:]); !stays && !opens {
			from = quote + strings.IndexByte(text[quote:], '\n') + 1
		}
		quote = strings.LastIndexByte(text[:start], '"')
	}
	for from <= last {
		length, inside := endsInside(text[from:])
		if inside {
			return from
		}
		from += length
	}
	return len(text)
}
