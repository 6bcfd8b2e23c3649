package dataset_test

import (
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
)

func ExampleMatrix_SimpleRender() {
	counts := mat.NewDense(2, 3, []float64{1, 0, 125, math.NaN(), 0.25, 0})
	x, err := dataset.FromMatrix(counts, dataset.Labels{Terms: []string{"war", "peace", "trade"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.SimpleRender()["text/plain"])
	fmt.Println(x.Log())
	// Output:
	// Dataset  2 rows by 3 columns · 3 non-zeros · 1 missing
	// id  largest cells
	// 1   trade 125, war 1
	// 2   peace 0.25
	// Dataset: 2 rows by 3 columns, 3 non-zeros, 1 missing, weighting log
}
