package nmf_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/nmf"
)

// speeches returns the counts of five terms in six speeches.
func speeches() *dataset.Matrix {
	counts, err := dataset.FromMatrix(mat.NewDense(6, 5, []float64{
		6, 3, 0, 0, 3,
		4, 2, 0, 0, 2,
		2, 1, 3, 1, 3,
		0, 0, 3, 1, 2,
		0, 0, 6, 2, 4,
		8, 4, 0, 0, 4,
	}), dataset.Labels{
		IDs:      []string{"a", "b", "c", "d", "e", "f"},
		Terms:    []string{"army", "navy", "school", "teacher", "nation"},
		Metadata: []dataset.Column{{Name: "party", Values: []string{"blue", "blue", "red", "red", "red", "blue"}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	return counts
}

func speechTopics(rank int) *nmf.Model {
	model, err := nmf.Fit(context.Background(), speeches(), nmf.Options{Rank: rank, Loss: nmf.KL})
	if err != nil {
		log.Fatal(err)
	}
	return model
}

func ExampleChoose() {
	x := speeches()
	plan, err := nmf.Choose(x, nmf.Request{Options: nmf.Options{Rank: 2}})
	if err != nil {
		log.Fatal(err)
	}
	model, err := nmf.Fit(context.Background(), x.Weight(plan.Weighting), plan.Options)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Notes[1])
	fmt.Println(model.TopTerms(1).Col("terms"))
	// Output:
	// weighting: tfidf, because the cells are counts (--weight)
	// [army school]
}

func ExampleModel_ScoredTerms() {
	model := speechTopics(2)
	fmt.Println(model.ScoredTerms(2, nmf.ByWeight()).Col("term").Records()[2:])
	fmt.Println(model.ScoredTerms(2, nmf.ByRelevance(0.3)).Col("term").Records()[2:])
	// Output:
	// [school nation]
	// [school teacher]
}

func ExampleModel_SharesByGroupData() {
	shares, err := speechTopics(2).SharesByGroupData("party")
	if err != nil {
		log.Fatal(err)
	}
	for g, party := range shares.Names {
		fmt.Printf("%s: %.2f (%.2f to %.2f)\n", party, shares.Share[0][g], shares.Low[0][g], shares.High[0][g])
	}
	// Output:
	// blue: 1.00 (1.00 to 1.00)
	// red: 0.14 (0.00 to 0.40)
}

func ExampleModel_QualityData() {
	quality := speechTopics(2).QualityData()
	fmt.Printf("exclusivity %.1f\n", quality.Exclusivity)
	// Output: exclusivity [0.8 0.9]
}

func ExampleCompare() {
	comparison, err := nmf.Compare(speechTopics(2), speechTopics(1))
	if err != nil {
		log.Fatal(err)
	}
	pair := comparison.Matches[0]
	fmt.Printf("topic %d with topic %d: %.1f\n", pair.A, pair.B, pair.Similarity)
	// Output: topic 1 with topic 1: 0.9
}

func ExampleLoad() {
	model := speechTopics(2)
	dir, err := os.MkdirTemp("", "model")
	if err != nil {
		log.Fatal(err)
	}
	path := filepath.Join(dir, "model.nmf")

	if err := model.WithoutExcerpts().Save(path); err != nil {
		log.Fatal(err)
	}
	loaded, err := nmf.Load(path)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(mat.Equal(loaded.H(), model.H()), os.RemoveAll(dir))
	// Output: true <nil>
}
