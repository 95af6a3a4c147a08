package pagetest

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/voxcast/voxcast/geom"
)

var yardMiddle = geom.Vec3{8, 8, 0}

// tourEye is that of the viewpoint that addStops makes of x.
func tourEye(x float64) geom.Vec3 { return geom.Vec3{x, -20, 9} }

func (d desk) addStops(xs ...float64) {
	d.t.Helper()
	for _, x := range xs {
		d.lookFrom(tourEye(x), yardMiddle)
		d.press("v")
	}
}

// expectStops checks the list, and what the browser keeps.
func (d desk) expectStops(xs ...float64) {
	d.t.Helper()
	d.waitFor(`viewpoints.children.length === %s &&
		String(JSON.parse(localStorage.getItem("voxcast tour 1 cloud")).viewpoints.map(({eye}) => eye[0])) === String(%s)`, len(xs), xs)
}

func TestNoEditOfATourIsLost(t *testing.T) {
	s := serveCloud(t, walledYard(), 1)
	check(t, s.handler.AddCloud(t.Context(), "hills", rollingHills(geom.Vec3{}, 16)))
	d := openDesk(t, s.url)
	d.click("#tab-tour")
	d.addStops(1, 2, 3)
	d.doubleClickAt(d.middleOf("#viewpoints li:nth-child(2) .remove"))
	d.expectStops(1, 3)
	d.addStops(4, 5, 6)
	d.click("#notices .link")
	d.expectStops(1, 2, 3, 4, 5, 6)

	d.click(`[aria-label="Move viewpoint 3 up"]`)
	d.lookFrom(tourEye(9), yardMiddle)
	d.click(`[aria-label="Replace viewpoint 1 with this view"]`)
	d.expectStops(9, 3, 2, 4, 5, 6)

	other := openDesk(t, s.url)
	other.addStops(7)
	d.expectStops(9, 3, 2, 4, 5, 6, 7)
	d.addStops(8)
	other.expectStops(9, 3, 2, 4, 5, 6, 7, 8)

	d.act(`voxcast.connection.request("remove_layer", {layer: voxcast.connection.scene.layers[0].id})`)
	d.awaitScene(`scene.layers[0].name === "hills"`)
	d.expectStops(9, 3, 2, 4, 5, 6, 7, 8)
	other.visit(s.url).expectStops(9, 3, 2, 4, 5, 6, 7, 8)

	other.leave()
	d.leave()
	s.stop()
	s.start()
	check(t, s.handler.AddCloud(t.Context(), "new", rollingHills(geom.Vec3{}, 16)))
	check(t, s.handler.AddCloud(t.Context(), "cloud", walledYard()))
	d.visit(s.url).expectStops(9, 3, 2, 4, 5, 6, 7, 8)
}

func TestAViewpointHasTheFramingThatWasMeant(t *testing.T) {
	d := openDesk(t, serveCloud(t, walledYard(), 1).url)
	d.lookDownAt(yardMiddle, 0.004)
	d.press("v")
	d.preferMotion("no-preference")
	d.act(`voxcast.viewport.setCamera({eye: %s, target: %s}, {animate: true}), document.getElementById("viewpoint-add").click()`, tourEye(1), yardMiddle)
	d.preferMotion("reduce")

	d.visit(address())
	d.press(kb.PageDown)
	d.settle()
	d.expectNumber("the orthographic viewpoint's pixel", d.camera().PixelSize, 0.004, 1e-9)
	d.press("o")
	d.expectNumber("its pixel in perspective, as in a flight", eval[float64](d.page, "voxcast.viewport.unitsPerPixel()"), 0.004, 1e-9)
	d.press(kb.PageDown)
	d.awaitEye(tourEye(1))
}

func TestAClickerAlwaysStepsTheTour(t *testing.T) {
	d := openDesk(t, serveCloud(t, walledYard(), 1).url)
	d.addStops(1, 2, 3, 4, 5)
	d.press("l")
	const state = `JSON.stringify([(({size, color, sensor}) => [size, color, sensor])(voxcast.connection.scene),
		...[...document.querySelectorAll("#color, #size, #sensor-model, #sensor-2")].map(({value}) => value)])`
	d.awaitScene("scene.sensor")
	before := eval[string](d.page, state)
	touch := func(selector string) {
		d.middleOf(selector)
		d.act("document.querySelector(%s).focus()", selector)
	}
	for i, control := range []string{"#color", "#size", "#sensor-model", "#sensor-2"} {
		touch(control)
		d.press(kb.PageDown)
		d.awaitEye(tourEye(float64(i + 1)))
		touch(control)
		d.press("h")
		d.awaitEye(d.awaitScene("true").Home.Eye)
	}
	touch("#sensor-model")
	d.press("1")
	d.waitFor("voxcast.viewport.camera.up[1] === 1")
	touch("#sensor-2")
	d.press("77" + kb.Escape)
	d.settle()
	if after := eval[string](d.page, state); after != before || !d.shows("#card-sensor") {
		t.Errorf("keys changed %s to %s, or closed the card", before, after)
	}
	touch("#sensor-2")
	d.act("document.activeElement.select()")
	d.press("5" + kb.Enter + "2")
	d.awaitScene("scene.sensor.position[2] === 5")
	d.expectNear("the view after an edit and a 2", armOf(d.camera()).Unit(), geom.Vec3{0, -1, 0}, 1e-6)

	d.click("#tab-tour")
	for row, seconds := range map[string]float64{"2": 0.01, "3": 0.01, "4": 400} {
		d.enter("#viewpoints li:nth-child("+row+") input", seconds)
	}
	d.press("f")
	d.click("#remote-play")
	d.waitFor(`viewpoints.children[2].ariaCurrent === "true"`)
	d.record("presenting")
	d.click("#remote-play")
	d.press(kb.PageDown)
	d.awaitEye(tourEye(4))
	d.click("#remote-next")
	d.awaitEye(tourEye(5))
	d.click("#remote-previous")
	d.awaitEye(tourEye(4))
	d.click("#stop-presenting")
	d.waitFor("!document.fullscreenElement")
}
