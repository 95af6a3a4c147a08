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

func TestAPickAmongOverlappingPointsIsTheOneWhoseColourShows(t *testing.T) {
	const side = 32
	var xyz []float64
	var colors []float32
	for i := range side * side {
		x, y := i%side, i/side
		xyz, colors = append(xyz, float64(x), float64(y), 0), append(colors, float32(8*x)/255, float32(8*y)/255, 1)
	}
	cloud := geom.NewCloud(xyz)
	cloud.Colors = colors
	v := openPoints(t, serveCloud(t, cloud, 4))
	v.configure("edl", false)
	v.lookFrom(geom.Vec3{10, -30, 25}, geom.Vec3{16, 16, 0})
	s := v.shoot("slanted")
	for i := range 12 {
		x, y := viewWidth/2+7*(i-6), viewHeight/2+5*(i%5)
		got := eval[geom.Vec3](v.page, `import("./ui/tools.js").then(({aimPick}) => aimPick(voxcast, %s + 0.5, %s + 0.5)()).then(({point}) => point)`, x, y)
		if shown := s.rgb(x, y); got != (geom.Vec3{float64(shown[0]) / 8, float64(shown[1]) / 8, 0}) {
			t.Errorf("a pixel with the colour %v picks %v", shown, got)
		}
	}
}

func TestAMeshAmongPointsHidesThemAndIsPicked(t *testing.T) {
	s := serveCloud(t, walledYard(), 1)
	check(t, s.handler.AddFiles(t.Context(), writeFile(t, "roof.obj", "v 1 1 3\nv 7 1 3\nv 1 15 3\nf 1 2 3\n")))
	v := openPoints(t, s)
	v.act("voxcast.viewport.setCamera({eye: [8, 8, 20], target: [8, 8, 0], up: [0, 1, 0], pixel_size: 0.02})")
	v.record("both")
	for _, want := range []geom.Vec3{{4.5, 6, 3}, {6, 10, 0}} {
		got := eval[geom.Vec3](v.page, `import("./ui/tools.js").then(({aimPick}) => aimPick(voxcast, ...%s)()).then(({point}) => point)`, v.placeOf(want))
		v.expectNear("the pick", got, want, 0.001)
	}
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
		if presenter.shows("#size") != (picture == "voxels") {
			t.Errorf("whether the voxel size is on offer does not suit %s", picture)
		}
		for _, d := range []desk{presenter, guest} {
			d.awaitPicture(picture, picture)
			if d.shows("#legend") || d.shows("#mode") {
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
