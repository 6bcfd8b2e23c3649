package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting"
)

// section is a part of the page made of text, tables and figures, in the order of its fields.
type section struct {
	ID, Link     string // in the address and in the contents
	Title, Intro string
	Text         string
	Views        []*figure // of one thing, shown one at a time
	Tables       []*table
	Figures      []*figure
	Pair         []*figure // side by side
}

// resultSections are those that follow the explorer.
func (s *study) resultSections() []*section {
	var sections []*section
	if s.hasTrends() || s.drift != nil {
		sections = append(sections, s.timeSection())
	}
	if len(s.groups) > 0 {
		sections = append(sections, s.groupSection())
	}
	return append(sections, &section{
		ID: "factors", Link: "Factors", Title: "The two factors",
		Intro: fmt.Sprintf("The model is a pair of tables: H says what each %[1]s is made of, and W how much of each %[1]s a %s holds.", s.Topic, s.Row),
		Pair:  []*figure{s.of(halfWidth, plotting.TermHeatmap), s.of(halfWidth, plotting.DocumentHeatmap)},
	})
}

func (s *study) timeSection() *section {
	view := func(name string, draw func(*nmf.Model) *plotting.Figure) *figure {
		f := s.of(fullWidth, draw)
		f.View = name
		return f
	}
	out := &section{ID: "time", Link: "Over time", Title: "Change over time"}
	if s.hasTrends() {
		out.Intro = fmt.Sprintf("Shares add up to 100%% in every period, so one %s can fall merely because others rise. Periods with few %s are the least certain, and those with none are gaps.", s.Topic, s.Rows)
		out.Views = []*figure{
			view("Stacked", plotting.StackedShares),
			view("Lines", func(m *nmf.Model) *plotting.Figure { return plotting.Trajectories(m) }),
			view("Side by side", func(m *nmf.Model) *plotting.Figure { return plotting.TrajectoryPanels(m) }),
		}
	}
	if s.isNetwork() && s.Kind() == nmf.Temporal {
		out.Figures = append(out.Figures, s.of(fullWidth, plotting.Membership))
	}
	if s.drift != nil {
		out.Figures = append(out.Figures, s.of(fullWidth, plotting.Drift))
	}
	return out
}

func (s *study) groupSection() *section {
	out := &section{
		ID: "groups", Link: "Groups", Title: "Differences between groups",
		Intro: fmt.Sprintf("Intervals come from resampling each group’s %s with the %s held fixed. They are too narrow where %[1]s are not independent, as when many are cut from one source.", s.Rows, s.Topics),
	}
	for _, groups := range s.groups {
		out.Figures = append(out.Figures, s.figure(fullWidth, func() *plotting.Figure { return plotting.SharesByGroup(s.Model, groups.By) }))
	}
	return out
}

// evidenceSections are those that follow the diagnostics.
func (s *study) evidenceSections() []*section {
	var sections []*section
	if s.ranks != nil {
		out := &section{ID: "rank", Link: "Rank", Title: "How many " + s.Topics + "?", Intro: strings.Join(append([]string{s.ranks.Reason}, s.ranks.Notes...), " ")}
		out.Figures = []*figure{s.figure(fullWidth, func() *plotting.Figure { return plotting.Ranks(s.ranks) })}
		sections = append(sections, out)
	}
	if s.opts.Compare != nil {
		out := &section{ID: "comparison", Link: "Comparison", Title: "Compared with a second model"}
		out.Figures = []*figure{s.figure(fullWidth, func() *plotting.Figure { return plotting.Comparison(s.Model, s.opts.Compare) })}
		s.later(func() error {
			c, err := nmf.Compare(s.Model, s.opts.Compare)
			if err != nil {
				return err
			}
			out.Intro = fmt.Sprintf("This report’s model is the first. Its %s are paired one to one with those of the second, at a mean similarity of %s. Those that recur in both deserve more trust.", s.Topics, spell.Fixed(c.Mean, 2))
			matches, err := newTable("matches", c.Table())
			out.Tables = []*table{matches}
			return err
		})
		sections = append(sections, out)
	}
	return sections
}

func (s *study) ownSections() []*section {
	var sections []*section
	for i, own := range s.opts.Sections {
		id, title := "section-"+strconv.Itoa(i+1), cmp.Or(own.Title, "Notes")
		out := &section{ID: id, Link: spell.Clip(title, 24), Title: title, Text: own.Text, Tables: make([]*table, len(own.Tables))}
		for j, df := range own.Tables {
			s.later(func() (err error) {
				if out.Tables[j], err = newTable(fmt.Sprintf("%s-table-%d", id, j+1), df); err != nil {
					return fmt.Errorf("section %q, table %d: %w", title, j+1, err)
				}
				return nil
			})
		}
		for _, f := range own.Figures {
			out.Figures = append(out.Figures, s.figure(fullWidth, func() *plotting.Figure { return cmp.Or(f, new(plotting.Figure)) }))
		}
		sections = append(sections, out)
	}
	return sections
}
