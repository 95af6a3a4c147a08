package pagetest

import (
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/voxcast/voxcast/geom"
)

// doubleClickAt slows the page's timers between the clicks, so that a loaded machine cannot part them.
func (d desk) doubleClickAt(at place) {
	d.t.Helper()
	send := func(kind input.DispatchMouseEventType, count int64) {
		call(d.page, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: kind, Button: input.MouseButtonLeft, X: at[0], Y: at[1], ClickCount: count})
	}
	send(chromedp.MousePressed, 1)
	eval[bool](d.page, "Boolean(window.realTimeout = setTimeout, window.setTimeout = (action, ms) => realTimeout(action, 100 * ms))")
	send(chromedp.MouseReleased, 1)
	eval[bool](d.page, "Boolean(window.setTimeout = realTimeout)")
	send(chromedp.MousePressed, 2)
	send(chromedp.MouseReleased, 2)
	d.settle()
}

func TestToolsLoseNoWork(t *testing.T) {
	d := openDesk(t, serveCloud(t, walledYard(), 0.5).url)
	look := func() { d.lookDownAt(geom.Vec3{4, 8, 0}, 0.05) }
	at := func(x, y float64) place { return d.placeOf(geom.Vec3{x + 0.25, y + 0.25, 0}) }
	expectLengths := func(want ...string) {
		t.Helper()
		d.waitFor(`["#overlay text", "#measurements .about"].every((marks) =>
			String([...document.querySelectorAll(marks)].map(({textContent}) => parseFloat(textContent))) === String(%s))`, want)
	}
	look()
	d.press("m")
	d.clickAt(at(4, 8))
	d.awaitText("#measure-hint", "second point")
	d.doubleClickAt(at(6, 6))
	d.expectNumber("the pixel after a double click", d.camera().PixelSize, 0.025, 1e-6)
	look()
	d.clickAt(at(4, 11))
	expectLengths("3")

	d.clickAt(at(6, 6))
	d.awaitText("#measure-hint", "second point")
	d.press(kb.Escape)
	d.awaitText("#measure-hint", "again")
	d.clickAt(at(4, 7))
	d.clickAt(at(6, 7))
	expectLengths("3", "2")
	d.record("measurements")
	d.doubleClickAt(d.middleOf("#measurements .remove"))
	expectLengths("2")
	d.click("#notices .link")
	expectLengths("2", "3")

	d.press("l")
	stood := d.awaitScene("scene.sensor").Sensor.Position
	d.doubleClickAt(at(6, 11))
	d.enter("#sensor-yaw-value", 12)
	d.expectNear("the sensor after a double click", d.awaitScene("scene.sensor.yaw === 12").Sensor.Position, stood, 0)

	d.press("c")
	d.enter("#clip-max-0", 9.5)
	typed := d.awaitScene("scene.clip?.max[0] === 9.5").Clip
	for _, other := range []string{"off", "slice"} {
		d.choose("clip-kind", other)
		d.awaitScene("scene.clip?.max[0] !== 9.5")
		d.choose("clip-kind", "box")
		d.awaitScene("JSON.stringify(scene.clip) === JSON.stringify(%s)", typed)
	}
}
