package assemble

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

// Scratch is a temporary file that grows at its end.
type Scratch struct {
	file   *os.File
	writer *bufio.Writer
	size   int64
}

// NewScratch creates the file.
func NewScratch() (*Scratch, error) {
	file, err := os.CreateTemp("", "nmfkit-blocks-")
	if err != nil {
		return nil, scratchError(err)
	}
	// Unix keeps a removed file while it is open, so not even a kill leaves it behind.
	// Windows refuses, and there Close removes it.
	_ = os.Remove(file.Name())
	return &Scratch{file: file, writer: bufio.NewWriterSize(file, 1<<20)}, nil
}

func scratchError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the temporary file for the blocks failed: %w: set TMPDIR to a folder with room", err)
}

func (s *Scratch) Write(p []byte) (int, error) {
	n, err := s.writer.Write(p)
	s.size += int64(n)
	return n, scratchError(err)
}

// Size returns the number of bytes written.
func (s *Scratch) Size() int64 { return s.size }

// Flush makes what was written readable.
func (s *Scratch) Flush() error { return scratchError(s.writer.Flush()) }

// From reads from an offset. Readers may run concurrently.
func (s *Scratch) From(offset int64) io.Reader {
	return io.NewSectionReader(s.file, offset, s.size-offset)
}

// Close removes the file.
func (s *Scratch) Close() error {
	err := s.file.Close()
	if gone := os.Remove(s.file.Name()); !errors.Is(gone, os.ErrNotExist) {
		return errors.Join(err, gone)
	}
	return err
}

// Spill is a Sink on disk, which files entries by block of rows. The segments
// of a block form a chain in the file, so memory holds one offset a block.
type Spill struct {
	scratch   *Scratch
	blockRows int32
	newest    []int64   // for each block, the offset of its last link, or -1
	waiting   []Entries // for each block, with rows counted from its first
	held      int
}

type link struct {
	Previous int64
	Segment  segmentHeader
}

// spillLen is the number of entries that wait, so that scattered input still makes long segments.
const spillLen = 1 << 20

// NewSpill returns an empty Spill that writes to scratch.
func NewSpill(scratch *Scratch, blockRows int) *Spill {
	return &Spill{scratch: scratch, blockRows: int32(min(blockRows, MaxDimension))}
}

// Add implements Sink.
func (s *Spill) Add(e *Entries) error {
	for p, i := range e.Row {
		block := int(i / s.blockRows)
		for block >= len(s.newest) {
			s.newest, s.waiting = append(s.newest, -1), append(s.waiting, Entries{})
		}
		s.waiting[block].Add(i%s.blockRows, e.Col[p], e.Value[p])
	}
	if s.held += len(e.Row); s.held < spillLen {
		return nil
	}
	return s.Flush()
}

// Flush makes every entry readable.
func (s *Spill) Flush() error {
	for block := range s.waiting {
		if err := s.write(block, &s.waiting[block]); err != nil {
			return err
		}
	}
	clear(s.waiting)
	s.held = 0
	return s.scratch.Flush()
}

func (s *Spill) write(block int, e *Entries) error {
	for lo := 0; lo < len(e.Row); lo += BatchLen {
		hi := min(lo+BatchLen, len(e.Row))
		packed, offset := pack(&Entries{e.Row[lo:hi], e.Col[lo:hi], e.Value[lo:hi]}), s.scratch.Size()
		if err := binary.Write(s.scratch, binary.LittleEndian, link{s.newest[block], packed.segmentHeader}); err != nil {
			return err
		}
		if _, err := s.scratch.Write(packed.data); err != nil {
			return err
		}
		s.newest[block] = offset
	}
	return nil
}

// Block reads one block back, as [Store.Matrix] would give it. It is safe for concurrent use.
func (s *Spill) Block(block, rows, cols int, places []int32) (*Matrix, error) {
	var store Store
	offset := int64(-1)
	if block < len(s.newest) {
		offset = s.newest[block]
	}
	for offset >= 0 {
		var l link
		r := s.scratch.From(offset)
		if err := binary.Read(r, binary.LittleEndian, &l); err != nil {
			return nil, scratchError(err)
		}
		data := make([]byte, l.Segment.size())
		if _, err := io.ReadFull(r, data); err != nil {
			return nil, scratchError(err)
		}
		store.segments, offset = append(store.segments, segment{l.Segment, data}), l.Previous
	}
	slices.Reverse(store.segments)
	m, _ := store.Matrix(rows, cols, places)
	return m, nil
}
