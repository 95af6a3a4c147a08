// Package progress carries word of a long job's progress to whoever started it.
package progress

import "context"

// Func is told how far a stage has come. Done equals total at the stage's end, and calls never overlap.
type Func = func(stage string, done, total int64)

type key struct{}

// With returns a context whose jobs report to show.
func With(ctx context.Context, show Func) context.Context { return context.WithValue(ctx, key{}, show) }

// Report passes on a stage's progress, if anyone asked for it.
func Report(ctx context.Context, stage string, done, total int64) {
	if show, _ := ctx.Value(key{}).(Func); show != nil {
		show(stage, done, total)
	}
}
