package dataset

import (
	"cmp"
	"context"
	"fmt"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
)

// Blocks is a matrix on disk, read in blocks of rows. It reads the input once,
// into a packed temporary file, and holds in memory only the terms and one
// offset for each block. A long table also holds its ids while it is read, and an edge list its edges.
//
// The blocks are the rows of the matrix that [Read] would give, except that they
// do not keep the texts. Block is safe for concurrent use.
type Blocks struct {
	reading *reading
	offsets []int64 // of each block's cells in the temporary file
}

// defaultBlockRows gives blocks of some tens of megabytes on usual corpora.
const defaultBlockRows = 10_000

// OpenBlocks reads anything that [Read] does. blockRows is the number of rows in
// each block but the last; 0 means 10,000. Close the result to free the disk space.
func OpenBlocks(ctx context.Context, path string, opts *ReadOptions, blockRows int) (*Blocks, error) {
	if blockRows < 0 {
		return nil, fmt.Errorf("a block cannot have %d rows: give a positive number, or 0 for the default", blockRows)
	}
	rd, stop, err := newReading(ctx, opts, nil)
	defer stop()
	if err != nil {
		return nil, err
	}
	rd.rows.blockRows = min(cmp.Or(blockRows, defaultBlockRows), assemble.MaxDimension)
	if rd.rows.scratch, err = assemble.NewScratch(); err != nil {
		return nil, err
	}
	b := &Blocks{reading: rd}
	if err := b.fill(path); err != nil {
		_ = b.Close()
		return nil, err
	}
	return b, nil
}

func (b *Blocks) fill(path string) error {
	rd := b.reading
	spill := assemble.NewSpill(rd.rows.scratch, rd.rows.blockRows)
	rd.sink = spill
	if err := rd.readPath(path); err != nil {
		return err
	}
	if rd.rows.held.IDs != nil {
		if err := rd.rows.flush(); err != nil {
			return err
		}
	}
	if err := spill.Flush(); err != nil {
		return err
	}
	// Tidying the blocks once spares every pass of a fit from doing it.
	for i := range b.Len() {
		rows, cols := b.blockDims(i)
		cells, err := spill.Block(i, rows, cols, rd.places)
		if err = cmp.Or(err, rd.ctx.Err()); err != nil {
			return err
		}
		offset, err := rd.rows.scratch.Shelve(cells)
		if err != nil {
			return err
		}
		b.offsets = append(b.offsets, offset)
	}
	return rd.rows.scratch.Flush()
}

// Len returns the number of blocks.
func (b *Blocks) Len() int {
	rows := &b.reading.rows
	return (rows.count + rows.blockRows - 1) / rows.blockRows
}

// Dims returns the size of the whole matrix.
func (b *Blocks) Dims() (rows, cols int) { return b.reading.rows.count, len(b.reading.labels.Terms) }

// Block reads block i, counted from 0. Every block has the terms, recipe, notes, warnings and files of the whole.
func (b *Blocks) Block(i int) (*Matrix, error) {
	if i < 0 || i >= b.Len() {
		return nil, fmt.Errorf("there is no block %d: they run from 0 to %d", i, b.Len()-1)
	}
	rd := b.reading
	cells, err := b.cells(i)
	if err != nil {
		return nil, err
	}
	labelCells, err := rd.rows.block(i)
	if err != nil {
		return nil, err
	}
	first := i * rd.rows.blockRows
	m, err := rd.matrix(cells, rd.rows.label(rd.labels, labelCells, first, first+cells.Rows))
	if err != nil {
		return nil, err
	}
	m.recipe.Steps = nil
	for _, step := range rd.recipe.Steps {
		m = m.weighted(step)
	}
	return m, nil
}

func (b *Blocks) blockDims(i int) (rows, cols int) {
	rows, cols = b.Dims()
	size := b.reading.rows.blockRows
	return min(size, rows-i*size), cols
}

func (b *Blocks) cells(i int) (*assemble.Matrix, error) {
	rows, cols := b.blockDims(i)
	return b.reading.rows.scratch.Shelved(b.offsets[i], rows, cols)
}

// Weight returns the blocks under a weighting, as [Matrix.Weight] would for the
// whole matrix: TFIDF takes one pass to count documents. The result shares b's file, so close only one of them.
func (b *Blocks) Weight(ctx context.Context, w Weighting) (*Blocks, error) {
	if !b.reading.recipe.isChangedBy(w) {
		return b, nil
	}
	step := Step{Weighting: w}
	if w == TFIDF {
		rows, cols := b.Dims()
		df := make([]int, cols)
		for i := range b.Len() {
			cells, err := b.cells(i) // No weighting changes which cells are above zero.
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			addDocumentFrequencies(df, cells)
		}
		step.IDF = inverseFrequencies(df, rows)
	}
	weighted := *b.reading
	weighted.recipe = weighted.recipe.then(step)
	return &Blocks{&weighted, b.offsets}, nil
}

// Close removes the temporary file.
func (b *Blocks) Close() error { return b.reading.rows.scratch.Close() }
