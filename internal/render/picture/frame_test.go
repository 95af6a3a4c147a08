package picture

import (
	"math"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

// solid returns a cloud whose voxels, at stage's size, fill a box with corners on that lattice.
func solid(low, high geom.Vec3) *geom.Mesh {
	var xyz []float64
	for x := low[0] + 0.125; x < high[0]; x += 0.25 {
		for y := low[1] + 0.125; y < high[1]; y += 0.25 {
			for z := low[2] + 0.125; z < high[2]; z += 0.25 {
				xyz = append(xyz, x, y, z)
			}
		}
	}
	return &geom.Mesh{Vertices: *geom.NewCloud(xyz)}
}

// yard is a floor of voxels in many colours, with a tower of voxels and a block of triangles.
func yard() []*geom.Mesh {
	floor := solid(geom.Vec3{-5, -5, -0.25}, geom.Vec3{5, 5, 0})
	for i := range 3 * floor.Vertices.Len() {
		floor.Vertices.Colors = append(floor.Vertices.Colors, 0.4+0.6*float32(i%7)/6)
	}
	return []*geom.Mesh{floor, solid(geom.Vec3{-3, 0, 0}, geom.Vec3{-1, 2, 4}), boxMesh(geom.Vec3{1, -2, 0.01}, geom.Vec3{3, 1, 2})}
}

func orbit(degrees float64, width, height int) View {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return PinholeView(must(geom.LookAt(geom.Vec3{11 * sin, -11 * cos, 7}, geom.Vec3{}, geom.Vec3{0, 0, 1}, 60, width, height)))
}

func frameOf(t testing.TB, studio *Studio, view View, quality Quality) *Frame {
	t.Helper()
	frame := new(Frame)
	if err := studio.Frame(t.Context(), view, quality, frame); err != nil {
		t.Fatal(err)
	}
	return frame
}

// differing returns the share of pixels whose colours differ by more than some levels, or their depths by 1e-4.
func differing(a, b *Frame, levels int) float64 {
	count := 0.0
	for i, depth := range a.Depth {
		same := depth == b.Depth[i] || math.Abs(float64(depth/b.Depth[i])-1) < 1e-4
		for c := 4 * i; c < 4*i+4; c++ {
			same = same && max(a.Color[c], b.Color[c])-min(a.Color[c], b.Color[c]) <= uint8(levels)
		}
		if !same {
			count++
		}
	}
	return count / float64(len(a.Depth))
}

func TestAGPUPaintsAsTheCPUDoes(t *testing.T) {
	perspective := orbit(25, 96, 70)
	views := map[string]View{
		"pinhole":      perspective,
		"orthographic": OrthographicView(geom.Orthographic{Width: 96, Height: 70, PixelSize: 0.13, Rotation: perspective.rotation, Eye: perspective.eye}),
	}
	onHost, survey := stage(t, onCPU(t), yard()...)
	devicetest.EachGPU(t, func(t *testing.T, dev *engine.Device) {
		onGPU, _ := stage(t, dev, yard()...)
		for name, view := range views {
			for _, mode := range modes {
				style := Style{Mode: mode, Background: DefaultBackground}
				if name == "orthographic" {
					style.Clip = &geom.Box{Min: geom.Vec3{-2.1, -9, -1}, Max: geom.Vec3{9, 4, 3.1}}
				}
				want, got := must(NewStudio(t.Context(), onHost, survey, style, []View{view})), must(NewStudio(t.Context(), onGPU, survey, style, []View{view}))
				for _, quality := range []Quality{Draft, Fine, Final} {
					if share := differing(frameOf(t, want, view, quality), frameOf(t, got, view, quality), 2); share > 0.01 {
						t.Errorf("%s, %s, %s: %g of the pixels differ", name, mode, quality, share)
					}
				}
			}
		}
	})
}

func TestBandsLeaveNoSeamsAndFramesAreReused(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		scene, survey := stage(t, dev, yard()...)
		view := orbit(25, 64, 48)
		whole := must(NewStudio(t.Context(), scene, survey, Style{Mode: Shaded}, []View{view}))
		banded := *whole
		banded.batchSize = func() int { return 1400 }
		got := frameOf(t, whole, orbit(90, 70, 50), Draft)
		first := &got.Color[0]
		for _, quality := range []Quality{Draft, Fine, Final} {
			if err := banded.Frame(t.Context(), view, quality, got); err != nil {
				t.Fatal(err)
			}
			want := frameOf(t, whole, view, quality)
			if !slices.Equal(got.Color, want.Color) || !slices.Equal(got.Depth, want.Depth) || &got.Color[0] != first {
				t.Errorf("%s: %g of the pixels differ, or the frame is new", quality, differing(want, got, 0))
			}
			hits := len(slices.DeleteFunc(want.Depth, func(t float32) bool { return !IsHit(t) }))
			if rays := map[Quality]int{Draft: 64 * 48, Fine: 64*48 + 10*hits, Final: 5*64*48 + 10*hits}[quality]; got.Rays != int64(rays) {
				t.Errorf("%s: %d rays; want %d", quality, got.Rays, rays)
			}
		}
	})
}

// brightness returns the mean level of green over the hits.
func brightness(frame *Frame) float64 {
	var sum, hits float64
	for i, t := range frame.Depth {
		if IsHit(t) {
			sum, hits = sum+float64(frame.Color[4*i+1]), hits+1
		}
	}
	return sum / hits
}

func TestExposureIsSteadyAsACameraMovesAndRests(t *testing.T) {
	scene, survey := stage(t, onCPU(t), yard()...)
	// Under a low sun much is in shadow, so the exposure is not at its limit.
	style, last := Style{Mode: Shaded, Sun: geom.Vec3{-1, 0.4, 0.4}}, 0.0
	for step := range 40 {
		view := orbit(float64(step)/2, 200+step, 120)
		studio := must(NewStudio(t.Context(), scene, survey, style, []View{view}))
		exposure := studio.lighting.exposure
		// One level of a bright pixel is 1% of its light.
		if exposure < 1.05 || exposure > 2.5 || (step > 0 && math.Abs(exposure/last-1) > 0.012) {
			t.Errorf("at step %d the exposure goes from %g to %g", step, last, exposure)
		}
		if last = exposure; step%20 > 0 {
			continue
		}
		if draft, fine := brightness(frameOf(t, studio, view, Draft)), brightness(frameOf(t, studio, view, Fine)); math.Abs(draft-fine) > 5 {
			t.Errorf("at step %d a draft's brightness is %g, and %g at rest", step, draft, fine)
		}
	}
}

func TestMapsShowNormalsDepthsAndIDs(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		const floor, tower = 100*90 + 10, 100*40 + 30
		scene, survey := stage(t, dev, yard()...)
		view := plan(geom.Vec3{})
		shoot := func(mode Mode) (*Studio, *Frame) {
			studio := must(NewStudio(t.Context(), scene, survey, Style{Mode: mode}, []View{view}))
			return studio, frameOf(t, studio, view, Fine)
		}
		at := func(frame *Frame, pixel int) [4]uint8 { return [4]uint8(frame.Color[4*pixel:]) }
		if _, frame := shoot(Normal); at(frame, tower) != [4]uint8{128, 128, 255, 255} {
			t.Errorf("the tower's top is %v", at(frame, tower))
		}
		studio, frame := shoot(Depth)
		if near, far := studio.DepthRange(); math.Abs(near-5)+math.Abs(far-9) > 1e-5 || at(frame, tower) != [4]uint8{255, 245, 184, 255} || at(frame, floor) != [4]uint8{51, 46, 122, 255} {
			t.Errorf("depths run from %g, in %v, to %g, in %v", near, at(frame, tower), far, at(frame, floor))
		}
		if _, frame := shoot(ID); at(frame, floor) != at(frame, floor+1) || at(frame, floor) == at(frame, floor+3) {
			t.Errorf("along two voxels the ids are %v", frame.Color[4*floor:][:16])
		}
	})
}

func TestEmptyScenesAndBadRequests(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		scene, survey := stage(t, dev)
		view := orbit(0, 5, 3)
		for _, mode := range modes {
			studio := must(NewStudio(t.Context(), scene, survey, Style{Mode: mode, Background: DefaultBackground}, []View{view}))
			for _, quality := range []Quality{Draft, Fine, Final} {
				if frame := frameOf(t, studio, view, quality); !slices.Equal(frame.Color, slices.Repeat([]uint8{20, 24, 33, 255}, 15)) || slices.ContainsFunc(frame.Depth, IsHit) {
					t.Errorf("%s, %s: the frame is %v", mode, quality, frame)
				}
			}
			if studio.Frame(t.Context(), view, "best", new(Frame)) == nil || studio.Frame(t.Context(), PinholeView(geom.Camera{}), Fine, new(Frame)) == nil {
				t.Errorf("%s: a bad quality or camera is accepted", mode)
			}
		}
	})
}

func BenchmarkFrame(b *testing.B) {
	scene, survey := stage(b, onCPU(b), yard()[:2]...)
	view := orbit(25, 640, 360)
	for _, quality := range []Quality{Draft, Fine, Final} {
		b.Run(string(quality), func(b *testing.B) {
			var frame Frame
			for b.Loop() {
				if err := must(NewStudio(b.Context(), scene, survey, Style{Mode: Shaded}, []View{view})).Frame(b.Context(), view, quality, &frame); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
