package market

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/dataset/internal/pipeline"
)

const (
	chunkSize = 256 << 10
	slack     = 16 // for a last line feed, and for digits to look past it
)

// A chunk is a run of whole lines, and what a worker found in them.
type chunk struct {
	text    []byte // ends with a line feed
	entries assemble.Entries
	lines   int // parsed without a fault
	err     error
}

// Copy parses the entries on every core and passes them to sink, in the file's order.
func (r *Reader) Copy(sink assemble.Sink) error {
	body := body{Reader: r, sink: sink}
	jobs := pipeline.New(body.consume)
	var rest []byte
	for done := false; !done; {
		c := body.newChunk()
		n := copy(c.text, rest)
		more, err := pipeline.Fill(r.input, c.text[n:chunkSize])
		if done = errors.Is(err, io.EOF); err != nil && !done {
			return err
		}
		text := c.text[:n+more]
		if done {
			text = append(text, '\n')
		}
		end := bytes.LastIndexByte(text, '\n') + 1
		c.text, rest = text[:end], append(rest[:0], text[end:]...)
		if end == 0 {
			c.err, done = errLongLine, true
		}
		if err := jobs.Submit(func(int) *chunk { r.parse(c); return c }); err != nil {
			return err
		}
	}
	if err := jobs.Drain(); err != nil {
		return err
	}
	if body.seen != r.Entries {
		return fmt.Errorf("the header promises %d entries and the file has %d: it is incomplete or edited, so save it again", r.Entries, body.seen)
	}
	return nil
}

// body holds what must be worked out in the file's order.
type body struct {
	*Reader
	sink         assemble.Sink
	spare        []*chunk
	seen         int
	row, col     int32 // of the next value of an array
	above, below bool  // the sides of the diagonal that a symmetric file has used
}

func (b *body) newChunk() *chunk {
	if len(b.spare) == 0 {
		return &chunk{text: make([]byte, chunkSize+slack)}
	}
	c := b.spare[len(b.spare)-1]
	b.spare = b.spare[:len(b.spare)-1]
	c.text, c.lines = c.text[:chunkSize], 0
	c.entries.Resize(0)
	return c
}

func (b *body) consume(c *chunk) error {
	if b.line += c.lines; c.err != nil {
		return fmt.Errorf("line %d: %w", b.line+1, c.err)
	}
	b.spare = append(b.spare, c)
	if b.seen += len(c.entries.Value); b.seen > b.Entries {
		return fmt.Errorf("the file has more than the %d entries that its header promises: correct the header", b.Entries)
	}
	if b.array {
		b.place(&c.entries)
	}
	if b.symmetric {
		if b.mirror(&c.entries); b.above && b.below {
			return errors.New("the matrix is marked symmetric but lists entries on both sides of the diagonal: mark it general")
		}
	}
	return b.sink.Add(&c.entries)
}

// place gives the values of an array their positions, column by column, and drops the zeros.
func (b *body) place(e *assemble.Entries) {
	values := e.Value
	e.Resize(0)
	for _, v := range values {
		if v != 0 {
			e.Add(b.row, b.col, v)
		}
		if b.row++; int(b.row) == b.Rows {
			if b.row, b.col = 0, b.col+1; b.symmetric {
				b.row = b.col
			}
		}
	}
}

func (b *body) mirror(e *assemble.Entries) {
	for p, i := range e.Row {
		if j := e.Col[p]; i != j {
			b.above, b.below = b.above || i < j, b.below || i > j
			e.Add(j, i, e.Value[p])
		}
	}
}

func (r *Reader) parse(c *chunk) {
	lines := bytes.Count(c.text, []byte("\n"))
	for text := c.text; len(text) > 0; c.lines++ {
		if !r.array {
			if text = r.parsePlain(c, text, lines-c.lines); len(text) == 0 {
				return
			}
		}
		end := bytes.IndexByte(text, '\n') + 1
		if c.err = r.parseLine(text[:end], &c.entries); c.err != nil {
			return
		}
		text = text[end:]
	}
}

// parsePlain is the fast path, for valid coordinate lines. It returns the text from the first other line.
func (r *Reader) parsePlain(c *chunk, text []byte, lines int) (rest []byte) {
	before := len(c.entries.Row)
	added := c.entries.Extend(lines)
	rows, cols, n, start := uint64(r.Rows), uint64(r.Cols), 0, 0
	// Most lines start like the one above. Guessing so lets the processor run ahead to the column.
	var i, rowText, rowMask uint64
	rowLength := 0
	for rowText = 1; start < len(text); n++ {
		if eight := binary.LittleEndian.Uint64(text[start : start+8]); eight&rowMask != rowText {
			var end int
			if i, end = digits(text, start); i-1 >= rows || !isSpace(text[end]) {
				break
			}
			rowLength = end + 1 - start
			rowMask = 1<<(8*rowLength) - 1
			if rowText = eight & rowMask; rowLength > 8 {
				rowMask = 0 // too long to compare, so it never matches
			}
		}
		j, at := digits(text, start+rowLength)
		v := 1.0
		if j-1 >= cols {
			break
		}
		if !r.pattern && !isSpace(text[at]) {
			break
		}
		switch {
		case r.pattern:
		case text[at+1]-'0' <= 9 && text[at+2] == '\n': // the usual count
			v, at = float64(text[at+1]-'0'), at+2
		default:
			whole, end := digits(text, at+1)
			if v = float64(int64(whole)); text[end] > '\r' || end == at+1 {
				v, end = fraction(text, at+1)
			}
			at = end
		}
		if text[at] == '\r' {
			at++
		}
		if text[at] != '\n' || v < 0 {
			break
		}
		added.Row[n], added.Col[n], added.Value[n], start = int32(i-1), int32(j-1), v, at+1
	}
	c.entries.Resize(before + n)
	c.lines += n
	return text[start:]
}

func isSpace(b byte) bool { return b == ' ' || b == '\t' }

// fraction reads the rest of a line as a number. It returns -1 for anything that needs a second look.
func fraction(text []byte, at int) (v float64, end int) {
	if end = at + bytes.IndexByte(text[at:], '\n'); text[end-1] == '\r' {
		end--
	}
	v, err := strconv.ParseFloat(string(text[at:end]), 64)
	if err != nil || !(v < notFiniteInR) {
		return -1, end
	}
	return v, end
}

// digits reads up to 8 digits with no branch on each. It may look 8 bytes past the end of text.
func digits(text []byte, at int) (n uint64, end int) {
	const ones = 0x0101010101010101
	eight := binary.LittleEndian.Uint64(text[at:at+8]) ^ '0'*ones
	length := bits.TrailingZeros64((eight|(eight+6*ones))&(0xf0*ones)) / 8
	n = eight << (64 - 8*length) // The first digit is the lowest byte, so this adds leading zeros.
	n = (n*10 + n>>8) & 0x00ff00ff00ff00ff
	n = (n*100 + n>>16) & 0x0000ffff0000ffff
	return (n*10000 + n>>32) & 0xffffffff, at + length
}

func (r *Reader) parseLine(line []byte, e *assemble.Entries) error {
	if line = bytes.TrimSpace(line); len(line) == 0 || line[0] == '%' {
		return nil
	}
	if r.array {
		for field := range bytes.FieldsSeq(line) {
			v, err := parseValue(field)
			if err != nil {
				return err
			}
			e.Value = append(e.Value, v)
		}
		return nil
	}
	fields := slices.AppendSeq(make([][]byte, 0, 4), bytes.FieldsSeq(line))
	if r.pattern {
		fields = append(fields, []byte("1"))
	}
	if len(fields) != 3 {
		return fmt.Errorf("%.60q should be a row, a column and, unless the header says pattern, a value", line)
	}
	var place [2]int32
	for p, size := range []int{r.Rows, r.Cols} {
		// R writes a round index such as 100000 as 1e+05.
		n, err := strconv.ParseFloat(string(fields[p]), 64)
		if err != nil || n != math.Floor(n) || n < 1 || n > float64(size) {
			return fmt.Errorf("%s %.40q is not between 1 and %d: Matrix Market counts from 1, up to the sizes in its header", []string{"row", "column"}[p], fields[p], size)
		}
		place[p] = int32(n) - 1
	}
	v, err := parseValue(fields[2])
	e.Add(place[0], place[1], v)
	return err
}

// notFiniteInR is what R's writeMM writes for NA, NaN and Inf alike.
const notFiniteInR = 1e308

func parseValue(field []byte) (float64, error) {
	if string(field) == "NA" {
		return math.NaN(), nil
	}
	v, err := strconv.ParseFloat(string(field), 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, fmt.Errorf("%.40q is not a number: correct it, or write NaN if it is unknown", field)
	}
	if v == notFiniteInR {
		return 0, errors.New("1e308 is how R writes both NA and Inf: replace it with NaN if the cell is missing")
	}
	return v, assemble.CheckValue(v)
}
