package pagetest

import (
	"archive/zip"
	"image/png"
	"io/fs"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/internal/cli"
	"github.com/voxcast/voxcast/web"
)

func readShot(t *testing.T, path string) shot {
	t.Helper()
	file, err := os.Open(path)
	check(t, err)
	defer func() { check(t, file.Close()) }()
	picture, err := png.Decode(file)
	check(t, err)
	return shot{picture}
}

func readHitDistances(t *testing.T, path string) []float32 {
	t.Helper()
	archive, err := zip.OpenReader(path)
	check(t, err)
	defer func() { check(t, archive.Close()) }()
	member, err := fs.ReadFile(archive, "t_hit.npy")
	check(t, err)
	array, err := format.ReadArray(t.Context(), writeFile(t, "t_hit.npy", string(member)))
	check(t, err)
	distances, _ := array.Data.([]float32)
	return distances
}

func TestSavedFilesAndTheCommandMatchTheView(t *testing.T) {
	d := openDesk(t, serveFiles(t, web.Options{Size: 8}, scanFile).url)
	d.choose("picture", "auto")
	d.choose("mode", "normal")
	d.waitFor(`voxcast.viewport.stats.cast?.mode === "normal"`)
	layer := d.awaitScene("true").Layers[0]
	d.click("#tab-save")

	grid, err := openFile(t, d.download("#save-grid", "autzen_trim-grid.npz")).Voxels(t.Context())
	check(t, err)
	points := 0
	for _, count := range grid.Counts {
		points += int(count)
	}
	if grid.Size != 8 || grid.Len() != layer.Voxels || points != 110000 {
		t.Errorf("the saved grid has %d points in %d voxels of %v; want 110000 in %d of 8", points, grid.Len(), grid.Size, layer.Voxels)
	}

	d.act(`document.getElementById("scale").style.display = "none"`) // Neither the hit map nor the command has one.
	screenshot := readShot(t, d.download("#save-screenshot", "autzen_trim-view.png"))
	distances := readHitDistances(t, d.download("#save-hit-map", "autzen_trim-hits.npz"))
	camera, covers := d.camera(), d.coverOf(screenshot)
	if size := screenshot.Bounds().Size(); size.X != camera.Width || len(distances) != size.X*size.Y {
		t.Fatalf("a view %d wide gave a screenshot of %v and %d rays", camera.Width, size, len(distances))
	}
	disagree := func(x, y int) bool { return covers(x, y) == math.IsInf(float64(distances[y*camera.Width+x]), 1) }
	if covered, differing := screenshot.share(covers), screenshot.share(disagree); covered < 0.05 || differing > 0.001 {
		t.Errorf("the screenshot is %.3f covered, and %.4f of it is unlike the hit map", covered, differing)
	}

	// As on plain HTTP off loopback.
	d.act("delete Navigator.prototype.clipboard")
	d.click("#view-command")
	d.awaitText("#text-copied", "copy it from here")
	line := eval[string](d.page, "((field) => field.value.slice(field.selectionStart, field.selectionEnd))(document.activeElement)")
	d.record("command")
	d.press(kb.Escape)
	t.Chdir(t.TempDir())
	if status := cli.Main(append(strings.Fields(line)[1:], "--device", "cpu")); status != 0 {
		t.Fatalf("%s ended with %d", line, status)
	}
	if differing := readShot(t, "view.png").differs(screenshot, 2); differing > 0.001 {
		t.Errorf("%.4f of the picture of %s is unlike the view", differing, line)
	}
	d.expectNoNotice()
}

func TestAScreenshotHasItsLegendAndScaleAtFullSize(t *testing.T) {
	d := openDesk(t, serveCloud(t, walledYard(), 0.5).url)
	d.selectOption("#color", "H")
	d.awaitText("#legend", "Height")
	d.settle()
	window := d.shoot("window")
	d.click("#tab-save")
	// The camera never rests, and the browser is too slow for a moving picture of full size.
	d.act(`import("./view/pace.js").then(({Pace}) => { Pace.prototype.scale = () => 0.5 })`)
	eval[int](d.page, `window.stirring = setInterval(() => voxcast.viewport.setCamera({eye: [8 + Math.random(), 8, 900], target: [8, 9, 0]}), 20)`)
	d.waitFor(`document.getElementById("view").width < voxcast.viewport.camera.width`)
	saved := readShot(t, d.download("#save-screenshot", "cloud-view.png"))
	if size, camera := saved.Bounds().Size(), d.camera(); size.X != camera.Width || size.Y != camera.Height {
		t.Fatalf("a view of %d by %d gave a screenshot of %v", camera.Width, camera.Height, size)
	}
	ramp := d.middleOf("#legend .ramp")
	for _, x := range []int{int(ramp[0]) - 50, int(ramp[0]), int(ramp[0]) + 50} {
		if got, want := saved.rgb(x, int(ramp[1])), window.rgb(x, int(ramp[1])); unlike(got, want, 8) {
			t.Errorf("the ramp at %d is %v; want %v", x, got, want)
		}
	}
	for _, part := range []string{"#legend figcaption", "#scale-length", "#scale-bar"} {
		box := eval[[4]int](d.page, `(({left, top, right, bottom}) => [left, top, right, bottom].map(Math.round))(document.querySelector(%s).getBoundingClientRect())`, part)
		if saved.share(func(x, y int) bool {
			return x >= box[0] && y >= box[1] && x < box[2] && y < box[3] && saved.rgb(x, y)[0] > 150
		}) == 0 {
			t.Errorf("the screenshot lacks %s", part)
		}
	}
	eval[bool](d.page, "clearInterval(stirring) ?? true")
}
