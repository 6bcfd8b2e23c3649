package dataset

import (
	"cmp"
	"errors"
	"slices"
)

func (p *plan) planLong() error {
	o := &p.opts
	p.fill(&p.term, o.Term, p.termColumn())
	p.fill(&p.id, o.ID, p.named(idNames, anyColumn), p.first((*column).hasIDName))
	p.fill(&p.value, o.Value, p.named(valueNames, (*column).isNumeric))
	isTime := func(c *column) bool { return c.timeSign() <= namedNumbers }
	for _, role := range []**column{&p.id, &p.term} {
		p.fill(role, "", p.first(func(c *column) bool { return c.isLabel() && !isTime(c) }), p.index(false), p.first(func(c *column) bool { return !isTime(c) }))
	}
	if p.id == nil || p.term == nil || p.id == p.term {
		return errors.New("a long table needs a column of documents and one of terms: name them (--id, --term), or change --layout")
	}
	// A time for each entry, as ratings and purchases have, would make each entry a document.
	p.fillTime(func(c *column, sign timeSign) bool {
		return namedTime(c, sign) && (p.describesDocument(c) || 3*p.documentsBy(c) <= 2*len(p.table.Sample))
	})
	if err := p.fillValue(); err != nil {
		return err
	}
	p.metadata = append(p.metadata, p.free(p.describesDocument)...)
	p.take(p.metadata...)
	return nil
}

// describesDocument reports whether a column of a long table is the same on all sampled rows of a document.
func (p *plan) describesDocument(c *column) bool { return p.documentsBy(c) == p.documentsBy(p.id) }

// documentsBy counts the distinct pairs of an id and a cell of c in the sample.
func (p *plan) documentsBy(c *column) int {
	pairs := map[[2]string]bool{}
	for _, row := range p.table.Sample {
		pairs[[2]string{row.Cells[p.id.index], row.Cells[c.index]}] = true
	}
	return len(pairs)
}

func (p *plan) termColumn() *column {
	return cmp.Or(p.named(termColumnNames, (*column).isLabel), p.named(termColumnNames, anyColumn))
}

// fillValue takes the one column of numbers that is left, if no name has settled it.
func (p *plan) fillValue() error {
	rest := p.free(func(c *column) bool { return c.isFeature() && c.numbers+c.flags > 0 && c.timeSign() > namedNumbers })
	if p.value == nil && p.opts.Value == "" && len(rest) > 1 {
		return p.table.Errorf(p.table.Sample[0].Line, "columns %s and %s could both be the values: choose one with --value, or count each row as 1 with --value none", rest[0].name(), rest[1].name())
	}
	p.fill(&p.value, p.opts.Value, rest...)
	return nil
}

func (p *plan) planEdges() error {
	o := &p.opts
	source, target := p.edgeColumns()
	p.fill(&p.source, o.Source, source)
	p.fill(&p.target, o.Target, target)
	p.fill(&p.value, o.Value, p.named(valueNames, (*column).isNumeric))
	p.fillTime(namedTime)
	p.fill(&p.mutual, "", p.first(func(c *column) bool {
		return c.others == len(p.table.Sample) && !slices.ContainsFunc(c.values(), func(s string) bool { return !saysUndirected(s) })
	}))
	for _, role := range []**column{&p.source, &p.target} {
		p.fill(role, "", p.first(anyColumn))
	}
	if p.source == nil || p.target == nil {
		return errors.New("an edge list needs a column of sources and one of targets: name them (--source, --target), or change --layout")
	}
	if p.metadata != nil {
		return errors.New("an edge list has no metadata, as a row of its matrix sums many edges: leave out --metadata")
	}
	return p.fillValue()
}

// edgeColumns returns the columns that are named like the two ends of an edge.
func (p *plan) edgeColumns() (source, target *column) {
	pairs := edgeNames
	if p.named(timeNames, anyColumn) != nil {
		pairs = append(slices.Clip(pairs), [2]string{"i", "j"}) // Without a time these are the row and column of a matrix.
	}
	for _, pair := range pairs {
		source, target = cmp.Or(p.source, p.named(pair[:1], anyColumn)), cmp.Or(p.target, p.named(pair[1:], anyColumn))
		if source != nil && target != nil {
			return source, target
		}
	}
	return nil, nil
}
