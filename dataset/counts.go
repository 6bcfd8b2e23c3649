package dataset

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/dataset/internal/intern"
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
	return p.readFeatures(p.sink, func(cells *labelCells, i int) error {
		return p.addRow(cells, i, orNumber(cells.IDs[i], p.rows.count+1))
	})
}

// readTransposed reads a table with a row for each term, and a column for each of the named documents.
func (p *plan) readTransposed(names []string) error {
	if p.time != nil || p.metadata != nil {
		p.warn("the rows are terms under --transpose, so their times and metadata are not used")
	}
	p.time, p.rows.held = nil, labelCells{}
	var terms []string
	err := p.readFeatures(assemble.Transposed(p.sink), func(cells *labelCells, i int) error {
		terms = append(terms, strings.Clone(orNumber(cells.IDs[i], len(terms)+1)))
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

// readFeatures passes the values of the rows to sink, and the labels of each to endRow.
func (p *plan) readFeatures(sink assemble.Sink, endRow func(cells *labelCells, i int) error) error {
	indexes := make([]int32, len(p.features)) // closer together in memory than the columns
	for j, c := range p.features {
		indexes[j] = int32(c.index)
	}
	rows := int32(0)
	return p.eachRow(func(t *part, row table.Row) error {
		i := int32(len(t.cells.IDs))
		for j, index := range indexes {
			if row.Cells[index] == "0" {
				continue
			}
			v, err := t.valueOf(row, p.features[j])
			if err != nil {
				return err
			}
			if v != 0 {
				t.entries.Add(i, int32(j), v)
			}
			if v > 0 {
				t.subtotal += v
			}
		}
		t.holdLabels(row, t.idOf(row))
		return nil
	}, func(t *part) error {
		for i := range t.cells.IDs {
			if err := endRow(&t.cells, i); err != nil {
				return err
			}
		}
		for e := range t.entries.Row {
			t.entries.Row[e] += rows
		}
		rows += int32(len(t.cells.IDs))
		return sink.Add(&t.entries)
	})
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
	var terms, documents intern.Numbers
	var rowOf []int32 // by the number of a document; 0 until it has a row, and then that row plus 1
	// A part has labels for each run of one document, whose number is its key. Its entries' rows count the runs.
	err := p.eachRow(func(t *part, row table.Row) error {
		id, idErr := t.requiredName(row, p.id)
		term, termErr := t.requiredName(row, p.term)
		v, err := t.valueOf(row, p.value)
		if idErr != nil || termErr != nil || err != nil {
			return cmp.Or(idErr, termErr, err)
		}
		if last := len(t.keys) - 1; last < 0 || id != t.cells.IDs[last] || p.time != nil && t.timeOf(row) != t.cells.Times[last] {
			document := documents.Name(id)
			if p.time != nil {
				document = documents.Pair(document, documents.Name(t.timeOf(row)))
			}
			t.keys = append(t.keys, document)
			t.holdLabels(row, id)
		}
		t.entries.Add(int32(len(t.keys)-1), terms.Name(term), v)
		return nil
	}, func(t *part) error {
		rowOf = append(rowOf, make([]int32, documents.Len()-len(rowOf))...)
		for run, document := range t.keys {
			if rowOf[document] == 0 {
				if err := p.addRow(&t.cells, run, t.cells.IDs[run]); err != nil {
					return err
				}
				rowOf[document] = int32(p.rows.count)
			}
			t.keys[run] = rowOf[document] - 1
		}
		for e, run := range t.entries.Row {
			t.entries.Row[e] = t.keys[run]
		}
		return p.sink.Add(&t.entries)
	})
	if err != nil {
		return err
	}
	p.labels.Terms, p.places = sortNames(terms.Names(), withoutNumber)
	p.warnOfLookalikes("terms")
	return nil
}
