package cell

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nmfkit/nmfkit/nmf"
)

// ErrInterrupted is the error of a cell that the user stopped.
var ErrInterrupted = errors.New("interrupted: the kernel keeps its variables")

// Publisher sends a message of the given type to the running cell's output.
type Publisher func(kind string, content any) error

// Session owns the context that cells know as ctx. It lasts from cell to cell,
// as do contexts derived from it, until an interrupt cancels it. The zero
// value is ready, and the methods are safe for concurrent use.
type Session struct {
	mutex   sync.Mutex
	ctx     *sessionContext
	running *progressLine // nil between cells
}

// sessionContext has a type of its own so that it can be told from the user's.
type sessionContext struct {
	context.Context
	cancel context.CancelCauseFunc
}

// Begin starts the cell that has the given unique id.
func (s *Session) Begin(id string, publish Publisher) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.ctx == nil || s.ctx.Err() != nil {
		ctx, cancel := context.WithCancelCause(context.Background())
		s.ctx = &sessionContext{nmf.WithProgress(ctx, s.report), cancel}
	}
	s.running = newProgressLine(id, publish, time.Now())
}

// Context returns the running cell's context. Fits that use it show their progress.
func (s *Session) Context() context.Context {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.ctx
}

// Interrupt cancels the context and calls stopInterpreter, if a cell is running.
func (s *Session) Interrupt(stopInterpreter func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.running != nil {
		s.ctx.cancel(ErrInterrupted)
		stopInterpreter()
	}
}

// End finishes a cell that returned err, and returns the error to show.
func (s *Session) End(err error) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.running.erase()
	s.running = nil
	if err != nil && s.ctx.Err() != nil {
		return ErrInterrupted
	}
	return err
}

func (s *Session) report(p nmf.Progress) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.running != nil {
		s.running.update(p, time.Now())
	}
}

// Replaceable says whether the session's context may take the place of ctx,
// which holds unless the user has made ctx and no interrupt has ended it.
func Replaceable(ctx context.Context) bool {
	_, ours := ctx.(*sessionContext)
	return ours || ctx == nil || ctx == context.Background() || ctx == context.TODO() ||
		errors.Is(context.Cause(ctx), ErrInterrupted)
}
