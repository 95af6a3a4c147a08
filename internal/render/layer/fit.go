package layer

import (
	"math"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/spatial/grid"
)

// voxelFit judges a look's size for some layers, whose streamed clouds have room for so many voxels.
type voxelFit struct {
	device *device.Device
	layers []*Layer
	look   Look
	room   int
}

// check refuses a size that is sure to fail, before any cloud is read again. Old are the parts of the model before.
func (f voxelFit) check(old []*part) error {
	size, points := f.look.Size, 0
	for _, cloud := range f.streamed(nil) {
		points += cloud.Points
	}
	voxels := 0.0
	for i, l := range f.layers {
		if l.info.Kind != KindCloud || grid.CheckArguments(f.device, size, nil) != nil || old[i].voxels != nil && old[i].voxels.value.grid.Size == size {
			continue
		}
		if across := widestCloud(f.layers[i:i+1]) / size; across > grid.MostAcross {
			return l.blame(grid.TooWide(math.Ceil(across), f.largerSize(nil)))
		}
		if l.census != nil && points > f.room {
			if voxels += l.estimate().AtLeast(size); voxels > float64(f.room) {
				return l.blame(f.noRoom(l))
			}
		}
	}
	return nil
}

// streamed returns the estimates of the clouds that have no room for their points, and of one more, which may be nil.
func (f voxelFit) streamed(also *Layer) (clouds []grid.Census) {
	for _, l := range f.layers {
		if l.census != nil || l == also {
			clouds = append(clouds, l.estimate())
		}
	}
	return clouds
}

func (f voxelFit) noRoom(last *Layer) error {
	remedy := "use a larger size"
	if !f.look.Coarsen { // Otherwise the next size is tried, and nobody reads the advice.
		remedy = f.largerSize(last)
	}
	return grid.NoRoom(f.look.Size, f.room, remedy+otherRemedy(f.device))
}

func (f voxelFit) largerSize(last *Layer) string {
	return grid.LargerSize(f.look.Size, grid.LeastCastable(widestCloud(f.layers)), f.room/8*7, f.streamed(last)...)
}
