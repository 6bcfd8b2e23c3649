package report

import (
	"strings"
	"testing"

	"github.com/nmfkit/nmfkit/dataset"
	"github.com/nmfkit/nmfkit/nmf"
)

func TestCopiesOfATextAreQuotedOnce(t *testing.T) {
	docs, err := dataset.ReadFrom(t.Context(), strings.NewReader(strings.Repeat("cats purr\n", 4)+"cats nap\n"), "in.txt", nil)
	if err != nil {
		t.Fatal(err)
	}
	m, err := nmf.Fit(t.Context(), docs, nmf.Options{Rank: 1})
	if err != nil {
		t.Fatal(err)
	}
	s := study{Model: m, labels: m.Labels()}
	if got := s.rankDocuments()[0]; len(got) != 2 || got[0].Excerpt != "cats purr" || got[1].Excerpt != "cats nap" {
		t.Errorf("quoted %v", got)
	}
}
