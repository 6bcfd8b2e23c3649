package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/dataset/internal/cell"
	"github.com/nmfkit/nmfkit/dataset/internal/table"
	"github.com/nmfkit/nmfkit/internal/parallel"
)

// TextOptions name the columns for [FromText]. They mean what they do in [ReadOptions]: an empty name is detected.
type TextOptions struct {
	Text, ID, Time string
	Ignore         []string
	Tokens         Tokens
	Cells
}

// FromText counts the terms in a dataframe with one text a row. The other columns become metadata.
func FromText(df dataframe.DataFrame, o TextOptions) (*Matrix, error) {
	return fromFrame(df, ReadOptions{Layout: TextLayout, Text: o.Text, ID: o.ID, Time: o.Time, Ignore: o.Ignore, Tokens: o.Tokens, Cells: o.Cells})
}

// WideOptions name the columns for [FromWide]. They mean what they do in [ReadOptions]: an empty name is detected.
type WideOptions struct {
	ID, Time         string
	Metadata, Ignore []string
	Transpose        bool
	Cells
}

// FromWide reads a dataframe with a row for each document and a column of numbers
// or flags for each term. Missing elements become missing cells.
func FromWide(df dataframe.DataFrame, o WideOptions) (*Matrix, error) {
	return fromFrame(df, ReadOptions{Layout: WideLayout, ID: o.ID, Time: o.Time, Metadata: o.Metadata, Ignore: o.Ignore, Transpose: o.Transpose, Cells: o.Cells})
}

// LongOptions name the columns for [FromLong]. They mean what they do in [ReadOptions]: an empty name is detected.
type LongOptions struct {
	ID, Term, Value, Time string
	Metadata, Ignore      []string
	Cells
}

// FromLong reads a dataframe with a row for each document and term. Pairs that
// repeat add up, and pairs that are absent are zero. The terms are sorted.
func FromLong(df dataframe.DataFrame, o LongOptions) (*Matrix, error) {
	return fromFrame(df, ReadOptions{Layout: LongLayout, ID: o.ID, Term: o.Term, Value: o.Value, Time: o.Time, Metadata: o.Metadata, Ignore: o.Ignore, Cells: o.Cells})
}

// EdgeOptions name the columns for [FromEdges]. They mean what they do in [ReadOptions]: an empty name is detected.
type EdgeOptions struct {
	Source, Target, Value, Time string
	Undirected                  bool
	Period                      Period
	Cells
}

// FromEdges reads a dataframe with a row for each edge of a network. The matrix
// has a column for every node. For each period in turn it has a row for every
// node with edges from it, which holds their summed weights.
func FromEdges(df dataframe.DataFrame, o EdgeOptions) (*Matrix, error) {
	return fromFrame(df, ReadOptions{Layout: EdgeLayout, Source: o.Source, Target: o.Target, Value: o.Value, Time: o.Time, Undirected: o.Undirected, Period: o.Period, Cells: o.Cells})
}

func fromFrame(df dataframe.DataFrame, o ReadOptions) (*Matrix, error) {
	return inMemory(context.Background(), &o, func(rd *reading) error { return rd.openedTable(table.Frame(df)) })
}

// ReadFrame loads any table that [Read] accepts into a dataframe of strings, to
// be filtered before [FromText] and the like. Unlike Gota's own readers it
// keeps ids such as 007 and terms such as NA, and copes with titles, semicolons and
// gzip. Of opts, which may be nil, it uses the fields from Format to NoHeader.
func ReadFrame(ctx context.Context, path string, opts *ReadOptions) (dataframe.DataFrame, error) {
	return loadFrame(ctx, opts, func(rd *reading) error { return rd.readPath(path) })
}

func loadFrame(ctx context.Context, opts *ReadOptions, read func(*reading) error) (df dataframe.DataFrame, err error) {
	rd, stop, err := newReading(ctx, opts, nil)
	defer stop()
	if err != nil {
		return df, err
	}
	rd.useTable = func(t *table.Table) (err error) {
		df, err = frameOf(t)
		return err
	}
	err = read(rd)
	return df, err
}

func frameOf(t *table.Table) (df dataframe.DataFrame, err error) {
	const bytesPerCell = 40
	var pieces [][]string // the cells of each, row after row
	var cells []string
	width, rows, size := len(t.Header), 0, int64(0)
	for {
		piece, err := t.Cut()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return df, err
		}
		cells = cells[:0]
		if _, err := piece.Each(func(row table.Row) error {
			cells, rows = append(cells, row.Cells...), rows+1
			return nil
		}); err != nil {
			return df, err
		}
		for i, value := range cells {
			if size += bytesPerCell + int64(len(value)); value == cell.Null {
				cells[i] = "NaN" // Gota's mark for a missing string
			}
		}
		if err := assemble.CheckMemory(size); err != nil {
			return df, err
		}
		pieces = append(pieces, slices.Clone(cells))
	}
	all, columns := make([]series.Series, width), make([][]string, parallel.Threads(0))
	parallel.For(0, width, func(worker, j int) {
		values := slices.Grow(columns[worker][:0], rows)
		for _, cells := range pieces {
			for i := j; i < len(cells); i += width {
				values = append(values, cells[i])
			}
		}
		all[j], columns[worker] = series.New(values, series.String, t.Header[j]), values
	})
	df = dataframe.New(all...)
	return df, df.Err
}

// maxFrameCells keeps [Matrix.DataFrame] to a few gigabytes: Gota stores every zero.
const maxFrameCells = 100_000_000

// DataFrame returns the matrix as a wide dataframe: the id, the time and the
// metadata, and then a column for each term. Where a term has the name of one of
// those, the label's name gains an underscore. Past 100 million cells the
// result holds an error: use [Matrix.LongDataFrame].
func (m *Matrix) DataFrame() dataframe.DataFrame {
	rows, cols := m.Dims()
	if rows*cols > maxFrameCells {
		return dataframe.DataFrame{Err: fmt.Errorf("%d x %d is too large for a wide dataframe: use LongDataFrame, or take some Rows first", rows, cols)}
	}
	columns := m.labels.series(m.labels.Terms)
	byTerm := m.cells.Transpose(0)
	values := make([]float64, rows)
	for j, term := range m.labels.Terms {
		clear(values)
		index, value := byTerm.Row(j)
		for p, i := range index {
			values[i] = value[p]
		}
		columns = append(columns, series.New(values, series.Float, term))
	}
	return dataframe.New(columns...)
}

// LongDataFrame returns a row for each cell that is not zero: the id, the time and the metadata, then "term" and "value".
func (m *Matrix) LongDataFrame() dataframe.DataFrame {
	rowOf, terms := make([]int, 0, len(m.cells.Index)), make([]string, len(m.cells.Index))
	for i := range m.cells.Rows {
		for range m.cells.Start[i+1] - m.cells.Start[i] {
			rowOf = append(rowOf, i)
		}
	}
	for p, j := range m.cells.Index {
		terms[p] = m.labels.Terms[j]
	}
	columns := m.labels.series([]string{"term", "value"})
	for j := range columns {
		columns[j] = columns[j].Subset(rowOf)
	}
	return dataframe.New(append(columns, series.New(terms, series.String, "term"), series.New(m.cells.Value, series.Float, "value"))...)
}

// series returns the labels of the rows, under names other than those given.
func (l Labels) series(taken []string) []series.Series {
	columns := []Column{{"id", l.IDs}}
	if l.Times != nil {
		columns = append(columns, Column{"time", l.TimeNames()})
	}
	var all []series.Series
	for _, c := range append(columns, l.Metadata...) {
		for slices.Contains(taken, c.Name) {
			c.Name += "_"
		}
		all = append(all, series.New(c.Values, series.String, c.Name))
	}
	return all
}
