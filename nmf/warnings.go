package nmf

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/sparse"
	"github.com/nmfkit/nmfkit/internal/spell"
)

// diagnose returns the warnings that any kind of model can earn.
func (m *Model) diagnose() []string {
	var warnings []string
	if m.stream == nil && m.Kind() != Logistic { // there, a row of zeros is data like any other
		warnings = m.emptyWarnings()
	}
	warnings = append(warnings, m.topicWarnings()...)
	if m.Kind() != Logistic && m.hasWildPredictions() {
		warnings = append(warnings, "Some missing cells are predicted at over ten times the largest known one, since too few cells pin them down: lower the rank (-k, Options.Rank).")
	}
	if m.stop == IterationLimit && m.settings.Tol >= 0 {
		warnings = append(warnings, fmt.Sprintf("The fit had not converged after %s: raise the limit (--max-iter, Options.MaxIter).",
			spell.Count(m.Iterations(), "iteration", "iterations")))
	}
	return warnings
}

func (m *Model) hasWildPredictions() bool {
	x := cellsOf(m.x)
	var known, predicted float64
	for i := 0; i < x.Rows && len(x.Value) > m.nonZeros; i++ {
		index, value := x.Row(i)
		for p, v := range value {
			if !math.IsNaN(v) {
				known = max(known, v)
				continue
			}
			y, h := 0.0, m.topicsOf(i)
			for topic, weight := range m.w.RawRowView(i) {
				y += weight * h.At(topic, int(index[p]))
			}
			predicted = max(predicted, y)
		}
	}
	return predicted > 10*known
}

func (m *Model) emptyWarnings() (warnings []string) {
	rows, columns := occupied(cellsOf(m.x))
	nouns := m.Nouns()
	if empty := unmarked(m.labels.IDs, rows); len(empty) > 0 {
		warnings = append(warnings, fmt.Sprintf("Zero weights for %s (%s): check the input, or keep more %s.",
			spell.Count(len(empty), "empty "+nouns.Row, "empty "+nouns.Rows), spell.Quoted(empty, 5), nouns.Columns))
	}
	if unused := unmarked(m.labels.Terms, columns); len(unused) > 0 && m.labels.Kind != dataset.Network {
		warnings = append(warnings, fmt.Sprintf("Zero weights for %s (%s): leave such %s out, or check the input.",
			spell.Count(len(unused), "unused "+nouns.Column, "unused "+nouns.Columns), spell.Quoted(unused, 5), nouns.Columns))
	}
	return warnings
}

// occupied marks the rows and the columns that hold a positive cell.
func occupied(x *sparse.Matrix[float64]) (rows, columns []bool) {
	rows, columns = make([]bool, x.Rows), make([]bool, x.Cols)
	left := x.Cols
	for i := range rows {
		index, value := x.Row(i)
		for p, v := range value {
			if v > 0 {
				if rows[i] = true; left == 0 {
					break
				}
				if !columns[index[p]] {
					columns[index[p]], left = true, left-1
				}
			}
		}
	}
	return rows, columns
}

func unmarked(names []string, marks []bool) (left []string) {
	for i, marked := range marks {
		if !marked {
			left = append(left, names[i])
		}
	}
	return left
}

func (m *Model) topicWarnings() (warnings []string) {
	const negligibleShare, sameCosine, exactShare = 1e-6, 0.98, 1e-8
	const lowerRank = "lower the rank (-k, Options.Rank)"
	nouns, shares, cosines := m.Nouns(), m.SharesData(), m.TopicSimilarity()
	var dead, twins []string
	for a, share := range shares {
		if !(share > negligibleShare) {
			dead = append(dead, strconv.Itoa(a+1))
		} else if b := slices.IndexFunc(cosines.RawRowView(a)[:a], func(c float64) bool { return c > sameCosine }); b >= 0 {
			twins = append(twins, fmt.Sprintf("%d with %d", b+1, a+1))
		}
	}
	penalties := m.settings.erasers()
	switch {
	case len(dead) == len(shares) && penalties != "":
		warnings = append(warnings, fmt.Sprintf("The penalty erased every %s: lower %s.", nouns.Topic, penalties))
	case len(dead) > 0:
		remedy := lowerRank
		if penalties != "" {
			remedy += " or " + penalties
		}
		warnings = append(warnings, fmt.Sprintf("Spare %s, with no weight (%s): %s.", nouns.Topics, spell.List(dead), remedy))
	}
	if len(twins) > 0 {
		warnings = append(warnings, fmt.Sprintf("Nearly identical %s (%s): %s.", nouns.Topics, spell.List(twins), lowerRank))
	}
	if len(warnings) == 0 && m.Kind() != Logistic && 1-m.Explained() < exactShare {
		if rank := m.fittedRank(); rank < m.Rank() {
			warnings = append(warnings, fmt.Sprintf("The fit is exact and the data has rank %d, so up to %d %s are spare: %s.", rank, m.Rank()-rank, nouns.Topics, lowerRank))
		}
	}
	return warnings
}

// fittedRank returns the rank of WH, from the eigenvalues of (W'W)(HH').
func (m *Model) fittedRank() int {
	var left, right mat.SymDense
	left.SymOuterK(1, m.w.T())
	right.SymOuterK(1, m.h)
	var product mat.Dense
	product.Mul(&left, &right)
	var eigen mat.Eigen
	if !eigen.Factorize(&product, mat.EigenNone) {
		return m.Rank()
	}
	rank, total := 0, mat.Trace(&product)
	for _, value := range eigen.Values(nil) {
		if real(value) > 1e-7*total {
			rank++
		}
	}
	return rank
}

// erasers names the settings in use that can drive a topic to zero.
func (o *Options) erasers() string {
	var names []string
	if o.Penalty.L1W > 0 {
		names = append(names, "the L1 penalty on W (--l1-w, Penalty.L1W)")
	}
	if o.Penalty.L1H > 0 {
		names = append(names, "the L1 penalty on H (--l1-h, Penalty.L1H)")
	}
	if o.Penalty.Absolute && o.Penalty.L2W+o.Penalty.L2H > 0 {
		names = append(names, "the L2 penalties (--l2-w, --l2-h)")
	}
	if sparsity := o.Temporal.Sparsity; sparsity != nil && *sparsity > 0 {
		names = append(names, "the sparsity ("+sparsitySetting+")")
	}
	if o.Logistic.ridge() > 0 {
		names = append(names, "the ridge (--ridge, LogisticOptions.Ridge)")
	}
	return spell.List(names)
}
