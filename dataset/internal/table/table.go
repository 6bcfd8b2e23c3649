// Package table presents every tabular format, Gota dataframes included, as a
// header and a stream of rows of text, so that each rule about tables is written once.
package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/nmfkit/nmfkit/dataset/internal/cell"
)

// Limits on a table.
const (
	MaxRowBytes = 128 << 20
	MaxColumns  = 5_000_000
)

// The sample, from which the roles of the columns are judged, ends at whichever comes first.
const (
	sampleRows  = 1000
	sampleBytes = 1 << 20
	sampleLeast = 30 // rows, however long they are
)

// Row is one record of a table.
type Row struct {
	Cells []string
	Line  int // where it starts, from 1
}

// kept returns the row with a slice of cells of its own, to which nothing can be appended in place.
func (r Row) kept() Row { return Row{slices.Clip(slices.Clone(r.Cells)), r.Line} }

// size is about the bytes that the row would take in a file.
func (r Row) size() (n int) {
	for _, c := range r.Cells {
		n += len(c) + 4
	}
	return n
}

// A source returns the next record, or io.EOF. It may reuse the slice of cells.
type source func() (Row, error)

// Table is a header and the rows below it, which [Table.Cut] hands out in pieces.
type Table struct {
	Header   []string // trimmed, and one for each cell of a row
	Named    bool     // false if there was no header
	Sample   []Row    // the first rows, which are also the first piece
	Unit     string   // what Row.Line counts: "line", "row", "record" or "file"
	Numbers  cell.Numbers
	Notes    []string
	Warnings []string
	// Borrowed says that the cells share memory with the file's text, so those that are kept should be copied.
	Borrowed bool
	// Lossy is set for a dataframe. It says why a column cannot serve as ids or terms, or returns nil.
	Lossy func(column int) error

	next      source // the records in order, from which the header and the sample are taken
	cut       cutter
	found     Findings
	padded    bool // short rows are normal
	generated bool // the format has no blank lines for layout
	closers   []io.Closer
}

// Close releases what the format's library holds, such as temporary files.
func (t *Table) Close() {
	for _, c := range slices.Backward(t.closers) {
		_ = c.Close() // Nothing was written, so nothing can be lost.
	}
}

// newTable starts a table whose format names its columns.
func newTable(header []string, unit string, cut cutter) (*Table, error) {
	t := &Table{Unit: unit, Numbers: cell.Numbers{Mark: '.'}, generated: true}
	t.readFrom(cut)
	return t, t.start(header)
}

func (t *Table) start(header []string) error {
	if header != nil {
		t.Named, t.Header = true, make([]string, len(header))
		for j, name := range header {
			t.Header[j] = Label(strings.TrimPrefix(name, "\ufeff"))
		}
	}
	if len(t.Header) > MaxColumns {
		return fmt.Errorf("%d columns are past the limit of %d: use a long table or Matrix Market", len(t.Header), MaxColumns)
	}
	var found Findings
	rows, err := sample(func() (Row, error) { return t.read(t.next, &found) })
	if err == nil && len(rows) == 0 {
		return errors.New("there are no rows of data: check that the export finished")
	}
	t.Record(found)
	// What t.next has left is the rest of the piece in which the sample ended.
	t.Sample, t.cut = rows, chained(listed(held(rows)), inBatches(t.next), t.cut)
	return err
}

func sample(next source) ([]Row, error) {
	var rows []Row
	for size := 0; len(rows) < sampleLeast || len(rows) < sampleRows && size < sampleBytes; {
		row, err := next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		rows, size = append(rows, row.kept()), size+row.size()
	}
	return rows, nil
}

// read returns the next row of a source that is not blank, with a cell for each column.
func (t *Table) read(next source, found *Findings) (Row, error) {
	for {
		row, err := next()
		if err != nil {
			return Row{}, err
		}
		filled, width := extent(row.Cells), len(t.Header)
		switch {
		case filled == 0 && width == 1 && t.generated:
			row.Cells = []string{cell.Null} // an empty document, whose loss would shift the rows below it
		case filled == 0 || width > 1 && len(row.Cells) == 1 && row.Cells[0] == cell.Null:
			continue
		case filled > width:
			return Row{}, t.Errorf(row.Line, "the row has %d cells and the header %d: put quotes around text that holds the separator, or check --separator and --header-line", filled, width)
		case len(row.Cells) < width && !t.padded:
			return Row{}, t.Errorf(row.Line, "the row has %d of the header's %d cells: complete or remove it, and put quotes around text that holds a line break", len(row.Cells), width)
		}
		for len(row.Cells) < width {
			row.Cells = append(row.Cells, "")
		}
		if row.Cells = row.Cells[:width]; !t.repeatsHeader(row.Cells) {
			return row, nil
		}
		found.repeat = cmp.Or(found.repeat, row.Line)
	}
}

func (t *Table) repeatsHeader(cells []string) bool {
	words := 0
	for j, name := range t.Header {
		if strings.TrimSpace(strings.TrimPrefix(cells[j], "\ufeff")) != name {
			return false
		}
		if cell.Classify(name) == cell.Other {
			words++
		}
	}
	return words > 1
}

// extent returns the number of cells up to the last that is not blank.
func extent(cells []string) int {
	n := len(cells)
	for n > 0 && strings.TrimSpace(cells[n-1]) == "" {
		n--
	}
	return n
}

// Errorf returns an error that names a line.
func (t *Table) Errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s %d: %w", t.Unit, line, fmt.Errorf(format, args...))
}

// CellError returns an error that names a cell.
func (t *Table) CellError(line, column int, err error) error {
	return fmt.Errorf("%s %d, column %s: %w", t.Unit, line, t.ColumnName(column), err)
}

// ColumnName returns a column's name in quotes, or its number if it has none.
func (t *Table) ColumnName(column int) string {
	if t.Header[column] == "" {
		return fmt.Sprint(column + 1)
	}
	return fmt.Sprintf("%.40q", t.Header[column])
}

// Label returns a cell as a name: trimmed, with composed accents and plain spaces and apostrophes.
func Label(s string) string {
	if s = strings.TrimSpace(s); s == cell.Null {
		return ""
	}
	for i := range len(s) {
		if s[i] >= 0x80 {
			return typography.Replace(norm.NFC.String(s))
		}
	}
	return s
}

var typography = strings.NewReplacer("’", "'", "\u00a0", " ", "\u202f", " ")

// replay returns some rows, and then those of next.
func replay(rows []Row, next source) source {
	return func() (Row, error) {
		if len(rows) == 0 {
			return next()
		}
		row := rows[0]
		rows = rows[1:]
		return row, nil
	}
}

// commonest returns the most frequent of some numbers, the largest on a tie, and its frequency.
func commonest(numbers []int) (number, frequency int) {
	counts := map[int]int{}
	for _, n := range numbers {
		if counts[n]++; cmp.Or(counts[n]-frequency, n-number) > 0 {
			number, frequency = n, counts[n]
		}
	}
	return number, frequency
}
