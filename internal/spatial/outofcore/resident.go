package outofcore

import (
	"context"
	"errors"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// Resident is for work that makes several passes. It returns the cloud held on the device, if that leaves most of the
// room to the work, and else as it is. Its caller closes the result.
func (c *Cloud) Resident(ctx context.Context) (*Cloud, error) {
	const shareOfRoom = 3
	if err := c.Check(); err != nil {
		return nil, err
	}
	rows, err := c.RowsThatFit(ctx, shareOfRoom*RowBytes(c.Schema))
	if err != nil {
		return nil, err
	}
	if c.isHeld || c.most() > rows {
		return c.Share(), nil
	}
	held, err := c.hold(ctx)
	if errors.Is(err, gpu.ErrTooLarge) {
		return c.Share(), nil
	}
	return held, err
}

func (c *Cloud) hold(ctx context.Context) (*Cloud, error) {
	if c.Device.GPU == nil {
		release, err := memory.Need{Count: c.most(), Each: RowBytes(c.Schema), What: "points"}.Reserve(c.Device.HostMemory)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	whole, err := c.Whole(ctx)
	if err != nil {
		return nil, err
	}
	held := Hold(whole)
	held.stored = c.stored
	return held, nil
}
