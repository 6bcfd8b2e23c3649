package dataset

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func apply(t *testing.T, model *Matrix, x *Matrix) (*Matrix, Coverage) {
	t.Helper()
	m, coverage, err := model.Recipe().Apply(model.Labels().Terms, x)
	if err != nil {
		t.Fatal(err)
	}
	return m, coverage
}

func TestApplyToTrainingRows(t *testing.T) {
	counts := must(Demo()).Rows([]int{0, 100, 700, 1200, 1600})
	rows := []int{3, 1}
	for _, weight := range []func(*Matrix) *Matrix{
		(*Matrix).TFIDF, (*Matrix).Binary, func(m *Matrix) *Matrix { return m.Log().TFIDF() },
	} {
		model := weight(counts)
		withoutTexts := *counts.Rows(rows)
		withoutTexts.labels.Texts = nil
		for name, x := range map[string]*Matrix{
			"counts":                    counts.Rows(rows),
			"already weighted":          model.Rows(rows),
			"weighted with its own IDF": weight(&withoutTexts),
			"bare numbers":              must(FromMatrix(mat.DenseCopyOf(counts.Rows(rows)), Labels{})),
			"texts under other options": must(readTexts(t, Tokens{Stem: true, MinDF: 2}, counts.Rows(rows).Labels().Texts...)).Log(),
		} {
			if got, _ := apply(t, model, x); !mat.EqualApprox(got, model.Rows(rows), 1e-14) {
				t.Errorf("%v, from %s: the rows differ from the model's own", model.Recipe().Weighting(), name)
			}
		}
	}
}

func TestApplyToNewTexts(t *testing.T) {
	model := must(readTexts(t, Tokens{Stem: true, NGrams: 2, MaxTerms: 3}, "the running dogs and running dogs", "the cats"))
	var recipe Recipe
	if err := json.Unmarshal(must(json.Marshal(model.Recipe())), &recipe); err != nil {
		t.Fatal(err)
	}
	x := must(ReadFrom(t.Context(), strings.NewReader("A Dog runs\nthe\nrun dog"), "new.txt", &ReadOptions{Recipe: &recipe}))
	got, coverage := apply(t, model, x)
	checkMatrix(t, got, nil, "1 dogs=1 running=1 | 2 | 3 dogs=1 running=1 running dogs=1")
	if want := (Coverage{Unknown: 1.0 / 6, UnknownTerms: 1, Examples: parts("dog run"), EmptyRows: 1}); !reflect.DeepEqual(coverage, want) {
		t.Errorf("coverage %+v", coverage)
	}
	got, coverage = apply(t, model, must(ReadFrom(t.Context(), strings.NewReader("the"), "new.txt", &ReadOptions{Recipe: &recipe})))
	checkMatrix(t, got, nil, "1")
	if want := "0.0% of the input is unknown to the model; 1 row with no known term"; coverage.String() != want {
		t.Error(coverage)
	}

	custom := must(readTexts(t, Tokens{Tokenizer: strings.Fields}, "C++ Go"))
	got, _ = apply(t, custom, must(readTexts(t, Tokens{}, "C++ dog")))
	checkMatrix(t, got, nil, "1 C++=1")
	var loaded Recipe
	if err := json.Unmarshal(must(json.Marshal(custom.Recipe())), &loaded); err != nil {
		t.Fatal(err)
	}
	_, _, err := loaded.Apply(custom.Labels().Terms, x)
	checkError(t, err, "custom tokenizer")
}

func TestApplyToTables(t *testing.T) {
	model := must(readCase{content: "id,ant,Big Cat,dog,year\na,1,2,3,0\n"}.read(t))
	got, coverage := apply(t, model, must(readCase{content: "id,elk,big_cat,ant\nb,3,NA,1\n"}.read(t)))
	checkMatrix(t, got, nil, "b ant=1 Big Cat=NaN")
	if want := (Coverage{Unknown: 0.75, UnknownTerms: 1, Examples: parts("elk"), AbsentTerms: 2}); !reflect.DeepEqual(coverage, want) {
		t.Errorf("coverage %+v", coverage)
	}
	_, _, err := model.Recipe().Apply(model.Labels().Terms, must(FromMatrix(dense([]float64{1, 2}), Labels{})))
	checkError(t, err, "2 columns", "same order")
	_, _, err = model.Recipe().Apply(model.Labels().Terms, model.Log())
	checkError(t, err, "unweighted")
	_, _, err = model.TFIDF().Recipe().Apply(parts("ant"), model)
	checkError(t, err, "IDF for 4 terms")
}
