package report

import (
	"fmt"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/nmfkit/nmfkit/internal/frame"
	"github.com/nmfkit/nmfkit/nmf"
)

type tableMaker func() (dataframe.DataFrame, error)

func sure(table func() dataframe.DataFrame) tableMaker {
	return func() (dataframe.DataFrame, error) { return table(), nil }
}

// downloads offers the tables whose size does not grow with the documents. They are filled in when the jobs run.
func (s *study) downloads() []*download {
	const terms, documents, mostRows = 50, 20, 5000
	var list []*download
	offer := func(name, about string, table tableMaker) {
		out := new(download)
		list = append(list, out)
		s.later(func() error {
			df, err := table()
			if err == nil {
				*out, err = newDownload(name, about, df)
			}
			return err
		})
	}
	each := func(n int) string { return fmt.Sprintf("up to %d for each %s", n, s.Topic) }
	offer(s.Topics, "share and quality", sure(s.Quality))
	offer("top-"+s.Columns, each(terms), sure(func() dataframe.DataFrame { return s.ScoredTerms(terms, nmf.ByWeight()) }))
	if !s.isNetwork() {
		offer("top-"+s.Rows, each(documents), sure(func() dataframe.DataFrame { return s.WithoutExcerpts().TopDocuments(documents) }))
	}
	if s.periods != nil && len(s.periods.Names)*s.Rank() <= mostRows {
		offer("shares-by-period", "with intervals", sure(s.periods.Table))
		if s.drift != nil {
			offer("drift", "by period", s.Drift)
		}
	}
	if s.drift != nil {
		offer("changing-"+s.Columns, "rising and falling", func() (dataframe.DataFrame, error) { return s.ChangingTerms(10) })
	}
	for i, groups := range s.groups {
		if len(groups.Names)*s.Rank() <= mostRows {
			offer(fmt.Sprintf("shares-by-group-%d", i+1), "by "+groups.By+", with intervals", sure(groups.Table))
		}
	}
	if e := s.Evaluation(); e != nil {
		offer("calibration", "observed against predicted", sure(e.Table))
	}
	if s.ranks != nil {
		offer("ranks", "the scores of each", sure(s.ranks.Table))
	}
	if !s.isTransformed() && s.Iterations() <= mostRows {
		offer("loss", "after each iteration", sure(s.lossTable))
	}
	return list
}

func (s *study) lossTable() dataframe.DataFrame {
	iterations := make([]int, s.Iterations())
	for i := range iterations {
		iterations[i] = i + 1
	}
	columns := []series.Series{frame.Ints("iteration", iterations), frame.Floats("objective", s.History().Objective)}
	for _, part := range s.History().Parts {
		columns = append(columns, frame.Floats(part.Name, part.Values))
	}
	return dataframe.New(columns...)
}
