package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/nmfkit/nmfkit/dataset/internal/cell"
	"github.com/nmfkit/nmfkit/dataset/internal/table"
	"github.com/nmfkit/nmfkit/internal/spell"
)

// isFeature reports whether a column of numbers is one that could be factorized.
func (c *column) isFeature() bool {
	return c.isNumeric() && !c.hasIDName() && (!c.hasTimeName() || c.timeSign() > namedYears)
}

// planWide keeps ids, times and groups out of the matrix. Any word can be a
// term, so a column of numbers needs more than its name to count as one of them.
func (p *plan) planWide() error {
	numeric := p.free((*column).isFeature)
	p.fill(&p.id, p.opts.ID,
		p.first(func(c *column) bool {
			return c.key == "id" && (c.isDistinct() || c.zeroShare() == 0 || c.index == 0 && c.zeroShare() < 0.5)
		}),
		p.named(idNames, func(c *column) bool { return (c.isLabel() || c.hasIDName()) && c.isDistinct() }))
	if err := p.fillWideTime(numeric); err != nil {
		return err
	}
	p.fill(&p.id, p.opts.ID,
		p.first(func(c *column) bool { return c.hasIDName() && c.isDistinct() }), p.index(false),
		p.first(func(c *column) bool { return p.isNumericID(c, numeric) }), p.first(canName), p.index(true))
	if p.id == nil && p.opts.ID == "" && p.time != nil && p.time.index == 0 && p.time.isDistinct() {
		p.id = p.time
	}
	if c := p.first((*column).isPartlyNumeric); c != nil {
		p.warn("column %s is kept as metadata, as some of its values are not plain numbers: correct them, or remove the units, to have it factorized", c.name())
	}
	totals := p.first(p.isTotals)
	p.metadata = append(p.metadata, p.free(func(c *column) bool { return c == totals || p.isWideMetadata(c, numeric) })...)
	p.take(p.metadata...)
	if p.features = p.free(anyColumn); p.features == nil {
		return fmt.Errorf("no column of %s holds counts or other values: check --separator and --header-line, or name the texts (--text)", spell.Quoted(p.table.Header, 12))
	}
	return nil
}

// isOuter reports whether c is the first or last of several numeric columns, where labels are put.
func isOuter(c *column, numeric []*column) bool {
	return len(numeric) > 2 && (c == numeric[0] || c == numeric[len(numeric)-1])
}

func (c *column) zeroShare() float64 {
	wholes, zeros := c.wholes(), 0
	for _, n := range wholes {
		if n == 0 {
			zeros++
		}
	}
	return float64(zeros) / float64(max(1, len(wholes)))
}

// isNumericID reports whether a first column of numbers names the rows, as its name or its values show.
func (p *plan) isNumericID(c *column, numeric []*column) bool {
	if len(numeric) < 2 || c != numeric[0] || c.index != len(p.indexes) || !c.table.Named || !c.isDistinct() {
		return false
	}
	wholes := c.wholes()
	stem := func(c *column) string { return strings.TrimRight(c.key, "0123456789") }
	switch next := numeric[1]; {
	case c.isCodes():
		return true
	case wholes == nil || stem(c) == stem(next) || len(c.key)+len(next.key) == 2: // as in x1, x2 or a, b
		return false
	case c.rank(idNames) >= 0:
		return isConsecutive(wholes) || c.zeroShare() == 0 && len(numeric) > 2
	}
	dwarfs := func(other *column) bool {
		values := other.wholes()
		return other == c || values == nil || 100*slices.Max(values) < slices.Min(wholes)
	}
	const convincing = 10 // rows
	return len(wholes) >= convincing && (slices.IsSorted(wholes) || slices.Min(wholes) >= 1000 && dwarfs(numeric[1]) && dwarfs(numeric[len(numeric)-1]))
}

func (p *plan) fillWideTime(numeric []*column) error {
	yearsStandOut := p.table.Named && 2*len(p.free((*column).isYears)) < len(numeric)
	isInOrder := func(c *column) bool { return slices.Index(numeric, c) == 0 && slices.IsSorted(c.wholes()) }
	isStep := func(c *column) bool {
		return slices.Contains([]string{"wave", "period", "timestep", "snapshot"}, c.key)
	}
	p.fillTime(func(c *column, sign timeSign) bool {
		if sign != namedNumbers {
			return sign != anyYears || yearsStandOut
		}
		// The counts of a term have zeros, and come in no order.
		return isOuter(c, numeric) && c.wholes() != nil && (c.zeroShare() == 0 || isInOrder(c) && c.zeroShare() <= 0.5 && (isStep(c) || c.numbers >= 8))
	})
	if c := p.time; c != nil && p.opts.Time == "" && c.timeSign() == namedNumbers && !isStep(c) && !isInOrder(c) {
		return p.table.Errorf(p.table.Sample[0].Line, "column %s could hold the times or the counts of a term: add --time %d or --time none", c.name(), c.index+1)
	}
	return nil
}

func (p *plan) isWideMetadata(c *column, numeric []*column) bool {
	switch {
	case c.isLabel() || p.opts.ID == "" && p.isNumericID(c, numeric):
		return true
	case c.blanks == len(p.table.Sample):
		return p.opts.Blank == AutoBlank // an unused column, such as "notes"
	case !c.isFeature(): // named like an id or a time
		return c.key != "id" && c.zeroShare() <= 0.5
	case !isOuter(c, numeric) || c.rank(groupNames) < 0 || c.wholes() == nil:
		return false
	}
	// In an alphabetical vocabulary, "class" is just a word.
	return c.key == "label" || !slices.IsSortedFunc(numeric, func(a, b *column) int { return strings.Compare(a.key, b.key) })
}

// isPartlyNumeric reports whether a column of text has many numbers, or only amounts such as "3 kg" and "$4".
func (c *column) isPartlyNumeric() bool {
	if c.isNumeric() || c.others == 0 || c.dateShare() > 0 {
		return false
	}
	return 4*c.numbers >= c.others || !slices.ContainsFunc(c.values(), func(s string) bool {
		amount := strings.TrimRightFunc(strings.TrimLeft(s, "$€£¥ "), func(r rune) bool { return !unicode.IsDigit(r) })
		return cell.Classify(amount) != cell.Number
	})
}

var totalsStarts = [][2]byte{{'t', 'o'}, {'g', 'r'}, {'s', 'u'}, {'a', 'l'}}

func isTotalsName(name string) bool {
	// Every row of a table is asked, and most are ruled out by their first two bytes.
	if len(name) < 3 || name[0] > ' ' && name[0] < 0x80 && !slices.Contains(totalsStarts, [2]byte{name[0] | 0x20, name[1] | 0x20}) {
		return false
	}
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
	parts := p.free((*column).isFeature) // c among them
	return len(parts) > 2 && !slices.ContainsFunc(p.table.Sample, func(row table.Row) bool {
		return !isClose(2*sumOf(row, []*column{c}, p.table.Numbers), sumOf(row, parts, p.table.Numbers))
	})
}

// sumOf adds up the valid numbers in some columns of a row. numbers is a copy, so that a guess at the decimal mark is not kept.
func sumOf(row table.Row, columns []*column, numbers cell.Numbers) (sum float64) {
	for _, c := range columns {
		if v, _ := numbers.Parse(row.Cells[c.index]); v > 0 {
			sum += v
		}
	}
	return sum
}

func isClose(a, b float64) bool { return math.Abs(a-b) <= 1e-6*math.Abs(b) }
