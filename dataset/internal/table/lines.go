package table

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Faults of any text file.
var (
	errEncoding = errors.New("the text is not UTF-8: save it as UTF-8, or name its encoding, such as --encoding windows-1252")
	errLongRow  = fmt.Errorf("the row is past the limit of %d MiB: look for a quote that is never closed, or split the text", MaxRowBytes>>20)
)

// LineReader returns the lines of a text file one at a time, with their numbers, and then io.EOF.
func LineReader(r io.Reader) func() (text string, line int, err error) {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 64<<10), MaxRowBytes)
	line := 0
	return func() (string, int, error) {
		line++
		switch more := scanner.Scan(); {
		case errors.Is(scanner.Err(), bufio.ErrTooLong):
			return "", line, fmt.Errorf("line %d: %w", line, errLongRow)
		case scanner.Err() != nil || !more:
			return "", line, cmp.Or(scanner.Err(), io.EOF)
		case !utf8.Valid(scanner.Bytes()):
			return "", line, fmt.Errorf("line %d: %w", line, errEncoding)
		}
		return scanner.Text(), line, nil
	}
}

// filledLines is LineReader without the blank lines.
func filledLines(r io.Reader) func() (string, int, error) {
	next := LineReader(r)
	return func() (string, int, error) {
		for {
			if text, line, err := next(); err != nil || strings.TrimSpace(text) != "" {
				return text, line, err
			}
		}
	}
}

// Lines reads a text file that has one document on each line. The ids are the line numbers.
func Lines(r io.Reader) (*Table, error) {
	next := filledLines(r)
	cells := make([]string, 2)
	return newTable([]string{"id", "text"}, "line", func() (Row, error) {
		text, line, err := next()
		cells[0], cells[1] = strconv.Itoa(line), text
		return Row{cells, line}, err
	})
}
