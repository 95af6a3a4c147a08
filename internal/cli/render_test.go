package cli

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func rendered(t *testing.T, flags string, files ...string) image.Image {
	t.Helper()
	result := voxcast(t, "render --json -o out.png "+flags, files...).succeeded(t)
	if onGPU := strings.HasPrefix(result["device"].(string), "gpu:"); onGPU != strings.Contains(flags, "--device gpu") {
		t.Fatalf("%s ran on %s", flags, result["device"])
	}
	return must(png.Decode(bytes.NewReader(must(os.ReadFile("out.png")))))
}

func colorAt(picture image.Image, x, y int) geom.Vec3 {
	r, g, b, _ := picture.At(x, y).RGBA()
	return geom.Vec3{float64(r >> 8), float64(g >> 8), float64(b >> 8)}
}

// difference returns the share of pixels at which a differs visibly from b, and a's mean colour there.
func difference(a, b image.Image, area image.Rectangle) (share float64, mean geom.Vec3) {
	var count float64
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if colorAt(a, x, y).Sub(colorAt(b, x, y)).Length() > 8 {
				count, mean = count+1, mean.Add(colorAt(a, x, y))
			}
		}
	}
	return count / float64(area.Dx()*area.Dy()), mean.Scale(1 / count)
}

func TestRealScansBecomeUprightPicturesOnEveryDevice(t *testing.T) {
	inFolder(t)
	check(format.Write(t.Context(), "none.npy", geom.NewArray([]float32{}, 0, 3)))
	const size = "--image 320x180"
	background := rendered(t, size, "none.npy")
	whole, top, bottom := background.Bounds(), image.Rect(0, 0, 320, 45), image.Rect(0, 135, 320, 180)
	for file, looksRight := range map[string]func(top, bottom geom.Vec3) bool{
		// A yellow table stands before a darker, grey wall.
		"table_scene_mug_stereo_textured.pcd": func(wall, table geom.Vec3) bool {
			return min(table[0], table[1]) > table[2]+30 && table[1] > wall[1]+30 && wall[1] < wall[2]+20
		},
		// A scan without colour is tinted by height: a warm ceiling over a blue floor.
		"room_scan1.pcd": func(ceiling, floor geom.Vec3) bool { return ceiling[0] > ceiling[2]+30 && floor[2] > floor[0]+30 },
	} {
		path := sharedtest.Path(t, "data/pcd/"+file)
		onCPU := rendered(t, size, path)
		eachDevice(t, func(t *testing.T, device string) {
			picture := rendered(t, size+device, path)
			covered, _ := difference(picture, background, whole)
			_, above := difference(picture, background, top)
			_, below := difference(picture, background, bottom)
			if covered < 0.3 || covered > 0.98 || !looksRight(above, below) {
				t.Errorf("%s covers %.2f of the picture, with colours %.0f above and %.0f below", file, covered, above, below)
			}
			if share, _ := difference(picture, onCPU, whole); share > 0.01 {
				t.Errorf("%s: %.3f of the pixels differ from cpu's", file, share)
			}
		})
	}
}

func TestRenderFollowsTheCameraAndTheMode(t *testing.T) {
	inFolder(t)
	// From here the scan's yellow voxel is on the left and its blue one on the right.
	const view = "scan.ply --size 1 --eye 1.5,-3,0.5 --target 1.5,0,0.5 --image 40x20"
	isBlue := func(color geom.Vec3) bool { return color[2] > max(color[0], color[1])+50 }
	shaded := rendered(t, view)
	if shaded.Bounds() != image.Rect(0, 0, 40, 20) || isBlue(colorAt(shaded, 8, 10)) || !isBlue(colorAt(shaded, 31, 10)) {
		t.Errorf("a picture of %v has %v on the left and %v on the right", shaded.Bounds(), colorAt(shaded, 8, 10), colorAt(shaded, 31, 10))
	}
	if upsideDown := rendered(t, view+" --up 0,0,-1"); !isBlue(colorAt(upsideDown, 8, 10)) {
		t.Errorf("upside down, the left is %v", colorAt(upsideDown, 8, 10))
	}
	seen := map[geom.Vec3]bool{colorAt(shaded, 31, 10): true}
	for _, mode := range []string{"depth", "normal", "id"} {
		seen[colorAt(rendered(t, view+" --mode "+mode), 31, 10)] = true
	}
	if len(seen) != 4 {
		t.Errorf("four modes gave the colours %v", seen)
	}
}

func TestRenderSaysWhyAPictureShowsLittle(t *testing.T) {
	inFolder(t)
	var site []float64
	for i := range 400 {
		site = append(site, 600000+float64(i%20), 4800000+float64(i/20), 100)
	}
	check(format.Write(t.Context(), "site.npy", geom.NewArray(site, 400, 3)))
	check(format.Write(t.Context(), "stray.npy", geom.NewArray(append(site, 0, 0, 0), 401, 3)))
	const render = "render -o out.png --image 40x20 "
	if got := voxcast(t, render+"site.npy"); got.status != 0 || got.stderr != "" {
		t.Errorf("got %+v, want success and no warning", got)
	}
	clean := must(os.ReadFile("out.png"))
	voxcast(t, render+"stray.npy").noted(t, "left out 1 of 401 points")
	if !bytes.Equal(must(os.ReadFile("out.png")), clean) {
		t.Error("a stray point has changed the picture")
	}
	voxcast(t, render+"stray.npy --size 5").noted(t, "left out 1 of 401 points", "--size of 5.3")
	voxcast(t, render+"stray.npy --size 5.3 --json").printed(t, map[string]any{"dropped_points": 0})
	check(format.Write(t.Context(), "zero.npy", geom.NewArray([]float64{0, 0, 0}, 1, 3)))
	voxcast(t, render+"site.npy zero.npy").noted(t, "far from the rest", "5.3")
	voxcast(t, render+"site.npy --eye 0,0,0 --target=-1,0,0").noted(t, "blank")
}
