package table

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// ListTexts returns the text files below a folder, by name, as paths relative to
// it. Hidden ones are ignored, and files of other kinds are returned as skipped.
func ListTexts(root string) (texts, skipped []string, err error) {
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__MACOSX":
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
		case isTextName(name) && isFile(filepath.Join(root, name), entry):
			texts = append(texts, name)
		default:
			skipped = append(skipped, name)
		}
		return nil
	})
	if err == nil && texts == nil {
		err = errors.New("the folder has no text files (.txt, .text, .md or no extension): name a folder that has, or one table")
	}
	return texts, skipped, err
}

func isTextName(name string) bool {
	extension := path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
	return slices.Contains([]string{".txt", ".text", ".md"}, extension) || strings.Trim(extension, ".0123456789") == ""
}

func isFile(name string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.Type().IsRegular()
	}
	target, err := os.Stat(name)
	return err == nil && target.Mode().IsRegular()
}

// Folder presents text files as a table, with a column for each of the first two
// levels of sub-folders, and one for the date if every file's name starts with one.
// It calls read for each name in turn.
func Folder(names []string, read func(name string) (string, error)) (*Table, error) {
	datePrefix := regexp.MustCompile(`^((?:1[5-9]|20)\d\d)(?:[-_](\d\d)[-_](\d\d)\D|[-_ ]\pL)`)
	levels, dated := 0, true
	for _, name := range names {
		levels, dated = max(levels, min(2, strings.Count(name, "/"))), dated && datePrefix.MatchString(path.Base(name))
	}
	header := append([]string{"id", "text"}, []string{"folder", "subfolder"}[:levels]...)
	if dated {
		header = append(header, "date")
	}
	i := 0
	return newTable(header, "file", inBatches(func() (Row, error) {
		if i == len(names) {
			return Row{}, io.EOF
		}
		name := names[i]
		text, err := read(name)
		switch {
		case err != nil:
			return Row{}, fmt.Errorf("%s: %w", name, err)
		case len(text) > MaxRowBytes:
			return Row{}, fmt.Errorf("%s: the file is past the limit of %d MiB for one document: split it", name, MaxRowBytes>>20)
		case !utf8.ValidString(text):
			return Row{}, fmt.Errorf("%s: line %d: %w", name, 1+validLines(text), errEncoding)
		}
		cells := make([]string, len(header))
		cells[0], cells[1] = name, text
		folders := strings.Split(name, "/")
		copy(cells[2:2+levels], folders[:len(folders)-1])
		if dated {
			cells[2+levels] = strings.TrimRight(strings.Join(datePrefix.FindStringSubmatch(path.Base(name))[1:], "-"), "-")
		}
		i++
		return Row{cells, i}, nil
	}))
}
