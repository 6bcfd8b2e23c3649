package main

import (
	"archive/zip"
	"bufio"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/nmfkit/nmfkit/dataset"
)

// The writers of text leave their errors to the buffer that writeFile gives them.

func (z zipfCorpus) writeMarket(out io.Writer) error {
	entries := z.documents * z.length
	if z.skewed {
		entries = 0
		z.each(func(_ int, used, _ []int) { entries += len(used) })
	}
	fmt.Fprintf(out, "%%%%MatrixMarket matrix coordinate integer general\n%d %d %d\n", z.documents, z.terms, entries)
	z.each(func(i int, used, counts []int) {
		for _, j := range used {
			fmt.Fprintln(out, i+1, j+1, counts[j])
		}
	})
	return nil
}

// marketOf writes any matrix, missing cells included.
func marketOf(x *dataset.Matrix) func(io.Writer) error {
	return func(out io.Writer) error {
		rows, cols := x.Dims()
		start, index, value := x.CSR()
		fmt.Fprintf(out, "%%%%MatrixMarket matrix coordinate real general\n%d %d %d\n", rows, cols, len(value))
		for i := range rows {
			for p := start[i]; p < start[i+1]; p++ {
				fmt.Fprintln(out, i+1, index[p]+1, value[p])
			}
		}
		return nil
	}
}

func (z zipfCorpus) writeNPZ(out io.Writer) error {
	var rows, cols, values []int32
	z.each(func(i int, used, counts []int) {
		for _, j := range used {
			rows, cols, values = append(rows, int32(i)), append(cols, int32(j)), append(values, int32(counts[j]))
		}
	})
	archive := zip.NewWriter(out)
	array := func(name, kind string, numbers []int32) error {
		file, err := archive.Create(name + ".npy")
		if err != nil {
			return err
		}
		fmt.Fprintf(file, "\x93NUMPY\x01\x00\x76\x00%-117s\n", fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%d,), }", kind, len(numbers)))
		return binary.Write(file, binary.LittleEndian, numbers)
	}
	return errors.Join(array("format", "<U1", []int32{'c', 'o', 'o'}), array("shape", "<i4", []int32{int32(z.documents), int32(z.terms)}),
		array("row", "<i4", rows), array("col", "<i4", cols), array("data", "<i4", values), archive.Close())
}

func word(term int) string {
	return "q" + strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprint(term))
}

// year spreads the documents over twenty.
func (z zipfCorpus) year(document int) int { return 2000 + 20*document/z.documents }

type document struct {
	ID   string `parquet:"id"`
	Text string `parquet:"text"`
}

func (z zipfCorpus) texts() (all []document) {
	z.each(func(i int, used, counts []int) {
		var text strings.Builder
		for _, j := range used {
			text.WriteString(strings.Repeat(word(j)+" ", counts[j]))
		}
		all = append(all, document{fmt.Sprint("d", i), text.String()})
	})
	return all
}

func (z zipfCorpus) writeTexts(out io.Writer) error {
	fmt.Fprintln(out, "id,date,group,text")
	for i, d := range z.texts() {
		fmt.Fprintf(out, "%s,%d,g%d,%s\n", d.ID, z.year(i), i%5, d.Text)
	}
	return nil
}

func (z zipfCorpus) writeGzip(out io.Writer) error {
	packed := gzip.NewWriter(out)
	return errors.Join(z.writeTexts(packed), packed.Close())
}

func (z zipfCorpus) writeJSONLines(out io.Writer) error {
	for _, d := range z.texts() {
		fmt.Fprintf(out, "{\"id\": %q, \"text\": %q}\n", d.ID, d.Text)
	}
	return nil
}

func (z zipfCorpus) writeLines(out io.Writer) error {
	for _, d := range z.texts() {
		fmt.Fprintln(out, d.Text)
	}
	return nil
}

func (z zipfCorpus) writeParquet(out io.Writer) error {
	return parquet.Write(out, z.texts(), parquet.Compression(&parquet.Snappy))
}

// writeWorkbook cuts the longest texts, as Excel does.
func (z zipfCorpus) writeWorkbook(out io.Writer) (err error) {
	book := excelize.NewFile()
	for i, d := range append([]document{{"id", "text"}}, z.texts()...) {
		err = errors.Join(err, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &[]string{d.ID, d.Text}))
	}
	return errors.Join(err, book.Write(out), book.Close())
}

func (z zipfCorpus) writeFolder(dir string) error {
	err := os.MkdirAll(dir, 0o755)
	for _, d := range z.texts() {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, d.ID+".txt"), []byte(d.Text), 0o644)
		}
	}
	return err
}

func (z zipfCorpus) writeLong(out io.Writer) error {
	fmt.Fprintln(out, "document,term,count")
	z.each(func(i int, used, counts []int) {
		for _, j := range used {
			fmt.Fprintf(out, "d%d,%s,%d\n", i, word(j), counts[j])
		}
	})
	return nil
}

func (z zipfCorpus) writeEdges(out io.Writer) error {
	fmt.Fprintln(out, "time,source,target,weight")
	z.each(func(i int, used, counts []int) {
		for _, j := range used {
			fmt.Fprintf(out, "%d,%s,%s,%d\n", z.year(i), word(i%z.terms), word(j), counts[j])
		}
	})
	return nil
}

func (z zipfCorpus) writeWide(out io.Writer) error {
	fmt.Fprint(out, "id")
	for j := range z.terms {
		fmt.Fprint(out, ",", word(j))
	}
	z.each(func(i int, used, counts []int) {
		fmt.Fprint(out, "\nd", i)
		next := 0
		for _, j := range used {
			fmt.Fprint(out, strings.Repeat(",0", j-next), ",", counts[j])
			next = j + 1
		}
		fmt.Fprint(out, strings.Repeat(",0", z.terms-next))
	})
	return nil
}

func writeFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	return errors.Join(write(out), out.Flush(), file.Close())
}
