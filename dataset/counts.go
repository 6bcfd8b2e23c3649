package dataset

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/dataset/internal/table"
)

// readWide streams a table with a column for each term, keeping only the cells that are not zero.
func (p *plan) readWide() error {
	names, err := p.featureNames()
	if err != nil {
		return err
	}
	entries := assemble.Batcher{Sink: p.sink}
	addRow := p.addRow
	if p.opts.Transpose {
		if p.time != nil || p.metadata != nil {
			p.warn("the rows are terms under --transpose, so their times and metadata are not used")
		}
		entries.Sink, p.time = assemble.Transposed(p.sink), nil
		addRow = func(_ table.Row, term string) error {
			p.labels.Terms, p.rows.count = append(p.labels.Terms, strings.Clone(term)), p.rows.count+1
			return nil
		}
	} else if p.id != nil && p.id.rank(termColumnNames[:4]) >= 0 {
		p.warn("the rows are named in the column %s, so they may be terms: if so, add --transpose", p.id.name())
	}
	err = p.eachRow(func(row table.Row) error {
		for j, c := range p.features {
			if row.Cells[c.index] == "0" {
				continue
			}
			v, err := p.valueOf(row, c)
			if v > 0 {
				p.sum += v
			}
			if v != 0 {
				err = entries.Add(int32(p.rows.count), int32(j), v)
			}
			if err != nil {
				return err
			}
		}
		return addRow(row, p.idOf(row, p.rows.count+1))
	})
	if !p.opts.Transpose {
		p.labels.Terms = names
		return cmp.Or(err, entries.Flush())
	}
	if p.id == nil {
		p.labels.Terms = numbered(termPrefix, 0, p.rows.count)
	}
	if p.table.Named {
		p.labels.IDs = names
	}
	p.rows.count, p.rows.held = len(names), labelCells{}
	if first, second, found := firstRepeat(p.labels.Terms); found && err == nil {
		return fmt.Errorf("rows %d and %d are both named %.40q: rename one, or add them up", first+1, second+1, p.labels.Terms[first])
	}
	return cmp.Or(err, entries.Flush())
}

func (p *plan) featureNames() ([]string, error) {
	names := make([]string, len(p.features))
	for j, c := range p.features {
		if names[j] = p.table.Header[c.index]; names[j] == "" {
			names[j] = termPrefix + strconv.Itoa(j+1)
		}
	}
	if first, second, found := firstRepeat(names); found {
		return nil, fmt.Errorf("columns %d and %d are both named %.40q: rename one, or leave it out with --ignore %[2]d", p.features[first].index+1, p.features[second].index+1, names[first])
	}
	return names, nil
}

// readLong reads a table with a row for each document and term. Documents keep
// the order in which they first appear, and terms are sorted. An id that recurs at another time is another row.
func (p *plan) readLong() error {
	type document struct{ id, time string }
	var terms numbering
	var last document
	var current int32
	rowOf := map[document]int32{}
	entries := assemble.Batcher{Sink: p.sink}
	err := p.eachRow(func(row table.Row) error {
		id, idErr := p.requiredName(row, p.id)
		term, termErr := p.requiredName(row, p.term)
		v, err := p.valueOf(row, p.value)
		if err = cmp.Or(idErr, termErr, err); err != nil {
			return err
		}
		d := document{id: id}
		if p.time != nil {
			d.time = p.timeOf(row)
		}
		if d != last {
			var known bool
			if current, known = rowOf[d]; !known {
				current = int32(p.rows.count)
				rowOf[document{strings.Clone(d.id), strings.Clone(d.time)}], err = current, p.addRow(row, id)
			}
			last = d
		}
		return cmp.Or(err, entries.Add(current, terms.number(term), v))
	})
	p.labels.Terms, p.places = sortNames(terms.names, compareNaturally)
	return cmp.Or(err, entries.Flush())
}
