package layer

import (
	"context"
	"errors"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

// points holds a resident cloud's coordinates and colours, on the device and nowhere else.
type points struct {
	cloud *device.Cloud
	claim *claim
}

// plainCloud leaves out a cloud's attributes, and its colours unless they are asked for.
func plainCloud(cloud *geom.Cloud, colored bool) *geom.Cloud {
	plain := &geom.Cloud{Points: cloud.Points}
	if colored {
		plain.Colors = cloud.Colors
	}
	return plain
}

// holdPoints takes over the claim. It returns nil if the device has no room after all.
func holdPoints(ctx context.Context, room *claim, cloud *geom.Cloud, colored bool) (*shared[*points], error) {
	held, err := device.LendCloud(ctx, room.device, plainCloud(cloud, colored))
	if err == nil {
		return share(&points{held, room}), nil
	}
	if room.release(); errors.Is(err, gpu.ErrTooLarge) {
		err = nil
	}
	return nil, err
}

func (p *points) Close() {
	p.cloud.Close()
	p.claim.release()
}

func groupVoxels(ctx context.Context, cloud *device.Cloud, size float64) (*voxels, error) {
	grid, members, err := grid.Grouped(ctx, cloud, size, nil, grid.Mean)
	return &voxels{grid: grid, members: members}, err
}

// mean returns the mean of the points in some rows.
func (p *points) mean(ctx context.Context, rows []uint32) (geom.Vec3, error) {
	if single := p.cloud.Single(); single != nil {
		return meanOf(ctx, single, rows)
	}
	return meanOf(ctx, p.cloud.Double(), rows)
}

func meanOf[T prim.Float](ctx context.Context, coordinates *device.Array[T], rows []uint32) (geom.Vec3, error) {
	xyz, err := readRows(ctx, reduce.Column[T]{Array: coordinates, Width: 3}, rows)
	if err != nil {
		return geom.Vec3{}, err
	}
	var mean centroid
	cloud := geom.NewCloud(xyz)
	for i := range rows {
		mean.add(cloud.Point(i))
	}
	return mean.point(), nil
}

// A centroid sums offsets from the first point, which is as accurate at map coordinates as at zero.
type centroid struct {
	first, offsets geom.Vec3
	points         int
}

func (c *centroid) add(point geom.Vec3) {
	if c.points++; c.points == 1 {
		c.first = point
	}
	c.offsets = c.offsets.Add(point.Sub(c.first))
}

func (c *centroid) point() geom.Vec3 { return c.first.Add(c.offsets.Scale(1 / float64(c.points))) }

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

// recover returns the points on the host: from the device or, if that is gone, from where they were first read.
func (l *Layer) recover(ctx context.Context) (*geom.Cloud, error) {
	if cloud, isOnHost := l.input.Cloud.(*geom.Cloud); isOnHost {
		return cloud, nil
	}
	if l.points != nil {
		if cloud, err := l.points.value.cloud.Read(ctx); err == nil {
			return cloud, nil
		}
	}
	source, done := l.reread(ctx, func(piece *geom.Cloud) (*geom.Cloud, error) { return plainCloud(piece, l.info.HasColor), nil })
	defer done()
	return geom.Collect(ctx, source)
}

var errNoRoom = errors.New("there is no room for the points")

// collect is geom.Collect with progress. It returns nil as soon as room cannot cover the points.
func collect(ctx context.Context, src geom.Source, room *claim, progress func(done, total int64)) (*geom.Cloud, error) {
	covered := 0
	watch := watched{source: src, through: func(piece *geom.Cloud, before int) (*geom.Cloud, error) {
		if points := max(lenOf(src), before+piece.Len()); points > covered && piece.Len() > 0 {
			if covered = points; !room.cover(points, pointBytesOf(piece)) {
				return nil, errNoRoom
			}
		}
		progress(int64(before+piece.Len()), int64(lenOf(src)))
		return piece, nil
	}}
	cloud, isOnHost := src.(*geom.Cloud)
	var err error
	if isOnHost {
		err = watch.drain(ctx)
	} else {
		cloud, err = geom.Collect(ctx, watch)
	}
	if errors.Is(err, errNoRoom) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	progress(int64(cloud.Len()), int64(cloud.Len()))
	return cloud, nil
}
