package dataset

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

func day0(year, month, day int) time.Time {
	return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
}

func TestTimeline(t *testing.T) {
	late := time.Date(2020, 1, 31, 23, 30, 0, 0, time.FixedZone("", -5*3600))
	recent := Labels{Times: []time.Time{late, day0(2020, 2, 1), day0(2020, 4, 30)}}
	old := Labels{Times: []time.Time{day0(1799, 12, 29), day0(1799, 12, 30), day0(1800, 1, 6)}}
	for _, c := range []struct {
		labels       Labels
		period, want string
	}{
		{recent, "month", "[2020-01 2020-02 2020-03 2020-04] [1 1 0 1]"},
		{recent, "quarter", "[2020-Q1 2020-Q2] [2 1]"},
		{recent, "distinct", "[2020-01-31 23:30 2020-02-01 00:00 2020-04-30 00:00] [1 1 1]"},
		{recent.Rows([]int{0, 1}), "hour", "[2020-01-31 23:00 2020-02-01 00:00] [1 1]"},
		{recent.Rows([]int{1, 0}), "day", "[2020-01-31 2020-02-01] [1 1]"},
		{old, "week", "[1799-12-23 1799-12-30 1800-01-06] [1 1 1]"},
		{old, "year", "[1799 1800] [2 1]"},
		{old, "decade", "[1790s 1800s] [2 1]"},
		{old, "25y", "[1775-1799 1800-1824] [2 1]"},
	} {
		timeline := must(c.labels.Timeline(must(ParsePeriod(c.period))))
		if got := fmt.Sprint(timeline.Names, timeline.Counts); got != c.want {
			t.Errorf("by %s: %s", c.period, got)
		}
	}
	months := must(recent.Timeline(Month))
	if got := []int{months.Locate(day0(1900, 1, 1)), months.Locate(day0(2020, 3, 31)), months.Locate(day0(2100, 1, 1))}; !slices.Equal(got, []int{0, 2, 3}) {
		t.Errorf("located %v", got)
	}
	_, err := recent.Timeline(must(ParsePeriod("minute")))
	checkError(t, err, "limit", "--period")
	_, err = recent.Timeline(must(ParsePeriod("5")))
	checkError(t, err, "5y")
	_, err = Labels{Times: recent.Times, NumericTimes: true}.Timeline(Year)
	checkError(t, err, "plain numbers")
	_, err = Labels{}.Timeline(Year)
	checkError(t, err, "--time")
}

func TestChosenPeriod(t *testing.T) {
	start := day0(2009, 10, 1)
	for _, c := range []struct {
		want string
		rows int
		at   func(i int) time.Time
	}{
		{"decade", 1600, func(i int) time.Time { return day0(1790+i%231, 1, 1) }},
		{"year", 300, func(i int) time.Time { return day0(2000+i%20, 1, 1) }},
		{"quarter", 300, func(i int) time.Time { return day0(2000, 1+3*(i%12), 1) }},
		{"month", 1000, func(i int) time.Time { return start.AddDate(0, 0, i) }},
		{"day", 2000, func(i int) time.Time { return start.Add(time.Duration(i) * 17 * time.Minute) }},
		{"hour", 3000, func(i int) time.Time { return start.Add(time.Duration(8+i%10+24*(i/1500)) * time.Hour) }},
		{"year", 3, func(i int) time.Time { return day0(2001+i, 1, 1) }},
		{"decade", 40, func(i int) time.Time { return day0(2001+20*(i%2), 5, 5) }},
		// One stray date must not make a single period of all the others.
		{"year", 201, func(i int) time.Time { return day0(2011+i%8-i/200*111, 1, 1) }},
	} {
		var l Labels
		for i := range c.rows {
			l.Times = append(l.Times, c.at(i))
		}
		if got := must(l.Timeline(Period{})).Period.String(); got != c.want {
			t.Errorf("%v to %v: by %s, want %s", l.Times[0], l.Times[c.rows-1], got, c.want)
		}
	}
}

func TestParsePeriod(t *testing.T) {
	for text, want := range map[string]string{"": "auto", " Yearly": "year", "10y": "decade", "2 decades": "20 years", "3mo": "quarter", "6h": "6 hours", "5": "5"} {
		if p := must(ParsePeriod(text)); p.String() != want || must(ParsePeriod(want)) != p {
			t.Errorf("%q is %v, want %s", text, p, want)
		}
	}
	for _, text := range parts("0y", "-1", "5m", "2 distinct", "99999999999999999999y") {
		_, err := ParsePeriod(text)
		checkError(t, err, "not a period")
	}
}
