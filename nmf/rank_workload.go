package nmf

import (
	"context"
	"sync/atomic"

	"github.com/nmfkit/nmfkit/internal/parallel"
)

// workload runs many fits side by side, and reports how many are done.
type workload struct {
	stage         string
	total, atOnce int
	report        func(Progress) // may be nil
	done          atomic.Int64
	reported      int
}

// run calls do for each task, and returns the error of the first task that failed.
func (w *workload) run(ctx context.Context, tasks int, do func(task int) error) error {
	errs := make([]error, tasks)
	var failed atomic.Bool
	parallel.For(w.atOnce, tasks, func(worker, task int) {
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
