package table

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/nmfkit/nmfkit/dataset/internal/cell"
)

// unwrap looks ahead, and if the file is one object that holds a table, goes on to that table's records.
func (t *Table) unwrap(cut cutter, isName func(string) bool) (cutter, error) {
	var seen []piece
	var ahead Table
	ahead.readFrom(func() (piece, error) {
		open, err := cut()
		if err == nil {
			seen = append(seen, open)
		}
		return open, err
	})
	var texts []string
	for len(texts) < 2 {
		row, err := ahead.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		texts = append(texts, row.Cells[0])
	}
	if len(texts) == 1 && isValidJSON(texts[0]) {
		if records := t.recordsOf(gjson.Parse(texts[0]), isName); records != nil {
			rows := make([]Row, len(records))
			for i := range rows {
				rows[i] = Row{records[i : i+1], i + 1}
			}
			t.Unit = "record"
			return inBatches(replay(rows, noRows)), nil
		}
	}
	return chained(listed(seen...), cut), nil
}

// recordsOf returns the rows of a table that an object holds, or nil if it is itself a row.
func (t *Table) recordsOf(object gjson.Result, isName func(string) bool) (records []string) {
	if !object.IsObject() {
		return nil
	}
	var list, listName gjson.Result
	allObjects := true
	for name, value := range object.ForEach {
		allObjects = allObjects && value.IsObject()
		if value.IsArray() && value.Get("0").IsObject() && len(value.Raw) > len(list.Raw) {
			list, listName = value, name
		}
	}
	if allObjects {
		return recordsOfColumns(object, isName)
	}
	// A web service wraps its list, as in {"data": [...]}, whereas a document has a text of its own.
	if !list.Exists() || object.Get("text").Exists() || 2*len(list.Raw) < len(object.Raw) {
		return nil
	}
	t.Notes = append(t.Notes, fmt.Sprintf("the records are those of the field %.40q", listName.Str))
	for _, record := range list.Array() {
		records = append(records, record.Raw)
	}
	return records
}

// recordsOfColumns reads {column: {row: cell}}, which pandas writes by default, and {row: {column: cell}}.
func recordsOfColumns(object gjson.Result, isName func(string) bool) (records []string) {
	rows := map[string]int{}
	var fields [][]string
	byColumn := isByColumn(object, isName)
	for outer, cells := range object.ForEach {
		for inner, value := range cells.ForEach {
			row, column := outer, inner
			if byColumn {
				row, column = inner, outer
			}
			i, known := rows[row.Str]
			if !known {
				i, rows[row.Str] = len(fields), len(fields)
				fields = append(fields, []string{`"":` + row.Raw}) // an unnamed index
			}
			fields[i] = append(fields[i], column.Raw+":"+value.Raw)
		}
	}
	for _, record := range fields {
		records = append(records, "{"+strings.Join(record, ",")+"}")
	}
	return records
}

// isByColumn reports whether the outer keys are columns. They are unless they are numbers, or only the inner ones have usual names.
func isByColumn(object gjson.Result, isName func(string) bool) bool {
	var outerNamed, innerNamed bool
	numbered, first := true, true
	for outer, cells := range object.ForEach {
		_, whole := cell.Whole(outer.Str)
		numbered, outerNamed = numbered && whole, outerNamed || isName(outer.Str)
		if first {
			for inner := range cells.ForEach {
				innerNamed = innerNamed || isName(inner.Str)
			}
		}
		first = false
	}
	return outerNamed || !numbered && !innerNamed
}
