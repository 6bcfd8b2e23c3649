package jupyter

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestKernelFolder(t *testing.T) {
	for _, c := range []struct{ goos, variable, value, want string }{
		{"linux", "", "", "/home/.local/share/jupyter"},
		{"linux", "XDG_DATA_HOME", "/xdg", "/xdg/jupyter"},
		{"linux", "JUPYTER_DATA_DIR", "relative", "relative"},
		{"darwin", "XDG_DATA_HOME", "/xdg", "/home/Library/Jupyter"},
		{"darwin", "JUPYTER_PLATFORM_DIRS", "1", "/home/Library/Application Support/Jupyter"},
		{"windows", "JUPYTER_PLATFORM_DIRS", "False", "/roaming/jupyter"},
		{"windows", "JUPYTER_PLATFORM_DIRS", "yes", "/local/jupyter"},
		{"windows", "JUPYTER_DATA_DIR", "/data", "/data"},
	} {
		env := map[string]string{"HOME": "/home", "APPDATA": "/roaming", "LOCALAPPDATA": "/local", c.variable: c.value}
		got, err := kernelFolder(c.goos, func(name string) string { return env[name] })
		if want, _ := filepath.Abs(c.want + "/kernels/nmfkit"); got != want || err != nil {
			t.Errorf("%v: got %s and %v", c, got, err)
		}
	}
	if _, err := kernelFolder("linux", func(string) string { return "" }); err == nil {
		t.Error("no error without a home folder")
	}
}

func TestSpecForWindows(t *testing.T) {
	stage := t.TempDir()
	if err := writeSpec(stage, "folder", "windows"); err != nil {
		t.Fatal(err)
	}
	content, _ := os.ReadFile(filepath.Join(stage, "kernel.json"))
	var spec struct {
		Argv []string
		Mode string `json:"interrupt_mode"`
	}
	if err := json.Unmarshal(content, &spec); err != nil {
		t.Fatal(err)
	}
	if spec.Argv[0] != filepath.Join("folder", "gophernotes.exe") || spec.Mode != "message" {
		t.Errorf("got %s", content)
	}
}

func TestFindLibrary(t *testing.T) {
	want, _ := filepath.Abs("../..")
	for _, given := range []string{"", ".", want} {
		if got, err := (module{}).findLibrary(t.Context(), given); got != want || err != nil {
			t.Errorf("--source %q: got %s and %v", given, got, err)
		}
	}
	for _, given := range []string{"absent", "testdata/extra"} {
		if _, err := (module{}).findLibrary(t.Context(), given); err == nil || !strings.Contains(err.Error(), "--source") {
			t.Errorf("--source %q: got %v", given, err)
		}
	}
}

func TestUninstallRemovesOnlyOurKernel(t *testing.T) {
	data := t.TempDir()
	t.Setenv("JUPYTER_DATA_DIR", data)
	for _, name := range []string{"nmfkit", "python3"} {
		if err := os.MkdirAll(filepath.Join(data, "kernels", name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for _, want := range []bool{true, false} {
		if _, found, err := Uninstall(); found != want || err != nil {
			t.Errorf("got %v and %v, want %v", found, err, want)
		}
	}
	if left, _ := os.ReadDir(filepath.Join(data, "kernels")); len(left) != 1 || left[0].Name() != "python3" {
		t.Errorf("left %v", left)
	}
}

func TestEditsMustMatchOnce(t *testing.T) {
	var source strings.Builder
	for _, edit := range edits {
		source.WriteString(edit.old + "\n")
	}
	for copies, fits := range []bool{false, true, false} {
		if _, err := applyEdits([]byte(strings.Repeat(source.String(), copies))); (err == nil) != fits {
			t.Errorf("%d matches: got %v", copies, err)
		}
	}
}
