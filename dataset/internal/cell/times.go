package cell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Order says which comes first in a date such as 03/04/2020.
type Order int

// The orders.
const (
	AnyOrder Order = iota
	DayFirst
	MonthFirst
)

// Times reads one column of times. What a cell means can depend on the others,
// so Observe every cell, then Settle, and only then Parse.
type Times struct {
	Order Order
	// Format is a layout in Go's or strftime's notation, one of the names in numberForms, or empty to work it out.
	Format string
	// These say what the column's name suggests its numbers are. A time may be a date or a plain number.
	NamedDate, NamedTime, NamedYear bool

	last                        string // runs of one time are common
	lastTime                    time.Time
	unfit                       [formCount]bool // for each of numberForms
	form                        *numberForm
	twoDecimals                 bool
	firstNumber, firstDate      sighting
	onlyDay, onlyMonth, either  sighting
	shortYear                   sighting
	undotted, zoned             bool
	leastOffset, greatestOffset int
}

// A sighting is the first cell of some sort, and where it was.
type sighting struct {
	cell string
	line int
}

func (s *sighting) record(cell string, line int) {
	if s.cell == "" {
		*s = sighting{strings.Clone(cell), line}
	}
}

// Fault is what keeps a column from being read, and the line of a cell that shows it.
type Fault struct {
	Line int
	Err  error
}

// Observe checks that a cell is a time, and notes what it shows of the column.
func (t *Times) Observe(cell string, line int) error {
	if t.Format != "" {
		_, err := t.parseFormatted(cell)
		return err
	}
	if v, ok := parseTimeNumber(cell); ok {
		return t.observeNumber(cell, v, line)
	}
	d, ok := parseDate(cell)
	if !ok {
		return fmt.Errorf("%.40q is not a date: write it like 2020-03-31, describe its form (--time-format), or do without times (--time none)", cell)
	}
	t.firstDate.record(cell, line)
	switch {
	case !d.dayFirst.valid:
		t.onlyMonth.record(cell, line)
		d.dayFirst = d.monthFirst
	case !d.monthFirst.valid:
		t.onlyDay.record(cell, line)
	case !d.dayFirst.time.Equal(d.monthFirst.time):
		t.either.record(cell, line)
	}
	t.undotted = t.undotted || d.ordered && !d.dotted
	if d.shortYear {
		t.shortYear.record(cell, line)
	}
	if d.zoned {
		_, offset := d.dayFirst.time.Zone()
		t.observeOffsets(offset, offset)
	}
	return nil
}

func (t *Times) observeOffsets(least, greatest int) {
	if t.zoned {
		least, greatest = min(least, t.leastOffset), max(greatest, t.greatestOffset)
	}
	t.zoned, t.leastOffset, t.greatestOffset = true, least, greatest
}

// Merge adds what an earlier copy of t has observed, in cells below those of t. If
// those cells do not go with t's, it changes nothing and returns false.
func (t *Times) Merge(below *Times) bool {
	unfit := t.unfit
	for i := range unfit {
		unfit[i] = unfit[i] || below.unfit[i]
	}
	if !slices.Contains(unfit[:], false) {
		return false
	}
	t.unfit, t.twoDecimals, t.undotted = unfit, t.twoDecimals || below.twoDecimals, t.undotted || below.undotted
	t.firstNumber, t.firstDate = cmp.Or(t.firstNumber, below.firstNumber), cmp.Or(t.firstDate, below.firstDate)
	t.onlyDay, t.onlyMonth = cmp.Or(t.onlyDay, below.onlyDay), cmp.Or(t.onlyMonth, below.onlyMonth)
	t.either, t.shortYear = cmp.Or(t.either, below.either), cmp.Or(t.shortYear, below.shortYear)
	if below.zoned {
		t.observeOffsets(below.leastOffset, below.greatestOffset)
	}
	return true
}

func (t *Times) observeNumber(cell string, v float64, line int) error {
	t.firstNumber.record(cell, line)
	t.twoDecimals = t.twoDecimals || len(cell) == len("2006.01") && (cell[5] == '0' || cell[6] == '0')
	for i := range numberForms {
		if form := &numberForms[i]; !t.unfit[i] {
			_, ok := form.parse(cell, v)
			t.unfit[i] = !ok || !form.likely(t, v)
		}
	}
	if !slices.Contains(t.unfit[:], false) {
		return fmt.Errorf("%.40q is too large for a time, or unlike the times above it: correct it, or describe the form (--time-format)", cell)
	}
	return nil
}

// Settle decides how to read the column, and returns the choices it made.
func (t *Times) Settle() (notes []string, fault *Fault) {
	if t.Format != "" {
		t.form = formNamed(t.Format)
		return nil, nil
	}
	if t.firstNumber.cell != "" {
		for i := range numberForms {
			// 2020.5 is a decimal year, unless some cell is like 2020.05 or 2020.10.
			if t.form = &numberForms[i]; !t.unfit[i] && (t.form.name != "year.month" || t.twoDecimals) {
				break
			}
		}
		if t.Numeric() && t.firstDate.cell != "" {
			return nil, &Fault{t.firstNumber.line, fmt.Errorf("%.40q is a plain number among dates such as %q: write every time alike", t.firstNumber.cell, t.firstDate.cell)}
		}
		if t.form.note != "" {
			notes = append(notes, fmt.Sprintf("times such as %s are read as %s (--time-format)", t.firstNumber.cell, t.form.note))
		}
	}
	given := t.Order != AnyOrder
	if fault := t.settleOrder(); fault != nil {
		return nil, fault
	}
	if !given && t.either.cell != "" {
		notes = append(notes, fmt.Sprintf("dates such as %s are read %s first (--date-order)", t.either.cell, map[Order]string{DayFirst: "day", MonthFirst: "month"}[t.Order]))
	}
	if t.shortYear.cell != "" {
		notes = append(notes, fmt.Sprintf("two-digit years, as in %s, are read as 1969 to 2068: write four digits for others", t.shortYear.cell))
	}
	if t.mixesZones() {
		notes = append(notes, "the times are in several zones, so periods follow UTC")
	}
	return notes, nil
}

func (t *Times) settleOrder() *Fault {
	if t.Order == AnyOrder {
		switch day, month := t.onlyDay, t.onlyMonth; {
		case day.cell != "" && month.cell != "":
			return &Fault{max(day.line, month.line), fmt.Errorf("%q has the day first and %q the month: write every date alike", day.cell, month.cell)}
		case month.cell != "":
			t.Order = MonthFirst
		case day.cell != "" || t.either.cell == "" || !t.undotted: // Where dates have dots, the day comes first.
			t.Order = DayFirst
		default:
			return &Fault{t.either.line, fmt.Errorf("%q may have the day or the month first, and no other date shows which: add --date-order dmy or --date-order mdy", t.either.cell)}
		}
	}
	contrary := t.onlyMonth
	if t.Order == MonthFirst {
		contrary = t.onlyDay
	}
	if contrary.cell != "" {
		return &Fault{contrary.line, fmt.Errorf("%q is not a date in the order given: correct it, or change --date-order", contrary.cell)}
	}
	return nil
}

// mixesZones reports whether the offsets differ by more than summer time does.
func (t *Times) mixesZones() bool { return t.greatestOffset-t.leastOffset > 3600 }

// Numeric reports whether the times are plain numbers, held as seconds after the Unix epoch.
func (t *Times) Numeric() bool { return t.form != nil && t.form.name == "number" }

// Parse returns the time of a cell that was observed. A copy of a settled Times may be used on another goroutine.
func (t *Times) Parse(cell string) time.Time {
	if cell != t.last {
		t.last, t.lastTime = cell, t.parse(cell)
	}
	return t.lastTime
}

func (t *Times) parse(cell string) time.Time {
	if t.Format != "" {
		when, _ := t.parseFormatted(cell)
		return when
	}
	if v, ok := parseTimeNumber(cell); ok {
		when, _ := t.form.parse(cell, v)
		return when
	}
	d, _ := parseDate(cell)
	when := d.dayFirst.time
	if t.Order == MonthFirst {
		when = d.monthFirst.time
	}
	if _, offset := when.Zone(); offset == 0 || t.mixesZones() {
		return when.UTC()
	}
	return when
}

// These turn the directives that R and Python users know into Go's layout.
var (
	strftime = strings.NewReplacer("%Y", "2006", "%y", "06", "%m", "01", "%d", "02", "%e", "_2", "%b", "Jan", "%B", "January",
		"%a", "Mon", "%A", "Monday", "%H", "15", "%I", "03", "%M", "04", "%S", "05", "%p", "PM", "%z", "Z0700", "%Z", "MST", "%j", "002")
	unpadded = strings.NewReplacer("%m", "1", "%d", "2", "%I", "3")
)

func (t *Times) parseFormatted(cell string) (time.Time, error) {
	if form := formNamed(t.Format); form != nil {
		v, isNumber := parseTimeNumber(cell)
		if when, ok := form.parse(cell, v); ok && isNumber {
			return when, nil
		}
	} else {
		for _, layout := range []string{t.Format, unpadded.Replace(t.Format)} {
			if when, err := time.ParseInLocation(strftime.Replace(layout), cell, time.UTC); err == nil {
				return when, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("%.40q does not fit the form %q: correct it, or change --time-format", cell, t.Format)
}
