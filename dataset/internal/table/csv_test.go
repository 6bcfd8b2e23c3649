package table

import (
	"io"
	"strings"
	"testing"
)

// endless repeats its bytes for ever.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, e), nil
}

func TestRowPastTheLimit(t *testing.T) {
	const start = "id,text\n1,\"never closed"
	_, err := CSV(io.MultiReader(strings.NewReader(start), endless(strings.Repeat("x", 4096))), []byte(start), Options{})
	if err == nil || !strings.Contains(err.Error(), "line 2: the row is past the limit") {
		t.Errorf("got %v", err)
	}
}
