// Notebook is the compiled side of run.py: it makes the fit that the script's
// cell makes, and prints its seconds and its objective.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/nmf"
)

func main() {
	docs, err := dataset.Demo()
	if err != nil {
		log.Fatal(err)
	}
	x := docs.TFIDF()
	start := time.Now()
	model, err := nmf.Fit(context.Background(), x, nmf.Options{Rank: 50, MaxIter: 500, Tol: -1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(time.Since(start).Seconds(), model.Objective())
}
