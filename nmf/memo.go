package nmf

import "sync"

// memo holds what is computed on first use from a model's factors and data.
// Copies of a model that differ only in their names share it. Load fills in the
// parts that need the data.
type memo struct {
	sizes      lazy[[]float64]
	leading    lazy[[][]int]
	quality    lazy[*Quality]
	residuals  lazy[*residuals]
	receivers  lazy[[][]int32]
	presence   lazy[[][]float64]
	drift      lazy[*Drift]
	membership lazy[*Membership]
	evaluation lazy[*Evaluation]
	excerpts   lazy[map[int]string]

	breakdowns sync.Map // by grouping
}

// lazy is a value that is computed at most once.
type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(compute func() T) T {
	l.once.Do(func() { l.value = compute() })
	return l.value
}

func (l *lazy[T]) set(value T) { l.get(func() T { return value }) }
