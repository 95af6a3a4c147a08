package raycast_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

// clustered returns n cells in a few clumps within a cube of the given side around the origin.
func clustered(random *rand.Rand, n, side int) []geom.Vec3 {
	var cells []geom.Vec3
	var clump geom.Vec3
	for i := range n {
		if i%60 == 0 {
			clump = geom.Vec3{float64(random.IntN(side) - side/2), float64(random.IntN(side) - side/2), float64(random.IntN(side) / 3)}
		}
		spread := min(side, 7)
		cells = append(cells, clump.Add(geom.Vec3{float64(random.IntN(spread)), float64(random.IntN(spread)), float64(random.IntN(spread))}))
	}
	return cells
}

// raysNear returns rays that pass close to voxels from up to reach voxels away: oblique ones, ones parallel to an
// axis or plane, ones along faces and through corners, and ones that start inside.
func raysNear(random *rand.Rand, l lattice, n int, reach float64) (rays []float64) {
	for range n {
		target := l.cells[random.IntN(len(l.cells))]
		onLattice, parallel := random.IntN(3) == 0, random.IntN(2) == 0
		var direction geom.Vec3
		for direction == (geom.Vec3{}) {
			for axis := range 3 {
				direction[axis] = random.NormFloat64()
				if onLattice {
					direction[axis] = float64(random.IntN(5) - 2)
				} else if parallel && random.IntN(2) == 0 {
					direction[axis] = math.Copysign(0, direction[axis])
				}
			}
		}
		back := []float64{0, 3, reach}[random.IntN(3)] * random.Float64()
		if onLattice {
			back = math.Floor(back / 2)
		} else {
			target = target.Add(geom.Vec3{random.Float64(), random.Float64(), random.Float64()}.Scale(1.5))
			direction = direction.Unit()
		}
		origin := l.origin.Add(target.Sub(direction.Scale(back)).Scale(l.size))
		direction = direction.Scale([]float64{1, 0.125, 50}[random.IntN(3)])
		rays = append(append(rays, origin[:]...), direction[:]...)
	}
	return rays
}

func TestRaysAgreeWithTheOracle(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 1))
	cases := map[string]struct {
		lattices []lattice
		reach    float64
	}{
		"one voxel":       {[]lattice{{size: 1, cells: []geom.Vec3{{0, 0, 0}}}}, 10},
		"one leaf":        {[]lattice{{size: 0.5, cells: clustered(random, 12, 3)}}, 10},
		"dense":           {[]lattice{{origin: geom.Vec3{0.3, -7, 2}, size: 0.1, cells: clustered(random, 900, 14)}}, 50},
		"sparse":          {[]lattice{{size: 0.25, cells: clustered(random, 600, 900)}}, 1000},
		"widest":          {[]lattice{{size: 2, cells: clustered(random, 600, 1_000_000)}}, 1000},
		"map coordinates": {[]lattice{{origin: geom.Vec3{700000, 5000000, 100}, size: 0.01, cells: clustered(random, 600, 60)}}, 100},
		"three grids": {[]lattice{
			{size: 1, cells: clustered(random, 300, 12)}, {size: 1}, {origin: geom.Vec3{0.2, 0.1, 0}, size: 0.7, cells: clustered(random, 300, 16), grey: true},
		}, 30},
	}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				f := newFixture(t, device, c.lattices...)
				rays := raysNear(rand.New(rand.NewPCG(4, 2)), c.lattices[0], 1500, c.reach)
				margin := 1e-5 + 2e-6*c.reach
				if name == "widest" {
					margin = 0.25 // a ray that misses its target goes on for a million voxels, in float32
				}
				if found := f.judge(t, must(f.Cast(t.Context(), fromRows(rays), raycast.CastOptions{})), rays, 0, inf, margin); found < 300 || found == 1500 {
					t.Errorf("%d of 1500 rays hit, which tests too little", found)
				}

				single := make([]float32, len(rays))
				for i, x := range rays {
					single[i] = float32(x)
					rays[i] = float64(single[i])
				}
				size := c.lattices[0].size
				for _, window := range [][2]float64{{0, inf}, {float64(float32(size / 3)), 4.1 * size}, {-inf, size / 7}} {
					hits := must(f.Cast(t.Context(), fromRows(single), raycast.CastOptions{Window: raycast.Window{TNear: window[0], TFar: &window[1]}}))
					f.judge(t, hits, rays, window[0], window[1], margin)
				}
			})
		}
	})
}

func cameraRays(camera geom.Camera) (rays []float64) {
	focal := camera.Intrinsic[0][0]
	for y := range camera.Height {
		for x := range camera.Width {
			right, down := float64(x)+0.5-float64(camera.Width)/2, float64(y)+0.5-float64(camera.Height)/2
			direction := camera.Rotation[2].Add(camera.Rotation[0].Scale(right / focal)).Add(camera.Rotation[1].Scale(down / focal))
			rays = append(append(rays, camera.Eye[:]...), direction[:]...)
		}
	}
	return rays
}

func checkCameras(t *testing.T, device *engine.Device, voxels, side, width, height int) {
	l := lattice{origin: geom.Vec3{700000, 5000000, 0}, size: 0.05, cells: clustered(rand.New(rand.NewPCG(4, 3)), voxels, side)}
	f := newFixture(t, device, l)
	bounds := f.grids[0].Bounds()
	for _, eye := range []geom.Vec3{bounds.Max.Add(geom.Vec3{0.1, 0.2, 0.3}), bounds.Min.Add(bounds.Size().Scale(0.31))} {
		camera := must(geom.LookAt(eye, bounds.Center(), geom.Vec3{0, 0, 1}, 70, width, height))
		hits := must(f.Cast(t.Context(), raycast.FromCamera(camera), raycast.CastOptions{}))
		if found := f.judge(t, hits, cameraRays(camera), 0, inf, 1e-3); found < 20 || !slices.Equal(hits.Shape, []int{height, width}) {
			t.Errorf("%d hits, of shape %v", found, hits.Shape)
		}
	}
}

func TestCamerasAgreeWithTheOracle(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) { checkCameras(t, device, 700, 20, 67, 35) })
}

func TestACastGoesInBatchesUnderASmallBudget(t *testing.T) {
	devicetest.EachGPU(t, func(t *testing.T, shared *engine.Device) {
		minimal := !slices.Contains(shared.Info().Features, "subgroups")
		device := must(engine.Open(t.Context(), engine.Options{Device: shared.Info().ID, Memory: 1 << 20, Minimal: minimal}))
		defer func() { _ = device.Close() }()
		checkCameras(t, device, 60, 4, 201, 130)
		l := lattice{size: 1, cells: clustered(rand.New(rand.NewPCG(4, 4)), 60, 4)}
		f, rays := newFixture(t, device, l), raysNear(rand.New(rand.NewPCG(4, 5)), l, 20_000, 10)
		f.judge(t, must(f.Cast(t.Context(), fromRows(rays), raycast.CastOptions{})), rays, 0, inf, 1e-4)
	})
}

func TestRaysOverArraysLargerThanABinding(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 6))
	l := lattice{size: 1}
	for range devicetest.SegmentBytes/4 + 3000 {
		l.cells = append(l.cells, geom.Vec3{float64(random.IntN(150)), float64(random.IntN(150)), float64(random.IntN(150))})
	}
	device := devicetest.Segmented(t)
	f, rays := newFixture(t, device, l), raysNear(random, l, 200, 200)
	f.judge(t, must(f.Cast(t.Context(), fromRows(rays), raycast.CastOptions{})), rays, 0, inf, 1e-3)
	checkCameras(t, device, 60, 4, 201, 130)
}

func TestExactCases(t *testing.T) {
	cases := map[string]struct {
		ray []float32
		t   float64
	}{
		"along an axis":           {[]float32{-3, 0.5, 0.5, 1, 0, 0}, 3},
		"long direction":          {[]float32{0.5, 0.5, 9, 0, 0, -4}, 2},
		"along a lower face":      {[]float32{-3, 0, 0, 1, 0, 0}, 3},
		"along an upper face":     {[]float32{-3, 0.5, 1, 1, 0, 0}, inf},
		"from inside":             {[]float32{0.5, 0.5, 0.5, 1, 2, 3}, 0},
		"from a face, inwards":    {[]float32{0.5, 0.5, 1, 0, 0, -1}, 0},
		"from a face, outwards":   {[]float32{0.5, 0.5, 0, 0, 0, -1}, inf},
		"between diagonal voxels": {[]float32{0, 2, 0.5, 1, -1, 0}, 1},
		"from far":                {[]float32{0.5, 0.5, 0x1p26 + 1, 0, 0, -1}, 0x1p26},
		"from very far":           {[]float32{0.5, 0.5, -0x1p32, 0, 0, 1}, 0x1p32},
	}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		f := newFixture(t, device, lattice{size: 1, cells: []geom.Vec3{{0, 0, 0}, {1, 1, 0}}})
		for name, c := range cases {
			for _, far := range []float64{inf, c.t} { // the window includes its end
				if got := must(f.Cast(t.Context(), fromRows(c.ray), raycast.CastOptions{Window: raycast.Window{TFar: &far}})).T[0]; float64(got) != c.t {
					t.Errorf("%s, up to %g: t is %g, want %g", name, far, got, c.t)
				}
			}
		}
	})
}

func TestNoRayLeaksThroughAThinDiagonalWall(t *testing.T) {
	l := lattice{size: 0.1}
	var rays []float64
	for x := range 40 {
		for y := range 40 {
			l.cells = append(l.cells, geom.Vec3{float64(x), float64(y), float64(-x - y)}) // they touch only at edges
			if min(x, y) > 8 && max(x, y) < 32 {
				rays = append(rays, 0.1*float64(x-3), 0.1*float64(y-3), 0.1*float64(-x-y-3), 1, 1, 1)
				rays = append(rays, 0.1*float64(x+3), 0.1*float64(y+6), 0.1*float64(-x-y+4), -1, -2, -1)
			}
		}
	}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		hits := must(newFixture(t, device, l).Cast(t.Context(), fromRows(rays), raycast.CastOptions{Fields: raycast.FieldT}))
		if leaked := slices.Index(hits.T, float32(inf)); leaked >= 0 {
			t.Errorf("ray %v leaked", rays[6*leaked:][:6])
		}
	})
}

func TestEmptyScenesAndInvalidRaysMiss(t *testing.T) {
	rays := []float64{
		0.5, 0.5, 0.5, 0, 0, 0, 0.5, 0.5, 0.5, math.NaN(), 1, 0, math.NaN(), 0.5, 0.5, 1, 0, 0, 0.5, 0.5, 0.5, inf, 0, 0,
		1e300, 0.5, 0.5, -1, 0, 0, 0.5, 0.5, 9, 0, 0, 1,
	}
	camera := must(geom.LookAt(geom.Vec3{5, 0, 0}, geom.Vec3{9, 0, 0}, geom.Vec3{0, 0, 1}, 60, 3, 2))
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		for _, f := range []fixture{newFixture(t, device), newFixture(t, device, lattice{size: 1}), newFixture(t, device, lattice{size: 1, cells: []geom.Vec3{{}}})} {
			for _, source := range []raycast.Rays{fromRows(rays), raycast.FromCamera(camera)} {
				hits := must(f.Cast(t.Context(), source, raycast.CastOptions{}))
				(fixture{}).judge(t, hits, rays, 0, inf, 0)
			}
			if hits := must(f.Cast(t.Context(), fromRows([]float32{}), raycast.CastOptions{})); len(hits.T) != 0 || !slices.Equal(hits.Shape, []int{0}) {
				t.Errorf("no rays gave %+v", hits)
			}
		}
	})
}

func TestOnlyTheChosenFieldsAreFilled(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		f := newFixture(t, device, lattice{size: 1, cells: []geom.Vec3{{2, 0, 0}}}, lattice{size: 1, cells: []geom.Vec3{{2, 0, 0}}})
		rays := raycast.FromArray(geom.NewArray([]float32{0, 0.5, 0.5, 1, 0, 0}, 1, 1, 6))
		got := must(f.Cast(t.Context(), rays, raycast.CastOptions{Fields: raycast.FieldVoxelIndex | raycast.FieldGeometryIDs}))
		if want := (&raycast.Hits{Shape: []int{1, 1}, GeometryIDs: []uint32{0}, VoxelIndex: []int32{2, 0, 0}}); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

func TestAGridThatCannotBeUsedIsAnError(t *testing.T) {
	other := must(engine.Open(t.Context(), engine.Options{Device: "cpu"}))
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		f := newFixture(t, device, lattice{size: 1, cells: []geom.Vec3{{}}})
		wantError(t, errorOf(raycast.NewScene(t.Context(), other, f.grids[0])), "another device")

		wide := must(voxel.NewGrid(t.Context(), device, geom.NewCloud([]float64{0, 0, 0, 3e6, 0, 0}), voxel.GridOptions{Size: 1}))
		wantError(t, errorOf(raycast.NewScene(t.Context(), device, wide)), "at least 3")
		if err := errors.Join(wide.Close(), f.grids[0].Close()); err != nil {
			t.Fatal(err)
		}
		wantError(t, errorOf(f.Cast(t.Context(), fromRows([]float32{0, 0, 0, 1, 0, 0}), raycast.CastOptions{})), "closed")
	})
}
