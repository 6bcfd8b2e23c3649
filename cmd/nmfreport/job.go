package main

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/pflag"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/corpus"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting"
)

const (
	standardStream = "-"
	demoInput      = "\x00demo" // the embedded corpus, under a name that no file can have
)

// job is one command: what its flags ask for, and what it learns on the way.
type job struct {
	args    []string
	flags   *pflag.FlagSet
	stdin   io.Reader
	stdout  io.Writer
	console *console

	read                          dataset.ReadOptions
	request                       nmf.Request
	startW, startH                string
	warmStartPath, comparePath    string
	ranks                         nmf.RankOptions
	chooseRank, stability, stream bool
	refits, blockRows, likeliest  int

	reportPath, exportDir, figuresDir string
	title, font                       string
	figureFormats                     []plotting.Format
	names, by                         []string
	noExcerpts, quiet, verbose        bool

	inputs          []string    // every file read, which no output may replace
	batches         nmf.Batches // all rows, where the model holds a sample
	other           *nmf.Model
	notes, warnings []string
	readTime        time.Duration
}

// analyze fits a model to a file, or to the demo corpus, and publishes it.
func (j *job) analyze(ctx context.Context, input string) error {
	if j.stream || j.blockRows > 0 {
		return j.analyzeBlocks(ctx, input)
	}
	x, err := j.readInput(ctx, input)
	if err != nil {
		return err
	}
	x, opts, err := j.plan(x)
	if err != nil {
		return err
	}
	if err := j.checkLikeliest(opts.Kind); err != nil {
		return err
	}
	model, err := j.fit(ctx, x, opts)
	if err != nil {
		return err
	}
	return j.publish(ctx, model)
}

func (j *job) fit(ctx context.Context, x *dataset.Matrix, opts nmf.Options) (model *nmf.Model, err error) {
	if j.chooseRank {
		j.ranks.Fit = opts
		model, err = nmf.FitBestRank(ctx, x, j.ranks)
	} else {
		model, err = nmf.Fit(ctx, x, opts)
	}
	if err != nil || !j.stability && j.refits == 0 {
		return model, err
	}
	stability, err := model.MeasureStability(ctx, nmf.StabilityOptions{Refits: j.refits, Folds: j.ranks.Folds, Progress: opts.Progress})
	if err != nil {
		return nil, err
	}
	return model.WithStability(stability)
}

func (j *job) transform(ctx context.Context, modelPath, input string) error {
	saved, err := j.loadToApply(modelPath)
	if err != nil {
		return err
	}
	x, err := j.readInput(ctx, input)
	if err != nil {
		return err
	}
	model, err := saved.Transform(nmf.WithProgress(ctx, j.console.progress), x)
	if err != nil {
		return err
	}
	return j.publish(ctx, model)
}

func (j *job) reportSaved(ctx context.Context, modelPath string) error {
	model, err := j.load(modelPath)
	if err != nil {
		return err
	}
	if err := j.prepare(ctx); err != nil {
		return err
	}
	if err := j.checkLabels(model.Labels()); err != nil {
		return err
	}
	return j.publish(ctx, model)
}

func (j *job) compare(pathA, pathB string) error {
	a, err := j.load(pathA)
	if err != nil {
		return err
	}
	b, err := j.load(pathB)
	if err != nil {
		return err
	}
	c, err := nmf.Compare(a, b)
	if err != nil {
		return err
	}
	j.console.note(c.String())
	for _, pair := range c.Matches {
		j.console.result("%5.3f  %3d %-36s %3d %s", pair.Similarity, pair.A, c.NamesA[pair.A-1], pair.B, c.NamesB[pair.B-1])
	}
	return nil
}

// prepare does what can fail before the long work: it loads the models and factors that flags name, and checks the outputs.
func (j *job) prepare(ctx context.Context, inputs ...string) (err error) {
	if j.startW != "" || j.startH != "" {
		if j.request.Options.Start, err = j.readStart(ctx); err != nil {
			return err
		}
	}
	if j.warmStartPath != "" {
		if j.request.Options.WarmStart, err = j.load(j.warmStartPath); err != nil {
			return err
		}
	}
	if j.comparePath != "" {
		if j.other, err = j.load(j.comparePath); err != nil {
			return err
		}
	}
	return j.protect(append(inputs, j.font)...)
}

func (j *job) readStart(ctx context.Context) (*nmf.Factors, error) {
	if j.startW == "" || j.startH == "" {
		return nil, usagef("a start needs both factors: give --start-w and --start-h")
	}
	j.inputs = append(j.inputs, j.startW, j.startH)
	wide := &dataset.ReadOptions{Layout: dataset.WideLayout, Time: "none"}
	w, err := dataset.Read(ctx, j.startW, wide)
	if err != nil {
		return nil, err
	}
	h, err := dataset.Read(ctx, j.startH, wide)
	if err != nil {
		return nil, err
	}
	_, topics := w.Dims()
	if _, columns := h.Dims(); columns == topics { // as in term-topics.csv
		return &nmf.Factors{W: w, H: h.T()}, nil
	}
	return &nmf.Factors{W: w, H: h}, nil
}

// load reads a saved model, given as its file or as the export folder that holds it.
func (j *job) load(path string) (*nmf.Model, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "model.nmf")
	}
	j.inputs = append(j.inputs, path)
	return nmf.Load(path)
}

// loadToApply loads a model, and arranges for the input to be read as the model's data was.
func (j *job) loadToApply(path string) (*nmf.Model, error) {
	saved, err := j.load(path)
	if err != nil {
		return nil, err
	}
	recipe := saved.Recipe()
	j.read.Recipe = &recipe
	if timeline := saved.Timeline(); timeline != nil {
		j.read.Period = cmp.Or(j.read.Period, timeline.Period) // New edges add up as the model's did.
	}
	return saved, j.checkLikeliest(saved.Kind())
}

func (j *job) readInput(ctx context.Context, input string) (x *dataset.Matrix, err error) {
	if err := j.prepare(ctx, input); err != nil {
		return nil, err
	}
	j.console.status("reading")
	start := time.Now()
	switch input {
	case demoInput:
		x, err = dataset.ReadFrom(ctx, corpus.Demo(), corpus.DemoName, &j.read)
	case standardStream:
		x, err = dataset.ReadFrom(ctx, j.stdin, "standard input", &j.read)
	default:
		x, err = dataset.Read(ctx, input, &j.read)
	}
	if err != nil {
		return nil, err
	}
	j.readTime = time.Since(start)
	return x, j.accept(x)
}

// accept passes on what was noticed while reading x, and checks the flags against it.
func (j *job) accept(x *dataset.Matrix) error {
	j.note(x.Notes()...)
	j.warn(x.Warnings()...)
	if err := j.checkLabels(x.Labels()); err != nil {
		return err
	}
	return j.protect(x.Files()...)
}

// checkLabels finds the flags that do not suit the data, so that their errors need not wait for the fit.
func (j *job) checkLabels(labels dataset.Labels) error {
	for _, column := range j.by {
		if err := nmf.CheckGroups(labels, column); err != nil {
			return err
		}
	}
	if j.flags.Changed("period") {
		if _, err := labels.Timeline(j.read.Period); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) checkLikeliest(kind nmf.Kind) error {
	if j.likeliest > 0 && (kind != nmf.Logistic || j.exportDir == "") {
		return usagef("--likeliest needs a logistic model and --export DIR")
	}
	return nil
}

// completeRequest adds to the request what follows from which flags were given.
func (j *job) completeRequest() nmf.Request {
	r := j.request
	r.KeepKind, r.KeepWeighting = j.flags.Changed("model"), j.flags.Changed("weight")
	if j.flags.Changed("beta") && r.Options.Loss == nmf.DefaultLoss {
		r.Options.Loss = nmf.BetaDivergence
	}
	r.Options.Temporal.Period, r.Options.Progress = j.read.Period, j.console.progress
	return r
}

// plan settles what the flags leave open, and returns the weighted data with the options to fit it by.
func (j *job) plan(x *dataset.Matrix) (*dataset.Matrix, nmf.Options, error) {
	plan, err := nmf.Choose(x, j.completeRequest())
	j.note(plan.Notes...)
	if err != nil {
		return nil, plan.Options, usageError{err}
	}
	j.console.status("starting")
	return x.Weight(plan.Weighting), plan.Options, nil
}

// note prints remarks, and keeps them to save with the model.
func (j *job) note(notes ...string) {
	j.console.note(notes...)
	j.notes = append(j.notes, notes...)
}

func (j *job) warn(warnings ...string) {
	j.console.warn(warnings...)
	j.warnings = append(j.warnings, warnings...)
}
