package dataset

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
)

func gota(csv string) dataframe.DataFrame {
	return dataframe.ReadCSV(strings.NewReader(csv))
}

// What Gota's own reader loses, ReadFrame keeps.
func TestReadFrameKeepsCells(t *testing.T) {
	root := writeFiles(t, map[string]string{"long.csv": "Title\n\ufeffid;term;count\n007;NA;3\n2020.10;<nil>;true\n2020.1;NaN; 2\n12345678901234567890;null;1\n12345678901234567891;true;0,1234567891\n"})
	path := filepath.Join(root, "long.csv")
	const want = "007 NA=3 | 2020.10 <nil>=1 | 2020.1 NaN=2 | 12345678901234567890 null=1 | 12345678901234567891 true=0.1234567891"
	m, err := FromLong(must(ReadFrame(t.Context(), path, nil)), LongOptions{})
	checkMatrix(t, m, err, want)
	m, err = Read(t.Context(), path, nil)
	checkMatrix(t, m, err, want)
	_, err = ReadFrame(t.Context(), "testdata/formats/matrix_csr.npz", nil)
	checkError(t, err, "dataset.Read")
}

// What Gota's own reader has lost, the constructors point out.
func TestGotaTraps(t *testing.T) {
	for _, ids := range [][2]string{{"2020.10", "2020.1"}, {"12345678901234567890", "12345678901234567891"}} {
		_, err := FromLong(gota("id,term,count\n"+ids[0]+",cat,1\n"+ids[1]+",cat,2\n"), LongOptions{})
		checkError(t, err, `"id"`, "ReadFrame")
	}
	checkRemark(t, must(FromLong(gota("id,term,count\na,NA,1\na,cat,2\n"), LongOptions{})), "ReadFrame")
	checkRemark(t, must(FromWide(gota("id,cat,dog\na,true,1\nb,3,2\n"), WideOptions{})), "ReadFrame")

	m, err := FromWide(gota("\ufeffid,cat,dog\na, 2,NA\nb,1,0.123456789\n"), WideOptions{ID: "id"})
	checkMatrix(t, m, err, "a cat=2 dog=NaN | b cat=1 dog=0.123456789")
	m, err = FromWide(gota(",cat,dog\n0,2,0\n1,1,1\n"), WideOptions{})
	checkMatrix(t, m, err, "0 cat=2 | 1 cat=1 dog=1")
	m, err = FromLong(gota("id,term,count\na_b,c,1\na,b_c,2\n"), LongOptions{}) // GroupBy would merge these.
	checkMatrix(t, m, err, "a_b c=1 | a b_c=2")
	m, err = FromText(gota("year,text\n1990,cats\n1991,NA\n"), TextOptions{Text: "text", Time: "year"})
	checkMatrix(t, m, err, "1@1990 cats=1 | 2@1991")
	checkRemark(t, must(FromWide(gota("id,cat,cat\na,1,2\n"), WideOptions{})), `"cat_0"`)

	_, err = FromWide(gota("a,b\n1\n"), WideOptions{})
	checkError(t, err, "dataframe holds an error")
	_, err = FromText(dataframe.DataFrame{}, TextOptions{})
	checkError(t, err, "no rows")
}

func TestEmptyTextsKeepTheirRows(t *testing.T) {
	m, err := FromText(dataframe.New(series.New(parts("cats", "", "dogs"), series.String, "text")), TextOptions{})
	checkMatrix(t, m, err, "1 cats=1 | 2 | 3 dogs=1")
}

func TestFromEdges(t *testing.T) {
	df := dataframe.New(series.New([]int{1, 2}, series.Int, "a"), series.New([]int{2, 3}, series.Int, "b"), series.New([]float64{0.5, 2}, series.Float, "c"))
	m, err := FromEdges(df, EdgeOptions{Undirected: true})
	checkMatrix(t, m, err, "1 2=0.5 | 2 1=0.5 3=2 | 3 2=2")
}

func TestBackToGota(t *testing.T) {
	m := must(readCase{content: "name,date,party,ant,id,time,zoo\n007,2020-01-31,red,1,0,0.123456789,1\nNA,2020-02-01,blue,0,0,NA,2\n"}.read(t))
	wide := m.DataFrame()
	if want := parts("id_", "time_", "party", "ant", "id", "time", "zoo"); !slices.Equal(wide.Names(), want) {
		t.Errorf("columns %q", wide.Names())
	}
	again, err := FromWide(wide, WideOptions{ID: "id_", Time: "time_"})
	checkMatrix(t, again, err, dump(m))
	again, err = FromLong(m.LongDataFrame(), LongOptions{})
	checkMatrix(t, again, err, dump(m))
}
