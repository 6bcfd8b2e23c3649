package dataset

import (
	"cmp"
	"slices"
)

// chooseLayout works out what the rows of the table stand for.
func (p *plan) chooseLayout() (Layout, error) {
	switch {
	case p.opts.Layout != AutoLayout:
		return p.opts.Layout, nil
	case p.texts != nil:
		return TextLayout, nil
	case p.source != nil || p.target != nil:
		return EdgeLayout, nil
	case p.term != nil:
		return LongLayout, nil
	case p.opts.Transpose:
		return WideLayout, nil
	}
	features := len(p.free(func(c *column) bool { return c.isFeature() && c.filled() > 0 }))
	var text *column
	if candidates := p.textCandidates(); candidates != nil && !isNone(p.opts.Text) {
		text = cmp.Or(p.named(textNames[:1], func(c *column) bool { return slices.Contains(candidates, c) }), candidates[0])
	}
	// The names of a long table or an edge list can all be terms of a wide one, which has more columns.
	const fewFeatures, manyFeatures, longText = 5, 20, 12
	isNamed := text != nil && text.rank(textNames) >= 0 && text.key != "document"
	isCorpus := text != nil && (text.key == "text" || text.words >= longText)
	source, _ := p.edgeColumns()
	switch {
	case p.value == nil && isCorpus && features >= manyFeatures:
		return 0, p.table.Errorf(p.table.Sample[0].Line, "the table has texts in %s and %d columns of numbers: choose with --layout texts or --layout wide", text.name(), features)
	case p.value == nil && !p.opts.Undirected && (isCorpus || isNamed && text.isProse() && features <= fewFeatures):
		return TextLayout, nil
	case source != nil && features <= fewFeatures || p.opts.Undirected && features <= fewFeatures:
		return EdgeLayout, nil
	case p.isNumberedPairs():
		return EdgeLayout, nil
	case p.hasLongNames(features):
		return LongLayout, nil
	}
	if layout := p.layoutOfPairs(); layout != AutoLayout {
		return layout, nil
	}
	switch {
	case p.value != nil:
		return LongLayout, nil
	case text != nil && (features == 0 || features == 1 && (isNamed || text.words >= 2)):
		return TextLayout, nil
	}
	return WideLayout, nil
}

// isNumberedPairs reports whether the table is just two unnamed columns of node numbers, as SNAP and NetworkX write.
func (p *plan) isNumberedPairs() bool {
	const enough = 5 // rows
	if p.table.Named || len(p.columns) != 2 || len(p.table.Sample) < enough || p.id != nil || p.value != nil {
		return false
	}
	sources, targets := p.columns[0].wholes(), p.columns[1].wholes()
	return slices.ContainsFunc(sources, func(node int64) bool { return slices.Contains(targets, node) })
}

// hasLongNames reports whether the columns are named like those of a long table.
func (p *plan) hasLongNames(features int) bool {
	term := p.termColumn()
	if term == nil {
		return false
	}
	id := cmp.Or(p.id, p.first(func(c *column) bool {
		return c != term && (c.rank(idNames) >= 0 || c.key == "i" || c.hasIDName() || c.isLabel() && c.dateShare() < 0.5)
	}))
	value := cmp.Or(p.value, p.named(valueNames, (*column).isNumeric))
	switch {
	case id == nil:
		return false
	case term.isNumeric():
		return value != nil && features <= 3 && !id.isDistinct()
	case value != nil:
		return features <= 5 // tidytext adds tf, idf and tf_idf.
	}
	return features <= 1 || id.isNumeric() && features == 2
}

// layoutOfPairs recognises two columns of names and at most one of values, in
// which the first name repeats. They are edges if many names occur in both.
func (p *plan) layoutOfPairs() Layout {
	rest := p.free(func(c *column) bool { return c.timeSign() > namedNumbers })
	isName := func(c *column) bool { return c.isLabel() && c.words < proseWords || c.hasIDName() }
	if p.id != nil || len(rest) < 2 || len(rest) > 3 || !isName(rest[0]) || !isName(rest[1]) || len(rest) == 3 && !rest[2].isNumeric() {
		return AutoLayout
	}
	if rest[0].isDistinct() && rest[1].isDistinct() || rest[1].rank(textNames) >= 0 || len(rest) == 2 && (rest[0].isDistinct() || rest[1].words > 1.5) {
		return AutoLayout
	}
	var first, both numbering
	for _, name := range rest[0].values() {
		first.number(name)
	}
	for _, name := range rest[1].values() {
		if _, shared := first.numbers[name]; shared {
			both.number(name)
		}
	}
	// Numbered users and numbered items overlap by chance.
	if rest[0].isLabel() && 4*len(both.names) > len(first.names) {
		return EdgeLayout
	}
	return LongLayout
}
