package dataset

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/fixture"
)

func dense(rows ...[]float64) *mat.Dense { return fixture.Rows(rows).Dense() }

func TestTFIDFReplaysScikitLearn(t *testing.T) {
	type replay struct {
		Name          string
		Counts, TFIDF fixture.Rows
		IDF           []float64
	}
	for _, c := range fixture.Cases[replay](t, "testdata/tfidf.json") {
		for _, scale := range []float64{1, 1e-300, 1e300} {
			counts := c.Counts.Dense()
			counts.Scale(scale, counts)
			m := must(FromMatrix(counts, Labels{})).TFIDF()
			fixture.Check(t, c.Name, m, c.TFIDF.Dense())
			fixture.Check(t, c.Name+" IDF", dense(m.Recipe().Steps[0].IDF), dense(c.IDF))
		}
	}
}

func TestWeightingsKeepMissingCells(t *testing.T) {
	nan := math.NaN()
	m := must(FromMatrix(dense([]float64{math.E - 1, nan}, []float64{0, nan}), Labels{}))
	for _, w := range []Weighting{TFIDF, Binary, Log} {
		weighted := m.Weight(w)
		checkMatrix(t, weighted, nil, "1 term_1=1 term_2=NaN | 2 term_2=NaN")
		if weighted.Weight(w) != weighted || weighted.Recipe().Weighting() != w || weighted.Missing() != 2 || weighted.NonZeros() != 1 || !weighted.IsBinary() || !weighted.IsCounts() {
			t.Errorf("%v is not described rightly", w)
		}
	}
	if m.IsBinary() || m.IsCounts() || m.Recipe().Weighting() != Unweighted {
		t.Error("weighting changed the original")
	}
}

// onlyAt hides every fast path.
type onlyAt struct{ mat.Matrix }

func TestFromMatrix(t *testing.T) {
	x := dense([]float64{1, 0, 0}, []float64{2, 3, 0}, []float64{0, 0, 0})
	labelled := must(FromMatrix(x, Labels{}))
	triangle := mat.NewTriDense(3, mat.Lower, x.RawMatrix().Data)
	for _, source := range []mat.Matrix{x, x.T(), x.Slice(1, 3, 1, 3), onlyAt{x}, labelled, labelled.T(), triangle, mat.NewSymBandDense(2, 1, []float64{1, 2, 3, 0})} {
		m := must(FromMatrix(source, Labels{}))
		if _, _, values := m.CSR(); !mat.Equal(m, source) || slices.Contains(values, 0) {
			t.Errorf("%T gives %s", source, dump(m))
		}
	}
	for want, source := range map[string]mat.Matrix{
		`row 2 ("2"), column 1 ("term_1"): the value -1`: dense([]float64{0}, []float64{-1}),
		"infinite": dense([]float64{math.Inf(1)}), "empty": &mat.Dense{}, "no matrix": (*mat.Dense)(nil), "was given": &Matrix{},
	} {
		_, err := FromMatrix(source, Labels{})
		checkError(t, err, want)
	}
	_, err := FromMatrix(x, Labels{IDs: parts("a")})
	checkError(t, err, "1 ids for 3 rows")
}

func TestFromCSR(t *testing.T) {
	index := []int32{2, 0, 2, 1}
	m, err := FromCSR(2, 3, []int{0, 3, 4}, index, []float64{1, 2, 3, 0}, Labels{})
	checkMatrix(t, m, err, "1 term_1=2 term_3=4 | 2")
	if index[0] != 2 {
		t.Error("the caller's slice was changed")
	}
	_, err = FromCSR(2, 2, []int{0, 3, 4}, index, make([]float64, 4), Labels{})
	checkError(t, err, "column index 2")
	_, err = FromCSR(2, 3, []int{0, 5, 4}, index, make([]float64, 4), Labels{})
	checkError(t, err, "row starts")
}

func TestFromSlices(t *testing.T) {
	a, b := dense([]float64{1, 0}, []float64{0, 2}), dense([]float64{3, 0})
	m, err := FromSlices([]mat.Matrix{a, nil, b})
	checkMatrix(t, m, err, "1@1 term_1=1 | 2@1 term_2=2 | 1@3 term_1=3")
	if got := must(m.Labels().Timeline(Period{})).Counts; !slices.Equal(got, []int{2, 0, 1}) {
		t.Errorf("counts %v", got)
	}
	many := must(FromSlices(slices.Repeat([]mat.Matrix{b}, 200)))
	if got := len(must(many.Labels().Timeline(Period{})).Names); got != 200 {
		t.Errorf("200 slices make %d periods", got)
	}
	_, err = FromSlices([]mat.Matrix{a, b.T()})
	checkError(t, err, "slice 2 has 1 columns")
	_, err = FromSlices(nil)
	checkError(t, err, "no rows")
}

func TestRowsKeepTheirLabels(t *testing.T) {
	m := must(readCase{content: "id,year,party,text\na,1990,red,cats\nb,1991,blue,the\nc,1992,red,dogs\n"}.read(t)).Rows([]int{2, 1, 2})
	checkMatrix(t, m, nil, "c@1992 dogs=1 | b@1991 | c@1992 dogs=1")
	if l := m.Labels(); l.Texts[1] != "the" || l.Metadata[0].Values[1] != "blue" {
		t.Errorf("labels %v", l)
	}
}
