package reduce

import (
	"fmt"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// CheckPadding reports a shape [voxels, slots, channels] that no array can have.
func CheckPadding(voxels, slots, channels int) error {
	if slots < 0 {
		return fmt.Errorf("the cap on points a voxel is %d; it must be 0 or more", slots)
	}
	if most := (device.MaxElements - 1) / max(1, voxels) / max(1, channels); slots > most {
		return fmt.Errorf("%w: %d voxels of %d points with %d channels pass the %d values of an array; keep at most %d points a voxel",
			gpu.ErrTooLarge, voxels, slots, channels, device.MaxElements, most)
	}
	return nil
}
