package parallel

import (
	"math"
	"runtime"
	"sync/atomic"
	"testing"
)

func TestRangesCoverEveryIndexOnce(t *testing.T) {
	for _, n := range []int{0, 1, 63, 64, 65, 1000} {
		visits := make([]int, n)
		Ranges(7, n, 64, func(_, lo, hi int) {
			for i := lo; i < hi; i++ {
				visits[i]++
			}
		})
		for i, v := range visits {
			if v != 1 {
				t.Fatalf("n=%d: index %d visited %d times", n, i, v)
			}
		}
	}
}

func TestSumIgnoresThreadCount(t *testing.T) {
	part := func(_, lo, _ int) float64 { return math.Exp(30 * math.Sin(float64(lo))) }
	if one, seven := Sum(1, 5000, 3, part), Sum(7, 5000, 3, part); one != seven {
		t.Errorf("1 thread gives %v, 7 give %v", one, seven)
	}
}

func TestPanicReachesCaller(t *testing.T) {
	defer func() {
		if got := recover(); got != "broken" {
			t.Errorf("recovered %v", got)
		}
	}()
	For(4, 100, func(_, task int) {
		if task == 57 {
			panic("broken")
		}
	})
}

// Pauses on both sides of lingerTime catch workers as they wait, as they leave, and after they have left.
func TestNestedLoopsShareLingeringWorkers(t *testing.T) {
	For(3, 300, func(_, round int) {
		var busy [4]atomic.Bool
		var visits atomic.Int32
		For(4, 9, func(worker, _ int) {
			if busy[worker].Swap(true) {
				t.Errorf("two running calls are worker %d", worker)
			}
			visits.Add(1)
			busy[worker].Store(false)
		})
		if visits.Load() != 9 {
			t.Errorf("the loop returned after %d of 9 tasks", visits.Load())
		}
		linger(func() bool { return round%3 == 0 })
	})
	for lingering.Load() > 0 { // the test times out if workers never leave
		runtime.Gosched()
	}
}
