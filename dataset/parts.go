package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/dataset/internal/cell"
	"github.com/nmfkit/nmfkit/dataset/internal/pipeline"
	"github.com/nmfkit/nmfkit/dataset/internal/table"
	"github.com/nmfkit/nmfkit/internal/spell"
)

// A part is the reading of one piece of a table, on any core. It changes nothing in its plan.
//
// What a row means can depend on those above it, which may not have been read yet. So a part starts
// from what is known so far, and if that was not enough, or it fails, it is read again in its turn.
type part struct {
	*plan
	piece  table.Piece
	inTurn bool

	startMark byte
	numbers   cell.Numbers
	clock     cell.Times
	subtotal  float64 // of the cells

	err           error
	findings      table.Findings
	used, undated int
	totalsLines   []int
	nanWarning    string

	// What the layout collects.
	entries assemble.Entries
	cells   labelCells
	keys    []int32   // for each row of cells, or for each edge: see the layout
	times   numbering // as written
	timeKey int32     // of the current row, in times
}

var errOutOfTurn = errors.New("the row depends on those above it")

// eachRow shows use every row that has a time or needs none, on any core, and then shows
// collect each part, in order and on this goroutine. At the end it settles how the times are read.
func (p *plan) eachRow(use func(*part, table.Row) error, collect func(*part) error) error {
	var spare []*part
	used, undated := 0, 0
	jobs := pipeline.New(func(t *part) error {
		if t.err != nil || t.startMark != p.table.Numbers.Mark || p.time != nil && !p.rows.times.Merge(&t.clock) {
			t.start(t.piece, true)
			if t.read(use); t.err != nil {
				return t.err
			}
			if p.time != nil {
				*p.rows.times = t.clock
			}
		}
		p.absorb(t)
		used, undated, spare = used+t.used, undated+t.undated, append(spare, t)
		return collect(t)
	})
	for {
		piece, err := p.table.Cut()
		if errors.Is(err, io.EOF) {
			break
		} else if err = cmp.Or(err, p.ctx.Err()); err != nil {
			return cmp.Or(jobs.Drain(), err) // A fault in the rows above comes first.
		}
		t := &part{plan: p}
		if n := len(spare); n > 0 {
			t, spare = spare[n-1], spare[:n-1]
		}
		t.start(piece, false)
		if err := jobs.Submit(func(int) *part { t.read(use); return t }); err != nil {
			return err
		}
	}
	if err := jobs.Drain(); err != nil {
		return err
	}
	return p.finishRows(used, undated)
}

// start empties t, keeping its storage, and copies what the plan knows by now.
func (t *part) start(piece table.Piece, inTurn bool) {
	*t = part{
		plan: t.plan, piece: piece, inTurn: inTurn, startMark: t.table.Numbers.Mark, numbers: t.table.Numbers,
		entries: t.entries, cells: t.cells.emptied(len(t.metadata)), keys: t.keys[:0], times: t.times.emptied(),
	}
	t.entries.Resize(0)
	if t.time != nil {
		t.clock = *t.rows.times
	}
}

func (t *part) read(use func(*part, table.Row) error) {
	t.findings, t.err = t.piece.Each(func(row table.Row) error {
		if isTotalsName(row.Cells[firstFilled(row)]) {
			if t.layout == WideLayout && !t.inTurn {
				return errOutOfTurn
			} else if t.isTotalsRow(row) {
				t.totalsLines = append(t.totalsLines, row.Line)
				return nil
			}
		}
		if t.time != nil {
			if dated, err := t.observeTime(row); err != nil {
				return t.table.CellError(row.Line, t.time.index, err)
			} else if !dated {
				t.undated++
				return nil
			}
		}
		t.used++
		return use(t, row)
	})
}

// observeTime looks at each distinct time once, and sets t.timeKey.
func (t *part) observeTime(row table.Row) (dated bool, err error) {
	text, seen := t.timeOf(row), len(t.times.names)
	switch {
	case seen > 0 && text == t.times.names[t.timeKey]:
		return true, nil
	case !cell.IsAbsent(text) && row.Cells[t.time.index] != "NaT":
		if t.timeKey = t.times.number(text); int(t.timeKey) == seen {
			err = t.clock.Observe(text, row.Line)
		}
		return true, err
	case t.opts.DropUndated:
		return false, nil
	}
	return false, errors.New("the time is missing: fill it in, leave such rows out (--drop-undated), or do without times (--time none)")
}

// absorb takes over what a part has learnt and has to say.
func (p *plan) absorb(t *part) {
	p.table.Numbers.Mark, p.sum = t.numbers.Mark, p.sum+t.subtotal
	p.table.Record(t.findings)
	for _, line := range t.totalsLines {
		p.note("%s %d holds totals, and is skipped", p.table.Unit, line)
	}
	if t.nanWarning != "" && !p.warnedOfNaN {
		p.warnedOfNaN = true
		p.warn("%s", t.nanWarning)
	}
}

func (p *plan) finishRows(used, undated int) error {
	if used == 0 {
		return errors.New("no row is left: do without times (--time none), or name another column (--time)")
	}
	if undated > 0 {
		p.warn("left out %s with no time, as --drop-undated asks", count(undated, "row"))
	}
	if unread := p.table.Unread(); unread != nil && p.layout == WideLayout {
		return fmt.Errorf("the fields %s are absent from the first records: give every record the same fields, or use a long table", spell.Quoted(unread, 3))
	} else if unread != nil {
		p.warn("the fields %s are absent from the first records, and are not read: give every record the same fields", spell.Quoted(unread, 3))
	}
	return p.settleTimes()
}

// holdLabels keeps the labels of a row, for [plan.addRow].
func (t *part) holdLabels(row table.Row, id string) {
	t.cells.IDs = append(t.cells.IDs, id)
	if t.time != nil {
		t.cells.Times = append(t.cells.Times, t.times.names[t.timeKey])
	}
	for j, c := range t.metadata {
		t.cells.Metadata[j] = append(t.cells.Metadata[j], row.Cells[c.index])
	}
}

// addRow makes row i of a part's labels the next row of the matrix. It copies them, so as not to keep the whole piece in memory.
func (p *plan) addRow(cells *labelCells, i int, id string) error {
	held := &p.rows.held
	held.IDs = append(held.IDs, strings.Clone(id))
	if p.time != nil {
		held.Times = append(held.Times, cells.Times[i])
	}
	for j, values := range cells.Metadata {
		held.Metadata[j] = append(held.Metadata[j], strings.Clone(table.Label(values[i])))
	}
	return p.rows.endRow()
}
