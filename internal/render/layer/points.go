package layer

import (
	"context"
	"errors"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

// points holds a resident cloud.
type points struct {
	// cloud has the coordinates and colours, on the layer's device. All has the attributes too. It shares the same
	// columns, unless a GPU has no room for the attributes; then it is on the host.
	cloud, all *device.Cloud
	claim      *claim
}

// holdPoints returns nil if the device has no room for the cloud, which is then counted.
func holdPoints(ctx context.Context, cloud *outofcore.Cloud) (*shared[*points], error) {
	p, each := &points{claim: &claim{device: cloud.Device}}, pointBytesOf(cloud.Schema)
	isOnDevice := p.claim.cover(cloud.Most, each, false)
	if !isOnDevice {
		count, err := cloud.Count(ctx) // It may be far below Most.
		if err != nil {
			return nil, err
		}
		if isOnDevice = p.claim.cover(count, each, false); !isOnDevice && !p.claim.cover(count, each, true) {
			return nil, nil
		}
	}
	err := p.fill(ctx, cloud, isOnDevice)
	if err == nil {
		return share(p), nil
	}
	if p.Close(); errors.Is(err, gpu.ErrTooLarge) {
		_, err = cloud.Count(ctx)
	}
	return nil, err
}

func (p *points) fill(ctx context.Context, cloud *outofcore.Cloud, isOnDevice bool) (err error) {
	if isOnDevice {
		if p.all, err = cloud.Whole(ctx); err == nil {
			p.cloud = p.all.With(&geom.Cloud{Points: cloud.Schema.Points, Colors: cloud.Schema.Colors, PartlyColored: cloud.Schema.PartlyColored}, nil)
		}
		return err
	}
	host, err := cloud.Read(ctx)
	if err == nil {
		p.all = device.OnHost(cloud.Device.Host(), host)
		p.cloud, err = device.LendCloud(ctx, cloud.Device, &geom.Cloud{Points: host.Points, Colors: host.Colors, PartlyColored: host.PartlyColored})
	}
	return err
}

// dropColors frees colours that are all black. The points must not be in use yet.
func (p *points) dropColors() {
	without := func(colored *device.Cloud) *device.Cloud {
		defer colored.Close()
		schema := *colored.Schema
		schema.Colors = nil
		return colored.With(&schema, nil)
	}
	p.cloud, p.all = without(p.cloud), without(p.all)
}

// open returns the points with their attributes as the planner's cloud, which the caller closes.
func (p *points) open() *outofcore.Cloud { return outofcore.Hold(p.all.Share()) }

func (p *points) Close() {
	p.cloud.Close()
	p.all.Close()
	p.claim.release()
}

func groupVoxels(ctx context.Context, cloud *device.Cloud, size float64) (*voxels, error) {
	grid, members, err := grid.Grouped(ctx, cloud, size, nil, grid.Mean)
	return &voxels{grid: grid, members: members}, err
}

// readPoints copies some rows of a cloud to the host.
func readPoints(ctx context.Context, cloud *device.Cloud, rows []uint32) (*geom.Cloud, error) {
	host := record.Make(cloud.Schema, len(rows))
	return host, cloud.ReadRows(ctx, rows, host, 0)
}

// readRows copies some rows of a column to the host.
func readRows[T gpu.Word](ctx context.Context, column reduce.Column[T], rows []uint32) ([]T, error) {
	list, err := device.Lend(ctx, column.Device, rows)
	if err != nil {
		return nil, err
	}
	defer list.Close()
	taken, err := reduce.Take(ctx, column, list)
	if err != nil {
		return nil, err
	}
	defer taken.Close()
	return taken.Read(ctx)
}
