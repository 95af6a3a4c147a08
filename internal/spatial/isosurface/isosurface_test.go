package isosurface

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/testkit/meshtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var mapOrigin = geom.Vec3{500_000, 5_400_000, 96}

// sampled has the blocks from -reach up to reach, shuffled. Its colours follow the samples' indices.
func sampled(reach int, sample func(at geom.Vec3) (value, weight float32)) *tsdf.Host {
	host := &tsdf.Host{Layout: tsdf.Layout{Origin: mapOrigin, Size: 0.125, Truncation: 0.5, Colored: true}}
	side := 2 * reach
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(side * side * side) {
		block := tsdf.Block{int32(i%side - reach), int32(i/side%side - reach), int32(i/side/side - reach)}
		host.Blocks = append(host.Blocks, block)
		for s := range tsdf.Samples {
			at := geom.Vec3{float64(8*int(block[0]) + s%8), float64(8*int(block[1]) + s/8%8), float64(8*int(block[2]) + s/64)}
			value, weight := sample(at)
			host.Distance, host.Weight = append(host.Distance, value), append(host.Weight, weight)
			host.Color = append(host.Color, float32(0.5+at[0]/64), float32(0.5+at[1]/64), float32(0.5+at[2]/64))
		}
	}
	return host
}

func extract(t *testing.T, dev *device.Device, host *tsdf.Host, options Options) *geom.Mesh {
	volume := must(tsdf.FromHost(t.Context(), dev, host))
	defer volume.Close()
	return must(OfVolume(t.Context(), volume, options))
}

// onEach gives check each device's mesh, once that is seen to be cpu's.
func onEach(t *testing.T, host *tsdf.Host, options Options, check func(t *testing.T, mesh *geom.Mesh)) {
	run := func(t *testing.T, dev *engine.Device) {
		mesh, want := extract(t, opaque.Unwrap(dev), host, options), extract(t, opaque.Unwrap(dev).Host(), host, options)
		if !slices.Equal(mesh.Triangles, want.Triangles) || mesh.Vertices.Len() != want.Vertices.Len() {
			t.Fatalf("the %d triangles differ from cpu's %d", mesh.Len(), want.Len())
		}
		for i := range mesh.Vertices.Len() {
			at := mesh.Vertices.Point(i)
			if at.Sub(want.Vertices.Point(i)).Length() > 1e-5*host.Size {
				t.Fatalf("vertex %d is at %v, and on cpu at %v", i, at, want.Vertices.Point(i))
			}
			for axis, index := range indexOf(at) {
				if color := mesh.Vertices.Colors[3*i+axis]; math.Abs(float64(color)-0.5-index/64) > 1e-6 {
					t.Fatalf("the vertex at %v has %g in channel %d", indexOf(at), color, axis)
				}
			}
		}
		check(t, mesh)
	}
	devicetest.Each(t, run)
	t.Run("segmented", func(t *testing.T) { run(t, devicetest.Segmented(t)) })
}

func indexOf(point geom.Vec3) geom.Vec3 { return point.Sub(mapOrigin).Scale(8) }

func TestEveryCaseHasAVertexOnEachCrossedEdge(t *testing.T) {
	for inside, edges := range cases() {
		for corner := range 8 {
			for axis := range 3 {
				crossed := corner>>axis&1 == 0 && inside>>corner&1 != inside>>(corner|1<<axis)&1
				if slices.Contains(edges, edge(corner<<2|axis)) != crossed {
					t.Errorf("case %08b is wrong about the edge from corner %d along axis %d", inside, corner, axis)
				}
			}
		}
	}
}

func TestRandomFieldsGiveSolids(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for name, value := range map[string]func() float32{
		"any":          func() float32 { return 2*random.Float32() - 1 },
		"at the level": func() float32 { return float32(random.IntN(3) - 1) },
		"extreme": func() float32 {
			return []float32{-3e38, 3e38, -1e-30, 1e-30, float32(math.Copysign(0, -1))}[random.IntN(5)]
		},
	} {
		t.Run(name, func(t *testing.T) {
			random = rand.New(rand.NewPCG(3, 4))
			inside := map[geom.Vec3]bool{}
			host := sampled(2, func(at geom.Vec3) (float32, float32) {
				if slices.Min(at[:]) < -10 || slices.Max(at[:]) > 10 {
					return 1, 1
				}
				v := value()
				inside[at] = v < 0
				return v, 1
			})
			onEach(t, host, Options{}, func(t *testing.T, mesh *geom.Mesh) {
				if err := meshtest.CheckSolid(mesh); err != nil {
					t.Fatal(err)
				}
				for _, at := range []geom.Vec3{{}, {-1, -1, -1}, {7, 8, 0}, {-8, 3, -9}, {5, -4, 2}, {0, 0, 8}, {1, 2, 3}, {-1, 0, 0}} {
					if turns := winding(mesh, at); math.Abs(turns-float64(bit(inside[at]))) > 1e-3 {
						t.Errorf("the surface winds %g times around %v, whose being inside is %v", turns, at, inside[at])
					}
				}
			})
		})
	}
}

func winding(mesh *geom.Mesh, at geom.Vec3) (turns float64) {
	for triangle := range mesh.Len() {
		a, b, c := meshtest.Corners(mesh, triangle)
		a, b, c = indexOf(a).Sub(at).Unit(), indexOf(b).Sub(at).Unit(), indexOf(c).Sub(at).Unit()
		turns += math.Atan2(a.Dot(b.Cross(c)), 1+a.Dot(b)+b.Dot(c)+c.Dot(a)) / (2 * math.Pi)
	}
	return turns
}

func TestASphereLiesAtItsLevel(t *testing.T) {
	const radius = 12.5
	host := sampled(2, func(at geom.Vec3) (float32, float32) { return float32(at.Length() - 10), 1 })
	onEach(t, host, Options{Level: radius - 10}, func(t *testing.T, mesh *geom.Mesh) {
		if err := meshtest.CheckSolid(mesh); err != nil {
			t.Fatal(err)
		}
		for i := range mesh.Vertices.Len() {
			if got := indexOf(mesh.Vertices.Point(i)).Length(); math.Abs(got-radius) > 0.011 {
				t.Fatalf("vertex %d is %g from the centre", i, got)
			}
		}
		length := radius * host.Size
		if share := meshtest.Volume(mesh) / (4 * math.Pi / 3 * length * length * length); share < 0.995 || share > 1 {
			t.Errorf("the volume is %g of the sphere's", share)
		}
	})
}

func TestOnlyCubesWithEightKnownCornersCount(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	known := map[geom.Vec3]float32{}
	host := sampled(1, func(at geom.Vec3) (value, weight float32) {
		value = 2*random.Float32() - 1
		switch random.IntN(40) {
		case 0:
			return value, 0
		case 1:
			return value, 1.99
		case 2:
			return float32(math.NaN()), 2
		case 3:
			return float32(math.Inf(-1)), 2
		}
		known[at] = value
		return value, 2
	})
	want := map[geom.Vec3]bool{}
	for cube := range known {
		inside, outside := 0, 0
		for corner := range 8 {
			value, isKnown := known[cube.Add(geom.Vec3{float64(corner & 1), float64(corner >> 1 & 1), float64(corner >> 2)})]
			inside, outside = inside+int(bit(value < 0)), outside+int(bit(isKnown && value >= 0))
		}
		if inside > 0 && outside > 0 && inside+outside == 8 {
			want[cube] = true
		}
	}
	onEach(t, host, Options{MinWeight: 2}, func(t *testing.T, mesh *geom.Mesh) {
		must(meshtest.Rim(mesh))
		got := map[geom.Vec3]bool{}
		for triangle := range mesh.Len() {
			a, b, c := meshtest.Corners(mesh, triangle)
			center := indexOf(a).Add(indexOf(b)).Add(indexOf(c)).Scale(1.0 / 3)
			got[geom.Vec3{math.Floor(center[0]), math.Floor(center[1]), math.Floor(center[2])}] = true
		}
		if !maps.Equal(got, want) {
			t.Errorf("%d cubes have triangles, which are not the %d that should", len(got), len(want))
		}
	})
}

func TestNoSurfaceIsAnEmptyMesh(t *testing.T) {
	for reach := range 2 {
		host := sampled(reach, func(at geom.Vec3) (float32, float32) { return float32(at[0]), float32(max(at[0], 0)) })
		onEach(t, host, Options{Level: 0.5}, func(t *testing.T, mesh *geom.Mesh) {
			if mesh.Len() != 0 || mesh.Vertices.Len() != 0 {
				t.Errorf("got %d triangles on %d vertices", mesh.Len(), mesh.Vertices.Len())
			}
		})
	}
}
