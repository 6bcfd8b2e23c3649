package nmfkit_test

import (
	"context"
	"fmt"
	"io"
	"log"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/report"
)

func Example() {
	ctx, w := context.Background(), io.Discard

	df, err := dataset.DemoFrame()
	if err != nil {
		log.Fatal(err)
	}
	docs, err := dataset.FromText(df, dataset.TextOptions{Text: "text", Time: "date"})
	if err != nil {
		log.Fatal(err)
	}
	model, err := nmf.Fit(ctx, docs.TFIDF(), nmf.Options{Rank: 4})
	if err != nil {
		log.Fatal(err)
	}
	for _, name := range model.TopicNames() {
		fmt.Println(name)
	}
	if err := report.Write(w, model, nil); err != nil {
		log.Fatal(err)
	}
	// Output:
	// states, united, government
	// new, people, federal
	// world, peace, nations
	// public, year, treasury
}
