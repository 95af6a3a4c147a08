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

func horizontal(v geom.Vec3) float64 { return math.Hypot(v[0], v[1]) }

// lonePoint returns the first point that passes test and has no other within a unit of it, as seen from above.
func lonePoint(t *testing.T, cloud *geom.Cloud, test func(geom.Vec3) bool) geom.Vec3 {
	t.Helper()
	for i := range cloud.Len() {
		point := cloud.Point(i)
		alone := test(point)
		for j := 0; alone && j < cloud.Len(); j++ {
			alone = j == i || horizontal(cloud.Point(j).Sub(point)) > 1
		}
		if alone {
			return point
		}
	}
	t.Fatal("the scan has no such point")
	return geom.Vec3{}
}

func (d desk) picked() geom.Vec3 {
	d.t.Helper()
	return geom.Vec3{d.number(d.fact("#picked", "X")), d.number(d.fact("#picked", "Y")), d.number(d.fact("#picked", "Z"))}
}

func TestPickAndMeasureGiveTheScansOwnCoordinates(t *testing.T) {
	const pixel = 0.05
	cloud := readCloud(t, sharedtest.Path(t, scanFile))
	a := lonePoint(t, cloud, func(p geom.Vec3) bool { return p[2] > 450 })
	b := lonePoint(t, cloud, func(p geom.Vec3) bool {
		way := p.Sub(a)
		return math.Abs(way[0]) < 4 && math.Abs(way[1]) < 6 && math.Abs(way[2]) > 1
	})
	d := openDesk(t, serveFiles(t, web.Options{Size: 0.5}, scanFile).url)
	d.lookDownAt(a, pixel)

	d.click("#tool-pick")
	d.clickAt(d.placeOf(a))
	d.expectNear("the picked point", d.picked(), a, 0.001)
	if count, class := d.fact("#picked", "Points"), d.fact("#picked", "classification"); count != "1" || !strings.HasSuffix(class, "(1)") {
		t.Errorf("a lone point in a tree has the count %s and the class %s", count, class)
	}

	d.press("m")
	d.clickAt(d.placeOf(a))
	beside := d.placeOf(b)
	beside[0] += 6 // A voxel is 10 pixels wide.
	d.clickAt(beside)
	way := b.Sub(a)
	for name, want := range map[string]float64{"Distance": way.Length(), "Horizontal": horizontal(way), "Vertical": math.Abs(way[2])} {
		d.expectNumber(name, d.number(d.fact("#measured", name)), want, 0.001)
	}
	d.waitFor(`document.querySelector("#overlay text").textContent === %s`, d.fact("#measured", "Distance"))
	d.record("measured")
	d.click("#tab-save")
	saved := readShot(t, d.download("#save-screenshot", "autzen_trim-view.png"))
	for _, end := range []geom.Vec3{a, b} {
		if at := d.placeOf(end); unlike(saved.rgb(int(at[0]), int(at[1])), [3]int{0xf5, 0xb4, 0x55}, 0) {
			t.Errorf("the screenshot has no marker at %v", at)
		}
	}
	d.click("#measure-clear")
	d.waitFor(`!document.querySelector("#overlay text, #measured dd")`)
	d.click(`#notices [aria-label="Dismiss"]`)

	barPixels := eval[float64](d.page, `document.getElementById("scale-bar").getBoundingClientRect().width`)
	d.expectNumber("the scale bar's length", d.number(d.text("#scale-length")), barPixels*pixel, pixel)

	d.press(kb.Escape)
	if d.shows("#card-measure") {
		t.Error("Escape left the tool open")
	}
	d.expectNoNotice()
}

func TestPickOnAMeshLiesOnTheTriangleThatItNames(t *testing.T) {
	mesh, err := openFile(t, sharedtest.Path(t, meshFile)).Mesh(t.Context())
	check(t, err)
	corners := func(triangle int) (a, b, c geom.Vec3) {
		rows := mesh.Triangles[3*triangle:]
		return mesh.Vertices.Point(int(rows[0])), mesh.Vertices.Point(int(rows[1])), mesh.Vertices.Point(int(rows[2]))
	}
	highest, top := 0, geom.Vec3{0, 0, math.Inf(-1)}
	for i := range mesh.Len() {
		a, b, c := corners(i)
		if middle := a.Add(b).Add(c).Scale(1.0 / 3); middle[2] > top[2] {
			highest, top = i, middle
		}
	}
	d := openDesk(t, serveFiles(t, web.Options{}, meshFile).url)
	d.lookDownAt(top, 0.004)
	d.press("p")
	d.clickAt(clearPlace)
	d.expectNear("the picked point", d.picked(), top, 0.001)
	d.expectNumber("the triangle", d.number(d.fact("#picked", "Triangle")), float64(highest), 0)
	if d.shows("#size") {
		t.Error("a mesh alone is offered a voxel size")
	}

	d.lookDownAt(top.Add(geom.Vec3{9, 0, 0}), 0.004)
	d.clickAt(clearPlace)
	d.awaitText("#pick-hint", "nothing there")

	d.lookDownAt(top, 0.004)
	d.clickAt(clearPlace)
	d.picked()
	d.click("#layers .remove")
	d.awaitText("#pick-hint", "Click a point")
	if d.shows("#picked dd, #overlay .marks circle") {
		t.Error("a pick outlived its layer")
	}
}

func TestAPickJustBelowZeroHasNoSign(t *testing.T) {
	d := openDesk(t, serveCloud(t, geom.NewCloud([]float64{0, 0, -1e-6, 9, 9, 0}), 1).url)
	d.lookDownAt(geom.Vec3{}, 0.05)
	d.click("#tool-pick")
	d.clickAt(d.placeOf(geom.Vec3{}))
	if z := d.fact("#picked", "Z"); z != "0.000" {
		t.Errorf("z is %s", z)
	}
}
