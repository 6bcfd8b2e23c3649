package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nmfkit/nmfkit/internal/frame"
	"github.com/nmfkit/nmfkit/nmf"
)

// query is a saved model and what the flags of "show" ask of it.
type query struct {
	*nmf.Model
	n, topic int
	order    nmf.TermOrder
	ids      []string
	terms    []string
	by       string
	input    string
}

type table = dataframe.DataFrame

// tables are the results that "show" can print.
var tables = []struct {
	name, about string
	of          func(q *query) (table, error)
}{
	{"topics", "each topic's name, share and top terms", func(q *query) (table, error) { return q.TopTerms(q.n), nil }},
	{"terms", "each topic's terms, by weight, --relevance or --frex", func(q *query) (table, error) { return q.ScoredTerms(q.n, q.order), nil }},
	{"documents", "each topic's top documents", func(q *query) (table, error) { return q.TopDocuments(q.n), nil }},
	{"quality", "each topic's coherence and exclusivity", func(q *query) (table, error) { return q.Quality(), nil }},
	{"shares", "the topics' shares over time, or --by a column", (*query).shares},
	{"probabilities", "each document's topic shares, which under KL are probabilities", func(q *query) (table, error) { return q.DocumentShares(), nil }},
	{"residuals", "each document's loss, to find outliers", func(q *query) (table, error) { return q.Residuals(), nil }},
	{"similar", "the documents most like the one of --id", (*query).similar},
	{"fitted", "the fitted cells of each --id, missing ones included", (*query).fitted},
	{"period-terms", "temporal: each topic's top terms in each period", func(q *query) (table, error) { return q.TopTermsByPeriod(q.n, q.topics()...) }},
	{"changing-terms", "temporal: each topic's rising and falling terms", func(q *query) (table, error) { return q.ChangingTerms(q.n, q.topics()...) }},
	{"trajectories", "temporal: the weight of each --term in --topic over time", func(q *query) (table, error) { return q.TermTrajectories(cmp.Or(q.topic, 1), q.terms...) }},
	{"drift", "temporal: how much each topic changed from the period before", func(q *query) (table, error) { return q.Drift() }},
	{"communities", "networks: each node's community in each period", func(q *query) (table, error) { return q.Communities() }},
	{"evaluation", "logistic: log loss against the constant's, and AUC", (*query).evaluation},
	{"likeliest", "logistic: the likeliest absent items of each row of --input, or of each --id", (*query).likeliest},
	{"stability", "each topic's stability, after --stability or -k auto", (*query).stability},
}

func showCommand() *cobra.Command {
	j, q := new(job), &query{n: 10}
	long := "Print one of a saved model's tables as CSV. TABLE is one of:\n"
	var names []string
	for _, t := range tables {
		long, names = long+fmt.Sprintf("\n  %-16s%s", t.name, t.about), append(names, t.name)
	}
	return j.command(&cobra.Command{
		Use:     "show TABLE MODEL",
		Short:   "Print one of a saved model's tables as CSV",
		Long:    long,
		Example: "nmfreport show terms out -n 20 --relevance 0.6\nnmfreport show similar out --id 1941a-003\nnmfreport show shares out --by party",
	}, func(ctx context.Context, words []string) (err error) {
		at := slices.Index(names, strings.ToLower(words[0]))
		if at < 0 {
			return usagef("there is no table %q: give one of %s", words[0], strings.Join(names, ", "))
		}
		if q.input == "" {
			q.Model, err = j.load(words[1])
		} else {
			q.Model, err = j.weigh(ctx, words[1], q.input)
		}
		if err != nil {
			return err
		}
		result, err := tables[at].of(q)
		if err != nil {
			return err
		}
		return frame.WriteCSV(j.stdout, result)
	}, q.flags, j.quietFlag)
}

func (q *query) flags(f *pflag.FlagSet) string {
	f.VarP(whole(&q.n, 1), "top", "n", "list `N` terms or documents (default 10)")
	f.Var(termOrder(&q.order, nmf.ByRelevance), "relevance", "order terms by relevance with this `LAMBDA`: 1 is by weight, 0 by peculiarity to the topic")
	f.Var(termOrder(&q.order, nmf.ByFREX), "frex", "order terms by FREX, giving exclusivity this `WEIGHT` from 0 to 1")
	f.StringVar(&q.input, "input", "", "give the table for the rows of `FILE`, weighed on the model's topics as by transform")
	f.StringVar(&q.by, "by", "", "group the shares by a metadata `COLUMN`")
	f.StringArrayVar(&q.ids, "id", nil, "ask about the document with this `ID`; may be repeated")
	f.Var(whole(&q.topic, 1), "topic", "keep the temporal tables to topic `N`")
	f.StringArrayVar(&q.terms, "term", nil, "follow this `TERM` over time; may be repeated")
	return "Choosing from a table"
}

func termOrder(r *nmf.TermOrder, by func(float64) nmf.TermOrder) parser {
	return func(text string) error {
		var balance float64
		if amount(&balance)(text) != nil || balance > 1 {
			return errors.New("give a number from 0 to 1")
		}
		*r = by(balance)
		return nil
	}
}

func (q *query) topics() []int {
	if q.topic == 0 {
		return nil
	}
	return []int{q.topic}
}

func (q *query) shares() (table, error) {
	if q.by == "" {
		return q.SharesByPeriod()
	}
	return q.SharesByGroup(q.by)
}

func (q *query) similar() (table, error) {
	if len(q.ids) != 1 {
		return table{}, usagef("name one document with --id")
	}
	return q.SimilarDocuments(q.ids[0], q.n)
}

func (q *query) fitted() (table, error) {
	if len(q.ids) == 0 {
		return table{}, usagef("name the documents with --id")
	}
	return q.FittedCells(q.ids...)
}

func (q *query) evaluation() (table, error) {
	if q.Evaluation() == nil {
		return table{}, fmt.Errorf("only a logistic model has probabilities to evaluate, and this one is %v", q.Kind())
	}
	return q.Evaluation().Table(), nil
}

func (q *query) likeliest() (table, error) {
	if q.input == "" {
		return table{}, usagef("a saved model does not know which cells are absent: name the data with --input")
	}
	rows, err := q.RowsOf(q.ids...)
	if err != nil {
		return table{}, err
	}
	return q.LikeliestAbsent(q.n, rows...)
}

func (q *query) stability() (table, error) {
	if q.Stability() == nil {
		return table{}, errors.New("the model's stability was not measured: fit it with --stability")
	}
	return q.Stability().Table(), nil
}
