package assemble

import (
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
	need := onlyRows
	if places != nil {
		need = rowsAndColumns
	}
	eachBand(segments, places, need, func(e *Entries) {
		lengths := m.Start[1:]
		for _, i := range e.Row {
			lengths[i]++
		}
	})
	Allocate(m)
	next := append([]int(nil), m.Start...)
	for len(segments) > 0 {
		n := 0
		for size := 0; n < len(segments) && size < releaseBytes; n++ {
			size += len(segments[n].data)
		}
		eachBand(segments[:n], places, allFields, func(e *Entries) {
			index, value, cols, values := m.Index, m.Value, e.Col, e.Value
			for p, i := range e.Row {
				q := next[i]
				index[q], value[q], next[i] = cols[p], values[p], q+1
			}
		})
		clear(segments[:n])
		if segments = segments[n:]; len(segments) > 0 {
			// The matrix becomes resident only as it is written, so this keeps the peak near its size.
			debug.FreeOSMemory()
		}
	}
	return m, Tidy(m)
}

// eachBand shows visit all entries, in order within each row. Bands of rows run in parallel.
func eachBand(segments []segment, places []int32, need fields, visit func(*Entries)) {
	if len(segments) == 0 {
		return
	}
	first, last := segments[0].Row.Least, int32(0)
	for _, s := range segments {
		first, last = min(first, s.Row.Least), max(last, s.Row.Most)
	}
	rows, bands := int(last-first)+1, min(parallel.Threads(0), len(segments))
	parallel.Ranges(0, rows, (rows+bands-1)/bands, func(_, lo, hi int) {
		least, most := first+int32(lo), first+int32(hi-1)
		var e Entries
		for i := range segments {
			s := &segments[i]
			if s.Row.Most < least || s.Row.Least > most {
				continue
			}
			s.unpack(&e, need)
			if places != nil || s.Row.Least < least || s.Row.Most > most {
				e.keep(least, most, places)
			}
			visit(&e)
		}
	})
}

// keep drops the entries outside a band of rows, and moves the others to their places.
func (e *Entries) keep(least, most int32, places []int32) {
	n := 0
	for p, i := range e.Row {
		j := e.Col[p]
		if places != nil {
			j = places[j]
		}
		e.Row[n], e.Col[n], e.Value[n] = i, j, e.Value[p]
		n += 1 + int(((i-least)|(most-i)|j)>>31) // unless one of them is negative
	}
	e.Resize(n)
}
