package table

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/nmfkit/nmfkit/dataset/internal/cell"
)

// CSV reads delimited text, of which head is the start.
func CSV(r io.Reader, head []byte, o Options) (*Table, error) {
	t := &Table{Unit: "line", Borrowed: true}
	if unescaped, ok := withDoubledQuotes(head, o.Separator); ok {
		r, head = doubledQuotes{bufio.NewReader(r)}, unescaped
	}
	separator := o.Separator
	if separator == 0 {
		if separator, _ = detectSeparator(head); separator != ',' {
			t.Notes = append(t.Notes, fmt.Sprintf("cells are separated by %q (--separator)", separator))
		}
	}
	t.Numbers.DoubtPoint = separator == ';'
	s := newSplitter(separator)
	t.readFrom(cutLines(r, s.whole, s.rows))
	return t, t.startBelowTitle(o)
}

func newParser(r io.Reader, separator rune) *csv.Reader {
	parser := csv.NewReader(r)
	parser.Comma, parser.FieldsPerRecord = separator, -1
	parser.TrimLeadingSpace = separator != '\t'
	return parser
}

// rows reads the records of a text that lies below the given line.
func (s *splitter) rows(text string, line int) source {
	top, _, _ := strings.Cut(text, "\n")
	cells, valid := make([]string, 0, 1+strings.Count(top, s.spelling)), utf8.ValidString(text)
	return func() (Row, error) {
		for text != "" && (text[0] == '\n' || text[0] == '\r' && text[1] == '\n') {
			text, line = text[strings.IndexByte(text, '\n')+1:], line+1
		}
		if text == "" {
			return Row{}, io.EOF
		}
		var length int
		var f form
		cells, length, f = s.split(cells[:0], text)
		raw, first := text[:length], line+1
		if text, line = text[length:], first; f != bare {
			line += strings.Count(raw, "\n") - 1
		}
		if f == malformed || f == unclosed {
			if cells = splitLeniently(raw, s.separator); cells == nil {
				return Row{}, fmt.Errorf(`line %d: a quote is not closed where its cell ends: close it, and write a quote inside a cell as ""`, first)
			}
		}
		if !valid && !utf8.ValidString(raw) {
			return Row{}, fmt.Errorf("line %d: %w", first+validLines(raw), errEncoding)
		}
		if len(cells) == 1 && cells[0] == "" && strings.Contains(raw, `""`) {
			cells[0] = cell.Null // how an empty cell is written when it is the only one
		}
		return Row{cells, first}, nil
	}
}

// validLines counts the lines of text before its first byte that is not UTF-8.
func validLines(text string) (n int) {
	for line := range strings.Lines(text) {
		if !utf8.ValidString(line) {
			break
		}
		n++
	}
	return n
}

// splitLeniently reads one line with quotes that its writer did not escape, as
// in `a 5" disk`. Leniency across lines would swallow rows, so there it returns nil.
func splitLeniently(raw string, separator rune) []string {
	line := strings.Trim(raw, "\r\n")
	if isMultiline(line) {
		return nil
	}
	if strings.Contains(line, escapedQuote) { // The first of them may come after the head.
		if cells, err := newParser(strings.NewReader(strings.ReplaceAll(line, escapedQuote, `""`)), separator).Read(); err == nil {
			return cells
		}
	}
	parser := newParser(strings.NewReader(line), separator)
	parser.LazyQuotes = true
	lazy, _ := parser.Read()
	if strings.Count(line, `"`)%2 == 1 && !strings.Contains(strings.Join(lazy, ""), `"`) {
		return nil // opened and never closed, as in a truncated file
	}
	for _, c := range lazy {
		// The lazy parser runs on past the end of a cell such as `"Hello" he said`.
		if strings.Contains(c, `"`) && strings.ContainsRune(c, separator) && !strings.Contains(line, c+`"`) {
			return splitPlainly(line, separator)
		}
	}
	return lazy
}

func splitPlainly(line string, separator rune) []string {
	cells := strings.Split(line, string(separator))
	for j, c := range cells {
		if c = strings.TrimSpace(c); len(c) > 1 && c[0] == '"' && strings.IndexByte(c[1:], '"') == len(c)-2 {
			cells[j] = c[1 : len(c)-1]
		}
	}
	return cells
}
