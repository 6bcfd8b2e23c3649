package nmf

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"
)

func exported(dir, name string) string { return string(succeed(os.ReadFile(filepath.Join(dir, name)))) }

// exportedTable returns a CSV file's header, its leading columns of text, and its numbers.
func exportedTable(dir, name string, texts int) (header string, labels [][]string, numbers *mat.Dense) {
	records := succeed(csv.NewReader(strings.NewReader(exported(dir, name))).ReadAll())
	numbers = mat.NewDense(len(records)-1, len(records[0])-texts, nil)
	for i, record := range records[1:] {
		labels = append(labels, record[:texts])
		for j, cell := range record[texts:] {
			numbers.Set(i, j, succeed(strconv.ParseFloat(cell, 64)))
		}
	}
	return strings.Join(records[0], ","), labels, numbers
}

func TestExportHoldsTheFit(t *testing.T) {
	for name, m := range everyKind(t) {
		dir := filepath.Join(t.TempDir(), "out")
		succeed(0, m.Export(t.Context(), dir, &ExportOptions{ReadTime: 1500 * time.Millisecond}))
		texts, period, topics := 1, "", []*mat.Dense{m.H()}
		if m.Kind() == Temporal {
			texts, period, topics = 2, "period,", m.PeriodH()
		}
		header, rows, w := exportedTable(dir, "document-topics.csv", texts)
		if header != period+"id,topic_1,topic_2,topic_3" || !mat.Equal(w, m.W()) || rows[39][texts-1] != "40" || texts == 2 && rows[39][0] != "2003" {
			t.Errorf("%s: document-topics.csv is\n%s", name, exported(dir, "document-topics.csv"))
		}
		header, terms, h := exportedTable(dir, "term-topics.csv", texts)
		for p, want := range topics {
			if header != period+"term,topic_1,topic_2,topic_3" || !mat.Equal(h.Slice(18*p, 18*p+18, 0, 3).T(), want) ||
				terms[18*p+17][texts-1] != "term_18" || texts == 2 && terms[18*p][0] != m.Timeline().Names[p] {
				t.Errorf("%s: term-topics.csv is\n%s", name, exported(dir, "term-topics.csv"))
			}
		}
		header, iterations, losses := exportedTable(dir, "loss.csv", 1)
		if !strings.HasPrefix(header, "iteration,objective,fit") || iterations[0][0] != "1" || !slices.Equal(mat.Col(nil, 0, losses), m.History().Objective) {
			t.Errorf("%s: loss.csv is\n%s", name, exported(dir, "loss.csv"))
		}

		var s struct {
			Model, Stop                            string
			Rows, Columns, NonZeros, K, Iterations int
			Objective                              float64
			Intercept, Warnings                    json.RawMessage
			Settings                               struct{ Loss, Weight string }
			Seconds                                struct{ Read, Fit float64 }
		}
		succeed(0, json.Unmarshal([]byte(exported(dir, "summary.json")), &s))
		if s.Model != m.Kind().String() || s.Stop != m.Stop().String() || s.Rows != 40 || s.Columns != 18 || s.NonZeros != m.x.NonZeros() || s.K != 3 ||
			s.Iterations != m.Iterations() || s.Objective != m.Objective() || (s.Intercept != nil) != (m.Kind() == Logistic) || s.Warnings[0] != '[' ||
			s.Settings.Loss != m.Settings().Loss.String() || s.Settings.Weight != m.Recipe().Weighting().String() ||
			s.Seconds.Read != 1.5 || s.Seconds.Fit != m.Elapsed().Seconds() {
			t.Errorf("%s: summary.json is\n%s", name, exported(dir, "summary.json"))
		}
		if !mat.Equal(succeed(Load(filepath.Join(dir, "model.nmf"))).H(), m.H()) {
			t.Errorf("%s: model.nmf holds other topics", name)
		}
	}
}

func TestAFailedExportChangesNothing(t *testing.T) {
	dir := t.TempDir()
	succeed(0, pets().Export(t.Context(), dir, nil))
	before := exported(dir, "document-topics.csv")

	other := everyKind(t)["kl"]
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := other.Export(cancelled, dir, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	other.history.Baseline = math.Inf(1) // JSON cannot hold it, so the last file fails.
	wantFailure(t, other.Export(t.Context(), dir, nil), "cannot write "+filepath.Join(dir, "model.nmf"))
	if exported(dir, "document-topics.csv") != before || len(succeed(os.ReadDir(dir))) != len(exports) {
		t.Errorf("the folder changed: %v", succeed(os.ReadDir(dir)))
	}
}
