// Package parallel spreads numbered tasks over goroutines.
//
// Which worker runs a task is unpredictable. For the same bits at any thread
// count, size tasks by the data alone and add their results in task order.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Threads resolves a thread setting: zero or less means every core.
func Threads(n int) int {
	if n <= 0 {
		return runtime.GOMAXPROCS(0)
	}
	return n
}

// For calls do once for each task in [0, tasks) and waits for all of them.
// worker is below Threads(threads), and no two running calls share one, so it
// can index scratch space. A panic in do resurfaces on the caller's goroutine,
// where a notebook kernel can recover from it.
func For(threads, tasks int, do func(worker, task int)) {
	workers := min(Threads(threads), tasks)
	if workers <= 1 {
		for task := range tasks {
			do(0, task)
		}
		return
	}
	j := &job{tasks: int64(tasks), do: do}
	j.finished.Add(1)
	for worker := 1; worker < workers; worker++ {
		assign(assignment{j, worker})
	}
	j.work(0)
	// Waiting for tasks, not workers, spares short jobs the wake-up of a sleeping core.
	if !linger(func() bool { return j.done.Load() == j.tasks }) {
		j.finished.Wait()
	}
	if failure := j.failure.Load(); failure != nil {
		panic(*failure)
	}
}

// Ranges cuts [0, n) into ranges of the given size and runs them as For does.
func Ranges(threads, n, size int, do func(worker, lo, hi int)) {
	For(threads, (n+size-1)/size, func(worker, task int) {
		do(worker, task*size, min(n, (task+1)*size))
	})
}

// Sum adds up part over ranges of the given size, in an order that does not depend on threads.
func Sum(threads, n, size int, part func(worker, lo, hi int) float64) float64 {
	parts := make([]float64, (n+size-1)/size)
	Ranges(threads, n, size, func(worker, lo, hi int) { parts[lo/size] = part(worker, lo, hi) })
	total := 0.0
	for _, p := range parts {
		total += p
	}
	return total
}

type job struct {
	tasks    int64
	next     atomic.Int64
	do       func(worker, task int)
	done     atomic.Int64
	finished sync.WaitGroup
	failure  atomic.Pointer[any]
}

func (j *job) work(worker int) {
	for task := j.next.Add(1) - 1; task < j.tasks; task = j.next.Add(1) - 1 {
		j.run(worker, int(task))
	}
}

func (j *job) run(worker, task int) {
	defer func() {
		if cause := recover(); cause != nil {
			failure := cause
			j.failure.CompareAndSwap(nil, &failure)
		}
		if j.done.Add(1) == j.tasks {
			j.finished.Done()
		}
	}()
	j.do(worker, task)
}
