package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/corpus"
	"github.com/nmfkit/nmfkit/nmf"
)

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
	if slices.Contains(inputs, standardStream) {
		inputs = append(inputs, os.Stdin.Name()) // It may be redirected from a file.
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
	j.read.Recipe, j.earlier = &recipe, saved.Command()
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
