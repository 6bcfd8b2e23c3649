package cell

import (
	"math"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// A numberForm is a way to write a time as a bare number.
type numberForm struct {
	name, note string
	parse      func(text string, v float64) (time.Time, bool)
	likely     func(t *Times, v float64) bool
}

const formCount = 12

// numberForms are tried in order. The first that suits every number wins.
var numberForms = [formCount]numberForm{
	{"year", "", parseYear, func(t *Times, v float64) bool { return v >= 1000 && v < 2200 || t.NamedYear && v >= 100 }},
	{"grouped-year", "years", parseGroupedYear, between(0, 2200)},
	{"yyyymmdd", "", parseLayout("20060102"), between(1500_01_01, 2200_00_00)},
	{"yyyymm", "", parseLayout("200601"), between(1800_01, 2100_00)},
	{"yyyymmddhhmmss", "", parseLayout("20060102150405"), between(1800e10, 2100e10)},
	{"year.month", "year.month", parseYearMonth, between(1000, 2200)},
	{"spreadsheet", "spreadsheet dates", parseSerial, func(t *Times, v float64) bool {
		return t.NamedDate && v >= 10_000 && v < 80_000 || t.NamedTime && isRecentSerial(v)
	}},
	{"unix", "Unix seconds", parseUnix(1), between(1e8, 1e10)},
	{"unix-ms", "Unix milliseconds", parseUnix(1e3), between(1e11, 1e13)},
	{"unix-us", "Unix microseconds", parseUnix(1e6), between(1e14, 1e16)},
	{"unix-ns", "Unix nanoseconds", parseUnix(1e9), between(1e17, 1e19)},
	{"number", "plain numbers", parseUnix(1), between(math.Inf(-1), math.Inf(1))},
}

func formNamed(name string) *numberForm {
	for i := range numberForms {
		if numberForms[i].name == name {
			return &numberForms[i]
		}
	}
	return nil
}

func between(lo, hi float64) func(*Times, float64) bool {
	return func(_ *Times, v float64) bool { return v >= lo && v < hi }
}

func parseYear(_ string, v float64) (time.Time, bool) {
	return time.Date(int(v), 1, 1, 0, 0, 0, 0, time.UTC), v == math.Floor(v) && v >= 0 && v <= 9999
}

func parseGroupedYear(text string, _ float64) (time.Time, bool) {
	year, ok := GroupedYear(text)
	return time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC), ok
}

// GroupedYear reads a year that a spreadsheet has formatted like an amount, as in 1,790.
func GroupedYear(s string) (int, bool) {
	digits, ok := ungrouped(norm.NFKC.String(s))
	year, whole := Whole(digits)
	return int(year), ok && whole && digits != s && year >= 1500 && year <= 2100
}

func parseLayout(layout string) func(string, float64) (time.Time, bool) {
	return func(_ string, v float64) (time.Time, bool) {
		t, err := time.Parse(layout, strconv.FormatFloat(v, 'f', -1, 64))
		return t, err == nil
	}
}

func parseYearMonth(text string, _ float64) (time.Time, bool) {
	t, err := time.Parse("2006.1", text)
	return t, err == nil
}

// isRecentSerial reports whether a number, as a spreadsheet date, is from 1970 to 2049.
func isRecentSerial(days float64) bool { return days >= 25_569 && days < 54_789 }

// IsRecentSerial reports whether a cell may be a spreadsheet date from 1970 to 2049.
func IsRecentSerial(s string) bool {
	days, ok := parseTimeNumber(s)
	return ok && isRecentSerial(days)
}

func parseSerial(_ string, days float64) (time.Time, bool) {
	const unixEpoch = 25569 // days after 30 December 1899
	return parseUnix(1)("", math.Round((days-unixEpoch)*86400))
}

func parseUnix(perSecond float64) func(string, float64) (time.Time, bool) {
	return func(_ string, v float64) (time.Time, bool) {
		seconds := math.Floor(v / perSecond)
		micros := math.Round((v/perSecond - seconds) * 1e6)
		// The bounds are about the years 0 and 9999, which JSON can hold.
		return time.Unix(int64(seconds), int64(micros)*1000).UTC(), seconds > -6e10 && seconds < 2.5e11
	}
}

func parseTimeNumber(s string) (float64, bool) {
	if n, ok := Whole(s); ok {
		return float64(n), true
	}
	if s == "" || strings.Contains(s[1:], "-") || strings.Contains(s[1:], "/") {
		return 0, false
	}
	if year, ok := GroupedYear(s); ok && !strings.ContainsAny(s, ".,") {
		return float64(year), true
	}
	return parseFloat(strings.Replace(s, ",", ".", 1))
}
