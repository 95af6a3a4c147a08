package selftest

import (
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/diagnose/oracle"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/tensor"
	"github.com/voxcast/voxcast/voxel"
)

// These checks have answers that hang on the order of rounding. They catch a compiler that gets past wgsl/lib/pinned.wgsl.

// checkFaces has a point on each face of a row of voxels, so that rounding alone decides its cell.
func checkFaces[T float32 | float64](t *trial) {
	const count, first, size = 500, 1000.3, 0.1
	xs := tabulate(count, func(i int) T { return T(first + float64(size*float64(i))) })
	xs[count-1] += size / 2 // the range's end has a rule of its own
	inverse := 1 / T(size)
	var want []int32
	for _, g := range groupRows(0, count, func(row int) (cell, bool) { return cell{int32(T(T(xs[row]-xs[0]) * inverse))}, true }) {
		want = append(want, g.cell[0], g.cell[0], g.cell[0])
	}
	points := upload(t, tabulate(3*count, func(i int) T { return xs[i/3] }), count, 3)
	result := hold(t, must(voxel.Voxelize(t.ctx, points, voxel.Options{Size: []float64{float64(T(size))}})))
	requireEqual("cells", must(result.Read(t.ctx)).Coords, want)
}

func singleRays(values ...float32) raycast.Rays {
	return raycast.FromArray(geom.NewArray(values, len(values)/6, 6))
}

// checkRaysOnAMap casts a float32 ray at a wall that lies between two float32 numbers.
func checkRaysOnAMap(t *trial) {
	wall := new(geom.Mesh)
	addSheet(wall, 2, 2, func(u, v float64) geom.Vec3 { return geom.Vec3{u, 4500000.2, v} })
	hits := must(t.sceneOf(wall).Cast(t.ctx, singleRays(0.3, 4499990, 0.4, 0, 1, 0), raycast.CastOptions{}))
	requireNear("the distance", hits.T, []float64{10.2}, 1e-5)
}

// checkRaysAtEdges aims at edges that two triangles share. Each ray must cross exactly one of them.
func checkRaysAtEdges(t *trial) {
	const side, count = 8, 3000
	sheet := new(geom.Mesh)
	addSheet(sheet, side, side, func(u, v float64) geom.Vec3 { return geom.Vec3{u - 0.3*v, v + 0.2*u, 0.1 * math.Sin(3*u+2*v)} })
	var values []float32
	for range count {
		quad := (1+t.random.IntN(side-2))*side + 1 + t.random.IntN(side-2)
		share := t.random.Float64()
		uv := [][2]float64{{share, 0}, {0, share}, {share, 1 - share}}[t.random.IntN(3)]
		origin := t.pointIn(-1, 2).Add(geom.Vec3{0, 0, 4})
		direction := oracle.TriangleOf(sheet, 2*quad).At(uv[0], uv[1]).Sub(origin)
		for _, value := range slices.Concat(origin[:], direction[:]) {
			values = append(values, float32(value))
		}
	}
	requireEqual("crossings", must(t.sceneOf(sheet).Count(t.ctx, singleRays(values...), raycast.Window{})), slices.Repeat([]int32{1}, count))
}

// checkRaysAtASpeck hits a triangle so small beside its scene that the square of its area underflows.
func checkRaysAtASpeck(t *trial) {
	const size = 1e-17
	mesh := &geom.Mesh{Vertices: *geom.NewCloud([]float32{0, 0, 0, size, 0, 0, 0, size, 0, 0, 0, -1, 1, 0, -1, 0, 1, -1}), Triangles: []uint32{0, 1, 2, 3, 4, 5}}
	hits := must(t.sceneOf(mesh).Cast(t.ctx, singleRays(size/4, size/4, 1, 0, 0, -1), raycast.CastOptions{}))
	requireEqual("the triangle", hits.PrimitiveIDs, []uint32{0})
	requireNear("its normal", hits.Normals, []float64{0, 0, 1}, 1e-5)
}

// checkRaysAtALine aims at a triangle whose corners lie exactly on a line. Rounding must not give it a width.
func checkRaysAtALine(t *trial) {
	start, step := geom.Vec3{900001, 700003, 500009}, geom.Vec3{3, 5, 7}
	middle, end := start.Add(step), start.Add(step.Scale(3))
	mesh := &geom.Mesh{Vertices: *geom.NewCloud(slices.Concat(start[:], middle[:], end[:], []float64{0, 0, 0})), Triangles: []uint32{0, 1, 2, 3, 3, 3}}
	var values []float64
	for range manyRays {
		origin := t.pointIn(-1e5, 1e5)
		direction := start.Add(step.Scale(3 * t.random.Float64())).Sub(origin)
		values = slices.Concat(values, origin[:], direction[:])
	}
	rays := raycast.FromArray(geom.NewArray(values, manyRays, 6))
	requireEqual("crossings", must(t.sceneOf(mesh).Count(t.ctx, rays, raycast.Window{})), make([]int32, manyRays))
}

// checkRaysFromAfar starts so far from a row of voxels that float32 cannot tell their distances apart.
func checkRaysFromAfar(t *trial) {
	const side, away = 8, 1e9
	scene, rays := t.sceneOf(t.block(side)), raycast.FromArray(geom.NewArray([]float64{-away, 0.5, 0.5, 1, 0, 0}, 1, 6))
	requireEqual("voxels", must(scene.Count(t.ctx, rays, raycast.Window{})), []int32{side})
	requireEqual("voxels after the window's start", must(scene.Count(t.ctx, rays, raycast.Window{TNear: away})), []int32{side})
}

// checkFineDistances measures to triangles that are only a hundred steps of float32 wide.
func checkFineDistances(t *trial) {
	const side, width, corner = 6, 4e-5, 0.9
	mesh := new(geom.Mesh)
	for _, start := range []float64{corner, -corner} {
		addSheet(mesh, side, side, func(u, v float64) geom.Vec3 {
			single := func(x float64) float64 { return float64(float32(start + width*x)) }
			return geom.Vec3{single(u), single(v), single(0.5 + 0.1*t.random.Float64())}
		})
	}
	var xyz, want []float64
	for range manyRays {
		p := t.pointIn(corner, corner+width)
		xyz, want = append(xyz, p[:]...), append(want, slices.Min(tabulate(mesh.Len(), func(i int) float64 { return oracle.TriangleOf(mesh, i).Distance(p) })))
	}
	scene, points := t.sceneOf(mesh), raycast.PointArray(geom.NewArray(xyz, manyRays, 3))
	requireNear("distances", must(scene.Distance(t.ctx, points)), want, width*1e-5)
}

// checkTinyNormals orients a ball so small that the squares of its points' offsets underflow.
func checkTinyNormals(t *trial) {
	const count, radius = 200, 1e-25
	var outward []float64
	for i := range count {
		z := (2*float64(i)+1)/count - 1
		sin, cos := math.Sincos(float64(i) * math.Pi * (3 - math.Sqrt(5)))
		outward = append(outward, cos*math.Sqrt(1-z*z), sin*math.Sqrt(1-z*z), z)
	}
	ball := geom.NewCloud(tabulate(3*count, func(i int) float64 { return radius * outward[i] }))
	with, _, err := cloud.Normals(t.ctx, hold(t, must(cloud.Stream(t.ctx, t.device, ball))), cloud.NormalsOptions{})
	succeed(err)
	requireNear("normals", must(hold(t, with).Read(t.ctx)).Attributes[0].Data.([]float32), outward, 0.2)
}

// checkExponentials takes large powers, for which a single float32 of ln 2 is too coarse.
func checkExponentials(t *trial) {
	powers := tabulate(1000, func(int) float32 { return 160*t.random.Float32() - 80 })
	for i, got := range download(t, must(tensor.Exp(t.ctx, upload(t, powers)))) {
		requireNear(fmt.Sprint("the share of e^", powers[i]), []float64{float64(got) / math.Exp(float64(powers[i]))}, []float64{1}, 1e-6)
	}
}
