package dataset

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/dataset/internal/cell"
	"github.com/nmfkit/nmfkit/dataset/internal/table"
)

// An edgeList holds edges until the nodes are sorted and the periods chosen.
type edgeList struct {
	nodes   numbering
	entries assemble.Entries // Row is the source and Col the target
	times   numbering        // as written
	timeOf  []int32
}

// readEdges gives each node a column, and a row in each period in which it has edges that start from it.
func (p *plan) readEdges() error {
	var list edgeList
	err := p.eachRow(func(row table.Row) error {
		source, sourceErr := p.nodeOf(row, p.source)
		target, targetErr := p.nodeOf(row, p.target)
		weight, err := p.valueOf(row, p.value)
		if p.mutual != nil && !p.opts.Undirected && !saysUndirected(row.Cells[p.mutual.index]) {
			return p.table.CellError(row.Line, p.mutual.index, errors.New("the edges above are undirected and this one is not: add --undirected, or --ignore the column to read all as directed"))
		}
		list.entries.Add(list.nodes.number(source), list.nodes.number(target), weight)
		if p.time != nil {
			list.timeOf = append(list.timeOf, list.times.number(p.timeOf(row)))
		}
		return cmp.Or(sourceErr, targetErr, err, assemble.CheckFits(0, 0, 3*len(list.entries.Row)))
	})
	if err != nil {
		return err
	}
	var ranks []int32
	p.labels.Kind = Network
	p.labels.Terms, ranks = sortNames(list.nodes.names, compareNaturally)
	p.warnOfLookalikes("nodes")
	for e, source := range list.entries.Row {
		list.entries.Row[e], list.entries.Col[e] = ranks[source], ranks[list.entries.Col[e]]
	}
	p.chooseDirection(&list)
	timeline, err := p.edgePeriods(&list)
	if err != nil {
		return err
	}
	return p.addEdges(&list.entries, timeline)
}

func saysUndirected(s string) bool { return strings.EqualFold(strings.TrimSpace(s), "undirected") }

// chooseDirection follows the option, the model or the file's own word. The order of
// the pairs does not decide, since citations and other acyclic networks are one-sided too.
func (p *plan) chooseDirection(list *edgeList) {
	switch o := &p.opts; {
	case o.Undirected || o.Recipe != nil && o.Recipe.Undirected:
		p.recipe.Undirected = true
	case p.mutual != nil && o.Recipe == nil:
		p.recipe.Undirected = true
		p.note("edges are undirected, as column %s says (--ignore)", p.mutual.name())
	default:
		p.note("edges are directed (--undirected)")
		if o.Recipe == nil && list.isOneSided() {
			p.warn("each pair is listed in one direction only, in the order of the nodes' names, as mutual ties usually are: " +
				"add --undirected unless the edges really point one way, or each node lacks the ties that name it second")
		}
	}
}

// nodeOf returns the name of a node. Where nodes are numbered, NA is a gap,
// and 1e+05 from R and 100000.0 from pandas are both the node 100000.
func (p *plan) nodeOf(row table.Row, c *column) (string, error) {
	name, err := p.requiredName(row, c)
	if err != nil || c.others > 0 || c.numbers <= c.missing {
		return name, err
	}
	if _, whole := cell.Whole(name); whole {
		return name, nil
	}
	if cell.IsAbsent(name) {
		return "", p.table.CellError(row.Line, c.index, errors.New("the node is missing: fill it in, or remove the row"))
	}
	if v, err := (&cell.Numbers{Mark: '.'}).Parse(name); err == nil && v == math.Floor(v) && math.Abs(v) < 1e15 {
		return strconv.FormatFloat(v, 'f', -1, 64), nil
	}
	return name, nil
}

// isOneSided reports whether a sizeable network lists each pair with the lesser node always first or always last, as undirected ones often do.
func (l *edgeList) isOneSided() bool {
	const sizeable = 20
	isTarget := make([]bool, len(l.nodes.names))
	var rises, falls bool
	for e, target := range l.entries.Col {
		rises, falls = rises || l.entries.Row[e] < target, falls || l.entries.Row[e] > target
		if isTarget[target] = true; rises && falls {
			return false
		}
	}
	// In a two-mode network no source is a target.
	return len(l.entries.Row) >= sizeable && slices.ContainsFunc(l.entries.Row, func(source int32) bool { return isTarget[source] })
}

// edgePeriods returns the period of each edge. Without times, there is one period with no start.
func (p *plan) edgePeriods(list *edgeList) (*Timeline, error) {
	if p.time == nil {
		return &Timeline{Counts: []int{len(list.entries.Row)}, Index: make([]int, len(list.entries.Row))}, nil
	}
	distinct := make([]time.Time, len(list.times.names))
	for i, text := range list.times.names {
		distinct[i] = p.rows.times.Parse(text)
	}
	edges := Labels{Times: make([]time.Time, len(list.timeOf)), NumericTimes: p.labels.NumericTimes}
	for e, i := range list.timeOf {
		edges.Times[e] = distinct[i]
	}
	timeline, err := edges.Timeline(p.opts.Period)
	if err == nil {
		p.labels.Period = timeline.Period
		p.note("edges are added up by period: %v (--period)", timeline.Period)
	}
	return timeline, err
}

// addEdges passes on the edges one period at a time, with that period's rows in the order of the nodes.
func (p *plan) addEdges(edges *assemble.Entries, timeline *Timeline) error {
	byPeriod := make([][]int32, len(timeline.Counts))
	for t, n := range timeline.Counts {
		byPeriod[t] = make([]int32, 0, n)
	}
	for e, t := range timeline.Index {
		byPeriod[t] = append(byPeriod[t], int32(e))
	}
	entries := assemble.Batcher{Sink: p.sink}
	rowOf := slices.Repeat([]int32{-1}, len(p.labels.Terms))
	for t, members := range byPeriod {
		firstRow := int32(len(p.labels.IDs))
		var sources []int32
		each := func(visit func(from, to int32, weight float64)) {
			for _, e := range members {
				from, to := edges.Row[e], edges.Col[e]
				if visit(from, to, edges.Value[e]); p.recipe.Undirected && from != to {
					visit(to, from, edges.Value[e])
				}
			}
		}
		each(func(from, _ int32, _ float64) {
			if rowOf[from] < firstRow {
				rowOf[from], sources = firstRow, append(sources, from)
			}
		})
		slices.Sort(sources)
		for i, node := range sources {
			rowOf[node], p.labels.IDs = firstRow+int32(i), append(p.labels.IDs, p.labels.Terms[node])
			if timeline.Starts != nil {
				p.labels.Times = append(p.labels.Times, timeline.Starts[t])
			}
		}
		var err error
		each(func(from, to int32, weight float64) { err = cmp.Or(err, entries.Add(rowOf[from], to, weight)) })
		if err != nil {
			return err
		}
	}
	p.rows.count = len(p.labels.IDs)
	return entries.Flush()
}
