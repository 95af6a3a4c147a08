package bvh

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

// strip returns a mesh in which each three vertices in a row, scattered around a place, are a triangle.
func strip[T float32 | float64](vertices int, place geom.Vec3) *geom.Mesh {
	random := rand.New(rand.NewPCG(uint64(vertices), 0))
	var xyz []T
	var corners []uint32
	for i := range uint32(vertices) {
		p := place.Add(gaussian(random))
		if xyz = append(xyz, T(p[0]), T(p[1]), T(p[2])); i >= 2 {
			corners = append(corners, i-2, i-1, i)
		}
	}
	return &geom.Mesh{Vertices: *geom.NewCloud(xyz), Triangles: corners}
}

func meshOf(xyz []float64, corners ...uint32) *geom.Mesh {
	return &geom.Mesh{Vertices: *geom.NewCloud(xyz), Triangles: corners}
}

func checkedSoup(t *testing.T, meshes []*geom.Mesh) *Soup {
	bounds := geom.EmptyBox()
	for _, mesh := range meshes {
		if mesh == nil || mesh.Len() == 0 {
			continue
		}
		_, box, err := Check(t.Context(), mesh)
		if err != nil {
			t.Fatal(err)
		}
		bounds = bounds.Union(box)
	}
	soup, err := NewSoupBuilder(meshes).Build(t.Context(), bounds, true)
	if err != nil {
		t.Fatal(err)
	}
	return soup
}

func TestADirectBuildHasTheSoupOfACheckedOne(t *testing.T) {
	dev, onMap := opaque.Unwrap[device.Device](devicetest.Best(t)), geom.Vec3{700000, 5000000, 300}
	needle := []float64{0, 0, 0, 1, 1, 1, 1, 1, 1.001}
	cases := map[string][]*geom.Mesh{
		"one":               {strip[float32](100, geom.Vec3{})},
		"several on a map":  {nil, strip[float64](blockSize+2, onMap), {}, strip[float32](5, onMap), strip[float64](1000, onMap), nil},
		"a needle":          {meshOf(needle, 0, 1, 2)},
		"a repeated corner": {meshOf(slices.Clone(needle), 0, 1, 1, 2, 2, 2)},
		"an unused vertex":  {meshOf([]float64{0.1, 0.1, 0.1, 0, 0, 1, 0, 1, 0, 1, 0, 0}, 1, 2, 3)},
	}
	for face, name := range []string{"low x", "low y", "low z", "high x", "high y", "high z"} {
		xyz := []float64{5, 5, 5, 4, 4, 6, 4, 6, 4, 6, 4, 4}
		xyz[face%3] = []float64{3.5, 100}[face/3]
		cases["an unused vertex at "+name] = []*geom.Mesh{meshOf(xyz, 1, 2, 3)}
	}
	for name, meshes := range cases {
		want := checkedSoup(t, meshes)
		got, err := BuildDirect(t.Context(), dev, meshes)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, mesh := range meshes {
			if mesh != nil {
				clear(mesh.Triangles) // as a caller may
			}
		}
		if err := errors.Join(got.Fetch(t.Context()), got.Fetch(t.Context())); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got.Bounds != want.Bounds || got.Origin != want.Origin || got.Scale != want.Scale || got.Slender != want.Slender {
			t.Errorf("%s: got %v around %v by %g, slender %t; want %v around %v by %g, %t", name,
				got.Bounds, got.Origin, got.Scale, got.Slender, want.Bounds, want.Origin, want.Scale, want.Slender)
		}
		if !slices.Equal(got.Vertices, want.Vertices) || !slices.Equal(got.Corners, want.Corners) || !slices.Equal(got.Splits, want.Splits) {
			t.Errorf("%s: the arrays differ", name)
		}
		got.Close()
	}
}

func TestAnyRangeOfJoinedMeshesIsInTheFrame(t *testing.T) {
	place := geom.Vec3{100, 200, 300}
	meshes := []*geom.Mesh{strip[float32](10, place), nil, strip[float64](11, place)}
	frame, m := checkedSoup(t, meshes), join(meshes)
	var want []float32
	for _, mesh := range []*geom.Mesh{meshes[0], meshes[2]} {
		for i := range mesh.Vertices.Len() {
			local := frame.Local(mesh.Vertices.Point(i))
			want = append(want, local[:]...)
		}
	}
	for end := range len(want) + 1 {
		for first := range end {
			got := make([]float32, end-first)
			if m.fillVertices(frame, got, first); !slices.Equal(got, want[first:end]) {
				t.Fatalf("coordinates %d to %d are %v, want %v", first, end, got, want[first:end])
			}
		}
	}
}

func TestADirectBuildLeavesUnusualMeshesToTheHost(t *testing.T) {
	dev := opaque.Unwrap[device.Device](devicetest.Best(t))
	three := []float64{0, 0, 1, 0, 1, 0, 1, 0, 0}
	withFourth := func(x, y, z float64, corners ...uint32) []*geom.Mesh {
		return []*geom.Mesh{meshOf(append(slices.Clone(three), x, y, z), append(corners, 0, 1, 2)...)}
	}
	cases := map[string][]*geom.Mesh{
		"no triangles":             {nil, {}},
		"indices not in threes":    {meshOf(three, 0, 1, 2), meshOf(three, 0, 1)},
		"an index past the end":    withFourth(0, 0, 0, 3, 1, 4),
		"an index that overflows":  withFourth(0, 0, 0, 3, 1, math.MaxUint32/3+1),
		"an index into the next":   {meshOf(three, 0, 1, 2, 0, 1, 5), meshOf(three, 0, 1, 2)},
		"an index into the former": {meshOf(three, 0, 1, 2), meshOf(three, 0, 1, 2, 1, 2, math.MaxUint32-2)},
		"a line":                   withFourth(0, 0.25, 0.75, 0, 1, 3),
		"NaN":                      withFourth(0, math.NaN(), 0, 0, 1, 3),
		"infinity":                 withFourth(0, 0, math.Inf(-1), 0, 1, 3),
		"a vertex too far out":     withFourth(2e30, 0, 0, 0, 1, 3),
	}
	_, before, _ := dev.GPU.Room(t.Context())
	for name, meshes := range cases {
		if _, err := BuildDirect(t.Context(), dev, meshes); !errors.Is(err, ErrUnusual) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, after, _ := dev.GPU.Room(t.Context()); after != before {
		t.Errorf("%d bytes stayed on the device", after-before)
	}
}
