// Nmfreport finds the topics in a file of texts, counts or network edges, and
// writes a report on them. Run "nmfreport --help", or see docs/command.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
	"unicode"

	"github.com/spf13/cobra"
)

// The exit statuses.
const (
	statusOK          = 0
	statusFailed      = 1
	statusUsage       = 2
	statusInterrupted = 130
)

// grace is how long an interrupted job may take to wind up. Outputs are
// replaced atomically, so it is safe to leave at any moment.
const grace = 300 * time.Millisecond

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// With its output piped to a program that stops reading, a job still writes its files.
	signal.Ignore(syscall.SIGPIPE)
	done := make(chan int)
	go func() { done <- run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr) }()
	var status int
	select {
	case status = <-done:
	case <-ctx.Done():
		select {
		case status = <-done:
		case <-time.After(grace):
			fmt.Fprintln(os.Stderr, "\nnmfreport: interrupted")
			status = statusInterrupted
		}
	}
	stop()
	os.Exit(status)
}

// run carries out one command line and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := rootCommand(args)
	root.SetArgs(append([]string{}, args...)) // Cobra takes nil for os.Args.
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	// Cobra gets this far only with a well-formed command line.
	parsed := false
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil || errors.Is(err, syscall.EPIPE) {
		return statusOK
	}
	message, status := err.Error(), statusFailed
	switch _, misused := errors.AsType[usageError](err); {
	case ctx.Err() != nil:
		message, status = "interrupted", statusInterrupted
	case misused || !parsed:
		message, status = fmt.Sprintf("%v (see %s --help)", err, cmd.CommandPath()), statusUsage
	}
	_, _ = fmt.Fprintln(stderr, "nmfreport:", oneLine(message))
	return status
}

// usageError is a command line that is wrong whatever the data.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// oneLine replaces line breaks and other control characters, with which text from a file could drive the terminal.
func oneLine(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s)
}
