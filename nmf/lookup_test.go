package nmf_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/nmf"
)

func ExampleModel_TopicOf() {
	counts := mat.NewDense(3, 3, []float64{0, 2, 0, 5, 0, 0, 4, 0, 0})
	x, err := dataset.FromMatrix(counts, dataset.Labels{Terms: []string{"tax", "war", "unused"}})
	if err != nil {
		log.Fatal(err)
	}
	model, err := nmf.Fit(context.Background(), x, nmf.Options{Rank: 2})
	if err != nil {
		log.Fatal(err)
	}
	for _, term := range []string{"tax", "War", "unused", "peace"} {
		fmt.Println(model.TopicOf(term))
	}
	// Output:
	// 1 <nil>
	// 2 <nil>
	// 0 "unused" has no weight in any topic: try another, or a higher rank
	// 0 "peace" is not among the model's columns: see Labels().Terms
}
