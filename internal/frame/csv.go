package frame

import (
	"io"
	"math"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/nmfkit/nmfkit/internal/parallel"
)

// Line is CSV text in the making. Each cell is followed by a comma, which End replaces.
type Line []byte

// Text adds a cell of text. One that a spreadsheet would run as a formula gets an apostrophe in front.
func (l Line) Text(s string) Line {
	if isFormula(s) {
		s = "'" + s
	}
	// Some spreadsheets also split at semicolons and tabs.
	if strings.ContainsAny(s, ",\"\r\n;\t") {
		s = `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
	}
	return append(append(l, s...), ',')
}

func isFormula(s string) bool {
	bare := strings.TrimLeftFunc(s, unicode.IsSpace)
	if bare == "" || !strings.ContainsRune("=+-@", rune(bare[0])) {
		return false
	}
	// A negative number, as an id or a period, is read back as it was written.
	_, err := strconv.ParseFloat(s, 64)
	return err != nil || s[0] != '-' || s[1] > '9'
}

// Numbers adds cells in the fewest digits that read back exactly. NaN is an empty cell.
func (l Line) Numbers(values ...float64) Line {
	for _, v := range values {
		switch {
		case v == 0:
			l = append(l, '0', ',')
		case math.IsNaN(v):
			l = append(l, ',')
		case math.Abs(v) >= 1 && math.Abs(v) < 1e15:
			l = append(strconv.AppendFloat(l, v, 'f', -1, 64), ',')
		default:
			l = append(strconv.AppendFloat(l, v, 'g', -1, 64), ',')
		}
	}
	return l
}

// End ends a row of at least one cell.
func (l Line) End() Line {
	l[len(l)-1] = '\n'
	return l
}

// WriteRows writes a header and n rows, each made by adding its cells to a
// line. Rows are formatted on several goroutines, in bounded memory.
func WriteRows(w io.Writer, threads int, header []string, n int, row func(line Line, i int) Line) error {
	var line Line
	for _, name := range header {
		line = line.Text(name)
	}
	if _, err := w.Write(line.End()); err != nil {
		return err
	}
	return AppendRows(w, threads, len(header), n, row)
}

// AppendRows is WriteRows without the header, for rows of the given number of cells.
func AppendRows(w io.Writer, threads, cells, n int, row func(line Line, i int) Line) error {
	chunkRows := max(1, 1<<15/cells)
	chunks := make([]Line, parallel.Threads(threads))
	// Chunks are begun in order. Each is written, while later ones are formatted, when the last has been.
	written := make([]chan struct{}, 1+(n+chunkRows-1)/chunkRows)
	for c := range written {
		written[c] = make(chan struct{})
	}
	close(written[0])
	var (
		err    error
		failed atomic.Bool
	)
	parallel.Ranges(threads, n, chunkRows, func(worker, lo, hi int) {
		defer close(written[lo/chunkRows+1])
		chunk := chunks[worker][:0]
		for i := lo; i < hi && !failed.Load(); i++ {
			chunk = row(chunk, i).End()
		}
		chunks[worker] = chunk
		if <-written[lo/chunkRows]; err == nil {
			_, err = w.Write(chunk)
			failed.Store(err != nil)
		}
	})
	return err
}

// WriteCSV writes a dataframe at full precision, where Gota's own writer keeps six decimals.
func WriteCSV(w io.Writer, df dataframe.DataFrame) error {
	if err := df.Error(); err != nil || df.Ncol() == 0 {
		return err
	}
	types := df.Types()
	return WriteRows(w, 0, df.Names(), df.Nrow(), func(line Line, i int) Line {
		for j, kind := range types {
			if cell := df.Elem(i, j); kind == series.Float || kind != series.String && cell.IsNA() {
				line = line.Numbers(cell.Float())
			} else {
				line = line.Text(cell.String())
			}
		}
		return line
	})
}
