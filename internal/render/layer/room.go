package layer

import (
	"math"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/record"
)

const (
	// workBytes is what a resident point takes beside itself: in the sort, and its share of two models.
	workBytes = 64
	// A streamed voxel takes tightBytes of a GPU with its tree, colours and levels of detail, and easyBytes with a
	// second model beside it. It takes hostVoxelBytes of the host while it is merged.
	tightBytes, easyBytes, hostVoxelBytes = 112, 192, 256
)

// The budgets are variables so that tests can change them under an open device.
var hostBudget, gpuBudget = (*device.Device).HostBudget, (*gpu.Device).Budget

// memory is some bytes of the host, and some of a GPU.
type memory struct{ host, gpu int64 }

// limitsOf returns what all layers together may take. The rest is for reading, pictures and other programs.
func limitsOf(dev *device.Device) memory {
	limits := memory{hostBudget(dev), math.MaxInt64}
	if dev.GPU != nil {
		limits.gpu = gpuShare(gpuBudget(dev.GPU))
	}
	return limits
}

func gpuShare(budget int64) int64 { return budget / 8 * 7 }

// residentShare leaves a quarter of a limit for the voxels of streamed clouds.
func residentShare(limit int64) int64 { return limit / 4 * 3 }

// pointBytes is the size of one point of a cloud: of its coordinates, of its colour, and of its attributes.
type pointBytes struct{ coordinates, color, attributes int64 }

func (b pointBytes) onGPU() int64 { return b.coordinates + b.color + b.attributes + workBytes }

func pointBytesOf(schema *geom.Cloud) pointBytes {
	var sizes [record.FirstAttribute + 1]int64
	for i, array := range record.Arrays(schema) {
		sizes[min(i, record.FirstAttribute)] += int64(record.Width(array.Shape) * record.ElementType(array.Data).Size())
	}
	return pointBytes{sizes[record.Points], sizes[record.Colors], sizes[record.FirstAttribute]}
}

// A claim is the memory that is set aside for a resident cloud.
type claim struct {
	device *device.Device
	memory
}

// claims has those of the whole process, since all its layers share one host.
var claims = struct {
	sync.Mutex
	all map[*claim]bool
}{all: map[*claim]bool{}}

// claimed returns what is set aside on the host and on a device. The caller holds claims.
func claimed(dev *device.Device) (total memory) {
	for c := range claims.all {
		if total.host += c.host; c.device.GPU == dev.GPU {
			total.gpu += c.gpu
		}
	}
	return total
}

// cover makes an empty claim one for so many points, if there is room. AlsoOnHost is for a GPU that is spared the
// attributes, by a copy of all values on the host.
func (c *claim) cover(points int, each pointBytes, alsoOnHost bool) bool {
	if points > device.MaxElements {
		return false
	}
	n, limits := int64(points), limitsOf(c.device)
	var need memory
	if alsoOnHost {
		need.host, each.attributes = n*(each.coordinates+each.color+each.attributes), 0
	}
	if c.device.GPU == nil || c.device.Software {
		need.host += n * each.onGPU()
	}
	claims.Lock()
	defer claims.Unlock()
	if g := c.device.GPU; g != nil {
		// One kernel binds the points, their keys and their places, in segments.
		if n*(max(each.coordinates, each.attributes)+12) > int64(g.Limits.StorageBindings-2)*int64(g.Limits.BindingBytes) {
			return false
		}
		need.gpu = n * each.onGPU()
	}
	if taken := claimed(c.device); taken.host+need.host > residentShare(limits.host) || taken.gpu+need.gpu > residentShare(limits.gpu) {
		return false
	}
	c.memory, claims.all[c] = need, true
	return true
}

func (c *claim) release() {
	claims.Lock()
	defer claims.Unlock()
	delete(claims.all, c)
}

// voxelRoom returns how many voxels a model's streamed clouds may have together, at so many bytes of a GPU each.
func voxelRoom(dev *device.Device, gpuBytes int64) int {
	limits := limitsOf(dev)
	claims.Lock()
	defer claims.Unlock()
	taken := claimed(dev)
	return int(max(0, min((limits.host-taken.host)/hostVoxelBytes, (limits.gpu-taken.gpu)/gpuBytes)))
}
