package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/nmfkit/nmfkit/dataset/internal/cell"
	"github.com/nmfkit/nmfkit/dataset/internal/table"
)

// isFeature reports whether a column of numbers is one that could be factorized.
func (c *column) isFeature() bool {
	return c.isNumeric() && !c.hasIDName() && !(c.hasTimeName() && c.timeSign() <= namedYears)
}

// planWide keeps ids, times and groups out of the matrix. Any word can be a
// term, so a column of numbers needs more than its name to count as one of them.
func (p *plan) planWide() error {
	o := &p.opts
	numeric := p.free((*column).isFeature)
	isOuter := func(c *column) bool { return len(numeric) > 2 && (c == numeric[0] || c == numeric[len(numeric)-1]) }
	hasZero := func(c *column) bool { return slices.Contains(c.wholes(), 0) }
	yearsStandOut := len(p.free((*column).isYears))*2 < len(numeric)
	isIDs := func(c *column) bool {
		return c.isDistinct() && (c.isLabel() || c.hasIDName() || isOuter(c) && c.wholes() != nil && c.isSerial())
	}

	p.fill(&p.id, o.ID, p.first(func(c *column) bool { return c.key == "id" && (c.isLabel() || c.isDistinct() || !hasZero(c)) }), p.named(idNames, isIDs))
	p.fillTime(func(c *column, sign timeSign) bool {
		if sign == namedNumbers {
			wholes := c.wholes()
			return isOuter(c) && wholes != nil && (!hasZero(c) || c == numeric[0] && len(wholes) >= 8 && slices.IsSorted(wholes) && wholes[len(wholes)/2] > 0)
		}
		return sign != anyYears || yearsStandOut && p.table.Named
	})
	if c := p.time; o.Time == "" && c != nil && c.timeSign() == namedNumbers && c.key != "wave" && (c != numeric[0] || !slices.IsSorted(c.wholes())) {
		return p.table.Errorf(p.table.Sample[0].Line, "column %s could hold the times or the counts of a term: add --time %d or --time none", c.name(), c.index+1)
	}
	p.fill(&p.id, o.ID,
		p.first(func(c *column) bool { return c.hasIDName() && c.isDistinct() }), p.index(false), p.first(canName),
		p.first(func(c *column) bool { return c.index == len(p.indexes) && len(numeric) > 1 && c.isSerial() }), p.index(true))
	if p.id == nil && p.time != nil && p.time.index == 0 && p.time.isDistinct() && o.ID == "" {
		p.id = p.time
	}
	totals := p.first(p.isTotals)
	if c := p.first((*column).hasUnits); c != nil {
		p.warn("column %s is kept as metadata, as values such as %.30q are not plain numbers: remove the units to have it factorized", c.name(), c.values()[0])
	}
	p.metadata = append(p.metadata, p.free(func(c *column) bool {
		switch {
		case c.isLabel() || c == totals || c.key != "id" && c.hasIDName() || o.Time == "" && c.hasTimeName() && c.timeSign() <= namedYears:
			return true
		case c.blanks == len(p.table.Sample):
			return o.Blank == AutoBlank // an unused column, such as "notes"
		}
		// In a sorted vocabulary, "class" is just a word.
		return isOuter(c) && c.rank(groupNames) >= 0 && c.wholes() != nil && isOutOfOrder(c, numeric)
	})...)
	p.take(p.metadata...)
	if p.features = p.free(anyColumn); p.features == nil {
		return fmt.Errorf("no column of %s holds counts or other values: check --separator and --header-line, or name the texts (--text)", quoted(p.table.Header, 12))
	}
	return nil
}

// hasUnits reports whether a column of text is all amounts, such as "3 kg" or "$4".
func (c *column) hasUnits() bool {
	return c.isLabel() && c.others > 0 && c.dateShare() == 0 && !slices.ContainsFunc(c.values(), func(s string) bool {
		amount := strings.TrimRightFunc(strings.TrimLeft(s, "$€£¥ "), func(r rune) bool { return !unicode.IsDigit(r) })
		return cell.Classify(amount) != cell.Number
	})
}

// isOutOfOrder reports whether a column is not plainly part of an alphabetical vocabulary.
func isOutOfOrder(c *column, numeric []*column) bool {
	byName := func(a, b *column) int { return strings.Compare(a.key, b.key) }
	return c.key == "label" || !slices.IsSortedFunc(numeric, byName)
}

func isTotalsName(name string) bool {
	name = strings.TrimSuffix(strings.TrimSpace(name), ":")
	return slices.ContainsFunc([]string{"total", "totals", "grand total", "sum", "all"}, func(word string) bool {
		return len(name) == len(word) && strings.EqualFold(name, word)
	})
}

// isTotals reports whether a column is named like a total, and is the sum of the other numbers in each sampled row.
func (p *plan) isTotals(c *column) bool {
	if !isTotalsName(c.key) || c.numbers == 0 {
		return false
	}
	parts, numbers := p.free((*column).isFeature), p.table.Numbers
	return len(parts) > 2 && !slices.ContainsFunc(p.table.Sample, func(row table.Row) bool {
		all := 0.0
		for _, part := range parts {
			if v, _ := numbers.Parse(row.Cells[part.index]); v > 0 {
				all += v
			}
		}
		total, _ := numbers.Parse(row.Cells[c.index])
		return !isClose(2*total, all)
	})
}

func isClose(a, b float64) bool { return math.Abs(a-b) <= 1e-6*math.Abs(b) }
