package assemble

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// Entries lists cells in any order. The zero value is empty.
type Entries struct {
	Row, Col []int32
	Value    []float64
}

// Add records one cell.
func (e *Entries) Add(i, j int32, v float64) {
	e.Row, e.Col, e.Value = append(e.Row, i), append(e.Col, j), append(e.Value, v)
}

// Resize sets the number of entries, reusing the storage.
func (e *Entries) Resize(n int) {
	e.Row, e.Col, e.Value = extended(e.Row[:0], n), extended(e.Col[:0], n), extended(e.Value[:0], n)
}

// Extend makes room for n more entries, and returns them to be filled in.
func (e *Entries) Extend(n int) Entries {
	old := len(e.Row)
	e.Row, e.Col, e.Value = extended(e.Row, n), extended(e.Col, n), extended(e.Value, n)
	return Entries{e.Row[old:], e.Col[old:], e.Value[old:]}
}

func extended[T any](s []T, n int) []T { return slices.Grow(s, n)[:len(s)+n] }

// A segment is a batch of entries, packed to about 4 bytes each for counts, so
// that they can wait beside the finished matrix at little cost. Rows and columns,
// as offsets from their least, and whole values are each stored in the bits that the largest needs.
type segment struct {
	segmentHeader
	data []byte
}

type segmentHeader struct {
	Len             int32
	Row, Col, Value packing // Value.Width is rawWidth for float64 bits
}

type packing struct{ Least, Most, Width int32 }

const (
	rawWidth = 64
	padding  = 8 // lets every field be moved by one 64-bit access
)

func indexPacking(indices []int32) packing {
	least, most := int32(math.MaxInt32), int32(0)
	for _, i := range indices {
		least, most = min(least, i), max(most, i)
	}
	return packing{least, most, int32(bits.Len32(uint32(max(0, most-least))))}
}

func valuePacking(values []float64) packing {
	var all int32 // the bits that any has
	for _, v := range values {
		n := int32(v)
		if all |= n; float64(n) != v || n < 0 { // NaN too
			return packing{Width: rawWidth}
		}
	}
	return packing{Width: int32(bits.Len32(uint32(all)))}
}

func (p packing) size(n int32) int { return (int(n)*int(p.Width) + 7) / 8 }

func (h segmentHeader) size() int {
	return h.Row.size(h.Len) + h.Col.size(h.Len) + h.Value.size(h.Len) + padding
}

func pack(e *Entries) segment {
	s := segment{segmentHeader: segmentHeader{int32(len(e.Col)), indexPacking(e.Row), indexPacking(e.Col), valuePacking(e.Value)}}
	s.data = make([]byte, s.size())
	rest := packField(s.data, e.Row, s.Row)
	rest = packField(rest, e.Col, s.Col)
	if s.Value.Width != rawWidth {
		packField(rest, e.Value, s.Value)
		return s
	}
	for p, v := range e.Value {
		binary.LittleEndian.PutUint64(rest[8*p:], math.Float64bits(v))
	}
	return s
}

func packField[T int32 | float64](dst []byte, values []T, p packing) (rest []byte) {
	var word uint64
	var used, at uint
	least, width := p.Least, uint(p.Width)
	for _, v := range values {
		word |= uint64(int32(v)-least) << (used & 63)
		if used += width; used >= 32 {
			binary.LittleEndian.PutUint32(dst[at:at+4], uint32(word))
			at, word, used = at+4, word>>32, used-32
		}
	}
	binary.LittleEndian.PutUint32(dst[at:], uint32(word))
	return dst[p.size(int32(len(values))):]
}

// fields says how much of each entry is needed.
type fields int

const (
	onlyRows fields = iota
	rowsAndColumns
	allFields
)

// unpack fills in the needed fields of e.
func (s *segment) unpack(e *Entries, need fields) {
	e.Resize(int(s.Len))
	rest := unpackField(e.Row, s.data, s.Row)
	if need >= rowsAndColumns {
		rest = unpackField(e.Col, rest, s.Col)
	}
	if need == allFields {
		s.unpackValues(e.Value, rest)
	}
}

func (s *segment) unpackValues(dst []float64, src []byte) {
	if s.Value.Width != rawWidth {
		unpackField(dst, src, s.Value)
		return
	}
	for p := range dst {
		dst[p] = math.Float64frombits(binary.LittleEndian.Uint64(src[8*p:]))
	}
}

func unpackField[T int32 | float64](dst []T, src []byte, p packing) (rest []byte) {
	mask, at := uint64(1)<<p.Width-1, uint(0)
	least, width := p.Least, uint(p.Width)
	for i := range dst {
		dst[i] = T(int32(binary.LittleEndian.Uint64(src[at/8:at/8+8])>>(at&7)&mask) + least)
		at += width
	}
	return src[p.size(int32(len(dst))):]
}
