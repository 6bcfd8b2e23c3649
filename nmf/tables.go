package nmf

import (
	"slices"
	"strconv"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/internal/frame"
)

// Shares returns one row per topic, with the columns topic, name and share. See SharesData.
func (m *Model) Shares() dataframe.DataFrame {
	return dataframe.New(append(m.topicColumns(upTo(m.Rank())), frame.Floats("share", m.SharesData()))...)
}

// TopTerms returns Shares with one more column, terms: the topic's n heaviest, separated by commas.
func (m *Model) TopTerms(n int) dataframe.DataFrame {
	return m.Shares().Mutate(frame.Of("terms", m.topColumns(n), m.joinTerms))
}

// ScoredTerms returns up to n rows per topic, with the columns topic, name,
// rank, term, weight, probability and score. See ScoredTermsData.
func (m *Model) ScoredTerms(n int, by TermOrder) dataframe.DataFrame {
	columns, terms := flatten(m, m.ScoredTermsData(n, by)[0])
	return dataframe.New(append(columns,
		frame.Of("term", terms, func(t Term) string { return t.Name }),
		frame.Of("weight", terms, func(t Term) float64 { return t.Weight }),
		frame.Of("probability", terms, func(t Term) float64 { return t.Probability }),
		frame.Of("score", terms, func(t Term) float64 { return t.Score }),
	)...)
}

// TopDocuments returns up to n rows per topic, with the columns topic, name,
// rank, period (temporal only), id, weight, share and, for texts, excerpt. See TopDocumentsData.
func (m *Model) TopDocuments(n int) dataframe.DataFrame {
	columns, documents := flatten(m, m.TopDocumentsData(n))
	rows := make([]int, len(documents))
	for r, d := range documents {
		rows[r] = d.Row
	}
	columns = append(append(columns, m.rowColumns(rows)...),
		frame.Of("weight", documents, func(d Document) float64 { return d.Weight }),
		frame.Of("share", documents, func(d Document) float64 { return d.Share }),
	)
	if m.hasExcerpts() {
		columns = append(columns, frame.Of("excerpt", documents, func(d Document) string { return d.Excerpt }))
	}
	return dataframe.New(columns...)
}

// DocumentTopics returns W, with the columns period (temporal only), id, topic_1, topic_2 and so on.
func (m *Model) DocumentTopics() dataframe.DataFrame { return m.byDocument(m.w) }

// DocumentShares returns DocumentTopics with each row scaled to add up to one. See DocumentSharesData.
func (m *Model) DocumentShares() dataframe.DataFrame { return m.byDocument(m.DocumentSharesData()) }

func (m *Model) byDocument(w *mat.Dense) dataframe.DataFrame {
	columns := m.rowColumns(upTo(len(m.labels.IDs)))
	for t, name := range m.topicHeaders() {
		columns = append(columns, frame.Floats(name, mat.Col(nil, t, w)))
	}
	return dataframe.New(columns...)
}

// TermTopics returns H transposed, with the columns term, topic_1, topic_2 and so on.
func (m *Model) TermTopics() dataframe.DataFrame {
	columns := []series.Series{frame.Strings("term", m.labels.Terms)}
	for t, name := range m.topicHeaders() {
		columns = append(columns, frame.Floats(name, m.h.RawRowView(t)))
	}
	return dataframe.New(columns...)
}

// FittedCells returns what Reconstruct gives for the rows that have the given ids,
// one cell per row, with the columns period (temporal only), id, term and fitted.
func (m *Model) FittedCells(ids ...string) (dataframe.DataFrame, error) {
	rows, err := m.RowsOf(ids...)
	if err != nil {
		return dataframe.DataFrame{}, err
	}
	fitted, err := m.Reconstruct(rows...)
	if err != nil {
		return dataframe.DataFrame{}, err
	}
	var owners []int
	for _, i := range rows {
		owners = append(owners, slices.Repeat([]int{i}, len(m.labels.Terms))...)
	}
	return dataframe.New(append(m.rowColumns(owners),
		frame.Strings("term", slices.Repeat(m.labels.Terms, len(rows))), frame.Floats("fitted", fitted.RawMatrix().Data))...), nil
}

// SharesByPeriod returns the topics' shares over time, as a [Breakdown.Table]. See SharesByPeriodData.
func (m *Model) SharesByPeriod() (dataframe.DataFrame, error) { return tableOf(m.SharesByPeriodData()) }

// SharesByGroup returns the topics' shares for each value of a metadata column,
// as a [Breakdown.Table]. See SharesByGroupData.
func (m *Model) SharesByGroup(column string) (dataframe.DataFrame, error) {
	return tableOf(m.SharesByGroupData(column))
}

func tableOf(b *Breakdown, err error) (dataframe.DataFrame, error) {
	if err != nil {
		return dataframe.DataFrame{}, err
	}
	return b.Table(), nil
}

// Quality returns Shares with the columns npmi, umass and exclusivity. See QualityData.
func (m *Model) Quality() dataframe.DataFrame {
	q := m.QualityData()
	return m.Shares().CBind(dataframe.New(frame.Floats("npmi", q.NPMI), frame.Floats("umass", q.UMass), frame.Floats("exclusivity", q.Exclusivity)))
}

// Residuals returns every row, in the order of the input, with the columns
// period (temporal only), id, loss and unexplained. See Outlier.
func (m *Model) Residuals() dataframe.DataFrame {
	r := m.rowResiduals()
	rows := upTo(len(r.loss))
	return dataframe.New(append(m.rowColumns(rows), frame.Floats("loss", r.loss), frame.Of("unexplained", rows, r.unexplained))...)
}

// flatten joins the topics' lists, and returns the columns topic, name and rank to go with them.
func flatten[T any](m *Model, lists [][]T) ([]series.Series, []T) {
	var topics, ranks []int
	for t, list := range lists {
		for r := range list {
			topics, ranks = append(topics, t), append(ranks, r+1)
		}
	}
	return append(m.topicColumns(topics), frame.Ints("rank", ranks)), slices.Concat(lists...)
}

// topicColumns returns the columns topic and name for topics counted from 0.
func (m *Model) topicColumns(topics []int) []series.Series {
	names := m.TopicNames()
	return []series.Series{
		frame.Of("topic", topics, func(t int) int { return t + 1 }),
		frame.Of("name", topics, func(t int) string { return names[t] }),
	}
}

// rowColumns returns the columns that identify rows: period, for a temporal model, and id.
func (m *Model) rowColumns(rows []int) []series.Series {
	ids := frame.Of("id", rows, func(i int) string { return m.labels.IDs[i] })
	if m.timeline == nil {
		return []series.Series{ids}
	}
	return []series.Series{frame.Of("period", rows, m.periodOf), ids}
}

// periodOf names the period of row i of a temporal model.
func (m *Model) periodOf(i int) string { return m.timeline.Names[m.timeline.Index[i]] }

func (m *Model) topicHeaders() []string {
	headers := make([]string, m.Rank())
	for t := range headers {
		headers[t] = "topic_" + strconv.Itoa(t+1)
	}
	return headers
}

// upTo returns 0, 1, ... n-1.
func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
