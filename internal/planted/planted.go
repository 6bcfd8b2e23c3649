// Package planted draws matrices whose number of topics is known, for tests.
package planted

import (
	"math"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Sample is a drawn matrix.
type Sample struct {
	X     *mat.Dense
	Times []time.Time // one per row, or nil
}

// Generator draws matrices of one kind. Those of Noise ignore the rank.
type Generator struct {
	Name string
	draw func(s source, k int) Sample
}

// Draw returns the matrix of the given rank and seed.
func (g Generator) Draw(rank int, seed uint64) Sample {
	return g.draw(source{rand.New(rand.NewPCG(seed, uint64(rank)))}, rank)
}

// Counts draws words for documents.
var Counts = []Generator{
	{"dirichlet", func(s source, k int) Sample {
		return s.multinomial(product(s.mixtures(500, flat(k, 0.2)), s.mixtures(k, flat(400, 0.1))), 100)
	}},
	{"blocks", func(s source, k int) Sample {
		return s.poisson(s.lengths(product(s.mixtures(400, flat(k, 0.3)), s.blocks(k, 300, 0.25)), 80, 0.3))
	}},
	{"zipf", func(s source, k int) Sample {
		return s.poisson(s.lengths(product(s.mixtures(800, flat(k, 0.1)), s.zipfTopics(k, 1500)), 120, 0.6))
	}},
	{"uneven", func(s source, k int) Sample {
		sizes := floats.LogSpan(make([]float64, k), 0.4, 0.05)
		return s.poisson(s.lengths(product(s.mixtures(600, sizes), s.mixtures(k, flat(500, 0.05))), 100, 0.4))
	}},
	{"short", func(s source, k int) Sample {
		return s.multinomial(product(s.mixtures(1000, flat(k, 0.1)), s.mixtures(k, flat(800, 0.05))), 20)
	}},
	{"bursty", func(s source, k int) Sample {
		rates := s.lengths(product(s.mixtures(500, flat(k, 0.2)), s.mixtures(k, flat(400, 0.1))), 150, 0.4)
		return s.poisson(each(rates, func(_, _ int, rate float64) float64 { return rate * s.gamma(1) }))
	}},
	{"gamma", func(s source, k int) Sample {
		return s.poisson(product(s.gammas(200, k, 0.5), s.gammas(k, 120, 0.4)))
	}},
}

// Measurements are dense tables with Gaussian noise, cut off at zero.
var Measurements = []Generator{
	{"gaussian", func(s source, k int) Sample {
		return s.gaussian(product(s.gammas(200, k, 0.5), s.gammas(k, 60, 0.5)), 0.3)
	}},
	{"uniform", func(s source, k int) Sample {
		return s.gaussian(product(s.uniforms(150, k), s.uniforms(k, 80)), 0.1)
	}},
	{"small", func(s source, k int) Sample {
		return s.gaussian(product(s.gammas(60, k, 0.5), s.blocks(k, 48, 0.1)), 0.02)
	}},
}

// Binary draws 0/1 tables.
var Binary = []Generator{
	{"sigmoid", func(s source, k int) Sample {
		logits := product(s.spikes(400, k, 0.25, 1.8), s.spikes(k, 200, 0.25, 1.8))
		return s.bernoulli(each(logits, func(_, _ int, v float64) float64 { return sigmoid(v - 3) }))
	}},
	{"groups", func(s source, k int) Sample {
		return s.bernoulli(each(mat.NewDense(300, 150, nil), func(i, j int, _ float64) float64 {
			if i%k == j%k {
				return 0.6
			}
			return 0.05
		}))
	}},
	{"overlapping", func(s source, k int) Sample {
		shared := product(s.spikes(400, k, 1.5/float64(k), 1), s.blocks(k, 180, 0))
		return s.bernoulli(each(shared, func(_, _ int, v float64) float64 { return 0.04 + 0.6*math.Ceil(v) }))
	}},
	{"thresholded", func(s source, k int) Sample {
		rates := s.lengths(product(s.mixtures(500, flat(k, 0.15)), s.mixtures(k, flat(300, 0.1))), 60, 0.2)
		return s.bernoulli(each(rates, func(_, _ int, rate float64) float64 { return 1 - math.Exp(-rate) }))
	}},
}

// Dated draws documents over eight years, from topics that drift.
var Dated = []Generator{
	{"drifting", func(s source, k int) Sample {
		return s.drift(s.mixtures(k, flat(400, 0.1)), s.mixtures(k, flat(400, 0.1)), 0.4, 80)
	}},
	{"drifting blocks", func(s source, k int) Sample {
		return s.drift(s.blocks(k, 300, 0.15), s.blocks(k, 300, 0.15), 1, 60)
	}},
	{"steady", func(s source, k int) Sample {
		topics := s.zipfTopics(k, 600)
		return s.drift(topics, topics, 0, 70)
	}},
}

// CountNoise has no topics, only rows and columns that may differ in weight.
var CountNoise = []Generator{
	{"poisson", func(s source, _ int) Sample { return s.poisson(s.margins(300, 200, 0, 0, 0.5)) }},
	{"uneven totals", func(s source, _ int) Sample { return s.poisson(s.margins(500, 400, 0.8, 1.2, 0.1)) }},
	{"overdispersed", func(s source, _ int) Sample {
		return s.poisson(each(s.margins(300, 200, 0.4, 0.8, 1), func(_, _ int, v float64) float64 { return v * s.gamma(0.5) }))
	}},
}

// MeasurementNoise is CountNoise for dense tables.
var MeasurementNoise = []Generator{
	{"uniform noise", func(s source, _ int) Sample { return Sample{X: s.uniforms(200, 80)} }},
	{"gaussian noise", func(s source, _ int) Sample { return s.gaussian(s.margins(150, 60, 0.3, 0.5, 5), 1) }},
}

// BinaryNoise is CountNoise for 0/1 tables.
var BinaryNoise = []Generator{
	{"coin flips", func(s source, _ int) Sample { return s.bernoulli(s.margins(300, 150, 0, 0, 0.2)) }},
	{"uneven logits", func(s source, _ int) Sample {
		return s.bernoulli(each(s.margins(400, 150, 0.8, 1, 0.2), func(_, _ int, odds float64) float64 { return odds / (1 + odds) }))
	}},
	{"uneven rates", func(s source, _ int) Sample {
		return s.bernoulli(each(s.margins(400, 200, 0.6, 1, 0.1), func(_, _ int, rate float64) float64 { return 1 - math.Exp(-rate) }))
	}},
}

// DatedNoise is CountNoise with dates.
var DatedNoise = []Generator{
	{"dated noise", func(s source, _ int) Sample {
		return Sample{s.poisson(s.margins(480, 300, 0.5, 1, 0.2)).X, years(480)}
	}},
}

type source struct{ *rand.Rand }

// gamma draws with the given shape and a mean of one.
func (s source) gamma(shape float64) float64 {
	return distuv.Gamma{Alpha: shape, Beta: shape, Src: s}.Rand()
}

func each(x *mat.Dense, f func(i, j int, v float64) float64) *mat.Dense {
	x.Apply(f, x)
	return x
}

func product(w, h *mat.Dense) *mat.Dense {
	var x mat.Dense
	x.Mul(w, h)
	return &x
}

func flat(n int, v float64) []float64 { return floats.Span(make([]float64, n), v, v) }

func sigmoid(v float64) float64 { return 1 / (1 + math.Exp(-v)) }

func unitRows(x *mat.Dense) *mat.Dense {
	for i := range x.RawMatrix().Rows {
		floats.Scale(1/floats.Sum(x.RawRowView(i)), x.RawRowView(i))
	}
	return x
}

func (s source) gammas(rows, cols int, shape float64) *mat.Dense {
	return each(mat.NewDense(rows, cols, nil), func(_, _ int, _ float64) float64 { return s.gamma(shape) })
}

func (s source) uniforms(rows, cols int) *mat.Dense {
	return each(mat.NewDense(rows, cols, nil), func(_, _ int, _ float64) float64 { return s.Float64() })
}

// spikes fills a share of the cells with numbers near size.
func (s source) spikes(rows, cols int, share, size float64) *mat.Dense {
	return each(s.uniforms(rows, cols), func(_, _ int, v float64) float64 {
		if v > share {
			return 0
		}
		return size * (0.75 + s.Float64()/2)
	})
}

// mixtures draws rows from a Dirichlet distribution.
func (s source) mixtures(rows int, alpha []float64) *mat.Dense {
	return unitRows(each(mat.NewDense(rows, len(alpha), nil), func(_, j int, _ float64) float64 { return alpha[j]*s.gamma(alpha[j]) + 1e-300 }))
}

// blocks gives each topic terms of its own, and spreads a share of its weight over all terms.
func (s source) blocks(k, terms int, background float64) *mat.Dense {
	own := unitRows(each(mat.NewDense(k, terms, nil), func(t, j int, _ float64) float64 {
		if j*k/terms != t {
			return 0
		}
		return s.gamma(2)
	}))
	return each(own, func(_, _ int, v float64) float64 { return (1-background)*v + background/float64(terms) })
}

// zipfTopics share one vocabulary with Zipf's frequencies, and each favours some of its terms.
func (s source) zipfTopics(k, terms int) *mat.Dense {
	return unitRows(each(s.gammas(k, terms, 0.2), func(_, j int, v float64) float64 { return (0.3 + v) / float64(j+10) }))
}

// lengths scales rows by log-normal draws around median.
func (s source) lengths(x *mat.Dense, median, sigma float64) *mat.Dense {
	for i := range x.RawMatrix().Rows {
		floats.Scale(median*math.Exp(sigma*s.NormFloat64()), x.RawRowView(i))
	}
	return x
}

// margins is a matrix of rank one with log-normal row and column factors.
func (s source) margins(rows, cols int, rowSigma, colSigma, median float64) *mat.Dense {
	left, right := mat.NewDense(rows, 1, flat(rows, 1)), mat.NewDense(cols, 1, flat(cols, 1))
	return product(s.lengths(left, median, rowSigma), mat.DenseCopyOf(s.lengths(right, 1, colSigma).T()))
}

func (s source) poisson(rates *mat.Dense) Sample {
	return Sample{X: each(rates, func(_, _ int, rate float64) float64 { return distuv.Poisson{Lambda: rate, Src: s}.Rand() })}
}

func (s source) multinomial(probabilities *mat.Dense, words int) Sample {
	for i := range probabilities.RawMatrix().Rows {
		row := probabilities.RawRowView(i)
		terms := distuv.NewCategorical(row, s)
		clear(row)
		for range words {
			row[int(terms.Rand())]++
		}
	}
	return Sample{X: probabilities}
}

func (s source) gaussian(means *mat.Dense, sigma float64) Sample {
	return Sample{X: each(means, func(_, _ int, v float64) float64 { return max(0, v+sigma*s.NormFloat64()) })}
}

func (s source) bernoulli(probabilities *mat.Dense) Sample {
	return Sample{X: each(probabilities, func(_, _ int, p float64) float64 {
		if s.Float64() < p {
			return 1
		}
		return 0
	})}
}

const periods = 8

func years(rows int) []time.Time {
	times := make([]time.Time, rows)
	for i := range times {
		times[i] = time.Date(2001+i*periods/rows, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return times
}

// drift moves each topic, year by year, a share of the way from its row of first to its row of last.
func (s source) drift(first, last *mat.Dense, share float64, rowsPerPeriod int) Sample {
	k, terms := first.Dims()
	rates := mat.NewDense(periods*rowsPerPeriod, terms, nil)
	for p := range periods {
		moved := share * float64(p) / (periods - 1)
		topics := each(mat.DenseCopyOf(first), func(t, j int, v float64) float64 { return (1-moved)*v + moved*last.At(t, j) })
		rates.Slice(p*rowsPerPeriod, (p+1)*rowsPerPeriod, 0, terms).(*mat.Dense).Mul(s.mixtures(rowsPerPeriod, flat(k, 0.15)), topics)
	}
	return Sample{s.poisson(s.lengths(rates, 100, 0.3)).X, years(periods * rowsPerPeriod)}
}
