package market

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/dataset/internal/pipeline"
)

const chunkSize = 256 << 10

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
		if done = err == io.EOF; err != nil && !done {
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
		return &chunk{text: make([]byte, chunkSize+1)}
	}
	c := b.spare[len(b.spare)-1]
	b.spare = b.spare[:len(b.spare)-1]
	c.text, c.lines = c.text[:chunkSize+1], 0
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
	for text := c.text; len(text) > 0; c.lines++ {
		end := 0
		if !r.array {
			end = r.parsePlain(text, &c.entries)
		}
		if end == 0 {
			end = bytes.IndexByte(text, '\n') + 1
			if c.err = r.parseLine(text[:end], &c.entries); c.err != nil {
				return
			}
		}
		text = text[end:]
	}
}

// parsePlain is the fast path, for a valid coordinate line with single spaces.
// It returns the length of the line, or 0 to leave it to parseLine.
func (r *Reader) parsePlain(text []byte, e *assemble.Entries) int {
	i, at := digits(text, 0)
	if text[at] != ' ' || i-1 >= uint64(r.Rows) {
		return 0
	}
	j, at := digits(text, at+1)
	if j-1 >= uint64(r.Cols) {
		return 0
	}
	v := 1.0
	if !r.pattern {
		if text[at] != ' ' {
			return 0
		}
		start := at + 1
		var whole uint64
		whole, at = digits(text, start)
		if v = float64(int64(whole)); text[at] > '\r' || at == start {
			for text[at] > '\r' {
				at++
			}
			var err error
			if v, err = strconv.ParseFloat(string(text[start:at]), 64); err != nil || !(v >= 0 && v <= math.MaxFloat64) {
				return 0
			}
		}
	}
	if text[at] == '\r' {
		at++
	}
	if text[at] != '\n' {
		return 0
	}
	e.Add(int32(i-1), int32(j-1), v)
	return at + 1
}

// digits reads up to 15 digits, which a float64 holds exactly. text must end with a line feed.
func digits(text []byte, at int) (n uint64, end int) {
	for end = at; text[end]-'0' <= 9 && end-at < 15; end++ {
		n = 10*n + uint64(text[end]-'0')
	}
	return n, end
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
	fields := bytes.Fields(line)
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

func parseValue(field []byte) (float64, error) {
	if string(field) == "NA" {
		return math.NaN(), nil
	}
	v, err := strconv.ParseFloat(string(field), 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, fmt.Errorf("%.40q is not a number: correct it, or write NaN if it is unknown", field)
	}
	return v, assemble.CheckValue(v)
}
