package table

import (
	"io"
	"strings"
	"testing"
)

// endless repeats one byte for ever.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestRowPastTheLimit(t *testing.T) {
	const start = "id,text\n1,\"never closed"
	_, err := CSV(io.MultiReader(strings.NewReader(start), endless('x')), []byte(start), Options{})
	if err == nil || !strings.Contains(err.Error(), "line 2: the row is past the limit") {
		t.Errorf("got %v", err)
	}
}
