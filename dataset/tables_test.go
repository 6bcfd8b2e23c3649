package dataset

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestWideTables(t *testing.T) {
	const clean = "id,NA,null,true\n007,1.5,0,1234.5\n08,0,2,NA\n"
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	european := func(big string) string { return edit("1234.5", big, ",", ";", ".", ",") }
	checkReads(t, "007 NA=1.5 true=1234.5 | 08 null=2 true=NaN", []readCase{
		{name: "clean", content: clean},
		{name: "decimal commas", content: european("1234,5"), remark: "decimal comma"},
		{name: "quoted decimal commas", content: edit("1.5", `"1,5"`, "1234.5", `"1234,5"`)},
		{name: "thousands points", content: european("1.234,5")},
		{name: "thousands spaces", content: european("1\u00a0234,5")},
		{name: "thousands commas", content: edit("1234.5", `"1,234.5"`)},
		{name: "other spellings", content: edit("1.5", " 150% ", "1234.5", "1.2345E3", ",2,NA", ",２,#N/A", ",0,1", ",-0.0,1")},
		{name: "spaces", content: edit(",", "  ")},
		{name: "unnamed index", content: edit("id", "")},
		{name: "R write table", content: edit("id,", "")},
		{name: "title", content: "Counts\n" + clean},
		{name: "groups above the header", content: "who,first,,second\n" + clean},
		{name: "rows.jsonl", content: `{"id":"007","NA":1.5,"null":0,"true":1234.5}` + "\n" + `{"id":"08","NA":0,"null":2,"true":null}`},
		{name: "totals row", content: clean + "Total,1.5,2,1234.5\n", remark: "line 4 holds totals"},
		{name: "totals column", content: edit("true\n", "true,Total\n", ".5\n", ".5,1236\n", "NA\n", "NA,2\n")},
		{name: "unused column", content: edit("true\n", "true,notes\n", "\n", ",\n")},
		{name: "transposed", content: "term,007,08\nNA,1.5,0\nnull,0,2\ntrue,1234.5,NA\n", opts: ReadOptions{Transpose: true}},
		{name: "not transposed", content: "term,d1\ncat,1\n", want: "cat d1=1", remark: "--transpose"},
		{name: "blank", content: edit(",2,NA", ",2,"), fails: parts(`line 3, column "true"`, "--blank zero", "--blank missing")},
		{name: "blank is missing", content: edit(",2,NA", ",2,"), opts: ReadOptions{Cells: Cells{Blank: BlankMissing}}},
		{name: "blank is zero", content: edit(",0,", ",,"), opts: ReadOptions{Cells: Cells{Blank: BlankZero}}},
		{name: "negative", content: edit(",2,", ",-2,"), fails: parts(`line 3, column "null"`, "negative")},
		{name: "infinite", content: edit(",2,", ",1e999,"), fails: parts(`line 3, column "null"`, "infinite")},
		{name: "a slip", content: edit(",2,", ",two,"), fails: parts(`line 3, column "null"`, `"two" is not a number`)},
		{name: "mixed marks", content: edit(",2,", `,"2,5",`), fails: parts("line 3", "--decimal")},
		{name: "doubtful comma", content: "id,a,b\nx,\"1,234\",1\n", fails: parts("line 2", "--decimal")},
		{name: "doubtful point", content: "id;a;b\nx;1.234;1\n", fails: parts("line 2", "--decimal")},
		{name: "settled point", content: "id;a;b\nx;1.234;1\n", opts: ReadOptions{Cells: Cells{Decimal: DecimalComma}}, want: "x a=1234 b=1"},
		{name: "units", content: "id,a,b,c\nx,1,3 kg,0\nz,2,4.5 kg,0\n", want: "x a=1 | z a=2", remark: "remove the units"},
		{name: "repeated term", content: edit("null", "NA"), fails: parts("columns 2 and 3", `"NA"`)},
		{name: "flags", content: "who,a,b,c,sex\nx,TRUE,yes,y,F\nz,false,No,?,M\nw,False,NA,n,F\n", want: "x a=1 b=1 c=1 | z c=NaN | w b=NaN"},
		{name: "no header", content: "1,0,2\n0,3,0\n", want: "1 term_1=1 term_3=2 | 2 term_2=3", remark: "no header"},
		{name: "no header but ids", content: "x,1,0\nz,0,3\n", want: "x term_1=1 | z term_2=3"},
		{name: "years for a header", content: "country,1990,2000,2010\nx,1,0,2\nz,0,3,0\n", want: "x 1990=1 2010=2 | z 2000=3"},
		{name: "pandas numbers for a header", content: "0,1,2,3\n1,0,0,0\n", want: "1 0=1"},
		{name: "perhaps a header", content: "0,1,2\n1,0,0\n", fails: parts("line 1", "--no-header")},
	})
}

func TestNumericLabelsAreNotTerms(t *testing.T) {
	rows := func(header, format string, n int) string {
		for i := range n {
			header += "\n" + strings.NewReplacer("#", fmt.Sprint(i+1), "%", fmt.Sprint(i%2), "Y", fmt.Sprint(1990+i/2)).Replace(format)
		}
		return header
	}
	for _, c := range []struct{ header, row, terms string }{
		{"id,year,cat,dog", "#,Y,%,2", "cat dog"},
		{"cat,dog,Year,Doc_ID", "%,2,Y,#", "cat dog"},
		{",id,cat,dog", "#,10#,%,2", "cat dog"},
		{"member,cat,dog", "#,%,2", "cat dog"},
		{"no,name,cat,dog", "#,n#,%,2", "cat dog"},
		{"sheep,cat,dog", "#,%,2", "cat dog"},
		{"ticket,cat,dog", "1%#000,%,2", "cat dog"},
		{"id,period,cat,dog", "n%,#,%,2", "cat dog"},
		{"code,cat,dog", "00#,%,2", "cat dog"},
		{"name,published,cat,dog", "n#,Y,%,2", "cat dog"},
		{"name;year;cat;dog", "n#;1.99%;%;2", "cat dog"},
		{"name,vintage,cat,dog", "n#,Y,%,2", "cat dog"},
		{"name,authorId,cat,dog", "n#,7,%,2", "cat dog"},
		{"name,wave,cat,dog", "n#,#,%,2", "cat dog"},
		{"label,p1,p2", "%,%,2", "p1 p2"},
		// Any word can be a term.
		{"doc,class,date,id,name,source,target,text,time,word,year", "d#,1,%,%,%,%,%,%,#,%,%", "class date id name source target text time word year"},
		{"x1,x2,x3", "#,%,2", "x1 x2 x3"},
		{"doc,cat,voter id,zoo", "d#,%,0,2", "cat voter id zoo"},
		{"doc,ant,year,zoo", "d#,%,3,%", "ant year zoo"},
	} {
		m, err := readCase{content: rows(c.header, c.row, 12)}.read(t)
		if err != nil {
			t.Errorf("%s: %v", c.header, err)
		} else if got := strings.Join(m.Labels().Terms, " "); got != c.terms {
			t.Errorf("%s: terms %q, want %q", c.header, got, c.terms)
		}
	}
	checkReads(t, "", []readCase{
		{name: "few rows, named", content: "doc,cat,dog\n1,1,0\n2,0,3\n", want: "1 cat=1 | 2 dog=3"},
		{name: "few rows, unnamed", content: "ant,cat\n1,0\n2,0\n3,0\n4,0\n5,1\n", want: "1 ant=1 | 2 ant=2 | 3 ant=3 | 4 ant=4 | 5 ant=5 cat=1"},
		{name: "periods from 0", content: "id,period,a,b\nx,0,1,0\nx,1,0,2\n", want: "x@0 a=1 | x@1 b=2"},
	})
	doubtful := readCase{content: "id,cat,dog,time\na,1,0,3\nb,0,1,2\n"}
	_, err := doubtful.read(t)
	checkError(t, err, `"time"`, "--time none")
	doubtful.opts.Time = "none"
	m, err := doubtful.read(t)
	checkMatrix(t, m, err, "a cat=1 time=3 | b dog=1 time=2")
}

func TestHeaderLongerThanWhatIsSniffed(t *testing.T) {
	const terms = 30_000
	row := strings.Repeat(";0", terms-1) + ";2,5\n"
	m, err := readCase{content: "id;" + strings.Join(numbered("a_long_term_", 0, terms), ";") + "\nx" + row + "z" + row}.read(t)
	checkMatrix(t, m, err, "x a_long_term_30000=2.5 | z a_long_term_30000=2.5")
}

func TestLongTables(t *testing.T) {
	checkReads(t, "07 NA=1 null=2 | 7 NA=3", []readCase{
		{name: "clean", content: "document,term,count\n07,null,2\n07,NA,1\n7,NA,3\n"},
		{name: "tidytext", content: "n,word,book,tf\n2,null,07,0.6\n3,NA,7,1\n1,NA,07,0.3\n", opts: ReadOptions{ID: "book"}},
		{name: "by shape", content: "a,b,c\nx,cat,2\nx,dog,1\nz,cat,3\n", want: "x cat=2 dog=1 | z cat=3"},
		{name: "no header", content: "x,cat,2\nx,dog,1\nz,cat,3\n", want: "x cat=2 dog=1 | z cat=3"},
		{name: "a row for each token", content: "doc_id,word\n07,null\n07,NA\n7,NA\n7,NA\n07,null\n7,NA\n", remark: "added up"},
		{name: "ratings", content: "userId,movieId,rating,timestamp\n1,10,4.5,964982703\n1,9,3,964981247\n2,9,5,964982224\n", want: "1 9=3 10=4.5 | 2 9=5"},
		{name: "dated", content: "id,year,term,count\na,1990,cat,1\na,1990,dog,2\nb,1991,cat,NA\n", want: "a@1990 cat=1 dog=2 | b@1991 cat=NaN"},
		{name: "panel", content: "id,year,term,n\na,1990,cat,1\na,1990,dog,2\na,1991,cat,3\na,1991,dog,4\n", want: "a@1990 cat=1 dog=2 | a@1991 cat=3 dog=4"},
		{name: "blank term", content: "document,term,count\na,cat,1\na,,2\n", fails: parts(`line 3, column "term"`, "blank")},
		{name: "two values", content: "id,term,a,b\nx,cat,1,2\nx,dog,2,1\n", opts: ReadOptions{Layout: LongLayout}, fails: parts("--value")},
	})
	m := must(readCase{content: "id,author,term,count,pos\na,Ann,cat,1,noun\na,Ann,eat,2,verb\nb,Bob,cat,1,noun\n"}.read(t))
	if got := m.Labels().Metadata; len(got) != 1 || !slices.Equal(got[0].Values, parts("Ann", "Bob")) {
		t.Errorf("metadata %v", got)
	}
}

func TestEdgeLists(t *testing.T) {
	const edges = "time,source,target,weight\n2020-01-03 09:10,10,2,1\n2020-01-01 09:10,2,10,2\n2020-01-01 17:00,2,10,3\n2020-01-01 09:10,7,7,1\n"
	checkReads(t, "a b=1 c=1 | b c=1", []readCase{
		{name: "directed", content: edges, opts: ReadOptions{Period: Day}, want: "2@2020-01-01 10=5 | 7@2020-01-01 7=1 | 10@2020-01-03 2=1"},
		{name: "undirected", content: edges, opts: ReadOptions{Period: Day, Undirected: true},
			want: "2@2020-01-01 10=5 | 7@2020-01-01 7=1 | 10@2020-01-01 2=5 | 2@2020-01-03 10=1 | 10@2020-01-03 2=1"},
		{name: "static", content: "From,To\na,b\nb,c\na,c\n"},
		{name: "by shape", content: "who,whom\na,b\nb,c\na,c\n"},
		{name: "named by the user", content: "x,y,z\nb,a,5\nc,b,6\nc,a,7\n", opts: ReadOptions{Source: "y", Target: "x", Value: "none"}},
		{name: "steps", content: "t i j\n1 5 6\n3 6 5\n", want: "5@1 6=1 | 6@3 5=1"},
		{name: "snap.txt", content: "# A graph\n# From To\n1\t2\n2\t1\n", opts: ReadOptions{Layout: EdgeLayout, NoHeader: true}, want: "1 2=1 | 2 1=1"},
		{name: "nodes as floats", content: "source,target\n1.0,2\n2e+00,1\n", want: "1 2=1 | 2 1=1"},
		{name: "missing node", content: "source,target\n1,2\nNA,1\n2,1\n", fails: parts(`line 3, column "source"`, "missing")},
		{name: "negative", content: "source,target,weight\na,b,-1\n", fails: parts(`line 2, column "weight"`, "negative")},
	})
	m := must(readCase{content: edges, opts: ReadOptions{Period: Day}}.read(t))
	if timeline := must(m.Labels().Timeline(Period{})); m.Labels().Kind != Network || !slices.Equal(timeline.Counts, []int{2, 0, 1}) {
		t.Errorf("%v with counts %v", m.Labels().Kind, timeline.Counts)
	}
	chain := "source,target\n"
	for i := range 30 {
		chain += fmt.Sprintf("%d,%d\n", i, i+1)
	}
	checkRemark(t, must(readCase{content: chain}.read(t)), "one direction only")
}

func TestDates(t *testing.T) {
	file := func(dates string) string {
		return "date\ttext\n" + strings.ReplaceAll(dates, ";", "\tcat\n") + "\tcat\n"
	}
	at := func(a, b string) string { return "1@" + a + " cat=1 | 2@" + b + " cat=1" }
	var cases []readCase
	for want, spellings := range map[string][]string{
		at("2020-03-04", "2020-03-31"): {
			"2020-03-04;2020-03-31", "2020/3/4;2020/3/31", "04/03/2020;31/03/2020", "3/4/2020;3/31/2020", "4.3.2020;31.03.2020", "04-03-2020;31-03-2020",
			"3/4/20;3/31/20", "4 Mar 2020;31-Mar-20", "March 4th, 2020;Tuesday, 31 March 2020", "4. März 2020;31 de março de 2020", "2020年3月4日;31 марта 2020 г.",
			"20200304;20200331", "43894;43921", "1583280000;1585612800", "1583280000000;1585612800000",
			"2020-03-04T00:00:00+01:00;2020-03-31T00:00:00+02:00", "2020-03-03T19:00:00-05:00;2020-03-31T09:00:00+09:00",
		},
		at("2020-03-04 00:30", "2020-03-31 14:05"): {
			"2020-03-04T00:30:00Z;2020-03-31 14:05:00", "2020-03-04 00:30;2020-03-31T14:05:00.000+0000", "3/4/2020 12:30 AM;3/31/2020 2:05:00 pm",
			"Wed, 04 Mar 2020 00:30:00 GMT;Tue Mar 31 14:05:00 +0000 2020", "2020-03-04 00:30:00 UTC;2020-03-31 10:05 EDT", "43894.0208333333;43921.5868055556",
		},
		at("2020-01", "2020-10"):       {"2020-01;2020-10", "Jan 2020;10/2020", "202001;202010", "2020.1;2020.10", "2020Q1;Q4 2020"},
		at("1790", "2021"):             {"1790;2021", "1790.0;2021.0", "1,790;2,021", "1.790;2.021", "1\u00a0790;２０２１", "1790;2021-01-01"},
		at("2019-12-30", "2020-03-02"): {"2020-W01;2020W10"},
		at("2020-04-03", "2020-06-05"): {"03.04.2020;05.06.2020"},
		at("1", "2.5"):                 {"1;2.5"},
	} {
		for _, dates := range spellings {
			cases = append(cases, readCase{name: dates + " ", content: file(dates), opts: ReadOptions{ID: "none"}, want: want})
		}
	}
	order := func(o DateOrder) ReadOptions { return ReadOptions{ID: "none", Cells: Cells{DateOrder: o}} }
	doubtful := file("03/04/2020;05/06/2020")
	checkReads(t, "", append(cases, []readCase{
		{name: "either order", content: doubtful, fails: parts(`in.csv: line 2, column "date"`, "03/04/2020", "--date-order")},
		{name: "day first", content: doubtful, opts: order(DayFirst), want: at("2020-04-03", "2020-06-05")},
		{name: "month first", content: doubtful, opts: order(MonthFirst), want: at("2020-03-04", "2020-05-06")},
		{name: "settled far down", content: file(strings.Repeat("03/04/2020;", 1500) + "13/04/2020;04/13/2020"), fails: parts("line 1503", "alike")},
		{name: "against the order", content: file("03/04/2020;13/06/2020"), opts: order(MonthFirst), fails: parts("line 3", "--date-order")},
		{name: "no such day", content: file("2020-02-28;2020-02-30"), fails: parts("line 3", "not a date")},
		{name: "number among dates", content: file("2020-02-28;7"), fails: parts("line 3", "plain number")},
		{name: "undated", content: file("2020;NA;2021"), fails: parts("line 3", "--drop-undated", "--time none")},
		{name: "undated dropped", content: file("2020;;2021"), opts: ReadOptions{Cells: Cells{DropUndated: true}}, want: at("2020", "2021"), remark: "left out 1 row"},
		{name: "own form", content: file("20-3-04;21-03-04"), opts: ReadOptions{Cells: Cells{TimeFormat: "%y-%m-%d"}}, want: at("2020-03-04", "2021-03-04")},
		{name: "not dates", content: file("Spring;Fall"), opts: ReadOptions{ID: "none"}, want: "1 cat=1 | 2 cat=1", remark: "--time-format"},
	}...))
}
