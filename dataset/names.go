package dataset

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A numbering gives each distinct name a number, in order of appearance.
type numbering struct {
	names   []string
	numbers map[string]int32
}

func (n *numbering) number(name string) int32 {
	number, known := n.numbers[name]
	if !known {
		if n.numbers == nil {
			n.numbers = map[string]int32{}
		}
		name, number = strings.Clone(name), int32(len(n.names)) // A copy does not keep its whole row in memory.
		n.names, n.numbers[name] = append(n.names, name), number
	}
	return number
}

// sortNames returns the names in order, and the rank of each in that order.
func sortNames(names []string, compare func(a, b string) int) (sorted []string, ranks []int32) {
	order := indices(len(names))
	slices.SortFunc(order, func(a, b int32) int { return compare(names[a], names[b]) })
	sorted, ranks = make([]string, len(names)), make([]int32, len(names))
	for rank, i := range order {
		sorted[rank], ranks[i] = names[i], int32(rank)
	}
	return sorted, ranks
}

// compareNaturally puts "node 2" before "node 10".
func compareNaturally(a, b string) int {
	split := func(s string) (stem, number string) {
		end := len(s)
		for end > 0 && s[end-1]-'0' <= 9 {
			end--
		}
		return s[:end], s[end:]
	}
	stemA, numberA := split(a)
	stemB, numberB := split(b)
	return cmp.Or(strings.Compare(stemA, stemB), cmp.Compare(len(numberA), len(numberB)), strings.Compare(numberA, numberB))
}

// firstRepeat returns the positions of the first name that occurs twice.
func firstRepeat(names []string) (first, second int, found bool) {
	seen := make(map[string]int, len(names))
	for i, name := range names {
		if earlier, ok := seen[name]; ok {
			return earlier, i, true
		}
		seen[name] = i
	}
	return 0, 0, false
}

func isDistinct(names []string) bool {
	_, _, repeats := firstRepeat(names)
	return !repeats
}

// warnOfLookalikes names a pair of the matrix's columns that may be one name typed in two ways.
func (p *plan) warnOfLookalikes(what string) {
	keys := make([]string, len(p.labels.Terms))
	for j, name := range p.labels.Terms {
		keys[j] = strings.ToLower(norm.NFKC.String(strings.TrimSuffix(name, ".")))
	}
	if slices.Equal(keys, p.labels.Terms) {
		return
	}
	if first, second, found := firstRepeat(keys); found {
		p.warn("the %s %.40q and %.40q are kept apart: spell them alike if they are the same", what, p.labels.Terms[first], p.labels.Terms[second])
	}
}
