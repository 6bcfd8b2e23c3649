// Package npz reads the sparse matrices that scipy.sparse.save_npz writes.
package npz

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/flate"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/dataset/internal/pipeline"
)

// Reader reads one matrix.
type Reader struct {
	Rows, Cols, Entries int

	archive *zip.Reader
	format  string
}

// NewReader reads the format and the sizes.
func NewReader(archive *zip.Reader) (*Reader, error) {
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	r := &Reader{archive: archive}
	arrays, err := r.open("format", "shape", "data")
	if err != nil {
		return nil, err
	}
	format, shape, data := arrays[0], arrays[1], arrays[2]
	name, err := io.ReadAll(io.LimitReader(format.input, 64))
	if err != nil {
		return nil, err
	}
	r.format = string(bytes.ReplaceAll(name, []byte{0}, nil)) // from bytes or UTF-32 alike
	if r.format != "csr" && r.format != "csc" && r.format != "coo" {
		return nil, fmt.Errorf("the sparse format %q is not read: save matrix.tocsr() instead", r.format)
	}
	if shape.length != 2 {
		return nil, fmt.Errorf("the array has %d dimensions: save a matrix, which has 2", shape.length)
	}
	r.Rows, r.Cols, r.Entries = shape.nextInt(), shape.nextInt(), data.length
	if shape.err != nil {
		return nil, shape.err
	}
	return r, assemble.CheckClaim(r.Rows, r.Cols, r.Entries)
}

func (r *Reader) open(names ...string) ([]*array, error) {
	arrays := make([]*array, len(names))
	for i, name := range names {
		file, err := r.archive.Open(name + ".npy")
		if err != nil {
			return nil, fmt.Errorf("the archive has no array %q, so it is not a sparse matrix: write it with scipy.sparse.save_npz", name)
		}
		if arrays[i], err = newArray(file, name); err != nil {
			return nil, err
		}
	}
	return arrays, nil
}

var errInconsistent = errors.New("the index arrays do not agree with the matrix: it is damaged, so save it again")

// Copy passes the entries to sink. Cancel ctx afterwards, to end its goroutines.
func (r *Reader) Copy(ctx context.Context, sink assemble.Sink) error {
	names := []string{"data", "indptr", "indices"}
	if r.format == "coo" {
		names = []string{"data", "row", "col"}
	}
	arrays, err := r.open(names...)
	if err != nil {
		return err
	}
	for _, a := range arrays {
		a.input = pipeline.ReadAhead(ctx, a.input) // Inflating is most of the work.
	}
	data, major, minor := arrays[0], arrays[1], arrays[2]
	nextMajor := major.nextInt
	if r.format != "coo" {
		nextMajor = expand(major)
	}
	batcher := assemble.Batcher{Sink: sink}
	for p := range r.Entries {
		i, j, v := nextMajor(), minor.nextInt(), data.next()
		if r.format == "csc" {
			i, j = j, i
		}
		if i < 0 || i >= r.Rows || j < 0 || j >= r.Cols || data.err != nil {
			return cmp.Or(data.err, major.err, minor.err, errInconsistent)
		}
		if err := assemble.CheckValue(v); err != nil {
			return fmt.Errorf("row %d, column %d: %w", i+1, j+1, err)
		}
		if err := batcher.Add(int32(i), int32(j), v); err != nil {
			return err
		}
		if p%assemble.BatchLen == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return cmp.Or(data.finish(), major.finish(), minor.finish(), batcher.Flush())
}

// expand turns the starts of compressed rows into the row of each entry in turn, or -1 if they are invalid.
func expand(starts *array) func() int {
	row, entry, end := -1, 0, starts.nextInt()
	return func() int {
		for end == entry {
			row, end = row+1, starts.nextInt()
		}
		if entry++; end < entry {
			return -1
		}
		return row
	}
}
