package pagetest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/web"
)

// patch is a square of points, so that the number that the page draws tells its side.
func patch(side int) *geom.Cloud {
	var xyz []float64
	for i := range side * side {
		x, y := float64(i%side)/float64(side), float64(i/side)/float64(side)
		xyz = append(xyz, 10*x, 10*y, x*y)
	}
	return geom.NewCloud(xyz)
}

// serveDrive plays 11 patches with sides from 20, of which the third is broken. Each lies 2 further along x.
func serveDrive(t *testing.T, options web.Options) *server {
	t.Helper()
	folder := t.TempDir()
	var poses strings.Builder
	for i := range 11 {
		check(t, format.Write(t.Context(), filepath.Join(folder, fmt.Sprintf("sweep%d.ply", i)), patch(20+i)))
		fmt.Fprintf(&poses, "1 0 0 %d 0 1 0 0 0 0 1 0\n", 2*i)
	}
	check(t, os.WriteFile(filepath.Join(folder, "sweep2.ply"), []byte("ply"), 0o600))
	s := serve(t, options)
	check(t, s.handler.AddSequence(t.Context(), folder, web.SequenceOptions{Poses: writeFile(t, "poses.txt", poses.String())}))
	return s
}

func (d desk) awaitFrame(frame int) {
	d.t.Helper()
	d.awaitText("#time-name", fmt.Sprintf("sweep%d.ply", frame))
	d.waitFor("voxcast.viewport.stats.points === %s", (20+frame)*(20+frame))
}

func TestATimelineIsPlayedSteppedAndScrubbedAndGuestsSeeItsFrame(t *testing.T) {
	s := serveDrive(t, web.Options{Token: "key", GuestToken: "pass"})
	d, guest := openAsItComes(t, s.url+"key/"), openAsItComes(t, s.url+"pass/")
	d.awaitFrame(0)
	camera := d.camera()
	d.click("#time-next")
	d.awaitFrame(1)
	d.press(".")
	d.awaitFrame(3)
	d.awaitText("#notices", "sweep2.ply")
	d.press(",")
	d.awaitFrame(1)
	middle := d.middleOf("#time-slider")
	d.drag(input.MouseButtonLeft, place{middle[0] + 60, middle[1]}, middle)
	d.awaitFrame(5)
	guest.awaitFrame(5)
	if guest.shows("#time-play") || !eval[bool](guest.page, `document.getElementById("time-slider").disabled`) {
		t.Error("a guest is offered the controls")
	}
	if d.camera() != camera {
		t.Errorf("the camera moved from %v to %v", camera, d.camera())
	}

	d.click("#time-ride")
	d.expectNear("the target", d.camera().Target, geom.Vec3{10, 0, 0}, 1e-6)
	d.press(".")
	d.awaitFrame(6)
	d.expectNear("the target", d.camera().Target, geom.Vec3{12, 0, 0}, 1e-6)
	d.click("#time-ride")

	d.press(" ") // The button that was clicked last does not take it.
	d.waitFor("voxcast.connection.scene.layers[0].timeline.frame !== 6")
	d.click("#time-play")
	d.awaitScene("!scene.layers[0].timeline.playing")
	d.waitFor("voxcast.viewport.stats.points === (20 + voxcast.connection.scene.layers[0].timeline.frame) ** 2")
	if eval[string](d.page, `document.getElementById("time-ride").ariaPressed`) != "false" {
		t.Error("Space pressed the button that had the focus")
	}
}

func TestATimelineFitsAPhoneAndTakesFingers(t *testing.T) {
	d := desk{view{openWindow(t, 320, 568, chromedp.EmulateMobile, chromedp.EmulateTouch)}}
	d.load(serveDrive(t, web.Options{}).url)
	d.awaitFrame(0)
	d.expectRoom("timeline")
	d.tap("#time-next")
	d.awaitFrame(1)
	middle := d.middleOf("#time-slider")
	d.touch(0, []place{{middle[0] - 110, middle[1]}}, []place{{middle[0] - 50, middle[1]}}, []place{middle})
	d.awaitFrame(5)
}

func TestPushesAreDrawnWholeOverAMapThatIsFetchedOnce(t *testing.T) {
	s := serve(t, web.Options{})
	check(t, s.handler.AddFiles(t.Context(), writeFile(t, "map.obj", "v 0 0 -1\nv 10 0 -1\nv 0 10 -1\nf 1 2 3\n")))
	check(t, s.handler.PushCloud("<b>sweep</b>", patch(30)))
	d := openAsItComes(t, s.url)
	d.waitFor("voxcast.viewport.stats.points === 900")
	d.awaitText("#layers", "<b>sweep</b>")
	d.act(`(window.meshes = 0, voxcast.connection.on("mesh", () => window.meshes++))`)
	camera := d.camera()
	for side := 31; side <= 60; side++ {
		check(t, s.handler.PushCloud("<b>sweep</b>", patch(side)))
	}
	d.waitFor("voxcast.viewport.stats.points === 3600")
	d.settle()
	if fetched := eval[int](d.page, "meshes"); fetched > 0 || d.camera() != camera || d.shows("#timeline") {
		t.Errorf("the map was fetched %d times more, and the camera went from %v to %v", fetched, camera, d.camera())
	}
	check(t, s.handler.Remove("<b>sweep</b>"))
	d.waitFor("voxcast.viewport.stats.points === 0")
}
