package assemble

import (
	"cmp"
	"encoding/binary"
	"io"
	"slices"

	"github.com/nmfkit/nmfkit/internal/parallel"
)

// Shelve writes a tidy matrix in the form that is quickest to read back, and returns its offset: the
// lengths of the rows, then the headers of segments that hold no rows, then those segments.
func (s *Scratch) Shelve(m *Matrix) (offset int64, err error) {
	lengths, segments := make([]int32, m.Rows), make([]segment, (len(m.Index)+BatchLen-1)/BatchLen)
	for i := range lengths {
		lengths[i] = int32(m.Start[i+1] - m.Start[i])
	}
	headers := make([]segmentHeader, len(segments))
	parallel.Ranges(0, len(m.Index), BatchLen, func(_, lo, hi int) {
		packed := pack(&Entries{Col: m.Index[lo:hi], Value: m.Value[lo:hi]})
		segments[lo/BatchLen], headers[lo/BatchLen] = packed, packed.segmentHeader
	})
	offset = s.Size()
	err = cmp.Or(binary.Write(s, binary.LittleEndian, lengths), binary.Write(s, binary.LittleEndian, headers))
	for i := 0; i < len(segments) && err == nil; i++ {
		_, err = s.Write(segments[i].data)
	}
	return offset, err
}

// Shelved reads back what Shelve wrote. It is safe for concurrent use.
func (s *Scratch) Shelved(offset int64, rows, cols int) (*Matrix, error) {
	m, lengths, head := &Matrix{Rows: rows, Cols: cols, Start: make([]int, rows+1)}, make([]int32, rows), s.From(offset)
	if err := binary.Read(head, binary.LittleEndian, lengths); err != nil {
		return nil, scratchError(err)
	}
	for i, n := range lengths {
		m.Start[i+1] = int(n)
	}
	Allocate(m)
	headers := make([]segmentHeader, (len(m.Index)+BatchLen-1)/BatchLen)
	if err := binary.Read(head, binary.LittleEndian, headers); err != nil {
		return nil, scratchError(err)
	}
	offsets := []int64{offset + int64(binary.Size(lengths)+binary.Size(headers))}
	for i, header := range headers {
		offsets = append(offsets, offsets[i]+int64(header.size()))
	}
	buffers, errs := make([][]byte, parallel.Threads(0)), make([]error, len(headers))
	parallel.Ranges(len(buffers), len(m.Index), BatchLen, func(worker, lo, hi int) {
		i := lo / BatchLen
		buffers[worker] = slices.Grow(buffers[worker], headers[i].size())
		packed := segment{headers[i], buffers[worker][:headers[i].size()]}
		if _, errs[i] = io.ReadFull(s.From(offsets[i]), packed.data); errs[i] == nil {
			packed.unpackValues(m.Value[lo:hi], unpackField(m.Index[lo:hi], packed.data, packed.Col))
		}
	})
	return m, scratchError(cmp.Or(errs...))
}
