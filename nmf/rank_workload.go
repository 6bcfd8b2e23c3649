package nmf

import (
	"context"
	"sync/atomic"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/parallel"
)

// workload runs many fits side by side, and reports how many are done.
type workload struct {
	stage    string
	total    int
	report   func(Progress) // may be nil
	done     atomic.Int64
	reported int
}

func newWorkload(stage string, total int, report func(Progress)) *workload {
	return &workload{stage: stage, total: total, report: report}
}

// run calls do for each task, atOnce at a time, and returns the error of the first task that failed.
func (w *workload) run(ctx context.Context, atOnce, tasks int, do func(task int) error) error {
	errs := make([]error, tasks)
	var failed atomic.Bool
	parallel.For(atOnce, tasks, func(worker, task int) {
		if failed.Load() || ctx.Err() != nil {
			return
		}
		if errs[task] = do(task); errs[task] != nil {
			failed.Store(true)
			return
		}
		w.done.Add(1)
		if worker == 0 { // the caller's goroutine
			w.announce()
		}
	})
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	w.announce()
	return ctx.Err()
}

func (w *workload) announce() {
	if done := int(w.done.Load()); w.report != nil && done > w.reported {
		w.reported = done
		w.report(Progress{Stage: w.stage, Iteration: done, MaxIter: w.total})
	}
}

// concurrentFits says how many of the given fits of x run at once. A core to
// each fit is fastest, but on a large matrix they share the cores to save memory.
func concurrentFits(x *dataset.Matrix, threads, fits int) int {
	const cellsAtOnce = 1 << 25
	return max(1, min(parallel.Threads(threads), fits, cellsAtOnce/(1+len(cellsOf(x).Value))))
}

func threadsEach(threads, atOnce int) int { return parallel.Threads(threads) / atOnce }
