package pagetest

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/voxcast/voxcast/geom"
)

func (d desk) tap(selector string) {
	d.t.Helper()
	d.touch(0, []place{d.middleOf(selector)})
}

// expectRoom checks that what floats over the picture is whole, lies apart, and leaves most of the window to the data.
func (d desk) expectRoom(what string) {
	d.t.Helper()
	d.settle()
	d.record(what)
	found := eval[struct {
		Faults []string
		Free   float64
	}](d.page, `(() => {
		const parts = [...document.querySelectorAll("#stage > .bar, .card, .plate, .notice, #sidebar")].filter((part) => part.checkVisibility());
		const faults = [];
		let free = 1;
		for (const [i, part] of parts.entries()) {
			const a = part.getBoundingClientRect();
			free -= a.width * a.height / innerWidth / innerHeight;
			if (a.left < 0 || a.top < 0 || a.right > innerWidth + 1 || a.bottom > innerHeight + 1) faults.push(part.id + " leaves the window");
			if (part.scrollWidth > part.clientWidth + 1) faults.push(part.id + " is too narrow");
			for (const other of parts.slice(0, i)) {
				const b = other.getBoundingClientRect();
				if (a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom) faults.push(part.id + " covers " + other.id);
			}
		}
		return {faults, free};
	})()`)
	if len(found.Faults) > 0 || found.Free < 0.4 {
		d.t.Errorf("with %s, %.2f of the window is free: %q", what, found.Free, found.Faults)
	}
}

func TestThePictureComesFirstOnASmallScreen(t *testing.T) {
	for _, size := range [][2]int64{{844, 340}, {320, 568}} {
		t.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(t *testing.T) {
			d := desk{view{openWindow(t, size[0], size[1], chromedp.EmulateMobile, chromedp.EmulateTouch)}}.visit(serveCloud(t, walledYard(), 0.5).url)
			expectWholePicture := func() {
				t.Helper()
				d.waitFor("(({width, height}) => width * height > 0.9 * %s)(voxcast.viewport.camera)", size[0]*size[1])
			}
			expectWholePicture()
			d.expectRoom("nothing")
			if d.shows("#tool-sensor") || d.shows("#look-top") {
				t.Error("a newcomer is shown every button")
			}
			d.tap("#more-views summary")
			d.waitFor(`document.getElementById("look-top").checkVisibility()`)
			d.record("views")
			d.tap("#look-top")
			d.waitFor(`!document.getElementById("look-top").checkVisibility()`)

			d.tap("#tool-pick")
			d.tap("#card-fold")
			d.waitFor(`!document.getElementById("card-pick").checkVisibility()`)
			d.touch(0, []place{d.placeOf(geom.Vec3{6, 6, 0})})
			d.expectNear("the point tapped with the card folded", d.picked(), geom.Vec3{6, 6, 0}, 0.6)
			d.tap("#card-fold")
			d.middleOf("#pick-copy")
			d.expectRoom("pick")

			d.tap("#more-tools summary")
			d.waitFor(`document.getElementById("tool-sensor").checkVisibility()`)
			d.tap("#tool-sensor")
			d.awaitText("#sweep-reach", "units")
			d.expectRoom("sensor")
			for _, tool := range []string{"clip", "measure"} {
				d.tap("#tool-" + tool)
				d.middleOf("#card-" + tool)
				d.expectRoom(tool)
			}

			for _, panel := range [][2]string{{"scene", "#edl"}, {"tour", "#tour-open"}, {"save", "#save-grid"}, {"engine", "#device"}} {
				d.tap("#tab-" + panel[0])
				d.record(panel[0])
				d.middleOf(panel[1])
				d.waitFor("document.documentElement.scrollWidth === %s", size[0])
			}
			d.tap("#tab-engine")
			expectWholePicture()

			d.addStops(1, 2)
			d.tap("#present")
			d.tap("#remote-next")
			d.awaitEye(tourEye(1))
			d.expectRoom("presenting")
			d.tap("#stop-presenting")
			d.waitFor("!document.fullscreenElement && sidebar.checkVisibility()")
		})
	}
}
