package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/dataset/internal/cell"
	"github.com/nmfkit/nmfkit/dataset/internal/intern"
	"github.com/nmfkit/nmfkit/dataset/internal/table"
	"github.com/nmfkit/nmfkit/internal/parallel"
)

// An edgeRun holds the edges of one part, until the nodes are sorted and the periods chosen.
type edgeRun struct {
	assemble.Entries          // Row is the source and Col the target
	times            []string // distinct, as written
	when             []int32  // of each edge: its place in times, and later its period. Empty without times.
}

// readEdges gives each node a column, and a row in each period in which it has edges that start from it.
func (p *plan) readEdges() error {
	var nodes intern.Numbers
	var runs []edgeRun
	edges := 0
	err := p.eachRow(func(t *part, row table.Row) error {
		source, sourceErr := t.nodeOf(row, p.source)
		target, targetErr := t.nodeOf(row, p.target)
		weight, err := t.valueOf(row, p.value)
		if p.mutual != nil && !p.opts.Undirected && !saysUndirected(row.Cells[p.mutual.index]) {
			return p.table.CellError(row.Line, p.mutual.index, errors.New("the edges above are undirected and this one is not: add --undirected, or --ignore the column to read all as directed"))
		}
		if sourceErr != nil || targetErr != nil || err != nil {
			return cmp.Or(sourceErr, targetErr, err)
		}
		t.entries.Add(nodes.Name(source), nodes.Name(target), weight)
		if p.time != nil {
			t.keys = append(t.keys, t.timeKey)
		}
		return nil
	}, func(t *part) error {
		e := &t.entries
		runs = append(runs, edgeRun{assemble.Entries{Row: slices.Clone(e.Row), Col: slices.Clone(e.Col), Value: slices.Clone(e.Value)}, slices.Clone(t.times.names), slices.Clone(t.keys)})
		edges += len(e.Row)
		return assemble.CheckFits(0, 0, 3*edges)
	})
	if err != nil {
		return err
	}
	var ranks []int32
	p.labels.Kind = Network
	p.labels.Terms, ranks = sortNames(nodes.Names(), withoutNumber)
	if err := checkGrouping(p.labels.Terms); err != nil {
		return err
	}
	p.warnOfLookalikes("nodes")
	parallel.For(0, len(runs), func(_, r int) {
		run := &runs[r]
		for e, source := range run.Row {
			run.Row[e], run.Col[e] = ranks[source], ranks[run.Col[e]]
		}
	})
	p.chooseDirection(func() bool { return isOneSided(runs, edges, len(ranks)) })
	starts, err := p.edgePeriods(runs, edges)
	if err != nil {
		return err
	}
	return p.addEdges(runs, edges, starts)
}

func saysUndirected(s string) bool { return strings.EqualFold(strings.TrimSpace(s), "undirected") }

// chooseDirection follows the option, the model or the file's own word. The order of
// the pairs does not decide, since citations and other acyclic networks are one-sided too.
func (p *plan) chooseDirection(isOneSided func() bool) {
	switch o := &p.opts; {
	case o.Undirected || o.Recipe != nil && o.Recipe.Undirected:
		p.recipe.Undirected = true
	case p.mutual != nil && o.Recipe == nil:
		p.recipe.Undirected = true
		p.note("edges are undirected, as column %s says (--ignore)", p.mutual.name())
	default:
		p.note("edges are directed (--undirected)")
		if o.Recipe == nil && isOneSided() {
			p.warn("each pair is listed in one direction only, in the order of the nodes' names, as mutual ties usually are: " +
				"add --undirected unless the edges really point one way, or each node lacks the ties that name it second")
		}
	}
}

// nodeOf returns the name of a node. Where nodes are numbered, NA is a gap,
// and 1e+05 from R and 100000.0 from pandas are both the node 100000.
func (t *part) nodeOf(row table.Row, c *column) (string, error) {
	name, err := t.requiredName(row, c)
	if err != nil || c.others > 0 || c.numbers <= c.missing {
		return name, err
	}
	if _, whole := cell.Whole(name); whole || grouped.MatchString(name) {
		return name, nil
	}
	if cell.IsAbsent(name) {
		return "", t.table.CellError(row.Line, c.index, errors.New("the node is missing: fill it in, or remove the row"))
	}
	if v, err := (&cell.Numbers{Mark: '.'}).Parse(name); err == nil && v == math.Floor(v) && math.Abs(v) < 1e15 {
		return strconv.FormatFloat(v, 'f', -1, 64), nil
	}
	return name, nil
}

// grouped matches a number that may have thousands separators.
var grouped = regexp.MustCompile(`^[1-9]\d{0,2}([.,' ]\d{3})+$`)

// checkGrouping refuses a network in which one node may be spelt in two ways, as 20.434 and 20434, or as 20.000 and 20.
func checkGrouping(nodes []string) error {
	twins := map[string]string{}
	for _, name := range nodes {
		if grouped.MatchString(name) {
			groups := strings.FieldsFunc(name, func(r rune) bool { return r < '0' })
			if twins[strings.Join(groups, "")] = name; len(groups) == 2 && groups[1] == "000" {
				twins[groups[0]] = name
			}
		}
	}
	for _, name := range nodes {
		if twin, found := twins[name]; found {
			return fmt.Errorf("the nodes %q and %q may be one number in two formats: save the nodes without thousands separators or decimals, or rename one", twin, name)
		}
	}
	return nil
}

// isOneSided reports whether a sizeable network lists each pair with the lesser node always first or always last, as undirected ones often do.
func isOneSided(runs []edgeRun, edges, nodes int) bool {
	const sizeable = 20
	isTarget := make([]bool, nodes)
	var rises, falls bool
	for _, run := range runs {
		for e, target := range run.Col {
			rises, falls = rises || run.Row[e] < target, falls || run.Row[e] > target
			if isTarget[target] = true; rises && falls {
				return false
			}
		}
	}
	// In a two-mode network no source is a target.
	return edges >= sizeable && slices.ContainsFunc(runs, func(run edgeRun) bool {
		return slices.ContainsFunc(run.Row, func(source int32) bool { return isTarget[source] })
	})
}

// edgePeriods puts each edge in its period, and returns the starts of the periods, or nil without times.
func (p *plan) edgePeriods(runs []edgeRun, edges int) ([]time.Time, error) {
	if p.time == nil {
		return nil, nil
	}
	// Each run has a stretch of the parsed times, and of all edges.
	firstTime, firstEdge := make([]int, len(runs)+1), make([]int, len(runs)+1)
	for r, run := range runs {
		firstTime[r+1], firstEdge[r+1] = firstTime[r]+len(run.times), firstEdge[r]+len(run.Row)
	}
	parsed := Labels{Times: make([]time.Time, firstTime[len(runs)]), NumericTimes: p.labels.NumericTimes}
	parallel.For(0, len(runs), func(_, r int) {
		parser := *p.rows.times
		for i, text := range runs[r].times {
			parsed.Times[firstTime[r]+i] = parser.Parse(text)
		}
		runs[r].times = nil
	})
	timeline, err := parsed.timeline(p.opts.Period, edges, func(e int) time.Time {
		r := sort.SearchInts(firstEdge, e+1) - 1
		return parsed.Times[firstTime[r]+int(runs[r].when[e-firstEdge[r]])]
	})
	if err != nil {
		return nil, err
	}
	parallel.For(0, len(runs), func(_, r int) {
		for e, i := range runs[r].when {
			runs[r].when[e] = int32(timeline.Index[firstTime[r]+int(i)])
		}
	})
	p.labels.Period = timeline.Period
	p.note("edges are added up by period: %v (--period)", timeline.Period)
	return timeline.Starts, nil
}
