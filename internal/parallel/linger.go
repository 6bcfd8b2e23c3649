package parallel

import (
	"runtime"
	"sync/atomic"
	"time"
)

// Waking a sleeping core takes some 50 µs, as long as many a loop of a solver.
// Workers therefore stay awake for a moment, to take up the next loop at once.
const lingerTime = 100 * time.Microsecond

type assignment struct {
	job    *job
	worker int
}

var (
	lingering   atomic.Int32 // workers that are awake, and that no assignment is meant for
	assignments = make(chan assignment, 64)
)

// assign gives a to a lingering worker, or else to a new one.
func assign(a assignment) {
	if claimLingering() {
		assignments <- a
	} else {
		go serve(a)
	}
}

func claimLingering() bool {
	for n := lingering.Load(); n > 0; n = lingering.Load() {
		if lingering.CompareAndSwap(n, n-1) {
			return true
		}
	}
	return false
}

func serve(a assignment) {
	arrived := func() bool {
		select {
		case a = <-assignments:
			return true
		default:
			return false
		}
	}
	for {
		a.job.work(a.worker)
		lingering.Add(1)
		if linger(arrived) {
			continue
		}
		if claimLingering() {
			return
		}
		a = <-assignments // every lingering worker was claimed, so one is on its way
	}
}

// linger reports whether happened comes to hold within lingerTime. It lets other goroutines run meanwhile.
func linger(happened func() bool) bool {
	for began := time.Now(); time.Since(began) < lingerTime; runtime.Gosched() {
		for range 256 {
			if happened() {
				return true
			}
		}
	}
	return false
}
