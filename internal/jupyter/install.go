// Package jupyter builds and installs the notebook kernel.
//
// The released gophernotes does not start on current Go, and can import other
// modules only as cgo plugins. So the installer builds it from its source, in a
// temporary module, with three additions: generated bindings that compile
// packages into the interpreter, the hook in the _hook folder, and a few edits
// that call the hook. The library's go.mod needs none of this.
package jupyter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/nmfkit/nmfkit/internal/jupyter/cell"
)

// DisplayName is the kernel's name in Jupyter's menus.
const DisplayName = "Go (nmfkit)"

// Options control an installation.
type Options struct {
	// Source is a checkout of the library. The default is the source that this
	// program was built from, or else the checkout around the working folder.
	Source string
	// With lists more packages to compile in, each as an import path,
	// PATH@VERSION, or a folder that is absolute or starts with a dot.
	With []string
	// Progress, if set, is told each step as it begins.
	Progress func(step string)
}

// Install builds the kernel and registers it with Jupyter, and returns its
// folder. An installed kernel is replaced only by one that has been seen to start.
func Install(ctx context.Context, opts Options) (string, error) {
	folder, err := kernelFolder(runtime.GOOS, os.Getenv)
	if err != nil {
		return "", err
	}
	if _, err := exec.LookPath("go"); err != nil {
		return "", errors.New("building the kernel needs the go command on PATH: install Go from https://go.dev/dl")
	}
	work, err := os.MkdirTemp("", "nmfkit-kernel-")
	if err != nil {
		return "", err
	}
	defer discard(work)
	if opts.Progress == nil {
		opts.Progress = func(string) {}
	}
	m := module{dir: work}
	if err := m.assemble(ctx, opts); err != nil {
		return "", err
	}

	// Staged beside its destination, where it may run and can be renamed into place.
	if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil {
		return "", err
	}
	stage, err := os.MkdirTemp(filepath.Dir(folder), ".nmfkit-")
	if err != nil {
		return "", err
	}
	defer discard(stage)
	opts.Progress("linking the kernel")
	program := filepath.Join(stage, programName(runtime.GOOS))
	if _, err := m.goCommand(ctx, "build", "-ldflags=-s -w", "-o", program, "."); err != nil {
		return "", err
	}
	opts.Progress("checking that it starts")
	if _, err := output(ctx, exec.CommandContext(ctx, program, cell.CheckArgument)); err != nil {
		return "", fmt.Errorf("the new kernel does not start: %w", err)
	}
	if err := os.CopyFS(stage, os.DirFS(filepath.Join(work, specFolder))); err != nil {
		return "", err
	}
	if err := writeSpec(stage, folder, runtime.GOOS); err != nil {
		return "", err
	}
	return folder, moveKernel(stage, folder)
}

// Uninstall removes the kernel. It returns its folder, and whether that existed.
func Uninstall() (folder string, found bool, err error) {
	if folder, err = kernelFolder(runtime.GOOS, os.Getenv); err != nil {
		return "", false, err
	}
	if _, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) {
		return folder, false, nil
	}
	return folder, true, os.RemoveAll(folder)
}

// discard removes a temporary folder. One that stays behind does no harm.
func discard(folder string) { _ = os.RemoveAll(folder) }

func programName(goos string) string {
	if goos == "windows" {
		return "gophernotes.exe"
	}
	return "gophernotes"
}

// writeSpec writes into stage the kernel.json of a kernel that will live in folder.
func writeSpec(stage, folder, goos string) error {
	spec := struct {
		Argv          []string `json:"argv"`
		DisplayName   string   `json:"display_name"`
		Language      string   `json:"language"`
		InterruptMode string   `json:"interrupt_mode"`
	}{[]string{filepath.Join(folder, programName(goos)), "{connection_file}"}, DisplayName, "go", "signal"}
	if goos == "windows" { // it has no signals, and Jupyter's stand-in needs a Win32 event loop
		spec.InterruptMode = "message"
	}
	content, err := json.MarshalIndent(spec, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(stage, "kernel.json"), content, 0o644)
}

// moveKernel renames one file at a time, so the folder holds a working kernel throughout.
func moveKernel(stage, folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for _, name := range []string{programName(runtime.GOOS), "logo-32x32.png", "logo-64x64.png", "kernel.json"} {
		if err := os.Rename(filepath.Join(stage, name), filepath.Join(folder, name)); err != nil {
			return fmt.Errorf("%w: shut down any notebook that uses the kernel, and try again", err)
		}
	}
	return nil
}
