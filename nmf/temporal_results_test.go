package nmf

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
)

// periodResults spells all that a temporal model tells of its periods.
func periodResults(m *Model) string {
	tables := []dataframe.DataFrame{
		succeed(m.TopTermsByPeriod(2)), succeed(m.TermTrajectories(1)), succeed(m.ChangingTerms(2)), succeed(m.Drift()),
	}
	if m.labels.Kind == dataset.Network {
		tables = append(tables, succeed(m.Communities()))
	}
	var texts []string
	for _, table := range tables {
		texts = append(texts, textOf(succeed(table, table.Error())))
	}
	return strings.Join(texts, "\n")
}

// transport has no rows in 2002. Its second topic is all but absent from 2001, where its terms are junk.
func transport() *Model {
	labels := dataset.Labels{Terms: []string{"horse", "car", "bread"}}
	for _, year := range []int{2000, 2001, 2003} {
		labels.Times = append(labels.Times, newYear(year))
	}
	m := givenModel(mat.NewDense(3, 2, []float64{3, 1, 1, 1e-4, 1, 1}), mat.NewDense(2, 3, []float64{0.8, 0.6, 0, 0, 0, 1}), labels)
	m.settings.Kind, m.timeline = Temporal, succeed(m.labels.Timeline(dataset.Year))
	for _, h := range [][]float64{{1, 0, 0, 0, 0, 1}, {0.8, 0.6, 0, 1, 0, 0}, {0.6, 0.8, 0, 0, 1, 0}, {0, 1, 0, 0, 0, 1}} {
		m.periodH = append(m.periodH, mat.NewDense(2, 3, h))
	}
	return succeed(m.WithNames("Travel", "Food"))
}

func TestTemporalTables(t *testing.T) {
	m := transport()
	for _, c := range []struct {
		table dataframe.DataFrame
		want  string
	}{
		{succeed(m.TopTermsByPeriod(2)), `topic|name|period|share|terms
1|Travel|2000|0.75|horse
1|Travel|2001|0.999900|horse, car
1|Travel|2003|0.50|car
2|Food|2000|0.25|bread
2|Food|2003|0.50|bread`},
		{succeed(m.TermTrajectories(1, "Car")), `topic|name|period|term|weight
1|Travel|2000|Car|0.00
1|Travel|2001|Car|0.60
1|Travel|2002|Car|NaN
1|Travel|2003|Car|1.00`},
		{succeed(m.ChangingTerms(5)), `topic|name|direction|term|early|late|change
1|Travel|rising|car|0.00|1.00|1.00
1|Travel|falling|horse|1.00|0.00|-1.00`},
		{succeed(m.Drift()), `period|count|mean|topic_1|topic_2
2000|1|NaN|NaN|NaN
2001|1|0.20|0.20|NaN
2002|0|NaN|NaN|NaN
2003|1|0.066667|0.10|0.00`},
	} {
		if got := textOf(c.table); got != c.want {
			t.Errorf("got\n%s\nwant\n%s", got, c.want)
		}
	}
	if peak := succeed(m.DriftData()).Peak; peak != 1 {
		t.Errorf("the peak is %d", peak)
	}
	if terms := succeed(m.TopTermsByPeriodData(1, 1))[1]; len(terms) != 1 || terms[0].Weight != 0.8 || math.Abs(terms[0].Probability-0.8/1.4) > 1e-15 {
		t.Errorf("got %+v", terms)
	}
}

func TestTemporalResultsRefuse(t *testing.T) {
	m := transport()
	for words, calls := range map[string][]func() (dataframe.DataFrame, error){
		"do not change over time": {pets().Drift, pets().Communities, func() (dataframe.DataFrame, error) { return pets().ChangingTerms(1) }},
		"no topic 0":              {func() (dataframe.DataFrame, error) { return m.TopTermsByPeriod(3, 1, 0) }},
		"no topic 3":              {func() (dataframe.DataFrame, error) { return m.TermTrajectories(3) }},
		`"boat" is not among`:     {func() (dataframe.DataFrame, error) { return m.TermTrajectories(1, "boat") }},
		"not a network":           {m.Communities},
	} {
		for _, call := range calls {
			_, err := call()
			wantFailure(t, err, words)
		}
	}
}

func TestCommunitiesFollowTheNodes(t *testing.T) {
	// Three groups of ten. Node 0 moves in year 3, node 1 is away in year 2, node 2 never sends and node 3 never receives.
	const nodes, years = 30, 6
	group := func(node, year int) int {
		switch {
		case node == 0 && year >= 3:
			return 2
		case node == 1 && year == 2:
			return -1
		}
		return node / 10
	}
	rng := rand.New(rand.NewPCG(5, 6))
	records := [][]string{{"time", "source", "target"}}
	for year := range years {
		for a := range nodes {
			for b := range nodes {
				from, to, draw := group(a, year), group(b, year), rng.Float64()
				if a != b && a != 2 && b != 3 && min(from, to) >= 0 && (from == to && draw < 0.7 || draw < 0.02) {
					records = append(records, []string{fmt.Sprint(2000 + year), fmt.Sprint("n", a), fmt.Sprint("n", b)})
				}
			}
		}
	}
	for _, undirected := range []bool{false, true} {
		x := succeed(dataset.FromEdges(dataframe.LoadRecords(records), dataset.EdgeOptions{Undirected: undirected}))
		fitted := succeed(Fit(t.Context(), x, Options{Kind: Temporal, Rank: 3}))
		loaded := succeed(readBytes(bytesOf(fitted)))
		if periodResults(loaded) != periodResults(fitted) {
			t.Error("the loaded model has other results")
		}
		b := succeed(loaded.CommunitiesData())
		place := func(node int) int { return slices.Index(b.Nodes, fmt.Sprint("n", node)) }
		for node := range nodes {
			for year := range years {
				want := 0
				if g := group(node, year); g >= 0 {
					want = b.Overall[place(10*g+9)]
				}
				if got, strength := b.Community[place(node)][year], b.Strength[place(node)][year]; got != want || (strength > 0.5) != (want > 0) || strength > 1 {
					t.Errorf("undirected %v: node %d in year %d is in community %d with strength %.2f, want %d", undirected, node, year, got, strength, want)
				}
			}
		}
		table := succeed(loaded.Communities())
		if distinct := slices.Compact(slices.Sorted(slices.Values(b.Overall))); len(distinct) != 3 || table.Nrow() != nodes*years-1 ||
			strings.Join(table.Names(), " ") != "node period community name strength" {
			t.Errorf("got the communities %v and the table %v", distinct, table)
		}

		members := membersOf(bytesOf(fitted))
		members[receiversFile] = []byte("[[30]]")
		_, err := readBytes(repack(members, true))
		wantFailure(t, err, "periods do not suit")
	}
}
