package pipeline

import (
	"context"
	"io"
)

const (
	aheadBuffers    = 8
	aheadBufferSize = 256 << 10
)

// ReadAhead reads r on another goroutine, so that decompression and checksums
// overlap with parsing, and so that a stalled pipe cannot delay cancellation.
// The goroutine ends with r or with ctx, which the caller must cancel.
func ReadAhead(ctx context.Context, r io.Reader) io.Reader {
	a := &ahead{ctx: ctx, full: make(chan filled, aheadBuffers), free: make(chan []byte, aheadBuffers)}
	for range aheadBuffers {
		a.free <- nil
	}
	go a.fill(r)
	return a
}

type ahead struct {
	ctx     context.Context
	full    chan filled
	free    chan []byte
	current filled
	offset  int
}

type filled struct {
	data []byte
	err  error
}

func (a *ahead) fill(r io.Reader) {
	for err := error(nil); err == nil; {
		var buffer []byte
		select {
		case buffer = <-a.free:
		case <-a.ctx.Done():
			return
		}
		if buffer == nil {
			buffer = make([]byte, aheadBufferSize)
		}
		var n int
		n, err = Fill(r, buffer[:aheadBufferSize])
		a.full <- filled{buffer[:n], err}
	}
}

func (a *ahead) Read(p []byte) (int, error) {
	for a.offset == len(a.current.data) {
		if a.current.err != nil {
			return 0, a.current.err
		}
		if a.current.data != nil {
			a.free <- a.current.data
		}
		select {
		case a.current = <-a.full:
		case <-a.ctx.Done():
			a.current = filled{err: a.ctx.Err()}
		}
		a.offset = 0
	}
	n := copy(p, a.current.data[a.offset:])
	a.offset += n
	return n, nil
}

// Fill reads until buffer is full or r fails. Unlike [io.ReadFull] it passes on
// r's own error, so that a truncated archive is not taken for a finished one.
func Fill(r io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = r.Read(buffer[n:])
		n += more
	}
	return n, err
}
