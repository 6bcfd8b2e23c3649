package dataset

import (
	"slices"
	"strings"
	"testing"
)

func TestNodesInTwoNumberFormats(t *testing.T) {
	read := func(rows string) (*Matrix, error) {
		return ReadFrom(t.Context(), strings.NewReader("source;target\n"+rows), "", nil)
	}
	for _, twins := range [][2]string{{"20.434", "20434"}, {"1,200,300", "1200300"}, {"20.000", "20000"}, {"20.000", "20"}} {
		_, err := read("7;" + twins[1] + "\n" + twins[0] + ";7\n")
		checkError(t, err, twins[0], "two formats")
	}
	for rows, want := range map[string][]string{"7;20.000\n20.434;7\n": {"20.000", "20.434", "7"}, "7;20\n20.0;7\n": {"20", "7"}} {
		if got := slices.Sorted(slices.Values(must(read(rows)).Labels().Terms)); !slices.Equal(got, want) {
			t.Errorf("%q has the nodes %q, want %q", rows, got, want)
		}
	}
}
