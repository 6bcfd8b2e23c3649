// Package archive writes and reads the container of a saved model: an
// uncompressed zip of JSON files and NumPy arrays, with a list of checksums.
//
// Nothing is compressed, so a reader never allocates much more than the size of its file.
package archive

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/nmfkit/nmfkit/internal/parallel"
)

// checksumFile lists the other members as the sha256sum program does.
const checksumFile = "SHA256SUMS"

// chunk is how many numbers are converted at a time.
const chunk = 1 << 16

// alongside adds p to sum while it calls other, which must not change p. For a large array each takes about as long.
func alongside(threads int, sum hash.Hash, p []byte, other func() error) (err error) {
	parallel.For(threads, 2, func(_, task int) {
		if task == 0 {
			err = other()
		} else {
			sum.Write(p)
		}
	})
	return err
}

// summing is a writer that takes a checksum.
type summing struct {
	w       io.Writer
	sum     hash.Hash
	threads int
}

func (s summing) Write(p []byte) (n int, err error) {
	err = alongside(s.threads, s.sum, p, func() (err error) {
		n, err = s.w.Write(p)
		return err
	})
	return n, err
}

// Writer adds members to an archive. After an error it does nothing, and Close returns the error.
type Writer struct {
	zip     *zip.Writer
	threads int
	sums    strings.Builder
	err     error
}

// NewWriter starts an archive. The same members always give the same bytes.
func NewWriter(w io.Writer, threads int) *Writer {
	return &Writer{zip: zip.NewWriter(w), threads: threads}
}

// JSON adds a member that holds v.
func (w *Writer) JSON(name string, v any) {
	w.Add(name, func(out io.Writer) error { return json.NewEncoder(out).Encode(v) })
}

// Array adds a .npy member of float64, given as consecutive rows.
func (w *Writer) Array(name string, shape []int, rows int, row func(i int) []float64) {
	w.Add(name, func(out io.Writer) error {
		buffer := []byte(arrayHeader(shape))
		for i := range rows {
			for _, v := range row(i) {
				if buffer = binary.LittleEndian.AppendUint64(buffer, math.Float64bits(v)); len(buffer) >= 8*chunk {
					if _, err := out.Write(buffer); err != nil {
						return err
					}
					buffer = buffer[:0]
				}
			}
		}
		_, err := out.Write(buffer)
		return err
	})
}

// Add adds a member of any content.
func (w *Writer) Add(name string, write func(io.Writer) error) {
	if w.err != nil {
		return
	}
	var member io.Writer
	header := &zip.FileHeader{Name: name, Method: zip.Store, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
	if member, w.err = w.zip.CreateHeader(header); w.err != nil {
		return
	}
	sum := sha256.New()
	w.err = write(summing{member, sum, w.threads})
	w.sums.WriteString(checksumLine(sum.Sum(nil), name))
}

// Close adds the checksums and ends the archive.
func (w *Writer) Close() error {
	w.Add(checksumFile, func(out io.Writer) error {
		_, err := io.WriteString(out, w.sums.String())
		return err
	})
	if w.err != nil {
		return w.err
	}
	return w.zip.Close()
}

func checksumLine(sum []byte, name string) string { return fmt.Sprintf("%x  %s\n", sum, name) }

// arrayHeader starts a .npy file of version 1.0, for two or more dimensions.
func arrayHeader(shape []int) string {
	const magic, alignment = "\x93NUMPY\x01\x00", 64
	sizes := make([]string, len(shape))
	for d, n := range shape {
		sizes[d] = strconv.Itoa(n)
	}
	fields := "{'descr': '<f8', 'fortran_order': False, 'shape': (" + strings.Join(sizes, ", ") + "), }"
	fields += strings.Repeat(" ", alignment-1-(len(magic)+2+len(fields))%alignment) + "\n"
	return string(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(fields)))) + fields
}
