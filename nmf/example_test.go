package nmf_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/nmf"
)

func ExampleFit() {
	ctx := context.Background()
	x := mat.NewDense(3, 3, []float64{
		1, 2, 3,
		2, 4, 6,
		3, 6, math.NaN(), // a missing cell
	})
	model, err := nmf.Fit(ctx, x, nmf.Options{Rank: 1})
	if err != nil {
		log.Fatal(err)
	}
	var fitted mat.Dense
	fitted.Mul(model.W(), model.H())
	fmt.Printf("%v, predicting %.1f\n", model.Stop(), fitted.At(2, 2))
	// Output: converged, predicting 9.0
}

func ExampleGuide() {
	ctx := context.Background()
	counts, err := dataset.Demo()
	if err != nil {
		log.Fatal(err)
	}
	model, err := nmf.Fit(ctx, counts, nmf.Options{
		Rank:   8,
		Loss:   nmf.KL,
		Guides: []nmf.Guide{{Name: "Farming", Words: []string{"farm", "farmers", "agriculture"}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	topic, err := model.TopicOf("crops")
	fmt.Println(model.TopicNames()[topic-1], err)
	// Output: Farming <nil>
}

func ExampleModel_Transform() {
	ctx := context.Background()
	counts, err := dataset.Demo()
	if err != nil {
		log.Fatal(err)
	}
	model, err := nmf.Fit(ctx, counts.TFIDF(), nmf.Options{})
	if err != nil {
		log.Fatal(err)
	}
	df := dataframe.New(series.New([]string{"Good schools need good teachers and smartphones."}, series.String, "text"))

	texts, err := dataset.FromText(df, dataset.TextOptions{Text: "text"})
	if err != nil {
		log.Fatal(err)
	}
	scored, err := model.Transform(ctx, texts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(scored.W().Dims())
	fmt.Println(scored.Coverage().Examples)
	// Output:
	// 1 10
	// [smartphones]
}

func ExampleFitBatches() {
	ctx := context.Background()
	blocks, err := dataset.OpenBlocks(ctx, "../internal/corpus/demo.csv.gz", nil, 200)
	if err != nil {
		log.Fatal(err)
	}
	defer blocks.Close()
	weighted, err := blocks.Weight(ctx, dataset.TFIDF)
	if err != nil {
		log.Fatal(err)
	}
	model, err := nmf.FitBatches(ctx, weighted, nmf.Options{Rank: 5})
	if err != nil {
		log.Fatal(err)
	}
	sample, _ := model.Dims()
	fmt.Println(model.Streamed().Rows, sample)
	// Output: 1614 1000
}
