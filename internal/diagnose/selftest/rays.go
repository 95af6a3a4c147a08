package selftest

import (
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/diagnose/oracle"
	"github.com/voxcast/voxcast/internal/diagnose/workload"
	"github.com/voxcast/voxcast/internal/trace"
	"github.com/voxcast/voxcast/raycast"
)

const (
	manyRays = 777
	// graze is how near to an edge a float32 ray may pass and count as either hit or miss.
	graze = 1e-4
	// slack is how far a float32 answer may lie from the true one.
	slack = 1e-3
)

// crossing says where a ray meets a primitive, and by how much: the margin is negative for a miss.
type crossing func(primitive int, origin, direction geom.Vec3) (t, margin float64)

// knownRay is a ray that grazes nothing, with all its hits in order.
type knownRay struct {
	origin, direction geom.Vec3
	ts                []float64
	primitives        []uint32
}

// solveRay tries a ray on every primitive.
func solveRay(origin, direction geom.Vec3, primitives int, cross crossing) (ray knownRay, isClear bool) {
	ray = knownRay{origin: origin, direction: direction}
	for primitive := range primitives {
		switch t, margin := cross(primitive, origin, direction); {
		case isNear(margin, 0, graze):
			return ray, false
		case margin > 0 && t > 0:
			place, _ := slices.BinarySearch(ray.ts, t)
			ray.ts, ray.primitives = slices.Insert(ray.ts, place, t), slices.Insert(ray.primitives, place, uint32(primitive))
		}
	}
	return ray, true
}

// checkQueries sends rays through a box from all around it, and checks the four kinds of query.
func (t *trial) checkQueries(scene *raycast.Scene, primitives int, cross crossing) ([]knownRay, *raycast.Hits) {
	center, radius := scene.Bounds().Center(), scene.Bounds().Size().Length()/2
	var known []knownRay
	var values []float64
	for len(known) < manyRays {
		origin := center.Add(t.pointIn(-1, 1).Unit().Scale(1.5 * radius))
		direction := center.Add(t.pointIn(-radius/2, radius/2)).Sub(origin).Unit()
		if ray, isClear := solveRay(origin, direction, primitives, cross); isClear {
			known, values = append(known, ray), append(append(values, origin[:]...), direction[:]...)
		}
	}
	rays := raycast.FromArray(geom.NewArray(values, manyRays, 6))
	hits := must(scene.Cast(t.ctx, rays, raycast.CastOptions{}))
	var all knownRay
	for i, ray := range known {
		ray.requireNearest(i, hits)
		all.ts, all.primitives = append(all.ts, ray.ts...), append(all.primitives, ray.primitives...)
	}
	requireEqual("occlusion", must(scene.Occluded(t.ctx, rays, raycast.Window{})), tabulate(manyRays, func(i int) bool { return len(known[i].ts) > 0 }))
	requireEqual("counts", must(scene.Count(t.ctx, rays, raycast.Window{})), tabulate(manyRays, func(i int) int32 { return int32(len(known[i].ts)) }))
	list := must(scene.List(t.ctx, rays, raycast.Window{}))
	requireEqual("listed primitives", list.PrimitiveIDs, all.primitives)
	requireNear("listed distances", list.T, all.ts, slack)
	return known, hits
}

func (r knownRay) requireNearest(i int, hits *raycast.Hits) {
	t, primitive := math.Inf(1), uint32(raycast.InvalidID)
	if len(r.ts) > 0 {
		t, primitive = r.ts[0], r.primitives[0]
	}
	if !isNear(float64(hits.T[i]), t, slack) || hits.PrimitiveIDs[i] != primitive {
		failf("ray %d hits primitive %d at %g, not %d at %g", i, int32(hits.PrimitiveIDs[i]), hits.T[i], int32(primitive), t)
	}
}

func checkRaysAtVoxels(t *trial) {
	index := cellsWhere(36, func(cell) bool { return t.random.IntN(30) == 0 })
	scene := t.sceneOf(t.gridOf(index))
	cross := func(row int, origin, direction geom.Vec3) (float64, float64) {
		enter, leave := crossCell(cell(index[3*row:]), origin, direction)
		// A ray that runs almost along a face has an uncertain t there.
		return enter, (leave - enter) * min(math.Abs(direction[0]), math.Abs(direction[1]), math.Abs(direction[2]))
	}
	t.checkQueries(scene, len(index)/3, cross)

	// Rays that share an origin have a kernel of their own.
	camera := obliqueCamera(geom.Vec3{18, 18, 18}, 50)
	hits := must(scene.Cast(t.ctx, raycast.FromCamera(camera), raycast.CastOptions{}))
	for i, direction := range pixelDirections(camera) {
		if ray, isClear := solveRay(camera.Eye, direction, len(index)/3, cross); isClear {
			ray.requireNearest(i, hits)
		}
	}
}

func checkRaysAtTriangles(t *trial) {
	mesh, triangles := torus(30, 13)
	// Colours that are linear in position blend to the same function of the hit.
	colorAt := func(p geom.Vec3) geom.Vec3 { return p.Scale(0.25).Add(geom.Vec3{0.5, 0.5, 0.5}) }
	mesh.Vertices.Colors = tabulate(3*mesh.Vertices.Len(), func(i int) float32 { return float32(colorAt(mesh.Vertices.Point(i / 3))[i%3]) })
	known, hits := t.checkQueries(t.sceneOf(mesh), len(triangles), meeting(triangles))
	for i, ray := range known {
		if len(ray.ts) == 0 {
			continue
		}
		triangle, point := triangles[ray.primitives[0]], ray.origin.Add(ray.direction.Scale(ray.ts[0]))
		requireVec(fmt.Sprint("the point at the uv of ray ", i), triangle.At(float64(hits.PrimitiveUVs[2*i]), float64(hits.PrimitiveUVs[2*i+1])), point)
		requireVec(fmt.Sprint("the normal of ray ", i), oracle.Vec(hits.Normals[3*i:]), triangle.Normal())
		requireVec(fmt.Sprint("the colour of ray ", i), oracle.Vec(hits.Colors[3*i:]), colorAt(point))
	}
}

// checkRaysAtSlivers takes the kernels that bound long thin triangles.
func checkRaysAtSlivers(t *trial) {
	mesh, triangles := torus(5, 150)
	t.checkQueries(t.sceneOf(mesh), len(triangles), meeting(triangles))
}

func meeting(triangles []oracle.Triangle) crossing {
	return func(i int, origin, direction geom.Vec3) (float64, float64) {
		return triangles[i].Meet(origin, direction)
	}
}

func checkDistances(t *trial) {
	mesh, triangles := torus(30, 13)
	var xyz, signed []float64
	for len(signed) < manyRays {
		p, distance, winding := t.pointIn(-1.5, 1.5), math.Inf(1), 0.0
		p[2] /= 3
		for _, triangle := range triangles {
			distance, winding = min(distance, triangle.Distance(p)), winding+triangle.Winding(p)
		}
		if distance > 10*slack {
			xyz, signed = append(xyz, p[:]...), append(signed, math.Copysign(distance, 0.5-winding))
		}
	}
	scene, points := t.sceneOf(mesh), raycast.PointArray(geom.NewArray(xyz, manyRays, 3))
	requireNear("distances signed by parity", must(scene.SignedDistance(t.ctx, points, raycast.SignOptions{Rule: raycast.SignParity})), signed, graze)
	requireNear("distances signed by winding", must(scene.SignedDistance(t.ctx, points, raycast.SignOptions{Rule: raycast.SignWinding})), signed, graze)
	requireNear("distances signed by crossings", must(scene.SignedDistance(t.ctx, points, raycast.SignOptions{})), signed, graze)
	if dev := opaque.Unwrap[device.Device](t.device).GPU; dev != nil {
		copies := trace.FewestOrdered(dev)/manyRays + 1
		many := raycast.PointArray(geom.NewArray(slices.Repeat(xyz, copies), copies*manyRays, 3))
		requireNear("distances found in order", must(scene.SignedDistance(t.ctx, many, raycast.SignOptions{})), slices.Repeat(signed, copies), graze)
	}
	closest := must(scene.Closest(t.ctx, points))
	for i, distance := range signed {
		on := oracle.Vec(closest.Points[3*i:])
		if !isNear(on.Sub(oracle.Vec(xyz[3*i:])).Length(), math.Abs(distance), graze) || !(triangles[closest.PrimitiveIDs[i]].Distance(on) <= graze) {
			failf("%v on triangle %d is not the closest point to query %d", on, closest.PrimitiveIDs[i], i)
		}
	}
}

// checkDistancesToSlivers takes the kernel that bounds long thin triangles.
func checkDistancesToSlivers(t *trial) {
	const count = 100
	mesh, triangles := torus(5, 150)
	var xyz, want []float64
	for range count {
		p := t.pointIn(-1.5, 1.5)
		xyz, want = append(xyz, p[:]...), append(want, slices.Min(tabulate(len(triangles), func(i int) float64 { return triangles[i].Distance(p) })))
	}
	requireNear("distances", must(t.sceneOf(mesh).Distance(t.ctx, raycast.PointArray(geom.NewArray(xyz, count, 3)))), want, graze)
}

func checkSensors(t *trial) {
	requireRays := func(what string, rays raycast.Rays, origin geom.Vec3, directions []geom.Vec3) {
		want := tabulate(6*len(directions), func(i int) float64 { return [2]geom.Vec3{origin, directions[i/6]}[i%6/3][i%3] })
		requireNear(what, must(rays.Array(t.ctx, t.device)).Data.([]float64), want, 1e-5)
	}
	camera := obliqueCamera(geom.Vec3{1, 2, 3}, 5)
	requireRays("a camera's rays", raycast.FromCamera(camera), camera.Eye, pixelDirections(camera))

	lidar := must(geom.LidarPreset("16"))
	lidar.Columns, lidar.Pose.Position = 100, camera.Eye
	requireRays("a LiDAR's rays", raycast.FromLidar(lidar), lidar.Pose.Position, tabulate(len(lidar.Beams)*lidar.Columns, func(i int) geom.Vec3 {
		beam := lidar.Beams[i/lidar.Columns]
		up, level := math.Sincos(beam.Elevation * math.Pi / 180)
		left, ahead := math.Sincos((beam.Azimuth + 360*float64(i%lidar.Columns)/float64(lidar.Columns)) * math.Pi / 180)
		return geom.Vec3{level * ahead, level * left, up}
	}))
}

func torus(around, across int) (*geom.Mesh, []oracle.Triangle) {
	mesh := workload.Torus(around, across)
	return mesh, tabulate(mesh.Len(), func(i int) oracle.Triangle { return oracle.TriangleOf(mesh, i) })
}

func (t *trial) sceneOf(geometry raycast.Geometry) *raycast.Scene {
	return hold(t, must(raycast.NewScene(t.ctx, t.device, geometry)))
}

func obliqueCamera(target geom.Vec3, distance float64) geom.Camera {
	return must(geom.LookAt(target.Add(geom.Vec3{0.61, -0.67, 0.43}.Scale(distance)), target, geom.Vec3{0, 0, 1}, 60, 37, 23))
}

func pixelDirections(camera geom.Camera) []geom.Vec3 {
	return tabulate(camera.Width*camera.Height, func(i int) geom.Vec3 {
		return camera.Unprojection().Apply(geom.Vec3{float64(i%camera.Width) + 0.5, float64(i/camera.Width) + 0.5, 1})
	})
}

func requireVec(what string, got, want geom.Vec3) { requireNear(what, got[:], want[:], slack) }
