package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/nmfkit/nmfkit/dataset/internal/pipeline"
)

// Faults of any text file.
var (
	errEncoding = errors.New("the text is not UTF-8: save it as UTF-8, or name its encoding, such as --encoding windows-1252")
	errLongRow  = fmt.Errorf("the row is past the limit of %d MiB: look for a quote that is never closed, or split the text", MaxRowBytes>>20)
)

// A window holds the next bytes of a text file.
type window struct {
	input io.Reader
	held  []byte
	err   error // that follows held
}

// widen reads a piece's worth, or as much again as is held, but not past one row's limit.
func (w *window) widen() {
	n, more := len(w.held), min(max(pieceBytes, len(w.held)), MaxRowBytes+1-len(w.held))
	switch {
	case w.err != nil:
	case n > MaxRowBytes:
		w.err = errLongRow
	default:
		w.held = slices.Grow(w.held, more)
		more, w.err = pipeline.Fill(w.input, w.held[n:n+more])
		w.held = w.held[:n+more]
	}
}

func (w *window) drop(n int) { w.held = w.held[:copy(w.held, w.held[n:])] }

// cutLines cuts a text file into runs of lines, each of which ends with a line feed.
// whole says how much of a run is whole records, and open parses those, given the number of the line above.
func cutLines(r io.Reader, whole func(text string) int, open func(text string, line int) source) cutter {
	w, line := window{input: r}, 0
	return func() (piece, error) {
		for w.err == nil {
			w.widen()
			if errors.Is(w.err, io.EOF) && len(w.held) > 0 && w.held[len(w.held)-1] != '\n' {
				w.held = append(w.held, '\n')
			}
			text := string(w.held[:bytes.LastIndexByte(w.held, '\n')+1])
			if !errors.Is(w.err, io.EOF) {
				text = text[:whole(text)]
			}
			if above := line; text != "" {
				w.drop(len(text))
				line += strings.Count(text, "\n")
				return func(*Findings) source { return open(text, above) }, nil
			}
		}
		if errors.Is(w.err, errLongRow) {
			return nil, fmt.Errorf("line %d: %w", line+1, w.err)
		}
		return nil, w.err
	}
}

// cutPlainLines gives a record of one cell for each line, or for each that is not blank.
func cutPlainLines(r io.Reader, blanks bool) cutter {
	return cutLines(r, func(text string) int { return len(text) }, func(text string, line int) source {
		cells, valid := make([]string, 1), utf8.ValidString(text)
		return func() (Row, error) {
			for text != "" {
				end := strings.IndexByte(text, '\n')
				cells[0], text, line = strings.TrimSuffix(text[:end], "\r"), text[end+1:], line+1
				if !valid && !utf8.ValidString(cells[0]) {
					return Row{}, fmt.Errorf("line %d: %w", line, errEncoding)
				}
				if blanks || strings.TrimSpace(cells[0]) != "" {
					return Row{cells, line}, nil
				}
			}
			return Row{}, io.EOF
		}
	})
}

// LineReader returns the lines of a text file one at a time, and then io.EOF.
func LineReader(r io.Reader) func() (string, error) {
	var t Table
	t.readFrom(cutPlainLines(r, true))
	return func() (string, error) {
		row, err := t.next()
		if err != nil {
			return "", err
		}
		return row.Cells[0], nil
	}
}

// Lines reads a text file that has one document on each line. The ids are the line numbers.
func Lines(r io.Reader) (*Table, error) {
	return newTable([]string{"id", "text"}, "line", converted(cutPlainLines(r, false), func(*Findings) func(Row) (Row, error) {
		cells := make([]string, 2)
		return func(row Row) (Row, error) {
			cells[0], cells[1] = strconv.Itoa(row.Line), row.Cells[0]
			return Row{cells, row.Line}, nil
		}
	}))
}
