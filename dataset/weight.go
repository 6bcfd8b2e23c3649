package dataset

import (
	"math"
	"slices"
	"sync"

	"github.com/nmfkit/nmfkit/internal/enum"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// Weighting is a way to rescale cells before a fit. Each keeps zeros and missing cells as they are.
type Weighting int

// The weightings.
const (
	Unweighted Weighting = iota // the cells as they are
	TFIDF                       // see [Matrix.TFIDF]
	Binary                      // 1 for every cell above zero
	Log                         // log(1+x)
)

var weightingNames = enum.Names[Weighting]{"none", "tfidf", "binary", "log"}

func (w Weighting) String() string { return weightingNames.String(w) }

// MarshalText spells w.
func (w Weighting) MarshalText() ([]byte, error) { return []byte(w.String()), nil }

// UnmarshalText reads "none", "tfidf", "binary" or "log".
func (w *Weighting) UnmarshalText(text []byte) error { return weightingNames.Parse(w, text) }

// TFIDF multiplies each column j by
//
//	idf[j] = ln((1+rows) / (1+df[j])) + 1
//
// where df[j] counts the rows that hold term j, and then scales each row to
// unit Euclidean length, as scikit-learn does.
func (m *Matrix) TFIDF() *Matrix { return m.Weight(TFIDF) }

// Binary replaces every cell above zero with 1.
func (m *Matrix) Binary() *Matrix { return m.Weight(Binary) }

// Log replaces every cell x with log(1+x).
func (m *Matrix) Log() *Matrix { return m.Weight(Log) }

// Weight returns m under the weighting w. Weightings chain, as in
// m.Log().TFIDF(), but repeating the last one changes nothing.
func (m *Matrix) Weight(w Weighting) *Matrix {
	if !m.recipe.isChangedBy(w) {
		return m
	}
	step := Step{Weighting: w}
	if w == TFIDF {
		df := make([]int, m.cells.Cols)
		addDocumentFrequencies(df, m.cells)
		step.IDF = inverseFrequencies(df, m.cells.Rows)
	}
	return m.weighted(step)
}

func addDocumentFrequencies(df []int, cells *sparse.Matrix[float64]) {
	// Each task counts apart, so it needs many more cells than there are columns.
	size := max(1<<16, 8*len(df), len(cells.Index)/parallel.Threads(0)+1)
	var mutex sync.Mutex
	parallel.Ranges(0, len(cells.Index), size, func(_, lo, hi int) {
		counts, values := make([]int32, len(df)), cells.Value[lo:hi]
		for p, j := range cells.Index[lo:hi] {
			if values[p] > 0 {
				counts[j]++
			}
		}
		mutex.Lock()
		defer mutex.Unlock()
		for j, n := range counts {
			df[j] += int(n)
		}
	})
}

func inverseFrequencies(df []int, rows int) []float64 {
	idf := make([]float64, len(df))
	for j, n := range df {
		idf[j] = math.Log(float64(1+rows)/float64(1+n)) + 1
	}
	return idf
}

// rowsPerTask is how many rows a worker takes at a time.
const rowsPerTask = 512

func (m *Matrix) weighted(step Step) *Matrix {
	cells := *m.cells
	cells.Value = make([]float64, len(cells.Value))
	parallel.Ranges(0, cells.Rows, rowsPerTask, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			index, src := m.cells.Row(i)
			_, dst := cells.Row(i)
			step.weightRow(dst, src, index)
		}
	})
	out := *m
	out.cells, out.recipe = &cells, m.recipe.then(step)
	return &out
}

func (s Step) weightRow(dst, src []float64, index []int32) {
	switch s.Weighting {
	case Binary:
		for p, v := range src {
			dst[p] = v
			if v > 0 {
				dst[p] = 1
			}
		}
	case Log:
		for p, v := range src {
			dst[p] = math.Log1p(v)
		}
	case TFIDF:
		unitRow(dst, src, index, s.IDF)
	default:
		copy(dst, src)
	}
}

// unitRow sets dst to src times the columns' factors, scaled to unit length.
func unitRow(dst, src []float64, index []int32, factors []float64) {
	// Dividing by the largest cell first keeps the squares from overflowing or vanishing.
	largest := 0.0
	for _, v := range src {
		if v > largest {
			largest = v
		}
	}
	squares := 0.0
	for p, v := range src {
		dst[p] = v / largest * factors[index[p]]
		if v > 0 {
			squares += dst[p] * dst[p]
		}
	}
	scale := 1 / math.Sqrt(squares)
	for p := range dst {
		dst[p] *= scale
	}
}

// Step is one weighting as it was applied.
type Step struct {
	Weighting Weighting `json:"weighting"`
	IDF       []float64 `json:"idf,omitempty"` // one per term, for TFIDF
}

func (s Step) equal(t Step) bool { return s.Weighting == t.Weighting && slices.Equal(s.IDF, t.IDF) }
