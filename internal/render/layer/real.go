package layer

import (
	"cmp"
	"context"
	"math"
	"sort"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// PointColors returns red, green, blue and 255 for some of a cloud layer's real points, which need not be among those
// that it holds. They are coloured by the scheme of its voxels.
func (m *Model) PointColors(ctx context.Context, layer int, points *geom.Cloud) ([]uint8, error) {
	done, err := m.use()
	if err != nil {
		return nil, err
	}
	defer done()
	p := m.parts[layer]
	shadeOf, err := p.pointShader(ctx, points)
	if err != nil {
		return nil, err
	}
	colors := make([]rgba, points.Len())
	err = parallel.For(ctx, len(colors), blockSize, func(_, start, end int) {
		for row := start; row < end; row++ {
			colors[row] = p.scheme.color(shadeOf(row))
		}
	})
	return device.Reinterpret[uint8](colors), err
}

func (p *part) pointShader(ctx context.Context, points *geom.Cloud) (func(row int) uint32, error) {
	switch s := p.scheme; s.basis {
	case ownColor:
		return func(row int) uint32 { return pack(points.Colors[3*row:]) }, nil
	case height:
		return func(row int) uint32 { return s.shadeOf(points.Point(row).Dot(s.up)) }, nil
	case meanValue, class:
		value := p.channel(s.attribute).in(points)
		return func(row int) uint32 { return s.shadeOf(value(row)) }, nil
	case density:
		v := p.voxels.value
		counts, err := v.counts.get(func() (*geom.Voxels, error) { return v.readCounts(ctx) })
		return func(row int) uint32 { return s.shadeOf(countAt(counts, points.Point(row))) }, err
	}
	return func(int) uint32 { return 0 }, nil
}

func (v *voxels) readCounts(ctx context.Context) (*geom.Voxels, error) {
	index, indexErr := v.grid.Cells.Read(ctx)
	counts, countsErr := v.grid.Counts.Read(ctx)
	return &geom.Voxels{Origin: v.grid.Origin, Size: v.grid.Size, Index: index, Counts: counts}, cmp.Or(indexErr, countsErr)
}

// countAt returns the number of points in the voxel around one. A grid's rows are sorted by z, y and x.
func countAt(voxels *geom.Voxels, point geom.Vec3) float64 {
	var cell geom.Vec3
	for axis, x := range point.Sub(voxels.Origin) {
		cell[axis] = math.Floor(x / voxels.Size)
	}
	row, found := sort.Find(len(voxels.Counts), func(row int) int {
		own := voxels.Index[3*row:][:3]
		return cmp.Or(cmp.Compare(cell[2], float64(own[2])), cmp.Compare(cell[1], float64(own[1])), cmp.Compare(cell[0], float64(own[0])))
	})
	if !found {
		return 0
	}
	return float64(voxels.Counts[row])
}

// ColorsPointsAs reports whether PointColors gives the same for a layer as for one of another model.
func (m *Model) ColorsPointsAs(layer int, other *Model, otherLayer int) bool {
	p, q := m.parts[layer], other.parts[otherLayer]
	return *p.scheme == *q.scheme && (p.scheme.basis != density || p.voxels == q.voxels)
}

// PickPoint describes the only point of a cloud as a real one of a layer.
func (m *Model) PickPoint(ctx context.Context, layer int, point *geom.Cloud) (*Pick, error) {
	color, err := m.PointColors(ctx, layer, point)
	if err != nil {
		return nil, err
	}
	p := m.parts[layer]
	pools := p.newPools()
	pools.add(point, []uint32{0}, 1)
	pick := &Pick{Layer: layer, Position: point.Point(0), Point: point.Point(0), Color: [3]uint8(color), Attributes: pools.values()}
	if p.info.HasColor {
		pick.RGB = new(bytesOf(point.Colors))
	}
	return pick, nil
}
