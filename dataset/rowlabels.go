package dataset

import (
	"encoding/gob"
	"time"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/dataset/internal/cell"
	"github.com/nmfkit/nmfkit/internal/parallel"
)

// rowLabels collects what is known of each row, as the cells were written. With
// a scratch file, it moves each full block there.
type rowLabels struct {
	count    int
	metadata []string    // column names
	times    *cell.Times // nil if there are none
	held     labelCells

	scratch   *assemble.Scratch
	blockRows int
	offsets   []int64 // of each block in scratch
	textBytes int64
}

// labelCells holds a run of rows. A column that the input lacks is nil.
type labelCells struct {
	IDs, Times, Texts []string
	Metadata          [][]string
}

// emptied returns c with no rows, in the same storage.
func (c labelCells) emptied(metadata int) labelCells {
	if c.Metadata == nil {
		c.Metadata = make([][]string, metadata)
	}
	for j, values := range c.Metadata {
		c.Metadata[j] = values[:0]
	}
	return labelCells{c.IDs[:0], c.Times[:0], c.Texts[:0], c.Metadata}
}

// endRow follows the appending of one row to held.
func (r *rowLabels) endRow() error {
	r.count++
	if r.scratch != nil && r.count%r.blockRows == 0 {
		return r.flush()
	}
	return assemble.CheckDims(r.count, 0)
}

// keepText records a row's text, unless the rows go to disk.
func (r *rowLabels) keepText(text string) error {
	if r.scratch != nil {
		return nil
	}
	r.held.Texts, r.textBytes = append(r.held.Texts, text), r.textBytes+int64(len(text))
	return assemble.CheckMemory(r.textBytes)
}

func (r *rowLabels) flush() error {
	r.offsets = append(r.offsets, r.scratch.Size())
	err := gob.NewEncoder(r.scratch).Encode(r.held)
	r.held = labelCells{Metadata: make([][]string, len(r.metadata))}
	return err
}

// block reads the cells of one block back.
func (r *rowLabels) block(i int) (cells labelCells, err error) {
	if i < len(r.offsets) {
		err = gob.NewDecoder(r.scratch.From(r.offsets[i])).Decode(&cells)
	}
	return cells, err
}

// label returns the labels of rows lo to hi-1, given their cells and the labels that are held for all rows.
func (r *rowLabels) label(all Labels, cells labelCells, lo, hi int) Labels {
	l := all
	l.IDs, l.Texts = cells.IDs, cells.Texts
	switch {
	case all.IDs != nil:
		l.IDs = all.IDs[lo:hi]
	case l.IDs == nil:
		l.IDs = numbered("", lo, hi)
	}
	if all.Times != nil {
		l.Times = all.Times[lo:hi]
	} else if cells.Times != nil {
		l.Times = make([]time.Time, len(cells.Times))
		parallel.Ranges(0, len(l.Times), rowsPerTask, func(_, lo, hi int) {
			parser := *r.times
			for i := lo; i < hi; i++ {
				l.Times[i] = parser.Parse(cells.Times[i])
			}
		})
	}
	for j, values := range cells.Metadata {
		l.Metadata = append(l.Metadata, Column{r.metadata[j], values})
	}
	return l
}
