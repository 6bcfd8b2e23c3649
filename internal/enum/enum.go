// Package enum spells integer enumerations, for flags, JSON and messages.
package enum

import (
	"fmt"
	"slices"
	"strings"
)

// Names lists the spelling of each value of E, from zero up.
type Names[E ~int] []string

// Has reports whether e is one of the named values.
func (n Names[E]) Has(e E) bool { return e >= 0 && int(e) < len(n) }

// String spells e.
func (n Names[E]) String(e E) string {
	if !n.Has(e) {
		return fmt.Sprintf("invalid(%d)", int(e))
	}
	return n[e]
}

// Parse sets *e to the value that text spells, in any letter case.
func (n Names[E]) Parse(e *E, text []byte) error {
	i := slices.Index(n, strings.ToLower(strings.TrimSpace(string(text))))
	if i < 0 {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(n, ", "))
	}
	*e = E(i)
	return nil
}
