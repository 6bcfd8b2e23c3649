package nmf

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/spell"
)

// weighTemporal weighs each row on the topics that the fitted model has in the
// row's period. Rows without dates make m a classic model of the mean topics.
func (m *Model) weighTemporal(ctx context.Context, fitted *Model) (err error) {
	nouns, threads := m.Nouns(), m.settings.Threads
	if m.labels.Times == nil {
		m.settings.Kind, m.settings.Temporal, m.periodH = Classic, TemporalOptions{}, nil
		m.warnings = append(m.warnings, fmt.Sprintf("The %s have no dates, so they were weighed on the %s averaged over all periods: name a date column (--time) to use each period's own.",
			nouns.Rows, nouns.Topics))
		return m.weighClassic(ctx)
	}
	if m.labels.NumericTimes != fitted.timeline.Numeric {
		return errors.New("the model and the input differ in whether times are dates or plain numbers: give the input's times as the model had them (--time-format)")
	}
	if err := refuseMissing(m.x); err != nil {
		return err
	}
	timeline := *fitted.timeline
	timeline.Counts, timeline.Index = make([]int, len(timeline.Names)), make([]int, len(m.labels.Times))
	for i, when := range m.labels.Times {
		timeline.Index[i] = timeline.Locate(when)
		timeline.Counts[timeline.Index[i]]++
	}
	m.timeline, m.trials = &timeline, fitted.trials
	if outside := countOutside(&timeline, m.labels.Times); outside > 0 {
		m.warnings = append(m.warnings, fmt.Sprintf("The nearest period was used for %s dated outside the model's (%s to %s): fit again to follow the %s further.",
			spell.Count(outside, nouns.Row, nouns.Rows), timeline.Names[0], timeline.Names[len(timeline.Names)-1], nouns.Topics))
	}
	data := periodData(m.x, m.timeline)
	var loss float64
	if m.w, loss, err = data.Weights(ctx, m.periodH, m.penalty, threads); err != nil {
		return err
	}
	m.recordLoss(loss, linalg.SquaredNorm(data.X, threads)/2)
	return nil
}

// countOutside counts the times, one for each of t's rows, that fall before its first period or after its last.
func countOutside(t *dataset.Timeline, times []time.Time) int {
	var atEnds []time.Time
	for i, when := range times {
		if t.Index[i] == 0 || t.Index[i] == len(t.Starts)-1 {
			// A timeline goes by the date and hour that a time shows in its own zone.
			_, offset := when.Zone()
			atEnds = append(atEnds, when.UTC().Add(time.Duration(offset)*time.Second))
		}
	}
	slices.SortFunc(atEnds, time.Time.Compare)
	last := t.Starts[len(t.Starts)-1]
	early, _ := slices.BinarySearchFunc(atEnds, t.Starts[0], time.Time.Compare)
	firstLate := sort.Search(len(atEnds), func(i int) bool {
		if !atEnds[i].After(last) {
			return false
		}
		span, err := dataset.Labels{Times: []time.Time{last, atEnds[i]}, NumericTimes: t.Numeric}.Timeline(t.Period)
		return err != nil || len(span.Names) > 1
	})
	return early + len(atEnds) - firstLate
}
