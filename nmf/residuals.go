package nmf

import (
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/residual"
	"github.com/nmfkit/nmfkit/internal/solver/logistic"
	"github.com/nmfkit/nmfkit/internal/top"
)

// Outlier is a row that the model fits badly.
type Outlier struct {
	Row int // from 0
	ID  string
	// Loss is the row's part of the model's loss, without penalties.
	Loss float64
	// Unexplained is Loss over the row's loss without topics (see
	// History.Baseline), which allows for the length of a document.
	Unexplained float64
	Excerpt     string // of its text, if there is one: see StoredDocuments
}

// Outliers returns the n rows with the largest loss.
func (m *Model) Outliers(n int) []Outlier {
	r := m.rowResiduals()
	var outliers []Outlier
	for _, i := range top.Indices(r.loss, n) {
		outliers = append(outliers, Outlier{i, m.labels.IDs[i], r.loss[i], r.unexplained(i), m.excerpt(i)})
	}
	return outliers
}

// residuals holds each row's loss with and without the topics.
type residuals struct{ loss, baseline []float64 }

func (r *residuals) unexplained(i int) float64 {
	if r.baseline[i] <= 0 {
		return 0
	}
	return r.loss[i] / r.baseline[i]
}

func (m *Model) rowResiduals() *residuals {
	return m.memo.residuals.get(func() *residuals {
		x, threads := cellsOf(m.x), m.settings.Threads
		if m.Kind() == Logistic {
			loss, baseline := logistic.RowLosses(m.tiles(), m.logisticFactors(), threads)
			return &residuals{loss, baseline}
		}
		beta := m.settings.beta()
		topics, index := []*mat.Dense{m.h}, []int(nil)
		if m.timeline != nil {
			topics, index = m.periodH, m.timeline.Index
		}
		return &residuals{residual.Losses(x, m.w, topics, index, beta, threads), residual.Baselines(x, beta, threads)}
	})
}
