// Package cell reads the numbers and dates in the cells of a table.
package cell

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Null is the cell that a typed format marks as having no value. Unlike the text "NA", it is never an id or a term.
const Null = "\x00"

// Class is what a cell holds, as far as it shows by itself.
type Class int

// The classes.
const (
	Blank   Class = iota // nothing, or a dash: zero or missing
	Missing              // NA and the like
	Number
	Flag   // true, no and the like
	Letter // t, f, y or n: a flag, unless its column has other letters
	Other
)

type word struct {
	class Class
	value float64
}

var words = func() map[string]word {
	words := map[string]word{"": {}}
	for list, meaning := range map[string]word{
		"- – —": {Blank, 0},
		"na n/a n.a. nan -nan null none <nil> <na> #n/a ? . " + Null:           {Missing, math.NaN()},
		"true yes wahr vrai verdadero verdadeiro vero истина ja oui sim sí да": {Flag, 1},
		"false no falsch faux falso ложь nein non não нет":                     {Flag, 0},
		"t y": {Letter, 1},
		"f n": {Letter, 0},
	} {
		for w := range strings.FieldsSeq(list) {
			words[w] = meaning
		}
	}
	return words
}()

func lookUp(s string) (word, bool) {
	const longest = 16
	if len(s) > longest {
		return word{}, false
	}
	w, ok := words[strings.ToLower(s)]
	return w, ok
}

// Classify returns the class of a cell.
func Classify(s string) Class {
	if _, ok := Whole(s); ok {
		return Number
	}
	s = strings.TrimSpace(s)
	if w, ok := lookUp(s); ok {
		return w.class
	}
	if _, ok := parseWithMark(s, '.'); ok {
		return Number
	}
	if _, ok := parseWithMark(s, ','); ok {
		return Number
	}
	return Other
}

// IsAbsent reports whether a cell is blank or missing.
func IsAbsent(s string) bool {
	w, ok := lookUp(strings.TrimSpace(s))
	return ok && w.class <= Missing
}

// Whole reads a cell of up to 15 digits and nothing else.
func Whole(s string) (n int64, ok bool) {
	if len(s) == 0 || len(s) > 15 {
		return 0, false
	}
	for i := range len(s) {
		if s[i]-'0' > 9 {
			return 0, false
		}
		n = 10*n + int64(s[i]-'0')
	}
	return n, true
}

// Numbers reads the numbers of one table, which share a decimal mark.
type Numbers struct {
	// Mark is '.' or ','. While it is 0, the first number that shows the mark sets it.
	Mark byte
	// DoubtPoint says that 1.234 may be over a thousand, as in a file with semicolons.
	DoubtPoint bool
}

// Errors that the caller words for its own layout.
var (
	ErrBlank     = errors.New("the cell is blank")
	ErrNotNumber = errors.New("not a number")
)

// Learn takes the decimal mark from a cell, if it can be read in only one way.
func (n *Numbers) Learn(s string) {
	if n.Mark != 0 || !strings.ContainsAny(s, ".,") {
		return
	}
	s = strings.TrimSpace(s)
	_, point := parseWithMark(s, '.')
	_, comma := parseWithMark(s, ',')
	switch {
	case point && !comma:
		n.Mark = '.'
	case comma && !point:
		n.Mark = ','
	}
}

// Parse returns the value of a cell: NaN if it is missing, 1 or 0 for a flag.
func (n *Numbers) Parse(s string) (float64, error) {
	if v, ok := Whole(s); ok {
		return float64(v), nil
	}
	s = strings.TrimSpace(s)
	if n.Learn(s); n.Mark == 0 && strings.ContainsAny(s, ".,") && Classify(s) == Number {
		if n.DoubtPoint || strings.Contains(s, ",") {
			return 0, fmt.Errorf("%.40q may have a decimal mark or a thousands separator: say which mark the file uses (--decimal point or --decimal comma)", s)
		}
		n.Mark = '.'
	}
	if v, ok := parseWithMark(s, cmp.Or(n.Mark, '.')); ok {
		return v, nil
	}
	switch w, ok := lookUp(s); {
	case ok && w.class == Blank:
		return 0, ErrBlank
	case ok:
		return w.value, nil
	case Classify(s) == Number:
		return 0, fmt.Errorf("%.40q does not fit the decimal mark %q that is in use: write all numbers alike, or name the mark (--decimal)", s, n.Mark)
	}
	return 0, ErrNotNumber
}

// parseWithMark reads a number that may have grouped thousands and a percent sign.
func parseWithMark(s string, mark byte) (float64, bool) {
	const longest = 400 // digits in the largest float64, and more
	if len(s) == 0 || len(s) > longest {
		return 0, false
	}
	if v, ok := parseShort(s, mark); ok {
		return v, true
	}
	if first := s[0] | 0x20; first >= 'a' && first <= 'z' && first != 'i' {
		return 0, false // Only "inf" starts with a letter.
	}
	if mark == '.' {
		if v, ok := parseFloat(s); ok {
			return v, true
		}
	}
	s = strings.ReplaceAll(norm.NFKC.String(s), "−", "-")
	s, percent := strings.CutSuffix(s, "%")
	whole, fraction, _ := strings.Cut(strings.TrimSpace(s), string(mark))
	whole, ok := ungrouped(whole)
	if !ok {
		return 0, false
	}
	if fraction != "" {
		whole += "." + fraction
	}
	v, ok := parseFloat(whole)
	if percent {
		v /= 100
	}
	return v, ok
}

// parseShort reads digits with a mark among them. Up to 15 digits, and a power
// of ten, are exact in a float64, so their quotient is correctly rounded.
func parseShort(s string, mark byte) (float64, bool) {
	if len(s) < 3 || len(s) > 16 {
		return 0, false
	}
	n, decimals := int64(0), 0
	for i := range len(s) {
		switch digit := s[i] - '0'; {
		case digit <= 9:
			n = 10*n + int64(digit)
		case s[i] != mark || decimals > 0 || i == len(s)-1:
			return 0, false
		default:
			decimals = len(s) - 1 - i
		}
	}
	return float64(n) / math.Pow10(decimals), decimals > 0
}

// parseFloat accepts overflow, which gives an infinity, but not Go's hexadecimal and underscored forms.
func parseFloat(s string) (float64, bool) {
	v, err := strconv.ParseFloat(s, 64)
	valid := err == nil || errors.Is(err, strconv.ErrRange)
	return v, valid && !math.IsNaN(v) && !strings.Contains(s, "x") && !strings.Contains(s, "X") && !strings.Contains(s, "_")
}

// ungrouped removes the separators from 1,234,567 and the like. It fails on groups of other lengths.
func ungrouped(whole string) (string, bool) {
	i := strings.IndexAny(whole, ".,' ’")
	if i < 0 {
		return whole, true
	}
	separator, _ := utf8.DecodeRuneInString(whole[i:])
	groups := strings.Split(whole, string(separator))
	first := strings.TrimLeft(groups[0], "+-")
	if _, ok := Whole(first); !ok || len(first) > 3 || first[0] == '0' {
		return "", false
	}
	for _, group := range groups[1:] {
		if _, ok := Whole(group); !ok || len(group) != 3 {
			return "", false
		}
	}
	return strings.Join(groups, ""), true
}
