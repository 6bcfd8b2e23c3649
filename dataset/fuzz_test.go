package dataset

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/nmfkit/nmfkit/dataset/internal/assemble"
)

// largeNumber finds the sizes that are allowed but would make each run slow.
var largeNumber = regexp.MustCompile(`\d{5}`)

// checkAnyInput holds any input to one of two outcomes: a sound matrix, or an error of one line.
func checkAnyInput(t *testing.T, content []byte, opts ReadOptions) {
	m, err := ReadFrom(t.Context(), bytes.NewReader(content), "in", &opts)
	if err != nil {
		checkError(t, err)
		return
	}
	if err := assemble.Check(m.cells); err != nil || !assemble.IsTidy(m.cells) {
		t.Fatalf("the matrix is not sound: %v", err)
	}
	if timeline, err := m.Labels().Timeline(Period{}); err == nil {
		must(json.Marshal(timeline))
	}
	must(json.Marshal(m.Labels()))
	if _, _, err := m.Recipe().Apply(m.Labels().Terms, m); err != nil {
		t.Fatal(err)
	}
}

func FuzzTable(f *testing.F) {
	for layout, seed := range parts(
		"Title\n\nid;year;a;b;Total\n007;1990;1,5;NA;1,5\n8;1991;yes;0;1\nTotal;;2,5;0;2,5\n", cleanTexts, "1\t0\n0\t\"2\" x\n",
		"doc,date,term,n\na,3/4/20 1:05 pm,cat,1\na,13/4/20,dog,2\n", "time,from,to\n1,a,b\n2.5,b,c\n",
	) {
		f.Add([]byte(seed), uint8(layout), uint8(0))
	}
	f.Fuzz(func(t *testing.T, content []byte, layout, flags uint8) {
		bit := func(n int) bool { return flags>>n&1 == 1 }
		checkAnyInput(t, content, ReadOptions{
			Format: CSV, Layout: Layout(layout % 5), Transpose: bit(0), Undirected: bit(1), NoHeader: bit(2),
			Cells: Cells{DropUndated: bit(3), Blank: Blank(flags >> 4 & 1)}, Tokens: Tokens{Stem: bit(5), NGrams: int(flags >> 6), Passages: int(flags >> 6)},
		})
	})
}

func FuzzJSON(f *testing.F) {
	f.Add([]byte(`{"id":1,"text":["a cat"],"user":{"date":"2020-01-01"}}` + "\n" + `{"text":null}`))
	f.Add([]byte(`[{"a":1,"b":true}, {"a":2e3,"b":null}]`))
	f.Fuzz(func(t *testing.T, content []byte) { checkAnyInput(t, content, ReadOptions{Format: JSONLines}) })
}

func FuzzMatrixMarket(f *testing.F) {
	for _, path := range formatFiles(f) {
		if strings.HasSuffix(path, ".mtx") {
			f.Add(must(os.ReadFile(path)))
		}
	}
	f.Add([]byte("%%MatrixMarket matrix coordinate pattern general\r\n2 2 1\r\n1\t2\r\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		if !largeNumber.Match(content[:min(len(content), 70)]) {
			checkAnyInput(t, content, ReadOptions{Format: MatrixMarket})
		}
	})
}
