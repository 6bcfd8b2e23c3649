package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/dataset/internal/cell"
	"github.com/nmfkit/nmfkit/dataset/internal/table"
	"github.com/nmfkit/nmfkit/internal/spell"
)

// readTable is the one path from a table, whether file or dataframe, to a matrix.
func (rd *reading) readTable(t *table.Table) error {
	if mark := [...]byte{DecimalPoint: '.', DecimalComma: ','}[rd.opts.Decimal]; mark != 0 {
		t.Numbers.Mark = mark
	}
	p, err := rd.newPlan(t)
	if err != nil {
		return err
	}
	p.describe()
	if err := p.prepare(); err != nil {
		return err
	}
	switch p.layout {
	case TextLayout:
		err = p.readTexts()
	case LongLayout:
		err = p.readLong()
	case EdgeLayout:
		err = p.readEdges()
	default:
		err = p.readWide()
	}
	rd.remarks.notes = slices.Concat(t.Notes, rd.remarks.notes)
	rd.remarks.warnings = slices.Concat(t.Warnings, rd.remarks.warnings)
	return err
}

// describe notes the roles.
func (p *plan) describe() {
	var roles []string
	add := func(role string, columns ...*column) {
		var names []string
		for _, c := range columns[:min(len(columns), 6)] {
			if c != nil {
				names = append(names, c.name())
			}
		}
		if len(columns) > 6 {
			names = append(names, "...")
		}
		if names != nil {
			roles = append(roles, fmt.Sprintf("%s %s (--%[1]s)", role, strings.Join(names, ", ")))
		}
	}
	add("text", p.texts...)
	add("id", p.id)
	add("source", p.source)
	add("target", p.target)
	add("term", p.term)
	add("value", p.value)
	add("time", p.time)
	add("metadata", p.metadata...)
	if p.features != nil {
		roles = append(roles, count(len(p.features), "column")+" of values (--ignore)")
	}
	p.note("layout: %v (--layout)", p.layout)
	p.note("columns: %s", strings.Join(roles, "; "))
	if unused := p.free(anyColumn); p.layout >= LongLayout && unused != nil {
		p.note("not used: %s, such as %s", count(len(unused), "column"), unused[0].name())
	}
}

// prepare gets ready to read the cells of each role.
func (p *plan) prepare() error {
	t, o := p.table, &p.opts
	for _, c := range []*column{p.id, p.term, p.source, p.target} {
		if c != nil && t.Lossy != nil {
			if err := t.Lossy(c.index); err != nil {
				return fmt.Errorf("column %s: %w", c.name(), err)
			}
		}
	}
	for _, c := range append(slices.Clip(p.features), p.value) {
		for i := 0; c != nil && i < len(t.Sample) && t.Numbers.Mark == 0; i++ {
			t.Numbers.Learn(t.Sample[i].Cells[c.index])
		}
	}
	if o.Decimal == AutoDecimal && t.Numbers.Mark == ',' {
		p.note("numbers have a decimal comma (--decimal)")
	}
	if c := p.time; c != nil {
		p.rows.times = &cell.Times{
			Order: cell.Order(o.DateOrder), Format: o.TimeFormat,
			NamedDate: c.hasDateName(), NamedTime: c.rank(calendarNames) >= 0, NamedYear: c.rank(yearNames) >= 0,
		}
		p.labels.Period = o.Period
	}
	for _, c := range p.metadata {
		p.rows.metadata = append(p.rows.metadata, c.label())
	}
	p.rows.held.Metadata = make([][]string, len(p.metadata))
	return nil
}

// eachRow shows use every row that has a time or needs none, and then settles how the times are read.
func (p *plan) eachRow(use func(row table.Row) error) error {
	used, undated := 0, 0
	for {
		row, err := p.table.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err = cmp.Or(err, p.ctx.Err()); err != nil {
			return err
		}
		switch {
		case p.isTotalsRow(row):
			p.note("%s %d holds totals, and is skipped", p.table.Unit, row.Line)
			continue
		case p.time == nil:
		case !cell.IsAbsent(row.Cells[p.time.index]) && row.Cells[p.time.index] != "NaT":
			err = p.rows.times.Observe(p.timeOf(row), row.Line)
		case p.opts.DropUndated:
			undated++
			continue
		default:
			err = errors.New("the time is missing: fill it in, leave such rows out (--drop-undated), or do without times (--time none)")
		}
		if err != nil {
			return p.table.CellError(row.Line, p.time.index, err)
		}
		if err := use(row); err != nil {
			return err
		}
		used++
	}
	if used == 0 {
		return errors.New("no row is left: do without times (--time none), or name another column (--time)")
	}
	if undated > 0 {
		p.warn("left out %s with no time, as --drop-undated asks", count(undated, "row"))
	}
	if unread := p.table.Unread; unread != nil && p.layout == WideLayout {
		return fmt.Errorf("the fields %s are absent from the first records: give every record the same fields, or use a long table", spell.Quoted(unread, 3))
	} else if unread != nil {
		p.warn("the fields %s are absent from the first records, and are not read: give every record the same fields", spell.Quoted(unread, 3))
	}
	return p.settleTimes()
}

func (p *plan) settleTimes() error {
	if p.time == nil {
		return nil
	}
	notes, fault := p.rows.times.Settle()
	if fault != nil {
		return p.table.CellError(fault.Line, p.time.index, fault.Err)
	}
	p.remarks.notes, p.labels.NumericTimes = append(p.remarks.notes, notes...), p.rows.times.Numeric()
	return nil
}

// isTotalsRow reports whether a row is like "Total,,,1234": one such word, and otherwise only
// numbers and blanks. Where that could be a document or a term, the numbers must add up too.
func (p *plan) isTotalsRow(row table.Row) bool {
	first := slices.IndexFunc(row.Cells, func(s string) bool { return s != "" })
	if !isTotalsName(row.Cells[first]) {
		return false
	}
	isBlank := func(c *column) bool { return c != nil && strings.TrimSpace(row.Cells[c.index]) == "" }
	switch {
	case slices.ContainsFunc(row.Cells[first+1:], func(s string) bool { return cell.Classify(s) == cell.Other }):
		return false
	case p.layout == WideLayout:
		// With one row above it, a copy of that row would pass.
		return row.Line > p.table.Sample[min(1, len(p.table.Sample)-1)].Line && p.sum > 0 && isClose(p.sumOf(row, p.features), p.sum) || isBlank(p.time)
	}
	return slices.ContainsFunc(append([]*column{p.id, p.term, p.source, p.target, p.time}, p.texts...), isBlank)
}

func (p *plan) timeOf(row table.Row) string { return strings.TrimSpace(row.Cells[p.time.index]) }

// nameOf returns an id, a term or a node.
func (p *plan) nameOf(row table.Row, c *column) string {
	name := row.Cells[c.index]
	if name != cell.Null || p.table.Lossy == nil {
		return table.Label(name)
	}
	if !p.warnedOfNaN {
		p.warnedOfNaN = true
		p.warn(`row %d, column %s is missing, and is read as the name "NaN": if it was NA in the file, %s`, row.Line, c.name(), table.Reload)
	}
	return "NaN"
}

// requiredName is nameOf for a cell that must not be blank.
func (p *plan) requiredName(row table.Row, c *column) (string, error) {
	name := p.nameOf(row, c)
	if name == "" {
		return "", p.table.CellError(row.Line, c.index, errors.New("the name is blank: fill it in, or remove the row"))
	}
	return name, nil
}

// valueOf returns a cell of the matrix, or 1 if c is nil.
func (p *plan) valueOf(row table.Row, c *column) (float64, error) {
	if c == nil {
		return 1, nil
	}
	text := row.Cells[c.index]
	v, err := p.table.Numbers.Parse(text)
	switch {
	case err == nil:
		err = assemble.CheckValue(v)
	case c.ticks && isTick(text):
		return 1, nil
	case errors.Is(err, cell.ErrNotNumber):
		err = fmt.Errorf("%.40q is not a number: correct it, write NA if it is unknown, or leave the column out (--metadata or --ignore)", text)
	case !errors.Is(err, cell.ErrBlank):
	case p.opts.Blank == BlankZero || c.ticks && p.opts.Blank == AutoBlank:
		return 0, nil
	case p.opts.Blank == BlankMissing:
		return math.NaN(), nil
	default:
		err = errors.New("a blank cell could mean zero or missing: add --blank zero or --blank missing")
	}
	if err != nil {
		return 0, p.table.CellError(row.Line, c.index, err)
	}
	return v, nil
}

// addRow records the labels of the next row of the matrix.
func (p *plan) addRow(row table.Row, id string) error {
	// A cell shares memory with its whole row, which is worth keeping only when the text is kept too.
	keep := strings.Clone
	if p.layout == TextLayout {
		keep = func(s string) string { return s }
	}
	held := &p.rows.held
	held.IDs = append(held.IDs, keep(id))
	if p.time != nil {
		held.Times = append(held.Times, keep(p.timeOf(row)))
	}
	for j, c := range p.metadata {
		held.Metadata[j] = append(held.Metadata[j], keep(table.Label(row.Cells[c.index])))
	}
	return p.rows.endRow()
}

// idOf returns the id of a row, or else the given number.
func (p *plan) idOf(row table.Row, number int) string {
	if p.id != nil {
		if id := p.nameOf(row, p.id); id != "" {
			return id
		}
	}
	return strconv.Itoa(number)
}
