// Package grid is the inside of a voxel.Grid: its voxels in sorted order, and the 64-tree over them.
package grid

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

// Grid holds one row for each occupied voxel, sorted by z, y, x.
type Grid struct {
	Origin geom.Vec3
	Size   float64
	// Georeference is that of what the grid was made from, or nil.
	Georeference *geom.Georeference
	// First and Extent give the box of cells around the voxels.
	First, Extent [3]int32
	// Dropped counts the points that were not finite.
	Dropped, Withheld int

	Cells  *device.Array[int32]
	Counts *device.Array[uint32]
	Colors *device.Array[float32] // nil if there are none

	mutex sync.Mutex
	tree  *Tree
}

// ColorMode says how a voxel's colour follows from those of its points. wgsl/lib/color_sums.wgsl has the same numbers.
type ColorMode uint32

// The modes work on each channel alone.
const (
	Mean ColorMode = iota
	Min
	Max
	Sum
)

// add joins two of the sums that wgsl/lib/color_sums.wgsl describes.
func (m ColorMode) add(a, b uint64) uint64 {
	if m == Min || m == Max {
		return max(a, b)
	}
	return a + b
}

// CheckArguments reports what no grid can be made with. A nil origin is the default one.
func CheckArguments(dev *device.Device, size float64, origin *geom.Vec3) error {
	if origin != nil && !origin.IsFinite() {
		return fmt.Errorf("the grid's origin is %v; it must be finite", *origin)
	}
	return cmp.Or(cells.CheckSize(size), dev.Check())
}

// Grouped builds a grid on the cloud's device, and says which points lie in each voxel. A nil origin is the default one.
func Grouped(ctx context.Context, cloud *device.Cloud, size float64, origin *geom.Vec3, mode ColorMode) (*Grid, reduce.Groups, error) {
	if err := cloud.Check(); err != nil {
		return nil, reduce.Groups{}, err
	}
	bounds, err := cloud.Bounds(ctx)
	if err != nil {
		return nil, reduce.Groups{}, err
	}
	l, err := cells.OfGrid(bounds, cloud.Len, size, origin)
	if err != nil {
		return nil, reduce.Groups{}, err
	}
	return onLattice(ctx, l, cloud, mode)
}

func onLattice(ctx context.Context, l cells.Lattice, cloud *device.Cloud, mode ColorMode) (_ *Grid, _ reduce.Groups, err error) {
	grid, members := &Grid{Size: l.Axes[0].Size}, reduce.Groups{Points: l.Points()}
	for i, axis := range l.Axes {
		grid.Origin[i], grid.First[i], grid.Extent[i] = axis.Origin, axis.First, int32(axis.Cells)
	}
	if single := cloud.Single(); single != nil {
		err = fill(ctx, grid, &members, l, single, cloud.Colors(), mode)
	} else {
		err = fill(ctx, grid, &members, l, cloud.Double(), cloud.Colors(), mode)
	}
	if err != nil {
		return nil, reduce.Groups{}, err
	}
	if grid.Colors != nil && cloud.Schema.PartlyColored {
		if err := grid.leaveOutUncolored(ctx, members, cloud, mode); err != nil {
			grid.Close()
			members.Close()
			return nil, reduce.Groups{}, err
		}
	}
	return grid, members, nil
}

// In returns a function that gives a new grid a georeference, unless making it has failed.
func In(reference *geom.Georeference) func(*Grid, error) (*Grid, error) {
	return func(g *Grid, err error) (*Grid, error) {
		if err == nil {
			g.Georeference = reference
		}
		return g, err
	}
}

// Bounds returns the box around all voxels.
func (g *Grid) Bounds() geom.Box {
	box := geom.EmptyBox()
	if g.Counts.Len == 0 {
		return box
	}
	for axis, first := range g.First {
		box.Min[axis] = g.Origin[axis] + float64(float64(first)*g.Size) // The conversion keeps Arm from fusing.
		box.Max[axis] = g.Origin[axis] + float64(float64(first+g.Extent[axis])*g.Size)
	}
	return box
}

func fill[T prim.Float](ctx context.Context, grid *Grid, members *reduce.Groups, l cells.Lattice, points *device.Array[T], colors *device.Array[float32], mode ColorMode) error {
	if points.Device.GPU == nil {
		return fillCPU(ctx, grid, members, l, points, colors, mode)
	}
	return fillGPU(ctx, grid, members, l, points, colors, mode)
}

// Recolored returns a view of g with other colours. It shares all else, the tree too, so it must not be closed.
func (g *Grid) Recolored(ctx context.Context, colors *device.Array[float32]) (view *Grid, err error) {
	view = &Grid{Origin: g.Origin, Size: g.Size, First: g.First, Extent: g.Extent, Dropped: g.Dropped, Withheld: g.Withheld, Cells: g.Cells, Counts: g.Counts, Colors: colors}
	if g.Counts.Len > 0 {
		view.tree, err = g.Tree(ctx)
	}
	return view, err
}

// Read copies the voxels to the host.
func (g *Grid) Read(ctx context.Context) (voxels *geom.Voxels, err error) {
	voxels = &geom.Voxels{Origin: g.Origin, Size: g.Size, Georeference: g.Georeference.System()}
	if voxels.Index, err = g.Cells.Read(ctx); err != nil {
		return nil, err
	}
	if voxels.Counts, err = g.Counts.Read(ctx); err != nil {
		return nil, err
	}
	if g.Colors != nil {
		if voxels.Colors, err = g.Colors.Read(ctx); err != nil {
			return nil, err
		}
	}
	return voxels, nil
}

// Close frees the grid and its tree.
func (g *Grid) Close() {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.Cells.Close()
	g.Counts.Close()
	g.Colors.Close()
	if g.tree != nil {
		g.tree.Nodes.Close()
		g.tree.Rows.Close()
	}
}
