package pagetest

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/web"
)

func TestScenePanelChangesTheScan(t *testing.T) {
	d := openDesk(t, serveFiles(t, web.Options{Size: 8}, scanFile).url)
	fine := d.awaitScene("true").Layers[0].Voxels
	d.press("]")
	d.awaitScene("scene.size === 11.3")
	d.dragBy("#size", 60, 0)
	if scene := d.awaitScene("scene.size > 12 && scene.size === Number(size.ariaValueText)"); scene.Layers[0].Voxels >= fine/2 {
		t.Errorf("the slider took %d voxels of 8 to %d of %v", fine, scene.Layers[0].Voxels, scene.Size)
	}
	d.enter("#size-value", 10)
	d.awaitScene("scene.size === 10")

	rgb := d.shoot("rgb")
	d.selectOption("#color", "H")
	legend := d.awaitScene(`scene.color === "height"`).Legend
	d.expectNumber("the legend's top", d.number(d.text("#legend .heading :last-child")), legend.Max, 0.5)
	if d.shoot("height").differs(rgb, 12) < 0.03 {
		t.Error("colouring by height left the picture as it was")
	}
	d.selectOption("#color", "Cl")
	d.awaitText("#legend li:nth-child(2)", "Ground")

	d.settle()
	lit := d.shoot("lit")
	d.click("#edl")
	d.settle()
	if d.shoot("unlit").differs(lit, 4) < 0.01 {
		t.Error("eye-dome lighting changes nothing")
	}
	d.click("#budget")
	d.press(kb.Home + kb.ArrowRight)
	d.awaitText("#budget-value", "13K")
	d.waitFor("voxcast.viewport.settings.budget === 13000")

	d.choose("picture", "auto")
	d.click("#quick")
	d.waitFor(`voxcast.viewport.picture === "engine"`)
	d.choose("mode", "depth")
	d.awaitText("#legend", "Depth")
	d.expectNoNotice()

	d.enter("#size-value", 1e9)
	d.awaitText("#notices .problem", "voxel size")
	d.waitFor(`document.getElementById("size-value").value === "10"`)
}

func TestCameraButtonsKeysAndPresenting(t *testing.T) {
	d := openDesk(t, serveFiles(t, web.Options{}, meshFile).url)
	expectArm := func(what string, want geom.Vec3) {
		t.Helper()
		d.settle()
		d.expectNear(what, armOf(d.camera()).Unit(), want, 1e-6)
	}
	d.preferMotion("no-preference")
	d.click("#look-top")
	expectArm("the top with z up", geom.Vec3{0, 0, 1})
	d.preferMotion("reduce")
	d.click("#up")
	d.awaitText("#up", "Y up")
	d.press("1")
	expectArm("the top with y up", geom.Vec3{0, 1, 0})
	d.click("#look-front")
	expectArm("the front", geom.Vec3{0, 0, 1})
	d.press("3o")
	expectArm("the side", geom.Vec3{1, 0, 0})
	d.waitFor(`voxcast.viewport.camera.pixel_size > 0 && orthographic.ariaPressed === "true"`)
	d.click("#fly")
	d.waitFor(`voxcast.viewport.settings.navigation === "fly" && orthographic.ariaPressed === "false"`)

	d.press("?")
	d.awaitText("#help-dialog", "Measure a distanceM")
	d.record("help")
	d.press("m" + kb.Escape)
	if d.shows("#help-dialog") || d.shows("#card-measure") {
		t.Error("the help stayed open, or let a key through")
	}

	d.press("f")
	d.waitFor("document.fullscreenElement && voxcast.viewport.camera.width === innerWidth")
	if d.shows("#sidebar") || d.shows("#tools") {
		t.Error("panels show while presenting")
	}
	d.click("#stop-presenting")
	d.waitFor("!document.fullscreenElement && sidebar.checkVisibility()")
}

func TestEnginePanelSwitchesToTheGPUAndShowsItsTimings(t *testing.T) {
	gpu := devicetest.Segmented(t).Info().ID
	d := openDesk(t, serveCloud(t, walledYard(), 0.25).url)
	before := d.awaitScene("scene.devices.length > 1")
	d.click("#tab-engine")
	d.selectOption("#device", "g")
	after := d.awaitScene("scene.device.id === %s", gpu)
	d.awaitText("#status-device", gpu)
	if after.Layers[0].Voxels != before.Layers[0].Voxels {
		t.Errorf("the GPU made %d voxels, and the CPU %d", after.Layers[0].Voxels, before.Layers[0].Voxels)
	}
	d.expectNumber("the points", d.number(d.fact("#voxelization", "Points")), float64(walledYard().Len()), 0)
	d.awaitText("#stages", after.Timings.Stages[0].Name)
	d.record("engine")
}

func TestPhoneReachesEveryPanelByTouch(t *testing.T) {
	const width, height = 360, 640
	d := desk{view{openWindow(t, width, height, chromedp.EmulateMobile, chromedp.EmulateTouch)}}.visit(serveCloud(t, walledYard(), 0.25).url)
	tap := func(selector string) {
		t.Helper()
		d.touch(0, []place{d.middleOf(selector)})
	}
	if camera := d.camera(); camera.Width != width || camera.Height < 0.9*height {
		t.Errorf("the picture starts at %d by %d", camera.Width, camera.Height)
	}
	tap("#tool-sensor")
	low := d.awaitScene("scene.sensor").Sensor.Position[2]
	expectRoom := func(tool string) {
		t.Helper()
		d.middleOf("#card-" + tool)
		d.record(tool)
		const gap = "readouts.getBoundingClientRect().top - document.getElementById(%s).getBoundingClientRect().bottom"
		if room := eval[float64](d.page, gap, "card-"+tool); room < 0.38*height {
			t.Errorf("the %s tool leaves %v pixels of the picture", tool, room)
		}
	}
	d.awaitText("#sweep-reach", "units")
	expectRoom("sensor")
	for _, tool := range []string{"clip", "measure", "pick"} {
		tap("#tool-" + tool)
		expectRoom(tool)
	}
	tap("#look-top")
	d.touch(0, []place{d.placeOf(geom.Vec3{6, 6, 0})})
	d.expectNear("the tapped point", d.picked(), geom.Vec3{6, 6, 0}, 0.4)
	expectRoom("pick")
	for _, panel := range [][2]string{{"scene", "#budget"}, {"tour", "#tour-open"}, {"save", "#save-grid"}, {"engine", "#device"}} {
		tap("#tab-" + panel[0])
		d.middleOf(panel[1])
		d.waitFor("document.documentElement.scrollWidth === %s", width)
	}
	tap("#tab-engine")
	d.waitFor("voxcast.viewport.camera.height > %s", 0.9*height)

	// The drag comes last, since Chromium may swallow a tap that follows a quick one.
	tap("#tool-sensor")
	tap("#frame")
	lift := d.middleOf("#sensor-lift")
	d.touch(0, []place{lift}, []place{{lift[0], lift[1] - 20}}, []place{{lift[0], lift[1] - 40}})
	d.awaitScene("scene.sensor.position[2] > %s", low+0.5)
}
