package raycast_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/diagnose/oracle"
	"github.com/voxcast/voxcast/raycast"
)

// tilted is a rotation that leaves no axis in place.
var tilted = must(geom.LookAt(geom.Vec3{}, geom.Vec3{1, 2, -0.5}, geom.Vec3{0.3, 0, 1}, 60, 1, 1)).Rotation

func beamDirection(lidar geom.Lidar, ring, column int) geom.Vec3 {
	up, level := math.Sincos(lidar.Beams[ring].Elevation * math.Pi / 180)
	left, ahead := math.Sincos((lidar.Beams[ring].Azimuth/360 + float64(column)/float64(lidar.Columns)) * 2 * math.Pi)
	return lidar.Pose.Rotation.Apply(geom.Vec3{level * ahead, level * left, up})
}

func TestEachSensorMakesAndCastsItsRays(t *testing.T) {
	const width, height = 83, 37
	eye, toWorld := mapOffset.Add(geom.Vec3{0.7, 0.9, 1.1}), tilted.Transpose()
	camera := geom.Camera{Width: width, Height: height, Intrinsic: geom.Mat3{{40, 0, 30}, {0, 50, 20}, {0, 0, 1}}, Rotation: tilted, Eye: eye}
	lidar := geom.Lidar{Columns: width, Pose: geom.Pose{Rotation: tilted.Transpose(), Position: eye}}
	for ring := range height {
		lidar.Beams = append(lidar.Beams, geom.Beam{Elevation: float64(ring*35%181 - 90), Azimuth: float64(ring%4)*3.1 - 5})
	}
	sensors := map[string]struct {
		rays raycast.Rays
		ray  func(x, y float64) (origin, direction geom.Vec3)
	}{
		"pinhole": {raycast.FromCamera(camera), func(x, y float64) (_, _ geom.Vec3) {
			return eye, toWorld.Apply(geom.Vec3{(x - 30) / 40, (y - 20) / 50, 1})
		}},
		"orthographic": {raycast.FromOrthographic(geom.Orthographic{Width: width, Height: height, PixelSize: 0.01, Rotation: tilted, Eye: eye}), func(x, y float64) (_, _ geom.Vec3) {
			return eye.Add(toWorld.Apply(geom.Vec3{x - width/2.0, y - height/2.0, 0}).Scale(0.01)), tilted[2]
		}},
		"panorama": {raycast.FromPanorama(geom.Panorama{Width: width, Height: height, Rotation: tilted, Eye: eye}), func(x, y float64) (_, _ geom.Vec3) {
			right, ahead := math.Sincos((x/width - 0.5) * 2 * math.Pi)
			down, level := math.Sincos((y/height - 0.5) * math.Pi)
			return eye, toWorld.Apply(geom.Vec3{level * right, down, level * ahead})
		}},
		"lidar": {raycast.FromLidar(lidar), func(x, y float64) (_, _ geom.Vec3) { return eye, beamDirection(lidar, int(y), int(x)) }},
	}
	for name, sensor := range sensors {
		t.Run(name, func(t *testing.T) {
			var want []float64
			for i := range width * height {
				want = append(want, flatten(sensor.ray(float64(i%width)+0.5, float64(i/width)+0.5))...)
			}
			eachDevice(t, func(t *testing.T, device *engine.Device) {
				ctx, scene := t.Context(), newScene(t, device, moved(cube(), 1, mapOffset))
				got, hits := must(sensor.rays.Array(ctx, device)), must(scene.Cast(ctx, sensor.rays, raycast.CastOptions{}))
				agree(t, "shape", slices.Concat(got.Shape, hits.Shape, sensor.rays.Shape()), []int{height, width, 6, height, width, height, width}, nil, exactly)
				agree(t, "ray", got.Data.([]float64), want, nil, func(_ int, got, want []float64) bool { return near(got, want, 2e-6) })
				agree(t, "t", hits.T, must(scene.Cast(ctx, fromRows(want), raycast.CastOptions{})).T, nil, within(1e-5))
				agree(t, "count", must(scene.Count(ctx, sensor.rays, raycast.Window{})), slices.Repeat([]int32{1}, width*height), nil, exactly)
			})
		})
	}
}

func attribute[T geom.Element](cloud *geom.Cloud, name string) []T {
	return cloud.Attributes[slices.IndexFunc(cloud.Attributes, func(a geom.NamedArray) bool { return a.Name == name })].Data.([]T)
}

// floorAt is a level square, 2000 across, around a point.
func floorAt(center geom.Vec3) *geom.Mesh {
	return square(center.Sub(geom.Vec3{1000, 1000, 0}), geom.Vec3{2000, 0, 0}, geom.Vec3{0, 2000, 0})
}

// overFloor is a LiDAR 2 above floorAt(mapOffset). Its rings 0 to 7 meet the floor, from 7.7 to 114.6 away.
func overFloor() geom.Lidar {
	lidar := must(geom.LidarPreset("vlp16"))
	lidar.Columns, lidar.Pose.Position = 500, mapOffset.Add(geom.Vec3{0.3, 0.1, 2})
	return lidar
}

func floorRange(lidar geom.Lidar, ring uint16) float64 {
	return -2 / beamDirection(lidar, int(ring), 0)[2]
}

func TestAScanHoldsTheReturnsWithinItsRange(t *testing.T) {
	floor := floorAt(mapOffset)
	floor.Vertices.Colors = slices.Repeat([]float32{0.25, 0.5, 1}, 4)
	eachDevice(t, func(t *testing.T, device *engine.Device) {
		// The lower floor is within range of the rings whose first hit is too near, which must still give nothing.
		scene := newScene(t, device, floorAt(mapOffset.Sub(geom.Vec3{0, 0, 1})), floor)
		for _, c := range []struct {
			minRange, maxRange float64
			firstRing, rings   int
		}{{0, 0, 0, 8}, {0, 100, 0, 7}, {10, 30, 2, 4}, {0, 5, 0, 0}} {
			lidar := overFloor()
			lidar.MinRange, lidar.MaxRange = c.minRange, c.maxRange
			cloud := must(scene.Scan(t.Context(), lidar))
			if cloud.Len() != c.rings*lidar.Columns {
				t.Fatalf("%+v gave %d points", c, cloud.Len())
			}
			rings, columns, ranges := attribute[uint16](cloud, "ring"), attribute[uint32](cloud, "column"), attribute[float32](cloud, "range")
			geometries, primitives := attribute[uint32](cloud, "geometry_ids"), attribute[uint32](cloud, "primitive_ids")
			for i, ring := range rings {
				distance, p := floorRange(lidar, ring), cloud.Point(i)
				want := lidar.Pose.Position.Add(beamDirection(lidar, int(ring), int(columns[i])).Scale(distance))
				if int(ring) != c.firstRing+i/lidar.Columns || int(columns[i]) != i%lidar.Columns ||
					!near(append(p[:], float64(ranges[i])), append(want[:], distance), 1e-4*distance) {
					t.Fatalf("point %d is %v, with ring %d, column %d and range %g; want %v at %g", i, p, ring, columns[i], ranges[i], want, distance)
				}
				if geometries[i] != 1 || oracle.TriangleOf(floor, int(primitives[i])).Distance(want) > 1e-3 || !near(cloud.Colors[3*i:][:3], floor.Vertices.Colors[:3], 1e-5) {
					t.Fatalf("point %d has ids %d and %d, and colour %v", i, geometries[i], primitives[i], cloud.Colors[3*i:][:3])
				}
			}
		}
	})
}

func TestNoiseIsSeededGaussianAndAlongTheBeam(t *testing.T) {
	lidar := overFloor()
	lidar.Noise, lidar.Seed = 0.05, 1<<40+7
	var first []float32
	eachDevice(t, func(t *testing.T, device *engine.Device) {
		scene := newScene(t, device, floorAt(mapOffset))
		cloud := must(scene.Scan(t.Context(), lidar))
		rings, columns, ranges := attribute[uint16](cloud, "ring"), attribute[uint32](cloud, "column"), attribute[float32](cloud, "range")
		var moments [3]float64
		for i, ring := range rings {
			want := lidar.Pose.Position.Add(beamDirection(lidar, int(ring), int(columns[i])).Scale(float64(ranges[i])))
			if cloud.Point(i).Sub(want).Length() > 1e-3 {
				t.Fatalf("point %d is %v, but its beam and range give %v", i, cloud.Point(i), want)
			}
			deviation := (float64(ranges[i]) - floorRange(lidar, ring)) / lidar.Noise
			for k, power := range []float64{1, 2, 4} {
				moments[k] += math.Pow(deviation, power) / float64(len(rings))
			}
		}
		if !near(moments[:2], []float64{0, 1}, 0.08) || math.Abs(moments[2]-3) > 0.6 || cloud.Colors != nil {
			t.Errorf("the errors' first, second and fourth moments are %v, with %d colour values", moments, len(cloud.Colors))
		}
		if first == nil {
			first = ranges
		}
		agree(t, "range, against another device's,", ranges, first, nil, within(2e-3))
		if !reflect.DeepEqual(must(scene.Scan(t.Context(), lidar)), cloud) {
			t.Error("one seed gave two scans")
		}
		other := lidar
		other.Seed = 7
		if near(attribute[float32](must(scene.Scan(t.Context(), other)), "range"), ranges, lidar.Noise) {
			t.Error("two seeds gave one scan")
		}
	})
}

func mean(values []float32) (sum float64) {
	for _, value := range values {
		sum += float64(value)
	}
	return sum / float64(len(values))
}

func TestLightIsTheUnblockedShareOfSunAndSky(t *testing.T) {
	high, low := geom.Vec3{1, 0, 3}, geom.Vec3{-3, 0, 1}
	eachDevice(t, func(t *testing.T, device *engine.Device) {
		for _, center := range []geom.Vec3{{}, mapOffset} {
			floor, roof := floorAt(center), floorAt(center.Add(geom.Vec3{0, 0, 2}))
			wall := square(center.Add(geom.Vec3{-1, -1000, 0}), geom.Vec3{0, 2000, 0}, geom.Vec3{0, 0, 1000})
			slab := newFixture(t, device, lattice{origin: center.Sub(geom.Vec3{2, 2, 4}), size: 4, cells: []geom.Vec3{{}}}).grids[0]
			down := raycast.FromOrthographic(geom.Orthographic{
				Width: 40, Height: 30, PixelSize: 0.02, Rotation: geom.Mat3{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}, Eye: center.Add(geom.Vec3{0, 0, 1}),
			})
			for name, c := range map[string]struct {
				scene    []raycast.Geometry
				light    raycast.Light
				sun, sky float64
			}{
				"an open floor":     {[]raycast.Geometry{floor}, raycast.Light{Sun: high}, 1, 1},
				"an inverted floor": {[]raycast.Geometry{inverted(floor)}, raycast.Light{Sun: low, Samples: 3}, 1, 1},
				"night":             {[]raycast.Geometry{floor}, raycast.Light{Sun: high.Scale(-1)}, 0, 1},
				"a roof":            {[]raycast.Geometry{floor, roof}, raycast.Light{Sun: high}, 0, 0},
				// Only rays within 60 degrees of the zenith reach it, and they carry three quarters of the light.
				"a roof half in reach": {[]raycast.Geometry{floor, roof}, raycast.Light{Sun: high, Reach: 4}, 0, 0.25},
				"before a wall":        {[]raycast.Geometry{floor, wall}, raycast.Light{Sun: high}, 1, 0.5},
				"behind a wall":        {[]raycast.Geometry{wall, floor}, raycast.Light{Sun: low, Samples: 40}, 0, 0.5},
				"a voxel":              {[]raycast.Geometry{slab}, raycast.Light{Sun: low}, 1, 1},
				"a voxel by a wall":    {[]raycast.Geometry{slab, wall}, raycast.Light{Sun: low}, 0, 0.5},
			} {
				hits := must(newScene(t, device, c.scene...).Cast(t.Context(), down, raycast.CastOptions{Light: &c.light}))
				if got := []float64{mean(hits.Sun), mean(hits.Sky)}; !near(got, []float64{c.sun, c.sky}, 0.02) {
					t.Errorf("%s at %v has sun and sky %v, want %g and %g", name, center, got, c.sun, c.sky)
				}
			}
		}
	})
}
