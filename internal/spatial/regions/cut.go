package regions

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/internal/compute/gpu"
)

type cut struct{}

func newCut(context.Context, *Plan) (*cut, error) {
	return nil, fmt.Errorf("%w: the points and their index do not fit in memory together; split the input", gpu.ErrTooLarge)
}

func (*cut) each(context.Context, func(*Part) error) error { return nil }

func (*cut) close() {}
