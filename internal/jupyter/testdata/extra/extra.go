// Package extra stands for a user's own package, with each kind of
// declaration that the bindings must carry over or leave out.
package extra

const (
	Answer        = 42
	Huge          = 1 << 100
	Greeting      = "a: \"b\""
	Typed    int8 = 3
)

var Shared Box[int]

func Twice(n int) int { return 2 * n }

type Logger interface {
	Log(format string, values ...any)
	Size() (int, error)
}

type secret int

type Leaky interface{ Reveal() secret }

type Sealed interface{ seal() }

type Number interface{ ~int | ~float64 }

type Box[T any] struct{ Value T }

func Same[T Number](v T) T { return v }
