package selftest

import (
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

// checkGridFromPoints puts points at map coordinates on the faces of cells, where only IEEE division picks the right one.
func checkGridFromPoints(t *trial) {
	const size = 0.1
	origin := geom.Vec3{500_000, 5_000_000, 0}
	onFaces := func() *geom.Cloud {
		return geom.NewCloud(tabulate(3*manyPoints, func(i int) float64 { return origin[i%3] + size*float64(t.random.IntN(30)-10) }))
	}
	cloud, queries := onFaces(), onFaces()
	cloud.Colors = t.colors(manyPoints)

	var want geom.Voxels
	occupied := map[cell]bool{}
	for _, g := range groupRows(0, manyPoints, func(row int) (cell, bool) { return cellAt(cloud.Point(row), origin, size), true }) {
		want.Index, want.Counts, occupied[g.cell] = append(want.Index, g.cell[:]...), append(want.Counts, uint32(len(g.rows))), true
		for channel := range 3 {
			want.Colors = append(want.Colors, float32(g.mean(func(row int) float64 { return float64(cloud.Colors[3*row+channel]) })))
		}
	}
	grid := hold(t, must(voxel.NewGrid(t.ctx, t.device, cloud, voxel.GridOptions{Size: size, Origin: &origin})))
	got := must(grid.Read(t.ctx))
	requireEqual("cells", got.Index, want.Index)
	requireEqual("counts", got.Counts, want.Counts)
	requireNear("colours", got.Colors, want.Colors, 1e-5)
	requireEqual("points in a voxel", download(t, must(grid.Contains(t.ctx, queries))),
		tabulate(manyPoints, func(row int) bool { return occupied[cellAt(queries.Point(row), origin, size)] }))
}

// checkGridFromMesh voxelizes a cube, whose surface sets the outer cells of a block.
func checkGridFromMesh(t *trial) {
	const side, low, high = 20, 0.25, 19.75
	cube := new(geom.Mesh)
	for face := range 6 {
		addSheet(cube, 6, 6, func(u, v float64) (p geom.Vec3) {
			for i, share := range []float64{float64(face / 3), u, v} {
				p[(face+i)%3] = low + (high-low)*share
			}
			return p
		})
	}
	options := voxel.GridOptions{Size: 1, Origin: &geom.Vec3{}}
	t.requireCells("surface", must(voxel.GridFromMesh(t.ctx, t.device, cube, options)),
		cellsWhere(side, func(c cell) bool { return slices.Contains(c[:], 0) || slices.Contains(c[:], side-1) }))
	t.requireCells("solid", must(raycast.SolidGrid(t.ctx, t.device, cube, options)), cellsWhere(side, func(cell) bool { return true }))
}

func checkCombining(t *trial) {
	const side, blockSide = 40, 25
	inBall := func(c cell) bool { return c.center().Sub(geom.Vec3{22, 21, 20}).Length() < 17.5 }
	inBlock := func(c cell) bool { return slices.Max(c[:]) < blockSide }
	ball, block := t.gridOf(cellsWhere(side, inBall)), t.block(blockSide)
	t.requireCells("union", must(ball.Union(t.ctx, block)), cellsWhere(side, func(c cell) bool { return inBall(c) || inBlock(c) }))
	t.requireCells("intersection", must(ball.Intersection(t.ctx, block)), cellsWhere(side, func(c cell) bool { return inBall(c) && inBlock(c) }))
	t.requireCells("difference", must(ball.Difference(t.ctx, block)), cellsWhere(side, func(c cell) bool { return inBall(c) && !inBlock(c) }))
}

// checkCarving carves a block, seen from below, by a depth map that slopes along x. No corner lies within 0.03 of it.
func checkCarving(t *trial) {
	const side, pixels, focal = 16, 64, 50
	camera := geom.Camera{
		Width: pixels, Height: pixels, Eye: geom.Vec3{8, 8, -20},
		Intrinsic: geom.Mat3{{focal, 0, pixels / 2}, {0, focal, pixels / 2}, {0, 0, 1}}, Rotation: geom.Identity(),
	}
	surface := func(column float64) float64 { return 20.3 + column/4 }
	depths := tabulate(pixels*pixels, func(i int) float64 { return surface(float64(i % pixels)) })
	carved := must(t.block(side).CarveDepth(t.ctx, camera, geom.NewArray(depths, pixels, pixels), voxel.CarveOptions{}))
	t.requireCells("cells", carved, cellsWhere(side, func(c cell) bool {
		return slices.ContainsFunc([]geom.Vec3{{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, {1, 0, 1}}, func(corner geom.Vec3) bool {
			p := c.corner().Add(corner).Sub(camera.Eye)
			return p[2] >= surface(focal*p[0]/p[2]+pixels/2)
		})
	}))
}

// checkOccupancy scans a wall, with three beams to each of its cells, two of which agree on a label.
func checkOccupancy(t *trial) {
	const side, wall = 18, 15
	sensor := geom.Vec3{1.3, 8.6, 9.2}
	labelOf := func(c cell) int32 { return (c[1] + 2*c[2]) % 7 }
	var xyz []float32
	var labels []int32
	for i := range 3 * side * side {
		c := cell{wall, int32(i % side), int32(i / side % side)}
		beam := c.corner().Add(t.pointIn(0.1, 0.9)).Sub(sensor)
		xyz, labels = append(xyz, float32(beam[0]), float32(beam[1]), float32(beam[2])), append(labels, labelOf(c))
		if i < side*side {
			labels[i] = 9
		}
	}
	cloud := geom.NewCloud(xyz)
	cloud.Attributes = []geom.NamedArray{{Name: "labels", Array: geom.NewArray(labels, len(labels))}}
	scan := voxel.Scan{Points: cloud, Pose: geom.Pose{Rotation: geom.Identity(), Position: sensor}}
	options := voxel.OccupancyOptions{Size: 1, Range: &geom.Box{Max: geom.Vec3{side, side, side}}, Labels: true}
	got := must(voxel.NewOccupancy(t.ctx, t.device, []voxel.Scan{scan}, options))
	options.Rule, options.Labels = voxel.OctoMap, false
	if !slices.Equal(must(voxel.NewOccupancy(t.ctx, t.device, []voxel.Scan{scan}, options)).State, got.State) {
		failf("the two rules differ on a single scan")
	}

	beams := tabulate(cloud.Len(), cloud.Point)
	for i := range side * side * side {
		c := cell{int32(i / side / side), int32(i / side % side), int32(i % side)}
		longest := -1.0
		for _, beam := range beams {
			enter, leave := crossCell(c, sensor, beam)
			longest = max(longest, min(leave, 1)-max(enter, 0))
		}
		state, label := voxel.Unknown, int32(-1)
		switch {
		case c[0] == wall:
			state, label = voxel.Occupied, labelOf(c)
		case isNear(longest, 0, graze):
			continue
		case longest > 0:
			state = voxel.Free
		}
		if got.State[i] != state || got.Labels[i] != label {
			failf("voxel %v has state %d and label %d, not %d and %d", c, got.State[i], got.Labels[i], state, label)
		}
	}
}

func (t *trial) gridOf(index []int32) *voxel.Grid {
	return hold(t, must(voxel.GridFromVoxels(t.ctx, t.device, &geom.Voxels{Size: 1, Index: index})))
}

func (t *trial) block(side float64) *voxel.Grid {
	return hold(t, must(voxel.DenseGrid(t.ctx, t.device, geom.Box{Max: geom.Vec3{side, side, side}}, 1)))
}

// requireCells takes a grid whose cells have size 1 and start at zero.
func (t *trial) requireCells(what string, grid *voxel.Grid, want []int32) {
	requireEqual(what, must(hold(t, grid).Read(t.ctx)).Index, want)
	bounds := geom.EmptyBox()
	for c := range slices.Chunk(want, 3) {
		bounds = bounds.Extend(cell(c).corner()).Extend(cell(c).corner().Add(geom.Vec3{1, 1, 1}))
	}
	if grid.Bounds() != bounds {
		failf("%s: the bounds are %v, not %v", what, grid.Bounds(), bounds)
	}
}
