package nmf_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/nmf"
)

func ExampleTemporalOptions() {
	// Four periods of two documents. In the third, travel turns from horses to cars.
	labels := dataset.Labels{Terms: []string{"road", "horse", "car", "bread"}}
	before, _ := dataset.FromMatrix(mat.NewDense(2, 4, []float64{3, 4, 0, 0, 0, 0, 0, 3}), labels)
	after, _ := dataset.FromMatrix(mat.NewDense(2, 4, []float64{3, 0, 4, 0, 0, 0, 0, 3}), labels)
	docs, err := dataset.FromSlices([]mat.Matrix{before, before, after, after})
	if err != nil {
		log.Fatal(err)
	}

	model, err := nmf.Fit(context.Background(), docs, nmf.Options{
		Kind:     nmf.Temporal,
		Rank:     2,
		Temporal: nmf.TemporalOptions{Smoothing: nmf.Fixed(0.1)},
	})
	if err != nil {
		log.Fatal(err)
	}
	terms, _ := model.TopTermsByPeriod(2, 1)
	drift, _ := model.DriftData()
	fmt.Println(strings.Join(terms.Col("terms").Records(), " -> "))
	fmt.Println("largest change in period", model.Timeline().Names[drift.Peak])
	// Output:
	// horse, road -> horse, road -> car, road -> car, road
	// largest change in period 3
}

func ExampleModel_Communities() {
	// Two groups. In 2021, eve leaves ann and bob for cat and dan.
	edges := dataframe.ReadCSV(strings.NewReader(`time,source,target
2020,ann,bob
2020,ann,eve
2020,bob,eve
2020,cat,dan
2021,ann,bob
2021,cat,dan
2021,cat,eve
2021,dan,eve`))

	network, err := dataset.FromEdges(edges, dataset.EdgeOptions{Undirected: true})
	if err != nil {
		log.Fatal(err)
	}
	model, err := nmf.Fit(context.Background(), network, nmf.Options{Kind: nmf.Temporal, Rank: 2})
	if err != nil {
		log.Fatal(err)
	}
	communities, _ := model.Communities()

	of := map[string]string{}
	for _, row := range communities.Records() {
		of[row[0]+" "+row[1]] = row[2]
	}
	fmt.Println(of["eve 2020"] == of["ann 2020"], of["eve 2021"] == of["cat 2021"], of["ann 2021"] == of["cat 2021"])
	// Output: true true false
}
