package dataset

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/nmfkit/nmfkit/internal/spell"
)

// count words a number of things, as in "1 row" and "2 rows".
func count(n int, noun string) string { return spell.Count(n, noun, noun+"s") }

// quoted lists the first few names for a message.
func quoted(names []string, most int) string {
	var parts []string
	for _, name := range names[:min(most, len(names))] {
		parts = append(parts, fmt.Sprintf("%.40q", name))
	}
	if len(names) > most {
		parts = append(parts, "...")
	}
	return strings.Join(parts, ", ")
}

// headerKey is what remains of a name when letter case and word separators are ignored.
func headerKey(name string) string {
	words := strings.FieldsFunc(strings.ToLower(norm.NFC.String(name)), func(r rune) bool {
		return strings.ContainsRune(" \t\r\n\u00a0_-.", r)
	})
	return strings.Join(words, " ")
}
