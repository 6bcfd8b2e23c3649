package dataset

import (
	"context"

	"github.com/go-gota/gota/dataframe"

	"github.com/nmfkit/nmfkit/internal/corpus"
)

// Demo returns the term counts of the embedded corpus: 1,614 passages from the
// US State of the Union messages of 1790 to 2021, with their year, president and party.
func Demo() (*Matrix, error) {
	return ReadFrom(context.Background(), corpus.Demo(), corpus.DemoName, nil)
}

// DemoFrame returns the corpus of [Demo] as a dataframe, with the columns id, date, president, party and text.
func DemoFrame() (dataframe.DataFrame, error) {
	return loadFrame(context.Background(), nil, func(rd *reading) error { return rd.readStream(corpus.Demo(), corpus.DemoName) })
}
