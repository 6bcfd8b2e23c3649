package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting"
	"github.com/nmfkit/nmfkit/report"
)

// cost is the time and the memory allocated by one use of a feature.
type cost struct {
	name               string
	seconds, megabytes float64
}

// stopwatch times the features whose names match its pattern. After an error it does nothing.
type stopwatch struct {
	pattern string
	costs   []cost
	err     error
}

func (s *stopwatch) wants(name string) bool {
	matched, _ := path.Match(s.pattern, name)
	return matched && s.err == nil
}

// time keeps the best of three runs, or of one if that is long.
func (s *stopwatch) time(name string, work func() error) {
	if !s.wants(name) {
		return
	}
	best := cost{name: name, seconds: math.Inf(1)}
	for run := 0; run < 3 && s.err == nil && (run == 0 || best.seconds < 0.5); run++ {
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		began := time.Now()
		if err := work(); err != nil {
			s.err = fmt.Errorf("%s: %w", name, err)
		}
		best.seconds = min(best.seconds, time.Since(began).Seconds())
		runtime.ReadMemStats(&after)
		best.megabytes = float64(after.TotalAlloc-before.TotalAlloc) / 1e6
	}
	s.costs = append(s.costs, best)
}

func failure[T any](_ T, err error) error { return err }

// timeFeatures shows how each feature's cost grows with the number of documents.
func timeFeatures(documents int, pattern string) error {
	dir, err := os.MkdirTemp("", "nmfkit-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	small, large := &stopwatch{pattern: pattern}, &stopwatch{pattern: pattern}
	for i, s := range []*stopwatch{small, large} {
		corpus := zipfCorpus{documents: documents * (1 + 9*i), terms: 2000, topics: 13, length: 50, skewed: true}
		if s.everyFeature(context.Background(), corpus, dir); s.err != nil {
			return s.err
		}
	}
	fmt.Printf("| feature | ms at %d documents | ms at %d | time grows by | MB allocated | memory grows by |\n|---|--:|--:|--:|--:|--:|\n", documents, 10*documents)
	for i, a := range small.costs {
		b := large.costs[i]
		fmt.Printf("| %s | %.1f | %.1f | %.1f | %.0f | %.1f |\n", a.name, 1e3*a.seconds, 1e3*b.seconds, b.seconds/a.seconds, b.megabytes, b.megabytes/a.megabytes)
	}
	return nil
}

func (s *stopwatch) everyFeature(ctx context.Context, corpus zipfCorpus, dir string) {
	for _, file := range []struct {
		name  string
		write func(io.Writer)
	}{
		{"texts.csv", corpus.writeTexts}, {"texts.jsonl", corpus.writeJSONLines}, {"wide.csv", corpus.writeWide},
		{"long.csv", corpus.writeLong}, {"edges.csv", corpus.writeEdges}, {"counts.mtx", corpus.writeMarket},
	} {
		if name := "read " + file.name; s.wants(name) || file.name == "texts.csv" {
			if s.err = writeFile(filepath.Join(dir, file.name), file.write); s.err != nil {
				return
			}
			s.time(name, func() error { return failure(dataset.Read(ctx, filepath.Join(dir, file.name), nil)) })
		}
	}
	counts := must(dataset.Read(ctx, filepath.Join(dir, "texts.csv"), nil))
	for _, w := range []dataset.Weighting{dataset.TFIDF, dataset.Log, dataset.Binary} {
		s.time("weight "+w.String(), func() error { return failure(counts.Weight(w), nil) })
	}
	s.fits(ctx, counts)
	x := counts.TFIDF()
	s.time("compare ranks 2 to 12", func() error { return failure(nmf.CompareRanks(ctx, x, nmf.RankOptions{Min: 2, Max: 12})) })
	s.time("stream, 5 passes", func() error {
		return failure(nmf.FitBatches(ctx, inBlocks(x, 1000), nmf.Options{Rank: 13, MaxIter: 5, Tol: -1}))
	})
	s.results(ctx, x, nmf.Options{}, dir)
	s.results(ctx, counts, nmf.Options{Loss: nmf.KL}, dir)
	s.results(ctx, x, nmf.Options{Kind: nmf.Temporal}, dir)
	s.results(ctx, counts.Binary(), nmf.Options{Kind: nmf.Logistic}, dir)
}

// fits makes ten iterations each, since how many a fit needs depends on the data rather than on its size.
func (s *stopwatch) fits(ctx context.Context, counts *dataset.Matrix) {
	fit := func(name string, x *dataset.Matrix, opts nmf.Options) {
		if opts.MaxIter, opts.Tol = 10, -1; opts.Rank == 0 {
			opts.Rank = 13
		}
		s.time("fit "+name, func() error { return failure(nmf.Fit(ctx, x, opts)) })
	}
	x, binary := counts.TFIDF(), counts.Binary()
	for _, k := range []int{2, 13, 57, 200} {
		fit(fmt.Sprint("k=", k), x, nmf.Options{Rank: k})
		fit(fmt.Sprint("kl k=", k), counts, nmf.Options{Rank: k, Loss: nmf.KL})
	}
	fit("wide", must(dataset.FromMatrix(x.T(), dataset.Labels{})), nmf.Options{})
	for _, init := range []nmf.Init{nmf.NNDSVD, nmf.NNDSVDAverage, nmf.NNDSVDRandom, nmf.SVD, nmf.Random} {
		fit("from "+init.String(), x, nmf.Options{Init: init})
	}
	for _, solver := range []nmf.Solver{nmf.CoordinateDescent, nmf.Multiplicative} {
		fit("by "+solver.String(), x, nmf.Options{Solver: solver})
	}
	fit("beta 1.5", counts, nmf.Options{Loss: nmf.BetaDivergence, Beta: 1.5})
	fit("with penalties", x, nmf.Options{Penalty: nmf.Penalty{L1W: 0.05, L1H: 0.05}})
	fit("with missing cells", withMissing(x), nmf.Options{})
	fit("kl with missing cells", withMissing(counts), nmf.Options{Loss: nmf.KL})
	fit("temporal", x, nmf.Options{Kind: nmf.Temporal})
	fit("temporal by mu", x, nmf.Options{Kind: nmf.Temporal, Solver: nmf.Multiplicative})
	for _, solver := range []nmf.Solver{nmf.LBFGS, nmf.Multiplicative, nmf.Gradient, nmf.SGD} {
		fit("logistic by "+solver.String(), binary, nmf.Options{Kind: nmf.Logistic, Solver: solver})
	}
}

// withMissing hides every tenth non-zero.
func withMissing(x *dataset.Matrix) *dataset.Matrix {
	rows, cols := x.Dims()
	start, index, value := x.CSR()
	value = slices.Clone(value)
	for p := 0; p < len(value); p += 10 {
		value[p] = math.NaN()
	}
	return must(dataset.FromCSR(rows, cols, start, index, value, x.Labels()))
}

// results times what is done with a model.
func (s *stopwatch) results(ctx context.Context, x *dataset.Matrix, opts nmf.Options, dir string) {
	kind := opts.Kind.String()
	if opts.Loss == nmf.KL {
		kind = "kl"
	}
	var fitted *nmf.Model
	use := func(name string, work func(*nmf.Model) error) {
		if name = kind + " " + name; !s.wants(name) {
			return
		}
		if opts.Rank, opts.MaxIter = 13, 20; fitted == nil {
			fitted, s.err = nmf.Fit(ctx, x, opts)
		}
		s.time(name, func() error { return work(fitted) })
	}
	// A model remembers its scores, so these take a new one from Transform.
	afresh := func(name string, work func(*nmf.Model) error) {
		use(name, func(m *nmf.Model) error {
			m, err := m.Transform(ctx, x)
			if err != nil {
				return err
			}
			return work(m)
		})
	}
	file := filepath.Join(dir, "model.nmf")
	afresh("transform", func(*nmf.Model) error { return nil })
	afresh("transform and report", func(m *nmf.Model) error { return report.Write(io.Discard, m, &report.Options{By: []string{"group"}}) })
	use("coherence", func(m *nmf.Model) error { return failure(m.MeasureQuality(nmf.QualityOptions{})) })
	use("stability, 4 refits", func(m *nmf.Model) error { return failure(m.MeasureStability(ctx, nmf.StabilityOptions{Refits: 4})) })
	use("save and load", func(m *nmf.Model) error {
		if err := m.Save(file); err != nil {
			return err
		}
		return failure(nmf.Load(file))
	})
	use("export", func(m *nmf.Model) error { return m.Export(ctx, dir, nil) })
	use("figures in three formats", func(m *nmf.Model) error { return plotting.SaveAll(dir, plotting.All(m, "group")) })
}
