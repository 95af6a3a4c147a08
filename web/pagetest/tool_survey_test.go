package pagetest

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/cli"
	"github.com/voxcast/voxcast/web"
)

const (
	foot       = 0.3048
	markupName = "=<img src=x>"
)

// stockyard is 20 metres wide, with a point every quarter and heights in feet. It has ground at 100, a cone of radius 4
// and height 10 in its middle, and a roof at 130 over its north-west. A point's markupName is its column.
func stockyard() *geom.Cloud {
	var xyz []float64
	var classes, columns []uint8
	for i := range 81 * 81 {
		x, y := float64(i%81)/4, float64(i/81)/4
		z := 100 + math.Round(100*max(0, 10-2.5*math.Hypot(x-10, y-10)))/100
		xyz, classes, columns = append(xyz, x, y, z), append(classes, 2), append(columns, uint8(i%81))
		if x < 3 && y > 17 {
			xyz, classes, columns = append(xyz, x, y, 130), append(classes, 6), append(columns, uint8(i%81))
		}
	}
	cloud, n := geom.NewCloud(xyz), len(classes)
	cloud.Attributes = []geom.NamedArray{{Name: "classification", Array: geom.NewArray(classes, n)}, {Name: markupName, Array: geom.NewArray(columns, n)}}
	cloud.Georeference = &geom.Georeference{Unit: "metre", HeightUnit: "foot"}
	return cloud
}

func serveStockyard(t *testing.T) *server {
	t.Helper()
	s, path := serve(t, web.Options{Size: 0.25}), filepath.Join(t.TempDir(), "yard.npz")
	check(t, format.Write(t.Context(), path, stockyard()))
	check(t, s.handler.AddFiles(t.Context(), path))
	return s
}

// openStockyard shows its real points from above, clear of a tool's card.
func openStockyard(t *testing.T) desk {
	t.Helper()
	d := openDesk(t, serveStockyard(t).url)
	d.configure("picture", "points")
	d.lookDownAt(geom.Vec3{8, 6, 200}, 0.1)
	d.click("#notices button") // It says that the units are mixed.
	return d
}

// draw clicks points of the ground, each once the one before has been taken.
func (d desk) draw(tool string, places ...[2]float64) {
	d.t.Helper()
	for i, at := range places {
		d.clickAt(d.placeOf(geom.Vec3{at[0], at[1], 100}))
		d.waitFor("document.getElementById(%s)", fmt.Sprintf("%s-point-%d", tool, i))
	}
}

func TestReadingsHaveTheLayersUnits(t *testing.T) {
	d := openStockyard(t)
	d.press("p")
	d.clickAt(d.placeOf(geom.Vec3{10, 10, 110}))
	if x, z := d.fact("#picked", "X"), d.fact("#picked", "Z"); x != "10.000 m" || z != "110.000 ft" {
		t.Errorf("the top of the cone is at %s and %s", x, z)
	}
	d.press("m")
	d.clickAt(d.placeOf(geom.Vec3{10, 10, 110}))
	d.awaitText("#measure-hint", "second")
	d.clickAt(d.placeOf(geom.Vec3{14, 10, 100}))
	for name, want := range map[string]string{"Distance": "5.029 m", "Horizontal": "4.000 m", "Vertical": "10.000 ft", "Slope": "37.3°"} {
		if got := d.fact("#measured", name); got != want {
			t.Errorf("%s is %s; want %s", name, got, want)
		}
	}
	d.awaitText("#scale-length", "10 m")
	d.awaitText("#legend", "Height (ft)")
	d.awaitText("#layers", "of size\u00a00.25 m")
}

func TestAFilterHoldsForThePictureTheLinkTheCommandAndTheSavedPoints(t *testing.T) {
	d, roof := openStockyard(t), geom.Vec3{1, 19, 130}
	d.press("p")
	expectHeight := func(want string) {
		t.Helper()
		d.settle()
		d.clickAt(d.placeOf(roof))
		d.awaitText("#picked", want)
	}
	expectHeight("130.000 ft")
	d.click("#filter summary")
	d.awaitText("#filter-classes", "Building (6)144")
	d.click("#filter-classes [value='6']")
	d.awaitScene("scene.layers[0].filter && !scene.busy")
	expectHeight("100.000 ft")
	d.expectNumber("the height drawn under the roof", d.surfaceAt(d.placeOf(roof))[2], 100, 1)

	d.selectOption("#filter-add", "=")
	d.enter("#filter-ranges .max", 39)
	want := d.awaitScene("scene.layers[0].filter.ranges[0]?.max === 39").Layers[0].Voxels
	d.awaitText("#filter-ranges", markupName)
	d.awaitText("#layers", "filtered")
	d.record("filtered")
	d.waitFor(`decodeURIComponent(location.hash).includes('"max":39')`)
	link := eval[string](d.page, "location.href")
	d.click("#filter-clear")
	d.awaitScene("!scene.layers[0].filter")
	d.leave()
	d.load(link)
	d.awaitScene("scene.layers[0].voxels === %s", want)

	d.click("#tab-save")
	d.click("#view-command")
	d.awaitText("#text-title", "command")
	line := d.text("#text")
	d.click("#text-dialog button")
	words := strings.Fields(line)
	where := strings.Split(line, "'")[1]
	t.Chdir(t.TempDir())
	if status := cli.Main([]string{words[1], words[2], words[3], where, "-o", "kept.npz", "--device", "cpu"}); status != 0 || readCloud(t, "kept.npz").Len() != 40*81 {
		t.Errorf("the filter of %s ended with %d, or kept other points", line, status)
	}

	d.ask("clip", map[string]any{"box": map[string]any{"min": geom.Vec3{0, 15, 0}, "max": geom.Vec3{20, 20, 200}}})
	d.awaitText("#points-note", "lie in the clip box and pass its filter")
	saved := readCloud(t, d.download("#save-points", "yard-part.laz"))
	if box, _ := saved.Bounds(); saved.Len() != 40*21 || box != (geom.Box{Min: geom.Vec3{0, 15, 100}, Max: geom.Vec3{9.75, 20, 100}}) {
		t.Errorf("saved %d points in %v", saved.Len(), box)
	}
}

func TestAProfileChartsAndSavesThePointsAlongItsLine(t *testing.T) {
	d := openStockyard(t)
	d.lookDownAt(geom.Vec3{13, 6, 200}, 0.1)
	d.click("#tool-profile")
	d.draw("profile", [2]float64{2, 10}, [2]float64{18, 10})
	d.enter("#profile-width", 0.1)
	d.awaitText("#chart-facts", "65 points")
	d.awaitText("#chart-reading", "100.000 to 110.000 ft")
	d.enter("#profile-width", 0.6)
	d.awaitText("#chart-facts", "195 points")

	// The line's middle is 21 pixels right of the chart's, which has its labels on the left.
	box := eval[[3]float64](d.page, `(({x, y, width}) => [x + width / 2 + 21, y, width])(document.getElementById("chart").getBoundingClientRect())`)
	top := place{box[0], box[1] + 1}
	d.clickAt(top)
	d.awaitText("#chart-reading", "Height 110.000 ft at 8.000 m")
	ring := eval[place](d.page, `(({x, y}) => [x + 6, y + 6])(document.getElementById("chart-ring").getBoundingClientRect())`)
	if picture := d.shoot("profile"); !unlike(picture.rgb(int(ring[0]), int(ring[1])), picture.rgb(int(ring[0])+100, int(ring[1])+3), 60) {
		t.Error("the chart has no dot where it reads one")
	}

	text, err := os.ReadFile(d.download("#profile-csv", "yard-profile.csv"))
	check(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	check(t, err)
	if want := []string{"x", "y", "z", "station (metre)", "offset (metre)", "classification", "'" + markupName}; len(rows) != 196 || !slices.Equal(rows[0], want) ||
		!slices.Equal(rows[98], []string{"10", "10", "110", "8", "0", "2", "40"}) {
		t.Errorf("the file has %d rows, under %q, and in the middle %q", len(rows), rows[0], rows[len(rows)/2])
	}

	d.dragBy("#profile-point-1", -79, 0)
	d.awaitText("#chart-facts", "99 points")
	d.click("#profile-undo")
	d.waitFor(`document.getElementById("profile-plate").hidden`)
}

func TestAVolumeStandsOnTheGroundAroundItUntilABaseIsTyped(t *testing.T) {
	d := openStockyard(t)
	d.click("#tool-volume")
	d.draw("volume", [2]float64{5, 5}, [2]float64{15, 5}, [2]float64{15, 15}, [2]float64{5, 15})
	expect := func(above, below float64) {
		t.Helper()
		d.waitFor(`document.getElementById("volumes").ariaBusy === "false"`)
		d.expectNumber("the volume above", d.number(d.fact("#volumes", "Above the base")), above, above/100)
		d.expectNumber("the volume below", d.number(d.fact("#volumes", "Below it")), below, above/100)
	}
	cone := math.Pi * 4 * 4 * 10 * foot / 3
	expect(cone, 0)
	if area, base, net := d.fact("#volumes", "Area"), d.text("#volume-base"), d.fact("#volumes", "Net"); area != "100 m²" || base != "100" || !strings.HasSuffix(net, " m³") {
		t.Errorf("%s stand on %s at %s", net, area, base)
	}
	d.awaitText("#volume-hint", "ground points alone")
	d.awaitText("#volume-base-unit", "ft")
	d.record("volume")
	d.enter("#volume-base", 99)
	expect(cone+100*foot, 0)
	d.enter("#volume-size", 0.0001)
	d.awaitText("#volume-hint", "give cells of 0.005 or more")
	d.dragBy("#volume-point-0", 130, -50)
	d.awaitText("#volume-hint", "crosses itself")
	d.expectNoNotice()
}

func TestALongReadingCanBeCancelled(t *testing.T) {
	d := openStockyard(t)
	// The request is held back until it is called off, as if it were still reading.
	d.act(`((connection) => {
		const {send, request} = Object.getPrototypeOf(connection);
		const stopped = Promise.withResolvers();
		connection.request = (type, keys) => type === "volume" ? stopped.promise : request.call(connection, type, keys);
		connection.send = (type, keys) => type === "stop_reading" && keys.of === "volume" ? stopped.resolve({type: "done"}) : send.call(connection, type, keys);
	})(voxcast.connection)`)
	d.click("#tool-volume")
	d.draw("volume", [2]float64{5, 5}, [2]float64{15, 5}, [2]float64{15, 15})
	d.click("#volume-reading button")
	d.awaitText("#volume-hint", "Cancelled")
	if d.shows("#volume-reading") || d.fact("#volumes", "Area") != "50 m²" {
		t.Error("the progress has stayed, or the area has not")
	}
}

func TestAProfileLeavesRoomOnAPhone(t *testing.T) {
	d := desk{view{openWindow(t, 360, 680, chromedp.EmulateMobile, chromedp.EmulateTouch)}}.visit(serveStockyard(t).url)
	d.tap("#notices button")
	d.tap("#tool-profile")
	for i, x := range []float64{3, 17} {
		d.touch(0, []place{d.placeOf(geom.Vec3{x, 10, 100})})
		d.waitFor("document.getElementById(%s)", fmt.Sprintf("profile-point-%d", i))
	}
	d.awaitText("#chart-facts", "points")
	d.expectRoom("a profile")
}
