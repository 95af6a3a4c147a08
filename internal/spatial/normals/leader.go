package normals

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

// A leader is oriented guides with their index, which any point of their cloud can follow.
type leader struct {
	guides *guides
	index  *neighbors.Index
	search neighbors.Search
	schema *geom.Cloud
	up     vec
}

// cloudOfPoints shares a column as a cloud of the given items.
func (l *leader) cloudOfPoints(points *device.Column, splits []int64) *device.Cloud {
	return device.NewCloud(&geom.Cloud{Points: l.schema.Points, RowSplits: splits}, points.Len,
		[]*device.Column{points.Share(), device.EmptyColumn(points.Device, record.Float32, points.Len)})
}

func newLeader(ctx context.Context, s *sample, points *device.Column, splits []int64, p *Planes) (l *leader, err error) {
	l = &leader{search: neighbors.Search{K: min(s.search.K, nearLinks), Radius: s.search.Radius}, schema: s.schema, up: s.up}
	c := l.cloudOfPoints(points, splits)
	defer c.Close()
	if l.guides, err = newGuides(ctx, c); err != nil {
		return nil, err
	}
	if l.index, err = neighbors.Build(ctx, c); err == nil {
		err = l.index.EachTable(ctx, nil, s.search, func(t *neighbors.Table) error { return l.guides.link(ctx, p, t) })
	}
	if err == nil && c.Len > 0 {
		err = l.guides.orient(ctx, nil, l.up)
	}
	if err != nil {
		l.close()
		return nil, err
	}
	l.guides.dropLinks()
	return l, nil
}

// close leaves a nil leader alone.
func (l *leader) close() {
	if l == nil {
		return
	}
	if l.guides.close(); l.index != nil {
		l.index.Close()
	}
}

// turn orients the normals of some points in place.
func (l *leader) turn(ctx context.Context, points *device.Column, splits []int64, normals *device.Array[float32]) error {
	if host := l.index.Device(); host != points.Device {
		return l.turnOnHost(ctx, host, points, splits, normals)
	}
	c := l.cloudOfPoints(points, splits)
	defer c.Close()
	return l.index.EachTable(ctx, c, l.search, func(t *neighbors.Table) error {
		return l.guides.lead(ctx, followers{cloud: c, asked: t.Asked, rows: t.Rows, k: t.K}, normals, l.up)
	})
}

func (l *leader) turnOnHost(ctx context.Context, host *device.Device, points *device.Column, splits []int64, normals *device.Array[float32]) error {
	bytes, err := points.Read(ctx)
	if err != nil {
		return err
	}
	moved, err := device.LendColumn(ctx, host, points.Type, 3, bytes)
	if err != nil {
		return err
	}
	defer moved.Close()
	values, err := normals.Read(ctx)
	if err != nil {
		return err
	}
	if err := l.turn(ctx, moved, splits, device.OnCPU(host, values)); err != nil {
		return err
	}
	return normals.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		j.WriteBytes(normals.Buffer, 0, device.Reinterpret[byte](values))
		return nil
	})
}

// oriented returns the normals of a block of the cloud, which starts at the row first. A nil leader finds them oriented.
func (l *leader) oriented(ctx context.Context, block *device.Cloud, first int, normals *device.Column) (*device.Column, error) {
	if l == nil {
		return normals.Share(), nil
	}
	var splits []int64
	for _, split := range l.schema.RowSplits {
		splits = append(splits, min(max(split-int64(first), 0), int64(block.Len)))
	}
	copied, err := copyOf(ctx, device.Values[float32](normals))
	if err != nil {
		return nil, err
	}
	if err := l.turn(ctx, block.Columns[0], splits, copied); err != nil {
		copied.Close()
		return nil, err
	}
	return device.ColumnOf(copied, 3), nil
}

func copyOf(ctx context.Context, a *device.Array[float32]) (copied *device.Array[float32], err error) {
	if a.Device.GPU == nil {
		return device.Copy(ctx, a.Device, a.Host)
	}
	if err := a.Device.GPU.Run(ctx, func(j *gpu.Job) error {
		buffer := j.Alloc(4 * a.Len)
		j.Copy(buffer, 0, a.Buffer, 4*a.Len)
		copied = device.Keep[float32](j, a.Device, buffer, a.Len)
		return nil
	}); err != nil {
		return nil, err
	}
	return copied, nil
}
