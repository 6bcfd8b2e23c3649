package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
	"github.com/nmfkit/nmfkit/dataset/internal/text"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/same"
	"github.com/nmfkit/nmfkit/internal/sparse"
	"github.com/nmfkit/nmfkit/internal/spell"
)

// Coverage says how much of some new input a model's terms account for.
type Coverage struct {
	// Unknown is the share, from 0 to 1, of the input's words (or of a table's
	// total) that fell on terms the model lacks. Stop words do not count.
	Unknown float64 `json:"unknown"`
	// UnknownTerms counts the distinct terms that the model lacks.
	UnknownTerms int `json:"unknown_terms"`
	// Examples holds the heaviest of those terms, ten at most.
	Examples []string `json:"examples,omitempty"`
	// AbsentTerms counts the model's terms that the input lacks. They are taken as zero.
	AbsentTerms int `json:"absent_terms"`
	// EmptyRows counts the rows that hold none of the model's terms.
	EmptyRows int `json:"empty_rows"`
}

func (c Coverage) String() string {
	s := fmt.Sprintf("%.1f%% of the input is unknown to the model", 100*c.Unknown)
	if c.UnknownTerms > 0 {
		s += fmt.Sprintf(" (%s, such as %s)", count(c.UnknownTerms, "term"), spell.Quoted(c.Examples, 3))
	}
	if c.EmptyRows > 0 {
		s += fmt.Sprintf("; %s with no known term", count(c.EmptyRows, "row"))
	}
	return s
}

// Apply puts new input on the given terms, which are those of the matrix that
// r came from. Texts are tokenized again with r's settings. Columns of a table
// are matched by name, or by position when either side has no names. The result
// is weighted as r says, with the stored IDF. Weightings that x has already
// had are not repeated.
func (r Recipe) Apply(terms []string, x *Matrix) (*Matrix, Coverage, error) {
	if x == nil || x.cells == nil {
		return nil, Coverage{}, errNoMatrix
	}
	for _, step := range r.Steps {
		if step.Weighting == TFIDF && len(step.IDF) != len(terms) {
			return nil, Coverage{}, fmt.Errorf("the recipe has an IDF for %d terms, not %d: pass the terms of the matrix it came from", len(step.IDF), len(terms))
		}
	}
	x, coverage, err := r.align(terms, x)
	if err != nil {
		return nil, Coverage{}, err
	}
	for _, step := range r.Steps[len(x.recipe.Steps):] {
		x = x.weighted(step)
	}
	for i := range x.cells.Rows {
		if x.cells.Start[i] == x.cells.Start[i+1] {
			coverage.EmptyRows++
		}
	}
	out := *x
	out.recipe, out.unpruned = r, false
	return &out, coverage, nil
}

// align returns x on the given terms, at a stage that r passes through.
func (r Recipe) align(terms []string, x *Matrix) (*Matrix, Coverage, error) {
	sameTerms, key := same.Slice(terms, x.labels.Terms), headerKey
	if r.Tokens != nil && x.labels.Kind == Texts {
		sameTokens := x.recipe.Tokens != nil && x.recipe.Tokens.cutsLike(r.Tokens)
		if rewound, err := r.rewind(x, true); err == nil && sameTerms && sameTokens {
			return rewound, Coverage{}, nil
		}
		analyzer, err := r.analyzer()
		if err != nil {
			return nil, Coverage{}, err
		}
		if ready := sameTokens && x.unpruned && x.recipe.Steps == nil; !ready && x.labels.Texts != nil {
			if x, err = x.recounted(analyzer); err != nil {
				return nil, Coverage{}, err
			}
			sameTerms = false
		}
		key = analyzer.Key
	}
	x, err := r.rewind(x, sameTerms)
	if err != nil || sameTerms {
		return x, Coverage{}, err
	}
	return x.onTerms(terms, key)
}

// recounted returns the unweighted counts of every term in m's texts.
func (m *Matrix) recounted(analyzer *text.Analyzer) (*Matrix, error) {
	var store assemble.Store
	counter := text.NewCounter(analyzer, &store)
	for _, document := range m.labels.Texts {
		if err := counter.Add(document); err != nil {
			return nil, err
		}
	}
	found, err := counter.Finish()
	if err != nil {
		return nil, err
	}
	out := *m
	names, places := sortedTerms(found, allTerms(found))
	out.cells, _ = store.Matrix(m.cells.Rows, len(names), places)
	out.labels.Terms, out.recipe.Steps = names, nil
	return &out, nil
}

// rewind returns x at a stage that r passes through.
func (r Recipe) rewind(x *Matrix, sameTerms bool) (*Matrix, error) {
	done := x.recipe.Steps
	for s, step := range done {
		if s >= len(r.Steps) || step.Weighting != r.Steps[s].Weighting {
			break
		}
		last := s == len(done)-1
		if step.Weighting != TFIDF || sameTerms && step.equal(r.Steps[s]) {
			if last {
				return x, nil
			}
			continue
		}
		if !last {
			break
		}
		// TF-IDF forgets only the rows' lengths, which the model's TF-IDF discards too.
		undo := Step{TFIDF, make([]float64, len(step.IDF))}
		for j, idf := range step.IDF {
			undo.IDF[j] = 1 / idf
		}
		x = x.weighted(undo)
		x.recipe.Steps = done[:s]
		return x, nil
	}
	if len(done) > 0 {
		return nil, fmt.Errorf("the input is weighted by %v and the model by %v: pass the input unweighted", x.recipe.Weighting(), r.Weighting())
	}
	return x, nil
}

// onTerms moves the columns of m to the places of their names in terms.
func (m *Matrix) onTerms(terms []string, key func(string) string) (*Matrix, Coverage, error) {
	var places []int32
	switch unnamed := isUnnamed(m.labels.Terms) || isUnnamed(terms); {
	case !unnamed:
		places = matchTerms(m.labels.Terms, terms, key)
	case m.labels.Kind == Texts:
		return nil, Coverage{}, errors.New("the model's terms have no names, so it cannot score texts: give a matrix with the same columns")
	case m.cells.Cols != len(terms):
		return nil, Coverage{}, fmt.Errorf("the input has %d columns and the model %d, with no names to match them by: give the same columns in the same order", m.cells.Cols, len(terms))
	default:
		places = indices(len(terms))
	}
	totals := make([]float64, m.cells.Cols)
	for p, j := range m.cells.Index {
		if v := m.cells.Value[p]; v > 0 {
			totals[j] += v
		}
	}
	out := *m
	out.cells, out.labels.Terms = moveColumns(m.cells, places, len(terms)), terms
	return &out, measureCoverage(m.labels.Terms, totals, places, len(terms)), nil
}

// matchTerms returns the place in known of each name, or -1. A name that is
// not spelled exactly like a known one matches the only one with the same key.
func matchTerms(names, known []string, key func(string) string) []int32 {
	exact, loose := make(map[string]int32, len(known)), make(map[string]int32, len(known))
	for j, term := range known {
		exact[term] = int32(j)
		k := key(term)
		if _, clash := loose[k]; clash {
			loose[k] = -1
		} else {
			loose[k] = int32(j)
		}
	}
	places := make([]int32, len(names))
	for j, name := range names {
		place, ok := exact[name]
		if !ok {
			if place, ok = loose[key(name)]; !ok {
				place = -1
			}
		}
		places[j] = place
	}
	return places
}

// indices returns 0 to n-1.
func indices(n int) []int32 {
	all := make([]int32, n)
	for i := range all {
		all[i] = int32(i)
	}
	return all
}

func isUnnamed(terms []string) bool {
	return len(terms) > 0 && terms[0] == termPrefix+"1" && slices.Equal(terms, numbered(termPrefix, 0, len(terms)))
}

func measureCoverage(names []string, totals []float64, places []int32, known int) Coverage {
	var unknown []int
	var lost, all float64
	present := make([]bool, known)
	c := Coverage{AbsentTerms: known}
	for j, place := range places {
		all += totals[j]
		switch {
		case place < 0 && totals[j] == 0:
		case place < 0:
			lost += totals[j]
			unknown = append(unknown, j)
		case !present[place]:
			present[place] = true
			c.AbsentTerms--
		}
	}
	if all > 0 {
		c.Unknown = lost / all
	}
	slices.SortStableFunc(unknown, func(a, b int) int { return cmp.Compare(totals[b], totals[a]) })
	c.UnknownTerms = len(unknown)
	if len(unknown) > 0 {
		c.Examples = pick(names, unknown[:min(10, len(unknown))])
	}
	return c
}

// moveColumns sends column j to places[j], or drops it for -1. Columns sent to one place add up.
func moveColumns(m *sparse.Matrix[float64], places []int32, cols int) *sparse.Matrix[float64] {
	out := &sparse.Matrix[float64]{Rows: m.Rows, Cols: cols, Start: make([]int, m.Rows+1)}
	parallel.Ranges(0, m.Rows, rowsPerTask, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			index, _ := m.Row(i)
			for _, j := range index {
				if places[j] >= 0 {
					out.Start[i+1]++
				}
			}
		}
	})
	assemble.Allocate(out)
	parallel.Ranges(0, m.Rows, rowsPerTask, func(_, lo, hi int) {
		q := out.Start[lo]
		for p := m.Start[lo]; p < m.Start[hi]; p++ {
			if place := places[m.Index[p]]; place >= 0 {
				out.Index[q], out.Value[q] = place, m.Value[p]
				q++
			}
		}
	})
	assemble.Tidy(out)
	return out
}

var errNoMatrix = errors.New("no matrix was given")
