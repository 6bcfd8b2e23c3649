package dataset

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nmfkit/nmfkit/internal/enum"
)

// Kind says what the rows and columns of a matrix stand for.
type Kind int

// The kinds of matrix.
const (
	Table   Kind = iota // numbers given by the user
	Texts               // term counts of tokenized texts
	Network             // a row is one source node at one time, a column a target node
)

var kindNames = enum.Names[Kind]{"table", "texts", "network"}

func (k Kind) String() string { return kindNames.String(k) }

// MarshalText spells k.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads "table", "texts" or "network".
func (k *Kind) UnmarshalText(text []byte) error { return kindNames.Parse(k, text) }

// Labels describes the rows and columns of a matrix. It is plain data and survives a JSON round trip.
type Labels struct {
	Kind  Kind     `json:"kind"`
	IDs   []string `json:"ids"`   // one per row; for a network, the source node
	Terms []string `json:"terms"` // one per column; for a network, the target nodes

	// Times holds one time per row, or is nil.
	Times []time.Time `json:"times,omitempty"`
	// NumericTimes says that the times are plain numbers, such as survey waves,
	// rather than dates. The number x is held as x seconds after the Unix epoch.
	NumericTimes bool `json:"numeric_times,omitempty"`
	// Period is the default for [Labels.Timeline]. For a network it is the period over which edges were added up.
	Period Period `json:"period,omitzero"`

	Metadata []Column `json:"metadata,omitempty"` // the input's other columns
	Texts    []string `json:"texts,omitempty"`    // one per row, or nil
	Source   Source   `json:"source,omitzero"`
}

// Column is a named value for each row, such as its author.
type Column struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

// Source identifies the file that a matrix was read from.
type Source struct {
	Name   string `json:"name"`   // without its folder
	SHA256 string `json:"sha256"` // of the bytes as stored, in hexadecimal
}

// Rows returns the labels of the given rows, counted from 0.
func (l Labels) Rows(rows []int) Labels {
	out := l
	out.IDs, out.Times, out.Texts = pick(l.IDs, rows), pick(l.Times, rows), pick(l.Texts, rows)
	out.Metadata = nil
	for _, c := range l.Metadata {
		out.Metadata = append(out.Metadata, Column{c.Name, pick(c.Values, rows)})
	}
	return out
}

func pick[T any](values []T, rows []int) []T {
	if values == nil {
		return nil
	}
	out := make([]T, len(rows))
	for r, i := range rows {
		out[r] = values[i]
	}
	return out
}

// completed checks l against the size of its matrix and names what has no name.
func (l Labels) completed(rows, cols int) (Labels, error) {
	if l.IDs == nil {
		l.IDs = numbered("", 0, rows)
	}
	if l.Terms == nil {
		l.Terms = numbered(termPrefix, 0, cols)
	}
	switch {
	case len(l.Terms) != cols:
		return l, fmt.Errorf("%d terms for %d columns: give one per column", len(l.Terms), cols)
	case len(l.IDs) != rows:
		return l, fmt.Errorf("%d ids for %d rows: give one per row", len(l.IDs), rows)
	case l.Times != nil && len(l.Times) != rows:
		return l, fmt.Errorf("%d times for %d rows: give one per row", len(l.Times), rows)
	case l.Texts != nil && len(l.Texts) != rows:
		return l, fmt.Errorf("%d texts for %d rows: give one per row", len(l.Texts), rows)
	}
	for _, c := range l.Metadata {
		if len(c.Values) != rows {
			return l, fmt.Errorf("%d values of %q for %d rows: give one per row", len(c.Values), c.Name, rows)
		}
	}
	return l, nil
}

// termPrefix starts the name of an unlabelled column.
const termPrefix = "term_"

// numbered names the positions lo to hi-1, counting from 1 as people do.
func numbered(prefix string, lo, hi int) []string {
	names := make([]string, hi-lo)
	var all strings.Builder // One allocation serves every name.
	all.Grow(len(names) * (len(prefix) + len(strconv.Itoa(hi))))
	for i := range names {
		var digits [20]byte
		start := all.Len()
		all.WriteString(prefix)
		all.Write(strconv.AppendInt(digits[:0], int64(lo+i+1), 10))
		names[i] = all.String()[start:]
	}
	return names
}
