package layer

import (
	"math"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/spatial/grid"
)

// voxelFit judges the sizes of some layers, whose streamed clouds have room for so many voxels.
type voxelFit struct {
	device  *device.Device
	layers  []Styled
	coarsen bool
	room    int
}

// check refuses a size that is sure to fail, before any cloud is read again. Old are the parts of the model before.
func (f voxelFit) check(old []*part) error {
	points := 0
	for _, cloud := range f.streamed(nil) {
		points += cloud.Points
	}
	voxels := 0.0
	for i, l := range f.layers {
		if l.info.Kind != KindCloud || grid.CheckArguments(f.device, l.Size, nil) != nil || old[i].hasSize(l.Size) {
			continue
		}
		if across := l.width() / l.Size; across > grid.MostAcross {
			return l.blame(grid.TooWide(math.Ceil(across), f.largerSize(l.Size, nil)))
		}
		if l.census != nil && points > f.room {
			if voxels += l.estimate().AtLeast(l.Size); voxels > float64(f.room) {
				return l.blame(f.noRoom(l))
			}
		}
	}
	return nil
}

// streamed returns the estimates of the clouds that have no room for their points, and of one more, which may be nil.
func (f voxelFit) streamed(also *Layer) (clouds []grid.Census) {
	for _, l := range f.layers {
		if l.census != nil || l.Layer == also {
			clouds = append(clouds, l.estimate())
		}
	}
	return clouds
}

func (f voxelFit) noRoom(last Styled) error {
	remedy := "use a larger size"
	if !f.coarsen { // Otherwise the next size is tried, and nobody reads the advice.
		remedy = f.largerSize(last.Size, last.Layer)
	}
	return grid.NoRoom(last.Size, f.room, remedy+otherRemedy(f.device))
}

// largerSize advises a size for all the layers that have the given one.
func (f voxelFit) largerSize(size float64, last *Layer) string {
	widest := 0.0
	for _, l := range f.layers {
		if l.Size == size {
			widest = max(widest, l.width())
		}
	}
	return grid.LargerSize(size, grid.LeastCastable(widest), f.room/8*7, f.streamed(last)...)
}
