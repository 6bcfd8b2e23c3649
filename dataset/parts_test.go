package dataset

import (
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// padding makes a few thousand rows fill several pieces.
var padding = strings.Repeat(" ", 300)

const manyRows = 4000

// manyPieces is a table whose rows are usual, apart from those given by number.
func manyPieces(header, usual string, others map[int]string) string {
	return generated(header+"\n", manyRows, func(w io.Writer, i int) {
		row, given := others[i]
		if !given {
			row = strings.ReplaceAll(usual, "#", fmt.Sprint(i))
		}
		_, _ = fmt.Fprintln(w, row+padding)
	})
}

func withThreads(t *testing.T, test func(t *testing.T)) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, threads := range []int{1, 5} {
		runtime.GOMAXPROCS(threads)
		t.Run(fmt.Sprint(threads), test)
	}
}

func TestRowsDependOnThoseInEarlierPieces(t *testing.T) {
	const wide, dated = "id,a,b", "id,date,a,b"
	damaged := gzipped(manyPieces(wide, "d#,1,2", map[int]string{2500: "x,1,-1"}))
	cases := []readCase{
		{name: "first fault", content: manyPieces(wide, "d#,1,2", map[int]string{1500: "x,1,-1", 2500: "y,1", 3500: "z,\xff,1"}), fails: parts(`line 1502, column "b"`)},
		{name: "fault above damage", content: damaged[:len(damaged)*9/10], fails: parts("line 2502")},
		{name: "lines inside quotes", content: manyPieces(wide, "\"d\n\n#\",1,2", map[int]string{1500: `5" disk,1,2`, 3000: "y,1"}), fails: parts("line 9000:")},
		{name: "late mark", content: manyPieces(wide, "d#,1,2", map[int]string{2000: `x,"1,5",2`, 3000: `y,"1,250",2`}), want: "y a=1.25 b=2"},
		{name: "mark too late", content: manyPieces(wide, "d#,1,2", map[int]string{2000: `y,"1,250",2`, 3000: `x,"1,5",2`}), fails: parts("line 2002", "--decimal")},
		{name: "two marks", content: manyPieces(wide, "d#,1,2", map[int]string{2000: `x,"1,5",2`, 3000: "y,1.5,2"}), fails: parts("line 3002", "decimal mark")},
		{name: "totals", content: manyPieces(wide, "d#,1,2", map[int]string{2000: "all,1,2", 3999: "Total,3999,7998"}), want: "all a=1 b=2", remark: "line 4001 holds totals"},
		{name: "header again", content: manyPieces(wide, "d#,1,2", map[int]string{2000: wide, 3000: wide}), want: "d1999 a=1 b=2 | d2001", remark: "repeated on line 2002"},
		{name: "no id", content: manyPieces(wide, "d#,1,2", map[int]string{3000: ",1,2"}), want: "| 3001 a=1"},
		{name: "late order", content: manyPieces(dated, "d#,03/04/2020,1,2", map[int]string{3000: "x,03/14/2020,1,2"}), want: "d0@2020-03-04"},
		{name: "two orders", content: manyPieces(dated, "d#,03/04/2020,1,2", map[int]string{2000: "x,14/03/2020,1,2", 3000: "y,03/14/2020,1,2"}), fails: parts("line 3002", "day first")},
		{name: "unlike times", content: manyPieces(dated, "d#,1600000000000,1,2", map[int]string{3000: "x,1600000000000000,1,2"}), fails: parts("line 3002", "unlike")},
		{name: "zones", content: manyPieces(dated, "d#,2020-01-01T12:00:00+02:00,1,2", map[int]string{3000: "x,2020-01-01T12:00:00-05:00,1,2"}), want: "d0@2020-01-01 10:00"},
		{name: "late fields.jsonl", content: manyPieces("", `{"id":"d#","a":1,"b":2}`, map[int]string{2000: `{"id":"x","z":1}`, 3000: `{"id":"y","c":1,"z":1}`}), opts: ReadOptions{Cells: Cells{Blank: BlankZero}}, fails: parts(`"z"`, `"c"`)},
	}
	withThreads(t, func(t *testing.T) {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				if m, err := c.read(t); c.fails != nil {
					checkError(t, err, c.fails...)
				} else if checkRemark(t, must(m, err), c.remark); !strings.Contains(dump(m), c.want) {
					t.Errorf("the matrix lacks %q", c.want)
				}
			})
		}
	})
}

func TestScatteredPairsAddUp(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	directed, undirected := map[string]float64{}, map[string]float64{}
	var firstSeen []string
	// Many periods and nodes beside few edges take several tables of rows.
	content := generated("year,a,b,n\n", manyRows, func(w io.Writer, _ int) {
		year, a, b, n := 1700+random.IntN(20)*15, random.IntN(30), random.IntN(3000), random.Float64()
		_, _ = fmt.Fprintf(w, "%d,n%d,n%d,%v%s\n", year, a, b, n, padding)
		directed[fmt.Sprintf("n%d@%d n%d", a, year, b)] += n
		if undirected[fmt.Sprintf("n%d@%d n%d", a, year, b)] += n; a != b {
			undirected[fmt.Sprintf("n%d@%d n%d", b, year, a)] += n
		}
		if row := fmt.Sprintf("n%d@%d", a, year); !slices.Contains(firstSeen, row) {
			firstSeen = append(firstSeen, row)
		}
	})
	check := func(t *testing.T, opts ReadOptions, want map[string]float64) (rows []string) {
		m := must(ReadFrom(t.Context(), strings.NewReader(content), "in.csv", &opts))
		if m.NonZeros() != len(want) {
			t.Errorf("%d cells, want %d", m.NonZeros(), len(want))
		}
		for i, year := range m.labels.TimeNames() {
			rows = append(rows, m.labels.IDs[i]+"@"+year)
			index, value := m.cells.Row(i)
			for p, j := range index {
				if cell := rows[i] + " " + m.labels.Terms[j]; value[p] != want[cell] {
					t.Fatalf("%s is %v, want %v", cell, value[p], want[cell])
				}
			}
		}
		return rows
	}
	withThreads(t, func(t *testing.T) {
		if rows := check(t, ReadOptions{ID: "a", Term: "b"}, directed); !slices.Equal(rows, firstSeen) {
			t.Error("the documents are not in the order of the file")
		}
		if rows := check(t, ReadOptions{Source: "a", Target: "b", Period: Year}, directed); len(rows) != len(firstSeen) {
			t.Errorf("%d rows, want %d", len(rows), len(firstSeen))
		}
		check(t, ReadOptions{Source: "a", Target: "b", Period: Year, Undirected: true}, undirected)
	})
}

func TestNamesSortNaturally(t *testing.T) {
	want := []string{"9", "10", "a"}
	for _, stem := range []string{"a", "a\x00", "long stem a", "long stem b"} {
		want = append(want, numbered(stem, 0, 3000)...)
	}
	names := slices.Clone(want)
	rand.New(rand.NewPCG(5, 6)).Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	withThreads(t, func(t *testing.T) {
		sorted, ranks := sortNames(names, withoutNumber)
		if !slices.Equal(sorted, want) || sorted[ranks[0]] != names[0] {
			t.Errorf("got %q ...", sorted[:20])
		}
	})
}

func TestFolderOfManyFilesKeepsItsOrder(t *testing.T) {
	files, checksum := map[string]string{}, sha256.New()
	var want []string
	for i := range 150 {
		name, text := fmt.Sprintf("%03d.txt", i), fmt.Sprintf("cats and dogs %d", i)
		files[name], want = text, append(want, text)
		checksum.Write([]byte(name + "\x00" + text))
	}
	root := writeFiles(t, files)
	withThreads(t, func(t *testing.T) {
		labels := must(Read(t.Context(), root, nil)).Labels()
		if !slices.Equal(labels.Texts, want) || labels.Source.SHA256 != fmt.Sprintf("%x", checksum.Sum(nil)) {
			t.Errorf("got %q with the checksum %s", labels.Texts, labels.Source.SHA256)
		}
	})
}
