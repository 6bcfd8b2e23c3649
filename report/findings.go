package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/nmf"
)

// A mention is a link to a topic, with its badge.
type mention struct {
	Number int
	Name   string
}

// mention takes a topic's index, from 0.
func (s *study) mention(t int) mention { return mention{t + 1, s.names[t]} }

type highlight struct {
	Label  string
	Topic  mention
	Lead   string // in place of a topic
	Detail string
}

func (s *study) title() string {
	where := s.labels.Source.Name
	if where == "" && s.isNetwork() {
		where = s.size()
	} else if where == "" {
		where = spell.Count(s.totals().Rows, s.Row, s.Rows)
	}
	return spell.Count(s.Rank(), s.Topic, s.Topics) + " in " + strings.TrimSuffix(where, ".gz")
}

func (s *study) kicker() string {
	return spell.Capital(s.Kind().String()) + " non-negative matrix factorization"
}

func (s *study) lede() string {
	lede := "An analysis of " + s.size()
	if s.periods != nil {
		lede += ", " + s.periodWords()
	}
	switch {
	case s.isNetwork():
		return lede + ". A community is a group of nodes with ties in common, and a node can belong to several."
	case s.Kind() == nmf.Logistic:
		return lede + fmt.Sprintf(". A topic is a set of %s that tend to be present together, and each %s is a mix of topics.", s.Columns, s.Row)
	case s.Kind() == nmf.Temporal && s.periods != nil:
		return lede + fmt.Sprintf(". Each %s is a mix of topics, and each topic a weighted list of %s that may change from one period to the next.", s.Row, s.Columns)
	}
	return lede + fmt.Sprintf(". Each %s is a mix of topics, and each topic a weighted list of %s.", s.Row, s.Columns)
}

// periodWords says how time is cut, as in "by decade from the 1790s to the 2020s".
func (s *study) periodWords() string {
	period, names := s.periods.Timeline.Period, s.periods.Names
	cut, the := "in "+spell.Count(len(names), "period", "periods"), ""
	if name := period.String(); period != dataset.Distinct && !strings.ContainsAny(name, "0123456789") {
		cut = "by " + name
	}
	if period == dataset.Decade {
		the = "the "
	}
	return fmt.Sprintf("%s from %s to %s", cut, the+names[0], the+names[len(names)-1])
}

// highlights picks what a reader in a hurry should take away.
func (s *study) highlights() []highlight {
	const most = 4
	var list []highlight
	if s.hasTrends() {
		list = slices.Concat(s.mostMarked(nmf.Rising, "On the rise"), s.mostMarked(nmf.Falling, "In decline"), s.sharpestChange())
	}
	if s.Rank() >= most { // among fewer, the table shows as much at a glance
		list = append(list, s.superlatives()...)
	}
	if len(list) == 1 {
		return nil
	}
	return list[:min(len(list), most)]
}

func (s *study) superlatives() (list []highlight) {
	if npmi := s.quality.NPMI; slices.Max(npmi) > max(0, slices.Min(npmi)) {
		best := slices.Index(npmi, slices.Max(npmi))
		detail := fmt.Sprintf("Its top %s occur together most reliably (%s).", s.Columns, spell.Fixed(npmi[best], 2))
		list = append(list, highlight{Label: "Most coherent", Topic: s.mention(best), Detail: detail})
	}
	if a, b := s.closestPair(); s.similarity.At(a, b) >= related {
		detail := fmt.Sprintf("Resembles %s %d: %s (%s).", s.Topic, b+1, s.names[b], spell.Fixed(s.similarity.At(a, b), 2))
		list = append(list, highlight{Label: "Closest pair", Topic: s.mention(a), Detail: detail})
	}
	largest := slices.Index(s.shares, slices.Max(s.shares))
	detail := fmt.Sprintf("It holds %s of all the weight.", spell.Percent(s.shares[largest]))
	return append(list, highlight{Label: "Largest", Topic: s.mention(largest), Detail: detail})
}

// mostMarked highlights, of the topics whose trend has a shape, the one with the highest peak.
func (s *study) mostMarked(shape nmf.Shape, label string) []highlight {
	var (
		found   []highlight
		highest float64
	)
	for t, trend := range s.periods.Trends {
		if peak := s.periods.Share[t][trend.Peak]; trend.Shape == shape && s.peakSuits(trend) && peak > highest {
			detail := fmt.Sprintf("%s at its peak (%s), against %s overall.", spell.Percent(peak), s.periods.Names[trend.Peak], spell.Percent(s.shares[t]))
			found, highest = []highlight{{Label: label, Topic: s.mention(t), Detail: detail}}, peak
		}
	}
	return found
}

// peakSuits reports whether a trend's peak can be named beside its shape. A steady topic's would be
// chance, and a rising topic must peak in the later half and a falling one in the earlier.
func (s *study) peakSuits(trend nmf.Trend) bool {
	late := 2*trend.Peak >= len(s.periods.Names)
	return trend.Shape != nmf.Steady && (trend.Shape != nmf.Rising || late) && (trend.Shape != nmf.Falling || !late)
}

// closestPair needs at least two topics.
func (s *study) closestPair() (a, b int) {
	b = 1
	for i := range s.Rank() {
		for j := i + 1; j < s.Rank(); j++ {
			if s.similarity.At(i, j) > s.similarity.At(a, b) {
				a, b = i, j
			}
		}
	}
	return a, b
}

// trend is a topic's course over time, in a word and as a line in a box of 1000 by 100.
type trend struct {
	Shape, Peak string
	PeakIndex   int
	Line, Area  string
}

var shapeWords = map[nmf.Shape]string{
	nmf.Steady: "Steady", nmf.Rising: "Rising", nmf.Falling: "Falling", nmf.Peaked: "Rose, then fell", nmf.Dipped: "Fell, then rose",
}

func (s *study) trend(t int) *trend {
	if !s.hasTrends() {
		return nil
	}
	course := s.periods.Trends[t]
	out := &trend{Shape: shapeWords[course.Shape], Peak: s.periods.Names[course.Peak], PeakIndex: course.Peak}
	if !s.peakSuits(course) {
		out.Peak = ""
	}
	out.Line, out.Area = sparkline(s.periods.Share[t], s.periods.Counts)
	return out
}

// sparkline returns the SVG paths of a share over time, from zero to its own peak, and of the area under it.
// Neighbouring periods are pooled to fit, and empty ones are gaps.
func sparkline(shares []float64, counts []int) (line, area string) {
	const mostPoints = 48
	n := min(len(shares), mostPoints)
	sums, rows := make([]float64, n), make([]float64, n)
	for period, share := range shares {
		if !math.IsNaN(share) {
			sums[period*n/len(shares)] += share * float64(counts[period])
			rows[period*n/len(shares)] += float64(counts[period])
		}
	}
	peak := 1e-12
	for i := range sums {
		peak = max(peak, sums[i]/max(rows[i], 1))
	}
	for i := 0; i < n; i++ {
		first, points := i, ""
		x := func(i int) string { return strconv.Itoa(1000 * i / (n - 1)) }
		for ; i < n && rows[i] > 0; i++ {
			points += fmt.Sprintf(" %s %.0f", x(i), 100-100*sums[i]/rows[i]/peak)
		}
		if points != "" {
			line += "M" + points + "h0" // which makes a dot of a lone point
			area += "M" + x(first) + " 100" + points + "V100Z"
		}
	}
	return line, area
}

// grade puts a coherence on the scale of three marks that the table explains.
func grade(npmi float64) int {
	at, _ := slices.BinarySearch([]float64{0.05, 0.15, 0.25}, npmi)
	return at
}
