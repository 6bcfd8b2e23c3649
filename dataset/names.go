package dataset

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/nmfkit/nmfkit/internal/parallel"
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

// emptied returns n with no names, in the same storage.
func (n numbering) emptied() numbering {
	clear(n.numbers)
	return numbering{n.names[:0], n.numbers}
}

// sortNames returns the names in order, and the rank of each in that order.
// They go by stem, and then by the number that follows it.
func sortNames(names []string, stemOf func(name string) string) (sorted []string, ranks []int32) {
	type item struct {
		head          uint64 // the first bytes of the stem, which settle most comparisons
		stem, ordinal int32
	}
	items := make([]item, len(names))
	for i, name := range names {
		var head [8]byte
		stem := stemOf(name)
		copy(head[:], stem)
		items[i] = item{binary.BigEndian.Uint64(head[:]), int32(len(stem)), int32(i)}
	}
	sortInParallel(items, func(a, b item) int {
		if a.head != b.head {
			return cmp.Compare(a.head, b.head)
		}
		x, y := names[a.ordinal], names[b.ordinal]
		if a.stem != b.stem || a.stem > 8 {
			if order := strings.Compare(x[:a.stem], y[:b.stem]); order != 0 {
				return order
			}
		}
		if len(x) != len(y) {
			return len(x) - len(y)
		}
		return strings.Compare(x, y)
	})
	sorted, ranks = make([]string, len(names)), make([]int32, len(names))
	for rank, item := range items {
		sorted[rank], ranks[item.ordinal] = names[item.ordinal], int32(rank)
	}
	return sorted, ranks
}

// withoutNumber is the stem that puts "node 2" before "node 10".
func withoutNumber(name string) string { return strings.TrimRight(name, "0123456789") }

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
	parallel.Ranges(0, len(keys), rowsPerTask, func(_, lo, hi int) {
		for j, name := range p.labels.Terms[lo:hi] {
			keys[lo+j] = strings.ToLower(norm.NFKC.String(strings.TrimSuffix(name, ".")))
		}
	})
	if slices.Equal(keys, p.labels.Terms) {
		return
	}
	if first, second, found := firstRepeat(keys); found {
		p.warn("the %s %.40q and %.40q are kept apart: spell them alike if they are the same", what, p.labels.Terms[first], p.labels.Terms[second])
	}
}
