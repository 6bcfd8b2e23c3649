package dataset

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	banner     = "%%MatrixMarket matrix coordinate real general\n"
	wantMatrix = "1 term_1=1.5 term_3=2 | 2 | 3 term_1=2 term_3=1234.125"
)

func formatFiles(t testing.TB) []string {
	paths := must(filepath.Glob("testdata/formats/*"))
	if len(paths) == 0 {
		t.Fatal("testdata/formats is empty")
	}
	return paths
}

// The files come from pandas, pyarrow, openpyxl and SciPy: see testdata/make_formats.py.
func TestFilesFromOtherPrograms(t *testing.T) {
	for _, path := range formatFiles(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want, content := wantMatrix, must(os.ReadFile(path))
			if strings.Contains(path, "texts_") {
				want = wantTexts
			}
			m, err := Read(t.Context(), path, nil)
			checkMatrix(t, m, err, want)
			if got := m.Labels().Source; got != (Source{filepath.Base(path), fmt.Sprintf("%x", sha256.Sum256(content))}) {
				t.Errorf("source %v", got)
			}
			m, err = ReadFrom(t.Context(), strings.NewReader(gzipped(string(content))), "", nil)
			checkMatrix(t, m, err, want)
			if _, err = ReadFrom(t.Context(), bytes.NewReader(content[:len(content)-12]), path, nil); err == nil {
				t.Error("a truncated copy was read")
			}
		})
	}
	_, err := Read(t.Context(), "testdata/formats/texts_formatted.xlsx", &ReadOptions{Sheet: "Missing"})
	checkError(t, err, `"Data"`, "--sheet")
}

func TestMatrixMarket(t *testing.T) {
	const body = "1 1 1.5\n1 3 2\n3 1 2\n3 3 1234.125\n"
	clean := banner + "3 3 4\n" + body
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	checkReads(t, wantMatrix, []readCase{
		{name: "clean", content: clean},
		{name: "gensim's padding", content: edit("3 3 4", "3 3 4                      ")},
		{name: "R's order and numbers", content: banner + "3 3 4\n1 1 1.5\n3e+00 1 2\n1 3 .2e1\n3 3 1234.125"},
		{name: "spaced out", content: "\ufeff" + edit("general\n", "GENERAL\r\n%\r\n\r\n", "\n", " \r\n\r\n% note\r\n ", " 3 ", "\t 3  ")},
		{name: "repeats and zeros", content: edit("3 3 4", "3 3 6", "1 1 1.5", "1 1 1\n2 2 0\n1 1 0.5"), remark: "added up"},
		{name: "transposed", content: banner + "2 1 1\n2 1 5\n", opts: ReadOptions{Transpose: true}, want: "1 term_2=5"},
		{name: "pattern", content: "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 2\n2 2\n", want: "1 term_2=1 | 2 term_1=1 term_2=1"},
		{name: "long integer", content: "%%MatrixMarket matrix coordinate integer general\n1 2 2\n1 1 123456789012\n1 2 NaN\n", want: "1 term_1=1.23456789012e+11 term_2=NaN"},
		{name: "negative", content: edit("3 1 2", "3 1 -2"), fails: parts("line 5", "negative")},
		{name: "infinite", content: edit("3 1 2", "3 1 inf"), fails: parts("line 5", "infinite")},
		{name: "R's NA", content: edit("3 1 2", "3 1 1e308"), fails: parts("line 5", "NaN")},
		{name: "not a number", content: edit("3 1 2", "3 1 2,5"), fails: parts("line 5", "not a number")},
		{name: "counted from 0", content: edit("1 1 1.5", "0 1 1.5"), fails: parts("line 3", "counts from 1")},
		{name: "outside", content: edit("1 3 2", "1 4 2"), fails: parts("line 4", "column")},
		{name: "far down", content: banner + "1 1 99999\n" + strings.Repeat("1 1 1\n", 99998) + "1 1\n", fails: parts("line 100001")},
		{name: "too few", content: edit("3 3 4", "3 3 5"), fails: parts("promises 5", "has 4")},
		{name: "too many", content: edit("3 3 4", "3 3 3"), fails: parts("more than the 3")},
		{name: "both triangles", content: edit("general", "symmetric"), fails: parts("both sides")},
		{name: "complex", content: edit("real", "complex"), fails: parts("line 1", "complex")},
		{name: "bare.mtx", content: "3 3 4\n" + body, fails: parts("line 1", "%%MatrixMarket")},
		{name: "empty", content: banner + "0 0 0\n", fails: parts("empty")},
		{name: "absurd sizes", content: edit("3 3 4", "3000000000 3 4"), fails: parts("line 2", "limit")},
		{name: "absurdly empty", content: edit("3 3 4", "100000000 100000000 4"), fails: parts("line 2", "limit")},
		{name: "absurd entries", content: edit("3 3 4", "3 3 99999999999"), fails: parts("limit", "--stream")},
		{name: "column flags", content: clean, opts: ReadOptions{Time: "date"}, fails: parts("no named columns")},
	})
}

func TestLabelFiles(t *testing.T) {
	root := writeFiles(t, map[string]string{
		"x.mtx.gz": gzipped(banner + "2 3 2\n1 1 1\n2 3 2\n"), "x.terms.txt.gz": gzipped("NA\r\nnull\r\ncafe\u0301\r\n\r\n"),
		"x.docs.txt": "\ufeff007\nb", "x.labels.txt": "red\nblue\n", "short.txt": "a\n",
	})
	path := filepath.Join(root, "x.mtx.gz")
	m, err := Read(t.Context(), path, nil)
	checkMatrix(t, m, err, "007 NA=1 | b café=2")
	if got := m.Labels().Metadata; len(m.Files()) != 4 || !slices.Equal(got[0].Values, parts("red", "blue")) {
		t.Errorf("files %q, metadata %v", m.Files(), got)
	}
	m, err = Read(t.Context(), path, &ReadOptions{IDsFile: "none", TermsFile: "none"})
	checkMatrix(t, m, err, "1 term_1=1 | 2 term_3=2")
	_, err = Read(t.Context(), path, &ReadOptions{Transpose: true})
	checkError(t, err, "x.terms.txt.gz has 3 lines", "--transpose")
	_, err = Read(t.Context(), path, &ReadOptions{IDsFile: filepath.Join(root, "short.txt")})
	checkError(t, err, "1 line", "2 documents")
	if _, err = Read(t.Context(), filepath.Join(root, "absent.csv"), nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestWordListFiles(t *testing.T) {
	root := writeFiles(t, map[string]string{"stop.txt": "# pets\nCats, feeds\n\n", "terms.txt": "dogs\n\ncats\n"})
	checkReads(t, "", []readCase{
		{name: "stop words", content: "text\ncats feeds dogs\n", opts: ReadOptions{StopWordsFile: filepath.Join(root, "stop.txt")}, want: "1 dogs=1"},
		{name: "vocabulary", content: "text\ncats feeds dogs\n", opts: ReadOptions{VocabularyFile: filepath.Join(root, "terms.txt")}, want: "1 dogs=1 cats=1"},
	})
}

func TestFolders(t *testing.T) {
	read := func(files map[string]string) (*Matrix, error) { return Read(t.Context(), writeFiles(t, files), nil) }
	m, err := read(map[string]string{"pets/a.txt": "\ufeffcats", "pets/b.TXT.gz": gzipped("dogs"), "wild/101": "", "c.md": "elk", "d.pdf": "%PDF", ".git/e.txt": "no"})
	checkMatrix(t, m, err, "c.md elk=1 | pets/a.txt cats=1 | pets/b.TXT.gz dogs=1 | wild/101")
	checkRemark(t, m, "d.pdf")
	if got := m.Labels().Metadata; !slices.Equal(got[0].Values, parts("", "pets", "pets", "wild")) {
		t.Errorf("metadata %v", got)
	}
	m, err = read(map[string]string{"1990/a.txt": "cats", "1991/a.txt": "dogs"})
	checkMatrix(t, m, err, "1990/a.txt@1990 cats=1 | 1991/a.txt@1991 dogs=1")
	m, err = read(map[string]string{"1789-Washington.txt": "cats", "1793-03-04.txt": "dogs"})
	checkMatrix(t, m, err, "1789-Washington.txt@1789-01-01 cats=1 | 1793-03-04.txt@1793-03-04 dogs=1")
	_, err = read(map[string]string{"a.txt": "cats\ncaf\xe9"})
	checkError(t, err, "a.txt: line 2", "--encoding")
	_, err = read(map[string]string{"a.pdf": ""})
	checkError(t, err, "no text files")
}

func TestStandardInput(t *testing.T) {
	file := must(os.Open(filepath.Join(writeFiles(t, map[string]string{"in": cleanTexts}), "in")))
	previous := os.Stdin
	os.Stdin = file
	defer func() { os.Stdin, _ = previous, file.Close() }()
	m, err := Read(t.Context(), "-", nil)
	checkMatrix(t, m, err, wantTexts)
}

func TestCancellingAStalledStream(t *testing.T) {
	r, w := io.Pipe()
	defer func() { _ = w.Close() }()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = io.WriteString(w, cleanTexts)
		cancel()
	}()
	if _, err := ReadFrom(ctx, r, "pipe", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestArchivePastTheLimit(t *testing.T) {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	must(archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", Method: zip.Deflate, UncompressedSize64: 1 << 40}))
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	_, err := ReadFrom(t.Context(), &content, "big.xlsx", nil)
	checkError(t, err, "expands past the limit")
	d := &decompressor{stored: &countingReader{r: strings.NewReader(gzipped("more"))}, expanded: maxFreeExpansion}
	_, err = io.ReadAll(d)
	checkError(t, err, "expands past the limit")
}

func TestJSONFieldsThatComeLate(t *testing.T) {
	checkReads(t, "", []readCase{{name: "wide.jsonl", content: strings.Repeat(`{"a":1,"b":2}`+"\n", 1200) + `{"a":1,"b":2,"c":3}`, fails: parts(`"c"`, "same fields")}})
	checkRemark(t, must(readCase{name: "texts.jsonl", content: strings.Repeat(`{"text":"cat"}`+"\n", 1200) + `{"text":"dog","c":3}`}.read(t)), `"c"`)
}
