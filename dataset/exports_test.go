package dataset

import (
	"fmt"
	"strings"
	"testing"
	"testing/iotest"
)

func TestAnswersAreNotHeaders(t *testing.T) {
	const rows = "ann,yes,yes,no,no\nbob,yes,no,no,no\ncy,no,NA,yes,yes\n"
	const ticks = "person,a,b,c,d\nann,x,X,,\nbob,✓,,,\ncy,,NA,x,x\n"
	checkReads(t, "ann a=1 b=1 | bob a=1 | cy b=NaN c=1 d=1", []readCase{
		{name: "yes and no", content: "person,a,b,c,d\n" + rows},
		{name: "no usual name", content: "who,a,b,c,d\n" + rows},
		{name: "below a title", content: "Symptoms\n\nperson,a,b,c,d\n" + rows},
		{name: "ticks", content: ticks},
		{name: "a box that nobody ticked", content: "who,a,b,c\nann,x,,x\nbob,,,x\n", want: "ann a=1 c=1 | bob c=1"},
		{name: "no header", content: rows, want: "ann term_1=1 term_2=1 | bob term_1=1 | cy term_2=NaN term_3=1 term_4=1"},
		{name: "no header, and no first", content: "no,yes\nyes,no\n", want: "1 term_2=1 | 2 term_1=1"},
		{name: "counts of answers", content: "claim,yes,no,NA\nx,1,2,0\nz,0,3,4\n", want: "x yes=1 no=2 | z no=3 NA=4"},
		{name: "No for number", content: "No,a,b\n1,yes,no\n2,no,yes\n", want: "1 a=1 | 2 b=1"},
		{name: "values like names", content: "by,kind,said\nstudent,comment,cats\nstudent,comment,dogs\nstaff,post,cows\n",
			opts: ReadOptions{Text: "said"}, want: "1 cats=1 | 2 dogs=1 | 3 cows=1"},
		{name: "labels and texts", content: "ham\tthe cats are in the house\nspam\tall of the dogs\nham\tall of the cows\n", want: "1 cats=1 house=1 | 2 dogs=1 | 3 cows=1"},
	})
}

func TestTextsAsProgramsExportThem(t *testing.T) {
	const fromR = `"id" "text"
"1" "a" "\"cats\", \"cats\" and
the \"dogs\""
"2" "b" "5\" of cows"
`
	const want = "a cats=2 dogs=1 | b cows=1"
	checkReads(t, want, []readCase{
		{name: "write table.txt", content: fromR},
		{name: "write table.tsv", content: strings.ReplaceAll(fromR, `" "`, "\"\t\"")},
		{name: "write table.csv", content: strings.ReplaceAll(fromR, `" "`, `","`)},
		{name: "an escape after the head", content: "id,text\na,cats cats dogs" + strings.Repeat(" of", 100_000) + "\n" + `b,"\"the\", the cows"`},
		{name: "a backslash that escapes nothing", content: "id,text\n" + `a,"cats cats dogs\"` + "\n" + `b,"the \""cows\"""`},
		{name: "Qualtrics", content: "id,text\nResponse ID,What did you see?\n" + `"{""ImportId"":""id""}","{""ImportId"":""QID1""}"` + "\na,cats cats dogs\nb,cows\n", remark: "lines 2 and 3"},
		{name: "pandas.json", content: `{"id":{"0":"a","1":"b"},"text":{"0":"cats cats dogs","1":"cows"}}`},
		{name: "pandas with an index.json", content: `{"text":{"a":"cats cats dogs","b":"cows"}}`},
		{name: "by id.json", content: `{"a":{"text":"cats cats dogs"},"b":{"text":"cows"}}`},
		{name: "wrapped.json", content: "{\n" + `"count":2,"data":[{"id":"a","text":"cats cats dogs"},{"id":"b","text":"cows"}]}`, remark: `"data"`},
		{name: "one record.json", content: `{"id":"a","text":"cats","replies":[{"text":"a long reply about some dogs"}]}`, want: "a cats=1"},
		{name: "list.json", content: `["cats", "cows"]`, want: "1 cats=1 | 2 cows=1"},
		{name: "prose.cor", content: "It is the cats that are here\nAnd, of all, the dogs\nIt is the cows\n", want: "1 cats=1 | 2 dogs=1 | 3 cows=1"},
		{name: "HTML", content: "id\ttext\na\t<P class='x'>cats<br />cats&nbsp;&amp; <a href='http://example.com'>dogs</a>\nb\tc&#111;ws https://t.co/Ab3?x=y\n"},
		{name: "not HTML", content: "id\ttext\na\t<vector> cats<b and dogs>cows&notes\n", want: "a cats=1 cows=1 dogs=1 notes=1 vector=1"},
	})
	m, err := ReadFrom(t.Context(), iotest.OneByteReader(strings.NewReader(fromR)), "in.txt", nil)
	checkMatrix(t, m, err, want)
}

func TestSpreadsheetDatesNamedTime(t *testing.T) {
	checkReads(t, "a@2020-03-04 cat=1 | b@2020-03-31 dog=1", []readCase{
		{name: "texts", content: "id,time,text\na,43894,cat\nb,43921,dog\n", remark: "spreadsheet dates (--time-format)"},
		{name: "wide", content: "id,cat,Day,dog\na,1,43894,0\nb,0,43921,1\n"},
		{name: "long", content: "id,time,term\na,43894,cat\na,43894,dog\nb,43921,dog\n", want: "a@2020-03-04 cat=1 dog=1 | b@2020-03-31 dog=1"},
		{name: "edges", content: "time,source,target\n43894,a,cat\n43921,b,dog\n", opts: ReadOptions{Period: Day}},
		{name: "seconds", content: "id,time,text\na,31220,cat\nb,62300,dog\n", want: "a@31220 cat=1 | b@62300 dog=1"},
		{name: "steps", content: "id,t,text\na,43894,cat\nb,43921,dog\n", want: "a@43894 cat=1 | b@43921 dog=1"},
	})
}

func TestEdgesAsProgramsExportThem(t *testing.T) {
	const gephi = "Source,Target,Type\na,b,Undirected\nb,c,Undirected\n"
	falling := "source,target\n"
	for i := range 30 {
		falling += fmt.Sprintf("%d,%d\n", i+1, i)
	}
	checkRemark(t, must(readCase{content: falling}.read(t)), "add --undirected")
	checkReads(t, "a b=1 | b c=1", []readCase{
		{name: "Gephi", content: gephi, want: "a b=1 | b a=1 c=1 | c b=1", remark: `as column "Type" says`},
		{name: "Gephi, directed", content: strings.ReplaceAll(gephi, "Und", "D")},
		{name: "Gephi, overruled", content: gephi, opts: ReadOptions{Ignore: parts("Type")}},
		{name: "Gephi, mixed", content: gephi + strings.Repeat("a,c,Undirected\n", 1000) + "c,d,Directed\n", fails: parts("line 1004", "--undirected")},
		{name: "a node in two cases", content: "from,to\na,b\nB,c\n", want: "B c=1 | a b=1", remark: `nodes "B" and "b"`},
		{name: "a term with a stop", content: "id,term\na,cat\na,cat.\n", want: "a cat=1 cat.=1", remark: `terms "cat" and "cat."`},
		{name: "numbers", content: "# A graph\n3 1\n1 2\n2 3\n3 4\n4 1\n", want: "1 2=1 | 2 3=1 | 3 1=1 4=1 | 4 1=1"},
		{name: "names", content: "ann,bob\nbob,cy\nann,cy\n", want: "ann bob=1 cy=1 | bob cy=1"},
	})
}
