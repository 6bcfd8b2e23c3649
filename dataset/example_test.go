package dataset_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/go-gota/gota/dataframe"

	"github.com/nmfkit/nmfkit/dataset"
)

func ExampleRead() {
	ctx := context.Background()
	docs, err := dataset.Read(ctx, "testdata/letters.csv", nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(docs.Dims())
	for _, note := range docs.Notes() {
		fmt.Println(note)
	}
	// Output:
	// 3 8
	// layout: texts (--layout)
	// columns: text "text" (--text); id "id" (--id); time "date" (--time); metadata "author" (--metadata)
	// language: English, whose stop words are removed (--language, --stop-words)
}

func ExampleFromText() {
	ctx := context.Background()
	df, err := dataset.ReadFrame(ctx, "testdata/letters.csv", nil)
	if err != nil {
		log.Fatal(err)
	}
	df = df.Filter(dataframe.F{Colname: "author", Comparator: "==", Comparando: "Ann"})
	docs, err := dataset.FromText(df, dataset.TextOptions{Text: "text", Tokens: dataset.Tokens{Stem: true}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(docs.Labels().IDs, docs.Labels().Terms)
	// Output: [001 003] [failed harvest prices rising wheat]
}

func ExampleFromEdges() {
	df := dataframe.ReadCSV(strings.NewReader("date,source,target\n2020-01-06,Ann,Bob\n2020-01-07,Bob,Ann\n2020-01-21,Bob,Cy\n"))
	network, err := dataset.FromEdges(df, dataset.EdgeOptions{Undirected: true, Period: dataset.Week})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(network.LongDataFrame().Records())
	// Output: [[id time term value] [Ann 2020-01-06 Bob 2.000000] [Bob 2020-01-06 Ann 2.000000] [Bob 2020-01-20 Cy 1.000000] [Cy 2020-01-20 Bob 1.000000]]
}

func ExampleLabels_Timeline() {
	docs, err := dataset.Read(context.Background(), "testdata/letters.csv", nil)
	if err != nil {
		log.Fatal(err)
	}
	timeline, err := docs.Labels().Timeline(dataset.Month)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(timeline.Names, timeline.Counts)
	// Output: [1846-01 1846-02 1846-03 1846-04] [1 1 0 1]
}

func ExampleRecipe_Apply() {
	ctx := context.Background()
	docs, err := dataset.Read(ctx, "testdata/letters.csv", nil)
	if err != nil {
		log.Fatal(err)
	}
	recipe := docs.TFIDF().Recipe()
	letter, err := dataset.ReadFrom(ctx, strings.NewReader("The wheat and the barley"), "new.txt", &dataset.ReadOptions{Recipe: &recipe})
	if err != nil {
		log.Fatal(err)
	}
	x, coverage, err := recipe.Apply(docs.Labels().Terms, letter)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.NonZeros(), coverage)
	// Output: 1 50.0% of the input is unknown to the model (1 term, such as "barley")
}

func ExampleOpenBlocks() {
	blocks, err := dataset.OpenBlocks(context.Background(), "testdata/letters.csv", nil, 2)
	if err != nil {
		log.Fatal(err)
	}
	for i := range blocks.Len() {
		block, err := blocks.Block(i)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(block.Labels().IDs)
	}
	if err := blocks.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// [001 002]
	// [003]
}
