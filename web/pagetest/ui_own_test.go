package pagetest

import (
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/web"
)

var farCorner = geom.Vec3{700000, 5000000, 0}

func savedAs(t *testing.T, name string, value any) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, format.Write(t.Context(), path, value))
	return path
}

// classedHills are ground below zero and building above, so many times as large as rollingHills.
func classedHills(corner geom.Vec3, scale float64) *geom.Cloud {
	cloud := rollingHills(geom.Vec3{}, 48)
	xyz, classes := cloud.Points.Data.([]float64), make([]uint8, cloud.Len())
	for i := range xyz {
		if classes[i/3] = 2; xyz[i] > 0 {
			classes[i/3] = 6
		}
		xyz[i] = corner[i%3] + scale*xyz[i]
	}
	cloud.Attributes = []geom.NamedArray{{Name: "classification", Array: geom.NewArray(classes, len(classes))}}
	return cloud
}

func slab(x float64) string {
	return fmt.Sprintf("v %[1]g 0 2\nv %[2]g 0 2\nv %[2]g 6 2\nv %[1]g 6 2\nf 1 2 3 4\n", x, x+6)
}

func layerRow(n int) string { return fmt.Sprintf("#layers li:nth-child(%d) ", n) }

// expectInView requires that the camera looks into a box, from near enough to see it.
func (d desk) expectInView(what string, corner geom.Vec3, width float64) {
	d.t.Helper()
	d.settle()
	c := d.camera()
	if away := c.Target.Sub(corner).Length(); away > 1.5*width || armOf(c).Length() > 4*width || armOf(c).Length() < width/4 {
		d.t.Errorf("%s is not in view of %+v", what, c)
	}
}

func TestEachLayerHasItsOwnSizeAndPlace(t *testing.T) {
	s := serve(t, web.Options{})
	check(t, s.handler.AddFiles(t.Context(), ":demo"))
	d := openDesk(t, s.url)
	d.drop(savedAs(t, "survey.ply", classedHills(farCorner, 50)))
	survey := d.awaitScene(`scene.layers.length === 1 && scene.layers[0].name === "survey.ply" && scene.layers[0].voxels`).Layers[0]
	d.expectInView("the first file", farCorner, 800)
	d.awaitText(layerRow(1), fmt.Sprintf("2,304 points · %s voxels of size\u00a0%g", eval[string](d.page, `(%s).toLocaleString("en")`, survey.Voxels), survey.Size))

	d.drop(savedAs(t, "room.ply", classedHills(geom.Vec3{}, 1)))
	d.awaitScene("scene.layers[1]?.voxels")
	d.expectInView("the new layer", geom.Vec3{}, 16)
	d.awaitText("#apart-note", "far apart")
	d.enter("#size-value", 2)
	d.awaitScene("scene.layers[1].size === 2")
	d.click(layerRow(1) + ".frame")
	d.expectInView("the framed layer", farCorner, 800)
	d.expectNumber("the chosen layer's size", d.number(d.text("#size-value")), survey.Size, 0)
	d.press("h")
	d.expectInView("the chosen layer", farCorner, 800)

	d.click("#tab-save")
	d.drop(d.download("#save-grid", "survey-grid.npz"))
	if layers := d.awaitScene("scene.layers[2]?.voxels").Layers; !reflect.DeepEqual(layers[0], survey) || layers[2].Voxels != survey.Voxels {
		t.Errorf("the survey was %+v\nand the layers are %+v", survey, layers)
	}
	d.click("#together")
	d.selectOption("#color", "H")
	d.awaitScene(`scene.layers.every(({color}) => color === "height")`)
}

func TestUpColouringAndClayStayWithTheirLayer(t *testing.T) {
	s := serveCloud(t, walledYard(), 0.5)
	d := openDesk(t, s.url)
	d.click("#up")
	d.awaitText("#up", "Y up")
	d.click("#layers .remove")
	d.awaitScene("scene.layers.length === 0")
	d.drop(savedAs(t, "hills.ply", classedHills(geom.Vec3{}, 1)))
	d.awaitScene("scene.model")
	if up := d.camera().Up; up != (geom.Vec3{0, 0, 1}) || d.text("#up-name") != "Z up" {
		t.Errorf("the next file has the up %v", up)
	}
	d.selectOption("#color", "Cl")
	d.awaitText("#legend", "Ground")
	d.drop(writeFile(t, "left.obj", slab(0)), writeFile(t, "right.obj", slab(8)))
	d.awaitScene("scene.layers[2]?.triangles")
	d.lookDownAt(geom.Vec3{11, 3, 2}, 0.1)
	clay := func() [3]int {
		return eval[[3]int](d.page, `voxcast.connection.request("pick", {camera: voxcast.viewport.camera, x: %s, y: %s}).then(({hit}) => hit.color)`, clearPlace[0], clearPlace[1])
	}
	before := clay()
	eval[bool](d.page, `(window.meshesSent = 0, voxcast.connection.on("mesh", () => meshesSent++), true)`)
	for row := 1; row <= 2; row++ {
		d.click(layerRow(row) + ".visibility")
		d.awaitScene("!scene.layers[%s].visible", row-1)
	}
	if after := clay(); after != before {
		t.Errorf("hiding one mesh turned another from %v to %v", before, after)
	}
	if sent := eval[int](d.page, "meshesSent"); sent > 0 || !d.coverOf(d.shoot("kept"))(int(clearPlace[0]), int(clearPlace[1])) {
		t.Errorf("the mesh that did not change was sent %d times more, or is not drawn", sent)
	}
	d.click(layerRow(1) + ".visibility")
	d.awaitText("#legend", "Ground")
}

func TestLayersOfOneNameAreToldApartAndRemovedOneAtATime(t *testing.T) {
	s := serve(t, web.Options{})
	d := openDesk(t, s.url)
	d.drop(savedAs(t, "scan.las", classedHills(geom.Vec3{}, 1)))
	d.drop(savedAs(t, "scan.las", classedHills(geom.Vec3{4, 0, 0}, 1)))
	d.awaitScene("scene.layers[1]?.voxels")
	d.click("#tab-save")
	d.click("#view-command")
	d.waitFor(`/scan\.las.*scan \(2\)\.las/.test(document.getElementById("text").value)`)
	d.press(kb.Escape)
	d.click("#tab-scene")
	d.selectOption("#color", "Cl")
	d.click(layerRow(1) + ".visibility")
	// A colouring takes longer than hiding a layer, so the link may show them in either order.
	d.waitFor(`['"visible":false', '"color":"classification"'].every((part) => decodeURIComponent(location.hash).includes(part))`)
	link := run(d.page, chromedp.Location())
	d.leave()
	d.visit(s.url)
	d.ask("show_layer", map[string]any{"layer": 1, "visible": true})
	d.ask("color", map[string]any{"by": "auto"})
	d.leave()
	d.visit(link)
	d.awaitScene(`!scene.layers[0].visible && scene.layers[1].color === "classification"`)
	if layers := d.awaitScene("!scene.busy").Layers; !layers[1].Visible || layers[0].Color != "auto" {
		t.Errorf("the link gave %+v", layers)
	}

	at := d.middleOf(layerRow(1) + ".remove")
	d.clickAt(at)
	d.awaitScene("scene.layers.length === 1")
	d.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(2)))
	d.ask("orient", map[string]any{"up": geom.Vec3{}}) // It waits behind any removal.
	if layers := d.awaitScene("true").Layers; len(layers) != 1 {
		t.Fatalf("a double click left %+v", layers)
	}
	d.click("#notices .link")
	d.awaitScene(`scene.layers.length === 2 && scene.layers[0].state === "ready" && !scene.layers[0].visible`)
	if first := d.text("#layers b"); first != "scan.las" {
		t.Errorf("after Undo the first row is %q", first)
	}
}

func TestReadingsGoWithTheirLayer(t *testing.T) {
	s := serve(t, web.Options{})
	yard, other := savedAs(t, "yard.ply", walledYard()), savedAs(t, "other.ply", rollingHills(geom.Vec3{0, 0, -3}, 48))
	check(t, s.handler.AddFiles(t.Context(), yard, other))
	d := openDesk(t, s.url)
	d.lookDownAt(geom.Vec3{4, 4, 0}, 0.05)
	d.click("#tool-measure")
	d.clickAt(clearPlace)
	d.awaitText("#measure-hint", "second")
	d.clickAt(place{clearPlace[0] + 40, clearPlace[1]})
	d.fact("#measured", "Distance")
	const isMeasured, isPicked = `document.querySelector("#overlay text") && measured.hasChildNodes()`, "picked.hasChildNodes()"
	const isClear = `!document.querySelector("#overlay .marks > *") && !measured.hasChildNodes() && !picked.hasChildNodes()`
	pick := func() {
		if !d.shows("#card-pick") {
			d.click("#tool-pick")
		}
		d.clickAt(clearPlace)
		d.waitFor(isPicked)
	}
	pick()
	d.click(layerRow(1) + ".remove")
	d.waitFor(isClear)
	d.click("#notices .link")
	d.waitFor(isMeasured)

	d.settle()
	pick()
	s.stop()
	s.start()
	check(t, s.handler.AddFiles(t.Context(), savedAs(t, "third.ply", walledYard())))
	d.awaitScene(`scene.layers[0]?.name === "third.ply" && scene.model`)
	d.waitFor(isClear)
}

func TestPicksGiveTheFilesOwnValuesWithinTheClip(t *testing.T) {
	bare := walledYard()
	bare.Colors = nil
	s := serveCloud(t, classedHills(geom.Vec3{0, 20, 0}, 1), 1)
	check(t, s.handler.AddCloud(t.Context(), "bare", bare))
	d := openDesk(t, s.url)
	d.click("#tool-pick")
	pickAt := func(point geom.Vec3, layer string) {
		d.lookDownAt(point, 0.05)
		eval[bool](d.page, "picked.replaceChildren() ?? true")
		d.clickAt(clearPlace)
		d.awaitText("#picked", layer)
	}
	if pickAt(geom.Vec3{4, 4, 0}, "bare"); strings.Contains(d.text("#picked"), "RGB") {
		t.Errorf("a layer without colour gives %q", d.text("#picked"))
	}
	pickAt(geom.Vec3{4, 28, 0}, "cloud")
	own := d.fact("#picked", "RGB")
	d.selectOption("#color", "Cl")
	d.awaitText("#legend", "Ground")
	if pickAt(geom.Vec3{4, 28, 0}, "cloud"); d.fact("#picked", "RGB") != own || !strings.HasSuffix(own, ", 153") {
		t.Errorf("the colour %s became %s", own, d.fact("#picked", "RGB"))
	}

	d.ask("clip", map[string]any{"box": map[string]any{"min": geom.Vec3{0, 0, 1.24}, "max": geom.Vec3{16, 16, 1.26}}})
	pickAt(geom.Vec3{8, 8, 0}, "bare")
	d.expectNumber("the height in a thin slice", d.number(d.fact("#picked", "Z")), 1.25, 0)
	d.expectNumber("its points", d.number(d.fact("#picked", "Points")), 8, 0)
}

func TestALegendTellsItsTrueRangeAndTakesAnother(t *testing.T) {
	d := openDesk(t, serveFiles(t, web.Options{Size: 8}, scanFile).url)
	d.selectOption("#color", "H")
	d.awaitText("#legend", "Data: 406.26 to 520.51")
	if marks := d.text("#legend .ends"); !strings.Contains(marks, "≤") || !strings.Contains(marks, "≥") {
		t.Errorf("the trimmed ends have the marks %q", marks)
	}
	d.settle()
	before := d.shoot("automatic")
	d.enter("#legend .ends input", 420)
	d.awaitScene("scene.legend.min === 420")
	d.enter("#legend .ends input:last-child", 430)
	d.awaitScene("scene.legend.min === 420 && scene.legend.max === 430")
	if d.shoot("set").differs(before, 12) < 0.02 {
		t.Error("the range left the picture as it was")
	}
	d.enter("#legend .ends input", 500)
	d.awaitText("#notices", "low end")
	d.click("#legend .link")
	d.awaitScene("!scene.layers[0].range")
	d.click("#legend .link")
	if legend := d.awaitScene("scene.layers[0].range").Legend; math.Abs(legend.Max-520.51) > 1e-6 || strings.Contains(d.text("#legend"), "≥") {
		t.Errorf("over all the data, the legend is %+v", legend)
	}
	d.expectNoNotice()
}

func TestDegreesAreExplainedAndKeepTheirDigits(t *testing.T) {
	s := serveFiles(t, web.Options{}, "data/las/epsg_4326.las")
	d := openDesk(t, s.url)
	d.awaitText("#layers", "is in degrees")
	d.click("#tool-pick")
	box := geom.Box(d.awaitScene("scene.model").Bounds)
	d.lookDownAt(box.Center(), 0.05)
	d.clickAt(clearPlace)
	for axis, want := range map[string]int{"X": 8, "Y": 8, "Z": 3} {
		if _, decimals, _ := strings.Cut(strings.TrimSuffix(d.fact("#picked", axis), "°"), "."); len(decimals) != want {
			t.Errorf("%s is %s", axis, d.fact("#picked", axis))
		}
	}
}

func TestABrokenFileAmongManyGetsANotice(t *testing.T) {
	s := serve(t, web.Options{})
	var paths []string
	for i := range 9 {
		paths = append(paths, savedAs(t, fmt.Sprintf("tile%d.ply", i), rollingHills(geom.Vec3{16 * float64(i%3), 16 * float64(i/3), 0}, 12)))
	}
	broken := writeFile(t, "broken.laz", "LASF and no more")
	d := openDesk(t, s.url)
	d.drop(append(paths, broken)...)
	d.awaitText("#notices .problem", "broken.laz")
	d.awaitScene(`scene.layers.filter(({voxels}) => voxels).length === 9`)
	d.expectInView("the tiles", geom.Vec3{}, 48)

	s.stop()
	s.start()
	if err := s.handler.AddFiles(t.Context(), broken, paths[0]); err == nil {
		t.Error("the broken file was taken")
	}
	d.awaitScene(`scene.layers.length === 2 && scene.layers[0].state === "failed" && scene.layers[1].voxels`)
	d.awaitText("#layers [data-state=failed]", "broken.laz")
}
