package table

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/nmfkit/nmfkit/dataset/internal/cell"
	"github.com/nmfkit/nmfkit/internal/parallel"
)

// Parquet reads a Parquet file. The items of a list are joined by spaces.
func Parquet(r io.ReaderAt, size int64) (t *Table, err error) {
	defer recoverDamage("Parquet file", &err)
	file, err := parquet.OpenFile(r, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged("Parquet file", err)
	}
	p := &parquetFile{file: file}
	var header []string
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		if n := len(path); n > 2 && path[n-2] == "list" {
			path = path[:n-2]
		}
		header, p.spell = append(header, strings.Join(path, ".")), append(p.spell, speller(leaf.Node.Type()))
	}
	return newTable(header, "row", p.cut)
}

type parquetFile struct {
	file    *parquet.File
	spell   []func(parquet.Value) string
	columns []parquetColumn // of the current row group
	groups  int             // row groups begun
	left    int64           // rows of the current one
	step    int64           // rows in a piece
	line    int
}

// cut decodes the next rows of each column, and leaves their spelling to the piece.
func (p *parquetFile) cut() (_ piece, err error) {
	defer recoverDamage("Parquet file", &err)
	for ; p.left <= 0; p.groups++ {
		if p.groups == len(p.file.RowGroups()) {
			return nil, io.EOF
		}
		p.startGroup()
	}
	rows, above := int(min(p.step, p.left)), p.line
	values, errs := make([][]parquet.Value, len(p.columns)), make([]error, len(p.columns))
	parallel.For(0, len(p.columns), func(_, j int) { values[j], errs[j] = p.columns[j].take(rows) })
	if err := cmp.Or(errs...); err != nil {
		return nil, damaged("Parquet file", err)
	}
	p.left, p.line = p.left-int64(rows), p.line+rows
	if p.left == 0 && slices.ContainsFunc(p.columns, func(c parquetColumn) bool { return c.ahead != nil }) {
		return nil, damaged("Parquet file", errors.New("a column has more rows than the file says"))
	}
	return func(*Findings) source { return p.spelled(values, above, rows) }, nil
}

func (p *parquetFile) startGroup() {
	const fewestRows = 32 // Fewer would not repay a visit to each column.
	group := p.file.RowGroups()[p.groups]
	p.columns, p.left = nil, group.NumRows()
	for _, chunk := range group.ColumnChunks() {
		p.columns = append(p.columns, parquetColumn{pages: chunk.Pages()})
	}
	rowBytes := p.file.Metadata().RowGroups[p.groups].TotalByteSize/max(1, p.left) + 8*int64(len(p.columns))
	p.step = max(fewestRows, pieceBytes/max(1, rowBytes))
}

func (p *parquetFile) spelled(values [][]parquet.Value, above, rows int) source {
	cells, next, line := make([]string, len(values)), make([]int, len(values)), above
	return func() (_ Row, err error) {
		defer recoverDamage("Parquet file", &err)
		if line == above+rows {
			return Row{}, io.EOF
		}
		line++
		for j, column := range values {
			end := next[j] + 1
			for end < len(column) && column[end].RepetitionLevel() > 0 {
				end++
			}
			cells[j], next[j] = joinValues(column[next[j]:end], p.spell[j]), end
		}
		return Row{cells, line}, nil
	}
}

// A parquetColumn never releases its pages for reuse, as the values in a piece point into them.
type parquetColumn struct {
	pages parquet.Pages
	page  parquet.ValueReader
	ahead []parquet.Value
}

// take returns the values of the next rows. A row of a list may have several.
func (c *parquetColumn) take(rows int) ([]parquet.Value, error) {
	values := append(make([]parquet.Value, 0, rows+1), c.ahead...)
	for i := 0; ; {
		for ; i < len(values); i++ {
			if values[i].RepetitionLevel() > 0 {
				continue
			}
			if rows--; rows < 0 {
				c.ahead = values[i:]
				return values[:i], nil
			}
		}
		values = slices.Grow(values, 1)
		n, err := c.read(values[i:cap(values)])
		if values, c.ahead = values[:i+n], nil; errors.Is(err, io.EOF) && rows == 0 {
			return values, nil
		} else if err != nil {
			return nil, err
		}
	}
}

// read returns no values with io.EOF, and may return none at the end of a page.
func (c *parquetColumn) read(values []parquet.Value) (int, error) {
	if c.page == nil {
		page, err := c.pages.ReadPage()
		if err != nil {
			return 0, err
		}
		c.page = page.Values()
	}
	n, err := c.page.ReadValues(values)
	if errors.Is(err, io.EOF) {
		c.page, err = nil, nil
	} else if n == 0 && err == nil {
		err = io.ErrNoProgress
	}
	return n, err
}

func joinValues(values []parquet.Value, spell func(parquet.Value) string) string {
	if len(values) == 1 && !values[0].IsNull() {
		return spell(values[0])
	}
	var items []string
	for _, v := range values {
		if !v.IsNull() {
			items = append(items, spell(v))
		}
	}
	if items == nil {
		return cell.Null
	}
	return strings.Join(items, " ")
}
