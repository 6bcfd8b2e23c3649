package table

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// escapedQuote is how R's write.table, Spark and MySQL write a quote inside a cell.
const escapedQuote = `\"`

// withDoubledQuotes rewrites escaped quotes in the standard way, if that makes more rows well formed. A separator of 0 is detected.
func withDoubledQuotes(head []byte, separator rune) ([]byte, bool) {
	if !bytes.Contains(head, []byte(escapedQuote)) {
		return head, false
	}
	doubled := bytes.ReplaceAll(head, []byte(escapedQuote), []byte(`""`))
	if separator == 0 {
		separator, _ = detectSeparator(doubled)
	}
	if malformedRows(doubled, separator) < malformedRows(head, separator) {
		return doubled, true
	}
	return head, false
}

func malformedRows(head []byte, separator rune) (n int) {
	for parser := newParser(bytes.NewReader(head), separator); ; {
		switch _, err := parser.Read(); {
		case errors.Is(err, io.EOF):
			return n
		case err != nil:
			n++
		}
	}
}

// doubledQuotes turns the backslash of each escaped quote into a second quote.
type doubledQuotes struct{ r *bufio.Reader }

func (d doubledQuotes) Read(p []byte) (int, error) {
	n, err := d.r.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte(escapedQuote), []byte(`""`)))
	if err == nil && n > 0 && p[n-1] == '\\' {
		var next []byte
		if next, err = d.r.Peek(1); string(next) == `"` {
			p[n-1] = '"'
		}
	}
	return n, err
}
