package nmf_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/nmf"
)

func ExampleLogisticOptions() {
	unknown := math.NaN()
	baskets, err := dataset.FromMatrix(mat.NewDense(6, 6, []float64{
		1, 1, 1, 0, 0, 0,
		1, 1, 1, 0, 0, 0,
		1, 1, unknown, 0, 0, 0,
		0, 0, 0, 1, 1, 1,
		0, 0, 0, 1, 1, 1,
		0, 0, 0, 1, 0, 1,
	}), dataset.Labels{Terms: []string{"flour", "eggs", "butter", "rice", "beans", "chili"}})
	if err != nil {
		log.Fatal(err)
	}
	model, err := nmf.Fit(context.Background(), baskets, nmf.Options{Kind: nmf.Logistic, Rank: 2})
	if err != nil {
		log.Fatal(err)
	}
	scores := model.Evaluation()
	fmt.Printf("log loss %.1f against %.1f, AUC %.1f\n", scores.LogLoss, scores.Baseline, scores.AUC)

	p, _ := model.Probabilities(nmf.Cell{Row: 2, Column: 2})
	fmt.Printf("butter in the third basket: %.1f\n", p[0])

	absent, _ := model.LikeliestAbsent(1, 5)
	fmt.Println("the last basket lacks", absent.Col("term").Records())
	// Output:
	// log loss 0.2 against 0.7, AUC 1.0
	// butter in the third basket: 0.7
	// the last basket lacks [beans]
}
