package dataset

import (
	"encoding/gob"
	"time"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/dataset/internal/cell"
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
		parser := *r.times
		l.Times = make([]time.Time, len(cells.Times))
		for i, text := range cells.Times {
			l.Times[i] = parser.Parse(text)
		}
	}
	for j, values := range cells.Metadata {
		l.Metadata = append(l.Metadata, Column{r.metadata[j], values})
	}
	return l
}
