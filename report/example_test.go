package report_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"regexp"

	"github.com/go-gota/gota/dataframe"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting"
	"github.com/nmfkit/nmfkit/report"
)

func ExampleWrite() {
	docs, err := dataset.Demo()
	if err != nil {
		log.Fatal(err)
	}
	model, err := nmf.Fit(context.Background(), docs.TFIDF(), nmf.Options{Rank: 5})
	if err != nil {
		log.Fatal(err)
	}
	w := new(bytes.Buffer)
	err = report.Write(w, model, &report.Options{
		Title: "Two centuries of the State of the Union",
		By:    []string{"party"},
		Sections: []report.Section{{
			Title:   "Our reading",
			Text:    "Diplomacy gives way to domestic policy.",
			Tables:  []dataframe.DataFrame{model.TopTerms(8)},
			Figures: []*plotting.Figure{plotting.Trajectories(model, 1, 2)},
		}},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, heading := range regexp.MustCompile(`<h[12]>([^<]*)`).FindAllStringSubmatch(w.String(), -1) {
		fmt.Println(heading[1])
	}
	// Output:
	// Two centuries of the State of the Union
	// Our reading
	// The topics, one by one
	// Change over time
	// Differences between groups
	// The two factors
	// How good is the fit?
	// Methods and data
}
