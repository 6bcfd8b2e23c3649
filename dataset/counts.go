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
	if p.opts.Transpose {
		return p.readTransposed(names)
	}
	if p.id != nil && p.id.rank(termColumnNames[:4]) >= 0 {
		p.warn("the rows are named in the column %s, so they may be terms: if so, add --transpose", p.id.name())
	}
	p.labels.Terms = names
	return p.readFeatures(p.sink, func(row table.Row) error { return p.addRow(row, p.idOf(row, p.rows.count+1)) })
}

// readTransposed reads a table with a row for each term, and a column for each of the named documents.
func (p *plan) readTransposed(names []string) error {
	if p.time != nil || p.metadata != nil {
		p.warn("the rows are terms under --transpose, so their times and metadata are not used")
	}
	p.time, p.rows.held = nil, labelCells{}
	var terms []string
	err := p.readFeatures(assemble.Transposed(p.sink), func(row table.Row) error {
		terms = append(terms, strings.Clone(p.idOf(row, len(terms)+1)))
		return assemble.CheckDims(0, len(terms))
	})
	if p.id == nil {
		terms = numbered(termPrefix, 0, len(terms))
	}
	if p.table.Named {
		p.labels.IDs = names
	}
	p.labels.Terms, p.rows.count = terms, len(names)
	if first, second, found := firstRepeat(terms); found && err == nil {
		return fmt.Errorf("rows %d and %d are both named %.40q: rename one, or add them up", first+1, second+1, terms[first])
	}
	return err
}

// readFeatures passes the values of each row to sink, and then the row to endRow.
func (p *plan) readFeatures(sink assemble.Sink, endRow func(table.Row) error) error {
	entries, i := assemble.Batcher{Sink: sink}, int32(0)
	err := p.eachRow(func(row table.Row) error {
		for j, c := range p.features {
			if row.Cells[c.index] == "0" {
				continue
			}
			v, err := p.valueOf(row, c)
			if v != 0 {
				err = entries.Add(i, int32(j), v)
			}
			if err != nil {
				return err
			}
			if v > 0 {
				p.sum += v
			}
		}
		i++
		return endRow(row)
	})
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
	p.warnOfLookalikes("terms")
	return cmp.Or(err, entries.Flush())
}
