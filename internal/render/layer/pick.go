package layer

import (
	"context"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/picture"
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
	// RGB is the file's own colour there, if it has any.
	RGB *[3]uint8 `json:"rgb,omitempty"`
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
	return m.pick(ctx, origin, direction, w, nil, true)
}

// Locate is Pick without a look at the voxel's points, as is any pick in a streamed cloud. Point is the voxel's centre,
// and a voxel has no attributes.
func (m *Model) Locate(ctx context.Context, origin, direction geom.Vec3, w raycast.Window) (*Pick, error) {
	return m.pick(ctx, origin, direction, w, nil, false)
}

// PickWithin is Pick, or with brief Locate, for what a clip box keeps, if there is one. Only a voxel's points in the box
// count, and a voxel that has none there is a miss.
func (m *Model) PickWithin(ctx context.Context, origin, direction geom.Vec3, clip *geom.Box, brief bool) (*Pick, error) {
	pick, err := m.pick(ctx, origin, direction, picture.ClipWindow(clip, origin, direction), clip, !brief)
	if pick == nil || clip == nil {
		return pick, err
	}
	if pick.Voxel != nil && pick.Count == 0 && m.parts[pick.Layer].info.Kind == KindCloud {
		return nil, nil
	}
	for axis := range 3 { // A voxel's centre may lie outside, and a hit by its rounding.
		pick.Point[axis] = min(max(pick.Point[axis], clip.Min[axis]), clip.Max[axis])
		pick.Position[axis] = min(max(pick.Position[axis], clip.Min[axis]), clip.Max[axis])
	}
	return pick, nil
}

// keptRows leaves out the rows of points outside a box, if there is one.
func keptRows(cloud *geom.Cloud, rows []uint32, clip *geom.Box) []uint32 {
	return slices.DeleteFunc(rows, func(row uint32) bool { return clip != nil && clip.Extend(cloud.Point(int(row))) != *clip })
}

func (m *Model) pick(ctx context.Context, origin, direction geom.Vec3, w raycast.Window, clip *geom.Box, withPoints bool) (*Pick, error) {
	done, err := m.use()
	if err != nil {
		return nil, err
	}
	defer done()
	scene, err := m.Scene(ctx)
	if err != nil {
		return nil, err
	}
	hits, err := scene.Cast(ctx, raycast.FromArray(geom.NewArray(slices.Concat(origin[:], direction[:]), 1, 6)), raycast.CastOptions{Window: w})
	if err != nil || hits.GeometryIDs[0] == raycast.InvalidID {
		return nil, err
	}
	pick := &Pick{
		Layer: int(hits.GeometryIDs[0]), Position: origin.Add(direction.Scale(float64(hits.T[0]))),
		Color: bytesOf(hits.Colors), Attributes: []Value{},
	}
	p, primitive := m.parts[pick.Layer], int(hits.PrimitiveIDs[0])
	if p.info.Kind == KindMesh {
		p.pickTriangle(pick, primitive, float64(hits.PrimitiveUVs[0]), float64(hits.PrimitiveUVs[1]))
		return pick, nil
	}
	pick.Voxel = (*[3]int32)(hits.VoxelIndex)
	if err := p.pickVoxel(ctx, pick, uint32(primitive), clip, withPoints); err != nil {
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
	pools, own := p.newPools(), make([]float32, 3)
	for i, weight := range []float64{1 - u - v, u, v} {
		if pools.add(&p.mesh.Vertices, rows[i:i+1], weight); p.info.HasColor {
			for channel, value := range p.input.Mesh.Vertices.Colors[3*rows[i]:][:3] {
				own[channel] += float32(weight) * value
			}
		}
	}
	if pick.Attributes = pools.values(); p.info.HasColor {
		pick.RGB = new(bytesOf(own))
	}
}

func bytesOf(channels []float32) [3]uint8 {
	color := pack(channels)
	return [3]uint8{uint8(color), uint8(color >> 8), uint8(color >> 16)}
}

func (p *part) pickVoxel(ctx context.Context, pick *Pick, voxel uint32, clip *geom.Box, withPoints bool) error {
	v := p.voxels.value
	if p.info.HasColor {
		own, err := readRows(ctx, reduce.Column[float32]{Array: v.grid.Colors, Width: 3}, []uint32{voxel})
		if err != nil {
			return err
		}
		pick.RGB = new(bytesOf(own))
	}
	if p.points == nil || v.streamed || !withPoints {
		counts, err := readRows(ctx, reduce.Column[uint32]{Array: v.grid.Counts, Width: 1}, []uint32{voxel})
		if err != nil {
			return err
		}
		pick.Count, pick.Point = int(counts[0]), (&geom.Voxels{Origin: v.grid.Origin, Size: v.grid.Size, Index: pick.Voxel[:]}).Center(0)
		return nil
	}
	rows, err := v.members.Rows(ctx, int(voxel))
	if err != nil {
		return err
	}
	members, err := readPoints(ctx, p.points.value.all, rows)
	if err != nil {
		return err
	}
	for i := range rows {
		rows[i] = uint32(i) // They are now those of members.
	}
	pools := p.newPools()
	pools.add(members, keptRows(members, rows, clip), 1)
	pools.fill(pick)
	return nil
}
