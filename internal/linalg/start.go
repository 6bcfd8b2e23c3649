package linalg

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// StartMethod is a way to make starting factors.
type StartMethod int

// The methods. The NNDSVD ones follow Boutsidis and Gallopoulos (2008).
const (
	NNDSVDAverage StartMethod = iota // zeros become the mean of X
	NNDSVD                           // zeros stay
	NNDSVDRandom                     // zeros become draws up to a hundredth of the mean
	AbsoluteSVD                      // the singular vectors without their signs
	Random                           // uniform draws whose product has the mean of X
	Merged                           // NNDSVDAverage from a rough SVD, for the classic solver to fit and merge spare topics
)

// Start describes the starting factors of a fit.
type Start struct {
	Method StartMethod
	Rank   int
	Seed   uint64
	// W and H, if set, take the place of Method. They are in the data's units, and H is topics by terms.
	W, H *mat.Dense
}

// Starter makes starting factors for one matrix, and shares one SVD among them. It is safe for concurrent use.
type Starter[T Float] struct {
	Data *Data[T]
	// Scale is the one that Data was made with.
	Scale float64
	// Rank is the largest that will be asked for, if there will be several.
	Rank int

	lock sync.Mutex
	svd  *SVD[T]
}

// Factors returns starting factors for Data, h with a column per topic.
func (s *Starter[T]) Factors(ctx context.Context, start Start, threads int) (w, h simd.Matrix[T], err error) {
	if start.W != nil {
		root := math.Sqrt(s.Scale)
		return Convert[T](View(start.W), root, threads), Convert[T](FromTopics(start.H, threads), root, threads), nil
	}
	k, mean := start.Rank, s.Data.Mean()
	w, h = simd.NewMatrix[T](s.Data.X.Rows, k), simd.NewMatrix[T](s.Data.X.Cols, k)
	if start.Method == Random {
		most := 2 * math.Sqrt(mean/float64(k))
		FillRandom(w, 0, most, 2*start.Seed, threads)
		FillRandom(h, 0, most, 2*start.Seed+1, threads)
		return w, h, nil
	}
	svd, err := s.decomposition(ctx, start, threads)
	if err != nil {
		return w, h, err
	}
	left, right := svd.halves(start.Method, k, threads)
	takeHalf(w, svd.Left, left, start.Method, mean, 2*start.Seed, threads)
	takeHalf(h, svd.Right, right, start.Method, mean, 2*start.Seed+1, threads)
	return w, h, nil
}

func (s *Starter[T]) decomposition(ctx context.Context, start Start, threads int) (*SVD[T], error) {
	effort := Careful
	if start.Method == Merged {
		effort = Rough
	}
	if s.Rank < start.Rank {
		return NewSVD(ctx, s.Data, start.Rank, effort, start.Seed, threads)
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	var err error
	if s.svd == nil {
		s.svd, err = NewSVD(ctx, s.Data, s.Rank, effort, start.Seed, threads)
	}
	return s.svd, err
}

// half turns entry v of singular vector j into max(v plus[j], -v minus[j]).
type half struct{ plus, minus []float64 }

// halves picks, for each triplet, the sign whose part of the two vectors holds more, and its scale.
func (s *SVD[T]) halves(method StartMethod, k, threads int) (left, right half) {
	left, right = half{make([]float64, k), make([]float64, k)}, half{make([]float64, k), make([]float64, k)}
	u, v := signedNorms(s.Left, k, threads), signedNorms(s.Right, k, threads)
	for j, value := range s.Values[:k] {
		positive, negative := u.plus[j]*v.plus[j], u.minus[j]*v.minus[j]
		root := math.Sqrt(value * max(positive, negative))
		switch {
		case j == 0 || method == AbsoluteSVD:
			root = math.Sqrt(value)
			left.plus[j], left.minus[j], right.plus[j], right.minus[j] = root, root, root, root
		case root == 0:
		case positive >= negative:
			left.plus[j], right.plus[j] = root/u.plus[j], root/v.plus[j]
		default:
			left.minus[j], right.minus[j] = root/u.minus[j], root/v.minus[j]
		}
	}
	return left, right
}

// signedNorms returns the lengths of the positive and of the negative part of the first k columns.
func signedNorms[T Float](f simd.Matrix[T], k, threads int) half {
	parts := make([][]float64, (f.Rows+rowsPerTask-1)/rowsPerTask)
	parallel.Ranges(threads, f.Rows, rowsPerTask, func(_, lo, hi int) {
		part := make([]float64, 2*k)
		plus, minus := part[:k], part[k:][:k]
		for i := lo; i < hi; i++ {
			for j, entry := range f.Row(i)[:k] {
				v := float64(entry)
				up, down := v+math.Abs(v), v-math.Abs(v) // the signs are too random to branch on
				plus[j] += up * up
				minus[j] += down * down
			}
		}
		parts[lo/rowsPerTask] = part
	})
	total := parts[0]
	for _, part := range parts[1:] {
		floats.Add(total, part)
	}
	for j := range total {
		total[j] = math.Sqrt(total[j]) / 2
	}
	return half{total[:k], total[k:]}
}

// takeHalf writes p of the singular vectors to dst, and fills its zeros as the method says.
func takeHalf[T Float](dst, vectors simd.Matrix[T], p half, method StartMethod, mean float64, seed uint64, threads int) {
	// Below this an entry is rounding error, which must not decide where the fill goes.
	const negligible = 1e-6
	fills := make([]float64, dst.Cols)
	for j := range fills {
		// A component past the matrix's rank has nothing else to start from.
		if method == NNDSVDAverage || method == Merged || method == NNDSVDRandom || p.plus[j]+p.minus[j] == 0 {
			fills[j] = mean
		}
	}
	eachRowRandom(dst.Rows, seed, threads, func(i int, rng *rand.PCG) {
		row, from := dst.Row(i), vectors.Row(i)
		for j := range row {
			fill := fills[j]
			if method == NNDSVDRandom || p.plus[j]+p.minus[j] == 0 {
				fill *= uniform(rng) / 100
			}
			v := float64(from[j])
			v = ((v+math.Abs(v))*p.plus[j] + (math.Abs(v)-v)*p.minus[j]) / 2
			bits, fillBits := math.Float64bits(v), math.Float64bits(fill)
			if bits < math.Float64bits(negligible) { // on integers this compiles without a branch
				bits = fillBits
			}
			row[j] = T(math.Float64frombits(bits))
		}
	})
}
