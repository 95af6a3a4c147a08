package reduce

import (
	"context"
	"sort"

	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

// ByCell sorts a cloud's points into the cells of a lattice. If asked, it also returns each voxel's cell.
func ByCell(ctx context.Context, l cells.Lattice, cloud *device.Cloud, withCells bool) (Groups, *device.Array[int32], error) {
	if single := cloud.Single(); single != nil {
		return byCell(ctx, l, single, withCells)
	}
	return byCell(ctx, l, cloud.Double(), withCells)
}

func byCell[T prim.Float](ctx context.Context, l cells.Lattice, points *device.Array[T], withCells bool) (g Groups, indices *device.Array[int32], err error) {
	dev := points.Device
	if g.Points = l.Points(); dev.GPU == nil {
		sorted, err := cells.GroupCPU(ctx, l, points.Host)
		g.Order, g.Splits = device.OnCPU(dev, sorted.Order), device.OnCPU(dev, sorted.Starts)
		if err != nil || !withCells {
			return g, nil, err
		}
		found, err := sorted.Cells(ctx, sorted.Starts[:g.Len()])
		return g, device.OnCPU(dev, found), err
	}
	if err := dev.GPU.Run(ctx, func(j *gpu.Job) error {
		sorted := cells.Sort[T](j, l, points.Buffer)
		if err := sorted.Count(j); err != nil {
			return err
		}
		var voxels prim.Runs
		if withCells {
			var found *gpu.Buffer
			voxels, found = sorted.ListWithCells(j)
			indices = device.Keep[int32](j, dev, found, len(l.Axes)*voxels.Len)
		} else {
			voxels = sorted.List(j)
		}
		g.Order, g.Splits = device.Keep[uint32](j, dev, sorted.Order, voxels.End), device.Keep[uint32](j, dev, voxels.Starts, voxels.Len+1)
		return nil
	}); err != nil {
		return Groups{}, nil, err
	}
	return g, indices, nil
}

// OneGroup returns the group of all of so many points.
func OneGroup(ctx context.Context, dev *device.Device, points int) (g Groups, err error) {
	rows := make([]uint32, points)
	for i := range rows {
		rows[i] = uint32(i)
	}
	if g.Order, err = device.Lend(ctx, dev, rows); err != nil {
		return Groups{}, err
	}
	if g.Splits, err = device.Lend(ctx, dev, []uint32{0, uint32(points)}); err != nil {
		g.Order.Close()
		return Groups{}, err
	}
	g.Points = points
	return g, nil
}

// ItemCounts returns how many of the voxels belong to each item, whose points start at the given rows.
func (g Groups) ItemCounts(ctx context.Context, items []uint32) ([]int, error) {
	if len(items) == 2 {
		return []int{g.Len()}, nil
	}
	order, err := g.Order.Read(ctx)
	if err != nil {
		return nil, err
	}
	starts, err := g.Splits.Read(ctx)
	if err != nil {
		return nil, err
	}
	counts, before := make([]int, len(items)-1), 0
	for item, end := range items[1:] {
		counts[item] = sort.Search(g.Len(), func(voxel int) bool { return order[starts[voxel]] >= end }) - before
		before += counts[item]
	}
	return counts, nil
}

// FirstRows returns the row of each voxel's first point.
func (g Groups) FirstRows(ctx context.Context) (*device.Array[uint32], error) {
	starts := &device.Array[uint32]{Device: g.Splits.Device, Len: g.Len(), Buffer: g.Splits.Buffer}
	if g.onCPU() {
		starts.Host = g.Splits.Host[:g.Len()]
	}
	return Take(ctx, Column[uint32]{Array: g.Order, Width: 1}, starts)
}
