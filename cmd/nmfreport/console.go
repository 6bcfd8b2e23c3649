package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/nmf"
)

// console prints results on standard output, and everything else on standard error.
type console struct {
	stdout, stderr io.Writer
	quiet, verbose bool

	width     int // of the terminal that shows the bar, or 0 for no bar
	barLength int // of the bar now shown
	drawn     time.Time
	last      nmf.Progress
}

func newConsole(stdout, stderr io.Writer, quiet, verbose bool) *console {
	c := &console{stdout: stdout, stderr: stderr, quiet: quiet, verbose: verbose}
	if !quiet {
		c.width = terminalWidth(stderr)
	}
	return c
}

// terminalWidth returns 0 unless w is a terminal.
func terminalWidth(w io.Writer) int {
	f, ok := w.(*os.File)
	if !ok {
		return 0
	}
	width, _, err := term.GetSize(int(f.Fd()))
	switch {
	case err != nil:
		return 0
	case width <= 0: // A terminal that was never given a size.
		return 80
	}
	return width
}

// line prints one line. A job goes on if its output is closed, since its files matter more.
func (c *console) line(w io.Writer, text string) {
	c.clearBar()
	_, _ = fmt.Fprintln(w, oneLine(text))
}

func (c *console) result(format string, args ...any) { c.line(c.stdout, fmt.Sprintf(format, args...)) }

func (c *console) note(notes ...string) {
	for _, note := range notes {
		if !c.quiet {
			c.line(c.stderr, note)
		}
	}
}

func (c *console) warn(warnings ...string) {
	for _, warning := range warnings {
		c.line(c.stderr, "warning: "+warning)
	}
}

// progress logs every iteration if asked to, and otherwise keeps the bar up to date.
func (c *console) progress(p nmf.Progress) {
	const redraw = 80 * time.Millisecond
	last := c.last
	c.last = p
	switch {
	case c.verbose:
		text := fmt.Sprintf("%s: iteration %d", p.Stage, p.Iteration)
		if p.Objective != 0 {
			text += fmt.Sprintf(", objective %.10g", p.Objective)
		}
		if p.Objective != 0 && p.Stage == last.Stage && p.Iteration == last.Iteration+1 {
			text += fmt.Sprintf(", change %.3g", p.Objective-last.Objective)
		}
		c.line(c.stderr, text)
	case c.width > 0 && (c.barLength == 0 || time.Since(c.drawn) >= redraw):
		c.status(bar(p))
	}
}

func bar(p nmf.Progress) string {
	const cells = 24
	full := min(cells, cells*p.Iteration/max(p.MaxIter, 1))
	text := fmt.Sprintf("%s [%s%s] %d/%d", p.Stage, strings.Repeat("#", full), strings.Repeat("-", cells-full), p.Iteration, p.MaxIter)
	if p.Objective != 0 {
		text += "  objective " + spell.Number(p.Objective, 6)
	}
	return text
}

// status shows, on a terminal only, a line that the next one replaces.
func (c *console) status(text string) {
	if c.width == 0 {
		return
	}
	// Spaces cover the old line, since not every terminal knows the escape for erasing it.
	text = spell.Clip(oneLine(text), c.width-1)
	_, _ = fmt.Fprintf(c.stderr, "\r%-*s", c.barLength, text)
	c.barLength, c.drawn = max(c.barLength, len([]rune(text))), time.Now()
}

func (c *console) clearBar() {
	if c.barLength > 0 {
		_, _ = fmt.Fprintf(c.stderr, "\r%*s\r", min(c.barLength+len("^C"), c.width-1), "")
		c.barLength = 0
	}
}

// printTopics lists each topic's number, share, given name and top terms.
func (c *console) printTopics(m *nmf.Model) {
	table, shares := m.TopTerms(8), m.SharesData()
	names := m.TopicNames()
	for t, terms := range table.Col("terms").Records() {
		if !strings.HasPrefix(terms, names[t]) {
			terms = strings.TrimSuffix(names[t]+": "+terms, ": ")
		}
		c.result("%3d %5.1f%%  %s", t+1, 100*shares[t], terms)
	}
}

// printBreakdown lists each group with the topics' shares in it, in percent.
func (c *console) printBreakdown(b *nmf.Breakdown) {
	const mostGroups, nameWidth = 40, 24
	header := fmt.Sprintf("%-*s %8s", nameWidth, spell.Clip("% by "+b.By, nameWidth), "rows")
	for t := range b.Topics {
		header += fmt.Sprintf(" %5d", t+1)
	}
	c.result("")
	c.result("%s", header)
	for g, name := range b.Names[:min(len(b.Names), mostGroups)] {
		row := fmt.Sprintf("%-*s %8d", nameWidth, spell.Clip(name, nameWidth), b.Counts[g])
		for t := range b.Topics {
			row += fmt.Sprintf(" %5s", spell.Fixed(100*b.Share[t][g], 1))
		}
		c.result("%s", row)
	}
	if more := len(b.Names) - mostGroups; more > 0 {
		c.result("and %d more", more)
	}
}
