package dataset

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/nmfkit/nmfkit/internal/spell"
)

// count words a number of things, as in "1 row" and "2 rows".
func count(n int, noun string) string { return spell.Count(n, noun, noun+"s") }

// headerKey is what remains of a name when letter case and word separators are ignored.
func headerKey(name string) string {
	words := strings.FieldsFunc(strings.ToLower(norm.NFC.String(name)), func(r rune) bool {
		return strings.ContainsRune(" \t\r\n\u00a0_-.", r)
	})
	return strings.Join(words, " ")
}
