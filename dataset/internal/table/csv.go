package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/nmfkit/nmfkit/dataset/internal/cell"
)

// CSV reads delimited text, of which head is the start.
func CSV(r io.Reader, head []byte, o Options) (*Table, error) {
	t := &Table{Unit: "line"}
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
	d := &delimited{tape: tape{input: r}, separator: separator}
	d.parser = newParser(&d.tape, separator)
	d.parser.ReuseRecord = true
	t.next = d.next
	return t, t.startBelowTitle(o)
}

func newParser(r io.Reader, separator rune) *csv.Reader {
	parser := csv.NewReader(r)
	parser.Comma, parser.FieldsPerRecord = separator, -1
	parser.TrimLeadingSpace = separator != '\t'
	return parser
}

type delimited struct {
	tape      tape
	parser    *csv.Reader
	separator rune
	line      int // of the last row
}

func (d *delimited) next() (Row, error) {
	cells, err := d.parser.Read()
	raw := d.tape.cut(d.parser.InputOffset())
	fault, malformed := errors.AsType[*csv.ParseError](err)
	switch {
	case errors.Is(d.tape.err, errLongRow):
		return Row{}, fmt.Errorf("line %d: %w", d.line+1, errLongRow)
	case d.tape.err != nil && !errors.Is(d.tape.err, io.EOF):
		return Row{}, d.tape.err
	case malformed:
		d.line = fault.StartLine
		if cells = d.splitLeniently(raw); cells == nil {
			return Row{}, fmt.Errorf(`line %d: a quote is not closed where its cell ends: close it, and write a quote inside a cell as ""`, d.line)
		}
	case err != nil:
		return Row{}, err
	default:
		d.line, _ = d.parser.FieldPos(0)
	}
	if !utf8.Valid(raw) {
		return Row{}, fmt.Errorf("line %d: %w", d.line+validLines(bytes.TrimLeft(raw, "\r\n")), errEncoding)
	}
	if len(cells) == 1 && cells[0] == "" && bytes.Contains(raw, []byte(`""`)) {
		cells[0] = cell.Null // how an empty cell is written when it is the only one
	}
	return Row{cells, d.line}, nil
}

// validLines counts the lines of text before its first byte that is not UTF-8.
func validLines(text []byte) (n int) {
	for line := range bytes.Lines(text) {
		if !utf8.Valid(line) {
			break
		}
		n++
	}
	return n
}

// splitLeniently reads one line with quotes that its writer did not escape, as
// in `a 5" disk`. Leniency across lines would swallow rows, so there it returns nil.
func (d *delimited) splitLeniently(raw []byte) []string {
	line := strings.Trim(string(raw), "\r\n")
	if isMultiline(line) {
		return nil
	}
	if strings.Contains(line, escapedQuote) { // The first of them may come after the head.
		if cells, err := newParser(strings.NewReader(strings.ReplaceAll(line, escapedQuote, `""`)), d.separator).Read(); err == nil {
			return cells
		}
	}
	parser := newParser(strings.NewReader(line), d.separator)
	parser.LazyQuotes = true
	lazy, _ := parser.Read()
	if strings.Count(line, `"`)%2 == 1 && !strings.Contains(strings.Join(lazy, ""), `"`) {
		return nil // opened and never closed, as in a truncated file
	}
	for _, c := range lazy {
		// The lazy parser runs on past the end of a cell such as `"Hello" he said`.
		if strings.Contains(c, `"`) && strings.ContainsRune(c, d.separator) && !strings.Contains(line, c+`"`) {
			return splitPlainly(line, d.separator)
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

// A tape remembers the bytes of the row being parsed, and limits their number.
type tape struct {
	input  io.Reader
	held   []byte
	start  int   // of the current row in held
	offset int64 // of the current row in the input
	err    error
}

func (t *tape) Read(p []byte) (int, error) {
	if t.err == nil && len(t.held)-t.start > MaxRowBytes {
		t.err = errLongRow
	}
	if t.err != nil {
		return 0, t.err
	}
	var n int
	n, t.err = t.input.Read(p)
	if t.start > 0 {
		t.held, t.start = t.held[:copy(t.held, t.held[t.start:])], 0
	}
	t.held = append(t.held, p[:n]...)
	return n, t.err
}

// cut returns the bytes from the last cut up to an offset. They are valid until the next Read.
func (t *tape) cut(offset int64) []byte {
	row := t.held[t.start:][:offset-t.offset]
	t.start, t.offset = t.start+len(row), offset
	return row
}
