package cli

import (
	"image"
	"math"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
)

// writeSteps writes three red points that rise along x and y, whose intensity falls.
func writeSteps(t *testing.T) {
	cloud := geom.NewCloud([]float32{0, 0, 0, 1, 1, 0, 2, 2, 0})
	cloud.Colors = slices.Repeat([]float32{1, 0, 0}, 3)
	cloud.Attributes = []geom.NamedArray{named("intensity", []float32{90.5, 50.5, 10.5}, 3)}
	check(format.Write(t.Context(), "steps.ply", cloud))
}

// stepsView shows each step in ten by ten pixels, from the lower left to the upper right.
const stepsView = "steps.ply --size 1 --projection orthographic --eye 1,1,5 --target 1,1,0 --up 0,1,0 --pixel-size 0.1 --image 30x30 "

func TestRenderColoursByWhatItIsTold(t *testing.T) {
	inFolder(t)
	writeSteps(t)
	ends := func(flags string) (first, last geom.Vec3) {
		picture := rendered(t, stepsView+flags)
		return colorAt(picture, 5, 25), colorAt(picture, 25, 5)
	}
	if first, last := ends(""); first != last || first[0] < 200 || first[1] > 0 {
		t.Errorf("in their own colours the steps run from %v to %v", first, last)
	}
	if first, last := ends("--color intensity"); first[1] < last[1]+80 {
		t.Errorf("by intensity they run from %v to %v", first, last)
	}
	if first, last := ends("--color height"); first != last {
		t.Errorf("with z up they are level, but run from %v to %v", first, last)
	}
	if first, last := ends("--color height --scene-up 0,1,0"); first[2] < first[0]+50 || last[0] < last[2]+50 {
		t.Errorf("with y up they run from %v to %v; want blue to orange", first, last)
	}
	voxcast(t, "render -o out.png --color intensty "+stepsView).failed(t, 2, "--color intensty", "intensity")
}

func TestRenderShowsAndFramesWhatIsInTheClipBox(t *testing.T) {
	inFolder(t)
	writeSteps(t)
	const clip = "--clip 0.5,0.5,-1,1.5,1.5,0.25"
	picture := rendered(t, stepsView+"--mode depth16 "+clip)
	depth := func(x, y int) uint32 {
		level, _, _, _ := picture.At(x, y).RGBA()
		return level
	}
	if depth(5, 25) != 0 || depth(15, 15) != 4750 || depth(25, 5) != 0 {
		t.Errorf("the steps' depths are %d, %d and %d; want only the middle one's cut, at 4750", depth(5, 25), depth(15, 15), depth(25, 5))
	}
	const automatic = "render steps.ply --size 1 -o out.png --projection orthographic --pixel-size 0.1 "
	voxcast(t, automatic+"--json "+clip).printed(t, map[string]any{"width": 10.0, "height": 10.0})
	voxcast(t, automatic+"--clip 7,7,7,8,8,8").noted(t, "blank", "--clip")
	voxcast(t, automatic+"--clip 0,0,0,1,1").failed(t, 2, "--clip", "six")
	voxcast(t, automatic+"--clip 0,0,2,1,1,1").failed(t, 2, "--clip", "lowest corner")
}

func TestTheDemoCanBeNamedAsAFile(t *testing.T) {
	inFolder(t)
	voxcast(t, "cast --json --size 0.25 --lidar vlp16 --eye 0,0,2 -o sweep.npz "+input.Demo).succeeded(t)
	// The lowest beam, 15 degrees down, meets the high street, which runs along x at a height of about 0.
	if ranges := readArchive(t, "sweep.npz")["range"].Data.([]float32); math.Abs(float64(ranges[0])-7.3) > 0.7 {
		t.Errorf("the first range is %g", ranges[0])
	}
}

func TestALidarTurnsAboutAnyUp(t *testing.T) {
	inFolder(t)
	result := voxcast(t, "cast --json scan.ply --size 1 --lidar vlp16 --eye 1,0,9 --heading 90 --up 0,1,0").succeeded(t)
	for i, want := range []geom.Vec3{{0, 0, -1}, {-1, 0, 0}, {0, 1, 0}} {
		for axis, got := range result["rotation"].([]any)[i].([]any) {
			if math.Abs(got.(float64)-want[axis]) > 1e-9 {
				t.Fatalf("forward, left and up are %v", result["rotation"])
			}
		}
	}
}

func TestDegenerateCloudsRenderInEveryMode(t *testing.T) {
	inFolder(t)
	for name, xyz := range map[string][]float64{
		"one point":  {700000, 5000000, 12},
		"one place":  slices.Repeat([]float64{1, 2, 3}, 50),
		"two points": {0, 0, 0, 1e-3, 0, 0},
		"no points":  {math.NaN(), 0, 0, 0, math.Inf(1), 0},
	} {
		check(format.Write(t.Context(), "few.npy", geom.NewArray(xyz, len(xyz)/3, 3)))
		for _, mode := range []string{"shaded", "depth", "normal", "id"} {
			picture := rendered(t, "few.npy --image 160x120 --background 000000 --mode "+mode)
			if share, _ := difference(picture, image.Black, picture.Bounds()); (share > 0) == (name == "no points") {
				t.Errorf("%s, %s: %g of the picture is covered", name, mode, share)
			}
		}
	}
}
