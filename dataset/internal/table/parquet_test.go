package table

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/nmfkit/nmfkit/dataset/internal/cell"
)

func TestParquetAcrossPagesAndGroups(t *testing.T) {
	type record struct {
		Count int32    `parquet:"count,optional"` // null for 0
		Name  string   `parquet:"name,dict"`
		Words []string `parquet:"words,list"`
	}
	var file bytes.Buffer
	var want [][]string
	writer := parquet.NewGenericWriter[record](&file, parquet.PageBufferSize(1000), parquet.MaxRowsPerRowGroup(9000))
	for i := range 20_000 {
		r := record{int32(i%7 - 1), "n" + strconv.Itoa(i%50), slices.Repeat([]string{strconv.Itoa(i)}, i%4)}
		if _, err := writer.Write([]record{r}); err != nil {
			t.Fatal(err)
		}
		want = append(want, []string{strings.Replace(strconv.Itoa(int(r.Count)), "0", cell.Null, 1), r.Name, cmp.Or(strings.Join(r.Words, " "), cell.Null)})
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	table, err := Parquet(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		t.Fatal(err)
	}
	var pieces []Piece // A piece must outlast the cutting of those after it.
	for piece, err := table.Cut(); !errors.Is(err, io.EOF); piece, err = table.Cut() {
		if err != nil {
			t.Fatal(err)
		}
		pieces = append(pieces, piece)
	}
	rows := 0
	for _, piece := range pieces {
		if _, err := piece.Each(func(row Row) error {
			if rows++; row.Line != rows || !slices.Equal(row.Cells, want[rows-1]) {
				t.Fatalf("row %d is %v, want %q", rows, row, want[rows-1])
			}
			return nil
		}); err != nil {
			t.Fatal(err)
		}
	}
	if rows != len(want) {
		t.Errorf("%d rows, want %d", rows, len(want))
	}
}
