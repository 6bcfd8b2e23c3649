package nmf

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/parallel"
	"github.com/nmfkit/nmfkit/internal/spell"
)

// MaxRank is the most topics that a model may have.
const MaxRank = 2000

const (
	defaultRank = 10
	maxThreads  = 1024
	maxRestarts = 10_000
	// Past these the squares of the cells, and their sums, do not fit a float64.
	largestCell, smallestLargestCell = 1e100, 1e-100
)

// settle checks the options that all kinds share, and fills in the rank.
func (o *Options) settle(x *dataset.Matrix) error {
	if err := o.admitTemporal(); err != nil {
		return err
	}
	switch {
	case !kindNames.Has(o.Kind) || !lossNames.Has(o.Loss) || !solverNames.Has(o.Solver) || !initNames.Has(o.Init):
		return fmt.Errorf("model %v, loss %v, solver %v, init %v: use this package's named constants", o.Kind, o.Loss, o.Solver, o.Init)
	case o.MaxIter < 0:
		return fmt.Errorf("the iteration limit is %d: give at least 1 (--max-iter, Options.MaxIter)", o.MaxIter)
	case math.IsNaN(o.Tol) || math.IsInf(o.Tol, 0):
		return fmt.Errorf("the tolerance is %v: give a small number such as 1e-4 (--tol, Options.Tol)", o.Tol)
	case o.Threads < 0 || o.Threads > maxThreads:
		return fmt.Errorf("%d threads: give 1 to %d, or 0 for all cores (--threads, Options.Threads)", o.Threads, maxThreads)
	case o.Restarts < 0 || o.Restarts > maxRestarts:
		return fmt.Errorf("%d restarts: give 0 to %d (--restarts, Options.Restarts)", o.Restarts, maxRestarts)
	case o.Start != nil && o.WarmStart != nil:
		return errors.New("both Options.Start and Options.WarmStart are set: keep one")
	case o.Start != nil && (isNil(o.Start.W) || isNil(o.Start.H)):
		return errors.New("a start needs both factors: set Options.Start.W and Options.Start.H")
	case o.Kind != Logistic && (o.Logistic != LogisticOptions{} || o.Start != nil && o.Start.Intercept != nil):
		return fmt.Errorf("an intercept, ridge, learning rate, epsilon, metric or --as-published is for the logistic model, not the %v one: drop it, or use --model logistic (Options.Kind)", o.Kind)
	case o.Kind == Logistic && o.Init == Merged:
		return errors.New("the logistic model has no merged start: use nndsvda (--init, Options.Init)")
	case o.Kind != Classic && (o.Penalty != Penalty{} || len(o.Guides) > 0):
		return fmt.Errorf("penalties and seed words are for the classic model, not the %v one: drop them, or use --model classic (Options.Kind)", o.Kind)
	}
	if o.Init == DefaultInit && o.Start == nil && o.WarmStart == nil {
		o.Init = Merged
		if o.Kind == Logistic || o.Solver == CoordinateDescent || o.Solver == Multiplicative {
			o.Init = NNDSVDAverage
		}
	}
	rows, cols := x.Dims()
	if o.Rank == 0 {
		o.Rank = o.naturalRank(min(rows, cols))
	}
	if most := min(rows, cols, MaxRank); o.Rank < 1 || o.Rank > most {
		return fmt.Errorf("a matrix of %s and %s cannot have %d topics: give a rank from 1 to %d (-k, Options.Rank)",
			spell.Count(rows, "row", "rows"), spell.Count(cols, "column", "columns"), o.Rank, most)
	}
	return nil
}

func (o *Options) naturalRank(most int) int {
	switch {
	case o.WarmStart != nil:
		return o.WarmStart.Rank()
	case o.Start != nil:
		k, _ := o.Start.H.Dims()
		return k
	}
	return min(max(defaultRank, len(o.Guides)), most)
}

// fillLimits gives MaxIter and Tol a solver's defaults where they are zero.
func (o *Options) fillLimits(maxIter int, tol float64) {
	if o.MaxIter == 0 {
		o.MaxIter = maxIter
	}
	if o.Tol == 0 {
		o.Tol = tol
	}
}

// checkCells refuses a matrix that holds nothing, or numbers that cannot be squared.
func checkCells(x *dataset.Matrix, o Options) error {
	if x.NonZeros() == 0 {
		return errors.New("every cell is zero or missing, so there is nothing to factorize: check the input's columns and filters")
	}
	_, _, values := x.CSR()
	largest := make([]float64, parallel.Threads(o.Threads))
	parallel.Ranges(o.Threads, len(values), 1<<16, func(worker, lo, hi int) {
		most := largest[worker]
		for _, v := range values[lo:hi] {
			if v > most {
				most = v
			}
		}
		largest[worker] = most
	})
	if most := slices.Max(largest); most > largestCell || most < smallestLargestCell {
		return fmt.Errorf("the largest cell is %g: rescale the data so that it lies between %g and %g", most, smallestLargestCell, largestCell)
	}
	return nil
}

// checkWeight refuses a setting that is negative or not a finite number.
func checkWeight(name, setting string, value float64) error {
	if !(value >= 0) || math.IsInf(value, 0) {
		return fmt.Errorf("%s is %v: give zero or a positive number (%s)", name, value, setting)
	}
	return nil
}
