package main

import (
	"context"
	"io"
	"time"

	"github.com/spf13/pflag"

	"github.com/nmfkit/nmfkit/dataset"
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
	earlier         string      // the commands that fitted the MODEL operand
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
	return j.publish(ctx, model.WithCommand(j.savedCommands()))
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
	model, err := j.weigh(ctx, modelPath, input)
	if err != nil {
		return err
	}
	return j.publish(ctx, model)
}

// weigh returns the rows of the input on a saved model's topics.
func (j *job) weigh(ctx context.Context, modelPath, input string) (*nmf.Model, error) {
	saved, err := j.loadToApply(modelPath)
	if err != nil {
		return nil, err
	}
	x, err := j.readInput(ctx, input)
	if err != nil {
		return nil, err
	}
	return saved.Transform(nmf.WithProgress(ctx, j.console.progress), x)
}

func (j *job) reportSaved(ctx context.Context, modelPath string) error {
	model, err := j.load(modelPath)
	if err != nil {
		return err
	}
	j.earlier = model.Command()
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
