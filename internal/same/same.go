// Package same compares the long lists that blocks of one matrix share.
package same

import "slices"

// Slice is slices.Equal, but takes no time where a and b are one list.
func Slice[E comparable](a, b []E) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.Equal(a, b))
}
