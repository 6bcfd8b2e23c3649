// Package spell writes numbers and lists for people to read, the same way in figures and reports.
package spell

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Int groups thousands: 12,780.
func Int(n int) string { return Fixed(float64(n), 0) }

// Fixed writes v with the given decimals and grouped thousands, and a dash for NaN.
func Fixed(v float64, decimals int) string {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return "–"
	}
	s := strconv.FormatFloat(math.Abs(v), 'f', decimals, 64)
	end := strings.IndexByte(s, '.')
	if end < 0 {
		end = len(s)
	}
	for at := end - 3; at > 0; at -= 3 {
		s = s[:at] + "," + s[at:]
	}
	if v < 0 && strings.Trim(s, "0.") != "" {
		return "−" + s
	}
	return s
}

// Number writes v to the given significant digits, but never rounds its whole part, short of a billion.
func Number(v float64, digits int) string {
	size := math.Abs(v)
	switch {
	case v == 0 || math.IsNaN(v) || math.IsInf(v, 0):
		return Fixed(v, 0)
	case size < 1e-4 || size >= 1e9:
		return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(v, 'g', digits, 64))
	}
	return Fixed(v, max(0, digits-1-int(math.Floor(math.Log10(size)))))
}

// Percent writes a share as 34%, 3.4% or 0.034%, and as 100% only if nothing is missing from it.
func Percent(share float64) string {
	switch percent := 100 * share; {
	case math.IsNaN(share):
		return Fixed(share, 0)
	case percent > 0 && percent < 0.001:
		return "<0.001%"
	case percent > 99.9 && percent < 100-1e-4:
		return ">99.9%"
	case percent > 99 && percent <= 99.9:
		return Fixed(percent, 1) + "%"
	case percent >= 9.95:
		return Fixed(percent, 0) + "%"
	default:
		return Number(percent, 2) + "%"
	}
}

// Count writes a number of things: "1 topic", "1,200 topics".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return Int(n) + " " + many
}

// List joins items as prose does: "a, b and c".
func List(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Capital puts the first letter of s in upper case.
func Capital(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	if size == 0 {
		return s
	}
	return string(unicode.ToUpper(first)) + s[size:]
}

// Clip cuts s to at most the given number of characters, the last being an ellipsis.
func Clip(s string, characters int) string {
	seen, cut := 0, 0
	for at := range s {
		if seen++; seen == characters {
			cut = at
		} else if seen > characters {
			return s[:cut] + "…"
		}
	}
	return s
}

// Quoted lists the first few names for a message, each in quotes and clipped if it is long.
func Quoted(names []string, most int) string {
	const longest = 40
	var parts []string
	for _, name := range names[:min(most, len(names))] {
		parts = append(parts, strconv.Quote(Clip(name, longest)))
	}
	if len(names) > most {
		parts = append(parts, "...")
	}
	return strings.Join(parts, ", ")
}
