package dataset

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/nmfkit/nmfkit/internal/corpus"
)

// scatteredMarket returns a Matrix Market file whose entries are in no order.
func scatteredMarket(rows, cols, entries int) string {
	var file strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	fmt.Fprintf(&file, "%s%d %d %d\n", banner, rows, cols, entries)
	for range entries {
		fmt.Fprintln(&file, 1+random.IntN(rows), 1+random.IntN(cols), 1+random.IntN(9))
	}
	return file.String()
}

func TestBlocksAreTheRowsOfRead(t *testing.T) {
	root := writeFiles(t, map[string]string{
		"demo.csv.gz": string(must(io.ReadAll(corpus.Demo()))), "scattered.mtx": scatteredMarket(1000, 300, 40_000),
		"named.mtx": banner + "5 2 2\n3 1 1\n1 2 0.5\n", "named.docs.txt": "a\nb\nc\nd\ne\n", "named.labels.txt": "x\nx\ny\ny\nx\n",
		"wide.csv":  "id,date,party,cat,dog\na,03/04/2020,red,1,0\nb,04/04/2020,,0,0\nc,13/04/2020,blue,NA,2\nd,14/04/2020,red,1,1\n",
		"terms.csv": "term,a,b,c\ncat,1,0,2\ndog,0,1,0\n",
		"long.csv":  "id,term,count\na,dog,1\nb,cat,2\nc,cat,1\na,cat,3\n",
		"edges.csv": "time,source,target\n2,a,b\n1,b,c\n1,a,c\n",
	})
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	for name, blockRows := range map[string]int{"demo.csv.gz": 500, "scattered.mtx": 64, "named.mtx": 2, "wide.csv": 2, "terms.csv": 2, "long.csv": 1, "edges.csv": 2} {
		t.Run(name, func(t *testing.T) {
			path, opts := filepath.Join(root, name), &ReadOptions{Transpose: name == "terms.csv"}
			whole := must(Read(t.Context(), path, opts)).Log().TFIDF()
			whole.labels.Texts = nil
			blocks := must(OpenBlocks(t.Context(), path, opts, blockRows))
			blocks = must(must(blocks.Weight(t.Context(), Log)).Weight(t.Context(), TFIDF))
			next := 0
			for i := range blocks.Len() {
				block := must(blocks.Block(i))
				rows := make([]int, block.cells.Rows)
				for r := range rows {
					rows[r], next = next, next+1
				}
				if want := whole.Rows(rows); dump(block) != dump(want) || !reflect.DeepEqual(block.labels, want.labels) || !reflect.DeepEqual(block.recipe, want.recipe) {
					t.Fatalf("block %d is %.200s, want %.200s", i, dump(block), dump(want))
				}
			}
			if rows, _ := blocks.Dims(); next != whole.cells.Rows || rows != next {
				t.Errorf("%d rows in the blocks and %d in Dims, of %d", next, rows, whole.cells.Rows)
			}
			_, err := blocks.Block(blocks.Len())
			checkError(t, err, "no block")
			if err := blocks.Close(); err != nil || len(must(os.ReadDir(scratch))) > 0 {
				t.Errorf("closing gave %v, or left a file", err)
			}
		})
	}
}
