package report

import (
	"cmp"
	"encoding/json"
	"html/template"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/internal/top"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting"
)

const (
	shownTerms    = 15
	lastStop      = 10   // of the relevance slider, at lambda = 1
	searchedTerms = 5000 // the heaviest, besides those that the topics list
	related       = 0.1  // the least cosine worth a mention
)

type explorer struct {
	Map      *figure
	Data     template.JS // for explorer.js
	Searched string      // how many terms search knows, or empty if it knows all
}

// topic is a row of the findings and a panel of the explorer.
type topic struct {
	mention
	MoreTerms              string
	Share, Meter           float64 // Meter is in per cent of the largest share
	Coherence, Exclusivity float64
	Stability              float64
	Grade                  int
	Trend                  *trend
	Terms                  []term
	Documents              []document
	Figures                []*figure
	Rising, Falling        []nmf.TermTrend
	Related                []relative
}

type term struct {
	Name    string  `json:"term"`
	Weight  string  `json:"weight"`  // p(term|topic)
	Overall float64 `json:"overall"` // p(term)
	Own     float64 `json:"own"`     // p(topic|term)
	// The lengths of the two bars, in per cent of what holds them.
	Bar, OwnBar float64 `json:"-"`
}

type relative struct {
	mention
	Similarity float64
}

func relevanceStops() []nmf.TermOrder {
	stops := make([]nmf.TermOrder, lastStop+1)
	for i := range stops {
		stops[i] = nmf.ByRelevance(float64(i) / lastStop)
	}
	stops[lastStop] = nmf.ByWeight() // the same order, to the last tie, as everywhere else
	return stops
}

func (s *study) topics() []*topic {
	topics := make([]*topic, s.Rank())
	for t := range topics {
		out := &topic{mention: s.mention(t), Share: s.shares[t], Exclusivity: s.quality.Exclusivity[t]}
		out.Meter = rounded(100 * s.shares[t] / max(slices.Max(s.shares), 1e-300))
		out.Coherence, out.Grade = s.quality.NPMI[t], grade(s.quality.NPMI[t])
		if s.hasTrends() {
			out.Figures = append(out.Figures, s.figure(panelWidth, func() *plotting.Figure { return plotting.Trajectory(s.Model, t+1) }))
		}
		if s.Stability() != nil {
			out.Stability = s.Stability().Topics[t]
		}
		s.addChange(out)
		s.later(func() error {
			out.MoreTerms, out.Trend, out.Terms, out.Related = s.moreTerms(t), s.trend(t), s.termBars(t), s.relatives(t)
			out.Documents = s.topDocuments(t)
			return nil
		})
		topics[t] = out
	}
	return topics
}

// moreTerms lists the top terms that a topic's name does not give away.
func (s *study) moreTerms(t int) string {
	const most = 10
	var names []string
	for _, term := range s.terms[lastStop][t] {
		names = append(names, term.Name)
	}
	all := strings.Join(names[:min(len(names), most)], ", ") + ", "
	return strings.TrimSuffix(strings.TrimPrefix(all, s.names[t]+", "), ", ")
}

func (s *study) term(t int, of nmf.Term) term {
	own := min(1, of.Probability*s.shares[t]/of.Overall)
	return term{Name: of.Name, Weight: spell.Percent(of.Probability), Overall: rounded(of.Overall), Own: rounded(own)}
}

func (s *study) termBars(t int) []term {
	var (
		terms   []term
		longest float64
	)
	for _, of := range s.terms[lastStop][t] {
		terms, longest = append(terms, s.term(t, of)), max(longest, of.Overall)
	}
	for i, term := range terms {
		terms[i].Bar, terms[i].OwnBar = math.Round(100*term.Overall/longest), math.Round(100*term.Own)
	}
	return terms
}

// rounded keeps three significant digits, which is all that the page can show.
func rounded(v float64) float64 {
	if !(v > 1e-20) {
		return 0
	}
	scale := math.Pow10(2 - int(math.Floor(math.Log10(v))))
	return math.Round(v*scale) / scale
}

func (s *study) relatives(t int) []relative {
	const most = 3
	cosines := mat.Row(nil, t, s.similarity)
	cosines[t] = 0
	var relatives []relative
	for _, other := range top.Indices(cosines, most) {
		if cosines[other] >= related {
			relatives = append(relatives, relative{s.mention(other), cosines[other]})
		}
	}
	return relatives
}

func (s *study) topicMap() *figure {
	if s.Rank() < 3 {
		return nil
	}
	f := s.figure(phoneWidth, func() *plotting.Figure {
		f := plotting.TopicMap(s.Model)
		f.HideLegend = true
		return f
	})
	f.Class = "map"
	return f
}

// fillExplorer gathers what the slider and the search box need.
func (s *study) fillExplorer(e *explorer) error {
	type ranked struct {
		Terms  []term  `json:"terms"`
		Orders [][]int `json:"orders"` // for each stop of the slider, positions in Terms
	}
	overall := s.TermShares()
	searched := top.Indices(overall, searchedTerms)
	topics := make([]ranked, s.Rank())
	for t := range topics {
		r := ranked{Terms: []term{}}
		var columns []int
		for _, stop := range s.terms {
			order := []int{}
			for _, of := range stop[t] {
				if !slices.Contains(columns, of.Column) {
					columns, r.Terms = append(columns, of.Column), append(r.Terms, s.term(t, of))
				}
				order = append(order, slices.Index(columns, of.Column))
			}
			r.Orders = append(r.Orders, order)
		}
		topics[t], searched = r, append(searched, columns...)
	}
	slices.SortFunc(searched, func(a, b int) int { return cmp.Or(cmp.Compare(overall[b], overall[a]), cmp.Compare(a, b)) })
	if searched = slices.Compact(searched); len(searched) < len(overall) {
		e.Searched = spell.Int(len(searched))
	}
	data, err := json.Marshal(struct {
		Noun   string   `json:"noun"`
		Topics []ranked `json:"topics"`
		Index  [][]any  `json:"index"`
	}{s.Topic, topics, s.searchIndex(searched, overall)})
	e.Data = template.JS(data)
	return err
}

// searchIndex lists each term, then the numbers of the topics that hold most of it, each with its percentage.
func (s *study) searchIndex(columns []int, overall []float64) [][]any {
	const mostHomes, leastShare = 3, 0.1
	probabilities := s.TermProbabilities()
	index, homes := make([][]any, len(columns)), make([]float64, s.Rank())
	for i, j := range columns {
		for t := range homes {
			homes[t] = probabilities.At(t, j) * s.shares[t] / overall[j]
		}
		index[i] = append(make([]any, 0, 1+2*mostHomes), s.labels.Terms[j])
		for place, t := range top.Indices(homes, mostHomes) {
			if place == 0 || homes[t] >= leastShare {
				index[i] = append(index[i], t+1, int(math.Round(100*homes[t])))
			}
		}
	}
	return index
}
