package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/dataset/internal/cell"
	"github.com/nmfkit/nmfkit/dataset/internal/table"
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

func firstFilled(row table.Row) int {
	return slices.IndexFunc(row.Cells, func(s string) bool { return s != "" })
}

// isTotalsRow reports whether a row that starts with a word like "Total" has otherwise only
// numbers and blanks. Where that could be a document or a term, the numbers must add up too.
func (t *part) isTotalsRow(row table.Row) bool {
	isBlank := func(c *column) bool { return c != nil && strings.TrimSpace(row.Cells[c.index]) == "" }
	switch {
	case slices.ContainsFunc(row.Cells[firstFilled(row)+1:], func(s string) bool { return cell.Classify(s) == cell.Other }):
		return false
	case t.layout == WideLayout:
		// With one row above it, a copy of that row would pass.
		sum := t.sum + t.subtotal
		return row.Line > t.table.Sample[min(1, len(t.table.Sample)-1)].Line && sum > 0 && isClose(sumOf(row, t.features, t.numbers), sum) || isBlank(t.time)
	}
	return slices.ContainsFunc(append([]*column{t.id, t.term, t.source, t.target, t.time}, t.texts...), isBlank)
}

func (p *plan) timeOf(row table.Row) string { return strings.TrimSpace(row.Cells[p.time.index]) }

// nameOf returns an id, a term or a node.
func (t *part) nameOf(row table.Row, c *column) string {
	name := row.Cells[c.index]
	if name != cell.Null || t.table.Lossy == nil {
		return table.Label(name)
	}
	if t.nanWarning == "" {
		t.nanWarning = fmt.Sprintf(`row %d, column %s is missing, and is read as the name "NaN": if it was NA in the file, %s`, row.Line, c.name(), table.Reload)
	}
	return "NaN"
}

// requiredName is nameOf for a cell that must not be blank.
func (t *part) requiredName(row table.Row, c *column) (string, error) {
	name := t.nameOf(row, c)
	if name == "" {
		return "", t.table.CellError(row.Line, c.index, errors.New("the name is blank: fill it in, or remove the row"))
	}
	return name, nil
}

// valueOf returns a cell of the matrix, or 1 if c is nil.
func (t *part) valueOf(row table.Row, c *column) (float64, error) {
	if c == nil {
		return 1, nil
	}
	text := row.Cells[c.index]
	v, err := t.numbers.Parse(text)
	switch {
	case err == nil:
		err = assemble.CheckValue(v)
	case c.ticks && isTick(text):
		return 1, nil
	case errors.Is(err, cell.ErrNotNumber):
		err = fmt.Errorf("%.40q is not a number: correct it, write NA if it is unknown, or leave the column out (--metadata or --ignore)", text)
	case !errors.Is(err, cell.ErrBlank):
	case t.opts.Blank == BlankZero || c.ticks && t.opts.Blank == AutoBlank:
		return 0, nil
	case t.opts.Blank == BlankMissing:
		return math.NaN(), nil
	default:
		err = errors.New("a blank cell could mean zero or missing: add --blank zero or --blank missing")
	}
	if err != nil {
		return 0, t.table.CellError(row.Line, c.index, err)
	}
	return v, nil
}

// idOf returns the id of a row, or "" if it has none.
func (t *part) idOf(row table.Row) string {
	if t.id == nil {
		return ""
	}
	return t.nameOf(row, t.id)
}

// orNumber returns id, or else the given number.
func orNumber(id string, number int) string {
	if id == "" {
		return strconv.Itoa(number)
	}
	return id
}
