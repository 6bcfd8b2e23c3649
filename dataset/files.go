package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/nmfkit/nmfkit/dataset/internal/table"
)

// withFile opens a file and records that it was read. Errors from use are prefixed with its path.
func (rd *reading) withFile(path string, use func(*os.File) error) error {
	file, err := os.Open(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: %w: check the path", path, fs.ErrNotExist)
	case err != nil:
		return err
	}
	defer func() { _ = file.Close() }()
	rd.remarks.files = append(rd.remarks.files, path)
	if err := use(file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// eachLine shows visit the trimmed lines of a side file, less any blank ones at its end.
func (rd *reading) eachLine(path string, visit func(line string) error) error {
	return rd.withFile(path, func(file *os.File) error {
		text, _, err := newInput(rd.ctx, file, path).text(rd.opts.Encoding)
		if err != nil {
			return err
		}
		next := table.LineReader(text)
		for blanks := 0; err == nil; {
			var line string
			if line, err = next(); table.Label(line) == "" {
				blanks++
				continue
			}
			for ; blanks > 0 && err == nil; blanks-- {
				err = visit("")
			}
			err = cmp.Or(err, visit(table.Label(line)))
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
}

// wordList returns the entries of a stop list or a vocabulary, without blank lines and comments.
func (rd *reading) wordList(path string) (words []string, err error) {
	if path == "" {
		return nil, nil
	}
	err = rd.eachLine(path, func(line string) error {
		if line != "" && line != "#" && !strings.HasPrefix(line, "# ") {
			words = append(words, line)
		}
		return nil
	})
	return words, err
}
