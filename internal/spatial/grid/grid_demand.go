package grid

import (
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

const (
	// rowBytes is the memory of one voxel without colour.
	rowBytes = 16
	// cpuBudget is the memory that making one grid may take on the cpu device, which has no budget of its own.
	cpuBudget = 8 << 30
)

// demand is what making a grid takes, at any voxel size.
type demand struct {
	// bounds and origin place the lattice, as for lattice.OfGrid.
	bounds []prim.Interval
	origin *geom.Vec3
	// rowsAt estimates the rows that are held at once, of rowBytes each.
	rowsAt   func(size float64) float64
	rowBytes int64
	// touchesAt, for a surface, estimates how often its triangles touch cells. The host must have room for that work.
	touchesAt func(size float64) float64
	// widest is the extent of the widest triangle.
	widest float64
}

// roomOf returns the memory that making one grid may take.
func roomOf(dev *device.Device) int64 {
	if dev.GPU == nil {
		return cpuBudget
	}
	// A kernel binds a buffer in segments, and the last of each may be nearly empty.
	limits := dev.GPU.Limits
	return min(dev.GPU.Budget(), int64(limits.StorageBindings-2)*int64(limits.BindingBytes))
}

// check refuses a voxel size that passes a limit of the key or of memory, and names the smallest that passes none.
func (d demand) check(dev *device.Device, size float64) error {
	room := roomOf(dev)
	most := float64(min(room/d.rowBytes, device.MaxElements/3))
	mostTouches := float64(min(max(room, cpuBudget)/touchBytes, device.MaxElements/3))
	fault := func(size float64) string {
		if rows := d.rowsAt(size); !(rows <= most) {
			return fmt.Sprintf("needs %.7g MiB for %.3g cells, and the device has room for %.3g", math.Ceil(rows*float64(d.rowBytes)/(1<<20)), rows, most)
		}
		if d.touchesAt != nil && !(d.touchesAt(size) <= mostTouches) {
			return fmt.Sprintf("has the triangles touch cells %.3g times, and there is room for %.3g", d.touchesAt(size), mostTouches)
		}
		if d.widest/size > maxTriangleCells {
			return "makes a triangle wider than the limit of 2^20 cells"
		}
		if _, err := cells.OfGrid(d.bounds, 0, size, d.origin); err != nil {
			return "passes the limit of 2^30 cells each way from the origin and 2^63 in all"
		}
		return ""
	}
	cause := fault(size)
	if cause == "" {
		return nil
	}
	var sizes []float64
	for next := cells.SizeAbove(size); cells.CheckSize(next) == nil; next = cells.SizeAbove(next) {
		sizes = append(sizes, next)
	}
	remedy := "split the input"
	for len(sizes) > 0 {
		if middle := len(sizes) / 2; fault(sizes[middle]) == "" {
			remedy, sizes = fmt.Sprintf("use a size of at least %g", sizes[middle]), sizes[:middle]
		} else {
			sizes = sizes[middle+1:]
		}
	}
	return fmt.Errorf("%w: voxel size %g %s; %s", gpu.ErrTooLarge, size, cause, remedy)
}
