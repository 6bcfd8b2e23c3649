package nmf

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/nmfkit/nmfkit/dataset"
)

func TestChoose(t *testing.T) {
	dates := []time.Time{time.Unix(0, 0), time.Unix(1e9, 0)}
	data := func(kind dataset.Kind, times []time.Time, last float64) *dataset.Matrix {
		return succeed(dataset.FromMatrix(mat.NewDense(2, 2, []float64{1, 0, 1, last}), dataset.Labels{Kind: kind, Times: times}))
	}
	texts, datedTexts := data(dataset.Texts, nil, 1), data(dataset.Texts, dates, 3)
	votes, counts := data(dataset.Table, nil, math.NaN()), data(dataset.Table, nil, 3)
	earlier := succeed(Fit(t.Context(), datedTexts.Log(), Options{Rank: 1, Loss: KL}))
	with := func(o Options) Request { return Request{Options: o} }
	for name, c := range map[string]struct {
		x       *dataset.Matrix
		request Request
		want    string
	}{
		"texts, each word once":   {texts, Request{}, "classic tfidf"},
		"dated texts":             {datedTexts, Request{}, "temporal tfidf"},
		"counts":                  {counts, Request{}, "classic tfidf"},
		"measurements":            {data(dataset.Table, nil, 0.5), Request{}, "classic none"},
		"weighted already":        {texts.TFIDF(), Request{}, "classic none"},
		"0/1":                     {votes, Request{}, "logistic none"},
		"dated 0/1":               {data(dataset.Table, dates, 1), Request{}, "temporal none"},
		"dated 0/1 with a gap":    {data(dataset.Table, dates, math.NaN()), Request{}, "logistic none"},
		"network":                 {data(dataset.Network, dates, 9), Request{}, "temporal log"},
		"unweighted network":      {data(dataset.Network, nil, 1), Request{}, "classic log"},
		"KL on dated texts":       {datedTexts, with(Options{Loss: KL, Temporal: TemporalOptions{Period: dataset.Year}}), "classic none"},
		"penalty on dated texts":  {datedTexts, with(Options{Penalty: Penalty{L1H: 0.1}}), "classic tfidf"},
		"seeds on dated texts":    {datedTexts, with(Options{Guides: []Guide{{Words: []string{"a"}}}}), "classic tfidf"},
		"mu on dated texts":       {datedTexts, with(Options{Solver: Multiplicative}), "temporal tfidf"},
		"SGD on dated texts":      {datedTexts, with(Options{Solver: SGD}), "logistic binary"},
		"Frobenius on 0/1":        {votes, with(Options{Loss: Frobenius}), "classic none"},
		"logistic on counts":      {counts, with(Options{Kind: Logistic}), "logistic none"},
		"classic kept":            {datedTexts, Request{KeepKind: true}, "classic tfidf"},
		"no weighting kept":       {texts, Request{KeepWeighting: true}, "classic none"},
		"weighting given":         {texts, Request{Weighting: dataset.Binary}, "classic binary"},
		"warm start on new dates": {datedTexts, with(Options{WarmStart: earlier}), "classic log"},
	} {
		plan := succeed(Choose(c.x, c.request))
		if got := fmt.Sprint(plan.Options.Kind, plan.Weighting); got != c.want {
			t.Errorf("%s: got %s, want %s: %q", name, got, c.want, plan.Notes)
		}
		notes := strings.Join(plan.Notes, "\n")
		if strings.Contains(notes, "(--model)") == (c.request.KeepKind || c.request.Options.Kind != Classic) ||
			strings.Contains(notes, "(--weight)") == (c.request.KeepWeighting || c.request.Weighting != dataset.Unweighted) {
			t.Errorf("%s: the notes should cover exactly what was chosen: %q", name, plan.Notes)
		}
	}
	if got := succeed(Choose(datedTexts, with(Options{WarmStart: earlier}))).Options.Loss; got != KL {
		t.Errorf("a warm start from a KL model goes on under %v", got)
	}
	zeroOne := data(dataset.Table, dates, 1)
	for want, batches := range map[string]BatchList{
		"classic tfidf": {zeroOne, counts, zeroOne},
		"classic none":  {counts, data(dataset.Table, nil, 0.5), counts},
	} {
		if plan := succeed(ChooseForBatches(t.Context(), batches, Request{})); fmt.Sprint(plan.Options.Kind, plan.Weighting) != want {
			t.Errorf("for batches: got %+v, want %s", plan, want)
		}
	}
	_, err := Choose(datedTexts, with(Options{Loss: KL, Temporal: TemporalOptions{Smoothing: Fixed(1)}}))
	wantFailure(t, err, "temporal")
}
