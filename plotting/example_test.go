package plotting_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"gonum.org/v1/plot/vg"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// setUp returns a model of the demo corpus and an empty folder.
func setUp() (model *nmf.Model, dir string) {
	docs, err := dataset.Demo()
	check(err)
	model, err = nmf.Fit(context.Background(), docs.TFIDF(), nmf.Options{Rank: 5})
	check(err)
	dir, err = os.MkdirTemp("", "figures")
	check(err)
	return model, dir
}

func ExampleFigure() {
	model, dir := setUp()
	defer func() { check(os.RemoveAll(dir)) }()

	figure := plotting.Trajectories(model, 1, 4)
	figure.Title, figure.Note = "", "" // the journal sets the caption
	figure.Width, figure.Font, figure.FontSize = 85*vg.Millimeter, "serif", 8
	figure.Plot().Y.Label.Text = "Share of the decade"
	err := figure.Save(filepath.Join(dir, "figure-2.pdf"))

	fmt.Println(err)
	fmt.Println(plotting.Trajectories(model, 6).Err())
	// Output:
	// <nil>
	// there is no topic 6: they are numbered from 1 to 5
}

func ExampleSaveAll() {
	model, dir := setUp()
	defer func() { check(os.RemoveAll(dir)) }()

	err := plotting.SaveAll(dir, plotting.All(model, "party"), plotting.SVG)
	check(err)

	files, err := os.ReadDir(dir)
	check(err)
	for _, file := range files {
		fmt.Println(file.Name())
	}
	// Output:
	// coherence.svg
	// document-heatmap.svg
	// loss.svg
	// shares-by-group.svg
	// shares.svg
	// stacked-shares.svg
	// term-heatmap.svg
	// top-terms.svg
	// topic-map.svg
	// trajectories.svg
	// trajectory-panels.svg
}
