package atomicfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// contents returns every file of dir as "name=content".
func contents(t *testing.T, dir string) string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	var files []string
	for _, e := range entries {
		data, err := os.ReadFile(filepath.Join(dir, e.Name()))
		must(t, err)
		files = append(files, e.Name()+"="+string(data))
	}
	return strings.Join(files, " ")
}

func TestAFailureLeavesEveryFileAsItWas(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "folder")
	a, b := filepath.Join(dir, "a"), filepath.Join(dir, "b")
	must(t, WriteAll(t.Context(), File{a, text("1")}, File{b, text("2")}))

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, c := range []struct {
		want error
		fail func() error
	}{
		{syscall.ENOSPC, func() error { return &os.PathError{Op: "write", Path: "temporary", Err: syscall.ENOSPC} }},
		{context.Canceled, func() error { cancel(); return nil }},
	} {
		err := WriteAll(ctx, File{a, text("new")}, File{b, func(w io.Writer) error {
			must(t, text(strings.Repeat("x", 1<<20))(w))
			if old, _ := os.ReadFile(a); string(old) != "1" {
				t.Errorf("a kill at this point would leave %q", old)
			}
			return c.fail()
		}})
		if !errors.Is(err, c.want) || strings.Contains(err.Error(), "temporary") {
			t.Errorf("got %v, want %v", err, c.want)
		}
		if got := contents(t, dir); got != "a=1 b=2" {
			t.Errorf("after %v the folder holds %.80s", c.want, got)
		}
	}
}

func TestLinksPermissionsAndDevicesSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix file modes")
	}
	dir := t.TempDir()
	private, link := filepath.Join(dir, "private"), filepath.Join(dir, "link")
	must(t, os.WriteFile(private, []byte("old"), 0o600))
	must(t, os.Symlink(private, link))
	must(t, Write(link, text("new")))
	if info, _ := os.Stat(private); info.Mode().Perm() != 0o600 || contents(t, dir) != "link=new private=new" {
		t.Errorf("mode %v, files %s", info.Mode(), contents(t, dir))
	}

	r, w, err := os.Pipe()
	must(t, err)
	must(t, Write(fmt.Sprint("/dev/fd/", w.Fd()), text("piped")))
	must(t, w.Close())
	if got, _ := io.ReadAll(r); string(got) != "piped" {
		t.Errorf("the pipe got %q", got)
	}
}

func TestCheck(t *testing.T) {
	dir := t.TempDir()
	input, alias := filepath.Join(dir, "in.csv"), filepath.Join(dir, "alias.csv")
	must(t, Write(input, text("x")))
	must(t, os.Link(input, alias))
	for output, want := range map[string]string{
		alias:                           "would overwrite the input",
		dir + "/./in.csv":               "would overwrite the input",
		dir + "/new/../in.csv":          "would overwrite the input",
		dir:                             "is a folder",
		filepath.Join(dir, "new", "ok"): "",
	} {
		if err := Check([]string{output}, []string{"-", input}); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", output, err, want)
		}
	}
}
