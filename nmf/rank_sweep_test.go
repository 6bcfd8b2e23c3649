package nmf

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/planted"
)

var sweepSeeds = flag.Int("sweep", 0, "compare ranks on planted data of every rank from 3 to 12, with this many seeds")

// plantedKinds pairs generators with the ways that users fit such data.
var plantedKinds = []plantedKind{
	{"counts", planted.Counts, planted.CountNoise, Request{}},
	{"raw counts", planted.Counts, planted.CountNoise, Request{KeepWeighting: true}},
	{"logged counts", planted.Counts, planted.CountNoise, Request{Weighting: dataset.Log}},
	{"kl", planted.Counts, planted.CountNoise, Request{Options: Options{Loss: KL}}},
	{"measurements", planted.Measurements, planted.MeasurementNoise, Request{}},
	{"binary", planted.Binary, planted.BinaryNoise, Request{}},
	{"binary classic", planted.Binary, planted.BinaryNoise, Request{KeepKind: true}},
	{"dated", planted.Dated, planted.DatedNoise, Request{}},
	{"raw dated", planted.Dated, planted.DatedNoise, Request{KeepWeighting: true}},
}

type plantedKind struct {
	name          string
	topics, noise []planted.Generator
	request       Request
}

// compare draws a matrix, and compares ranks as the command would.
func (p plantedKind) compare(t *testing.T, g planted.Generator, rank int, seed uint64, opts RankOptions) *RankComparison {
	sample := g.Draw(rank, seed)
	x := succeed(dataset.FromMatrix(sample.X, dataset.Labels{Times: sample.Times}))
	plan := succeed(Choose(x, p.request))
	opts.Fit = plan.Options
	return succeed(CompareRanks(t.Context(), x.Weight(plan.Weighting), opts))
}

func TestCompareRanksFindsAPlantedRankAndNoneInNoise(t *testing.T) {
	for n, kind := range plantedKinds {
		t.Run(kind.name, func(t *testing.T) {
			rank, g := 3+n%2, kind.topics[n%2]
			if c := kind.compare(t, g, rank, 1, RankOptions{Min: 2, Max: rank + 2}); c.Recommended != rank || c.Verdict != ClearRank {
				t.Errorf("%s of rank %d: %v", g.Name, rank, c)
			}
			g = kind.noise[min(1, len(kind.noise)-1)]
			if c := kind.compare(t, g, 0, 1, RankOptions{Min: 2, Max: 3}); c.Recommended != 0 || c.Verdict != NoStructure {
				t.Errorf("%s: %v", g.Name, c)
			}
		})
	}
}

// TestRankSweep measures the figures in docs/judging.md:
//
//	go test ./nmf -run RankSweep -v -timeout 0 -sweep 10
func TestRankSweep(t *testing.T) {
	if *sweepSeeds == 0 {
		t.Skip("takes minutes: run it with -sweep 10")
	}
	for _, kind := range plantedKinds {
		t.Run(kind.name, func(t *testing.T) {
			var exact, clearly, empty int
			for seed := range *sweepSeeds {
				for rank := 3; rank <= 12; rank++ {
					g := kind.topics[(seed+rank)%len(kind.topics)]
					c := kind.compare(t, g, rank, uint64(100+seed), RankOptions{Min: 2, Max: 15})
					if c.Recommended != rank {
						t.Logf("%s of rank %d, seed %d: %d, %v", g.Name, rank, 100+seed, c.Recommended, c.Verdict)
					} else if exact++; c.Verdict == ClearRank {
						clearly++
					}
				}
				g := kind.noise[seed%len(kind.noise)]
				if c := kind.compare(t, g, 0, uint64(100+seed), RankOptions{Min: 2, Max: 15}); c.Verdict == NoStructure {
					empty++
				} else {
					t.Errorf("%s, seed %d: %v", g.Name, 100+seed, c)
				}
			}
			t.Logf("exact in %d of %d, and called clear in %d of those; no structure in %d of %d", exact, 10**sweepSeeds, clearly, empty, *sweepSeeds)
			if exact < 9**sweepSeeds {
				t.Error("that is under 9 in 10")
			}
		})
	}
}

// BenchmarkCompareRanks compares 2 to 30 topics, with every score, on planted
// documents, or on the TF-IDF of the file that NMFKIT_BENCH_INPUT names.
func BenchmarkCompareRanks(b *testing.B) {
	x := succeed(dataset.FromMatrix(planted.Counts[2].Draw(20, 1).X, dataset.Labels{}))
	if path := os.Getenv("NMFKIT_BENCH_INPUT"); path != "" {
		x = succeed(dataset.Read(b.Context(), path, nil))
	}
	x = x.TFIDF()
	rows, cols := x.Dims()
	b.Run(fmt.Sprintf("%dx%d", rows, cols), func(b *testing.B) {
		for b.Loop() {
			succeed(CompareRanks(b.Context(), x, RankOptions{Min: 2, Max: 30}))
		}
	})
}
