package nmf

import "context"

type progressKey struct{}

// WithProgress returns a context under which every job without a Progress
// option of its own calls report, on the caller's goroutine. It is how a
// notebook shows progress without any code in the cell.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// progressOf returns own if it is set, or else the context's function, or else nil.
func progressOf(ctx context.Context, own func(Progress)) func(Progress) {
	if own == nil {
		own, _ = ctx.Value(progressKey{}).(func(Progress))
	}
	return own
}
