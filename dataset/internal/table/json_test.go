package table

import (
	"fmt"
	"strings"
	"testing"
)

// spell lists the rows of some pieces, and the error that ends them.
func spell(cut cutter) string {
	var t Table
	var all strings.Builder
	t.readFrom(cut)
	for {
		row, err := t.next()
		if err != nil {
			return all.String() + err.Error()
		}
		fmt.Fprintf(&all, "%d %q\n", row.Line, row.Cells)
	}
}

// FuzzArray holds the cutting of a JSON array to the standard decoder, with a cut at any place.
func FuzzArray(f *testing.F) {
	for _, seed := range []string{`]`, `1,]`, `,1]`, `{"a":[1,2]} ,"x,\"]\\",{},3] `, `1,2 3,4]`, `1,,2,3]`, `1,2],3`, `{},{"a":tru},{}]`, "1,\"\xff\",2]", `1,2,{"a`} {
		for cut := uint8(0); int(cut) < len(seed); cut += 3 {
			f.Add(seed, cut)
		}
	}
	f.Fuzz(func(t *testing.T, rest string, cut uint8) {
		text := strings.Repeat(" ", pieceBytes-1-int(cut)) + "[" + rest
		got, want := spell(cutArray(strings.NewReader(text))), spell(inBatches(jsonValues(strings.NewReader("["+rest), true, 0)))
		if got != want {
			t.Errorf("[%s cut at %d:\n%s\nwant\n%s", rest, cut, got, want)
		}
	})
}
