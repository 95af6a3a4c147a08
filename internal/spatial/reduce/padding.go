package reduce

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// CheckPadding reports a shape [voxels, slots, channels] that no array can have, or that the host has no room for at so
// many bytes a value. Those are 0 for an array on a GPU.
func CheckPadding(dev *device.Device, voxels, slots, channels, hostBytes int) error {
	if slots < 0 {
		return fmt.Errorf("the cap on points a voxel is %d; it must be 0 or more", slots)
	}
	most := (device.MaxElements - 1) / max(1, voxels) / max(1, channels)
	need := memory.Need{Count: slots, Each: voxels * channels * hostBytes, What: "points in each of " + humanize.Comma(int64(voxels)) + " voxels", Remedy: func(fitting int) string {
		return fmt.Sprintf("keep at most %d points a voxel (--max-points)", min(most, fitting))
	}}
	if err := need.Check(dev.HostMemory); err != nil {
		return err
	}
	if slots > most {
		return fmt.Errorf("%w: %d voxels of %d points with %d channels pass the %d values of an array; keep at most %d points a voxel",
			gpu.ErrTooLarge, voxels, slots, channels, device.MaxElements, most)
	}
	return nil
}
