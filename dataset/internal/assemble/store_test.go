package assemble

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestSinksAgainstAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for trial := range 40 {
		rows, cols, blockRows := 1+random.IntN(200), 1+random.IntN(1<<(trial%28)), 1+random.IntN(50)
		value := []func() float64{
			func() float64 { return 1 }, func() float64 { return float64(random.IntN(3)) },
			func() float64 { return float64(random.Int32()) }, func() float64 { return math.Exp(30 * random.NormFloat64()) },
		}[trial%4]
		scratch, err := NewScratch()
		if err != nil {
			t.Fatal(err)
		}
		store, spill, want := new(Store), NewSpill(scratch, blockRows), map[[2]int]float64{}
		for range random.IntN(9) {
			var e Entries
			for range random.IntN(300) {
				i, j, v := random.IntN(rows), random.IntN(cols), value()
				if e.Add(int32(i), int32(j), v); v != 0 {
					want[[2]int{i, j}] += v
				}
			}
			if store.Add(&e) != nil || spill.Add(&e) != nil || spill.Flush() != nil {
				t.Fatal("a sink failed")
			}
		}
		var blocks []*Matrix
		for first := 0; first < rows; first += blockRows {
			block, err := spill.Block(len(blocks), min(blockRows, rows-first), cols, nil)
			if err != nil {
				t.Fatal(err)
			}
			blocks = append(blocks, block)
		}
		whole, _ := store.Matrix(rows, cols, nil)
		for _, m := range []*Matrix{whole, Stack(blocks)} {
			if Check(m) != nil || !IsTidy(m) || len(m.Value) != len(want) {
				t.Fatalf("trial %d: %d entries, want %d in order", trial, len(m.Value), len(want))
			}
			for at, v := range want {
				if got := m.At(at[0], at[1]); got != v {
					t.Fatalf("trial %d: %v is %v, want %v", trial, at, got, v)
				}
			}
		}
		if err := scratch.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestInputThatCannotFit(t *testing.T) {
	if CheckMemory(1<<60) == nil || CheckMemory(100<<20) != nil {
		t.Errorf("the machine seems to have %d bytes", totalMemory())
	}
}
