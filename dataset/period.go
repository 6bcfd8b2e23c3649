package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Period is a length of time by which rows are grouped. Its zero value asks for
// a length that suits the data. Periods are comparable with ==.
type Period struct {
	unit unit
	n    int // how many units
}

type unit int

const (
	chosen unit = iota
	distinct
	step // of plain numbers
	second
	minute
	hour
	day
	week
	month
	year
)

// The common periods. [ParsePeriod] gives the others.
var (
	Hour     = Period{hour, 1}
	Day      = Period{day, 1}
	Week     = Period{week, 1} // from Monday
	Month    = Period{month, 1}
	Quarter  = Period{month, 3}
	Year     = Period{year, 1}
	Decade   = Period{year, 10}
	Distinct = Period{distinct, 1} // one period for each time that occurs, with no gaps
)

// periodSpellings lists the words for a period. The first is the one printed.
var periodSpellings = []struct {
	period Period
	words  string
}{
	{Period{}, "auto"},
	{Distinct, "distinct"},
	{Period{second, 1}, "second seconds sec s"},
	{Period{minute, 1}, "minute minutes min"},
	{Hour, "hour hours hourly h"},
	{Day, "day days daily d"},
	{Week, "week weeks weekly w"},
	{Month, "month months monthly mo"},
	{Quarter, "quarter quarters quarterly q"},
	{Year, "year years yearly y"},
	{Decade, "decade decades"},
	{Period{year, 100}, "century centuries"},
}

const maxPeriodUnits = 1_000_000_000

// ParsePeriod reads "auto", "distinct", a unit (second, minute, hour, day, week,
// month, quarter, year, decade, century) or a number of units, such as "5y",
// "6h" or "2 weeks". A bare number is a step, for times that are plain numbers.
func ParsePeriod(s string) (Period, error) {
	text := strings.ToLower(strings.TrimSpace(s))
	if text == "" {
		return Period{}, nil
	}
	word := strings.TrimLeft(text, "0123456789")
	n, err := strconv.Atoi(cmp.Or(strings.TrimSuffix(text, word), "1"))
	if err == nil && n >= 1 && n <= maxPeriodUnits {
		if word == "" {
			return Period{step, n}, nil
		}
		for _, known := range periodSpellings {
			p := known.period
			if slices.Contains(strings.Fields(known.words), strings.TrimSpace(word)) && (n == 1 || p.unit > step && n <= maxPeriodUnits/p.n) {
				return Period{p.unit, p.n * n}, nil
			}
		}
	}
	return Period{}, fmt.Errorf("%q is not a period: use hour, day, week, month, quarter, year, decade, a multiple such as 5y or 6h, or distinct", s)
}

// String spells p in a form that [ParsePeriod] reads, such as "decade" or "5 years".
func (p Period) String() string {
	name := func(p Period) string {
		for _, known := range periodSpellings {
			if known.period == p {
				return strings.Fields(known.words)[0]
			}
		}
		return ""
	}
	switch {
	case p.unit == step:
		return strconv.Itoa(p.n)
	case name(p) != "":
		return name(p)
	}
	return fmt.Sprintf("%d %ss", p.n, name(Period{p.unit, 1}))
}

// MarshalText spells p.
func (p Period) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads what [ParsePeriod] reads.
func (p *Period) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePeriod(string(text))
	return err
}

// clock describes the units of fixed length: their seconds, and an instant at which one starts.
var clock = [...]struct{ seconds, origin int64 }{
	step: {1, 0}, second: {1, 0}, minute: {60, 0}, hour: {3600, 0}, day: {86400, 0},
	week: {7 * 86400, 4 * 86400}, // 5 January 1970 was a Monday
}

// wallClock returns the date and time that t shows in its own zone, as UTC, so
// that a document dated 31 January belongs to January wherever it was written.
func wallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// number counts the periods from a fixed origin to the one that holds t, which is in UTC.
func (p Period) number(t time.Time) int64 {
	n := int64(p.n)
	switch p.unit {
	case year:
		return floorDiv(int64(t.Year()), n)
	case month:
		return floorDiv(int64(t.Year())*12+int64(t.Month())-1, n)
	}
	return floorDiv(t.Unix()-clock[p.unit].origin, n*clock[p.unit].seconds)
}

// start is the inverse of number.
func (p Period) start(number int64) time.Time {
	units := number * int64(p.n)
	switch p.unit {
	case year:
		return time.Date(int(units), 1, 1, 0, 0, 0, 0, time.UTC)
	case month:
		return time.Date(0, time.Month(units+1), 1, 0, 0, 0, 0, time.UTC)
	}
	return time.Unix(units*clock[p.unit].seconds+clock[p.unit].origin, 0).UTC()
}

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

// name words the period that begins at start.
func (p Period) name(start time.Time) string {
	switch {
	case p == Decade:
		return fmt.Sprintf("%ds", start.Year())
	case p == Quarter:
		return fmt.Sprintf("%d-Q%d", start.Year(), (start.Month()+2)/3)
	case p.unit == year && p.n > 1:
		return fmt.Sprintf("%d-%d", start.Year(), start.Year()+p.n-1)
	case p.unit == year:
		return strconv.Itoa(start.Year())
	case p.unit == month:
		return start.Format("2006-01")
	case p.unit >= day:
		return start.Format(time.DateOnly)
	case p.unit >= minute:
		return start.Format("2006-01-02 15:04")
	case p.unit == second:
		return start.Format("2006-01-02 15:04:05.999999999")
	}
	return strconv.FormatFloat(float64(start.Unix())+float64(start.Nanosecond())/1e9, 'f', -1, 64)
}
