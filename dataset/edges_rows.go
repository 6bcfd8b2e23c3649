package dataset

import (
	"math/bits"
	"sync/atomic"
	"time"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/dataset/internal/pipeline"
	"github.com/nmfkit/nmfkit/internal/parallel"
)

// edgeRows finds the row of a source node in each of some consecutive periods.
type edgeRows struct {
	first, periods, nodes int
	undirected            bool
	present               []atomic.Uint64 // a bit for each period and node
	before                []int32         // the rows before each word of present
}

// addEdges passes on the edges, with the rows in the order of the periods and then of the nodes.
// It takes as many periods at a time as keep their table of rows small beside the edges.
func (p *plan) addEdges(runs []edgeRun, edges int, starts []time.Time) error {
	const bitsPerEdge = 64
	nodes, periods := len(p.labels.Terms), max(1, len(starts))
	step := max(1, bitsPerEdge*edges/nodes)
	var spare []*assemble.Entries
	jobs := pipeline.New(func(entries *assemble.Entries) error {
		spare = append(spare, entries)
		return p.sink.Add(entries)
	})
	for first := 0; first < periods; first += step {
		rows := &edgeRows{first: first, periods: min(step, periods-first), nodes: nodes, undirected: p.recipe.Undirected}
		rows.mark(runs)
		p.nameEdgeRows(rows, starts)
		for r := range runs {
			entries := new(assemble.Entries)
			if n := len(spare); n > 0 {
				entries, spare = spare[n-1], spare[:n-1]
			}
			if err := jobs.Submit(func(int) *assemble.Entries { rows.place(&runs[r], entries); return entries }); err != nil {
				return err
			}
		}
	}
	p.rows.count = len(p.labels.IDs)
	return jobs.Drain()
}

// each shows visit the edges of a run that fall in r's periods, by the bit of their source.
func (r *edgeRows) each(run *edgeRun, visit func(bit uint, target int32, weight float64)) {
	for e, source := range run.Row {
		period := 0
		if len(run.when) > 0 {
			if period = int(run.when[e]) - r.first; period < 0 || period >= r.periods {
				continue
			}
		}
		target := run.Col[e]
		if visit(uint(period*r.nodes+int(source)), target, run.Value[e]); r.undirected && source != target {
			visit(uint(period*r.nodes+int(target)), source, run.Value[e])
		}
	}
}

func (r *edgeRows) mark(runs []edgeRun) {
	r.present = make([]atomic.Uint64, (r.periods*r.nodes+63)/64)
	parallel.For(0, len(runs), func(_, i int) {
		r.each(&runs[i], func(bit uint, _ int32, _ float64) {
			// Most bits are set already, and only reading them leaves the other cores' caches alone.
			if word, mask := &r.present[bit/64], uint64(1)<<(bit%64); word.Load()&mask == 0 {
				word.Or(mask)
			}
		})
	})
}

// nameEdgeRows gives a row, with its labels, to each bit that is set.
func (p *plan) nameEdgeRows(r *edgeRows, starts []time.Time) {
	r.before = make([]int32, len(r.present))
	rows := len(p.labels.IDs)
	for w := range r.present {
		r.before[w], rows = int32(rows), rows+bits.OnesCount64(r.present[w].Load())
	}
	added := rows - len(p.labels.IDs)
	if p.labels.IDs = append(p.labels.IDs, make([]string, added)...); starts != nil {
		p.labels.Times = append(p.labels.Times, make([]time.Time, added)...)
	}
	parallel.Ranges(0, len(r.present), rowsPerTask, func(_, lo, hi int) {
		for w, row := lo, r.before[lo]; w < hi; w++ {
			for word := r.present[w].Load(); word != 0; word, row = word&(word-1), row+1 {
				bit := 64*w + bits.TrailingZeros64(word)
				if p.labels.IDs[row] = p.labels.Terms[bit%r.nodes]; starts != nil {
					p.labels.Times[row] = starts[r.first+bit/r.nodes]
				}
			}
		}
	})
}

func (r *edgeRows) place(run *edgeRun, entries *assemble.Entries) {
	entries.Resize(0)
	r.each(run, func(bit uint, target int32, weight float64) {
		lower := r.present[bit/64].Load() & (1<<(bit%64) - 1)
		entries.Add(r.before[bit/64]+int32(bits.OnesCount64(lower)), target, weight)
	})
}
