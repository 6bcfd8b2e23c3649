package nmf

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
)

func labelledPets(change func(*dataset.Labels)) *Model {
	m := pets()
	labels := m.labels
	change(&labels)
	return givenModel(m.w, m.h, labels)
}

func TestSharesByMonthKeepTheGap(t *testing.T) {
	m := labelledPets(func(l *dataset.Labels) {
		for _, day := range []string{"2021-01-31", "2021-02-01", "2021-02-02", "2021-04-30"} {
			l.Times = append(l.Times, succeed(time.Parse(time.DateOnly, day)))
		}
	})
	b := succeed(succeed(m.WithPeriod(dataset.Month)).SharesByPeriodData())
	if got, want := fmt.Sprint(b.Names, b.Counts, b.Share[0]), "[2021-01 2021-02 2021-03 2021-04] [1 2 0 1] [1 0.75 NaN 0]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if years := succeed(succeed(m.WithPeriod(dataset.Year)).SharesByPeriod()); years.Nrow() != 3 || years.Col("share").Float()[0] != 0.7 {
		t.Errorf("by year:\n%s", textOf(years))
	}
	_, err := pets().SharesByPeriod()
	wantFailure(t, err, "no times")
}

func TestSharesByGroup(t *testing.T) {
	m := labelledPets(func(l *dataset.Labels) {
		l.Metadata = []dataset.Column{{Name: "Party", Values: []string{"a_b", "a_b ", "", "NA"}}, {Name: "name", Values: []string{"10", "9", "b", "A"}}}
	})
	b := succeed(m.SharesByGroupData("party"))
	if got, want := fmt.Sprint(b.By, b.Names, b.Counts, b.Share[0], b.Low[0], b.High[0]), "Party[(blank) a_b NA] [1 2 1] [NaN 0.875 0] [NaN 0.75 NaN] [NaN 1 NaN]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if named := succeed(succeed(m.WithNames("Cats")).SharesByGroupData("Party")); named.Topics[0] != "Cats" || b.Topics[0] == "Cats" {
		t.Errorf("topics %q before naming, and %q after", b.Topics, named.Topics)
	}
	table := succeed(m.SharesByGroup("name"))
	if got, want := fmt.Sprint(table.Names(), slices.Compact(table.Col("group").Records())), "[group rows topic name share low high] [9 10 A b]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantFailure(t, CheckGroups(m.labels, "author"), `the metadata columns are "Party", "name"`)
}

// withCourse returns 24 years of rows in which the first topic's expected share follows course, from 0 to 1.
func withCourse(course func(at float64) float64, rowsPerYear int, seed uint64) *Model {
	random := rand.New(rand.NewPCG(seed, 2))
	w := mat.NewDense(24*rowsPerYear, 2, nil)
	var labels dataset.Labels
	for i := range 24 * rowsPerYear {
		year, topic := i/rowsPerYear, 1
		if random.Float64() < course(float64(year)/23) {
			topic = 0
		}
		w.Set(i, topic, 0.5+random.Float64())
		labels.Times = append(labels.Times, time.Date(2000+year, 1, 1, 0, 0, 0, 0, time.UTC))
	}
	return succeed(givenModel(w, mat.NewDense(2, 2, []float64{1, 0, 0, 1}), labels).WithPeriod(dataset.Year))
}

func TestTrends(t *testing.T) {
	for want, course := range map[Shape]func(float64) float64{
		Rising:  func(at float64) float64 { return 0.05 + 0.4*at },
		Falling: func(at float64) float64 { return 0.45 - 0.4*at },
		Peaked:  func(at float64) float64 { return 0.05 + 0.5*math.Exp(-200*(at-0.7)*(at-0.7)) },
		Dipped:  func(at float64) float64 { return 0.1 + math.Abs(at-0.5) },
	} {
		got := succeed(withCourse(course, 100, 1).SharesByPeriodData()).Trends[0]
		if got.Shape != want || want == Peaked && (got.Peak < 15 || got.Peak > 17) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	alarms := 0
	for seed := range uint64(100) {
		if succeed(withCourse(func(float64) float64 { return 0.15 }, 10, seed).SharesByPeriodData()).Trends[0].Shape != Steady {
			alarms++
		}
	}
	if alarms > 5 {
		t.Errorf("%d of 100 constant shares have a trend", alarms)
	}
	if got := succeed(withCourse(math.Round, 1, 1).SharesByPeriodData()).Trends[0].Shape; got != Rising {
		t.Errorf("with one row per period: got %v, want rising", got)
	}
}
