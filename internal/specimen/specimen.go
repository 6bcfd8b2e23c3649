// Package specimen makes small fitted models for the tests of figures and reports.
package specimen

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/nmf"
)

// Attack is text that breaks out of HTML, SVG, JSON, a script or a spreadsheet cell that does not escape it.
const Attack = `=</script></text></title>"'><img src=x onerror=window.broken=1><!--`

// Themes are the topics planted in [Texts], each with its commonest word first.
var Themes = [][]string{
	{"harbour", "vessel", "cargo", "anchor", "voyage", "captain", "sailor", "tide"},
	{"café", "açúcar", "crème", "pâtisserie", "baker", "flour", "oven", "butter"},
	{"тема", "роман", "глава", "писатель", "читатель", "книга", "сюжет", "герой"},
	{"telescope", "planet", "orbit", "comet", "eclipse", "nebula", "electromagnetically", "star"},
}

// Texts returns a corpus dated over the given number of years from 1900, in
// which the first theme gives way to the last. It has the metadata columns
// "side", with two values, and "author", with twenty.
func Texts(t testing.TB, documents, years int) *dataset.Matrix {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	labels := dataset.Labels{
		Kind: dataset.Texts, Source: dataset.Source{Name: "letters.csv", SHA256: strings.Repeat("5a", 32)},
		Metadata: []dataset.Column{{Name: "side"}, {Name: "author"}},
	}
	for _, theme := range Themes {
		labels.Terms = append(labels.Terms, theme...)
	}
	labels.Terms = append(labels.Terms, "common")
	counts, size := mat.NewDense(documents, len(labels.Terms), nil), len(Themes[0])
	for i := range documents {
		theme := random.IntN(len(Themes))
		if theme == 0 || theme == len(Themes)-1 {
			if theme = 0; random.IntN(documents) < i {
				theme = len(Themes) - 1
			}
		}
		var words []string
		for range 24 {
			column := theme*size + min(random.IntN(size), random.IntN(size))
			if random.IntN(7) == 0 {
				column = len(labels.Terms) - 1
			}
			counts.Set(i, column, counts.At(i, column)+1)
			words = append(words, labels.Terms[column])
		}
		labels.IDs = append(labels.IDs, fmt.Sprintf("letter-%07d", i+1))
		labels.Texts = append(labels.Texts, "Dear friend, "+strings.Join(words, " ")+".")
		labels.Times = append(labels.Times, time.Date(1900+i*years/documents, 1, 1, 0, 0, 0, 0, time.UTC))
		labels.Metadata[0].Values = append(labels.Metadata[0].Values, []string{"north", "south"}[theme%2])
		labels.Metadata[1].Values = append(labels.Metadata[1].Values, fmt.Sprint("author ", i%20))
	}
	return Labelled(t, counts, labels)
}

// Hostile returns a dated corpus with [Attack] in every label.
func Hostile(t testing.TB) *dataset.Matrix {
	t.Helper()
	x := Texts(t, 60, 4)
	labels := x.Labels()
	spoil := func(values []string) (spoilt []string) {
		for _, v := range values {
			spoilt = append(spoilt, Attack+v+"\x00\xff")
		}
		return spoilt
	}
	labels.IDs, labels.Terms, labels.Texts = spoil(labels.IDs), spoil(labels.Terms), spoil(labels.Texts)
	labels.Metadata = []dataset.Column{{Name: Attack, Values: spoil(labels.Metadata[0].Values)}}
	labels.Source = dataset.Source{Name: Attack, SHA256: Attack}
	return Labelled(t, mat.DenseCopyOf(x), labels)
}

// Blocks returns a table of zeros and ones with the given number of noisy blocks on its diagonal.
func Blocks(rows, columns, blocks int) *mat.Dense {
	random := rand.New(rand.NewPCG(3, 4))
	x := mat.NewDense(rows, columns, nil)
	for i := range rows {
		for j := range columns {
			if inside := i%blocks == j%blocks; random.IntN(100) < 2 || inside && random.IntN(100) < 85 {
				x.Set(i, j, 1)
			}
		}
	}
	return x
}

// Network returns hourly contacts in three groups of nodes, with a night between two days.
func Network(t testing.TB, nodes int) *dataset.Matrix {
	t.Helper()
	labels := dataset.Labels{Kind: dataset.Network}
	for node := range nodes {
		labels.Terms = append(labels.Terms, fmt.Sprint("node ", node+1))
	}
	hours := []int{9, 10, 11, 33, 34}
	for _, hour := range hours {
		labels.IDs = append(labels.IDs, labels.Terms...)
		labels.Times = append(labels.Times, slices.Repeat([]time.Time{time.Date(2020, 3, 2, hour, 0, 0, 0, time.UTC)}, nodes)...)
	}
	return Labelled(t, Blocks(nodes*len(hours), nodes, 3), labels)
}

// Labelled is dataset.FromMatrix for input that is known to be good.
func Labelled(t testing.TB, x mat.Matrix, labels dataset.Labels) *dataset.Matrix {
	t.Helper()
	labelled, err := dataset.FromMatrix(x, labels)
	if err != nil {
		t.Fatal(err)
	}
	return labelled
}

// Fit is nmf.Fit for input that is known to be good.
func Fit(t testing.TB, x mat.Matrix, opts nmf.Options) *nmf.Model {
	t.Helper()
	m, err := nmf.Fit(context.Background(), x, opts)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// Models returns one model of each sort that figures and reports must cope with, by name.
func Models(t testing.TB) map[string]*nmf.Model {
	t.Helper()
	texts := Texts(t, 400, 30)
	yearly := nmf.TemporalOptions{Period: dataset.Year}
	models := map[string]*nmf.Model{
		"texts":               Fit(t, texts.TFIDF(), nmf.Options{Rank: 4}),
		"one topic":           Fit(t, texts, nmf.Options{Rank: 1}),
		"one period":          Fit(t, Texts(t, 40, 1), nmf.Options{Rank: 2}),
		"many years":          Fit(t, Texts(t, 500, 700), nmf.Options{Rank: 3, Kind: nmf.Temporal, Temporal: yearly, MaxIter: 5}),
		"many topics":         Fit(t, Blocks(250, 150, 50), nmf.Options{Rank: 50, MaxIter: 5}),
		"penalized":           Fit(t, texts, nmf.Options{Rank: 3, Loss: nmf.KL, Penalty: nmf.Penalty{L1W: 0.01}}),
		"erased":              Fit(t, texts, nmf.Options{Rank: 3, Penalty: nmf.Penalty{L1W: 1e6}}),
		"3x3":                 Fit(t, mat.NewDense(3, 3, []float64{5, 1, 0, 4, 0, 1, 0, 2, 6}), nmf.Options{}),
		"1x1":                 Fit(t, mat.NewDense(1, 1, []float64{7}), nmf.Options{}),
		"constant":            Fit(t, mat.NewDense(2, 3, []float64{1e-9, 1e-9, 1e-9, 1e-9, 1e-9, 1e-9}), nmf.Options{Rank: 2}),
		"temporal":            Fit(t, texts.TFIDF(), nmf.Options{Rank: 4, Kind: nmf.Temporal}),
		"one temporal topic":  Fit(t, texts, nmf.Options{Rank: 1, Kind: nmf.Temporal}),
		"one temporal period": Fit(t, Texts(t, 40, 1), nmf.Options{Rank: 2, Kind: nmf.Temporal}),
		"network":             Fit(t, Network(t, 66), nmf.Options{Rank: 3, Kind: nmf.Temporal, Temporal: nmf.TemporalOptions{Period: dataset.Hour}}),
		"logistic":            Fit(t, Blocks(60, 16, 2), nmf.Options{Rank: 2, Kind: nmf.Logistic}),
		"logistic, all ones":  Fit(t, mat.NewDense(2, 2, []float64{1, 1, 1, 1}), nmf.Options{Rank: 1, Kind: nmf.Logistic}),
		"hostile":             Fit(t, Hostile(t), nmf.Options{Rank: 4, Kind: nmf.Temporal}),
	}
	var err error
	if models["best rank"], err = nmf.FitBestRank(context.Background(), Texts(t, 120, 3), nmf.RankOptions{Min: 3, Max: 5}); err != nil {
		t.Fatal(err)
	}
	if models["transformed"], err = models["texts"].Transform(context.Background(), texts.TFIDF().Rows([]int{0, 5, 399})); err != nil {
		t.Fatal(err)
	}
	return models
}
