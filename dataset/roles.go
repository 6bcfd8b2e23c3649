package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nmfkit/nmfkit/dataset/internal/table"
)

// A plan gives each column of a table its role. A role that no column has is nil.
type plan struct {
	*reading
	table   *table.Table
	columns []*column
	layout  Layout

	id, time, term, value, source, target *column
	texts, metadata, features             []*column
	indexes                               []*column // row names that R or pandas added

	sum         float64 // of the cells read so far, to recognise a row of totals
	warnedOfNaN bool
}

func isNone(name string) bool { return strings.EqualFold(name, "none") }

func isGiven(name string) bool { return name != "" && !isNone(name) }

func (o *ReadOptions) namesColumns() bool {
	return slices.ContainsFunc([]string{o.Text, o.ID, o.Time, o.Term, o.Value, o.Source, o.Target}, isGiven) || len(o.Metadata)+len(o.Ignore) > 0
}

// newPlan assigns the roles that the options give, and works out the rest from the names and the sample.
func (rd *reading) newPlan(t *table.Table) (*plan, error) {
	p := &plan{reading: rd, table: t, columns: profile(t)}
	if err := p.assignGiven(); err != nil {
		return nil, err
	}
	p.indexes = p.free((*column).isIndex)
	p.take(p.indexes...)
	p.take(p.free(func(c *column) bool { return t.Named && t.Header[c.index] == "" && c.blanks == len(t.Sample) })...)
	var err error
	if p.layout, err = p.chooseLayout(); err != nil {
		return nil, err
	}
	if err := p.checkOptions(); err != nil {
		return nil, err
	}
	switch p.layout {
	case TextLayout:
		err = p.planTexts()
	case LongLayout:
		err = p.planLong()
	case EdgeLayout:
		err = p.planEdges()
	default:
		err = p.planWide()
	}
	slices.SortFunc(p.metadata, func(a, b *column) int { return a.index - b.index })
	return p, err
}

func (p *plan) take(columns ...*column) {
	for _, c := range columns {
		if c != nil {
			c.taken = true
		}
	}
}

// free returns the columns without a role that pass a test.
func (p *plan) free(test func(*column) bool) (found []*column) {
	for _, c := range p.columns {
		if !c.taken && test(c) {
			found = append(found, c)
		}
	}
	return found
}

func anyColumn(*column) bool { return true }

// named returns the free column that passes a test and has the best of some names.
func (p *plan) named(names []string, test func(*column) bool) *column {
	rank := func(c *column) int { return slices.Index(names, strings.TrimSuffix(c.key, " id")) }
	return best(p.free(func(c *column) bool { return rank(c) >= 0 && test(c) }), rank)
}

// first returns the first free column that passes a test.
func (p *plan) first(test func(*column) bool) *column {
	if i := slices.IndexFunc(p.columns, func(c *column) bool { return !c.taken && test(c) }); i >= 0 {
		return p.columns[i]
	}
	return nil
}

// fill gives a role to the first of some columns, unless its option has settled it.
func (p *plan) fill(role **column, option string, candidates ...*column) {
	if *role == nil && option == "" {
		*role = cmp.Or(candidates...)
		p.take(*role)
	}
}

func (p *plan) assignGiven() (err error) {
	o := &p.opts
	for _, given := range []struct {
		role       **column
		name, flag string
	}{
		{&p.id, o.ID, "--id"}, {&p.time, o.Time, "--time"}, {&p.term, o.Term, "--term"},
		{&p.value, o.Value, "--value"}, {&p.source, o.Source, "--source"}, {&p.target, o.Target, "--target"},
	} {
		if isGiven(given.name) {
			if *given.role, err = p.lookUp(given.name, given.flag); err != nil {
				return err
			}
		}
	}
	texts := []string{o.Text}
	if !slices.Contains(p.table.Header, o.Text) {
		texts = strings.Split(o.Text, ",")
	}
	var errs [3]error
	p.texts, errs[0] = p.lookUpAll(texts, "--text")
	p.metadata, errs[1] = p.lookUpAll(o.Metadata, "--metadata")
	_, errs[2] = p.lookUpAll(o.Ignore, "--ignore")
	return cmp.Or(errs[:]...)
}

func (p *plan) lookUpAll(names []string, flag string) (columns []*column, err error) {
	for _, name := range names {
		if isGiven(name) {
			c, err := p.lookUp(name, flag)
			if err != nil {
				return nil, err
			}
			columns = append(columns, c)
		}
	}
	return columns, nil
}

// lookUp takes the column that the user named.
func (p *plan) lookUp(name, flag string) (*column, error) {
	label, key, header := table.Label(name), headerKey(name), p.table.Header
	for _, matches := range []func(*column) bool{
		func(c *column) bool { return header[c.index] == label },
		func(c *column) bool { return c.key == key && key != "" },
		func(c *column) bool { return strconv.Itoa(c.index+1) == label },
	} {
		i := slices.IndexFunc(p.columns, matches)
		if i < 0 {
			continue
		}
		if j := slices.IndexFunc(p.columns[i+1:], matches); j >= 0 {
			return nil, fmt.Errorf("columns %d and %d are both named %q: give %s the number of one", i+1, i+j+2, name, flag)
		}
		p.take(p.columns[i])
		return p.columns[i], nil
	}
	if !p.table.Named {
		return nil, fmt.Errorf("there is no column %q, as the table has no header: give %s a number from 1 to %d, or set --header-line", name, flag, len(header))
	}
	return nil, fmt.Errorf("there is no column %q: give %s one of %s", name, flag, quoted(header, 12))
}

// checkOptions refuses options that the layout would otherwise ignore.
func (p *plan) checkOptions() error {
	o := &p.opts
	for _, option := range []struct {
		set     bool
		flag    string
		layouts []Layout
	}{
		{p.texts != nil, "--text", []Layout{TextLayout}},
		{p.term != nil, "--term", []Layout{LongLayout}},
		{p.value != nil, "--value", []Layout{LongLayout, EdgeLayout}},
		{p.source != nil || p.target != nil, "--source and --target", []Layout{EdgeLayout}},
		{p.id != nil, "--id", []Layout{TextLayout, WideLayout, LongLayout}},
		{o.Undirected, "--undirected", []Layout{EdgeLayout}},
		{o.Transpose, "--transpose", []Layout{WideLayout}},
	} {
		if option.set && !slices.Contains(option.layouts, p.layout) {
			return fmt.Errorf("the table is read as %q, which has no use for %s: leave that out, or set --layout %v", p.layout, option.flag, option.layouts[0])
		}
	}
	if isGiven(o.TermsFile) || isGiven(o.IDsFile) || isGiven(o.LabelsFile) {
		return errors.New("--terms-file, --ids-file and --labels-file are for Matrix Market and .npz files: put a table's names in its header and columns")
	}
	return nil
}

// fillTime finds the column of times among those that pass a test.
func (p *plan) fillTime(test func(*column, timeSign) bool) {
	if p.opts.Time != "" {
		return
	}
	candidates := p.free(func(c *column) bool {
		sign := c.timeSign()
		return sign != noTimes && test(c, sign) || p.opts.TimeFormat != "" && c.hasTimeName()
	})
	p.fill(&p.time, "", best(candidates, func(c *column) int {
		return 1000*int(c.timeSign()) + (c.rank(timeNames)+1000)%1000 // A name that is not listed comes last.
	}))
	if c := p.named(timeNames[:6], (*column).isLabel); p.time == nil && c != nil && c.filled() > 0 {
		p.warn("column %s is not used for times, as values such as %.30q are not dates: describe their form (--time-format), or use --time none", c.name(), c.values()[0])
	}
}

func anyTime(*column, timeSign) bool { return true }

func namedTime(_ *column, sign timeSign) bool { return sign != anyYears }

// canName reports whether a column of names could be the ids.
func canName(c *column) bool {
	return c.isLabel() && c.words < 2*proseWords && c.isDistinct() && c.dateShare() < 1
}

// index returns the row names that R or pandas added, if they are text or if numbers will do.
func (p *plan) index(numbers bool) *column {
	if len(p.indexes) == 0 || !numbers && p.indexes[0].isNumeric() {
		return nil
	}
	return p.indexes[0]
}

func (p *plan) planTexts() error {
	if p.texts == nil {
		c, err := p.chooseText()
		if err != nil {
			return err
		}
		p.texts = []*column{c}
		p.take(c)
	}
	p.fill(&p.id, p.opts.ID, p.first(func(c *column) bool { return c.key == "id" }), p.named(idNames, (*column).isDistinct))
	p.fillTime(anyTime)
	p.fill(&p.id, p.opts.ID,
		p.first(func(c *column) bool { return c.hasIDName() && c.isDistinct() }), p.index(false),
		p.first(func(c *column) bool {
			return c.index == len(p.indexes) && c.rank(groupNames) < 0 && (canName(c) || c.isSerial() || !c.table.Named && c.isDistinct())
		}), p.index(true))
	p.metadata = append(p.metadata, p.free(anyColumn)...)
	return nil
}

func (p *plan) chooseText() (*column, error) {
	candidates := p.textCandidates()
	if len(candidates) == 0 {
		return nil, fmt.Errorf("no column of %s holds text: name one (--text), or change --layout", quoted(p.table.Header, 12))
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
