package dataset

import (
	"encoding/json"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"
)

const (
	cleanTexts = "id,date,text\n007,2020-01-31,\"The café's cats, and more cats\"\nNA,2020-02-01,It is what it is\ntrue,2020-04-30,O'Brien feeds the dogs\n"
	wantTexts  = "007@2020-01-31 café=1 cats=2 | NA@2020-02-01 | true@2020-04-30 dogs=1 feeds=1 o'brien=1"
)

func TestTextsAsPeopleSaveThem(t *testing.T) {
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanTexts) }
	separated := func(by string) string { return edit("cats, ", "cats, ", ",", by) }
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		return must(unicode.UTF16(order, bom).NewEncoder().String(cleanTexts))
	}
	latin := must(charmap.Windows1252.NewEncoder().String(cleanTexts))
	indexed := func(name string) string {
		return name + "," + edit("\n007", "\n0,007", "\nNA", "\n1,NA", "\ntrue", "\n2,true")
	}
	jsonl := `{"id":"007","date":"2020-01-31","text":"The caf\u00e9's cats, and more cats"}
{"text":"It is what it is","date":"2020-02-01","id":"NA"}

{"id":true,"date":"2020-04-30","text":["O'Brien","feeds the dogs"],"user":{"name":null}}`
	checkReads(t, wantTexts, []readCase{
		{name: "clean", content: cleanTexts, remark: "language: English"},
		{name: "gzip", content: gzipped(cleanTexts)},
		{name: "semicolons", content: separated(";"), remark: "--separator"},
		{name: "tabs.tsv", content: separated("\t")},
		{name: "tabs.txt", content: separated("\t")},
		{name: "pipes", content: separated("|")},
		{name: "hint for Excel", content: "sep=;\n" + separated(";")},
		{name: "spaces after commas", content: separated(", ")},
		{name: "BOM", content: "\ufeff" + cleanTexts},
		{name: "UTF-16LE", content: utf16(unicode.LittleEndian, unicode.UseBOM)},
		{name: "UTF-16BE", content: utf16(unicode.BigEndian, unicode.UseBOM)},
		{name: "UTF-16 without a BOM", content: utf16(unicode.LittleEndian, unicode.IgnoreBOM), fails: parts("in.csv", "--encoding")},
		{name: "not UTF-8", content: latin, fails: parts("in.csv: line 2", "not UTF-8", "--encoding")},
		{name: "named encoding", content: latin, opts: ReadOptions{Encoding: "windows-1252"}},
		{name: "wrongly named encoding", content: latin, opts: ReadOptions{Encoding: "utf-8"}, fails: parts("line 2")},
		{name: "CRLF", content: edit("\n", "\r\n")},
		{name: "CR", content: edit("\n", "\r")},
		{name: "no last line end", content: strings.TrimSpace(cleanTexts)},
		{name: "blank rows", content: "\n" + edit("\n", "\n\n,,\n  \n")},
		{name: "title", content: "My corpus\n\n" + cleanTexts, remark: "starts on line 3"},
		{name: "padded title", content: "My corpus,,\nExported,2021-01-01,\n,,\n" + cleanTexts},
		{name: "wide title", content: "Speeches, letters, and so on\n" + cleanTexts},
		{name: "comments", content: "# made by a script, on Monday, at noon, or so\n" + cleanTexts},
		{name: "header line", content: "a,b,c\n" + cleanTexts, opts: ReadOptions{HeaderLine: 2}},
		{name: "header case", content: edit("id,date,text", " ID , Date,TEXT ")},
		{name: "other names", content: edit("id,date,text", "code,when,said")},
		{name: "pandas index", content: indexed("")},
		{name: "index saved twice", content: indexed("Unnamed: 0")},
		{name: "R write table", content: indexed("")[1:]},
		{name: "empty last column", content: edit("\n", ",\n")},
		{name: "quoted line break", content: edit("cats, and", "cats,\r\nand")},
		{name: "bare quote", content: edit("feeds the", `feeds 5" of the`)},
		{name: "quotes in a TSV", content: strings.Replace(separated("\t"), "O'Brien feeds", `"O'Brien" feeds`, 1)},
		{name: "unclosed quote", content: edit("more cats\"", "more cats"), fails: parts("line 2", "quote")},
		{name: "unquoted comma", content: edit("feeds the", "feeds, the"), fails: parts("line 4", "4 cells", "quotes")},
		{name: "unquoted line break", content: edit("feeds the", "feeds\nthe"), fails: parts("line 5", "line break")},
		{name: "joined files", content: edit("\nNA", "\nid,date,text\nNA"), remark: "repeated on line 3"},
		{name: "totals", content: cleanTexts + "Total,,3\n", remark: "totals"},
		{name: "decomposed", content: norm.NFD.String(cleanTexts)},
		{name: "curly", content: edit("'", "’")},
		{name: "capitals and soft hyphens", content: edit("cats,", "CA\u00adTS,", "café", "CAFÉ", " the ", "\u00a0the\u00a0")},
		{name: "very long text", content: edit("It is what", strings.Repeat("it is ", 100_000))},
		{name: "lines.jsonl", content: jsonl},
		{name: "JSON by content", content: jsonl},
		{name: "array.json", content: "[\n" + strings.NewReplacer("\n\n", ",\n", "\n", ",").Replace(jsonl) + "\n]\n"},
		{name: "broken.jsonl", content: jsonl[:100], fails: parts("line 2", "JSON object")},
		{name: "cut.json", content: "[" + strings.Split(jsonl, "\n")[0], fails: parts("record 2", "JSON")},
		{name: "cut gzip", content: gzipped(cleanTexts)[:60], fails: parts("incomplete or damaged")},
		{name: "empty", content: "\n", fails: parts("in.csv", "empty")},
		{name: "only a header", content: "id,text\n", fails: parts("no rows")},
		{name: "old Excel", content: "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", fails: parts(".xlsx")},
		{name: "unknown column", content: cleanTexts, opts: ReadOptions{Text: "body"}, fails: parts(`no column "body"`, "--text", `"date"`)},
		{name: "flag of another layout", content: cleanTexts, opts: ReadOptions{Undirected: true, Text: "text"}, fails: parts("--undirected")},
	})
}

func TestChoiceOfTextColumn(t *testing.T) {
	two := "question,reply\nwhy do cats purr at night,cats purr when very happy\nwhy do dogs bark at night,dogs bark when very bored\n"
	checkReads(t, "1 cats=1 purr=1 | 2 bark=1 dogs=1", []readCase{
		{name: "two rivals", content: two, fails: parts("line 2", `"question" and "reply"`, "--text")},
		{name: "settled", content: two, opts: ReadOptions{Text: "Reply", ID: "none", Tokens: Tokens{StopWords: parts("happy", "bored")}}},
		{name: "joined", content: "a,b\ncats,purr\ndogs,bark\n", opts: ReadOptions{Text: "a,b"}},
		{name: "one column", content: "text\ncats purr\ndogs bark\n"},
		{name: "one column with an empty text", content: "text\ncats\n\"\"\n\ndogs\n", want: "1 cats=1 | 2 | 3 dogs=1"},
		{name: "one field with an empty text.jsonl", content: `{"text":""}` + "\n" + `{"text":"dogs"}`, want: "1 | 2 dogs=1"},
		{name: "one column below a title", content: "Pets\ntext\ncats purr\ndogs bark\n"},
		{name: "labels beside it", content: "label,text\npet,cats purr\npet,dogs bark\n"},
		{name: "numbers beside it", content: "stars,likes,review\n5,2,the cats purr\n3,0,the dogs bark\n"},
		{name: "R's table.txt", content: "\"by\" \"text\"\n\"1\" \"Ann\" \"cats purr\"\n\"2\" \"Ann\" \"dogs bark\"\n"},
		{name: "lines.txt", content: "cats, purr\ndogs, bark\n", remark: "each line"},
		{name: "no header", content: "1,cats purr\n2,dogs bark\n", remark: "no header"},
		{name: "perhaps no header", content: "The cats do purr.\nThe dogs do bark.\n", fails: parts("line 1", "--no-header")},
		{name: "said to have no header", content: "The cats do purr.\nThe dogs do bark.\n", opts: ReadOptions{NoHeader: true}},
		{name: "title beside its body", content: "id,title,body\n1,On a pet,and then all of the cats that we had would purr as they do\n2,On a pet,and then all of the dogs that we had would bark as they do\n"},
		{name: "e-mails", content: "from,to,body\nann,bob,the cats purr\nann,cy,the dogs bark\n"},
		{name: "repeated id", content: "id,text\n1,cats purr\n1,dogs bark\n", want: "1 cats=1 purr=1 | 1 bark=1 dogs=1", remark: "share the id"},
		{name: "a comma on every row", content: "text\nHello, cats\nGoodbye, dogs\n", fails: parts("line 2", "quotes")},
		{name: "only stop words", content: "text\nit is\nwas it\n", fails: parts("no words", "--language none")},
	})
}

func readTexts(t *testing.T, tokens Tokens, texts ...string) (*Matrix, error) {
	return ReadFrom(t.Context(), strings.NewReader(strings.Join(texts, "\n")), "in", &ReadOptions{Format: PlainText, Tokens: tokens})
}

func TestTokens(t *testing.T) {
	for _, c := range []struct {
		name, text string
		tokens     Tokens
		want       string
	}{
		{"defaults", "In 1984 the U.S. won a 3D x-ray of _Covid19_ on the 21st", Tokens{}, "3d=1 covid19=1 ray=1 u.s=1 won=1"},
		{"numbers and letters", "In 1984 x won 3.5", Tokens{KeepNumbers: true, MinLength: 1}, "1984=1 3.5=1 won=1 x=1"},
		{"no stop list", "the cat", Tokens{Language: "none"}, "cat=1 the=1"},
		{"own stop words", "the Cat's hat", Tokens{StopWords: parts("CAT")}, "hat=1"},
		{"keywords are not German", "war peace die war", Tokens{}, "die=1 peace=1 war=2"},
		{"folding", "Die Straße und die STRASSE von der Straße", Tokens{}, "straße=3"},
		{"ligature", "ﬁsh fish ｆｉｓｈ", Tokens{}, "fish=3"},
		{"Greek", "Ο λόγος και ο ΛΟΓΟΣ είναι από τον λόγος", Tokens{}, "λόγος=3"},
		{"Turkish", "İstanbul'da ve ISPARTA için bir istanbul", Tokens{}, "istanbul=2 ısparta=1"},
		{"French", "L'homme qu’il a vu est dans l'école aujourd'hui", Tokens{}, "homme=1 vu=1 école=1"},
		{"Portuguese", "Ela não disse que o coração é do irmão", Tokens{}, "coração=1 irmão=1"},
		{"Russian", "Это была ёлка, которую он видел, и елка, ёлка", Tokens{}, "видел=1 ёлка=3"},
		{"Chinese", "我们的经济发展，猫", Tokens{}, "发展=1 济发=1 猫=1 经济=1"},
		{"Japanese", "東京の大学でコンピュータを学ぶ", Tokens{}, "コンピュータ=1 大学=1 学=1 東京=1"},
		{"stems show real words", "The economies of the economy and our economy were running", Tokens{Stem: true}, "economy=3 running=1"},
		{"Russian stems", "книга и книги, но не книги", Tokens{Stem: true}, "книги=3"},
		{"phrases", "New York and new york", Tokens{NGrams: 2}, "new=2 new york=2 york=2 york new=1"},
		{"vocabulary", "The Secretary of State met the cats", Tokens{Vocabulary: parts("the", "dogs", "Secretary of State", "CATS")}, "the=2 Secretary of State=1 CATS=1"},
		{"custom", "C++ #go C++ the", Tokens{Tokenizer: strings.Fields}, "#go=1 C++=2 the=1"},
		{"cap", "cat cat bee ant", Tokens{MaxTerms: 2}, "ant=1 cat=2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m, err := readTexts(t, c.tokens, c.text)
			checkMatrix(t, m, err, "1 "+c.want)
		})
	}
	for want, tokens := range map[string]Tokens{
		"--language": {Language: "klingon"}, "--stem": {Language: "pl", Stem: true}, "--ngrams": {NGrams: 99},
		"--max-df": {MaxDF: 50}, "--min-df": {MinDF: 2}, "--vocabulary": {Vocabulary: parts("dog")},
	} {
		_, err := readTexts(t, tokens, "cat")
		checkError(t, err, want)
	}
}

func TestLanguageDetection(t *testing.T) {
	english, german := "The farmers said that they would sell all of their wheat", "Die Bauern sagten, dass sie den Weizen nicht mehr verkaufen"
	for want, texts := range map[string][]string{
		"en":    {"war peace treaty", "war army navy"},
		"de":    {german},
		"en,de": {english, english, english, german},
		"es":    {"Los campesinos dijeron que no iban a vender el trigo por una moneda"},
		"it":    {"I contadini hanno detto che non venderanno il grano per questo prezzo"},
		"nl":    {"De boeren zeiden dat ze het graan niet voor een cent zouden verkopen"},
		"pl":    {"Rolnicy powiedzieli, że nie będą sprzedawać pszenicy, ale jest to tylko plotka"},
		"sv":    {"Bönderna sade att de inte skulle sälja vetet och att det är för dyrt"},
		"uk":    {"Селяни сказали, що вони не будуть продавати пшеницю, але це ще чутки"},
	} {
		if got := must(readTexts(t, Tokens{}, texts...)).Recipe().Tokens.Language; got != want {
			t.Errorf("%q: got %s, want %s", texts, got, want)
		}
	}
}

func TestPruning(t *testing.T) {
	word := func(n int) string { return fmt.Sprintf("w%dx", n) }
	corpus := func(n int, text func(i int) string) (texts []string) {
		for i := range n {
			texts = append(texts, text(i))
		}
		return texts
	}
	rich := corpus(200, func(i int) string { return "ubiquitous " + word(i%50) + " " + word(1000+i) })
	for _, c := range []struct {
		name   string
		texts  []string
		tokens Tokens
		terms  int
	}{
		{"tiny corpora keep all", parts("cats purr", "cats nap", "cats eat"), Tokens{}, 4},
		{"rare and ubiquitous terms go", rich, Tokens{}, 50},
		{"given limits hold", rich, Tokens{MinDF: 1, MaxDF: 1}, 251},
		{"both limits are inclusive", rich, Tokens{MinDF: 4, MaxDF: 0.02}, 50},
		{"a small vocabulary keeps its common terms", corpus(200, func(i int) string { return "cats " + word(i%2) }), Tokens{}, 3},
		{"words that are mostly rare stay", corpus(200, word), Tokens{}, 200},
	} {
		if _, terms := must(readTexts(t, c.tokens, c.texts...)).Dims(); terms != c.terms {
			t.Errorf("%s: %d terms, want %d", c.name, terms, c.terms)
		}
	}
}

func TestPassages(t *testing.T) {
	text := `Ant bee cat dog elk. "Fox gnu hen ibis jay koi lark mole newt owl pig. Ram`
	m := must(ReadFrom(t.Context(), strings.NewReader("id\tyear\ttext\na\t1900\t"+text+"\nb\t1901\t\n"), "in.tsv", &ReadOptions{Tokens: Tokens{Passages: 4}}))
	l := m.Labels()
	if want := parts("Ant bee cat dog elk.", `"Fox gnu hen ibis jay koi`, "lark mole newt owl pig. Ram", ""); !slices.Equal(l.Texts, want) {
		t.Errorf("passages %q", l.Texts)
	}
	if !slices.Equal(l.IDs, parts("a#1", "a#2", "a#3", "b#1")) || !slices.Equal(l.TimeNames(), parts("1900", "1900", "1900", "1901")) {
		t.Errorf("labels %q %q", l.IDs, l.TimeNames())
	}
}

func TestDemoIsTheSameOnAnyThreads(t *testing.T) {
	df := must(DemoFrame())
	var first *Matrix
	for _, threads := range []int{1, 7} {
		previous := runtime.GOMAXPROCS(threads)
		m := must(FromText(df, TextOptions{Tokens: Tokens{Stem: true, NGrams: 2}})).TFIDF()
		runtime.GOMAXPROCS(previous)
		if first != nil && !reflect.DeepEqual(m, first) {
			t.Errorf("the matrix differs with %d threads", threads)
		}
		first = m
	}
}

func TestDemo(t *testing.T) {
	m := must(Demo())
	l := m.Labels()
	timeline := must(l.Timeline(Period{}))
	if len(l.IDs) != 1614 || timeline.Period != Decade || timeline.Names[0] != "1790s" || l.Metadata[0].Name != "president" || len(l.Source.SHA256) != 64 {
		t.Errorf("%d rows by %v, metadata %q, source %v", len(l.IDs), timeline.Period, l.Metadata[0].Name, l.Source)
	}
	if dump(must(FromText(must(DemoFrame()), TextOptions{}))) != dump(m) {
		t.Error("the dataframe gives another matrix than the file")
	}
	type saved struct {
		Labels   Labels
		Recipe   Recipe
		Timeline *Timeline
	}
	before, after := saved{l, m.TFIDF().Recipe(), timeline}, saved{}
	if err := json.Unmarshal(must(json.Marshal(before)), &after); err != nil || !reflect.DeepEqual(before, after) {
		t.Errorf("JSON changed the labels, the recipe or the timeline: %v", err)
	}
	want := "Texts were split into words by the Unicode rules and case-folded. English stop words, numbers and words shorter than 2 characters were removed. " +
		"Terms were kept if in at least 5 documents and in at most 70% of the documents."
	if got := m.Recipe().Describe(); got != want {
		t.Error(got)
	}
}

func TestFind(t *testing.T) {
	text := "The Nation’s new taxes: NEW tax"
	recipe := must(readTexts(t, Tokens{Stem: true, NGrams: 2}, text)).Recipe()
	var got []string
	for _, s := range recipe.Find(text, parts("nations", "new tax", "the")) {
		got = append(got, fmt.Sprint(s.Term, text[s.Start:s.End]))
	}
	if !slices.Equal(got, parts("0Nation’s", "1new taxes", "1NEW tax")) {
		t.Errorf("%q", got)
	}
}
