package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gota/gota/dataframe"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/frame"
	"github.com/nmfkit/nmfkit/internal/solver/logistic"
	"github.com/nmfkit/nmfkit/internal/sparse"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/report"
)

// runOwnTask does nmfkit's side of a case, with default settings, and prints its result.
func runOwnTask(request string) error {
	var t task
	if err := json.Unmarshal([]byte(request), &t); err != nil {
		return err
	}
	r, err := t.run(context.Background())
	if err != nil {
		return err
	}
	if status, err := os.ReadFile("/proc/self/status"); err == nil {
		if peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); peak != nil {
			kilobytes, _ := strconv.Atoi(string(peak[1]))
			r.PeakMB = float64(kilobytes) / 1024
		}
	}
	return json.NewEncoder(os.Stdout).Encode(r)
}

func (t task) run(ctx context.Context) (r result, err error) {
	switch t.Suite {
	case "job":
		return r, t.wholeJob(ctx)
	case "read":
		return timeReading(func() (*dataset.Matrix, error) { return dataset.Read(ctx, t.File, nil) })
	case "vectorize":
		x, err := dataset.Read(ctx, t.File, nil)
		if err != nil {
			return r, err
		}
		texts := dataframe.New(frame.Strings("text", x.Labels().Texts))
		return timeReading(func() (*dataset.Matrix, error) {
			if x, err = dataset.FromText(texts, dataset.TextOptions{Text: "text"}); err != nil {
				return nil, err
			}
			return x.TFIDF(), nil
		})
	}
	x, err := readMatrix(t.File)
	if err != nil {
		return r, err
	}
	switch t.Suite {
	case "logistic":
		r.Seconds, err = timeLogisticPass(ctx, x, t.K)
	case "ranks":
		r.Seconds, err = fastest(func() error {
			_, err := nmf.CompareRanks(ctx, x, nmf.RankOptions{Min: 2, Max: t.K})
			return err
		})
	default:
		return t.timeFit(ctx, x)
	}
	return r, err
}

func timeReading(read func() (*dataset.Matrix, error)) (r result, err error) {
	var x *dataset.Matrix
	if r.Seconds, err = fastest(func() (err error) {
		x, err = read()
		return err
	}); err == nil {
		r.Score = float64(x.NonZeros())
	}
	return r, err
}

func (t task) timeFit(ctx context.Context, x *dataset.Matrix) (r result, err error) {
	opts := nmf.Options{Rank: t.K}
	fit := func() (*nmf.Model, error) { return nmf.Fit(ctx, x, opts) }
	inBatches := strings.HasPrefix(t.Suite, "batches")
	if strings.HasSuffix(t.Suite, "kl") {
		opts.Loss = nmf.KL
	}
	switch {
	case t.Suite == "temporal":
		opts.Kind, opts.Temporal = nmf.Temporal, nmf.TemporalOptions{Period: dataset.Decade, Smoothing: nmf.Fixed(0.1)}
	case inBatches && t.Tool != "nmfkit in memory":
		batches := inBlocks(x, 2000)
		if t.Tool == "nmfkit to 99%" {
			if opts.MaxIter, err = iterationsTo(ctx, 0.99, x, batches, opts); err != nil {
				return r, err
			}
		}
		fit = func() (*nmf.Model, error) { return nmf.FitBatches(ctx, batches, opts) }
	}
	var m *nmf.Model
	if r.Seconds, err = fastest(func() (err error) {
		m, err = fit()
		return err
	}); err == nil && inBatches {
		m, err = m.Transform(ctx, x)
	}
	if err != nil {
		return r, fmt.Errorf("fitting: %w", err)
	}
	if r.Score = m.Objective(); t.Suite == "frobenius" || inBatches {
		r.Score = m.History().Baseline - m.Objective()
	}
	return r, nil
}

// iterationsTo returns how many iterations a fit in batches needs to remove a share of the loss that one in memory does.
func iterationsTo(ctx context.Context, share float64, x *dataset.Matrix, batches nmf.Batches, opts nmf.Options) (int, error) {
	whole, err := nmf.Fit(ctx, x, opts)
	if err != nil {
		return 0, err
	}
	m, err := nmf.FitBatches(ctx, batches, opts)
	if err != nil {
		return 0, err
	}
	history := m.History()
	at := slices.IndexFunc(history.Objective, func(loss float64) bool { return 1-loss/history.Baseline >= share*whole.Explained() })
	if at < 0 {
		return 0, fmt.Errorf("the batches explain only %v, against %v in memory", m.Explained(), whole.Explained())
	}
	return at + 1, nil
}

func inBlocks(x *dataset.Matrix, size int) (blocks nmf.BatchList) {
	total, _ := x.Dims()
	var rows []int
	for i := range total {
		if rows = append(rows, i); len(rows) == size || i == total-1 {
			blocks, rows = append(blocks, x.Rows(rows)), nil
		}
	}
	return blocks
}

func (t task) wholeJob(ctx context.Context) error {
	x, err := dataset.Read(ctx, t.File, nil)
	if err != nil {
		return err
	}
	m, err := nmf.Fit(ctx, x.TFIDF(), nmf.Options{Rank: t.K})
	if err != nil {
		return err
	}
	return report.Write(io.Discard, m, nil)
}

func timeLogisticPass(ctx context.Context, x *dataset.Matrix, k int) (float64, error) {
	m, err := nmf.Fit(ctx, x, nmf.Options{Kind: nmf.Logistic, Rank: k, MaxIter: 5})
	if err != nil {
		return 0, err
	}
	var cells sparse.Matrix[float64]
	cells.Rows, cells.Cols = x.Dims()
	cells.Start, cells.Index, cells.Value = x.CSR()
	pass := logistic.NewPass(logistic.NewData(&cells, 0), logistic.Factors{W: m.W(), H: m.H(), Intercept: m.Intercept()}, 0)
	return fastest(func() error {
		pass()
		return nil
	})
}
