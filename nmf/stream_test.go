package nmf

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
)

// sortedCorpus has its documents in the order of their topics, the worst case for a method that learns block by block.
func sortedCorpus() *dataset.Matrix {
	x := sparseCounts(4000, 300, false)
	rows := make([]int, 4000)
	for i := range rows {
		rows[i] = i
	}
	slices.SortStableFunc(rows, func(a, b int) int { return a%3 - b%3 })
	return x.Rows(rows)
}

func inBatches(x *dataset.Matrix, lo, hi, size int) (list BatchList) {
	for ; lo < hi; lo += size {
		var rows []int
		for i := lo; i < min(hi, lo+size); i++ {
			rows = append(rows, i)
		}
		list = append(list, x.Rows(rows))
	}
	return list
}

func TestBatchesMatchAFitInMemory(t *testing.T) {
	x := sortedCorpus()
	for _, loss := range []Loss{Frobenius, KL} {
		opts := Options{Rank: 6, Loss: loss, Threads: 1}
		whole, m := mustFit(x, opts), succeed(FitBatches(t.Context(), inBatches(x, 0, 4000, 300), opts))
		all := succeed(m.Transform(t.Context(), x))
		if all.Explained() < 0.99*whole.Explained() || math.Abs(m.Explained()-all.Explained()) > 2e-3 {
			t.Errorf("%v: explains %v, reports %v, in memory %v", loss, all.Explained(), m.Explained(), whole.Explained())
		}
		if rows, _ := m.Dims(); rows != 1000 || *m.Streamed() != (Streamed{4000, x.NonZeros()}) {
			t.Errorf("%v: a sample of %d from %+v", loss, rows, m.Streamed())
		}
		// A pass weighs rows only roughly, which shows most where topics overlap, as these do.
		if !floats.EqualApprox(m.stream.Sums, all.seenRows().Sums, 0.03) {
			t.Errorf("%v: weight sums %v, want %v", loss, m.stream.Sums, all.seenRows().Sums)
		}
		// Statistics add up, so other blocks change only the rounding, and other threads nothing.
		wantClose(t, "other blocks", succeed(FitBatches(t.Context(), inBatches(x, 0, 4000, 77), opts)).H(), m.H(), 1e-3)
		if opts.Threads = 7; !mat.Equal(succeed(FitBatches(t.Context(), inBatches(x, 0, 4000, 300), opts)).H(), m.H()) {
			t.Errorf("%v: 7 threads give other bits", loss)
		}
	}
}

func TestUpdateLearnsAndRemembers(t *testing.T) {
	x := sortedCorpus()
	for _, loss := range []Loss{Frobenius, KL} {
		opts := Options{Rank: 6, Loss: loss}
		earlier := succeed(mustFit(inBatches(x, 0, 2700, 2700)[0], opts).WithNames("kept"))
		m := earlier
		for _, span := range [][2]int{{2700, 3400}, {3400, 4000}} {
			m = succeed(succeed(readBytes(bytesOf(m))).Update(t.Context(), inBatches(x, span[0], span[1], 250), Options{}))
		}
		explained := func(m *Model) float64 { return succeed(m.Transform(t.Context(), x)).Explained() }
		if best := explained(mustFit(x, opts)); explained(m) < 0.9*best || explained(m) <= explained(earlier) {
			t.Errorf("%v: explains %v after %v; a fresh fit explains %v", loss, explained(m), explained(earlier), best)
		}
		if m.Streamed().Rows != 4000 || m.TopicNames()[0] != "kept" {
			t.Errorf("%v: %+v, names %q", loss, m.Streamed(), m.TopicNames())
		}
	}
}

// failingBatches fails once it has been read a few times over.
type failingBatches struct {
	BatchList
	reads int
}

var errDisk = errors.New("disk failed")

func (b *failingBatches) Block(i int) (*dataset.Matrix, error) {
	if b.reads++; b.reads > 3*b.Len() {
		return nil, errDisk
	}
	return b.BatchList.Block(i)
}

func TestBatchesRefuseWithARemedy(t *testing.T) {
	good := inBatches(sparseCounts(60, 20, false), 0, 60, 20)
	for want, batches := range map[string]Batches{
		"no batches": BatchList{}, "batch 2 is nil": BatchList{good[0], nil}, "other terms": BatchList{good[0], sparseCounts(20, 21, false)},
		"missing cells": BatchList{sparseCounts(20, 20, true)}, errDisk.Error(): &failingBatches{BatchList: good},
	} {
		_, err := FitBatches(t.Context(), batches, Options{Rank: 2})
		wantFailure(t, err, want)
	}
	for want, opts := range map[string]Options{"only the classic": {Kind: Temporal}, "frobenius or kl": {Loss: ItakuraSaito}, "no penalty": {Penalty: Penalty{L1W: 1}}} {
		_, err := FitBatches(t.Context(), good, opts)
		wantFailure(t, err, want)
	}
}

func TestBatchesFindAFewHeavyRows(t *testing.T) {
	const rows, terms, heavy = 30_000, 40, 3
	x := mat.NewDense(rows, terms, nil)
	for i := range rows {
		x.Set(i, i%(terms-heavy), 1)
	}
	for n := range heavy {
		x.SetRow(7+9000*n, make([]float64, terms))
		x.Set(7+9000*n, terms-1-n, 100)
	}
	data := succeed(dataset.FromMatrix(x, dataset.Labels{}))
	got, want := succeed(FitBatches(t.Context(), inBatches(data, 0, rows, 200), Options{Rank: 4})), mustFit(data, Options{Rank: 4})
	if got.Explained() < 0.99*want.Explained() {
		t.Errorf("explains %v, in memory %v", got.Explained(), want.Explained())
	}
	if len(got.Warnings()) > 0 {
		t.Errorf("topics that the sample lacks are not spare: %q", got.Warnings())
	}
}

func TestReadingAheadChangesNothing(t *testing.T) {
	path, table := filepath.Join(t.TempDir(), "counts.csv"), "document,term,count\n"
	for i := range 300 {
		table += fmt.Sprintf("d%d,t%d,%d\n", i/3, i*i%17, 1+i%4)
	}
	if err := os.WriteFile(path, []byte(table), 0o600); err != nil {
		t.Fatal(err)
	}
	blocks := succeed(dataset.OpenBlocks(t.Context(), path, nil, 7))
	fit := func(threads int) (*Model, error) {
		return FitBatches(t.Context(), blocks, Options{Rank: 3, Threads: threads})
	}
	if !mat.Equal(succeed(fit(1)).H(), succeed(fit(16)).H()) {
		t.Error("16 threads give other bits")
	}
	if err := blocks.Close(); err != nil {
		t.Fatal(err)
	}
	_, err := fit(16)
	wantFailure(t, err, "batch 1")
}

func TestBatchesOfAnyShapeAndUnitStayFinite(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 100 {
		rows, cols, unit, filled := 1+rng.IntN(40), 1+rng.IntN(20), math.Pow(10, float64(rng.IntN(120)-60)), rng.Float64()
		spread := []float64{0, 1, 12}[rng.IntN(3)]
		x := cellsBy(rows, cols, func(_ *rand.Rand, i, j int) float64 {
			if i+j > 0 && rng.Float64() > filled {
				return 0
			}
			return unit * math.Exp(spread*rng.NormFloat64())
		})
		data, opts := succeed(dataset.FromMatrix(x, dataset.Labels{})), Options{Rank: 1 + rng.IntN(min(rows, cols)), Loss: []Loss{Frobenius, KL}[rng.IntN(2)]}
		batches := inBatches(data, 0, rows, 1+rng.IntN(rows))
		m, err := FitBatches(t.Context(), batches, opts)
		if err == nil {
			m, err = m.Update(t.Context(), batches, Options{})
		}
		if err != nil {
			t.Fatalf("%d by %d, unit %g, spread %v, %+v: %v", rows, cols, unit, spread, opts, err)
		}
		if sum := mat.Sum(m.W()) + mat.Sum(m.H()) + m.Objective() + floats.Sum(m.SharesData()); math.IsNaN(sum-sum) || mat.Min(m.H()) < 0 {
			t.Fatalf("%d by %d, unit %g, spread %v, %+v: the results add up to %v", rows, cols, unit, spread, opts, sum)
		}
	}
}
