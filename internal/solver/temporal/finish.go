package temporal

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
	"github.com/nmfkit/nmfkit/internal/solver/classic"
)

// Sizes returns the sums of the columns of w within each period, indexed by period and topic.
func Sizes(w *mat.Dense, index []int, periods int) [][]float64 {
	_, k := w.Dims()
	sizes := slices.Collect(slices.Chunk(make([]float64, periods*k), k))
	for i, t := range index {
		floats.Add(sizes[t], w.RawRowView(i))
	}
	return sizes
}

// finish takes the topics of the filled periods, gives each row the weights that
// Weights would, and recomputes the objective in double precision.
func (f *Fitter) finish(ctx context.Context, r *Result, topics []*mat.Dense, links links, weights weights, threads int) (err error) {
	k, _ := topics[0].Dims()
	r.PeriodH, r.RowPenalty = interpolate(topics, f.filled, f.data.Periods, threads), rowPenalty(weights.sparse, k)
	var loss float64
	if r.W, loss, err = f.data.Weights(ctx, r.PeriodH, r.RowPenalty, threads); err != nil {
		return err
	}
	r.H = f.data.meanTopics(r.W, r.PeriodH, threads)
	normalizeRows(r.H)
	for j := range k {
		if floats.Max(r.H.RawRowView(j)) == 0 { // No row uses the topic, so its terms mean nothing.
			for _, h := range r.PeriodH {
				clear(h.RawRowView(j))
			}
		}
	}
	roughness := parallel.Sum(threads, len(topics), 1, func(_, t, _ int) (total float64) {
		links.each(t, func(s int, strength float64) {
			if s < t {
				total += strength * squaredDistance(topics[s].RawMatrix().Data, topics[t].RawMatrix().Data) / 2
			}
		})
		return total
	})
	r.Trace.Amend([]float64{loss, weights.smooth * roughness, weights.sparse * simd.Sum(r.W.RawMatrix().Data)})
	return nil
}

func rowPenalty(sparsity float64, k int) classic.RowPenalty {
	return classic.RowPenalty{L1: slices.Repeat([]float64{sparsity}, k), Ridge: make([]float64, k)}
}

func squaredDistance(x, y []float64) (total float64) {
	var buffer [512]float64
	for lo := 0; lo < len(x); lo += len(buffer) {
		hi := min(len(x), lo+len(buffer))
		difference := floats.SubTo(buffer[:hi-lo], x[lo:hi], y[lo:hi])
		total += simd.Dot(difference, difference)
	}
	return total
}

// interpolate returns the topics of all periods. An empty one takes them from the filled ones around it.
func interpolate(topics []*mat.Dense, filled []period, periods, threads int) []*mat.Dense {
	all := make([]*mat.Dense, periods)
	parallel.For(threads, periods, func(_, number int) {
		next, found := slices.BinarySearchFunc(filled, number, func(p period, number int) int { return p.number - number })
		if found {
			all[number] = topics[next]
			return
		}
		before, after := max(0, next-1), min(next, len(filled)-1)
		all[number] = mat.DenseCopyOf(topics[before])
		if before != after {
			h, ratio := linalg.View(all[number]), float64(number-filled[before].number)/float64(filled[after].number-number)
			floats.AddScaled(h.Data, ratio, topics[after].RawMatrix().Data)
			normalizeRows(all[number])
		}
	})
	return all
}

// meanTopics averages each topic over the periods, weighted by its size in each.
func (d Data) meanTopics(w *mat.Dense, periodH []*mat.Dense, threads int) *mat.Dense {
	k, terms := periodH[0].Dims()
	mean, sizes := mat.NewDense(k, terms, nil), Sizes(w, d.Index, d.Periods)
	parallel.For(threads, k, func(_, j int) {
		total := 0.0
		for _, size := range sizes {
			total += size[j]
		}
		for t, h := range periodH {
			if sizes[t][j] > 0 {
				floats.AddScaled(mean.RawRowView(j), sizes[t][j]/total, h.RawRowView(j))
			}
		}
	})
	return mean
}
