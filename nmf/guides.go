package nmf

import (
	"fmt"
	"slices"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/internal/spell"
)

// findSeeds returns the columns of each guide's words, and a warning for each guide with words that the data lacks.
func findSeeds(x *dataset.Matrix, guides []Guide) (seeds [][]int32, warnings []string, err error) {
	if len(guides) == 0 {
		return nil, nil, nil
	}
	_, used := occupied(cellsOf(x))
	terms := x.Labels().Terms
	for g, guide := range guides {
		var columns []int32
		var absent []string
		for _, word := range guide.Words {
			j := findName(terms, word)
			if j < 0 || !used[j] {
				absent = append(absent, word)
			} else if !slices.Contains(columns, int32(j)) {
				columns = append(columns, int32(j))
			}
		}
		const remedy = "check the spelling, the stop words and --min-df"
		if len(columns) == 0 {
			return nil, nil, fmt.Errorf("none of the seed words %q of guided topic %d is a term of the data: %s", guide.Words, g+1, remedy)
		}
		if len(absent) > 0 {
			warnings = append(warnings, fmt.Sprintf("Seed words that are not terms of the data were left out (%s): %s.", spell.List(absent), remedy))
		}
		seeds = append(seeds, columns)
	}
	return seeds, warnings, nil
}
