package display

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
)

func TestPlainText(t *testing.T) {
	got := Summary{
		Title: "Topics",
		Facts: []string{"3 rows", "converged"},
		Table: dataframe.New(
			series.New([]string{"café", "two\r\nlines", "c"}, series.String, "term"),
			series.New([]float64{0.25, 1e-9, math.NaN()}, series.Float, "share"),
			series.New([]float64{1790, 0, math.Inf(1)}, series.Float, "whole"),
		),
		Notes:    []string{"a note"},
		Warnings: []string{"a warning"},
	}.Render()[Text]
	want := `Topics  3 rows · converged
term         share  whole
café        0.2500   1790
two lines  1.0e-09      0
c              NaN   +Inf
a note
Warning:  a warning`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestTextStaysText(t *testing.T) {
	const markup = "<i>&\xff"
	words := []string{markup}
	page := Summary{markup, words, dataframe.New(series.New(words, series.String, markup)), words, words}.Render()[HTML].(string)
	if n := strings.Count(page, "&lt;i&gt;&amp;"); n != 6 || !utf8.ValidString(page) {
		t.Errorf("%d of 6 texts are escaped in %q", n, page)
	}
}

func TestLargeTableShowsItsEnds(t *testing.T) {
	columns := make([]series.Series, 100)
	for j := range columns {
		cells := make([]string, 1000)
		for i := range cells {
			cells[i] = fmt.Sprintf("r%dc%d.", i, j)
		}
		cells[1] = strings.Repeat("é", 1000)
		columns[j] = series.New(cells, series.String, fmt.Sprint("column", j))
	}
	for mime, content := range Table(dataframe.New(columns...)) {
		page := content.(string)
		for text, want := range map[string]bool{
			"r0c0.": true, "r999c99.": true, "1000 × 100": true, "é…": true,
			"r500c0.": false, "r0c50.": false, strings.Repeat("é", maxCellRunes+1): false,
		} {
			if strings.Contains(page, text) != want {
				t.Errorf("%s: contains %q is not %v", mime, text, want)
			}
		}
	}
}

func TestTablesWithoutRows(t *testing.T) {
	for want, df := range map[string]dataframe.DataFrame{
		"0 × 0":          {},
		"term":           dataframe.New(series.New([]string{}, series.String, "term")),
		"no such column": {Err: errors.New("no such column")},
	} {
		if got := Table(df)[HTML].(string); !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}
