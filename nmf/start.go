package nmf

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
)

var startMethods = map[Init]linalg.StartMethod{
	NNDSVD: linalg.NNDSVD, NNDSVDAverage: linalg.NNDSVDAverage, NNDSVDRandom: linalg.NNDSVDRandom, SVD: linalg.AbsoluteSVD, Random: linalg.Random, Merged: linalg.Merged,
}

// start describes the starting factors that the options ask for.
func (j *job) start(rank int) (start linalg.Start, err error) {
	start = linalg.Start{Method: startMethods[j.opts.Init], Rank: rank, Seed: j.opts.Seed}
	rows, cols := j.x.Dims()
	switch {
	case j.opts.Start != nil:
		if start.W, err = copyFactor("W", j.opts.Start.W, rows, rank); err == nil {
			start.H, err = copyFactor("H", j.opts.Start.H, rank, cols)
		}
	case j.opts.WarmStart != nil:
		start.H, err = j.opts.WarmStart.topicsOn(j.x.Labels().Terms, rank)
	}
	return start, err
}

func isNil(m mat.Matrix) bool {
	dense, isDense := m.(*mat.Dense)
	return m == nil || isDense && dense == nil
}

func copyFactor(name string, f mat.Matrix, rows, cols int) (*mat.Dense, error) {
	if r, c := f.Dims(); r != rows || c != cols {
		return nil, fmt.Errorf("the starting %s is %d by %d: give one of %d by %d (Options.Start)", name, r, c, rows, cols)
	}
	out := mat.DenseCopyOf(f)
	for at, v := range out.RawMatrix().Data {
		if !(v >= 0) || math.IsInf(v, 0) {
			return nil, fmt.Errorf("the starting %s holds %v in row %d, column %d: give finite numbers that are not negative (Options.Start)", name, v, at/cols+1, at%cols+1)
		}
	}
	if mat.Max(out) == 0 {
		return nil, fmt.Errorf("the starting %s is all zeros: give positive numbers (Options.Start)", name)
	}
	return out, nil
}

// topicsOn returns m's topics on other terms, which are zero where m lacks them.
func (m *Model) topicsOn(terms []string, rank int) (*mat.Dense, error) {
	if m.Rank() != rank {
		return nil, fmt.Errorf("the model to start from has %d topics, not %d: leave the rank unset (-k, Options.Rank)", m.Rank(), rank)
	}
	h := mat.NewDense(rank, len(terms), nil)
	for j, from := range placesIn(m.labels.Terms, terms) {
		if from >= 0 {
			for topic := range rank {
				h.Set(topic, j, m.h.At(topic, from))
			}
		}
	}
	if mat.Max(h) == 0 {
		return nil, errors.New("the model to start from shares no term with the data: start afresh (--warm-start, Options.WarmStart)")
	}
	return h, nil
}
