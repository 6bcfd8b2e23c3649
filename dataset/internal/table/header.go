package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nmfkit/nmfkit/dataset/internal/cell"
)

// Options say how to find the table in a text file or a sheet.
type Options struct {
	Separator  rune // 0 to detect
	Sheet      string
	HeaderLine int // 0 to detect
	NoHeader   bool
	// IsName reports whether a cell is a usual name for a column, such as "id".
	IsName func(string) bool
}

// ErrEmpty is the error for a file with nothing in it.
var ErrEmpty = errors.New("the file is empty: check that the export finished")

// startBelowTitle finds the header among the first rows, which may hold a title and notes.
func (t *Table) startBelowTitle(o Options) error {
	rest := t.next
	rows, err := sample(func() (Row, error) {
		for {
			if row, err := rest(); err != nil || extent(row.Cells) > 0 && row.Line >= o.HeaderLine {
				return row, err
			}
		}
	})
	switch {
	case err != nil:
		return err
	case len(rows) == 0 && o.HeaderLine > 1:
		return fmt.Errorf("there is nothing on %s %d or below: lower --header-line", t.Unit, o.HeaderLine)
	case len(rows) == 0:
		return ErrEmpty
	}
	width := usualWidth(rows)
	headless := o.NoHeader
	if o.HeaderLine == 0 {
		if first := t.findHeader(rows, width, o); first > 0 {
			t.Notes = append(t.Notes, fmt.Sprintf("the table starts on %s %d; what is above it, from %.30q, is skipped (--header-line)", t.Unit, rows[first].Line, rows[0].Cells[0]))
			rows = rows[first:]
		}
		if !headless {
			if headless, err = t.looksLikeData(rows, o); err != nil {
				return err
			} else if headless {
				t.Notes = append(t.Notes, fmt.Sprintf("%s %d looks like data, so the table has no header (--header-line %[2]d)", t.Unit, rows[0].Line))
			}
		}
	}
	if headless {
		t.Header, t.next = make([]string, max(width, extent(rows[0].Cells))), replay(rows, rest)
		return t.start(nil)
	}
	// Qualtrics puts each question's wording, and then its own code for it, below the names.
	if len(rows) > 2 && strings.HasPrefix(rows[2].Cells[0], `{"ImportId"`) {
		t.Notes = append(t.Notes, fmt.Sprintf("%ss %d and %d describe a survey's questions, and are skipped", t.Unit, rows[1].Line, rows[2].Line))
		rows = slices.Delete(rows, 1, 3)
	}
	t.next = replay(rows[1:], rest)
	return t.start(t.fullHeader(rows))
}

// fullHeader returns the first row, with a blank name for each column that has data and no name.
func (t *Table) fullHeader(rows []Row) []string {
	header := rows[0].Cells
	if t.lacksRowNames(rows) {
		return append([]string{""}, header...)
	}
	width := extent(header)
	for _, row := range rows[1:] {
		// In a text file, cells beyond the header's last separator are the sign of a stray one.
		if n := extent(row.Cells); t.padded || n <= len(header) {
			width = max(width, n)
		}
	}
	return append(header[:extent(header)], make([]string, width-extent(header))...)
}

func usualWidth(rows []Row) int {
	widths := make([]int, len(rows))
	for i, row := range rows {
		widths[i] = extent(row.Cells)
	}
	width, _ := commonest(widths)
	return width
}

// lacksRowNames reports whether the first row is a header as R's write.table
// leaves it, with no cell above the distinct row names.
func (t *Table) lacksRowNames(rows []Row) bool {
	if t.padded || len(rows) < 2 || len(rows[0].Cells) != extent(rows[1].Cells)-1 {
		return false
	}
	seen := map[string]bool{}
	for _, row := range rows[1:] {
		if len(row.Cells) != len(rows[1].Cells) || seen[row.Cells[0]] {
			return false
		}
		seen[row.Cells[0]] = true
	}
	// The extra cell may instead come from a comma in prose, which leaves no number where it should be.
	_, numbered := cell.Whole(rows[1].Cells[0])
	if strings.EqualFold(strings.TrimSpace(rows[0].Cells[0]), "id") {
		return numbered && !strings.Contains(rows[1].Cells[1], " ")
	}
	return numbered || isValue(rows[1].Cells[len(rows[1].Cells)-1])
}

// findHeader returns the first row as wide as the table, unless one near it is more like a header.
func (t *Table) findHeader(rows []Row, width int, o Options) int {
	first := max(0, slices.IndexFunc(rows, func(row Row) bool { return extent(row.Cells) >= width && !isComment(row, width) }))
	if o.NoHeader {
		return first
	}
	if first > 0 && rows[first].Line == rows[first-1].Line+1 {
		// The row above may be a header that is short, or that rows with stray separators outgrow.
		above := rows[first-1]
		if !isComment(above, 0) && (names(above, o) > names(rows[first], o) && (extent(above.Cells) > 1 || width == 2) ||
			width > 2 && extent(above.Cells) == width-1 && hasValues(rows[first]) && !hasValues(above)) {
			return first - 1
		}
	}
	const reach = 10
	for i := first + 1; i < min(first+reach, len(rows)-1) && names(rows[first], o) < 2; i++ {
		row := rows[i]
		if extent(row.Cells) < width || hasValues(row) || namesRecur(rows, i, o) {
			continue
		}
		afterGap := row.Line > rows[i-1].Line+1 && !slices.ContainsFunc(rows[i-1].Cells, isMultiline)
		known := names(row, o)
		named := known > names(rows[first], o) && (known > 1 || afterGap || width == 1 && i == first+1)
		belowGroups := i == first+1 && width > 2 && slices.Contains(rows[first].Cells[1:width], "") && !slices.Contains(row.Cells[1:width], "")
		if named || belowGroups && hasValues(rows[i+1]) {
			return i
		}
	}
	return first
}

func isMultiline(s string) bool { return strings.Contains(s, "\n") }

// isComment reports whether a row is like "# exported by ...", rather than a header that starts with "#".
func isComment(row Row, width int) bool {
	return strings.HasPrefix(row.Cells[0], "#") && len(row.Cells) != width
}

// names counts the usual column names among the first cells of a row.
func names(row Row, o Options) int {
	n := 0
	for _, c := range row.Cells[:min(len(row.Cells), namedCells)] {
		if isName(c, o) {
			n++
		}
	}
	return n
}

const namedCells = 20

// isName leaves out "no", which is an answer more often than it is short for "number".
func isName(s string, o Options) bool {
	return len(s) < 40 && o.IsName(s) && cell.Classify(s) != cell.Flag
}

// namesRecur reports whether the usual names in a row are only values of their columns, as "student" or "comment" can be.
func namesRecur(rows []Row, i int, o Options) bool {
	found := false
	for j, c := range rows[i].Cells[:min(len(rows[i].Cells), namedCells)] {
		if isName(c, o) {
			if found = true; !recurs(rows, rows[i], c, j) {
				return false
			}
		}
	}
	return found
}

// recurs reports whether a column holds a value in some row that is not a copy of the given one.
func recurs(rows []Row, given Row, value string, column int) bool {
	return slices.ContainsFunc(rows, func(row Row) bool {
		return column < len(row.Cells) && row.Cells[column] == value && !slices.Equal(row.Cells, given.Cells)
	})
}

func isValue(s string) bool { return cell.Classify(s) == cell.Number || cell.IsDate(s) }

func hasValues(row Row) bool { return slices.ContainsFunc(row.Cells, isValue) }

// looksLikeData reports whether the first row is data. It is a header if it
// puts a word above any column of numbers or dates.
func (t *Table) looksLikeData(rows []Row, o Options) (bool, error) {
	top := rows[0].Cells[:extent(rows[0].Cells)]
	if strings.TrimSpace(top[0]) == "" || isName(top[0], o) || names(rows[0], o) > 0 && !hasValues(rows[0]) {
		return false, nil
	}
	below := rows[min(1, len(rows)-1)].Cells
	var values []string
	for j, name := range top {
		switch {
		case isValue(name):
			values = append(values, strings.TrimSpace(name))
		case j < len(below) && isValue(below[j]) && (cell.Classify(name) == cell.Other || cell.Classify(name) == cell.Flag):
			return false, nil
		}
	}
	unsure := t.Errorf(rows[0].Line, "this may be a header or the first row of data: add --header-line %d or --no-header", rows[0].Line)
	if len(values) == 0 {
		// In pairs, such as a label and a text or the ends of an edge, the values come again.
		if len(top) == 2 && (recurs(rows, rows[0], top[0], 0) || recurs(rows, rows[0], top[0], 1) || recurs(rows, rows[0], top[1], 0) || recurs(rows, rows[0], top[1], 1)) {
			return true, nil
		}
		if slices.ContainsFunc(top, isStatement) {
			return false, unsure
		}
		return isAnswers(top), nil
	}
	if !slices.ContainsFunc(values, func(s string) bool { return !cell.IsDate(s) }) && !slices.ContainsFunc(below, cell.IsDate) {
		return false, nil // a column for each date
	}
	least, rising, consecutive := sequence(values)
	years := least >= 1500 && least < 2100
	switch {
	case len(values) < 2 || !rising:
		return true, nil
	case years && len(values) > 2, least == 0 && consecutive && len(values) > 3: // pandas numbers its columns from 0
		return false, nil
	case years, least == 0 && consecutive, least == 1 && consecutive && len(values) > 5:
		return false, unsure
	}
	return true, nil
}

// isAnswers reports whether cells are all yes, no or missing, apart from a name before three or more.
func isAnswers(cells []string) bool {
	if len(cells) > 3 {
		cells = cells[1:]
	}
	isFlag := func(s string) bool { return cell.Classify(s) == cell.Flag }
	return slices.ContainsFunc(cells, isFlag) && !slices.ContainsFunc(cells, func(s string) bool { return !isFlag(s) && !cell.IsAbsent(s) })
}

// isStatement reports whether a cell is more like a document than like a column name or a survey question.
func isStatement(s string) bool {
	words := len(strings.Fields(s))
	return (words >= 6 || words >= 3 && strings.HasSuffix(s, ".")) && !strings.ContainsAny(s, "?:")
}

// sequence describes cells that are whole numbers.
func sequence(cells []string) (first int64, rising, consecutive bool) {
	first, _ = cell.Whole(cells[0])
	previous := first - 1
	for _, c := range cells {
		n, ok := cell.Whole(c)
		if !ok || n <= previous {
			return first, false, false
		}
		previous = n
	}
	return first, true, previous-first+1 == int64(len(cells))
}
