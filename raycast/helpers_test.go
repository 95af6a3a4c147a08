package raycast_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/diagnose/oracle"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/raycast"
)

var (
	inf       = math.Inf(1)
	mapOffset = geom.Vec3{700000, 5000000, 300}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// eachDevice adds the device with small bindings to those of devicetest.Each.
func eachDevice(t *testing.T, run func(*testing.T, *engine.Device)) {
	devicetest.Each(t, run)
	t.Run("segmented", func(t *testing.T) { run(t, devicetest.Segmented(t)) })
}

func newScene(t *testing.T, device *engine.Device, geometries ...raycast.Geometry) *raycast.Scene {
	t.Helper()
	scene, err := raycast.NewScene(t.Context(), device, geometries...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := scene.Close(); err != nil {
			t.Error(err)
		}
	})
	return scene
}

func fromRows[T float32 | float64](rays []T) raycast.Rays {
	return raycast.FromArray(geom.NewArray(rays, len(rays)/6, 6))
}

func pointRows[T float32 | float64](xyz []T) raycast.Points {
	return raycast.PointArray(geom.NewArray(xyz, len(xyz)/3, 3))
}

func convert[To, From float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = To(value)
	}
	return converted
}

func flatten(vectors ...geom.Vec3) (values []float64) {
	for _, v := range vectors {
		values = append(values, v[:]...)
	}
	return values
}

// near reports whether two lists agree to within tolerance. Equal infinities agree, and NaN agrees with nothing.
func near[A, B float32 | float64](got []A, want []B, tolerance float64) bool {
	return slices.EqualFunc(got, want, func(a A, b B) bool {
		return float64(a) == float64(b) || math.Abs(float64(a)-float64(b)) <= tolerance
	})
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error with %q", err, words)
	}
}

// errorOf drops a call's result.
func errorOf[T any](_ T, err error) error { return err }

func gaussian(random *rand.Rand) geom.Vec3 {
	return geom.Vec3{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
}

func meshOf[T float32 | float64](xyz []T, triangles ...uint32) *geom.Mesh {
	return &geom.Mesh{Vertices: *geom.NewCloud(xyz), Triangles: triangles}
}

// soup returns float32 triangles that share no vertex.
func soup(triangles ...oracle.Triangle) *geom.Mesh {
	var xyz []float64
	var indices []uint32
	for i, triangle := range triangles {
		xyz, indices = append(xyz, flatten(triangle[:]...)...), append(indices, uint32(3*i), uint32(3*i+1), uint32(3*i+2))
	}
	return meshOf(convert[float32](xyz), indices...)
}

func trianglesOf(mesh *geom.Mesh) []oracle.Triangle {
	triangles := make([]oracle.Triangle, mesh.Len())
	for i := range triangles {
		triangles[i] = oracle.TriangleOf(mesh, i)
	}
	return triangles
}

// moved returns a float64 copy of a mesh, scaled and then shifted.
func moved(mesh *geom.Mesh, scale float64, shift geom.Vec3) *geom.Mesh {
	var xyz []float64
	for i := range mesh.Vertices.Len() {
		xyz = append(xyz, flatten(mesh.Vertices.Point(i).Scale(scale).Add(shift))...)
	}
	return meshOf(xyz, mesh.Triangles...)
}

// cube is [0,2]³, facing outwards. Its last two triangles are the top.
func cube() *geom.Mesh {
	return meshOf([]float32{0, 0, 0, 2, 0, 0, 0, 2, 0, 2, 2, 0, 0, 0, 2, 2, 0, 2, 0, 2, 2, 2, 2, 2},
		0, 2, 1, 1, 2, 3, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 4, 5, 7, 4, 7, 6)
}

// square is the parallelogram that two edges span from a corner, split along the diagonal from that corner.
func square(corner, a, b geom.Vec3) *geom.Mesh {
	return meshOf(flatten(corner, corner.Add(a), corner.Add(a).Add(b), corner.Add(b)), 0, 1, 2, 0, 2, 3)
}
