package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/nmfkit/nmfkit/dataset/internal/cell"
)

// Reload is the remedy for whatever Gota's own readers lose.
const Reload = "load the file with dataset.ReadFrame, which keeps cells as written"

// Frame reads a Gota dataframe.
func Frame(df dataframe.DataFrame) (*Table, error) {
	if df.Err != nil {
		return nil, fmt.Errorf("the dataframe holds an error: %w", df.Err)
	}
	header, types := df.Names(), df.Types()
	rows := df.Nrow()
	if len(header) > 0 && header[0] == "X0" && !slices.Contains(header, "X1") {
		header[0] = "" // Gota's name for the unnamed index of R and pandas
	}
	t, err := newTable(header, "row", cutFrame(df, types))
	if err != nil {
		return nil, err
	}
	t.Lossy = func(j int) error { return checkNames(df, j, types[j]) }
	if !slices.Contains(types, series.Float) {
		t.Numbers.Mark = 0
	}
	if name, found := renamedRepeat(header); found {
		t.Notes = append(t.Notes, fmt.Sprintf("%q and %q are separate columns; Gota gives those names to two columns that are both named %q", name+"_0", name+"_1", name))
	}
	for j, kind := range types {
		for i := 0; kind == series.Bool && i < rows && len(t.Warnings) == 0; i++ {
			if df.Elem(i, j).IsNA() {
				t.Warnings = append(t.Warnings, fmt.Sprintf("row %d of the boolean column %s is missing: if the file had a number there, Gota lost it, so %s", i+1, t.ColumnName(j), Reload))
			}
		}
	}
	return t, nil
}

func cutFrame(df dataframe.DataFrame, types []series.Type) cutter {
	const cellsPerPiece = 1 << 15
	var pieces []piece
	rows, step := df.Nrow(), 1+cellsPerPiece/max(1, len(types))
	for first := 0; first < rows; first += step {
		pieces = append(pieces, func(*Findings) source {
			i, cells := first, make([]string, len(types))
			return func() (Row, error) {
				if i == min(first+step, rows) {
					return Row{}, io.EOF
				}
				for j, kind := range types {
					cells[j] = frameCell(df.Elem(i, j), kind)
				}
				i++
				return Row{cells, i}, nil
			}
		})
	}
	return listed(pieces...)
}

// renamedRepeat finds a name that has the endings _0 and _1 and no further one.
func renamedRepeat(header []string) (string, bool) {
	names := make(map[string]bool, len(header))
	for _, name := range header {
		names[name] = true
	}
	for _, name := range header {
		if stem, ok := strings.CutSuffix(name, "_0"); ok && names[stem+"_1"] && !names[stem+"_2"] {
			return stem, true
		}
	}
	return "", false
}

// frameCell avoids Element.String for floats, which keeps only six decimals.
func frameCell(e series.Element, kind series.Type) string {
	switch {
	case e.IsNA():
		return cell.Null
	case kind == series.Float:
		return spellFloat(e.Float(), 64)
	case kind == series.Int:
		n, _ := e.Int() // It fails only for NA.
		return strconv.Itoa(n)
	}
	return e.String()
}

// spellFloat writes a number with no exponent, and with the digits that its size in bits needs.
func spellFloat(v float64, bits int) string {
	if n := int(v); v > 0 && v < 1<<24 && float64(n) == v || v == 0 { // Counts are common, and far quicker to write.
		return strconv.Itoa(n)
	}
	return strconv.FormatFloat(v, 'f', -1, bits)
}

// checkNames refuses a column of names that Gota's type detection may have merged.
func checkNames(df dataframe.DataFrame, j int, kind series.Type) error {
	for i := 0; kind == series.Float && i < df.Nrow(); i++ {
		if v := df.Elem(i, j).Float(); v > math.Floor(v) || math.Abs(v) >= 1<<53 {
			return errors.New("the dataframe holds these names as floats, which merges 2020.10 with 2020.1 and long ids with each other: " + Reload)
		}
	}
	return nil
}
