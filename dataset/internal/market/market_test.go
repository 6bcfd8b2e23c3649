package market

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
)

// FuzzFastPath holds parse to what parseLine alone gives.
func FuzzFastPath(f *testing.F) {
	f.Add([]byte("1 2 3\n12345678 7654321 99999999\r\n1\t1\t1.5e3\n2 2 123456789\n1 1 nan\n% x\n1 1 -0\n1 1 1 \n0 1 1"), false)
	f.Add([]byte("1 1 1\n1 2 3\n12 1 1\n1234567 1 1\n1234567 2 1\n12345678 1 1\n123456789 1 1\n12345678 2 1"), false)
	f.Add([]byte("1 2\n123456789 1\n1 2 3"), true)
	f.Fuzz(func(t *testing.T, text []byte, pattern bool) {
		r := Reader{Rows: 150_000_000, Cols: 8_000_000, pattern: pattern}
		c := chunk{text: append(append(make([]byte, 0, len(text)+slack), text...), '\n')}
		r.parse(&c)
		var want assemble.Entries
		var err error
		lines := 0
		for line := range bytes.Lines(c.text) {
			if err = r.parseLine(line, &want); err != nil {
				break
			}
			lines++
		}
		if got, want := fmt.Sprint(c.entries, c.lines, c.err), fmt.Sprint(want, lines, err); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}
