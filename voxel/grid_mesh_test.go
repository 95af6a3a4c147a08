package voxel_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

func soupOf(corners ...float64) *geom.Mesh {
	mesh := &geom.Mesh{Vertices: *geom.NewCloud(corners)}
	for i := range uint32(len(corners) / 3) {
		mesh.Triangles = append(mesh.Triangles, i)
	}
	return mesh
}

func surfaceOf(t *testing.T, device *engine.Device, mesh *geom.Mesh, size float64, origin *geom.Vec3) *geom.Voxels {
	return must(closeAtEnd(t, must(voxel.GridFromMesh(t.Context(), device, mesh, voxel.GridOptions{Size: size, Origin: origin}))).Read(t.Context()))
}

// touchesUnitCell tries the 13 separating axes. It is exact for coordinates of few bits.
func touchesUnitCell(v [3]geom.Vec3, center geom.Vec3) bool {
	units := []geom.Vec3{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	axes := append(slices.Clone(units), v[1].Sub(v[0]).Cross(v[2].Sub(v[0])))
	for i := range 9 {
		axes = append(axes, units[i/3].Cross(v[(i+1)%3].Sub(v[i%3])))
	}
	return !slices.ContainsFunc(axes, func(axis geom.Vec3) bool {
		a, b, c := axis.Dot(v[0].Sub(center)), axis.Dot(v[1].Sub(center)), axis.Dot(v[2].Sub(center))
		radius := (math.Abs(axis[0]) + math.Abs(axis[1]) + math.Abs(axis[2])) / 2
		return min(a, b, c) > radius || max(a, b, c) < -radius
	})
}

// surfaceOracle tries every cell of size 1 in each triangle's bounds.
func surfaceOracle(mesh *geom.Mesh) *geom.Voxels {
	counts := map[[3]int32]uint32{}
	var cells [][3]int32
	for corners := range slices.Chunk(mesh.Triangles, 3) {
		var v [3]geom.Vec3
		for i, vertex := range corners {
			v[i] = mesh.Vertices.Point(int(vertex))
		}
		span := func(axis int) (indices []float64) {
			for i := math.Floor(min(v[0][axis], v[1][axis], v[2][axis])); i <= max(v[0][axis], v[1][axis], v[2][axis]); i++ {
				indices = append(indices, i)
			}
			return indices
		}
		for _, x := range span(0) {
			for _, y := range span(1) {
				for _, z := range span(2) {
					if zyx := [3]int32{int32(z), int32(y), int32(x)}; touchesUnitCell(v, geom.Vec3{x + 0.5, y + 0.5, z + 0.5}) {
						if counts[zyx]++; counts[zyx] == 1 {
							cells = append(cells, zyx)
						}
					}
				}
			}
		}
	}
	slices.SortFunc(cells, func(a, b [3]int32) int { return slices.Compare(a[:], b[:]) })
	want := &geom.Voxels{Size: 1}
	for _, zyx := range cells {
		want.Index, want.Counts = append(want.Index, zyx[2], zyx[1], zyx[0]), append(want.Counts, counts[zyx])
	}
	return want
}

func TestMeshSurfaceAgreesWithTheOracle(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 1))
	var corners []float64
	for triangle := range 600 { // Quarters of a cell make many ties, and points and segments among the triangles.
		reach, place := []int{1, 2, 6, 20, 70}[triangle%5], float64(random.IntN(40)-20)
		for range 9 {
			corners = append(corners, place+float64(random.IntN(reach))/4)
		}
	}
	farApart := append(slices.Clone(corners[:90]), -9e5, 7e5, -1e4, -9e5+3, 7e5, -1e4+2, -9e5, 7e5+2.5, -1e4)
	long := soupOf(-1e4, 0.25, 0.5, 1e4, 1.5, 0.25, 1e4, 1.75, 0.75)
	for i, mesh := range []*geom.Mesh{soupOf(), soupOf(corners...), soupOf(farApart...), long} {
		want := surfaceOracle(mesh)
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			devicetest.Each(t, func(t *testing.T, device *engine.Device) {
				sameVoxels(t, surfaceOf(t, device, mesh, 1, &geom.Vec3{}), want)
			})
		})
	}
}

func TestMeshSurfaceGivesOpen3DsAnswers(t *testing.T) {
	eachRecorded(t, "voxel_grid_from_mesh", func(t *testing.T, device *engine.Device, c recorded) {
		mesh := &geom.Mesh{Vertices: geom.Cloud{Points: c.array("in_vertices")}, Triangles: c.array("in_triangles").Data.([]uint32)}
		got := surfaceOf(t, device, mesh, c.Params.Size, c.Params.MinBound)
		same(t, "origin", got.Origin[:], c.floats("out_origin"))
		same(t, "index", got.Index, c.array("out_grid_index").Data.([]int32))
	})
}

func TestASquareFillsItsSurfaceAndNotOnlyItsEdges(t *testing.T) {
	square := &geom.Mesh{Vertices: *geom.NewCloud([]float32{0.5, 0.5, 0.5, 9.5, 0.5, 0.5, 9.5, 9.5, 0.5, 0.5, 9.5, 0.5}), Triangles: []uint32{0, 1, 2, 0, 2, 3}}
	var want []int32
	for i := range int32(100) {
		want = append(want, i%10, i/10, 0)
	}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		same(t, "index", surfaceOf(t, device, square, 1, &geom.Vec3{}).Index, want)
	})
}

func TestASliverCostsItsLengthAndNotItsBounds(t *testing.T) {
	const length = 5000
	sliver := soupOf(0.5, 0.25, 0.75, length+0.5, length+0.25, length+0.75, length+0.5, length+0.25, length+0.75)
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		if got := surfaceOf(t, device, sliver, 1, &geom.Vec3{}).Len(); got != 3*length+1 {
			t.Errorf("got %d voxels, want one more for each face that it crosses", got)
		}
	})
}

func octahedron(center geom.Vec3, radius float64) *geom.Mesh {
	var corners []float64
	for octant := range 8 {
		for axis := range 3 {
			corner := center
			corner[axis] += radius * float64(octant>>axis&1*2-1)
			corners = append(corners, corner[:]...)
		}
	}
	return soupOf(corners...)
}

func TestASolidHoldsExactlyTheCentresInside(t *testing.T) {
	origin, offset := geom.Vec3{500000, 4000000, 0}, geom.Vec3{0.1, 0.2, 0.35}
	var want []int32
	for i := range int32(20 * 20 * 20) {
		x, y, z := i%20-10, i/20%20-10, i/400-10
		if math.Abs(float64(x)+0.5-offset[0])+math.Abs(float64(y)+0.5-offset[1])+math.Abs(float64(z)+0.5-offset[2]) < 7.3 {
			want = append(want, x, y, z)
		}
	}
	cube := &geom.Mesh{
		Vertices:  *geom.NewCloud([]float32{0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0, 0, 1, 1, 0, 1, 0, 1, 1, 1, 1, 1}),
		Triangles: []uint32{0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5},
	}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		solid := func(mesh *geom.Mesh, options voxel.GridOptions) *geom.Voxels {
			return must(closeAtEnd(t, must(raycast.SolidGrid(t.Context(), device, mesh, options))).Read(t.Context()))
		}
		same(t, "index", solid(octahedron(origin.Add(offset), 7.3), voxel.GridOptions{Size: 1, Origin: &origin}).Index, want)
		same(t, "index without triangles", solid(soupOf(), voxel.GridOptions{Size: 1}).Index, nil)
		dense := closeAtEnd(t, must(voxel.DenseGrid(t.Context(), device, geom.Box{Max: geom.Vec3{1, 1, 1}}, 0.1)))
		same(t, "index with centres on faces", solid(cube, voxel.GridOptions{Size: 0.1}).Index, must(dense.Read(t.Context())).Index)
	})
}

func TestDenseGrid(t *testing.T) {
	want := &geom.Voxels{Origin: geom.Vec3{-1, 2, 3}, Size: 0.5}
	for i := range int32(41 * 21 * 20) {
		want.Index, want.Counts = append(want.Index, i%41, i/41%21, i/41/21), append(want.Counts, 1)
	}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		grid := closeAtEnd(t, must(voxel.DenseGrid(t.Context(), device, geom.Box{Min: want.Origin, Max: geom.Vec3{19.4, 12.7, 13}}, 0.5)))
		sameVoxels(t, must(grid.Read(t.Context())), want)
		same(t, "bounds", []geom.Box{grid.Bounds()}, []geom.Box{{Min: want.Origin, Max: geom.Vec3{19.5, 12.5, 13}}})
		flat := closeAtEnd(t, must(voxel.DenseGrid(t.Context(), device, geom.Box{Max: geom.Vec3{0, 1, 1}}, 0.5)))
		same(t, "index of a flat box", must(flat.Read(t.Context())).Index, nil)
	})
}

func TestGridFromVoxelsSortsAndKeepsTheLastOfACell(t *testing.T) {
	given := &geom.Voxels{Size: 2, Index: []int32{5, 0, 1, -7, 3, -2, 5, 0, 1}, Colors: []float32{1, 0, 0, 0, 1, 0, 0, 0, 1}}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		grid := closeAtEnd(t, must(voxel.GridFromVoxels(t.Context(), device, given)))
		sameVoxels(t, must(grid.Read(t.Context())), &geom.Voxels{Size: 2, Index: given.Index[3:], Colors: given.Colors[3:], Counts: []uint32{1, 1}})
		same(t, "bounds", []geom.Box{grid.Bounds()}, []geom.Box{{Min: geom.Vec3{-14, 0, -4}, Max: geom.Vec3{12, 8, 4}}})
		for _, bad := range []*geom.Voxels{nil, {}, {Size: 1, Index: []int32{1}}, {Size: 1, Index: []int32{math.MaxInt32, 0, 0}}} {
			if _, err := voxel.GridFromVoxels(t.Context(), device, bad); err == nil {
				t.Errorf("%+v was accepted", bad)
			}
		}
	})
}

func TestOpen3DsSavedGridsAreRead(t *testing.T) {
	eachRecorded(t, "voxel_grid_ply", func(t *testing.T, device *engine.Device, c recorded) {
		for name, tolerance := range map[string]float64{"binary.ply": 0, "ascii.ply": 1e-5} {
			file := closeAtEnd(t, must(format.Open(t.Context(), filepath.Join(c.dir, name), format.Options{})))
			got := must(closeAtEnd(t, must(voxel.GridFromVoxels(t.Context(), device, must(file.Voxels(t.Context()))))).Read(t.Context()))
			same(t, "index", got.Index, c.array("out_grid_index").Data.([]int32))
			nearColors(t, got.Colors, convert[float32](c.floats("out_colors")))
			if got.Size != c.Params.Size || got.Origin.Sub(geom.Vec3(c.floats("out_origin"))).Length() > tolerance {
				t.Errorf("%s: got size %g and origin %v", name, got.Size, got.Origin)
			}
		}
	})
}

func TestAGridTooLargeIsRefusedWithASizeThatWorks(t *testing.T) {
	device := closeAtEnd(t, must(engine.Open(t.Context(), engine.Options{Device: "cpu"})))
	point := soupOf(1e6, 0, 0, 1e6, 0, 0, 1e6, 0, 0)
	_, err := voxel.GridFromMesh(t.Context(), device, point, voxel.GridOptions{Size: 1e-9, Origin: &geom.Vec3{}})
	if size := suggestedSize(t, err); size > 1.2e6/(1<<30) || surfaceOf(t, device, point, size, &geom.Vec3{}).Len() != 1 {
		t.Errorf("%g is not the smallest size that works", size)
	}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		mesh, options := octahedron(geom.Vec3{}, 1), voxel.GridOptions{Size: 1e-5}
		_, surface := voxel.GridFromMesh(t.Context(), device, mesh, options)
		_, solid := raycast.SolidGrid(t.Context(), device, mesh, options)
		_, dense := voxel.DenseGrid(t.Context(), device, mesh.Bounds(), options.Size)
		for _, err := range []error{surface, solid, dense} {
			if size := suggestedSize(t, err); size < 1e-4 || size > 1e-2 {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestTheSuggestedSizeFitsTheBudget(t *testing.T) {
	devicetest.EachGPU(t, func(t *testing.T, best *engine.Device) {
		device := closeAtEnd(t, must(engine.Open(t.Context(), engine.Options{Device: best.Info().ID, Memory: 16 << 20})))
		mesh := octahedron(geom.Vec3{}, 1)
		_, err := voxel.GridFromMesh(t.Context(), device, mesh, voxel.GridOptions{Size: 1e-4})
		if got := surfaceOf(t, device, mesh, suggestedSize(t, err), nil).Len(); got < 200_000 {
			t.Errorf("the suggested size gives only %d voxels", got)
		}
	})
}

func ExampleGridFromMesh() {
	ctx := context.Background()
	device, err := engine.Open(ctx, engine.Options{Device: "cpu"})
	if err != nil {
		panic(err)
	}
	defer func() { _ = device.Close() }()
	square := &geom.Mesh{Vertices: *geom.NewCloud([]float32{0, 0, 0, 9, 0, 0, 9, 9, 0, 0, 9, 0}), Triangles: []uint32{0, 1, 2, 0, 2, 3}}
	grid, err := voxel.GridFromMesh(ctx, device, square, voxel.GridOptions{Size: 1})
	if err != nil {
		panic(err)
	}
	fmt.Println(grid.Len(), "voxels from", grid.Origin())
	// Output: 100 voxels from [-0.5 -0.5 -0.5]
}
