package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// cutArray cuts a JSON array at the commas between its values. The standard
// decoder reads the array's end, and any piece with a fault, which it describes.
func cutArray(r io.Reader) cutter {
	w, done := &window{input: r}, 0
	var end cutter
	return func() (piece, error) {
		for end == nil {
			w.widen()
			text, above := string(w.held), done
			records, length := splitArray(text)
			switch {
			case records != nil:
				w.drop(length)
				done += len(records)
				return func(*Findings) source { return arrayRecords(records, text[:length+1], above) }, nil
			case w.err != nil:
				end = inBatches(resumeArray(io.MultiReader(strings.NewReader(text), failing{w.err}), done))
			}
		}
		return end()
	}
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

// splitArray takes a text that starts with an array's bracket or one of its commas.
// It returns the values that a comma follows, and the position of the last of those commas.
func splitArray(text string) (values []string, length int) {
	start := strings.IndexAny(text, "[,") + 1
	if strings.Trim(text[:start], jsonSpace+"[,") != "" {
		return nil, 0
	}
	for at, depth := start, 0; at < len(text) && depth >= 0; at++ {
		switch text[at] {
		case '"':
			for at++; at < len(text) && text[at] != '"'; at++ {
				if text[at] == '\\' {
					at++
				}
			}
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case ',':
			if depth == 0 {
				values, length, start = append(values, text[start:at]), at, at+1
			}
		}
	}
	return values, length
}

const jsonSpace = " \t\r\n"

// arrayRecords returns the values that were found in a text, below a number of others.
func arrayRecords(values []string, text string, above int) source {
	for _, value := range values {
		if !isValidJSON(value) || !utf8.ValidString(value) {
			return resumeArray(strings.NewReader(text), above)
		}
	}
	cells, n := make([]string, 1), 0
	return func() (Row, error) {
		if n == len(values) {
			return Row{}, io.EOF
		}
		cells[0], n = strings.Trim(values[n], jsonSpace), n+1
		return Row{cells, above + n}, nil
	}
}

// resumeArray decodes an array from its start, or from the comma after a number of values.
func resumeArray(r io.Reader, above int) source {
	if above == 0 {
		return jsonValues(r, true, 0)
	}
	next := jsonValues(io.MultiReader(strings.NewReader("[{}"), r), true, above-1)
	_, _ = next() // the stand-in for those above
	return next
}

// jsonValues returns the values of an array, or of a file of indented objects, numbered from n+1.
func jsonValues(r io.Reader, inArray bool, n int) source {
	limited := &io.LimitedReader{R: r, N: MaxRowBytes}
	decoder := json.NewDecoder(limited)
	if inArray {
		_, _ = decoder.Token() // the bracket that the caller saw
	}
	return func() (Row, error) {
		n, limited.N = n+1, MaxRowBytes
		if inArray && !decoder.More() {
			if _, err := decoder.Token(); err != nil || decoder.More() {
				return Row{}, fmt.Errorf("record %d: the file is not one complete JSON array: save it again", n)
			}
			inArray = false
		}
		var value json.RawMessage
		switch err := decoder.Decode(&value); {
		case limited.N <= 0 || errors.Is(err, errLongRow):
			return Row{}, fmt.Errorf("record %d: %w", n, errLongRow)
		case errors.Is(err, io.EOF) && !inArray:
			return Row{}, io.EOF
		case err != nil:
			return Row{}, fmt.Errorf("record %d: the JSON is not valid (%s): correct it, or save it again", n, err.Error())
		case !utf8.Valid(value):
			return Row{}, fmt.Errorf("record %d: %w", n, errEncoding)
		}
		return Row{[]string{string(value)}, n}, nil
	}
}
