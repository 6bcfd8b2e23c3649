package main

import (
	"fmt"
	"math"
	"os/exec"
	"path"
	"runtime"
	"strings"
	"time"
)

// cost is what one use of a feature takes. A time is zero for an interface that was not timed.
type cost struct {
	library, command float64 // seconds
	megabytes        float64 // allocated by the library
}

// stopwatch times the features whose names match its pattern. After an error it does nothing.
type stopwatch struct {
	pattern string
	program string // nmfreport, or empty to time the library only
	dir     string // where it runs
	names   []string
	costs   map[string]cost
	err     error
}

func (s *stopwatch) wants(name string) bool {
	matched, _ := path.Match(s.pattern, name)
	return matched && s.err == nil
}

// time takes a feature as a call of the library and, unless that is empty, as the command's arguments.
func (s *stopwatch) time(name string, call func() error, args string) {
	if !s.wants(name) {
		return
	}
	var c cost
	if c.library, c.megabytes = s.best(name, call); args != "" && s.program != "" {
		c.command, _ = s.best(name, func() error {
			command := exec.Command(s.program, strings.Fields(args)...)
			command.Dir = s.dir
			if out, err := command.CombinedOutput(); err != nil {
				return fmt.Errorf("nmfreport %s: %w\n%s", args, err, out)
			}
			return nil
		})
	}
	s.names, s.costs[name] = append(s.names, name), c
}

// best returns the least time of five runs, or fewer once they have taken a second, and what a run allocates.
func (s *stopwatch) best(name string, work func() error) (seconds, megabytes float64) {
	seconds = math.Inf(1)
	for run, first := 0, time.Now(); run < 5 && s.err == nil && time.Since(first) < time.Second; run++ {
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		began := time.Now()
		if err := work(); err != nil {
			s.err = fmt.Errorf("%s: %w", name, err)
		}
		seconds = min(seconds, time.Since(began).Seconds())
		runtime.ReadMemStats(&after)
		megabytes = float64(after.TotalAlloc-before.TotalAlloc) / 1e6
	}
	return seconds, megabytes
}

// printGrowth prints the features that all three sizes have.
func printGrowth(tiny, usual, large *stopwatch) {
	fmt.Println("| feature | ms, tiny | usual | ten times | growth | MB allocated | growth | command ms, tiny | usual | ten times | growth |")
	fmt.Println("|---" + strings.Repeat("|--:", 10) + "|")
	times := func(a, b, c float64) string {
		if c == 0 {
			return "| | |"
		}
		return fmt.Sprintf("%.1f | %.1f | %.1f | %.1f", 1e3*a, 1e3*b, 1e3*c, c/b)
	}
	for _, name := range usual.names {
		a, b, c := tiny.costs[name], usual.costs[name], large.costs[name]
		if a.library > 0 && c.library > 0 {
			fmt.Printf("| %s | %s | %.0f | %.1f | %s |\n", name, times(a.library, b.library, c.library), c.megabytes, c.megabytes/b.megabytes, times(a.command, b.command, c.command))
		}
	}
}
