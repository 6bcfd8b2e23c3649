package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting"
	"github.com/nmfkit/nmfkit/report"
)

// shapes gives a corpus at each size. Ten times the size has ten times the cells and the non-zeros.
var shapes = map[string]func(size int) zipfCorpus{
	"tall": func(n int) zipfCorpus {
		return zipfCorpus{documents: n, terms: 2000, topics: 13, length: 50, skewed: true}
	},
	"wide": func(n int) zipfCorpus {
		return zipfCorpus{documents: 400, terms: 2 * n, topics: 13, length: n / 8, skewed: true}
	},
	"dense": func(n int) zipfCorpus { return zipfCorpus{documents: n, terms: 100, topics: 13, length: 60} },
}

// timeFeatures shows how each feature's cost grows with the input.
func timeFeatures(size int, shape, pattern string, withCommand bool) error {
	if shapes[shape] == nil || size < 1000 {
		return fmt.Errorf("give a size of at least 1,000 and a shape of tall, wide or dense, not %d and %q", size, shape)
	}
	dir, err := os.MkdirTemp("", "nmfkit-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program := ""
	if withCommand {
		program = filepath.Join(dir, "nmfreport")
		if out, err := exec.Command("go", "build", "-o", program, "github.com/nmfkit/nmfkit/cmd/nmfreport").CombinedOutput(); err != nil {
			return fmt.Errorf("building the command: %w\n%s", err, out)
		}
	}
	var watches []*stopwatch
	for _, n := range []int{size / 50, size, 10 * size} {
		s := &stopwatch{pattern: pattern, program: program, dir: dir, costs: map[string]cost{}}
		if s.everyFeature(context.Background(), shapes[shape](n)); s.err != nil {
			return fmt.Errorf("at size %d: %w", n, s.err)
		}
		watches = append(watches, s)
	}
	printGrowth(watches[0], watches[1], watches[2])
	return nil
}

func failure[T any](_ T, err error) error { return err }

func (s *stopwatch) path(file string) string { return filepath.Join(s.dir, file) }

// input is a matrix, with the arguments that give the command the same one.
type input struct {
	*dataset.Matrix
	args string
}

func (in input) weighted(w dataset.Weighting) input {
	return input{in.Weight(w), in.args + " --weight " + w.String()}
}

// saved puts x in a file for the command.
func (s *stopwatch) saved(file string, x *dataset.Matrix) input {
	if s.program != "" {
		s.err = cmp.Or(s.err, writeFile(s.path(file), marketOf(x)))
	}
	return input{x, file}.weighted(dataset.Unweighted)
}

// The command has no job that only reads, so readers and weightings come with the least of fits.
const leastFit = " --model classic -k 1 --init random --max-iter 1 --export out"

func (s *stopwatch) everyFeature(ctx context.Context, corpus zipfCorpus) {
	s.readers(ctx, corpus)
	everyTerm := &dataset.ReadOptions{Tokens: dataset.Tokens{MinDF: 1, MaxDF: 1}}
	if s.err = cmp.Or(s.err, writeFile(s.path("texts.csv"), corpus.writeTexts)); s.err != nil {
		return
	}
	texts := input{must(dataset.Read(ctx, s.path("texts.csv"), everyTerm)), "texts.csv --min-df 1 --max-df 1"}
	for _, w := range []dataset.Weighting{dataset.TFIDF, dataset.Log, dataset.Binary} {
		s.time("weight "+w.String(), func() error { return failure(texts.Weight(w), nil) }, "fit "+texts.weighted(w).args+leastFit)
	}
	counts, tfidf, binary := texts.weighted(dataset.Unweighted), texts.weighted(dataset.TFIDF), texts.weighted(dataset.Binary)
	s.fits(ctx, counts, tfidf, binary)
	if corpus.terms <= 100 {
		var positive mat.Dense
		positive.Apply(func(_, _ int, v float64) float64 { return v + 1 }, counts)
		s.fit(ctx, "itakura-saito", s.saved("positive.mtx", must(dataset.FromMatrix(&positive, dataset.Labels{}))), nmf.Options{Loss: nmf.ItakuraSaito}, "--loss is")
	}
	s.results(ctx, "classic", tfidf, nmf.Options{}, "--model classic")
	s.results(ctx, "kl", counts, nmf.Options{Loss: nmf.KL}, "--model classic --loss kl")
	s.results(ctx, "temporal", tfidf, nmf.Options{Kind: nmf.Temporal}, "--model temporal")
	s.results(ctx, "logistic", binary, nmf.Options{Kind: nmf.Logistic}, "--model logistic")
}

func (s *stopwatch) readers(ctx context.Context, corpus zipfCorpus) {
	read := func(file, how string, tokens dataset.Tokens, write func(path string) error) {
		if name := "read " + file + how; s.wants(name) {
			s.err = write(s.path(file))
			s.time(name, func() error { return failure(dataset.Read(ctx, s.path(file), &dataset.ReadOptions{Tokens: tokens})) }, "fit "+file+how+leastFit)
		}
	}
	toFile := func(write func(io.Writer) error) func(string) error {
		return func(path string) error { return writeFile(path, write) }
	}
	for _, file := range []struct {
		name  string
		write func(io.Writer) error
	}{
		{"texts.csv", corpus.writeTexts}, {"texts.csv.gz", corpus.writeGzip}, {"texts.jsonl", corpus.writeJSONLines}, {"texts.txt", corpus.writeLines},
		{"texts.xlsx", corpus.writeWorkbook}, {"texts.parquet", corpus.writeParquet}, {"wide.csv", corpus.writeWide}, {"long.csv", corpus.writeLong},
		{"edges.csv", corpus.writeEdges}, {"counts.mtx", corpus.writeMarket}, {"counts.npz", corpus.writeNPZ},
	} {
		read(file.name, "", dataset.Tokens{}, toFile(file.write))
	}
	read("folder", "", dataset.Tokens{}, corpus.writeFolder)
	read("texts.csv", " --stem --language en", dataset.Tokens{Stem: true, Language: "en"}, toFile(corpus.writeTexts))
	read("texts.csv", " --ngrams 2", dataset.Tokens{NGrams: 2}, toFile(corpus.writeTexts))
}

// limited makes a fit take ten iterations, since how many it needs depends on the data rather than on its size.
func limited(in input, opts nmf.Options) (nmf.Options, string) {
	rows, cols := in.Dims()
	opts.Rank, opts.MaxIter, opts.Tol = min(cmp.Or(opts.Rank, 13), rows, cols), 10, -1
	return opts, fmt.Sprintf("%s --model %v -k %d --max-iter 10 --tol 0 --export out ", in.args, opts.Kind, opts.Rank)
}

func (s *stopwatch) fit(ctx context.Context, name string, in input, opts nmf.Options, flags string) {
	opts, args := limited(in, opts)
	s.time("fit "+name, func() error { return failure(nmf.Fit(ctx, in.Matrix, opts)) }, "fit "+args+flags)
}

func (s *stopwatch) fits(ctx context.Context, counts, tfidf, binary input) {
	for _, k := range []int{2, 13, 57, 200} {
		s.fit(ctx, fmt.Sprint("k=", k), tfidf, nmf.Options{Rank: k}, "")
		s.fit(ctx, fmt.Sprint("kl k=", k), counts, nmf.Options{Rank: k, Loss: nmf.KL}, "--loss kl")
	}
	for _, k := range []int{2, 13, 57} {
		s.fit(ctx, fmt.Sprint("temporal k=", k), tfidf, nmf.Options{Rank: k, Kind: nmf.Temporal}, "")
		s.fit(ctx, fmt.Sprint("logistic k=", k), binary, nmf.Options{Rank: k, Kind: nmf.Logistic}, "")
	}
	for _, init := range []nmf.Init{nmf.NNDSVD, nmf.NNDSVDAverage, nmf.NNDSVDRandom, nmf.SVD, nmf.Random} {
		s.fit(ctx, "from "+init.String(), tfidf, nmf.Options{Init: init}, "--init "+init.String())
	}
	for _, solver := range []nmf.Solver{nmf.Extrapolated, nmf.CoordinateDescent, nmf.Multiplicative} {
		s.fit(ctx, "by "+solver.String(), tfidf, nmf.Options{Solver: solver}, "--solver "+solver.String())
	}
	s.fit(ctx, "temporal by mu", tfidf, nmf.Options{Kind: nmf.Temporal, Solver: nmf.Multiplicative}, "--solver mu")
	for _, solver := range []nmf.Solver{nmf.Multiplicative, nmf.Gradient, nmf.SGD} {
		s.fit(ctx, "logistic by "+solver.String(), binary, nmf.Options{Kind: nmf.Logistic, Solver: solver}, "--solver "+solver.String())
	}
	s.fit(ctx, "beta 1.5", counts, nmf.Options{Loss: nmf.BetaDivergence, Beta: 1.5}, "--loss beta --beta 1.5")
	s.fit(ctx, "with penalties", tfidf, nmf.Options{Penalty: nmf.Penalty{L1W: 0.05, L1H: 0.05}}, "--l1-w 0.05 --l1-h 0.05")
	gaps := s.saved("gaps.mtx", withMissing(counts.Matrix))
	s.fit(ctx, "with missing cells", gaps, nmf.Options{}, "")
	s.fit(ctx, "kl with missing cells", gaps, nmf.Options{Loss: nmf.KL}, "--loss kl")
	for _, loss := range []nmf.Loss{nmf.Frobenius, nmf.KL} {
		opts, args := limited(counts, nmf.Options{Loss: loss})
		blocks := inBlocks(counts.Matrix, 1000)
		s.time("stream "+loss.String(), func() error { return failure(nmf.FitBatches(ctx, blocks, opts)) }, "fit "+args+"--stream --block-rows 1000 --loss "+loss.String())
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
func (s *stopwatch) results(ctx context.Context, kind string, in input, opts nmf.Options, flags string) {
	ranks := nmf.RankOptions{Min: 2, Max: 8, Fit: opts}
	ranks.Fit.MaxIter, ranks.Fit.Tol = 10, -1
	s.time(kind+" compare ranks", func() error { return failure(nmf.CompareRanks(ctx, in.Matrix, ranks)) }, "rank -k 2..8 --max-iter 10 --tol 0 "+in.args+" "+flags)

	opts, args := limited(in, opts)
	var fitted *nmf.Model
	file := s.path("model.nmf")
	model := func() *nmf.Model {
		if fitted == nil && s.err == nil {
			if fitted, s.err = nmf.Fit(ctx, in.Matrix, opts); s.err == nil {
				s.err = fitted.Save(file)
			}
		}
		return fitted
	}
	use := func(name string, work func(*nmf.Model) error, args string) {
		if name = kind + " " + name; s.wants(name) {
			m := model()
			s.time(name, func() error { return work(m) }, args)
		}
	}
	use("transform", func(m *nmf.Model) error { return failure(m.Transform(ctx, in.Matrix)) }, "transform model.nmf texts.csv --export out")
	use("transform and report", func(m *nmf.Model) error {
		m, err := m.Transform(ctx, in.Matrix) // a new model, which remembers no scores
		if err != nil {
			return err
		}
		return report.Write(io.Discard, m, &report.Options{By: []string{"group"}})
	}, "transform model.nmf texts.csv --by group -o report.html")
	use("report", func(m *nmf.Model) error { return report.Write(io.Discard, m, nil) }, "report model.nmf -o report.html")
	use("coherence", func(m *nmf.Model) error { return failure(m.MeasureQuality(nmf.QualityOptions{})) }, "")
	use("stability", func(m *nmf.Model) error { return failure(m.MeasureStability(ctx, nmf.StabilityOptions{Refits: 4})) }, "fit "+args+flags+" --refits 4")
	use("save", func(m *nmf.Model) error { return m.Save(file) }, "")
	use("load", func(*nmf.Model) error { return failure(nmf.Load(file)) }, "show terms model.nmf")
	use("export", func(m *nmf.Model) error { return m.Export(ctx, s.path("out"), nil) }, "report model.nmf --export out")
	if opts.Kind == nmf.Classic {
		blocks := inBlocks(in.Matrix, 1000)
		use("update", func(m *nmf.Model) error { return failure(m.Update(ctx, blocks, nmf.Options{MaxIter: 10, Tol: -1})) }, "update model.nmf texts.csv --max-iter 10 --tol 0 --export out")
	}
	use("figures", func(m *nmf.Model) error { return plotting.SaveAll(s.path("figures"), plotting.All(m, "group")) }, "report model.nmf --by group --figures figures")
	if s.wants(kind+" figure *") && model() != nil {
		for _, figure := range plotting.All(model(), "group") {
			use("figure "+figure.Name, func(*nmf.Model) error { return plotting.SaveAll(s.path("figures"), []*plotting.Figure{figure}) }, "")
		}
	}
}
