package cell

import (
	"cmp"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A date is a cell read as a date. In the form 03/04/2020 it may have two readings.
type date struct {
	dayFirst, monthFirst reading
	ordered              bool // day and month are bare numbers, with the year last
	dotted               bool // as in 03.04.2020
	shortYear            bool
	zoned                bool
}

type reading struct {
	time  time.Time
	valid bool
}

type patterns struct{ clock, quarter, week *regexp.Regexp }

var datePatterns = sync.OnceValue(func() patterns {
	return patterns{
		clock: regexp.MustCompile(`(?:t|\s|^)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*([ap]\.?m\b\.?)?\s*` +
			`(?:(?:utc|gmt)?\s?([+-]\d\d?)(?::?(\d\d))?\b(?: \(?[a-z]+\)?)?|([a-z]{1,4})\b)?`),
		quarter: regexp.MustCompile(`^(?:(\d{4})[-/ ]?q([1-4])|q([1-4])[-/ ]?(\d{4}))$`),
		week:    regexp.MustCompile(`^(\d{4})-?w(\d\d?)$`),
	}
})

// zoneHours lists the abbreviations of RFC 822, and other common ones.
var zoneHours = map[string]int{
	"z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3, "jst": 9,
	"aest": 10, "aedt": 11, "est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
}

// monthNames are in English, French, German, Spanish, Portuguese, Italian, Dutch and Russian.
var monthNames = [12]string{
	"january janvier januar enero janeiro gennaio januari январь января",
	"february février februar febrero fevereiro febbraio februari февраль февраля",
	"march mars märz mrz marzo março maart mrt март марта",
	"april avril abril aprile апрель апреля",
	"may mai mayo maio maggio mei май мая",
	"june juin juni junio junho giugno июнь июня",
	"july juillet juli julio julho luglio июль июля",
	"august août agosto augustus август августа",
	"september septembre septiembre setembro settembre сентябрь сентября",
	"october octobre oktober octubre outubro ottobre октябрь октября",
	"november novembre noviembre novembro ноябрь ноября",
	"december décembre dezember diciembre dezembro dicembre декабрь декабря",
}

// dateFillers may stand in a date without changing it.
const dateFillers = " mon monday tue tues tuesday wed wednesday thu thur thurs thursday fri friday sat saturday sun sunday" +
	" st nd rd th of at de del er г года 年 月 日 년 월 일 "

// monthOf returns the month that a word is, or is the start of, or 0.
func monthOf(word string) (month int) {
	for i, names := range monthNames {
		if len(word) >= 3 && strings.Contains(" "+names, " "+word) {
			if month != 0 {
				return 0
			}
			month = i + 1
		}
	}
	return month
}

// parseDate reads a date, with or without a time of day. A bare number is not one.
func parseDate(s string) (date, bool) {
	const longest = 80
	if len(s) > longest || !strings.ContainsFunc(s, isDigit) {
		return date{}, false
	}
	if d, ok := parseISO(s); ok {
		return d, true
	}
	s = strings.ToLower(norm.NFKC.String(s))
	if t, ok := parseQuarterOrWeek(s); ok {
		return certain(t), true
	}
	s, c, ok := cutClock(s)
	if !ok {
		return date{}, false
	}
	var numbers []string
	month := 0
	for part := range digitsAndWords(s) {
		switch {
		case part[0]-'0' <= 9:
			numbers = append(numbers, part)
		case strings.Contains(dateFillers, " "+part+" "):
		case month == 0 && monthOf(part) != 0:
			month = monthOf(part)
		default:
			return date{}, false
		}
	}
	var d date
	if month == 0 {
		d = c.numberedMonth(numbers, s)
	} else {
		d = c.namedMonth(numbers, month)
	}
	d.zoned = c.zone != nil
	return d, d.dayFirst.valid || d.monthFirst.valid
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

// digitsAndWords returns each run of digits and each run of letters.
func digitsAndWords(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := s; rest != ""; {
			after := strings.TrimLeftFunc(rest, isDigit)
			if len(after) == len(rest) {
				after = strings.TrimLeftFunc(rest, unicode.IsLetter)
			}
			if len(after) == len(rest) {
				_, size := utf8.DecodeRuneInString(rest)
				after = rest[size:]
			} else if !yield(rest[:len(rest)-len(after)]) {
				return
			}
			rest = after
		}
	}
}

// parseISO is the fast path for what programs write.
func parseISO(s string) (date, bool) {
	if len(s) < len(time.DateOnly) || s[4] != '-' {
		return date{}, false
	}
	// The time package reads this one layout several times faster than any other.
	day, rest, missing := s[:len(time.DateOnly)], s[len(time.DateOnly):], ""
	switch len(s) {
	case len(time.DateOnly):
		missing = "T00:00:00Z"
	case len(time.DateTime):
		missing = "Z"
	}
	if clock, spaced := strings.CutPrefix(rest, " "); spaced {
		day, rest = day+"T", clock
	}
	t, err := time.ParseInLocation(time.RFC3339, day+rest+missing, time.UTC)
	d := certain(t)
	d.zoned = missing == ""
	return d, err == nil
}

func certain(t time.Time) date { return date{dayFirst: reading{t, true}, monthFirst: reading{t, true}} }

func parseQuarterOrWeek(s string) (time.Time, bool) {
	if !strings.ContainsAny(s, "qw") {
		return time.Time{}, false
	}
	if m := datePatterns().quarter.FindStringSubmatch(s); m != nil {
		return time.Date(atoi(m[1]+m[4]), time.Month(3*atoi(m[2]+m[3])-2), 1, 0, 0, 0, 0, time.UTC), true
	}
	if m := datePatterns().week.FindStringSubmatch(s); m != nil {
		fourth := time.Date(atoi(m[1]), 1, 4, 0, 0, 0, 0, time.UTC) // always in week 1
		monday := fourth.AddDate(0, 0, 7*(atoi(m[2])-1)-(int(fourth.Weekday())+6)%7)
		_, week := monday.ISOWeek()
		return monday, week == atoi(m[2])
	}
	return time.Time{}, false
}

// atoi gives 0 for an absent part, and the largest int for an overlong one.
func atoi(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}

type clock struct {
	hour, minute, second, nanosecond int
	zone                             *time.Location
}

// cutClock removes the time of day and the zone from s.
func cutClock(s string) (rest string, c clock, ok bool) {
	if !strings.Contains(s, ":") {
		return s, c, true
	}
	m := datePatterns().clock.FindStringSubmatch(s)
	if m == nil {
		return s, c, false
	}
	c = clock{hour: atoi(m[1]), minute: atoi(m[2]), second: atoi(m[3]), nanosecond: atoi((m[4] + "000000000")[:9])}
	ok = c.hour < 24 && c.minute < 60 && c.second <= 60
	if m[5] != "" && c.hour <= 12 {
		if c.hour %= 12; m[5][0] == 'p' {
			c.hour += 12
		}
	}
	switch {
	case m[6] != "":
		minutes := 60*atoi(m[6][1:]) + atoi(m[7])
		ok = ok && minutes <= 14*60
		if m[6][0] == '-' {
			minutes = -minutes
		}
		c.zone = time.FixedZone("", 60*minutes)
	case m[8] != "":
		hours, known := zoneHours[m[8]]
		c.zone, ok = time.FixedZone("", 3600*hours), ok && known
	}
	return strings.Replace(s, m[0], " ", 1), c, ok
}

func (c clock) on(year string, month, day int) reading {
	y := atoi(year)
	switch {
	case len(year) == 2 && y < 69:
		y += 2000
	case len(year) == 2:
		y += 1900
	case len(year) != 4:
		return reading{}
	}
	t := time.Date(y, time.Month(month), day, c.hour, c.minute, min(c.second, 59), c.nanosecond, cmp.Or(c.zone, time.UTC))
	return reading{t, int(t.Month()) == month && t.Day() == day}
}

func (c clock) namedMonth(numbers []string, month int) date {
	var r reading
	switch {
	case len(numbers) == 1 && len(numbers[0]) == 4:
		r = c.on(numbers[0], month, 1)
	case len(numbers) == 2 && len(numbers[0]) == 4:
		r = c.on(numbers[0], month, atoi(numbers[1]))
	case len(numbers) == 2:
		r = c.on(numbers[1], month, atoi(numbers[0]))
	}
	return date{dayFirst: r, monthFirst: r, shortYear: len(numbers) == 2 && max(len(numbers[0]), len(numbers[1])) == 2}
}

func (c clock) numberedMonth(n []string, text string) date {
	var r reading
	switch {
	case len(n) == 2 && len(n[0]) == 4 && len(n[1]) <= 2:
		r = c.on(n[0], atoi(n[1]), 1)
	case len(n) == 2 && len(n[1]) == 4 && len(n[0]) <= 2:
		r = c.on(n[1], atoi(n[0]), 1)
	case len(n) != 3 || len(n[1]) > 2:
	case len(n[0]) == 4 && len(n[2]) <= 2:
		r = c.on(n[0], atoi(n[1]), atoi(n[2]))
	case len(n[0]) <= 2 && (len(n[2]) == 4 || !strings.Contains(text, "-")): // In 20-03-04 the year could be at either end.
		a, b := atoi(n[0]), atoi(n[1])
		return date{dayFirst: c.on(n[2], b, a), monthFirst: c.on(n[2], a, b), ordered: true, dotted: strings.Contains(text, "."), shortYear: len(n[2]) == 2}
	}
	return date{dayFirst: r, monthFirst: r}
}

// IsDate reports whether a cell is a date, rather than a number or anything else.
func IsDate(s string) bool {
	s = strings.TrimSpace(s)
	if Classify(s) != Other {
		return false
	}
	_, ok := parseDate(s)
	return ok
}
