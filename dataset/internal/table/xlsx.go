package table

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/nmfkit/nmfkit/dataset/internal/cell"
)

// XLSX reads one sheet of a workbook: the named one, or else the first that has a table. Close the table after use.
func XLSX(r io.Reader, o Options) (t *Table, err error) {
	defer recoverDamage("workbook", &err)
	book, err := excelize.OpenReader(r)
	if err != nil {
		return nil, damaged("workbook", err)
	}
	t = &Table{Unit: "row", Numbers: cell.Numbers{Mark: '.'}, padded: true, closers: []io.Closer{book}}
	if err = t.openSheet(book, o); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (t *Table) openSheet(book *excelize.File, o Options) error {
	names := book.GetSheetList()
	name, err := chooseSheet(book, names, o.Sheet)
	if err != nil {
		return err
	}
	if o.Sheet == "" && len(names) > 1 {
		t.Notes = append(t.Notes, fmt.Sprintf("sheet: %q, of %q (--sheet)", name, names))
	}
	s := &sheet{}
	if properties, err := book.GetWorkbookProps(); err == nil && properties.Date1904 != nil {
		s.from1904 = *properties.Date1904
	}
	for _, rows := range []**excelize.Rows{&s.raw, &s.shown} {
		if *rows, err = book.Rows(name); err != nil {
			return damaged("workbook", err)
		}
		t.closers = append(t.closers, *rows)
	}
	t.readFrom(inBatches(s.next))
	return t.startBelowTitle(o)
}

func chooseSheet(book *excelize.File, names []string, wanted string) (string, error) {
	if wanted != "" {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) }); i >= 0 {
			return names[i], nil
		}
		if n, err := strconv.Atoi(wanted); err == nil && n >= 1 && n <= len(names) {
			return names[n-1], nil
		}
		return "", fmt.Errorf("there is no sheet %q: choose one of %q (--sheet)", wanted, names)
	}
	// A cover sheet has a few lines of notes, so a sheet with more cells beats it.
	const enough = 20
	best, most := "", 0
	for _, name := range names {
		if most < enough {
			if n := countCells(book, name, enough); n > most {
				best, most = name, n
			}
		}
	}
	if best == "" {
		return "", ErrEmpty
	}
	return best, nil
}

// countCells counts up to enough cells of a visible sheet.
func countCells(book *excelize.File, name string, enough int) (n int) {
	if visible, _ := book.GetSheetVisible(name); !visible {
		return 0
	}
	rows, err := book.Rows(name)
	if err != nil {
		return 0 // a chart sheet
	}
	defer func() { _ = rows.Close() }()
	for n < enough && rows.Next() {
		cells, _ := rows.Columns(excelize.Options{RawCellValue: true})
		n += len(cells)
	}
	return n
}

// sheet reads the values as stored, which keeps their precision, and beside them
// the values as shown, which alone tell a date, a flag or the id 007 from a number.
type sheet struct {
	raw, shown *excelize.Rows
	from1904   bool
	line       int
	formatted  bool // some cell was not a plain number or text
}

// plainRows is how many rows without formats show that the rest need be read only once.
const plainRows = 200

func (s *sheet) next() (row Row, err error) {
	defer recoverDamage("workbook", &err)
	if !s.raw.Next() {
		return Row{}, cmp.Or(damaged("workbook", s.raw.Error()), io.EOF)
	}
	s.line++
	cells, err := s.raw.Columns(excelize.Options{RawCellValue: true})
	if err == nil && (s.formatted || s.line <= plainRows) && s.shown.Next() {
		var shown []string
		shown, err = s.shown.Columns()
		for j := range min(len(cells), len(shown)) {
			if meant := s.meaning(cells[j], shown[j]); meant != cells[j] {
				cells[j], s.formatted = meant, true
			}
		}
	}
	return Row{cells, s.line}, damaged("workbook", err)
}

func (s *sheet) meaning(raw, shown string) string {
	if raw == shown {
		return raw
	}
	serial, err := strconv.ParseFloat(raw, 64)
	switch {
	case err != nil:
	case shown == "TRUE" || shown == "FALSE":
		return strings.ToLower(shown)
	case strings.TrimLeft(shown, "0") == raw:
		return shown
	case showsDate(shown):
		if when, err := excelize.ExcelDateToTime(serial, s.from1904); err == nil {
			return strings.TrimSuffix(when.Round(time.Second).Format(time.DateTime), " 00:00:00")
		}
	}
	return raw
}

// showsDate also accepts the formats that shorten the year or hide a part, such as 03-04-20 and Mar-20.
func showsDate(shown string) bool {
	return cell.Classify(shown) == cell.Other && slices.ContainsFunc([]string{shown, strings.ReplaceAll(shown, "-", "/"), shown + " 2000", "1 " + shown}, cell.IsDate)
}

func damaged(what string, cause error) error {
	if cause == nil {
		return nil
	}
	// The cause is not wrapped, lest an io.EOF inside it pass for the end of the table.
	return fmt.Errorf("the %s cannot be read (%.100s): save it again, without a password", what, cause.Error())
}

// recoverDamage turns the panic of a library that met a corrupt file into an error.
func recoverDamage(what string, err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(what, fmt.Errorf("%v", cause))
	}
}
