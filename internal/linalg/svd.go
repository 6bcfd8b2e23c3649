package linalg

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// SVD holds the leading singular triplets of a matrix, largest first. A
// triplet past the matrix's rank has the value zero.
type SVD[T Float] struct {
	Values      []float64
	Left, Right simd.Matrix[T] // one vector per column
}

// Effort trades an SVD's time for its accuracy.
type Effort struct {
	Oversampling    int // extra vectors in the subspace; padding adds more for free
	PowerIterations int
}

// The efforts in use.
var (
	Rough   = Effort{0, 4} // for a start that has spare topics
	Careful = Effort{8, 5} // for one that has none
)

// NewSVD finds k triplets by randomized subspace iteration (Halko, Martinsson
// and Tropp 2011). It is exact when the subspace spans the matrix's shorter side.
func NewSVD[T Float](ctx context.Context, d *Data[T], k int, effort Effort, seed uint64, threads int) (*SVD[T], error) {
	short, long := &d.X, &d.Transposed
	if short.Rows > long.Rows {
		short, long = long, short
	}
	width := min(max(simd.Pad(k+effort.Oversampling), 16), short.Rows)
	basis, image := simd.NewMatrix[T](short.Rows, width), simd.NewMatrix[T](long.Rows, width)
	toLong, toShort := NewPass(long, width, threads), NewPass(short, width, threads)
	if width == short.Rows {
		for i := range width {
			basis.Row(i)[i] = 1
		}
	} else {
		FillRandom(basis, -1, 1, seed, threads)
		for range effort.PowerIterations {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			toLong.Multiply(image, basis)
			toShort.Multiply(basis, image)
			if err := orthonormalize(basis, threads); err != nil {
				return nil, err
			}
		}
	}
	toLong.Multiply(image, basis)

	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(width, MomentsOf(image, threads).Gram), true) {
		return nil, errNoSVD
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	squares := eigen.Values(nil) // rising
	s := &SVD[T]{Values: make([]float64, k)}
	forBasis, forImage := mat.NewDense(width, k, nil), mat.NewDense(width, k, nil)
	for j := range k {
		from := width - 1 - j
		if squares[from] <= Roundoff[T]()*squares[width-1] {
			break
		}
		s.Values[j] = math.Sqrt(squares[from])
		for i := range width {
			forBasis.Set(i, j, vectors.At(i, from))
			forImage.Set(i, j, vectors.At(i, from)/s.Values[j])
		}
	}
	s.Left, s.Right = basis.Columns(0, k), image.Columns(0, k)
	Rotate(s.Left, basis, forBasis, threads)
	Rotate(s.Right, image, forImage, threads)
	if short != &d.X {
		s.Left, s.Right = s.Right, s.Left
	}
	return s, nil
}

var errNoSVD = errors.New("the singular value decomposition failed: use a random start (--init random, Options.Init)")

// Roundoff is the relative error of a long sum of products in T, whose errors mostly cancel.
func Roundoff[T Float]() float64 {
	if one := T(1); one+1e-10 == one {
		return 1e-9
	}
	return 1e-14
}

// orthonormalize is Cholesky QR with a small shift, which keeps it from failing
// on dependent columns. It repeats while the columns are close to dependent.
func orthonormalize[T Float](f simd.Matrix[T], threads int) error {
	k := f.Cols
	for range 4 {
		moments := MomentsOf(f, threads)
		var factor mat.Cholesky
		gram := mat.NewSymDense(k, nil)
		for shift := 100 * Roundoff[T](); ; shift *= 10 {
			gram.CopySym(mat.NewSymDense(k, moments.Gram))
			for j := range k {
				gram.SetSym(j, j, gram.At(j, j)*(1+shift)+1e-30)
			}
			if factor.Factorize(gram) {
				break
			}
			if shift > 1 {
				return errNoSVD
			}
		}
		var inverse mat.TriDense
		upper := factor.RawU()
		var illConditioned mat.Condition // expected: the next round mends it
		if err := inverse.InverseTri(upper); err != nil && !errors.As(err, &illConditioned) {
			return errNoSVD
		}
		Rotate(f, f, mat.DenseCopyOf(&inverse), threads)
		independent := true
		for j := range k {
			independent = independent && upper.At(j, j) >= 0.03*moments.Norm(j)
		}
		if independent {
			break
		}
	}
	return nil
}

// FillRandom sets each entry of f to a uniform draw between lo and hi.
func FillRandom[T Float](f simd.Matrix[T], lo, hi float64, seed uint64, threads int) {
	eachRowRandom(f.Rows, seed, threads, func(i int, rng *rand.PCG) {
		row := f.Row(i)
		for j := range row {
			row[j] = T(lo + (hi-lo)*uniform(rng))
		}
	})
}

// eachRowRandom visits rows in parallel, with draws that depend on the seed alone.
func eachRowRandom(rows int, seed uint64, threads int, visit func(i int, rng *rand.PCG)) {
	parallel.Ranges(threads, rows, rowsPerTask, func(_, lo, hi int) {
		rng := rand.NewPCG(seed, uint64(lo))
		for i := lo; i < hi; i++ {
			visit(i, rng)
		}
	})
}

// uniform draws from the open interval between 0 and 1.
func uniform(rng *rand.PCG) float64 { return (float64(int64(rng.Uint64()>>12)) + 0.5) / (1 << 52) }
