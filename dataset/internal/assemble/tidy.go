package assemble

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/nmfkit/nmfkit/internal/parallel"
)

const rowsPerTask = 1024

// IsTidy reports whether every row has strictly rising columns and no zeros.
func IsTidy(m *Matrix) bool {
	var untidy atomic.Bool
	parallel.Ranges(0, m.Rows, rowsPerTask, func(_, lo, hi int) {
		for i := lo; i < hi && !untidy.Load(); i++ {
			if !isTidyRow(m.Row(i)) {
				untidy.Store(true)
			}
		}
	})
	return !untidy.Load()
}

func isTidyRow(index []int32, value []float64) bool {
	previous := int32(-1)
	for p, j := range index {
		if j <= previous || value[p] == 0 {
			return false
		}
		previous = j
	}
	return true
}

// Tidy sorts each row, adds up repeated cells and drops zeros, all in place. It returns the number of repeats.
func Tidy(m *Matrix) (repeats int) {
	var merged atomic.Int64
	var hasZeros atomic.Bool
	sorters := make([]rowSorter, parallel.Threads(0))
	sortRow := (*rowSorter).compare
	if m.Cols <= min(mostScatteredColumns, len(m.Value)) {
		sortRow = func(s *rowSorter, index []int32, value []float64) int { return s.scatter(index, value, m.Cols) }
	}
	parallel.Ranges(len(sorters), m.Rows, rowsPerTask, func(worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			index, value := m.Row(i)
			if isTidyRow(index, value) {
				continue
			}
			if n := sortRow(&sorters[worker], index, value); n > 0 {
				merged.Add(int64(n))
			}
			if slices.Contains(value, 0) {
				hasZeros.Store(true)
			}
		}
	})
	if hasZeros.Load() {
		dropZeros(m)
	}
	return int(merged.Load())
}

// A rowSorter sorts rows by column. Each of its methods adds up the repeats of
// a column in the order they came, leaves a zero for each, and returns their number.
type rowSorter struct {
	keys   []uint64
	values []float64
	// A bit for each column that is in the row, and one for each word of those that is not zero.
	columns, words []uint64
}

// mostScatteredColumns keeps the row that scatter spreads out within the processor's caches.
const mostScatteredColumns = 1 << 20

// scatter spreads the row out and collects it in order, several times faster than comparing.
func (s *rowSorter) scatter(index []int32, value []float64, cols int) (repeats int) {
	if s.values == nil {
		s.values, s.columns, s.words = make([]float64, cols), make([]uint64, cols/64+1), make([]uint64, cols/64/64+1)
	}
	values, columns, words := s.values, s.columns, s.words
	for p, j := range index {
		values[j] += value[p]
		columns[j>>6] |= 1 << (j & 63)
		words[j>>12] |= 1 << (j >> 6 & 63)
	}
	n := 0
	for high, filled := range words {
		for words[high] = 0; filled != 0; filled &= filled - 1 {
			word := high<<6 | bits.TrailingZeros64(filled)
			for present := columns[word]; present != 0; present &= present - 1 {
				j := word<<6 | bits.TrailingZeros64(present)
				index[n], value[n], values[j] = int32(j), values[j], 0
				n++
			}
			columns[word] = 0
		}
	}
	clear(value[n:])
	return len(value) - n
}

func (s *rowSorter) compare(index []int32, value []float64) (repeats int) {
	s.keys, s.values = s.keys[:0], append(s.values[:0], value...)
	for p, j := range index {
		s.keys = append(s.keys, uint64(j)<<32|uint64(p))
	}
	slices.Sort(s.keys)
	for p, key := range s.keys {
		if index[p], value[p] = int32(key>>32), s.values[uint32(key)]; p > 0 && index[p] == index[p-1] {
			value[p], value[p-1] = value[p]+value[p-1], 0
			repeats++
		}
	}
	return repeats
}

func dropZeros(m *Matrix) {
	kept, p := 0, 0
	for i := range m.Rows {
		for ; p < m.Start[i+1]; p++ {
			if m.Value[p] != 0 {
				m.Index[kept], m.Value[kept] = m.Index[p], m.Value[p]
				kept++
			}
		}
		m.Start[i+1] = kept
	}
	m.Index, m.Value = m.Index[:kept], m.Value[:kept]
}
