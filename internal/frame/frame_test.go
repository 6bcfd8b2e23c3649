package frame

import (
	"encoding/csv"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"
)

func TestTextSurvivesGota(t *testing.T) {
	values := []string{"007", "2020.10", "12345678901234567890", "NA", "NaN", "<nil>", "true", " 2", ""}
	column := dataframe.New(Strings("id", values)).Col("id")
	if !slices.Equal(column.Records(), values) || column.HasNaN() {
		t.Errorf("got %q, missing %v", column.Records(), column.IsNaN())
	}
}

func readBack(t *testing.T, df dataframe.DataFrame) [][]string {
	t.Helper()
	var out strings.Builder
	if err := WriteCSV(&out, df); err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	if err != nil || len(records) != df.Nrow()+1 {
		t.Fatalf("%d records, %v", len(records), err)
	}
	return records
}

func TestFormulasStayText(t *testing.T) {
	formulas := []string{"=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", " =1", "\r=1", "-", "-inf", `=HYPERLINK("a,b")`}
	plain := []string{"a=b", "-5", "-0.25", "it's", "a,b", `say "hi"`, "two\nlines", "a;b", "тема", "NaN", ""}
	all := slices.Concat(formulas, plain)
	records := readBack(t, dataframe.New(Strings("=id", all), Ints("n", make([]int, len(all)))))
	if records[0][0] != "'=id" {
		t.Errorf("header %q", records[0][0])
	}
	for i, want := range all {
		if i < len(formulas) {
			want = "'" + want
		}
		if got := records[i+1][0]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNumbersKeepEveryBitAndTheirOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values, rows := []float64{math.NaN(), 0, 1e6, math.MaxFloat64, 5e-324}, []int{0, 1, 2, 3, 4}
	for len(values) < 150_000 { // several chunks
		values, rows = append(values, random.NormFloat64()*math.Pow(10, 20*random.NormFloat64())), append(rows, len(rows))
	}
	records := readBack(t, dataframe.New(Ints("row", rows), Floats("x", values)))[1:]
	if records[0][1] != "" || records[2][1] != "1000000" {
		t.Errorf("NaN is %q and a million %q", records[0][1], records[2][1])
	}
	for i := 1; i < len(values); i++ {
		if got, _ := strconv.ParseFloat(records[i][1], 64); got != values[i] || records[i][0] != strconv.Itoa(i) {
			t.Fatalf("row %d is %q, want %v", i, records[i], values[i])
		}
	}
}

// fullDisk fails its third write alone.
type fullDisk struct{ writes int }

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.writes++; d.writes == 3 {
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}

func TestWritingEndsAtTheFirstFailure(t *testing.T) {
	var disk fullDisk
	err := WriteRows(&disk, 4, []string{"x"}, 1_000_000, func(line Line, _ int) Line { return line.Numbers(0) })
	if !errors.Is(err, io.ErrShortWrite) || disk.writes != 3 {
		t.Errorf("got %v after %d writes", err, disk.writes)
	}
}
