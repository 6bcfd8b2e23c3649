package dataset

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/dataset/internal/table"
)

// Read reads a file, a folder of text files, or standard input for the path "-".
// It finds the format, the layout and the role of each column, lists those
// choices in [Matrix.Notes], and fails where a file can be read in two ways. opts may be nil.
func Read(ctx context.Context, path string, opts *ReadOptions) (*Matrix, error) {
	return inMemory(ctx, opts, func(rd *reading) error { return rd.readPath(path) })
}

// ReadFrom is [Read] for a stream. The name appears in messages, and its extension
// helps to tell the format. r is read on another goroutine, whose last read may outlast an error.
func ReadFrom(ctx context.Context, r io.Reader, name string, opts *ReadOptions) (*Matrix, error) {
	return inMemory(ctx, opts, func(rd *reading) error { return rd.readStream(r, name) })
}

// A reading is the state of one read. A format or layout sends the entries to
// sink and the rows' labels to rows, either of which may be in memory or on disk.
type reading struct {
	ctx  context.Context
	opts ReadOptions
	// useTable is what happens to a table once its header is found.
	useTable func(*table.Table) error

	sink     assemble.Sink
	rows     rowLabels
	places   []int32 // where each column of the entries belongs; nil if there already
	labels   Labels  // what rows does not hold
	recipe   Recipe
	unpruned bool
	remarks  remarks
}

// newReading starts a read. Call stop afterwards, to end its goroutines.
func newReading(ctx context.Context, opts *ReadOptions, sink assemble.Sink) (rd *reading, stop func(), err error) {
	rd = &reading{sink: sink}
	if opts != nil {
		rd.opts = *opts
	}
	rd.useTable = rd.readTable
	rd.ctx, stop = context.WithCancel(ctx)
	return rd, stop, cmp.Or(ctx.Err(), rd.opts.check())
}

func inMemory(ctx context.Context, opts *ReadOptions, read func(*reading) error) (*Matrix, error) {
	var store assemble.Store
	rd, stop, err := newReading(ctx, opts, &store)
	defer stop()
	if err != nil {
		return nil, err
	}
	if err := read(rd); err != nil {
		return nil, err
	}
	cells, repeats := store.Matrix(rd.rows.count, len(rd.labels.Terms), rd.places)
	if repeats > 0 && rd.labels.Kind == Table {
		rd.note("repeated entries for one document and term are added up: %d of them", repeats)
	}
	labels := rd.rows.label(rd.labels, rd.rows.held, 0, cells.Rows)
	if first, second, found := firstRepeat(rd.rows.held.IDs); found && (labels.Times == nil || labels.Times[first].Equal(labels.Times[second])) {
		rd.warn("rows %d and %d share the id %.40q: both are kept, but name another column (--id) to tell them apart", first+1, second+1, labels.IDs[first])
	}
	return rd.matrix(cells, labels)
}

func (rd *reading) matrix(cells *assemble.Matrix, labels Labels) (*Matrix, error) {
	m, err := newMatrix(cells, labels)
	if err != nil {
		return nil, err
	}
	m.recipe, m.unpruned, m.remarks = rd.recipe, rd.unpruned, rd.remarks
	return m, nil
}

func (rd *reading) note(format string, args ...any) {
	rd.remarks.notes = append(rd.remarks.notes, fmt.Sprintf(format, args...))
}

func (rd *reading) warn(format string, args ...any) {
	rd.remarks.warnings = append(rd.remarks.warnings, fmt.Sprintf(format, args...))
}

func (rd *reading) readPath(path string) error {
	if path == "-" {
		return rd.readStream(os.Stdin, "standard input")
	}
	return rd.withFile(path, func(file *os.File) error {
		if info, err := file.Stat(); err == nil && info.IsDir() {
			return rd.readFolder(path)
		}
		return rd.readInput(newInput(rd.ctx, file, path), path)
	})
}

func (rd *reading) readStream(r io.Reader, name string) error {
	name = cmp.Or(name, "input")
	in := newInput(rd.ctx, r, name)
	in.file = nil // A stream starts where it stands, which need not be the start of its file.
	if err := rd.readInput(in, ""); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// readInput reads any format. Label files are sought beside path, unless it is empty.
func (rd *reading) readInput(in *input, path string) (err error) {
	format := rd.opts.Format
	if format == AutoFormat {
		if format, err = in.binaryFormat(); err != nil {
			return err
		}
	}
	if format == XLSX || format == NPZ || format == Parquet {
		err = rd.readBinary(in, format, path)
	} else {
		err = rd.readText(in, format, path)
	}
	if err != nil {
		return cmp.Or(rd.ctx.Err(), err)
	}
	rd.labels.Source.Name = filepath.Base(in.name)
	rd.labels.Source.SHA256, err = in.sum()
	return err
}

func (rd *reading) readText(in *input, format Format, path string) error {
	text, head, err := in.text(rd.opts.Encoding)
	if err != nil {
		return err
	}
	if o := &rd.opts; format == AutoFormat {
		if format = textFormat(in.name, head); format == PlainText && (o.Separator != "" || o.HeaderLine > 0 || o.Layout > TextLayout) {
			format = CSV
		} else if format == PlainText {
			rd.note("each line is a document (--format)")
		}
	}
	switch format {
	case MatrixMarket:
		return rd.readMarket(text, path)
	case JSONLines:
		return rd.openedTable(table.JSON(text, head, rd.tableOptions()))
	case PlainText:
		return rd.openedTable(table.Lines(text))
	default:
		return rd.openedTable(table.CSV(text, head, rd.tableOptions()))
	}
}

func (rd *reading) readBinary(in *input, format Format, path string) error {
	data, err := in.whole()
	if err != nil {
		return err
	}
	if format == Parquet {
		return rd.openedTable(table.Parquet(data, data.Size()))
	}
	archive, err := zip.NewReader(data, data.Size())
	if err != nil {
		return errors.New("the file is incomplete, or is not the zip archive that .xlsx and .npz are: save it again, or check --format")
	}
	var expanded int64
	for _, file := range archive.File {
		expanded += int64(min(file.UncompressedSize64, math.MaxInt64>>24))
	}
	has := func(prefix, suffix string) bool {
		return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasPrefix(f.Name, prefix) && strings.HasSuffix(f.Name, suffix) })
	}
	switch err := checkExpansion(data.Size(), expanded); {
	case err != nil:
		return err
	case has("", ".npy"):
		return rd.readNPZ(archive, path)
	case has("xl", ".xml"):
		if err := assemble.CheckMemory(expanded); err != nil {
			return err
		}
		return rd.openedTable(table.XLSX(data, rd.tableOptions()))
	}
	return errors.New("this zip archive is neither an .xlsx workbook nor an .npz matrix: unpack it, or save it as one of those or as CSV")
}

func (rd *reading) tableOptions() table.Options {
	separator, _ := rd.opts.separator() // checked already
	return table.Options{Separator: separator, Sheet: rd.opts.Sheet, HeaderLine: rd.opts.HeaderLine, NoHeader: rd.opts.NoHeader, IsName: isRoleName}
}

func (rd *reading) openedTable(t *table.Table, err error) error {
	if err != nil {
		return err
	}
	defer t.Close()
	return rd.useTable(t)
}
