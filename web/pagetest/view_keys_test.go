package pagetest

import (
	"math"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/voxcast/voxcast/geom"
)

func TestTheKeyboardAloneOrbitsPicksAndMeasures(t *testing.T) {
	d := openDesk(t, serveCloud(t, walledYard(), 0.5).url)
	target := geom.Vec3{4, 8, 0.25}
	d.lookFrom(target.Add(geom.Vec3{0, -2, 12}), target)
	d.press(kb.Tab)
	d.waitFor(`document.activeElement.id === "view" && crosshair.checkVisibility()`)
	before := armOf(d.camera())
	d.press(kb.ArrowRight)
	after := armOf(d.camera())
	d.expectNumber("the turn", math.Atan2(before.Cross(after)[2], before[0]*after[0]+before[1]*after[1]), -8*math.Pi/deskHeight, 1e-6)
	for key, factor := range map[string]float64{"+": 0.8, "-": 1.25} {
		d.settle()
		away := d.camera().Eye.Sub(target).Length()
		d.press(key)
		d.expectNumber("the zoom of "+key, d.camera().Eye.Sub(target).Length()/away, factor, 0.01)
	}
	d.press(kb.Enter)
	d.expectNear("the point at the crosshair", d.picked(), geom.Vec3{4, 8, 0}, 0.15)

	d.press("m" + kb.Enter)
	from := d.camera().Target
	for d.camera().Target.Sub(from).Length() < 2 {
		d.do(chromedp.KeyEvent(kb.ArrowRight, chromedp.KeyModifiers(kb.ModifierShift)))
	}
	d.press(kb.Enter)
	d.expectNumber("the distance", d.number(d.fact("#measured", "Distance")), 2, 0.51)
	d.record("keyboard")
}

func TestFlightKeepsASpeedThatSuitsTheScene(t *testing.T) {
	d := openDesk(t, serveCloud(t, walledYard(), 1).url)
	d.lookFrom(geom.Vec3{7.99, 8, 2}, geom.Vec3{8, 8, 2})
	d.press("g")
	// The page's clock is stepped, so that the key is held for a tenth of a second exactly.
	speed := func() float64 {
		return 10 * eval[float64](d.page, `((start) => {
			for (const [type, ms] of [["keydown", 0], ["keyup", 100]]) {
				performance.now = () => ms;
				dispatchEvent(new KeyboardEvent(type, {code: "KeyS", key: "s"}));
			}
			delete performance.now;
			return start - voxcast.viewport.camera.eye[0];
		})(voxcast.viewport.camera.eye[0])`)
	}
	first := speed()
	d.expectNumber("the seconds to cross the yard", 16/first, 8.5, 1)
	d.scroll(clearPlace, -400)
	d.expectNumber("the wheel's factor", speed()/first, math.Exp(0.6), 1e-6)
	d.awaitText("#speed", "3.5 units/s")
}
