package assemble

import (
	"math"
	"runtime/debug"

	"github.com/nmfkit/nmfkit/internal/parallel"
)

// Sink takes the entries of a matrix as a reader finds them. It does not keep e.
type Sink interface {
	Add(e *Entries) error
}

// BatchLen is a good number of entries to pass to a Sink at once.
const BatchLen = 1 << 15

// Transposed returns a sink that swaps rows and columns on the way to s.
func Transposed(s Sink) Sink { return transposed{s} }

type transposed struct{ sink Sink }

func (t transposed) Add(e *Entries) error { return t.sink.Add(&Entries{e.Col, e.Row, e.Value}) }

// Batcher gathers single cells for a sink.
type Batcher struct {
	Sink  Sink
	batch Entries
}

// Add records one cell.
func (b *Batcher) Add(i, j int32, v float64) error {
	if b.batch.Add(i, j, v); len(b.batch.Row) < BatchLen {
		return nil
	}
	return b.Flush()
}

// Flush passes on the cells that are left.
func (b *Batcher) Flush() error {
	err := b.Sink.Add(&b.batch)
	b.batch.Resize(0)
	return err
}

// Store is a Sink in memory. The zero value is empty.
type Store struct {
	segments []segment
	entries  int
}

// Add implements Sink.
func (s *Store) Add(e *Entries) error {
	if len(e.Row) == 0 {
		return nil
	}
	s.entries += len(e.Row)
	s.segments = append(s.segments, pack(e))
	return CheckFits(0, 0, s.entries)
}

// Matrix returns the entries as a tidy matrix, in which repeated cells add up.
func (e *Entries) Matrix(rows, cols int) *Matrix {
	var s Store
	if len(e.Row) > 0 {
		s.segments = []segment{pack(e)}
	}
	m, _ := s.Matrix(rows, cols, nil)
	return m
}

// releaseBytes is how much of a store is copied before its memory goes back to the system.
const releaseBytes = 96 << 20

// Matrix empties the store into a tidy matrix, in which repeated cells add up
// in the order they came. Column j goes to places[j], or is dropped for -1; nil keeps every column.
func (s *Store) Matrix(rows, cols int, places []int32) (m *Matrix, repeats int) {
	m = &Matrix{Rows: rows, Cols: cols, Start: make([]int, rows+1)}
	segments := s.segments
	*s = Store{}
	stretches := divide(segments)
	scratch := make([]Entries, parallel.Threads(0))
	parallel.For(len(scratch), len(stretches), func(worker, i int) { stretches[i].count(&scratch[worker], places) })
	for _, s := range stretches {
		lengths := m.Start[1+int(s.first):]
		for i, n := range s.next {
			s.next[i], lengths[i] = uint32(lengths[i]), lengths[i]+int(n)
		}
	}
	Allocate(m)
	for len(stretches) > 0 {
		n := 0
		for size := 0; n < len(stretches) && size < releaseBytes; n++ {
			size += stretches[n].bytes
		}
		parallel.For(len(scratch), n, func(worker, i int) { stretches[i].copyTo(m, &scratch[worker], places) })
		if stretches = stretches[n:]; len(stretches) > 0 {
			// The matrix becomes resident only as it is written, so this keeps the peak near its size.
			debug.FreeOSMemory()
		}
	}
	return m, Tidy(m)
}

// A stretch is consecutive segments, which one worker copies.
type stretch struct {
	segments    []segment
	bytes       int
	first, last int32 // rows
	// For each of those rows: first the stretch's entries in it, and then where the next of them goes.
	next []uint32
}

// divide makes a few stretches for each core. Each has at least as many
// entries as it spans rows, so that counting by row stays cheap for scattered input.
func divide(segments []segment) (stretches []stretch) {
	total := 0
	for _, s := range segments {
		total += len(s.data)
	}
	enough := min(total, releaseBytes) / (4 * parallel.Threads(0))
	for len(segments) > 0 {
		s, n := stretch{first: math.MaxInt32}, 0
		for entries := 0; n < len(segments) && (s.bytes <= enough || entries <= int(s.last-s.first)); n++ {
			next := &segments[n]
			s.first, s.last = min(s.first, next.Row.Least), max(s.last, next.Row.Most)
			s.bytes, entries = s.bytes+len(next.data), entries+int(next.Len)
		}
		s.segments, segments = segments[:n], segments[n:]
		stretches = append(stretches, s)
	}
	return stretches
}

func (s *stretch) count(e *Entries, places []int32) {
	lengths, first := make([]uint32, s.last-s.first+1), s.first
	for _, segment := range s.segments {
		if places == nil {
			segment.unpack(e, onlyRows)
		} else {
			segment.unpack(e, rowsAndColumns)
			e.move(places)
		}
		for _, i := range e.Row {
			lengths[i-first]++
		}
	}
	s.next = lengths
}

// copyTo empties the stretch into its share of each row.
func (s *stretch) copyTo(m *Matrix, e *Entries, places []int32) {
	next, first, index, value := s.next, s.first, m.Index, m.Value
	for i := range next {
		next[i] += uint32(m.Start[int(first)+i])
	}
	for _, segment := range s.segments {
		if segment.unpack(e, allFields); places != nil {
			e.move(places)
		}
		cols, values := e.Col, e.Value
		for p, i := range e.Row {
			q := next[i-first]
			index[q], value[q], next[i-first] = cols[p], values[p], q+1
		}
	}
	clear(s.segments)
	s.next = nil
}

// move sends the entries to the places of their columns, and drops those that have none.
func (e *Entries) move(places []int32) {
	rows, cols, values, n := e.Row, e.Col, e.Value, 0
	for p, j := range cols {
		j = places[j]
		rows[n], cols[n], values[n] = rows[p], j, values[p]
		n += 1 + int(j>>31) // unless it is negative
	}
	e.Resize(n)
}
