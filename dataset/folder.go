package dataset

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"

	"github.com/nmfkit/nmfkit/dataset/internal/pipeline"
	"github.com/nmfkit/nmfkit/dataset/internal/table"
	"github.com/nmfkit/nmfkit/internal/spell"
)

func (rd *reading) readFolder(root string) error {
	names, skipped, err := table.ListTexts(root)
	if err != nil {
		return err
	}
	if skipped != nil {
		rd.warn("skipped %s that are not text (%s): convert them to .txt to include them", count(len(skipped), "file"), spell.Quoted(skipped, 3))
	}
	checksum, unread := sha256.New(), names
	var ready []textFile
	jobs := pipeline.New(func(files []textFile) error {
		ready = append(ready, files...)
		return nil
	})
	err = rd.openedTable(table.Folder(names, func(name string) (string, error) {
		for len(ready) == 0 && len(unread) > 0 {
			const filesPerJob = 8
			batch := unread[:min(filesPerJob, len(unread))]
			unread = unread[len(batch):]
			_ = jobs.Submit(func(int) []textFile { return readTextFiles(root, batch, rd.opts.Encoding) }) // The consumer does not fail.
		}
		if len(ready) == 0 {
			_ = jobs.Drain()
		}
		file := ready[0]
		ready = ready[1:]
		rd.remarks.files = append(rd.remarks.files, file.path)
		checksum.Write([]byte(name + "\x00"))
		checksum.Write(file.stored.Bytes())
		return file.text, file.err
	}))
	if absolute, err := filepath.Abs(root); err == nil {
		root = absolute
	}
	rd.labels.Source = Source{filepath.Base(root), hex.EncodeToString(checksum.Sum(nil))}
	return err
}

type textFile struct {
	path, text string
	stored     bytes.Buffer
	err        error
}

func readTextFiles(root string, names []string, encoding string) []textFile {
	files := make([]textFile, len(names))
	var scratch bytes.Buffer
	for i, name := range names {
		scratch.Reset()
		f := &files[i]
		f.path = filepath.Join(root, name)
		f.err = f.decode(&scratch, encoding)
		f.text = scratch.String()
	}
	return files
}

func (f *textFile) decode(into *bytes.Buffer, encoding string) error {
	file, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	const smallBuffer = 512 // Longer reads pass it by.
	text, err := decoded(newDecompressor(io.TeeReader(file, &f.stored), smallBuffer), encoding)
	if err == nil {
		_, err = into.ReadFrom(io.LimitReader(text, table.MaxRowBytes+1))
	}
	return err
}
