package dataset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nmfkit/nmfkit/internal/spell"
)

func (p *plan) planTexts() error {
	if p.texts == nil {
		c, err := p.chooseText()
		if err != nil {
			return err
		}
		p.texts = []*column{c}
		p.take(c)
	}
	p.fill(&p.id, p.opts.ID, p.first(func(c *column) bool { return c.key == "id" }), p.named(idNames, func(c *column) bool {
		return c.isDistinct() && (c.hasIDName() || c.words < 2*proseWords && c.key != "subject")
	}))
	p.fillTime(anyTime)
	p.fill(&p.id, p.opts.ID,
		p.first(func(c *column) bool { return c.hasIDName() && c.isDistinct() }), p.index(false),
		p.first(func(c *column) bool {
			return c.index == len(p.indexes) && c.rank(groupNames) < 0 && (canName(c) || c.isCodes() || c.isDistinct() && (!c.table.Named || isConsecutive(c.wholes())))
		}), p.index(true))
	p.metadata = append(p.metadata, p.free(anyColumn)...)
	return nil
}

func (p *plan) chooseText() (*column, error) {
	candidates := p.textCandidates()
	if len(candidates) == 0 {
		return nil, fmt.Errorf("no column of %s holds text: name one (--text), or change --layout", spell.Quoted(p.table.Header, 12))
	}
	chosen := candidates[0]
	named := slices.DeleteFunc(slices.Clone(candidates), func(c *column) bool { return c.key != "text" })
	if len(named) == 1 {
		return named[0], nil
	}
	// A title is no rival to its body.
	const clearLead = 4
	for _, rival := range candidates[1:] {
		isNamed := rival.rank(textNames) >= 0
		if rival.words*clearLead > chosen.words && (isNamed || rival.isProse() && (chosen.rank(textNames) < 0 || rival.words >= 2*proseWords)) {
			a, b := min(chosen.index, rival.index), max(chosen.index, rival.index)
			return nil, p.table.Errorf(p.table.Sample[0].Line, "columns %s and %s could both be the texts: choose one with --text, or join them with --text %d,%d",
				p.table.ColumnName(a), p.table.ColumnName(b), a+1, b+1)
		}
	}
	return chosen, nil
}

// proseWords is the average length at which cells stop being labels.
const proseWords = 3

func (c *column) isProse() bool {
	return c.isLabel() && c.words >= proseWords && c.dateShare() < 0.5 && !c.hasIDName()
}

// textCandidates returns the columns that could be the texts, likeliest first.
func (p *plan) textCandidates() []*column {
	candidates := p.free(func(c *column) bool {
		return c.isProse() || c.rank(textNames) >= 0 && (c.isLabel() && c.key != "document" || c.key == "text" && c.numbers+c.flags == 0)
	})
	if candidates == nil {
		candidates = p.free(func(c *column) bool { return c.isLabel() && c.dateShare() < 0.5 && !c.hasIDName() })
	}
	slices.SortStableFunc(candidates, func(a, b *column) int { return cmp.Compare(b.words, a.words) })
	return candidates
}
