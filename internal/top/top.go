// Package top keeps the largest few of many values.
package top

import (
	"cmp"
	"math"
	"slices"
)

// Entry is a value and where it came from.
type Entry struct {
	Index int
	Value float64
	Tie   float64 // decides between equal values, the larger first; then the lower Index does
}

// List collects the best entries offered to it. The result does not depend on their order.
type List struct {
	n       int
	entries []Entry
	floor   float64
}

// New returns a list that keeps n entries.
func New(n int) *List { return &List{n: max(n, 0), floor: math.Inf(-1)} }

// Admits reports whether an entry of this value could be kept. It is cheap, so hot loops ask first.
func (l *List) Admits(value float64) bool { return value >= l.floor }

// Offer adds an entry, unless its value is NaN.
func (l *List) Offer(e Entry) {
	if !l.Admits(e.Value) {
		return
	}
	// Sorting only when the buffer has doubled costs log n per entry, as a heap would.
	if l.entries = append(l.entries, e); len(l.entries)/2 > l.n {
		l.Best()
	}
}

// Best returns the entries kept, the largest first.
func (l *List) Best() []Entry {
	slices.SortFunc(l.entries, func(a, b Entry) int {
		switch {
		case a.Value > b.Value:
			return -1
		case a.Value < b.Value:
			return 1
		}
		return cmp.Or(cmp.Compare(b.Tie, a.Tie), a.Index-b.Index)
	})
	if len(l.entries) > l.n {
		l.floor, l.entries = l.entries[l.n].Value, l.entries[:l.n]
	}
	return l.entries
}

// Indices returns the positions of the n largest positive values, the largest first.
func Indices[T float32 | float64](values []T, n int) []int {
	list := New(n)
	for i, v := range values {
		if v > 0 && list.Admits(float64(v)) {
			list.Offer(Entry{Index: i, Value: float64(v)})
		}
	}
	best := list.Best()
	indices := make([]int, len(best))
	for r, e := range best {
		indices[r] = e.Index
	}
	return indices
}
