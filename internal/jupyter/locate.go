package jupyter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
)

const libraryPath = "github.com/nmfkit/nmfkit"

// kernelFolder returns the kernel's place in the user's Jupyter data folder,
// found by the rules of jupyter_core.paths.jupyter_data_dir.
func kernelFolder(goos string, getenv func(string) string) (string, error) {
	under := func(variable string, elements ...string) string {
		if getenv(variable) == "" {
			return ""
		}
		return filepath.Join(getenv(variable), filepath.Join(elements...))
	}
	off := []string{"", "no", "n", "false", "off", "0", "0.0"}
	platformDirs := !slices.Contains(off, strings.ToLower(getenv("JUPYTER_PLATFORM_DIRS")))
	var data string
	switch {
	case getenv("JUPYTER_DATA_DIR") != "":
		data = getenv("JUPYTER_DATA_DIR")
	case goos == "windows" && platformDirs:
		data = under("LOCALAPPDATA", "jupyter")
	case goos == "windows":
		data = under("APPDATA", "jupyter")
	case goos == "darwin" && platformDirs:
		data = under("HOME", "Library", "Application Support", "Jupyter")
	case goos == "darwin":
		data = under("HOME", "Library", "Jupyter")
	default:
		data = cmp.Or(under("XDG_DATA_HOME", "jupyter"), under("HOME", ".local", "share", "jupyter"))
	}
	if data == "" {
		return "", errors.New("cannot find Jupyter's data folder: set JUPYTER_DATA_DIR to what `jupyter --data-dir` prints")
	}
	return filepath.Abs(filepath.Join(data, "kernels", "nmfkit"))
}

// findLibrary returns the folder of the library's source. See Options.Source.
func (m module) findLibrary(ctx context.Context, given string) (string, error) {
	if given != "" {
		if root, path := enclosingModule(given); path == libraryPath {
			return root, nil
		}
		return "", fmt.Errorf("%s is not a checkout of nmfkit: give --source the folder that holds its go.mod", given)
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Sum != "" { // from `go install PATH@VERSION`
		return m.download(ctx, info.Main.Path+"@"+info.Main.Version)
	}
	_, thisFile, _, _ := runtime.Caller(0)
	for _, folder := range []string{filepath.Dir(thisFile), "."} {
		if root, path := enclosingModule(folder); path == libraryPath {
			return root, nil
		}
	}
	return "", errors.New("the kernel is built from nmfkit's source, which was not found: run this in a checkout, or name one with --source DIR")
}

var moduleLine = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)

// enclosingModule returns the absolute root and the path of the module that
// holds a folder, or two empty strings.
func enclosingModule(folder string) (root, path string) {
	root, err := filepath.Abs(folder)
	if _, missing := os.Stat(folder); err != nil || missing != nil {
		return "", ""
	}
	for {
		content, _ := os.ReadFile(filepath.Join(root, "go.mod")) // most folders have none
		if match := moduleLine.FindSubmatch(content); match != nil {
			return root, string(match[1])
		}
		if filepath.Dir(root) == root {
			return "", ""
		}
		root = filepath.Dir(root)
	}
}
