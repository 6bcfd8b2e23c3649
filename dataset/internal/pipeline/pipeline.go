// Package pipeline overlaps the stages of reading: one goroutine cuts the input
// into pieces, workers digest them, and the results come back in order.
package pipeline

import "github.com/nmfkit/nmfkit/internal/parallel"

// Pipeline runs jobs on every core, and hands their results to one consumer on
// the submitting goroutine. It needs no closing: its goroutines end with their jobs.
type Pipeline[T any] struct {
	consume func(T) error
	idle    chan int
	pending []chan outcome[T]
}

type outcome[T any] struct {
	result  T
	failure any
}

// New returns a pipeline that passes each result to consume.
func New[T any](consume func(T) error) *Pipeline[T] {
	p := &Pipeline[T]{consume: consume, idle: make(chan int, parallel.Threads(0))}
	for worker := range cap(p.idle) {
		p.idle <- worker
	}
	return p
}

// Workers returns the number of jobs that can run at once.
func (p *Pipeline[T]) Workers() int { return cap(p.idle) }

// Submit starts a job. No two running jobs share a worker number. While too
// many results are outstanding, it first consumes the oldest.
func (p *Pipeline[T]) Submit(job func(worker int) T) error {
	if err := p.drainTo(2 * p.Workers()); err != nil {
		return err
	}
	done := make(chan outcome[T], 1)
	p.pending = append(p.pending, done)
	go func() {
		var out outcome[T]
		worker := <-p.idle
		defer func() {
			out.failure = recover()
			p.idle <- worker
			done <- out
		}()
		out.result = job(worker)
	}()
	return nil
}

// Drain consumes every outstanding result.
func (p *Pipeline[T]) Drain() error { return p.drainTo(0) }

func (p *Pipeline[T]) drainTo(outstanding int) error {
	for len(p.pending) > outstanding {
		out := <-p.pending[0]
		p.pending = p.pending[1:]
		if out.failure != nil {
			panic(out.failure) // on the caller's goroutine, where a notebook kernel can recover
		}
		if err := p.consume(out.result); err != nil {
			return err
		}
	}
	return nil
}
