package op

import (
	"context"

	"github.com/voxcast/voxcast/voxel"
)

// sparePoints is the most points whose result is kept. Beyond it, memory matters more than the time to clear it.
const sparePoints = 1 << 19

// spare is the memory of an earlier result.
type spare struct{ batch *voxel.Batch }

type spareKey struct{}

// WithSpareResults returns a context whose jobs may overwrite the arrays that its last job gave. They must run in turn.
func WithSpareResults(ctx context.Context) context.Context {
	return context.WithValue(ctx, spareKey{}, new(spare))
}

// spareFor returns a new one unless the context keeps one for a job on so many points.
func spareFor(ctx context.Context, points int) *spare {
	if kept, ok := ctx.Value(spareKey{}).(*spare); ok && points <= sparePoints {
		return kept
	}
	return new(spare)
}
