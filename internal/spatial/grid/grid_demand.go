package grid

import (
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

// rowBytes is the memory of one voxel without colour.
const rowBytes = 16

// demand is what making a grid takes, at any voxel size.
type demand struct {
	// bounds and origin place the lattice, as for lattice.OfGrid.
	bounds []prim.Interval
	origin *geom.Vec3
	// rowsAt estimates the rows that are held at once, of rowBytes each.
	rowsAt   func(size float64) float64
	rowBytes int64
	// hostAt estimates the bytes that the host takes on the way.
	hostAt func(size float64) float64
	// touchesAt, for a surface, estimates how often its triangles touch cells.
	touchesAt func(size float64) float64
	// widest is the extent of the widest triangle.
	widest float64
}

// roomOf returns the memory that making one grid may take of a GPU. The host's is counted apart.
func roomOf(dev *device.Device) int64 {
	if dev.GPU == nil {
		return math.MaxInt64
	}
	// A kernel binds a buffer in segments, and the last of each may be nearly empty.
	limits := dev.GPU.Limits
	return min(dev.GPU.Budget(), int64(limits.StorageBindings-2)*int64(limits.BindingBytes))
}

// hostBytes returns the most that the host holds at once. A grid on a GPU is read back in the end.
func (d demand) hostBytes(dev *device.Device, size float64) int64 {
	bytes := d.rowsAt(size) * rowBytes
	if dev.GPU == nil {
		bytes = d.rowsAt(size) * float64(d.rowBytes)
	}
	if d.hostAt != nil {
		bytes = max(bytes, d.hostAt(size))
	}
	return int64(min(bytes, math.MaxInt64/4))
}

// reserve keeps the host's room, once check has passed.
func (d demand) reserve(dev *device.Device, size float64) (release func(), err error) {
	return memory.Need{Count: int(d.hostBytes(dev, size)), Each: 1, What: "bytes of voxels", Remedy: memory.Say("use a larger size")}.Reserve(dev.HostMemory)
}

// check refuses a voxel size that passes a limit of the key or of memory, and names the smallest that passes none.
func (d demand) check(dev *device.Device, size float64) error {
	const mostTouches = device.MaxElements / 3
	most := float64(min(roomOf(dev)/d.rowBytes, mostVoxels))
	hostRoom := memory.Room(dev.HostMemory, d.hostBytes(dev, size))
	fault := func(size float64, hostRoom int64) string {
		if rows := d.rowsAt(size); !(rows <= most) {
			if dev.GPU == nil {
				return fmt.Sprintf("gives %.3g cells, and a grid holds at most %.3g", rows, most)
			}
			return fmt.Sprintf("needs %.7g MiB for %.3g cells, and the device has room for %.3g", math.Ceil(rows*float64(d.rowBytes)/(1<<20)), rows, most)
		}
		if d.touchesAt != nil && !(d.touchesAt(size) <= mostTouches) {
			return fmt.Sprintf("has the triangles touch cells %.3g times, and there is room for %.3g", d.touchesAt(size), float64(mostTouches))
		}
		if d.widest/size > maxTriangleCells {
			return "makes a triangle wider than the limit of 2^20 cells"
		}
		if _, err := cells.OfGrid(d.bounds, 0, size, d.origin); err != nil {
			return "passes the limit of 2^30 cells each way from the origin and 2^63 in all"
		}
		if bytes := d.hostBytes(dev, size); bytes > hostRoom {
			return memory.Shortfall(bytes, hostRoom, "needs")
		}
		return ""
	}
	cause := fault(size, hostRoom)
	if cause == "" {
		return nil
	}
	var sizes []float64
	for next := cells.SizeAbove(size); cells.CheckSize(next) == nil; next = cells.SizeAbove(next) {
		sizes = append(sizes, next)
	}
	remedy := "split the input"
	for len(sizes) > 0 {
		if middle := len(sizes) / 2; fault(sizes[middle], memory.Spare(hostRoom)) == "" {
			remedy, sizes = fmt.Sprintf("use a size of at least %g", sizes[middle]), sizes[:middle]
		} else {
			sizes = sizes[middle+1:]
		}
	}
	if fault(size, math.MaxInt64) == "" {
		remedy = memory.OrMore(remedy, dev.HostMemory, d.hostBytes(dev, size), hostRoom)
	}
	return fmt.Errorf("%w: voxel size %g %s; %s", gpu.ErrTooLarge, size, cause, remedy)
}
