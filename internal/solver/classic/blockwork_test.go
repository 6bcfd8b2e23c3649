package classic

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/sparse"
)

// bandedProblem returns rows of which some are empty, and topics that each favour their own terms.
func bandedProblem(rows, terms, k int) (*sparse.Matrix[float64], simd.Matrix[float32]) {
	rng := rand.New(rand.NewPCG(1, 2))
	x, h := &sparse.Matrix[float64]{Rows: rows, Cols: terms, Start: []int{0}}, simd.NewMatrix[float32](terms, k)
	for i := range rows {
		for j := range terms {
			if i%50 > 0 && rng.IntN(4) == 0 {
				x.Index, x.Value = append(x.Index, int32(j)), append(x.Value, float64(1+rng.IntN(3)))
			}
		}
		x.Start = append(x.Start, len(x.Index))
	}
	linalg.FillRandom(h, 0.01, 0.1, 1, 1)
	for j := range terms {
		h.Row(j)[j%k] += 3
	}
	return x, h
}

func statisticsOf(x *sparse.Matrix[float64], h simd.Matrix[float32], beta float64, threads int) *Statistics {
	work, total := &blockWork{beta: beta, scale: 1, threads: threads}, NewStatistics(h.Rows, h.Cols)
	work.use(h)
	work.add(total, x)
	work.flush(total)
	return total
}

func numbersOf(s *Statistics) []float64 {
	return slices.Concat([]float64{s.Loss}, s.W.Sums, s.W.Gram, linalg.Dense(s.Terms, 1, 1).RawMatrix().Data)
}

func TestStatisticsOfSeparateBlocksAddUp(t *testing.T) {
	x, h := bandedProblem(4*bandRows+500, 24, 3)
	for _, beta := range []float64{Frobenius, KL} {
		total := NewStatistics(h.Rows, h.Cols)
		for _, rows := range [][2]int{{30_001, x.Rows}, {0, 1}, {1, 30_001}} {
			total.Add(statisticsOf(x.Band(rows[0], rows[1]), h, beta, 1), 1)
		}
		whole := numbersOf(statisticsOf(x, h, beta, 1))
		if !floats.EqualApprox(numbersOf(total), whole, 1e-4) {
			t.Errorf("beta %v: the parts add up to %v, the whole has %v", beta, numbersOf(total), whole)
		}
		if !slices.Equal(numbersOf(statisticsOf(x, h, beta, 7)), whole) {
			t.Errorf("beta %v: 7 threads give other bits", beta)
		}
	}
}

func TestStatisticsMatchExactWeights(t *testing.T) {
	x, h := bandedProblem(300, 90, 11)
	topics := linalg.ToTopics(linalg.Convert[float64](h, 1, 1), 1)
	for _, beta := range []float64{Frobenius, KL} {
		data := NewData(x, beta)
		w, err := NewTopics(topics, beta, 1).Weights(t.Context(), data, RowPenalty{})
		if err != nil {
			t.Fatal(err)
		}
		var cells, want mat.Dense
		cells.Mul(w, topics)
		cells.Apply(func(i, j int, y float64) float64 {
			if beta == KL && y > 0 {
				return x.At(i, j) / y
			}
			return x.At(i, j)
		}, &cells)
		if want.Mul(cells.T(), w); beta == KL {
			want.MulElem(&want, topics.T())
		}
		got := statisticsOf(x, h, beta, 3)
		var off mat.Dense
		off.Sub(linalg.Dense(got.Terms, 1, 1), &want)
		if loss, share := data.Loss(w, topics, 1), off.Norm(2)/want.Norm(2); math.Abs(got.Loss/loss-1) > 1e-3 || share > 0.01 {
			t.Errorf("beta %v: loss %v, want %v; the terms are off by a share of %v", beta, got.Loss, loss, share)
		}
	}
}
