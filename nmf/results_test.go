package nmf

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
)

// succeed returns a value, and ends the test on an error.
func succeed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantFailure(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want one with %q", err, words)
	}
}

// givenModel returns a classic model with the given factors, of the data W H.
func givenModel(w, h *mat.Dense, labels dataset.Labels) *Model {
	var product mat.Dense
	product.Mul(w, h)
	k, _ := h.Dims()
	m := newModel(succeed(dataset.FromMatrix(&product, labels)), Options{Rank: k, Loss: Frobenius})
	m.w, m.h, m.names = w, h, make([]string, k)
	m.history = History{Objective: []float64{0}, Parts: []Series{{"fit", []float64{0}}}, Baseline: 1}
	return m
}

// pets has ids and terms that Gota would mangle, an empty row and a dead topic.
func pets() *Model {
	return givenModel(
		mat.NewDense(4, 3, []float64{4, 0, 0, 3, 1, 0, 0, 0, 0, 0, 2, 0}),
		mat.NewDense(3, 4, []float64{0.5, 0.3, 0.2, 0, 0.6, 0, 0, 0.4, 0, 0, 0, 0}),
		dataset.Labels{IDs: []string{"007", "NaN", "2020.10", "NA"}, Terms: []string{"the", "cat", "true", "dog"}})
}

// sparseCounts returns dated counts with a group column, a few missing cells if asked, and an empty first row.
func sparseCounts(rows, terms int, missing bool) *dataset.Matrix {
	random := rand.New(rand.NewPCG(1, 2))
	x := mat.NewDense(rows, terms, nil)
	labels := dataset.Labels{Metadata: []dataset.Column{{Name: "Party"}}}
	for i := range rows {
		for range min(i, 12) {
			j := (i%3*terms/3 + int(random.ExpFloat64()*float64(terms)/8)) % terms
			x.Set(i, j, x.At(i, j)+1)
		}
		if missing && i%4 == 1 {
			x.Set(i, random.IntN(terms), math.NaN())
		}
		labels.Times = append(labels.Times, time.Date(2000+i*4/rows, 1, 1, 0, 0, 0, 0, time.UTC))
		labels.Metadata[0].Values = append(labels.Metadata[0].Values, []string{"left", "right"}[i%2])
	}
	return succeed(dataset.FromMatrix(x, labels))
}

func textOf(df dataframe.DataFrame) string {
	if err := df.Error(); err != nil {
		return err.Error()
	}
	var lines []string
	for _, record := range df.Records() {
		lines = append(lines, strings.ReplaceAll(strings.Join(record, "|"), "0000", ""))
	}
	return strings.Join(lines, "\n")
}

func TestTables(t *testing.T) {
	m := succeed(pets().WithNames("", "Dogs"))
	for _, c := range []struct {
		table dataframe.DataFrame
		want  string
	}{
		{m.TopTerms(2), "topic|name|share|terms\n1|the, cat, true|0.70|the, cat\n2|Dogs|0.30|the, dog\n3|(empty)|0.00|"},
		{m.TopDocuments(1), "topic|name|rank|id|weight|share\n1|the, cat, true|1|007|4.00|1.00\n2|Dogs|1|NA|2.00|1.00"},
		{m.TopDocuments(0), "topic|name|rank|id|weight|share"},
		{m.ScoredTerms(1, ByWeight()), "topic|name|rank|term|weight|probability|score\n1|the, cat, true|1|the|0.50|0.50|0.50\n2|Dogs|1|the|0.60|0.60|0.60"},
		{m.DocumentTopics(), "id|topic_1|topic_2|topic_3\n007|4.00|0.00|0.00\nNaN|3.00|1.00|0.00\n2020.10|0.00|0.00|0.00\nNA|0.00|2.00|0.00"},
		{m.TermTopics(), "term|topic_1|topic_2|topic_3\nthe|0.50|0.60|0.00\ncat|0.30|0.00|0.00\ntrue|0.20|0.00|0.00\ndog|0.00|0.40|0.00"},
		{m.DocumentShares().Subset(1), "id|topic_1|topic_2|topic_3\nNaN|0.75|0.25|0.00"},
		{succeed(m.FittedCells("NA", "007")).Subset([]int{0, 3, 5}), "id|term|fitted\nNA|the|1.20\nNA|dog|0.80\n007|cat|1.20"},
		{succeed(m.SimilarDocuments("NaN", 5)), "id|similarity\n007|0.948683\nNA|0.316228"},
	} {
		if got := textOf(c.table); got != c.want {
			t.Errorf("got\n%s\nwant\n%s", got, c.want)
		}
	}
	_, err := m.SimilarDocuments("7", 1)
	wantFailure(t, err, `no row has the id "7"`)
	_, err = m.SimilarDocuments("2020.10", 1)
	wantFailure(t, err, "no weight")
}

func TestProbabilitiesFactorTheKLFit(t *testing.T) {
	m := succeed(Fit(t.Context(), sparseCounts(40, 18, false), Options{Rank: 3, Loss: KL}))
	var mixed mat.Dense
	mixed.Mul(m.DocumentSharesData(), m.TermProbabilities())
	for i := range 40 {
		want := normalized(succeed(m.Reconstruct(i)).RawRowView(0))
		if !floats.EqualApprox(mixed.RawRowView(i), want, 1e-12) {
			t.Fatalf("row %d: p(term|document) is %v, want %v", i, mixed.RawRowView(i), want)
		}
	}
	_, err := m.Reconstruct(40)
	wantFailure(t, err, "no row 40")
}

func TestRankingsFollowTheirFormulas(t *testing.T) {
	m := succeed(Fit(t.Context(), sparseCounts(60, 30, false), Options{Rank: 4}))
	p, overall := m.TermProbabilities(), make([]float64, 30)
	for topic, share := range m.SharesData() {
		floats.AddScaled(overall, share, m.h.RawRowView(topic))
	}
	normalized(overall)
	atMost := func(j int, value func(j int) float64) (share float64) {
		for other := range 30 {
			if value(other) <= value(j) {
				share += 1.0 / 30
			}
		}
		return share
	}
	ranked := m.ScoredTermsData(30, ByWeight(), ByRelevance(0.6), ByFREX(0.7), ByRelevance(1))
	for topic := range 4 {
		frequency := func(j int) float64 { return p.At(topic, j) }
		exclusivity := func(j int) float64 { return p.At(topic, j) / max(1e-300, mat.Sum(p.ColView(j))) }
		for r, score := range []func(j int) float64{
			func(j int) float64 { return m.h.At(topic, j) },
			func(j int) float64 { return 0.6*math.Log(frequency(j)) + 0.4*math.Log(frequency(j)/overall[j]) },
			func(j int) float64 { return 1 / (0.7/atMost(j, exclusivity) + 0.3/atMost(j, frequency)) },
			func(j int) float64 { return math.Log(frequency(j)) },
		} {
			terms := ranked[r][topic]
			if want := floats.Count(func(v float64) bool { return v > 0 }, m.h.RawRowView(topic)); len(terms) != want {
				t.Fatalf("ranking %d lists %d terms, want %d", r, len(terms), want)
			}
			for i, term := range terms {
				if math.Abs(term.Score-score(term.Column)) > 1e-6 || i > 0 && term.Score > terms[i-1].Score {
					t.Fatalf("ranking %d, topic %d, place %d: %+v, want the score %v", r, topic, i, term, score(term.Column))
				}
			}
		}
	}
	if got := pets().ScoredTerms(3, ByRelevance(0)).Col("term").Records(); !slices.Equal(got, []string{"cat", "true", "the", "dog", "the"}) {
		t.Errorf("terms peculiar to one topic should go by weight, got %v", got)
	}
}

func TestQuality(t *testing.T) {
	m := pets()
	q := m.QualityData()
	if want := []float64{(0.5/1.1 + 2) / 3, (0.6/1.1 + 1) / 2, 0}; !floats.EqualApprox(q.Exclusivity, want, 1e-12) || q.Diversity != 0.8 {
		t.Errorf("got %+v, want exclusivity %v and diversity 0.8", q, want)
	}
	// "the" is in three of the four rows, and "dog" in two of those.
	if want := math.Log(0.5/(0.75*0.5)) / -math.Log(0.5); math.Abs(q.NPMI[1]-want) > 1e-9 || math.Abs(q.UMass[1]-math.Log(2.0/3)) > 1e-9 {
		t.Errorf("got %+v, want an NPMI of %v", q, want)
	}

	alone := givenModel(mat.NewDense(1, 1, []float64{1}), mat.DenseCopyOf(m.h.Slice(0, 1, 0, 4)), dataset.Labels{Terms: m.labels.Terms})
	withoutTrue := succeed(dataset.FromMatrix(mat.NewDense(3, 2, []float64{1, 1, 0, 1, 0, 0}), dataset.Labels{Terms: []string{"cat", "the"}}))
	want := math.Log(1.5) / math.Log(3)
	for _, model := range []*Model{m, alone} {
		if got := succeed(model.MeasureQuality(QualityOptions{Reference: withoutTrue})).NPMI[0]; !(math.Abs(got-want) < 1e-9) {
			t.Errorf("among %d topics, with a term absent: NPMI %v, want %v", model.Rank(), got, want)
		}
	}
	_, err := m.MeasureQuality(QualityOptions{Terms: 1})
	wantFailure(t, err, "from 2 to 100")
}

func TestResidualsAddUpToTheLoss(t *testing.T) {
	for name, m := range everyKind(t) {
		table := m.Residuals()
		losses, want := table.Col("loss").Float(), m.history.Parts[0].Values[m.Iterations()-1]
		if got := floats.Sum(losses); math.Abs(got-want) > 1e-5*want {
			t.Errorf("%s: the rows' losses add up to %v, want %v", name, got, want)
		}
		if worst := m.Outliers(1)[0]; worst.Row != floats.MaxIdx(losses) || worst.Unexplained != table.Col("unexplained").Float()[worst.Row] {
			t.Errorf("%s: the worst row is given as %+v", name, worst)
		}
		const row = 5 // It has a missing cell, if any row has.
		naive := 0.0
		for j, y := range succeed(m.Reconstruct(row)).RawRowView(0) {
			switch x, b := m.x.At(row, j), m.settings.beta(); {
			case math.IsNaN(x):
			case m.Kind() == Logistic:
				naive -= math.Log(x*y + (1-x)*(1-y))
			case b == 1:
				naive += x*math.Log(max(x, 1e-300)/max(y, 1e-300)) - x + y
			default:
				naive += (math.Pow(x, b) + (b-1)*math.Pow(y, b) - b*x*math.Pow(y, b-1)) / (b * (b - 1))
			}
		}
		if math.Abs(losses[row]-naive) > 1e-9*naive {
			t.Errorf("%s: row %d has the loss %v, want %v", name, row, losses[row], naive)
		}
	}
}

// everyKind returns a small fit of each model and loss.
func everyKind(t testing.TB) map[string]*Model {
	counts, gappy := sparseCounts(40, 18, false), sparseCounts(40, 18, true)
	fit := func(x *dataset.Matrix, o Options) *Model {
		o.Rank = 3
		return succeed(Fit(t.Context(), x, o))
	}
	return map[string]*Model{
		"classic":   fit(counts.TFIDF(), Options{}),
		"penalized": fit(gappy, Options{Penalty: Penalty{L1W: 0.05, L2H: 0.01}}),
		"kl":        fit(gappy, Options{Loss: KL}),
		"beta":      fit(counts, Options{Loss: BetaDivergence, Beta: 1.5}),
		"logistic":  fit(gappy.Binary(), Options{Kind: Logistic}),
		"temporal":  fit(counts.TFIDF(), Options{Kind: Temporal}),
	}
}

func TestCompareMatchesTopicsByTermName(t *testing.T) {
	a := pets()
	b := givenModel(mat.NewDense(1, 2, []float64{1, 1}), mat.NewDense(2, 5, []float64{0.4, 0.6, 0, 0, 0, 0, 0.5, 0.3, 0.2, 0.1}),
		dataset.Labels{Terms: []string{"dog", "the", "cat", "true", "fish"}})
	c := succeed(Compare(a, b))
	if got, want := fmt.Sprintf("%.4f", c.Table().Col("similarity").Float()), fmt.Sprintf("%.4f", []float64{math.Sqrt(0.38 / 0.39), 1}); got != want ||
		c.Matches[0].B != 2 || c.Matches[1].B != 1 || c.SharedTerms != 4 {
		t.Errorf("got %v with %+v, want %s", c, c.Matches, want)
	}
	if back := succeed(Compare(b, a)); !mat.EqualApprox(back.Similarity.T(), c.Similarity, 1e-15) || math.Abs(back.Mean-c.Mean) > 1e-15 {
		t.Errorf("the other way round: %v", back)
	}
	_, err := Compare(a, givenModel(mat.NewDense(1, 1, []float64{1}), mat.NewDense(1, 1, []float64{1}), dataset.Labels{}))
	wantFailure(t, err, "no term in common")
}

func TestExcerptsShowTheTerms(t *testing.T) {
	filler := strings.Repeat("lorem ipsum\n", 200)
	for text, want := range map[string]string{
		"":                   "^$",
		"A  short\n text.\n": `^A short text\.$`,
		filler:               "^lorem ipsum .* …$",
		filler + "War, and more (war) for КОТ" + " " + filler: `^… .* War, and more \(war\) for КОТ lorem .* …$`,
		strings.Repeat("主题", 50_000):                          "^(主题){180} …$",
	} {
		got := excerptOf(text, []string{"war", "кот"}, dataset.Recipe{Tokens: &dataset.Tokens{Language: "en", NGrams: 1, MinLength: 2}})
		if !regexp.MustCompile(want).MatchString(got) || len([]rune(got)) > excerptLength+4 {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func BenchmarkResults(b *testing.B) {
	m := succeed(Fit(b.Context(), sparseCounts(10_000, 5_000, false).TFIDF(), Options{Rank: 20}))
	var lambdas []TermOrder
	for step := range 11 {
		lambdas = append(lambdas, ByRelevance(float64(step)/10))
	}
	for name, result := range map[string]func(){
		"relevance": func() { m.ScoredTermsData(30, lambdas...) },
		"frex":      func() { m.ScoredTermsData(30, ByFREX(0.5)) },
		"documents": func() { m.TopDocumentsData(10) },
		"quality":   func() { m.QualityData() },
		"residuals": func() { m.Outliers(10) },
		"periods":   func() { succeed(m.SharesByPeriodData()) },
		"export":    func() { succeed(0, m.Export(b.Context(), b.TempDir(), nil)) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				m.memo = new(memo)
				result()
			}
		})
	}
}
