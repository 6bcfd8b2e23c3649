package report

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/vg"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting"
)

// page is what the templates show.
type page struct {
	Nouns               nmf.Nouns
	Title, Kicker, Lede string
	Highlights          []highlight
	Warnings            []string
	Topics              []*topic
	Explorer            explorer
	Own, Before, After  []*section // the user's; those before and after the diagnostics
	Diagnostics         diagnostics
	Methods             methods
	Moving              bool // whether the findings show how terms changed
	Dated, Resampled    bool // whether topics have a trend, and a stability
}

// study is a model with the statistics that several parts of its page need.
type study struct {
	*nmf.Model
	nmf.Nouns
	opts       Options
	labels     dataset.Labels
	names      []string
	shares     []float64
	quality    *nmf.Quality
	similarity *mat.Dense
	terms      [][][]nmf.Term // by stop of the relevance slider, topic and rank
	documents  [][]nmf.Document
	outliers   []nmf.Outlier
	periods    *nmf.Breakdown // nil unless there are at least two
	groups     []*nmf.Breakdown
	drift      *nmf.Drift // nil unless the topics change over time
	ranks      *nmf.RankComparison

	// jobs fill in the slow parts of the page, all at once, after its outline is known.
	jobs []func() error
}

func newPage(m *nmf.Model, opts Options) (*page, error) {
	s := &study{Model: m, Nouns: m.Nouns(), opts: opts, labels: m.Labels(), names: m.TopicNames(), shares: m.SharesData()}
	s.ranks = cmp.Or(opts.Ranks, m.RankComparison())
	if err := s.measure(); err != nil {
		return nil, err
	}
	p := &page{
		Nouns: s.Nouns, Title: cmp.Or(opts.Title, s.title()), Kicker: s.kicker(), Lede: cmp.Or(opts.Summary, s.lede()+s.sampleWords()),
		Warnings: m.Warnings(),
		Moving:   s.drift != nil && !s.isNetwork(),
		Dated:    s.hasTrends(), Resampled: m.Stability() != nil,
	}
	s.later(func() error { return s.fillExplorer(&p.Explorer) })
	var err error
	if p.Methods, err = s.methods(); err != nil {
		return nil, err
	}
	p.Highlights, p.Topics, p.Diagnostics = s.highlights(), s.topics(), s.diagnostics()
	p.Explorer.Map = s.topicMap()
	p.Own, p.Before, p.After = s.ownSections(), s.resultSections(), s.evidenceSections()
	return p, s.run()
}

func (s *study) measure() error {
	always := func(job func()) { s.later(func() error { job(); return nil }) }
	always(func() { s.terms = s.ScoredTermsData(shownTerms, relevanceStops()...) })
	always(func() { s.quality = s.QualityData() })
	always(func() { s.outliers = s.Outliers(quotedDocuments) })
	always(func() { s.similarity = s.TopicSimilarity() })
	always(func() { s.documents = s.rankDocuments() })
	always(func() { templates() })
	if s.labels.Times != nil {
		s.later(func() error {
			periods, err := s.SharesByPeriodData()
			if err == nil && len(periods.Names) > 1 {
				s.periods = periods
			}
			return err
		})
	}
	if s.Kind() == nmf.Temporal {
		s.later(s.measureDrift)
	}
	s.groups = make([]*nmf.Breakdown, len(s.opts.By))
	for i, column := range s.opts.By {
		s.later(func() (err error) { s.groups[i], err = s.SharesByGroupData(column); return err })
	}
	return s.run()
}

func (s *study) later(job func() error) { s.jobs = append(s.jobs, job) }

func (s *study) run() error {
	errs := make([]error, len(s.jobs))
	parallel.For(s.Settings().Threads, len(s.jobs), func(_, i int) { errs[i] = s.jobs[i]() })
	s.jobs = nil
	return cmp.Or(errs...)
}

// The widths that figures are laid out for. A second layout for phones keeps their labels legible.
const (
	fullWidth  vg.Length = 700
	panelWidth vg.Length = 520
	halfWidth  vg.Length = 350
	phoneWidth vg.Length = 260
)

type figure struct {
	Name, Title, Note string
	Class, View       string
	Chart             template.HTML
}

// figure returns a figure that is filled in when the jobs run.
func (s *study) figure(width vg.Length, draw func() *plotting.Figure) *figure {
	out := new(figure)
	s.later(func() (err error) {
		f := draw()
		out.Name, out.Title, out.Note = f.Name, f.Title, f.Note
		if out.Chart, err = f.HTML(slices.Compact([]vg.Length{width, phoneWidth})...); err != nil {
			return fmt.Errorf("figure %q: %w", cmp.Or(f.Title, f.Name), err)
		}
		return nil
	})
	return out
}

// of is figure for the many that need only the model.
func (s *study) of(width vg.Length, draw func(*nmf.Model) *plotting.Figure) *figure {
	return s.figure(width, func() *plotting.Figure { return draw(s.Model) })
}

// isTransformed reports whether the rows were weighed on topics that were fitted to other data.
func (s *study) isTransformed() bool { return s.Coverage() != nil }

// hasTrends reports whether shares can change over time. That of a lone topic cannot.
func (s *study) hasTrends() bool { return s.periods != nil && s.Rank() > 1 }

func (s *study) isNetwork() bool { return s.labels.Kind == dataset.Network }

// totals counts the rows and non-zero cells of the data, of which a streamed fit holds only a sample.
func (s *study) totals() nmf.Streamed {
	if all := s.Streamed(); all != nil {
		return *all
	}
	return nmf.Streamed{Rows: len(s.labels.IDs), NonZeros: s.NonZeros()}
}

// sampleWords is a sentence, after a space, if the model holds only a sample of its rows.
func (s *study) sampleWords() string {
	if kept := len(s.labels.IDs); kept < s.totals().Rows {
		return fmt.Sprintf(" Breakdowns, scores and examples come from a random sample of %s.", spell.Count(kept, s.Row, s.Rows))
	}
	return ""
}

// size words the dimensions of the data.
func (s *study) size() string {
	rows, columns := s.totals().Rows, len(s.labels.Terms)
	if s.isNetwork() {
		return "a network of " + spell.Count(columns, s.Column, s.Columns)
	}
	return spell.Count(rows, s.Row, s.Rows) + " and " + spell.Count(columns, s.Column, s.Columns)
}
