package nmf_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/nmf"
)

// threeSubjects returns the counts of 60 terms in 300 documents, each mostly about one of three subjects.
func threeSubjects() *mat.Dense {
	random, counts := rand.New(rand.NewPCG(1, 2)), mat.NewDense(300, 60, nil)
	for document := range 300 {
		for word := range 40 {
			term := random.IntN(60)
			if word < 25 {
				term = document%3*20 + term%20
			}
			counts.Set(document, term, counts.At(document, term)+1)
		}
	}
	return counts
}

func ExampleCompareRanks() {
	counts := threeSubjects()
	ranks, err := nmf.CompareRanks(context.Background(), counts, nmf.RankOptions{Min: 2, Max: 6})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(ranks.Verdict, ranks.Recommended)
	fmt.Println(ranks.Table().Names())
	// Output:
	// clear_rank 3
	// [k heldout_loss heldout_spread gain stability shaky cophenetic coherence exclusivity diversity recommended]
}

func ExampleFitBestRank() {
	counts := threeSubjects()
	model, err := nmf.FitBestRank(context.Background(), counts, nmf.RankOptions{Fit: nmf.Options{Loss: nmf.KL}, Max: 5})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Rank(), model.RankComparison().Verdict)
	// Output: 3 clear_rank
}

func ExampleModel_MeasureStability() {
	model, err := nmf.Fit(context.Background(), threeSubjects(), nmf.Options{Rank: 3})
	if err != nil {
		log.Fatal(err)
	}
	stability, err := model.MeasureStability(context.Background(), nmf.StabilityOptions{Refits: 8})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", stability.Topics)
	// Output: [1.0 1.0 1.0]
}
