package pagetest

import (
	"math"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/web"
)

// openAsItComes leaves the page's settings alone.
func openAsItComes(t *testing.T, url string) desk {
	t.Helper()
	d := desk{view{openWindow(t, deskWidth, deskHeight)}}
	d.load(url)
	d.settle()
	return d
}

func (d desk) awaitPicture(choice, drawn string) {
	d.t.Helper()
	d.waitFor(`document.querySelector("[name=picture]:checked").value === %s && voxcast.viewport.stats[%s]`, choice, drawn)
}

func TestPicksAndMeasurementsLandOnTheRealPointUnderThePointer(t *testing.T) {
	const pixel = 0.02
	cloud := readCloud(t, sharedtest.Path(t, scanFile))
	a := lonePoint(t, cloud, func(p geom.Vec3) bool { return p[2] > 450 })
	b := lonePoint(t, cloud, func(p geom.Vec3) bool { return p != a && horizontal(p.Sub(a)) < 3 })
	row := 0
	for cloud.Point(row) != a {
		row++
	}
	// A voxel holds hundreds of points.
	d := openAsItComes(t, serveFiles(t, web.Options{Size: 30}, scanFile).url)
	d.waitFor(indexed)
	d.awaitPicture("points", "points")
	d.lookDownAt(a, pixel)

	d.press("p")
	d.clickAt(place{clearPlace[0] + 4, clearPlace[1] - 3})
	d.expectNear("the picked point", d.picked(), a, 0.001)
	for axis, text := range strings.Split(d.fact("#picked", "RGB"), ", ") {
		d.expectNumber("its colour", d.number(text), math.Round(255*float64(cloud.Colors[3*row+axis])), 0)
	}
	if facts := d.text("#picked"); strings.Contains(facts, "Voxel") || !strings.HasSuffix(d.fact("#picked", "classification"), "(1)") {
		t.Errorf("a point in a tree has %q", facts)
	}
	d.record("picked")

	d.press("m")
	d.clickAt(d.placeOf(a))
	d.clickAt(d.placeOf(b))
	d.expectNumber("the distance", d.number(d.fact("#measured", "Distance")), b.Sub(a).Length(), 0.001)
	d.press(kb.Escape)

	d.click("#tab-engine")
	d.fact("#drawing", "Points drawn")
	if facts := d.text("#drawing"); strings.Contains(facts, "Voxels") {
		t.Errorf("the Engine panel says %q of points", facts)
	}
	d.click("#tab-save")
	d.click("#view-command")
	d.awaitText("#text-note", "not in points")
	d.expectNoNotice()
}

func TestAPickOnSlantedGroundIsNotDrawnTowardsTheEye(t *testing.T) {
	d := openAsItComes(t, serveCloud(t, walledYard(), 2).url)
	d.waitFor(indexed)
	point := geom.Vec3{4, 8, 0}
	d.lookFrom(geom.Vec3{4, 2, 5}, point)
	d.press("p")
	d.clickAt(d.placeOf(point))
	d.expectNear("the picked point", d.picked(), point, 0.001)
}

func TestGuestsFollowThePictureAndReleasedLinksKeepTheirs(t *testing.T) {
	const token, guestToken = "presenters-token-0123456789", "guests-token-0123456789"
	const released = "#data=cloud&eye=8,-20,9&target=8,8,0&up=0,0,1&fov=60&span=0&picture=auto&mode=depth&navigation=orbit" +
		"&edl=true&budget=2000000&size=0.5&color=auto&vertical=0,0,1&v=1"
	s := serve(t, web.Options{Size: 0.5, Token: token, GuestToken: guestToken, GuestURL: "http://127.0.0.1/" + guestToken + "/"})
	check(t, s.handler.AddCloud(t.Context(), "cloud", walledYard()))
	presenter := openAsItComes(t, s.url+token+"/"+released)
	guest := openAsItComes(t, s.url+guestToken+"/")
	for _, d := range []desk{presenter, guest} {
		d.awaitPicture("auto", "cast")
		d.awaitText("#legend", "Depth")
	}

	for _, picture := range []string{"voxels", "points"} {
		presenter.choose("picture", picture)
		for _, d := range []desk{presenter, guest} {
			d.awaitPicture(picture, picture)
			if d.shows("#legend, #mode") {
				t.Errorf("the hit map's legend or modes stay over %s", picture)
			}
		}
	}
	presenter.waitFor(`location.hash.includes("picture=points&")`)
	presenter.act(`location.hash = location.hash.replace("eye=8,", "eye=9,")`)
	presenter.awaitEye(geom.Vec3{9, -20, 9})
	presenter.expectNoNotice()

	guest.choose("picture", "voxels")
	guest.awaitText("#follow", "Follow the presenter")
	guest.awaitPicture("voxels", "voxels")
}

func TestAMeshAloneGetsItsHitMap(t *testing.T) {
	d := openAsItComes(t, serveFiles(t, web.Options{}, meshFile).url)
	d.awaitPicture("auto", "cast")
	d.waitFor(`document.querySelector("[name=picture][value=points]").disabled`)
}
