package voxel

import (
	"cmp"
	"context"
	"fmt"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/tensor"
)

// Contains reports, for each point of src, whether it lies in a voxel, as Open3D's check_if_included does. A voxel
// owns its lower faces and not its upper ones. A point that is not finite lies in none.
// The answer stays on the grid's device, and the caller closes it.
func (g *Grid) Contains(ctx context.Context, src geom.Source) (*tensor.Array[bool], error) {
	grid, err := g.inside()
	if err = cmp.Or(err, device.CheckSource(src)); err != nil {
		return nil, err
	}
	var marks *device.Array[bool]
	if cloud := inPlace(src, grid.Cells.Device); cloud != nil {
		marks, err = grid.Contains(ctx, cloud)
		err = grid.Cells.Device.Explain(ctx, err, lookUpOf(cloud.Len), 4*cloud.Len)
	} else {
		marks, err = containsFromHost(ctx, grid, src)
	}
	if err != nil {
		return nil, err
	}
	marks.Shape = []int{marks.Len}
	return opaque.Fill(new(tensor.Array[bool]), marks), nil
}

func containsFromHost(ctx context.Context, grid *grid.Grid, src geom.Source) (marks *device.Array[bool], err error) {
	host, err := geom.Collect(ctx, src)
	if err != nil {
		return nil, err
	}
	cloud, err := device.LoadCloud(ctx, grid.Cells.Device, &geom.Cloud{Points: host.Points}, true)
	if err == nil {
		marks, err = grid.Contains(ctx, cloud)
		cloud.Close()
	}
	pointBytes := 12
	if _, double := host.Points.Data.([]float64); double {
		pointBytes = 24
	}
	return marks, grid.Cells.Device.Explain(ctx, err, lookUpOf(host.Len()), pointBytes*host.Len(), 4*host.Len())
}

func lookUpOf(points int) string { return fmt.Sprintf("looking up %d points", points) }
