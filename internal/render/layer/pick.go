package layer

import (
	"context"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
	"github.com/voxcast/voxcast/raycast"
)

// Pick is what a ray hits first.
type Pick struct {
	// Layer is the place among the model's layers.
	Layer    int       `json:"layer"`
	Position geom.Vec3 `json:"position"`
	// Point is the mean of the voxel's points. In a saved grid it is the voxel's centre, and on a mesh Position.
	Point geom.Vec3 `json:"point"`
	// A hit has either a voxel, with its count of points, or a triangle.
	Voxel    *[3]int32 `json:"voxel,omitempty"`
	Count    int       `json:"count,omitempty"`
	Triangle *int      `json:"triangle,omitempty"`
	// Color is the one that it is shown in.
	Color [3]uint8 `json:"color"`
	// Attributes leaves out those that have no finite value there.
	Attributes []Value `json:"attributes"`
}

// Value is an attribute at a pick: the mean of a measurement, or the most common of some ids.
type Value struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	// Label is the name of a class of LAS.
	Label string `json:"label,omitempty"`
}

// Pick returns what a ray hits first within a window, or nil.
func (m *Model) Pick(ctx context.Context, origin, direction geom.Vec3, w raycast.Window) (*Pick, error) {
	return m.pick(ctx, origin, direction, w, true)
}

// Locate is Pick without a look at the voxel's points, which in a streamed cloud takes a pass over them. Point is the
// voxel's centre, and a voxel has no attributes.
func (m *Model) Locate(ctx context.Context, origin, direction geom.Vec3, w raycast.Window) (*Pick, error) {
	return m.pick(ctx, origin, direction, w, false)
}

func (m *Model) pick(ctx context.Context, origin, direction geom.Vec3, w raycast.Window, withPoints bool) (*Pick, error) {
	done, err := m.use()
	if err != nil {
		return nil, err
	}
	defer done()
	hits, err := m.scene.Cast(ctx, raycast.FromArray(geom.NewArray(slices.Concat(origin[:], direction[:]), 1, 6)), raycast.CastOptions{Window: w})
	if err != nil || hits.GeometryIDs[0] == raycast.InvalidID {
		return nil, err
	}
	color := pack(hits.Colors)
	pick := &Pick{
		Layer: int(hits.GeometryIDs[0]), Position: origin.Add(direction.Scale(float64(hits.T[0]))),
		Color: [3]uint8{uint8(color), uint8(color >> 8), uint8(color >> 16)}, Attributes: []Value{},
	}
	p, primitive := m.parts[pick.Layer], int(hits.PrimitiveIDs[0])
	if p.info.Kind == KindMesh {
		p.pickTriangle(pick, primitive, float64(hits.PrimitiveUVs[0]), float64(hits.PrimitiveUVs[1]))
		return pick, nil
	}
	pick.Voxel = (*[3]int32)(hits.VoxelIndex)
	if err := p.pickVoxel(ctx, pick, uint32(primitive), withPoints); err != nil {
		return nil, p.blame(err)
	}
	return pick, nil
}

// pickTriangle takes the position from the triangle's own vertices, so that it lies on it however far the ray came.
func (p *part) pickTriangle(pick *Pick, triangle int, u, v float64) {
	rows := p.mesh.Triangles[3*triangle:][:3]
	a, b, c := p.mesh.Vertices.Point(int(rows[0])), p.mesh.Vertices.Point(int(rows[1])), p.mesh.Vertices.Point(int(rows[2]))
	pick.Position = a.Add(b.Sub(a).Scale(u)).Add(c.Sub(a).Scale(v))
	pick.Triangle, pick.Point = &triangle, pick.Position
	p.pickAttributes(pick, rows, func(i int) float64 { return [...]float64{1 - u - v, u, v}[i] })
}

func (p *part) pickVoxel(ctx context.Context, pick *Pick, voxel uint32, withPoints bool) error {
	v := p.voxels.value
	if p.points == nil || v.streamed || !withPoints {
		counts, err := readRows(ctx, reduce.Column[uint32]{Array: v.grid.Counts, Width: 1}, []uint32{voxel})
		if err != nil {
			return err
		}
		pick.Count, pick.Point = int(counts[0]), (&geom.Voxels{Origin: v.grid.Origin, Size: v.grid.Size, Index: pick.Voxel[:]}).Center(0)
		if v.streamed && withPoints {
			return p.streamPick(ctx, v.grid, pick)
		}
		return nil
	}
	rows, err := v.members.Rows(ctx, int(voxel))
	if err != nil {
		return err
	}
	p.pickAttributes(pick, rows, func(int) float64 { return 1 })
	pick.Count = len(rows)
	pick.Point, err = p.points.value.mean(ctx, rows)
	return err
}

// pickAttributes pools each channel over some rows, of which the i-th has a weight.
func (p *part) pickAttributes(pick *Pick, rows []uint32, weight func(i int) float64) {
	pools := make([]valuePool, len(p.channels))
	for k, c := range p.channels {
		for i, row := range rows {
			pools[k].add(c, int(row), weight(i))
		}
	}
	pick.Attributes = p.valuesOf(pools)
}

// valuesOf takes a pool for each channel.
func (c *content) valuesOf(pools []valuePool) []Value {
	values := []Value{}
	for i, channel := range c.channels {
		value := Value{Name: channel.name, Value: pools[i].mean}
		if channel.classLimit > 0 {
			value.Value = pools[i].majority()
			value.Label = lasClassOf(channel.name, value.Value).name
		}
		if pools[i].weight > 0 && isFinite(value.Value) {
			values = append(values, value)
		}
	}
	return values
}

// A valuePool gathers a channel's finite values: the mean of a measurement, or the votes for ids.
type valuePool struct {
	mean, weight float64
	// ids are in the order in which they came.
	ids   []float64
	votes map[float64]float64
}

func (p *valuePool) add(c *channel, row int, weight float64) {
	value := c.at(row)
	if !isFinite(value) || weight <= 0 {
		return
	}
	if p.weight == 0 {
		p.mean, p.votes = value, map[float64]float64{}
	}
	if p.weight += weight; c.classLimit == 0 {
		p.mean += (value - p.mean) * weight / p.weight
		return
	}
	if p.votes[value] == 0 {
		p.ids = append(p.ids, value)
	}
	p.votes[value] += weight
}

// majority gives a tie to the id that came first, as a voxel's colour does. It is NaN if there is none.
func (p *valuePool) majority() float64 {
	winner := math.NaN()
	for _, id := range p.ids {
		if p.votes[id] > p.votes[winner] {
			winner = id
		}
	}
	return winner
}
