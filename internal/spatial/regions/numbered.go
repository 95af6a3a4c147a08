package regions

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// withRows adds a last attribute, for each point's row in its source.
func withRows(schema *geom.Cloud) *geom.Cloud {
	numbered := *schema
	numbered.Attributes = append(slices.Clone(schema.Attributes), geom.NamedArray{Name: "row", Array: geom.NewArray([]uint32{}, 0)})
	return &numbered
}

// numbered is points on the host that have that attribute.
type numbered struct{ *device.Cloud }

func (n numbered) rows() []uint32 { return device.Values[uint32](n.Columns[len(n.Columns)-1]).Host }

func (n numbered) places() []geom.Vec3 { return placesOf(n.Columns[record.Points].Data()) }

func placesOf(coordinates any) []geom.Vec3 {
	double, isDouble := coordinates.([]float64)
	if !isDouble {
		double = record.Floats[float64](coordinates)
	}
	return device.Reinterpret[geom.Vec3](double)
}

func (n numbered) take(ctx context.Context, rows []uint32) (numbered, error) {
	taken, err := n.Select(ctx, device.OnCPU(n.Device, rows))
	return numbered{taken}, err
}

// lend puts the arrays that a schema has on a device.
func (n numbered) lend(ctx context.Context, dev *device.Device, schema *geom.Cloud) (*device.Cloud, error) {
	if dev.GPU == nil {
		return n.With(schema, nil), nil
	}
	view, err := n.View(ctx)
	if err != nil {
		return nil, err
	}
	return device.Build(ctx, dev, schema, n.Len, func(b *device.Builder) error { return b.AddHost(ctx, view, 0, n.Len) })
}

// pile is numbered points in several pieces, which it owns.
type pile []numbered

func (p pile) count() (count int) {
	for _, piece := range p {
		count += piece.Len
	}
	return count
}

func (p *pile) close() {
	for _, piece := range *p {
		piece.Close()
	}
	*p = nil
}

// inOrder joins some pieces by their rows. It also returns the place that each point had, counted through all pieces.
func (p pile) inOrder(ctx context.Context) (sorted numbered, order []uint32, err error) {
	all := numbered{p[0].Share()}
	if len(p) > 1 {
		all.Close()
		if all.Cloud, err = device.Build(ctx, p[0].Device, p[0].Schema, p.count(), func(b *device.Builder) error {
			for _, piece := range p {
				if err := b.AddCloud(ctx, piece.Cloud, 0, piece.Len); err != nil {
					return err
				}
			}
			return nil
		}); err != nil {
			return sorted, nil, err
		}
	}
	defer all.Close()
	if _, order, err = prim.SortCPU(ctx, slices.Clone(all.rows()), 32); err != nil {
		return sorted, nil, err
	}
	sorted, err = all.take(ctx, order)
	return sorted, order, err
}

// rowsWhere lists those below count that pass a test.
func rowsWhere(count int, passes func(row int) bool) []uint32 {
	rows := []uint32{}
	for row := range count {
		if passes(row) {
			rows = append(rows, uint32(row))
		}
	}
	return rows
}

func ascending(first, count int) []uint32 {
	rows := make([]uint32, count)
	for i := range rows {
		rows[i] = uint32(first + i)
	}
	return rows
}
