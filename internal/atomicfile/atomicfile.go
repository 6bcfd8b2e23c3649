// Package atomicfile replaces files so that a failure, a full disk or a kill
// leaves each of them either as it was or complete.
package atomicfile

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/nmfkit/nmfkit/internal/parallel"
)

// File is a path and the function that writes its content.
type File struct {
	Path  string
	Write func(io.Writer) error
}

// Write replaces one file, as WriteAll does.
func Write(path string, write func(io.Writer) error) error {
	return WriteAll(context.Background(), File{path, write})
}

// WriteAll writes every file under a temporary name, and renames them only once
// all are on disk. It makes missing folders, writes through symbolic links and
// keeps the permissions of a file that it replaces. A device or pipe, such as
// /dev/stdout, is written in place.
func WriteAll(ctx context.Context, files ...File) error { return WriteSideBySide(ctx, 1, files...) }

// WriteSideBySide is WriteAll for up to threads files at once, so that one is made while another goes to disk.
func WriteSideBySide(ctx context.Context, threads int, files ...File) error {
	drafts := make([]draft, len(files))
	defer func() {
		for _, d := range drafts {
			d.discard()
		}
	}()
	var failure atomic.Pointer[error]
	parallel.For(threads, len(files), func(_, i int) {
		if failure.Load() != nil {
			return
		}
		if err := drafts[i].write(ctx, files[i]); err != nil {
			failure.CompareAndSwap(nil, new(describe(files[i].Path, err)))
		}
	})
	if err := failure.Load(); err != nil {
		return *err
	}
	for _, d := range drafts {
		if d.temporary != "" && !d.keep() {
			return ctx.Err()
		}
	}
	for i, f := range files {
		if err := drafts[i].publish(); err != nil {
			return describe(f.Path, err)
		}
	}
	return nil
}

// Check returns an error if one of the outputs is one of the inputs, under any
// name, or plainly cannot be written. It is worth calling before a long job.
func Check(outputs, inputs []string) error {
	for _, output := range outputs {
		existing, err := os.Stat(filepath.Clean(output))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			if err := probe(filepath.Dir(filepath.Clean(output))); err != nil {
				return describe(output, err)
			}
			continue
		case err != nil:
			return describe(output, err)
		case existing.IsDir():
			return describe(output, errFolder)
		}
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && info.Mode().IsRegular() && os.SameFile(existing, info) {
				return fmt.Errorf("writing %s would overwrite the input %s: choose another place for the output", output, input)
			}
		}
	}
	return nil
}

// probe tries to make a file in dir, or in the nearest folder above it that exists.
func probe(dir string) error {
	for {
		if _, err := os.Stat(dir); err == nil || dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	f, err := os.CreateTemp(dir, ".nmfkit-*.tmp")
	if err != nil {
		return err
	}
	return errors.Join(f.Close(), os.Remove(f.Name()))
}

var errFolder = errors.New("it is a folder; give the name of a file")

// describe names the file that was asked for, in place of the temporary one.
func describe(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// draft is content that waits under a temporary name.
type draft struct {
	temporary, target string
	keep              func() bool // stops a cancellation from removing it, unless one has
}

func (d *draft) write(ctx context.Context, f File) (err error) {
	out, err := d.open(ctx, filepath.Clean(f.Path))
	if err != nil {
		return err
	}
	defer func() {
		if closed := out.Close(); err == nil {
			err = closed
		}
	}()
	buffered := bufio.NewWriterSize(cancellable{ctx, out}, 1<<18)
	if err := f.Write(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil || d.temporary == "" {
		return err
	}
	return out.Sync()
}

func (d *draft) open(ctx context.Context, path string) (*os.File, error) {
	existing, err := os.Stat(path)
	exists := err == nil
	switch {
	case exists && existing.IsDir():
		return nil, errFolder
	case exists && !existing.Mode().IsRegular():
		return os.OpenFile(path, os.O_WRONLY, 0)
	case exists:
		path, err = filepath.EvalSymlinks(path)
	default:
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err != nil {
		return nil, err
	}
	// os.CreateTemp would make a file that only its owner can read, whatever the umask.
	temporary := filepath.Join(filepath.Dir(path), ".nmfkit-"+rand.Text()+".tmp")
	out, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	d.temporary, d.target = temporary, path
	// An interrupted program may exit before the writing ends.
	d.keep = context.AfterFunc(ctx, func() { _ = os.Remove(temporary) })
	if exists {
		_ = out.Chmod(existing.Mode().Perm()) // Some file systems have no permissions.
	}
	return out, nil
}

func (d *draft) publish() error {
	if d.temporary == "" {
		return nil
	}
	if err := os.Rename(d.temporary, d.target); err != nil {
		return errors.Unwrap(err)
	}
	d.temporary = ""
	return nil
}

func (d *draft) discard() {
	if d.temporary != "" {
		d.keep()
		_ = os.Remove(d.temporary)
	}
}

// cancellable fails once its context ends, which stops a long write promptly.
type cancellable struct {
	ctx context.Context
	w   io.Writer
}

func (c cancellable) Write(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.w.Write(p)
}
