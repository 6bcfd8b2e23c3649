package npz

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"testing"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
)

// FuzzArrays changes the arrays inside the archive, which a checksum would hide from a fuzzer of whole files.
func FuzzArrays(f *testing.F) {
	for form, names := range map[string][]string{"csr": {"indptr", "indices"}, "csc": {"indptr", "indices"}, "coo": {"row", "col"}} {
		archive, err := zip.OpenReader("../../testdata/formats/matrix_" + form + ".npz")
		if err != nil {
			f.Fatal(err)
		}
		read := func(name string) []byte {
			content, err := fs.ReadFile(archive, name+".npy")
			if err != nil {
				f.Fatal(err)
			}
			return content
		}
		f.Add(read("format"), read("shape"), read("data"), read(names[0]), read(names[1]))
		_ = archive.Close()
	}
	f.Fuzz(func(t *testing.T, format, shape, data, major, minor []byte) {
		var content bytes.Buffer
		w := zip.NewWriter(&content)
		for name, array := range map[string][]byte{"format": format, "shape": shape, "data": data, "indptr": major, "row": major, "indices": minor, "col": minor} {
			file, _ := w.CreateHeader(&zip.FileHeader{Name: name + ".npy"})
			_, _ = file.Write(array)
		}
		_ = w.Close()
		archive, err := zip.NewReader(bytes.NewReader(content.Bytes()), int64(content.Len()))
		if err != nil {
			t.Fatal(err)
		}
		var store assemble.Store
		if r, err := NewReader(archive); err == nil && r.Copy(t.Context(), &store) == nil && r.Rows < 1e4 {
			if m, _ := store.Matrix(r.Rows, r.Cols, nil); assemble.Check(m) != nil || len(m.Value) > r.Entries {
				t.Errorf("the matrix is not sound: %v", m)
			}
		}
	})
}
