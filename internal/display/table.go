package display

import (
	"html"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
)

const (
	ellipsis          = "…"
	maxCellRunes      = 200
	maxUnwrappedRunes = 30
	gap               = -1 // in a list of positions, stands for those left out
)

// window shows all of up to limit positions, and otherwise only the two ends.
type window struct{ limit, head, tail int }

var (
	rowWindow    = window{limit: 50, head: 5, tail: 5}
	columnWindow = window{limit: 24, head: 12, tail: 4}
)

func (w window) positions(n int) []int {
	var shown []int
	for i := 0; i < n; i++ {
		if n > w.limit && i == w.head {
			shown, i = append(shown, gap), n-w.tail
		}
		shown = append(shown, i)
	}
	return shown
}

// column is what is shown of a dataframe's column: its name, then its cells.
type column struct {
	cells   []string
	width   int // of the longest, in runes
	numeric bool
}

// grid is a table of any size, of which only the cells that are shown are read.
type grid struct {
	rows, columns int
	name          func(j int) string
	at            func(i, j int) series.Element
}

func frameGrid(df dataframe.DataFrame) grid {
	names := df.Names()
	return grid{df.Nrow(), df.Ncol(), func(j int) string { return names[j] }, df.Elem}
}

func (g grid) visibleColumns() []column {
	rows := rowWindow.positions(g.rows)
	var columns []column
	for _, j := range columnWindow.positions(g.columns) {
		elements := make([]series.Element, len(rows)) // nil in a gap
		name := ellipsis
		if j != gap {
			name = g.name(j)
			for at, i := range rows {
				if i != gap {
					elements[at] = g.at(i, j)
				}
			}
		}
		columns = append(columns, newColumn(name, elements))
	}
	return columns
}

func newColumn(name string, elements []series.Element) column {
	c := column{cells: []string{shorten(name)}}
	decimals := sharedDecimals(elements)
	for _, e := range elements {
		cell := ellipsis
		if e != nil {
			c.numeric = e.Type() == series.Float || e.Type() == series.Int
			if cell = shorten(e.String()); e.Type() == series.Float {
				cell = formatFloat(e.Float(), decimals)
			}
		}
		c.cells = append(c.cells, cell)
	}
	for _, cell := range c.cells {
		c.width = max(c.width, utf8.RuneCountInString(cell))
	}
	return c
}

// sharedDecimals gives a column's largest fraction four digits, so that its decimal points line up.
func sharedDecimals(elements []series.Element) int {
	largest := 0.0
	for _, e := range elements {
		if e == nil || e.Type() != series.Float {
			continue
		}
		if v := math.Abs(e.Float()); v > largest && v != math.Trunc(v) {
			largest = v
		}
	}
	if largest == 0 {
		return 0
	}
	return min(max(3-int(math.Floor(math.Log10(largest))), 1), 6)
}

// formatFloat switches to an exponent where fixed decimals would hide a value or run on.
func formatFloat(v float64, decimals int) string {
	if size := math.Abs(v); size >= 1e15 || size > 0 && size < math.Pow10(-decimals) {
		return strconv.FormatFloat(v, 'e', 1, 64)
	}
	return strconv.FormatFloat(v, 'f', decimals, 64)
}

// oneLine turns each run of spaces and control characters into one space.
func oneLine(s string) string {
	blank := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(s, "\uFFFD"), blank), " ")
}

func shorten(s string) string {
	runes := 0
	for at := range s {
		if runes++; runes > maxCellRunes {
			return oneLine(s[:at]) + ellipsis
		}
	}
	return oneLine(s)
}

func writeHTMLTable(out *strings.Builder, columns []column) {
	writeRow := func(i int, tag string) {
		out.WriteString("<tr>")
		for _, c := range columns {
			out.WriteString("<" + tag)
			switch { // Jupyter aligns cells to the right, and wraps ids and dates as readily as prose.
			case c.numeric:
			case c.width > maxUnwrappedRunes:
				out.WriteString(` style="text-align:left"`)
			default:
				out.WriteString(` style="text-align:left;white-space:nowrap"`)
			}
			out.WriteString(">" + html.EscapeString(c.cells[i]) + "</" + tag + ">")
		}
		out.WriteString("</tr>\n")
	}
	out.WriteString(`<table style="margin:0.3em 0"><thead>`)
	writeRow(0, "th")
	out.WriteString("</thead><tbody>")
	for i := 1; i < len(columns[0].cells); i++ {
		writeRow(i, "td")
	}
	out.WriteString("</tbody></table>")
}

func writeTextTable(out *strings.Builder, columns []column) {
	lines := make([]string, len(columns[0].cells))
	for _, c := range columns {
		for i, cell := range c.cells {
			padding := strings.Repeat(" ", c.width-utf8.RuneCountInString(cell))
			if c.numeric {
				lines[i] += padding + cell + "  "
			} else {
				lines[i] += cell + padding + "  "
			}
		}
	}
	for _, line := range lines {
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
}
