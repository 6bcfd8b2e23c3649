package dataset

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nmfkit/nmfkit/dataset/internal/market"
	"github.com/nmfkit/nmfkit/dataset/internal/table"
)

// extension returns that of a file name, in lower case and without ".gz".
func extension(name string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
}

// unreadFormats tells by their first bytes the files that people may try, and what to do instead.
var unreadFormats = [][2]string{
	{"\xd0\xcf\x11\xe0", "this is an old or encrypted Office file: save it as .xlsx without a password, or as CSV"},
	{"%PDF-", "this is a PDF: extract its text first"},
	{"\x93NUMPY", "this is a dense NumPy array: save scipy.sparse.csr_matrix(array) with scipy.sparse.save_npz"},
	{"BZh91AY", "this is compressed with bzip2: decompress it, or use gzip"},
	{"\xfd7zXZ", "this is compressed with xz: decompress it, or use gzip"},
	{"\x28\xb5\x2f\xfd", "this is compressed with Zstandard: decompress it, or use gzip"},
}

// binaryFormat recognises the formats that are not text. Every zip archive counts as XLSX until it is opened.
func (in *input) binaryFormat() (Format, error) {
	magic, err := in.content.Peek(8)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return 0, err
	case bytes.HasPrefix(magic, []byte("PK\x03\x04")):
		return XLSX, nil
	case bytes.HasPrefix(magic, []byte("PAR1")) && !slices.Contains([]string{".csv", ".tsv", ".txt"}, extension(in.name)):
		return Parquet, nil
	}
	for _, unread := range unreadFormats {
		if bytes.HasPrefix(magic, []byte(unread[0])) {
			return 0, errors.New(unread[1])
		}
	}
	return AutoFormat, nil
}

func textFormat(name string, head []byte) Format {
	start := bytes.TrimSpace(head)
	start = bytes.ToLower(bytes.Join(bytes.Fields(start[:min(len(start), 200)]), nil))
	switch ext := extension(name); {
	case ext == ".mtx" || bytes.HasPrefix(start, []byte(market.Banner)):
		return MatrixMarket
	case ext == ".jsonl" || ext == ".ndjson" || ext == ".json" || bytes.HasPrefix(bytes.TrimPrefix(start, []byte("[")), []byte(`{"`)):
		return JSONLines
	case ext == ".txt" || ext == ".text" || ext == ".md":
		if !table.IsDelimited(head) {
			return PlainText
		}
	case ext != ".csv" && ext != ".tsv" && table.IsProse(head):
		return PlainText
	}
	return CSV
}
