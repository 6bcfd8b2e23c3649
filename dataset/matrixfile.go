package dataset

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/dataset/internal/market"
	"github.com/nmfkit/nmfkit/dataset/internal/npz"
)

func (rd *reading) readMarket(text *bufio.Reader, path string) error {
	r, err := market.NewReader(text)
	if err != nil {
		return err
	}
	return rd.readMatrix(path, r.Rows, r.Cols, r.Stored(), r.Copy)
}

func (rd *reading) readNPZ(archive *zip.Reader, path string) error {
	r, err := npz.NewReader(archive)
	if err != nil {
		return err
	}
	return rd.readMatrix(path, r.Rows, r.Cols, r.Entries, func(sink assemble.Sink) error { return r.Copy(rd.ctx, sink) })
}

// readMatrix reads a file of bare numbers, whose labels are in other files.
func (rd *reading) readMatrix(path string, rows, cols, entries int, copyTo func(assemble.Sink) error) error {
	o := &rd.opts
	switch {
	case rd.sink == nil:
		return errors.New("this is a matrix and not a table: use dataset.Read")
	case o.namesColumns() || o.Layout != AutoLayout && o.Layout != WideLayout:
		return errors.New("a matrix file has no named columns: leave out --layout and the column flags, and give names with --terms-file, --ids-file and --labels-file")
	case rows == 0 || cols == 0:
		return fmt.Errorf("the matrix is empty, at %d x %d: check that the export finished", rows, cols)
	case rd.rows.scratch == nil:
		if err := assemble.CheckFits(rows, cols, entries); err != nil {
			return err
		}
	}
	sink := rd.sink
	if o.Transpose {
		rows, cols, sink = cols, rows, assemble.Transposed(sink)
	}
	if err := copyTo(sink); err != nil {
		return err
	}
	rd.labels.Period = o.Period
	if err := rd.readTerms(rd.labelFile(o.TermsFile, path, "terms", "--terms-file"), rows, cols); err != nil {
		return err
	}
	return rd.readRowNames(rd.labelFile(o.IDsFile, path, "docs", "--ids-file"), rd.labelFile(o.LabelsFile, path, "labels", "--labels-file"), rows, cols)
}

func (rd *reading) readTerms(path string, rows, cols int) error {
	if path == "" {
		rd.labels.Terms = numbered(termPrefix, 0, cols)
		return nil
	}
	err := rd.eachName(path, cols, rows, "term", func(term string) error {
		rd.labels.Terms = append(rd.labels.Terms, term)
		return nil
	})
	if first, second, found := firstRepeat(rd.labels.Terms); found {
		rd.warn("%s has %.40q on lines %d and %d: they stay separate terms, but new input matches only one", path, rd.labels.Terms[first], first+1, second+1)
	}
	return err
}

func (rd *reading) readRowNames(idsFile, labelsFile string, rows, cols int) error {
	r := &rd.rows
	// Groups are few, so a number for each row costs little even when the rows go to disk.
	var groups numbering
	var groupOf []int32
	if labelsFile != "" {
		r.metadata, r.held.Metadata = []string{"label"}, make([][]string, 1)
		if err := rd.eachName(labelsFile, rows, cols, "document", func(label string) error {
			groupOf = append(groupOf, groups.number(label))
			return nil
		}); err != nil {
			return err
		}
	}
	addRow := func(id string) error {
		r.held.IDs = append(r.held.IDs, orNumber(id, r.count+1))
		if groupOf != nil {
			r.held.Metadata[0] = append(r.held.Metadata[0], groups.names[groupOf[r.count]])
		}
		return r.endRow()
	}
	if idsFile != "" {
		return rd.eachName(idsFile, rows, cols, "document", addRow)
	}
	for groupOf != nil && r.count < rows {
		if err := addRow(""); err != nil {
			return err
		}
	}
	r.count = rows
	return nil
}

// eachName shows visit the lines of a label file, which must number want. other is the matrix's other dimension.
func (rd *reading) eachName(path string, want, other int, noun string, visit func(string) error) error {
	n := 0
	err := rd.eachLine(path, func(line string) error {
		if n++; n > want {
			return nil
		}
		return visit(line)
	})
	switch {
	case err != nil || n == want:
		return err
	case n == other:
		return fmt.Errorf("%s has %s and the matrix %s, but that fits its other side: add or remove --transpose", path, count(n, "line"), count(want, noun))
	}
	return fmt.Errorf("%s has %s and the matrix %s: give one a line, with no header", path, count(n, "line"), count(want, noun))
}

// labelFile returns the file that was given, or else the one beside the matrix, or "".
func (rd *reading) labelFile(given, matrixPath, kind, flag string) string {
	if isNone(given) {
		return ""
	}
	if given != "" || matrixPath == "" {
		return given
	}
	stem := matrixPath
	if strings.EqualFold(filepath.Ext(stem), ".gz") {
		stem = stem[:len(stem)-len(".gz")]
	}
	stem = strings.TrimSuffix(stem, filepath.Ext(stem))
	for _, suffix := range []string{".txt", ".txt.gz"} {
		path := stem + "." + kind + suffix
		if _, err := os.Stat(path); err == nil {
			rd.note("%s: from %s (%s)", kind, filepath.Base(path), flag)
			return path
		}
	}
	return ""
}
