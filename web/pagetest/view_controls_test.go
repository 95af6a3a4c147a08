package pagetest

import (
	"math"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

func armOf(c wire.Camera) geom.Vec3 { return c.Eye.Sub(c.Target) }

// TestControls uses one page, since opening it takes longer than any control. Each begins looking north, 45 degrees down.
func TestControls(t *testing.T) {
	shared := openView(t, serveCloud(t, rollingHills(geom.Vec3{}, 64), 0.5), chromedp.EmulateTouch)
	for _, control := range []struct {
		name string
		use  func(view)
	}{{"mouse", useMouse}, {"fingers", useFingers}, {"keys", flyByKeys}, {"sides", lookFromEachSide}} {
		t.Run(control.name, func(t *testing.T) {
			v := view{page{t, shared.ctx}}
			v.lookFrom(geom.Vec3{8, -4, 12}, geom.Vec3{8, 8, 0})
			control.use(v)
		})
	}
}

func (v view) expectNear(what string, got, want geom.Vec3, tolerance float64) {
	v.t.Helper()
	if !(got.Sub(want).Length() <= tolerance) {
		v.t.Errorf("%s is %.4g; want %.4g", what, got, want)
	}
}

// expectCarried checks that a gesture takes what shows at one place to another, and multiplies its distance by factor.
func (v view) expectCarried(what string, from, to place, factor float64, gesture func()) {
	v.t.Helper()
	point := v.surfaceAt(from)
	// A pixel's width at the point stands for its distance, in either projection.
	pixel := func(c wire.Camera) float64 {
		if c.PixelSize > 0 {
			return c.PixelSize
		}
		return c.Eye.Sub(point).Dot(armOf(c).Unit())
	}
	before := pixel(v.camera())
	gesture()
	at, got := v.placeOf(point), pixel(v.camera())/before
	if math.Hypot(at[0]-to[0], at[1]-to[1]) > 2 || math.Abs(got/factor-1) > 0.02 {
		v.t.Errorf("%s took %v to %.1f and its distance by %.3f; want %v and %.3f", what, from, at, got, to, factor)
	}
}

// expectOrbit checks that a drag to the right by half the window's height turns the scene by a right angle.
func (v view) expectOrbit(drag func(from, to place)) {
	v.t.Helper()
	drag(place{100, 150}, place{100 + viewHeight/2, 150})
	v.expectNear("the eye after an orbit", v.camera().Eye, geom.Vec3{-4, 8, 12}, 1e-6)
}

func useMouse(v view) {
	v.expectOrbit(func(from, to place) { v.drag(input.MouseButtonLeft, from, to) })
	from, to := place{240, 170}, place{170, 140}
	for _, orthographic := range []bool{false, true} {
		v.configure("orthographic", orthographic)
		v.expectCarried("a pan", from, to, 1, func() { v.drag(input.MouseButtonRight, from, to) })
		v.expectCarried("a double click", to, viewMiddle, 0.5, func() {
			v.do(chromedp.MouseClickXY(to[0], to[1], chromedp.ClickCount(2)))
			v.settle()
		})
		v.expectCarried("the wheel", from, from, math.Exp(0.6), func() { v.scroll(from, 400) })
	}
	v.drag(input.MouseButtonLeft, place{200, 10}, place{200, 290})
	v.expectNear("the way to the eye after a drag past the pole", armOf(v.camera()).Unit(), geom.Vec3{0, 0, 1}, 1e-6)
	v.expectNear("the picture's up there", v.camera().Up, geom.Vec3{1, 0, 0}, 1e-6)
}

func useFingers(v view) {
	v.expectOrbit(func(from, to place) { v.touch(0, []place{from}, []place{to}) })
	v.expectCarried("two fingers", place{220, 160}, place{180, 140}, 0.5, func() {
		v.touch(0, []place{{190, 160}, {250, 160}}, []place{{120, 140}, {240, 140}})
	})
	at := place{250, 180}
	v.expectCarried("a double tap", at, viewMiddle, 0.5, func() {
		now := input.TimeSinceEpoch(time.Now().Unix() + 1)
		v.touch(now, []place{at})
		v.touch(now+0.1, []place{at})
	})
}

func flyByKeys(v view) {
	hold := func(code string) geom.Vec3 {
		before := v.camera().Eye
		for _, kind := range []input.DispatchKeyEventType{input.DispatchKeyEventTypeRawKeyDown, input.DispatchKeyEventTypeKeyUp} {
			call(v.page, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Code: code})
			eval[float64](v.page, "new Promise(requestAnimationFrame)")
		}
		return v.camera().Eye.Sub(before)
	}
	v.expectNear("W's step while orbiting", hold("KeyW"), geom.Vec3{}, 0)
	v.configure("navigation", "fly")
	for code, heading := range map[string]geom.Vec3{"KeyW": {0, 1, -1}, "KeyS": {0, -1, 1}, "KeyA": {-1, 0, 0}, "KeyD": {1, 0, 0}, "KeyQ": {0, 0, -1}, "KeyE": {0, 0, 1}} {
		v.expectNear(code+"'s heading", hold(code).Unit(), heading.Unit(), 1e-6)
	}
	before := v.camera()
	v.drag(input.MouseButtonLeft, viewMiddle, place{300, 150})
	v.expectNear("the eye after looking around", v.camera().Eye, before.Eye, 1e-9)
	if east := -armOf(v.camera())[0]; east < 1 {
		v.t.Errorf("a drag to the right turned the sight %.2f to the east", east)
	}
}

func lookFromEachSide(v view) {
	v.configure("orthographic", true)
	x, y, z := geom.Vec3{1, 0, 0}, geom.Vec3{0, 1, 0}, geom.Vec3{0, 0, 1}
	for _, want := range []struct {
		side              string
		vertical, arm, up geom.Vec3
	}{
		{"top", z, z, y}, {"front", z, y.Scale(-1), z}, {"side", z, x, z},
		{"top", y, y, z.Scale(-1)}, {"front", y, z, y}, {"side", y, x, y},
	} {
		v.act(`voxcast.connection.request("orient", {up: %s}).then(() => voxcast.viewport.look(%s))`, want.vertical, want.side)
		v.expectNear("the way to the eye from the "+want.side, armOf(v.camera()).Unit(), want.arm, 1e-9)
		v.expectNear("up from the "+want.side, v.camera().Up, want.up, 1e-9)
		for _, corner := range []geom.Vec3{{0, 0, -1}, {15.75, 15.75, 1}} {
			if at := v.placeOf(corner); at[0] < 0 || at[0] > viewWidth || at[1] < 0 || at[1] > viewHeight {
				v.t.Errorf("from the %s, %v is out of view at %.0f", want.side, corner, at)
			}
		}
	}
}
