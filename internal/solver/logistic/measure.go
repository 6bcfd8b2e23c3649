package logistic

import (
	"context"
	"math"

	"github.com/nmfkit/nmfkit/internal/linalg"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/simd"
)

// Metric is what a fit reports beside its objective. The zero value is the mean log loss.
type Metric struct {
	Squared bool // (X - P)^2, in place of the log loss
	Summed  bool // over the observed cells, in place of their mean
}

// metricOf returns what a pass must add up for p's metric, or nil if its loss will do.
func metricOf[T simd.Float](p Problem) func(errors []T) float64 {
	switch {
	case p.Metric.Squared:
		return func(errors []T) float64 { return simd.Dot(errors, errors) }
	case p.Published:
		return func(errors []T) (sum float64) {
			for _, e := range errors {
				sum -= math.Log(1 - float64(e) + p.Epsilon)
			}
			return sum
		}
	}
	return nil
}

// report returns the metric from the results of a pass.
func (p Problem) report(loss, metric float64) float64 {
	if !p.Metric.Squared && !p.Published {
		metric = loss
	}
	if p.Metric.Summed {
		return metric
	}
	return metric / float64(max(p.Data.Cells(), 1))
}

// needsDouble holds where the cells are too few for the rounding errors of single precision to average out.
func (d *Data) needsDouble() bool { return d.X.Rows*d.X.Cols <= 1<<16 }

// Measure returns the log loss, the penalty and the metric of f.
func (p Problem) Measure(ctx context.Context, f Factors, threads int) (loss, penalty, metric float64) {
	if p.Data.needsDouble() || p.Published {
		loss, metric = measure[float64](ctx, p, f, threads)
	} else {
		loss, metric = measure[float32](ctx, p, f, threads)
	}
	for _, factor := range []simd.Matrix[float64]{linalg.View(f.W), linalg.View(f.H)} {
		penalty += p.Ridge / 2 * parallel.Sum(threads, len(factor.Data), 1<<16, func(_, lo, hi int) float64 {
			return simd.Dot(factor.Data[lo:hi], factor.Data[lo:hi])
		})
	}
	return loss, penalty, p.report(loss, metric)
}

func measure[T simd.Float](ctx context.Context, p Problem, f Factors, threads int) (loss, metric float64) {
	k, _ := f.H.Dims()
	pass := newPass[T](p.Data, k, threads)
	return pass.run(ctx, pass.vectorOf(f), request[T]{metric: metricOf[T](p)})
}
