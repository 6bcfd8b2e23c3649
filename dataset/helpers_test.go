package dataset

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// dump spells a matrix as "id@time term=value ...", with rows separated by " | ".
func dump(m *Matrix) string {
	times := m.labels.TimeNames()
	rows := make([]string, m.cells.Rows)
	for i := range rows {
		if rows[i] = m.labels.IDs[i]; times != nil {
			rows[i] += "@" + times[i]
		}
		index, value := m.cells.Row(i)
		for p, j := range index {
			rows[i] += fmt.Sprintf(" %s=%v", m.labels.Terms[j], value[p])
		}
	}
	return strings.Join(rows, " | ")
}

// A readCase is a file, and either the matrix it gives or the parts of its error.
type readCase struct {
	name    string // ends in the file's extension, or else it is a .csv
	content string
	opts    ReadOptions
	want    string
	fails   []string
	remark  string // part of a note or a warning
}

func (c readCase) read(t *testing.T) (*Matrix, error) {
	file := "in.csv"
	if ext := filepath.Ext(c.name); ext != "" && !strings.Contains(ext, " ") {
		file = "in" + ext
	}
	return ReadFrom(t.Context(), strings.NewReader(c.content), file, &c.opts)
}

// checkReads runs the cases. Those with neither a matrix nor an error of their own must give want.
func checkReads(t *testing.T, want string, cases []readCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			m, err := c.read(t)
			if c.fails != nil {
				checkError(t, err, c.fails...)
				return
			}
			if c.want == "" {
				c.want = want
			}
			checkMatrix(t, m, err, c.want)
			checkRemark(t, m, c.remark)
		})
	}
}

func checkMatrix(t *testing.T, m *Matrix, err error, want string) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if got := dump(m); got != want {
		t.Errorf("got  %s\nwant %s\nnotes %q", got, want, m.Notes())
	}
}

func checkRemark(t *testing.T, m *Matrix, part string) {
	t.Helper()
	if all := strings.Join(append(m.Notes(), m.Warnings()...), "\n"); !strings.Contains(all, part) {
		t.Errorf("no remark has %q:\n%s", part, all)
	}
}

func checkError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q: %v", part, err)
		}
	}
	if strings.Contains(err.Error(), "\n") {
		t.Errorf("the error is not one line: %q", err)
	}
}

func gzipped(content string) string {
	var buffer bytes.Buffer
	w, _ := gzip.NewWriterLevel(&buffer, gzip.BestSpeed)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return buffer.String()
}

// writeFiles puts files in a new folder, and returns it.
func writeFiles(t testing.TB, files map[string]string) string {
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parts(s ...string) []string { return s }
