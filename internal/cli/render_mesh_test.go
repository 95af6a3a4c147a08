package cli

import (
	"bytes"
	"fmt"
	"image"
	"image/gif"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

// inStudio adds a wall in the plane y = 2, left of x = 0, and a flight along it in three frames.
func inStudio(t *testing.T) {
	inFolder(t)
	writeText("wall.obj", "v -9 2 -9\nv 0 2 -9\nv 0 2 9\nv -9 2 9\nf 1 2 3 4\n")
	writeText("tour.json", `{"version": 1, "fps": 2, "viewpoints": [
		{"eye": [-1, -2, 0], "target": [-1, 2, 0]}, {"time": 1, "eye": [1, -2, 0], "target": [1, 2, 0]}]}`)
}

func readPNG(path string) image.Image {
	return must(png.Decode(bytes.NewReader(must(os.ReadFile(path)))))
}

func requireNoFile(t *testing.T, pattern string) {
	t.Helper()
	if found := must(filepath.Glob(pattern)); found != nil {
		t.Errorf("%v should not exist", found)
	}
}

func TestDepth16HoldsScaledDepthsAndIsNeverClipped(t *testing.T) {
	inStudio(t)
	const view = "wall.obj --mode depth16 --image 20x10 --target 0,2,0 "
	eachDevice(t, func(t *testing.T, device string) {
		for flags, want := range map[string]uint16{
			"--eye 0,-1.2345,0 --depth-scale 10000":                        32345,
			"--eye 0,-1.25,0 --projection orthographic --pixel-size 0.125": 3250,
			"--eye 0,-63.535,0 --fov 5":                                    65535,
		} {
			depths := rendered(t, view+flags+device).(*image.Gray16)
			if wall, miss := depths.Gray16At(2, 1).Y, depths.Gray16At(15, 5).Y; wall != want || miss != 0 {
				t.Errorf("%s: the wall is at %d and a miss at %d; want %d and 0", flags, wall, miss, want)
			}
		}
	})
	voxcast(t, "render -o far.png --eye 0,-63.536,0 --fov 5 "+view).failed(t, exitFailed, "far.png", "65.535", "--depth-scale 100")
	requireNoFile(t, "far.png")
	voxcast(t, "render -o near.png --eye 0,1.9999,0 "+view).noted(t, "stored as 1", "--depth-scale")
}

func TestMeshesAndCloudsShareAPictureInEveryProjection(t *testing.T) {
	inStudio(t)
	const scene = "wall.obj scan.ply --size 1 --image 64x32 --background #00ff00 --eye 1.5,-3,0.5 --target 1.5,0,0.5 --projection "
	for projection, columns := range map[string][3]int{
		"pinhole": {2, 50, 63}, "orthographic --pixel-size 0.1": {2, 42, 63}, "panorama": {22, 35, 50},
	} {
		shown := rendered(t, scene+projection)
		wall, voxel, miss := colorAt(shown, columns[0], 16), colorAt(shown, columns[1], 16), colorAt(shown, columns[2], 2)
		if wall[0] < 100 || wall[2] < 100 || voxel[2] < voxel[0]+50 || miss != (geom.Vec3{0, 255, 0}) {
			t.Errorf("%s: the wall is %v, the blue voxel %v and a miss %v", projection, wall, voxel, miss)
		}
	}
}

func TestGLTFStandsUprightAndUpAloneTurnsTheFraming(t *testing.T) {
	inFolder(t)
	truck := sharedtest.Path(t, "data/gltf/CesiumMilkTruck.glb")
	voxcast(t, "convert --json -o truck.ply", truck).succeeded(t)
	const flags = "--image 80x60 --mode normal"
	upright := rendered(t, flags, truck)
	if share, _ := difference(upright, rendered(t, flags+" truck.ply --up 0,1,0"), upright.Bounds()); share > 0 {
		t.Errorf("--up 0,1,0 leaves %g of the pixels unlike glTF's", share)
	}
	if share, _ := difference(upright, rendered(t, flags+" truck.ply"), upright.Bounds()); share < 0.2 {
		t.Errorf("with z up only %g of the pixels change", share)
	}
}

func TestAFlyThroughGivesFramesOrAGIFOfTheSamePictures(t *testing.T) {
	inStudio(t)
	const tour = "render wall.obj --path tour.json --image 40x20 --fov 90 --json -o "
	voxcast(t, tour+"tour.png").printed(t, map[string]any{"frames": 3.0})
	requireNoFile(t, "tour-0003.png")
	voxcast(t, tour+"tour.gif").succeeded(t)
	film := must(gif.DecodeAll(bytes.NewReader(must(os.ReadFile("tour.gif")))))
	if fmt.Sprint(film.Delay) != "[50 50 50]" {
		t.Fatalf("the delays are %v", film.Delay)
	}
	for frame, edge := range []int{25, 20, 15} {
		still := readPNG(fmt.Sprintf("tour-%04d.png", frame))
		if background := picture.DefaultBackground.Scale(255); colorAt(still, edge-1, 10)[0] < 150 || colorAt(still, edge, 10).Sub(background).Length() > 0.1 {
			t.Errorf("in frame %d the wall does not end at column %d", frame, edge)
		}
		if share, _ := difference(still, film.Image[frame], still.Bounds()); share > 0.01 { // Dithering moves a few.
			t.Errorf("in frame %d, %g of the GIF's pixels are off", frame, share)
		}
	}
	writeText("tour-0003.png", "old")
	voxcast(t, tour+"tour.png").noted(t, "tour-0003.png", "longer fly-through")
}

func TestRenderRefusesWhatItCannotMake(t *testing.T) {
	inStudio(t)
	writeText("fast.json", `{"version": 1, "fps": 60, "viewpoints": [{"eye": [0, 0, 0], "target": [0, 1, 0]}]}`)
	writeText("long.json", `{"version": 1, "viewpoints": [{"eye": [0, 0, 0], "target": [0, 1, 0]}, {"time": 60, "eye": [1, 0, 0], "target": [0, 1, 0]}]}`)
	writeText("through.json", `{"version": 1, "viewpoints": [{"eye": [0, -1, 0], "target": [0, 0, 0]}, {"eye": [0, 1, 0], "target": [0, 0, 0]}]}`)
	for _, test := range []struct {
		flags  string
		status int
		want   string
	}{
		{"-o out.gif", exitUsage, "add --path"},
		{"-o out.png --up 0,0,0", exitUsage, "--up"},
		{"-o out.png --sun 0,0,0", exitUsage, "--sun"},
		{"-o out.png --background white", exitUsage, "hexadecimal"},
		{"-o out.png --depth-scale 10", exitUsage, "--mode depth16"},
		{"-o out.png --mode id --light-samples 4", exitUsage, "shaded"},
		{"-o out.png --image 16384x16384", exitUsage, "40,000,000"},
		{"-o out.png --path tour.json --eye 1,1,1", exitUsage, "--path places"},
		{"-o out.gif --path tour.json --mode depth16", exitUsage, "16 bits"},
		{"-o out.gif --path long.json", exitUsage, "GIF's limit"},
		{"-o out.mp4 --path tour.json", exitFailed, ".gif"},
		{"-o out.gif --path fast.json", exitFailed, "fps is 60"},
		{"-o out.gif --path absent.json", exitFailed, "absent.json"},
		{"-o out.png --path through.json", exitFailed, "through.json: frame 20"},
	} {
		voxcast(t, "render wall.obj "+test.flags).failed(t, test.status, test.want)
	}
	requireNoFile(t, "out*")
}
