package jupyter

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// hook is kept in a folder that the go command skips, because it compiles only
// inside gophernotes. TestHookIsClean vets and lints it there.
//
//go:embed _hook
var hook embed.FS

const (
	gophernotesPath = "github.com/gopherdata/gophernotes"
	specFolder      = "kernel" // in gophernotes' source, with the logos
)

var majorVersion = regexp.MustCompile(`^v[0-9]+$`)

// defaultPackages are compiled into every kernel.
var defaultPackages = []string{
	libraryPath + "/dataset", libraryPath + "/nmf", libraryPath + "/plotting", libraryPath + "/report",
	"github.com/go-gota/gota/dataframe", "github.com/go-gota/gota/series",
	"gonum.org/v1/gonum/floats", "gonum.org/v1/gonum/mat", "gonum.org/v1/gonum/stat",
	"gonum.org/v1/plot", "gonum.org/v1/plot/palette", "gonum.org/v1/plot/plotter", "gonum.org/v1/plot/plotutil",
	"gonum.org/v1/plot/vg", "gonum.org/v1/plot/vg/draw",
	// The interpreter has most of the standard library, but as it was years ago.
	"bufio", "bytes", "context", "encoding/csv", "errors", "fmt", "io", "io/fs", "math", "math/rand/v2",
	"os", "path/filepath", "sort", "strconv", "strings", "time",
}

// edits connect gophernotes' kernel.go to the hook. Each must match exactly once.
var edits = []struct{ old, new string }{
	{"doEval(ir, outerr, code)", "kernel.evalCell(receipt, outerr, code)"},
	{"kernel.handleExecuteRequest(receipt)", "kernel.executeOrAbort(receipt)"},
	{"go poll(ctl, sockets.ControlSocket.Socket)", "go serveControl(ir, sockets)"},
	{"var connInfo ConnectionInfo", "exitIfChecking(connectionFile, ir)\n\tvar connInfo ConnectionInfo"},
	{`log.Println("Unhandled shell message: ", receipt.Msg.Header.MsgType)`, "replyWithNothing(receipt)"},
	// A buffer lets the hook count the requests that are waiting.
	{"shell = make(chan msgType)", "shell = make(chan msgType, 4096)"},
	{"case v := <-shell:", "case v := <-shell:\n\t\t\tbacklog.advance(func() int { return len(shell) })"},
	// Wait closes the pipes of a $ command, which loses the output not yet read.
	{"err = cmd.Wait()", "writersWG.Wait()\n\terr = cmd.Wait()"},
	// Without these, exported notebooks highlight Go as Python.
	{`FileExtension: ".go",`, `FileExtension: ".go", PygmentsLexer: "go", CodeMirrorMode: "go", MIMEType: "text/x-go",`},
}

// module is the temporary Go module in which the kernel is built.
type module struct{ dir string }

// assemble fills the module with all of the kernel's source.
func (m module) assemble(ctx context.Context, opts Options) error {
	library, err := m.findLibrary(ctx, opts.Source)
	if err != nil {
		return err
	}
	opts.Progress("fetching gophernotes")
	if err := m.copyHook(library); err != nil {
		return err
	}
	if err := m.copyGophernotes(ctx); err != nil {
		return err
	}
	if err := m.useFolder(ctx, libraryPath, library); err != nil {
		return err
	}
	packages, extras := slices.Clone(defaultPackages), slices.Clone(opts.With)
	for i, extra := range extras {
		importPath, portable, err := m.addPackage(ctx, extra)
		if err != nil {
			return fmt.Errorf("--with %s: %w", extra, err)
		}
		packages, extras[i] = append(packages, importPath), portable
	}
	opts.Progress("compiling the packages in " + library + " (the first time takes a minute or two)")
	loaded, err := m.load(ctx, packages)
	if err != nil {
		return err
	}
	source, err := bindings(loaded, extras)
	if err != nil {
		return err
	}
	return m.write("bindings.go", source)
}

// copyHook writes the hook, go.mod, and a go.sum that covers gophernotes and the library.
func (m module) copyHook(library string) error {
	librarySums, err := os.ReadFile(filepath.Join(library, "go.sum"))
	if err != nil {
		return err
	}
	return fs.WalkDir(hook, "_hook", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := hook.ReadFile(name)
		if err != nil {
			return err
		}
		switch entry.Name() {
		case "pinned.mod":
			return m.write("go.mod", content)
		case "pinned.sum":
			return m.write("go.sum", append(content, librarySums...))
		}
		return m.write("hook_"+entry.Name(), content)
	})
}

// copyGophernotes copies the pinned version, which the go command checks against go.sum.
func (m module) copyGophernotes(ctx context.Context) error {
	source, err := m.download(ctx, gophernotesPath)
	if err != nil {
		return err
	}
	files, err := fs.Glob(os.DirFS(source), "*.go")
	if err != nil {
		return err
	}
	for _, name := range files {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		content, err := os.ReadFile(filepath.Join(source, name))
		if err == nil && name == "kernel.go" {
			content, err = applyEdits(content)
		}
		if err != nil {
			return err
		}
		if err := m.write(name, content); err != nil {
			return err
		}
	}
	return os.CopyFS(filepath.Join(m.dir, specFolder), os.DirFS(filepath.Join(source, specFolder)))
}

func applyEdits(source []byte) ([]byte, error) {
	for _, edit := range edits {
		if n := bytes.Count(source, []byte(edit.old)); n != 1 {
			return nil, fmt.Errorf("gophernotes' kernel.go has %q %d times, not once", edit.old, n)
		}
		source = bytes.Replace(source, []byte(edit.old), []byte(edit.new), 1)
	}
	return source, nil
}

// addPackage makes one of Options.With importable. It returns its import
// path, and a spelling of extra that holds in any working folder.
func (m module) addPackage(ctx context.Context, extra string) (importPath, portable string, err error) {
	if filepath.IsAbs(extra) || strings.HasPrefix(extra, ".") {
		root, modulePath := enclosingModule(extra)
		if root == "" {
			return "", "", errors.New("not a folder in a Go module: check the path, or run `go mod init` there")
		}
		folder, err := filepath.Abs(extra)
		if err != nil {
			return "", "", err
		}
		return path.Join(modulePath, filepath.ToSlash(folder[len(root):])), folder, m.useFolder(ctx, modulePath, root)
	}
	importPath, _, versioned := strings.Cut(extra, "@")
	if versioned {
		_, err = m.goCommand(ctx, "get", "--", extra)
	}
	return importPath, extra, err
}

// useFolder makes a module come from a local folder.
func (m module) useFolder(ctx context.Context, modulePath, folder string) error {
	version := "v0.0.0"
	if major := path.Base(modulePath); majorVersion.MatchString(major) {
		version = major + ".0.0"
	}
	_, err := m.goCommand(ctx, "mod", "edit", "-require="+modulePath+"@"+version, "-replace="+modulePath+"="+folder)
	return err
}

// download returns a module's folder in the module cache.
func (m module) download(ctx context.Context, query string) (string, error) {
	listing, err := m.goCommand(ctx, "mod", "download", "-json", query)
	var result struct{ Dir, Error string }
	if json.Unmarshal(listing, &result) == nil && result.Error != "" {
		return "", fmt.Errorf("cannot fetch %s: %s", query, result.Error)
	}
	return result.Dir, err
}

func (m module) write(name string, content []byte) error {
	return os.WriteFile(filepath.Join(m.dir, name), content, 0o644)
}

// goCommand runs the go command in the module, for this machine whatever the
// user's settings. -mod=mod lets it complete go.mod from the library's.
func (m module) goCommand(ctx context.Context, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir = m.dir
	command.Env = append(command.Environ(), "CGO_ENABLED=0", "GOWORK=off", "GO111MODULE=on",
		"GOFLAGS=-mod=mod -buildvcs=false", "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
	return output(ctx, command)
}

// output runs a command. A failure carries what the command said about it.
func output(ctx context.Context, command *exec.Cmd) ([]byte, error) {
	stdout, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(string(bytes.TrimSpace(exit.Stderr)))
	}
	return stdout, cmp.Or(ctx.Err(), err)
}
