package table

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/nmfkit/nmfkit/dataset/internal/cell"
)

// JSON reads one object a line, an array of objects or texts, or one object that holds a table. The
// columns are the fields of the first objects, with nested ones named as in "user.name".
func JSON(r io.Reader, head []byte, options Options) (*Table, error) {
	t := &Table{Unit: "line", Borrowed: true, Numbers: cell.Numbers{Mark: '.'}, padded: true, generated: true}
	cut := cutPlainLines(r, false)
	head = bytes.TrimSpace(head)
	if bytes.HasPrefix(head, []byte("[")) {
		t.Unit, cut = "record", cutArray(r)
	} else if first, _, whole := bytes.Cut(head, []byte("\n")); whole && len(bytes.TrimSpace(first)) == 1 {
		t.Unit, cut = "record", inBatches(jsonValues(r, false, 0))
	}
	cut, err := t.unwrap(cut, options.IsName)
	if err != nil {
		return nil, err
	}
	all := &fields{columns: map[string]int{}}
	t.readFrom(converted(cut, func(found *Findings) func(Row) (Row, error) {
		return (&objects{table: t, fields: all, found: found}).row
	}))
	rows, err := sample(t.next)
	if err != nil {
		return nil, err
	}
	all.closed, t.next = true, replay(rows, t.next)
	return t, t.start(all.header)
}

// fields are the columns of a JSON file. They grow until the sample is taken, and are only read afterwards.
type fields struct {
	header  []string
	columns map[string]int
	closed  bool
}

// objects turns the records of one piece into rows.
type objects struct {
	*fields
	table *Table
	found *Findings
	cells []string
	last  int // the column of the last field
}

func (o *objects) row(record Row) (Row, error) {
	text, line := record.Cells[0], record.Line
	if o.table.Unit == "record" && text[0] == '"' {
		text = `{"text":` + text + "}"
	}
	object := gjson.Parse(text)
	if !object.IsObject() || !isValidJSON(text) {
		return Row{}, o.table.Errorf(line, `this is not a complete JSON object: give each document as {"text": "..."} on a line of its own`)
	}
	o.cells, o.last = append(o.cells[:0], make([]string, len(o.header))...), -1
	o.addFields("", object, 0)
	return Row{o.cells, line}, nil
}

// isValidJSON leaves text that might be deeply nested to the standard validator, which is slower but does not recurse.
func isValidJSON(text string) bool {
	const shallow = 1000
	if len(text) < shallow || strings.Count(text, "[")+strings.Count(text, "{") < shallow {
		return gjson.Valid(text)
	}
	return json.Valid([]byte(text))
}

func (o *objects) addFields(prefix string, object gjson.Result, depth int) {
	const deepest = 4
	object.ForEach(func(key, value gjson.Result) bool {
		if name := prefix + key.Str; value.IsObject() && depth < deepest {
			o.addFields(name+".", value, depth+1)
		} else if j := o.column(name); j >= 0 {
			o.cells[j] = jsonCell(value)
		}
		return true
	})
}

// column returns -1 for a field that came too late.
func (o *objects) column(name string) int {
	if next := o.last + 1; next < len(o.header) && o.header[next] == name {
		o.last = next // Fields mostly come in one order.
		return next
	}
	j, known := o.columns[name]
	switch {
	case known:
	case o.closed:
		o.found.addUnread(name)
		return -1
	default:
		j, o.header, o.cells = len(o.header), append(o.header, name), append(o.cells, "")
		o.columns[name] = j
	}
	o.last = j
	return j
}

func jsonCell(value gjson.Result) string {
	switch {
	case value.Type == gjson.String:
		return value.Str
	case value.Type == gjson.Null:
		return cell.Null
	case value.IsArray():
		items := value.Array()
		if slices.ContainsFunc(items, func(item gjson.Result) bool { return item.Type != gjson.String }) {
			break
		}
		words := make([]string, len(items))
		for i, item := range items {
			words[i] = item.Str
		}
		return strings.Join(words, " ")
	}
	return value.Raw // A number keeps its digits, so long ids stay distinct.
}
