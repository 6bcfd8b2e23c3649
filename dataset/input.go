package dataset

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/nmfkit/nmfkit/dataset/internal/pipeline"
	"github.com/nmfkit/nmfkit/dataset/internal/table"
)

// An input is one file or stream, decompressed and checksummed on another goroutine.
type input struct {
	name     string
	file     *os.File // if it is a regular file that is not compressed
	content  *bufio.Reader
	checksum hash.Hash
}

// newInput starts reading r, until ctx ends.
func newInput(ctx context.Context, r io.Reader, name string) *input {
	in := &input{name: name, checksum: sha256.New()}
	content := newDecompressor(io.TeeReader(r, in.checksum), 32<<10)
	in.content = bufio.NewReaderSize(pipeline.ReadAhead(ctx, content), table.HeadSize)
	if file, ok := r.(*os.File); ok {
		var magic [2]byte
		if _, err := file.ReadAt(magic[:], 0); err == nil && string(magic[:]) != gzipMagic {
			in.file = file
		}
	}
	return in
}

// sum reads what is left of the input, and returns its checksum.
func (in *input) sum() (string, error) {
	if _, err := io.Copy(io.Discard, in.content); err != nil {
		return "", err
	}
	return hex.EncodeToString(in.checksum.Sum(nil)), nil
}

// whole returns the input for a format that needs random access.
func (in *input) whole() (*io.SectionReader, error) {
	if in.file != nil {
		info, err := in.file.Stat()
		if err != nil {
			return nil, err
		}
		return io.NewSectionReader(in.file, 0, info.Size()), nil
	}
	data, err := io.ReadAll(io.LimitReader(in.content, maxFreeExpansion))
	if len(data) == maxFreeExpansion {
		return nil, errors.New("a piped or compressed file of this format is limited to 1 GB: name the plain file instead")
	}
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

const gzipMagic = "\x1f\x8b"

// Compressed input may expand to maxFreeExpansion bytes, and beyond that to maxExpansion times its size.
const (
	maxFreeExpansion = 1_000_000_000
	maxExpansion     = 250
)

func checkExpansion(stored, expanded int64) error {
	if expanded > maxFreeExpansion && expanded/maxExpansion > stored {
		return fmt.Errorf("the file expands past the limit of 1 GB and %d times its size: decompress it first if it is genuine", maxExpansion)
	}
	return nil
}

type countingReader struct {
	r io.Reader
	n int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += int64(n)
	return n, err
}

// A decompressor expands gzip, and passes anything else through.
type decompressor struct {
	stored     *countingReader
	bufferSize int
	content    io.Reader
	gzip       bool
	expanded   int64
}

func newDecompressor(r io.Reader, bufferSize int) *decompressor {
	return &decompressor{stored: &countingReader{r: r}, bufferSize: bufferSize}
}

func (d *decompressor) Read(p []byte) (n int, err error) {
	if d.content == nil {
		buffered := bufio.NewReaderSize(d.stored, d.bufferSize)
		magic, _ := buffered.Peek(len(gzipMagic)) // A failure shows again on reading.
		if d.content, d.gzip = buffered, string(magic) == gzipMagic; d.gzip {
			d.content, err = gzip.NewReader(buffered)
		}
	}
	if err == nil {
		n, err = d.content.Read(p)
	}
	if d.gzip && err != nil && !errors.Is(err, io.EOF) {
		return n, fmt.Errorf("the gzip data is incomplete or damaged (%w): download or compress it again", err)
	}
	d.expanded += int64(n)
	return n, cmp.Or(checkExpansion(d.stored.n, d.expanded), err)
}

// decoded returns r as UTF-8. A byte-order mark overrides the encoding.
func decoded(r io.Reader, encoding string) (io.Reader, error) {
	var decoder transform.Transformer = transform.Nop
	if encoding != "" {
		named, err := htmlindex.Get(encoding)
		if err != nil {
			return nil, fmt.Errorf("%q is not a known encoding: use a name such as windows-1252, latin1 or shift_jis (--encoding)", encoding)
		}
		if named != unicode.UTF8 { // whose decoder would hide invalid bytes
			decoder = named.NewDecoder()
		}
	}
	return transform.NewReader(r, unicode.BOMOverride(decoder)), nil
}

// text returns the input as UTF-8 lines, and its first bytes.
func (in *input) text(encoding string) (*bufio.Reader, []byte, error) {
	r, err := decoded(in.content, encoding)
	if err != nil {
		return nil, nil, err
	}
	text, head, err := peekHead(r)
	if bytes.Contains(bytes.TrimRight(head, "\r"), []byte("\r")) && !bytes.Contains(head, []byte("\n")) {
		text, head, err = peekHead(carriageReturns{text})
	}
	switch {
	case err != nil:
		return nil, nil, err
	case len(head) < table.HeadSize && len(bytes.TrimSpace(head)) == 0:
		return nil, nil, table.ErrEmpty
	case bytes.Count(head, []byte{0}) > len(head)/8:
		return nil, nil, errors.New("line 1: the file is not UTF-8 text: name its encoding, such as --encoding utf-16le, or save it in a format that is read")
	}
	return text, head, nil
}

func peekHead(r io.Reader) (*bufio.Reader, []byte, error) {
	buffered := bufio.NewReaderSize(r, table.HeadSize)
	head, err := buffered.Peek(table.HeadSize)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return buffered, head, err
}

// carriageReturns turns the line ends of old Mac programs into line feeds.
type carriageReturns struct{ r io.Reader }

func (c carriageReturns) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}
