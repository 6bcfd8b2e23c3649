package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

// pieceBytes is about how much of a table a worker takes at a time.
const pieceBytes = 256 << 10

// A piece is a run of records. Each call starts to read it anew, on any goroutine.
type piece func(*Findings) source

// A cutter returns the next piece, or io.EOF. It does only what must be done in the file's order.
type cutter func() (piece, error)

// Piece is a run of a table's rows.
type Piece struct {
	table *Table
	open  piece
}

// Cut returns the next piece, starting with the sample, or io.EOF. Where the cuts fall depends on the input alone.
func (t *Table) Cut() (Piece, error) {
	open, err := t.cut()
	return Piece{t, open}, err
}

// Each shows visit the rows that are not blank. A row's slice of cells is valid only during
// its visit, and a cell may share memory with the whole piece. It is safe for concurrent use.
func (p Piece) Each(visit func(Row) error) (found Findings, err error) {
	next := p.open(&found)
	for {
		row, err := p.table.read(next, &found)
		if errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return found, err
		}
		if err := visit(row); err != nil {
			return found, err
		}
	}
}

// Findings are what some rows show about their table.
type Findings struct {
	repeat int      // the first line that repeats the header
	unread []string // fields with no column
}

func (f *Findings) addUnread(name string) {
	const mostUnread = 100
	if len(f.unread) < mostUnread && !slices.Contains(f.unread, name) {
		f.unread = append(f.unread, name)
	}
}

// Record takes note of what a piece showed. Call it in the order of the pieces.
func (t *Table) Record(found Findings) {
	if t.found.repeat == 0 && found.repeat > 0 {
		t.found.repeat = found.repeat
		t.Notes = append(t.Notes, fmt.Sprintf("the header is repeated on %s %d, as in joined files: its repeats are skipped", t.Unit, found.repeat))
	}
	for _, name := range found.unread {
		t.found.addUnread(name)
	}
}

// Unread lists the fields that first appeared below the sample, and so have no column.
func (t *Table) Unread() []string { return t.found.unread }

// readFrom makes t.next go through the pieces of cut, until the sample is taken.
func (t *Table) readFrom(cut cutter) {
	next := source(noRows)
	t.cut, t.next = cut, func() (Row, error) {
		for {
			if row, err := next(); !errors.Is(err, io.EOF) || t.Sample != nil {
				return row, err
			}
			open, err := cut()
			if err != nil {
				return Row{}, err
			}
			next = open(&t.found)
		}
	}
}

func noRows() (Row, error) { return Row{}, io.EOF }

// held is a piece of rows that are in memory.
func held(rows []Row) piece {
	return func(*Findings) source { return replay(rows, noRows) }
}

// inBatches cuts a source that can only be read in order.
func inBatches(next source) cutter {
	var err error
	return func() (piece, error) {
		var rows []Row
		for size := 0; size < pieceBytes && err == nil; {
			var row Row
			if row, err = next(); err == nil {
				rows, size = append(rows, row.kept()), size+row.size()
			}
		}
		if rows == nil {
			return nil, err
		}
		return held(rows), nil
	}
}

// listed returns some pieces in turn.
func listed(pieces ...piece) cutter {
	return func() (piece, error) {
		if len(pieces) == 0 {
			return nil, io.EOF
		}
		first := pieces[0]
		pieces[0], pieces = nil, pieces[1:]
		return first, nil
	}
}

// chained returns the pieces of each cutter in turn.
func chained(cutters ...cutter) cutter {
	return func() (piece, error) {
		for ; len(cutters) > 0; cutters = cutters[1:] {
			if open, err := cutters[0](); !errors.Is(err, io.EOF) {
				return open, err
			}
		}
		return nil, io.EOF
	}
}

// converted passes the records of each piece through a function that is made for that reading of it.
func converted(cut cutter, converter func(*Findings) func(Row) (Row, error)) cutter {
	return func() (piece, error) {
		open, err := cut()
		return func(found *Findings) source {
			next, convert := open(found), converter(found)
			return func() (Row, error) {
				row, err := next()
				if err != nil {
					return row, err
				}
				return convert(row)
			}
		}, err
	}
}
