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
func (o *objects) unwrap() error {
	var ahead []Row
	rest := o.next
	for len(ahead) < 2 {
		text, line, err := rest()
		if errors.Is(err, io.EOF) {
			rest = func() (string, int, error) { return "", 0, io.EOF }
			break
		} else if err != nil {
			return err
		}
		ahead = append(ahead, Row{[]string{strings.Clone(text)}, line})
	}
	if len(ahead) == 1 && isValidJSON(ahead[0].Cells[0]) {
		if records := o.recordsOf(gjson.Parse(ahead[0].Cells[0])); records != nil {
			ahead, o.table.Unit = nil, "record"
			for i, record := range records {
				ahead = append(ahead, Row{[]string{record}, i + 1})
			}
		}
	}
	o.next = func() (string, int, error) {
		if len(ahead) == 0 {
			return rest()
		}
		row := ahead[0]
		ahead = ahead[1:]
		return row.Cells[0], row.Line, nil
	}
	return nil
}

// recordsOf returns the rows of a table that an object holds, or nil if it is itself a row.
func (o *objects) recordsOf(object gjson.Result) (records []string) {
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
		return recordsOfColumns(object, o.isName)
	}
	// A web service wraps its list, as in {"data": [...]}, whereas a document has a text of its own.
	if !list.Exists() || object.Get("text").Exists() || 2*len(list.Raw) < len(object.Raw) {
		return nil
	}
	o.table.Notes = append(o.table.Notes, fmt.Sprintf("the records are those of the field %.40q", listName.Str))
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
