package report

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/csv"
	"errors"
	"html"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/specimen"
	"github.com/nmfkit/nmfkit/internal/spell"
	"github.com/nmfkit/nmfkit/nmf"
	"github.com/nmfkit/nmfkit/plotting"
)

func build(t *testing.T, m *nmf.Model, opts *Options) string {
	t.Helper()
	var page bytes.Buffer
	if err := Write(&page, m, opts); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func textModel(t *testing.T, documents, threads int) *nmf.Model {
	t.Helper()
	return specimen.Fit(t, specimen.Texts(t, documents, 30).TFIDF(), nmf.Options{Rank: 4, Threads: threads})
}

func matches(pattern, page string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

// words returns what a reader without JavaScript sees.
func words(page string) string {
	var text strings.Builder
	for {
		before, tag, found := strings.Cut(page, "<")
		if text.WriteString(before); !found {
			return html.UnescapeString(text.String())
		}
		end := ">"
		for _, hidden := range []string{"script", "style"} {
			if strings.HasPrefix(tag, hidden) {
				end = "</" + hidden + ">"
			}
		}
		_, page, _ = strings.Cut(tag, end)
	}
}

func wantWords(t *testing.T, page string, want ...string) {
	t.Helper()
	text := words(page)
	for _, s := range want {
		if !strings.Contains(text, s) {
			t.Errorf("the page does not say %q", s)
		}
	}
}

func downloads(t *testing.T, page string) map[string][][]string {
	t.Helper()
	files := map[string][][]string{}
	for _, link := range regexp.MustCompile(`download="([^"]+)" href="data:text/csv[^,]*,([^"]*)"`).FindAllStringSubmatch(page, -1) {
		records, err := csv.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(link[2]))).ReadAll()
		if err != nil {
			t.Fatalf("%s: %v", link[1], err)
		}
		files[link[1]] = records
	}
	return files
}

func TestEveryModelFittedOrLoadedGetsTheSectionsThatApply(t *testing.T) {
	undated := []string{"one period", "one topic", "one temporal period", "many topics", "3x3", "1x1", "constant", "logistic", "logistic, all ones"}
	for name, m := range specimen.Models(t) {
		page := build(t, m, nil)
		want := []string{"findings", "explorer", "time", "factors", "diagnostics", "methods"}
		if slices.Contains(undated, name) {
			want = slices.Delete(want, 2, 3)
		}
		if name == "best rank" {
			want = slices.Insert(want, len(want)-1, "rank")
		}
		if got := matches(`<section id="([^"]+)"`, page); !slices.Equal(got, want) {
			t.Errorf("%s has the sections %v, want %v", name, got, want)
		}
		if got := strings.Count(page, "<article "); got != m.Rank() {
			t.Errorf("%s has %d panels for %d topics", name, got, m.Rank())
		}
		for _, target := range matches(`href="#([^"]+)"`, page) {
			if !strings.Contains(page, `id="`+target+`"`) {
				t.Errorf("%s links to #%s, which it lacks", name, target)
			}
		}
		text := words(page)
		for _, slip := range []string{"NaN", "Inf", "%!", "ZgotmplZ", "<nil>", "<no value>", "invalid("} {
			if at := strings.Index(text, slip); at >= 0 || slip == "ZgotmplZ" && strings.Contains(page, slip) {
				t.Errorf("%s says %q: %.200q", name, slip, text[max(at-50, 0):])
			}
		}
		wantWords(t, page, m.Warnings()...)

		var file bytes.Buffer
		if err := m.Write(&file); err != nil {
			t.Fatal(err)
		}
		loaded, err := nmf.Read(bytes.NewReader(file.Bytes()), int64(file.Len()))
		if err != nil {
			t.Fatal(err)
		}
		// A model file holds valid UTF-8 only.
		if build(t, loaded, nil) != page && name != "hostile" {
			t.Errorf("%s reports differently once saved and loaded", name)
		}
	}
}

func TestThePageReadsWithoutJavaScript(t *testing.T) {
	m := textModel(t, 400, 0)
	page := build(t, m.WithNotes([]string{"Read as UTF-8."}, []string{"Two rows lack a date."}), &Options{Command: "nmfreport letters.csv -k 4"})
	wantWords(t, page, "4 topics in letters.csv", "400 documents and 33 terms", "by year from 1900 to 1929", "Rising", "Falling",
		"nmfreport letters.csv -k 4", m.Labels().Source.SHA256, "seed 0", "weighted by TF-IDF", "Read as UTF-8.", "Two rows lack a date.",
		"explains "+spell.Percent(m.Explained()), "converged after "+strconv.Itoa(m.Iterations()))
	for topic, panel := range strings.Split(page, "<article ")[1:] {
		best := m.TopDocumentsData(1)[topic][0]
		wantWords(t, panel, m.TopicNames()[topic], spell.Percent(m.SharesData()[topic]), best.ID, strings.Trim(best.Excerpt, "… "))
		if top := m.ScoredTermsData(1, nmf.ByWeight())[0][topic][0].Name; !strings.Contains(panel, "<mark>"+top+"</mark>") {
			t.Errorf("%q is not highlighted in the excerpts of its topic", top)
		}
	}
}

func TestAStreamedFitOwnsUpToItsSample(t *testing.T) {
	m, err := nmf.FitBatches(context.Background(), slices.Repeat(nmf.BatchList{specimen.Texts(t, 1000, 5)}, 21), nmf.Options{Rank: 4, MaxIter: 2})
	if err != nil {
		t.Fatal(err)
	}
	kept, _ := m.Dims()
	wantWords(t, build(t, m, nil), "21,000 documents and 33 terms", "random sample of "+spell.Int(kept), "sample of "+spell.Int(kept)+" of 21,000")
}

func TestTemporalFindings(t *testing.T) {
	// Two periods with little in common.
	x, err := dataset.FromSlices([]mat.Matrix{mat.NewDense(1, 2, []float64{5, 1}), mat.NewDense(1, 2, []float64{1, 5})})
	if err != nil {
		t.Fatal(err)
	}
	page := build(t, specimen.Fit(t, x, nmf.Options{Kind: nmf.Temporal, Rank: 1, Temporal: nmf.TemporalOptions{Smoothing: nmf.Fixed(0.01)}}), nil)
	wantWords(t, page, "term_1 → term_2", "Rising columns", "When the topics changed", "The topics do not last", "The smoothing was 0.01, the window 2")

	network := words(build(t, specimen.Fit(t, specimen.Network(t, 30), nmf.Options{Kind: nmf.Temporal, Rank: 3}), nil))
	if text := strings.ToLower(network); !strings.Contains(text, "membership over time") || !strings.Contains(text, "the smoothing is") || regexp.MustCompile(`\b(topic|term|document)s?\b`).MatchString(text) {
		t.Errorf("a network's report must speak of nodes and communities: %s", network)
	}
}

func TestLogisticFindings(t *testing.T) {
	m := specimen.Fit(t, specimen.Blocks(60, 16, 2), nmf.Options{Rank: 2, Kind: nmf.Logistic})
	wantWords(t, build(t, m, nil), "beats a constant", "AUC is "+spell.Fixed(m.Evaluation().AUC, 3), "Constant baseline", "Calibration",
		"Observed against predicted", "the log loss plus a ridge penalty (1) by projected L-BFGS", "Each column had an intercept")
}

func TestSameInputSameBytes(t *testing.T) {
	opts := &Options{By: []string{"side", "author"}}
	if build(t, textModel(t, 300, 1), opts) != build(t, textModel(t, 300, 7), opts) {
		t.Error("the page depends on the threads or the run")
	}
}

func TestTenTimesTheDocumentsAreNoLarger(t *testing.T) {
	// Longer counts and other decimals move the size a little either way.
	if small, large := len(build(t, textModel(t, 1000, 0), nil)), len(build(t, textModel(t, 10_000, 0), nil)); large > small+small/100 {
		t.Errorf("the page grew from %d to %d bytes", small, large)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const a = specimen.Attack
	m := specimen.Fit(t, specimen.Hostile(t), nmf.Options{Rank: 3, Kind: nmf.Temporal}).WithNotes([]string{a}, []string{a})
	f := plotting.Shares(m)
	f.Name, f.Title, f.Note = a, a, a
	page := build(t, m, &Options{
		Title: a, Summary: a, Command: a, By: []string{a}, Compare: m,
		Sections: []Section{{Title: a, Text: a, Figures: []*plotting.Figure{f}, Tables: []dataframe.DataFrame{dataframe.New(series.New([]string{a}, series.String, a))}}},
	})
	if strings.Contains(page, "<img") || strings.Contains(page, "<!--") || strings.Count(page, "<script") != strings.Count(page, "</script") || !utf8.ValidString(page) {
		t.Error("markup or bad bytes got through")
	}
	for name, records := range downloads(t, page) {
		if slices.ContainsFunc(slices.Concat(records...), func(cell string) bool { return strings.HasPrefix(cell, "=") }) {
			t.Errorf("%s has a cell that a spreadsheet would run", name)
		}
	}
}

func TestWithoutExcerptsNoTextIsLeft(t *testing.T) {
	m := textModel(t, 200, 0)
	if !strings.Contains(build(t, m, nil), "Dear friend") || strings.Contains(build(t, m.WithoutExcerpts(), nil), "Dear friend") {
		t.Error("the page must quote the texts only if the model does")
	}
}

func TestDownloadsHoldTheModelsNumbers(t *testing.T) {
	m := textModel(t, 200, 0)
	files := downloads(t, build(t, m, &Options{By: []string{"side"}}))
	for name, rows := range map[string]int{"topics.csv": 4, "top-documents.csv": 80, "shares-by-group-1.csv": 8, "loss.csv": m.Iterations()} {
		if got := len(files[name]) - 1; got != rows {
			t.Fatalf("%s has %d rows, want %d", name, got, rows)
		}
	}
	if share, err := strconv.ParseFloat(files["topics.csv"][1][2], 64); err != nil || share != m.SharesData()[0] {
		t.Errorf("the first share is %v, want %v", share, m.SharesData()[0])
	}
}

func TestOwnSections(t *testing.T) {
	m := textModel(t, 300, 0)
	page := build(t, m, &Options{Title: "Letters home", Summary: "What they wrote about.", Compare: m, Sections: []Section{
		{Title: "Weights", Text: "All of them.", Tables: []dataframe.DataFrame{m.DocumentTopics()}, Figures: []*plotting.Figure{plotting.Coherence(m)}},
	}})
	wantWords(t, page, "Letters home", "What they wrote about.", "All of them.", "Showing 200 of 300 rows", "Coherence of each topic", "mean similarity of 1.00")
	if got := len(downloads(t, page)["section-1-table-1.csv"]); got != 301 {
		t.Errorf("the download has %d lines", got)
	}
}

func TestMistakesWriteNothing(t *testing.T) {
	m := textModel(t, 50, 0)
	for want, opts := range map[string]*Options{
		`"side"`:       {By: []string{"colour"}},
		"from 1 to 4":  {Sections: []Section{{Figures: []*plotting.Figure{plotting.Trajectory(m, 9)}}}},
		"plotting.New": {Sections: []Section{{Figures: []*plotting.Figure{nil}}}},
		"table 1: bad": {Sections: []Section{{Tables: []dataframe.DataFrame{{Err: errors.New("bad")}}}}},
		"fit or load":  {Compare: &nmf.Model{}},
	} {
		var page bytes.Buffer
		if err := Write(&page, m, opts); err == nil || !strings.Contains(err.Error(), want) || page.Len() > 0 {
			t.Errorf("got %d bytes and the error %v, want one with %s", page.Len(), err, want)
		}
	}
	if Write(io.Discard, nil, nil) == nil || Write(io.Discard, &nmf.Model{}, nil) == nil {
		t.Error("no model was accepted")
	}
}

func TestSaveAndNotebookShowTheSamePage(t *testing.T) {
	r, err := New(textModel(t, 50, 0), nil)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "report.html")
	if err := r.Save(path); err != nil {
		t.Fatal(err)
	}
	saved, err := os.ReadFile(path)
	framed := matches(`srcdoc="([^"]*)"`, r.SimpleRender()["text/html"].(string))
	if err != nil || len(framed) != 1 || html.UnescapeString(framed[0]) != string(saved) {
		t.Errorf("they differ (error %v)", err)
	}
}

func TestSparklinesBreakAtEmptyPeriods(t *testing.T) {
	line, _ := sparkline([]float64{0.1, 0.2, 0, 0.4, 0}, []int{1, 1, 0, 1, 1})
	if want := "M 0 75 250 50h0M 750 0 1000 100h0"; line != want {
		t.Errorf("got %q, want %q", line, want)
	}
}

func TestHighlightsFollowTheTokenizer(t *testing.T) {
	for _, c := range []struct {
		tokens      dataset.Tokens
		text, terms string
		want        string
	}{
		{dataset.Tokens{}, "War, not warmth. WAR", "war", "[War], not warmth. [WAR]"},
		{dataset.Tokens{Stem: true, Language: "en"}, "Taxes and a tax", "tax", "[Taxes] and a [tax]"},
		{dataset.Tokens{NGrams: 2}, "a civil war ends", "civil war|war", "a [civil war] ends"},
		{dataset.Tokens{}, "这是主题模型", "主题|题模", "这是[主题模]型"},
	} {
		got := ""
		for _, p := range highlighted(dataset.Recipe{Tokens: &c.tokens}, c.text, strings.Split(c.terms, "|")) {
			if p.Marked {
				p.Text = "[" + p.Text + "]"
			}
			got += p.Text
		}
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

// Small, sparse and oddly dated data is where a figure finds nothing to draw.
func TestRandomSmallModelsAllReport(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	reported := 0
	for trial := range 90 {
		rows, columns := 1+random.IntN(9), 1+random.IntN(6)
		x, labels := mat.NewDense(rows, columns, nil), dataset.Labels{Kind: dataset.Kind(random.IntN(3))}
		for i := range rows {
			labels.Times = append(labels.Times, time.Date(2000+random.IntN(5), 1, 1, 0, 0, 0, 0, time.UTC))
			for j := range columns {
				x.Set(i, j, float64(random.IntN(3)/2))
			}
		}
		data := specimen.Labelled(t, x, labels)
		opts := nmf.Options{Kind: nmf.Kind(trial % 3), Rank: 1 + random.IntN(min(rows, columns)), MaxIter: 10}
		opts.Temporal.Period = []dataset.Period{dataset.Year, dataset.Distinct}[random.IntN(2)]
		m, err := nmf.Fit(context.Background(), data, opts)
		if err != nil {
			continue // all zeros
		}
		if trial%2 == 0 {
			if m, err = m.Transform(context.Background(), data.Rows([]int{random.IntN(rows)})); err != nil {
				continue
			}
		}
		if text := words(build(t, m, nil)); strings.Contains(text, "NaN") || strings.Contains(text, "Inf") {
			t.Errorf("trial %d: %s", trial, text)
		}
		reported++
	}
	if reported < 70 {
		t.Errorf("only %d models were fitted", reported)
	}
}

// BenchmarkNew includes the statistics that a fresh model has yet to compute.
func BenchmarkNew(b *testing.B) {
	for _, documents := range []int{2000, 200_000} {
		x := specimen.Texts(b, documents, 50).TFIDF()
		b.Run(strconv.Itoa(documents), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				m := specimen.Fit(b, x, nmf.Options{Rank: 20, MaxIter: 3})
				b.StartTimer()
				if _, err := New(m, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
