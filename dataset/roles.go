package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nmfkit/nmfkit/dataset/internal/table"
	"github.com/nmfkit/nmfkit/internal/spell"
)

// A plan gives each column of a table its role. A role that no column has is nil.
type plan struct {
	*reading
	table   *table.Table
	columns []*column
	layout  Layout

	id, time, term, value, source, target *column
	mutual                                *column // says of each edge that it is undirected, as Gephi's "Type" does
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
	return nil, fmt.Errorf("there is no column %q: give %s one of %s", name, flag, spell.Quoted(header, 12))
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
