package cell

import (
	"fmt"
	"log"
	"time"

	"github.com/nmfkit/nmfkit/internal/display"
	"github.com/nmfkit/nmfkit/nmf"
)

const (
	progressDelay    = 500 * time.Millisecond // a quicker cell shows no progress
	progressInterval = 200 * time.Millisecond
)

// progressLine is one output of a cell, rewritten in place while a fit runs.
type progressLine struct {
	id         string
	publish    Publisher
	start, due time.Time
	shown      bool
}

func newProgressLine(id string, publish Publisher, now time.Time) *progressLine {
	return &progressLine{id: id, publish: publish, start: now, due: now.Add(progressDelay)}
}

func (l *progressLine) update(p nmf.Progress, now time.Time) {
	if now.Before(l.due) {
		return
	}
	l.due = now.Add(progressInterval)
	var facts []string
	if p.Iteration > 0 {
		facts = append(facts, fmt.Sprintf("step %d of at most %d", p.Iteration, p.MaxIter))
	}
	if p.Objective != 0 {
		facts = append(facts, fmt.Sprintf("objective %.7g", p.Objective))
	}
	facts = append(facts, fmt.Sprintf("%.1f s", now.Sub(l.start).Seconds()))
	l.show(display.Summary{Title: p.Stage, Facts: facts}.Render())
}

// erase leaves an empty output, since Jupyter cannot remove just one.
func (l *progressLine) erase() {
	if l.shown {
		l.show(map[string]any{})
	}
}

func (l *progressLine) show(data map[string]any) {
	kind := "display_data"
	if l.shown {
		kind = "update_display_data"
	}
	l.shown = true
	content := map[string]any{"data": data, "metadata": struct{}{}, "transient": map[string]string{"display_id": l.id}}
	if err := l.publish(kind, content); err != nil {
		log.Println(err) // the fit matters more than its progress
	}
}
