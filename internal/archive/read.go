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
	"slices"
	"strings"
)

// Reader reads members and checks each against its checksum. After an error it
// does nothing, and Err returns the error.
type Reader struct {
	zip  *zip.Reader
	size int64
	sums string
	err  error
}

// NewReader opens an archive of the given size.
func NewReader(r io.ReaderAt, size int64) (*Reader, error) {
	files, err := zip.NewReader(r, size)
	if err != nil {
		return nil, err
	}
	a := &Reader{zip: files, size: size}
	sums, err := a.Unchecked(checksumFile)
	a.sums, a.err = string(sums), err
	return a, nil
}

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Has reports whether a member is there, or is listed as if it were.
func (r *Reader) Has(name string) bool {
	return r.find(name) != nil || strings.Contains(r.sums, "  "+name+"\n")
}

// Unchecked returns a member whatever the checksums say.
func (r *Reader) Unchecked(name string) ([]byte, error) {
	member, size, err := r.open(name)
	if err != nil {
		return nil, err
	}
	text := make([]byte, size)
	_, err = io.ReadFull(member, text)
	return text, err
}

// JSON decodes a member into v.
func (r *Reader) JSON(name string, v any) {
	var text []byte
	r.read(name, func(member io.Reader, size int64, sum hash.Hash) error {
		text = make([]byte, size)
		_, err := io.ReadFull(io.TeeReader(member, sum), text)
		return err
	})
	if r.err != nil {
		return
	}
	if err := json.Unmarshal(text, v); err != nil {
		r.err = fmt.Errorf("%s: %w", name, err)
	}
}

// Array returns a member that Writer.Array wrote with this shape. Its numbers must be finite and not negative.
func (r *Reader) Array(name string, shape ...int) (values []float64) {
	r.read(name, func(member io.Reader, size int64, sum hash.Hash) error {
		header := arrayHeader(shape)
		count := 1.0 // A product of sizes from the file could overflow an int.
		for _, n := range shape {
			count *= float64(n)
		}
		buffer := make([]byte, max(int64(len(header)), min(size, 8*chunk)))
		if _, err := io.ReadFull(io.TeeReader(member, sum), buffer[:len(header)]); err != nil ||
			string(buffer[:len(header)]) != header || float64(size) != float64(len(header))+8*count {
			return fmt.Errorf("it is not an array of float64 of shape %v", shape)
		}
		values = make([]float64, int(count))
		for part := range slices.Chunk(values, chunk) {
			raw := buffer[:8*len(part)]
			if _, err := io.ReadFull(member, raw); err != nil {
				return err
			}
			if err := alongside(0, sum, raw, func() error { return decodeNumbers(part, raw) }); err != nil {
				return err
			}
		}
		return nil
	})
	return values
}

func decodeNumbers(values []float64, raw []byte) error {
	for p := range values {
		v := math.Float64frombits(binary.LittleEndian.Uint64(raw[8*p:]))
		if !(v >= 0 && v <= math.MaxFloat64) {
			return fmt.Errorf("it holds the number %v", v)
		}
		values[p] = v
	}
	return nil
}

// read checks a member against the sum of its bytes, which decode must take.
func (r *Reader) read(name string, decode func(member io.Reader, size int64, sum hash.Hash) error) {
	if r.err != nil {
		return
	}
	member, size, err := r.open(name)
	if err != nil {
		r.err = err
		return
	}
	sum := sha256.New()
	if err := decode(member, size, sum); err != nil {
		r.err = fmt.Errorf("%s: %w", name, err)
	} else if !strings.Contains(r.sums, checksumLine(sum.Sum(nil), name)) {
		r.err = fmt.Errorf("%s does not match its checksum", name)
	}
}

func (r *Reader) find(name string) *zip.File {
	if at := slices.IndexFunc(r.zip.File, func(f *zip.File) bool { return f.Name == name }); at >= 0 {
		return r.zip.File[at]
	}
	return nil
}

func (r *Reader) open(name string) (member io.Reader, size int64, err error) {
	f := r.find(name)
	switch {
	case f == nil:
		return nil, 0, fmt.Errorf("%s is missing", name)
	case f.UncompressedSize64 > uint64(r.size):
		return nil, 0, fmt.Errorf("%s claims to be larger than the file", name)
	}
	member, err = f.Open()
	return member, int64(f.UncompressedSize64), err
}
