package table

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
)

// FuzzSplit holds the splitter, and the places where it would cut a text, to encoding/csv.
func FuzzSplit(f *testing.F) {
	for separator := range uint8(5) {
		for _, seed := range []string{
			"a,b\r\n\"c\r\n\"\"d\"\r\n\r\n \u00a0e, \"f\",\t\n\r\r\n,\r",
			"a 5\" disk,1\n\"x\n\",2\n\"\n\"\n\"y\"z,\"\n\"open\n",
			"a  b \n\"c\" \"d\"\t\"e\"\n¦§¦\"f\"¦\"g\"§\n0,0,0,0,0,0,0,0,0,00,0,0,0,0,0\n",
		} {
			f.Add(seed, separator)
		}
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		separator := []rune(",\t ¦0")[choice%5]
		text = strings.TrimSuffix(text, "\n") + "\n"
		s, parser, ends := newSplitter(separator), newParser(strings.NewReader(text), separator), []int{0}
		for at := 0; at < len(text); {
			got, length, form := s.split(nil, text[at:])
			raw := text[at : at+length]
			if at += length; form != unclosed {
				ends = append(ends, at)
			}
			if raw == "\n" || raw == "\r\n" {
				continue
			}
			want, err := parser.Read()
			if _, faulty := errors.AsType[*csv.ParseError](err); faulty != (form >= malformed) || !faulty && !slices.Equal(got, want) || parser.InputOffset() != int64(at) {
				t.Fatalf("%q: got %q in form %d up to %d, want %q, %v up to %d", text, got, form, at, want, err, parser.InputOffset())
			}
		}
		if cells, err := parser.Read(); !errors.Is(err, io.EOF) {
			t.Fatalf("%q: the record %q was missed", text, cells)
		}
		for at := range text {
			if text[at] == '\n' {
				after, _ := slices.BinarySearch(ends, at+2)
				if got := s.whole(text[:at+1]); got != ends[after-1] {
					t.Fatalf("%q: the whole records end at %d, not %d", text[:at+1], ends[after-1], got)
				}
			}
		}
	})
}
