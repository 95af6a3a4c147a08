package pagetest

import (
	"math"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/web"
)

// returnsAlong tells which of so many even steps across the range image, at a share of its height, show a return.
func (d desk) returnsAlong(height float64, steps int) string {
	d.t.Helper()
	return eval[string](d.page, `((canvas, height, steps) => Array.from({length: steps}, (_, i) =>
		canvas.getContext("2d").getImageData((i + 0.5) / steps * canvas.width, height * canvas.height, 1, 1).data[3] ? "#" : ".").join(""))
		(document.getElementById("range-image"), %s, %s)`, height, steps)
}

func TestDraggedSensorsShowWhatTheySee(t *testing.T) {
	const pixel = 0.1
	d := openDesk(t, serveCloud(t, walledYard(), 0.25).url)
	d.lookDownAt(geom.Vec3{6, 8, 0}, pixel)
	d.act(`voxcast.connection.on("sweep", ({sensor}) => { window.swept = sensor?.yaw })`)
	d.press("l")
	d.awaitScene("scene.sensor")
	d.selectOption("#sensor-model", "V")
	d.awaitScene(`scene.sensor.model === "vlp16"`)
	d.clickAt(clearPlace)
	placed := d.awaitScene("Math.abs(scene.sensor.position[0] - 6) < 0.2").Sensor.Position

	d.dragBy("#sensor-handle", -30, 10)
	want := placed.Add(geom.Vec3{-30 * pixel, -10 * pixel, 0})
	d.expectNear("the dragged sensor", d.awaitScene("Math.abs(scene.sensor.position[0] - %s) < 0.01", want[0]).Sensor.Position, want, 0.01)

	want[2] = 1 // So low that the floor is nearer than the wall.
	d.enter("#sensor-2", want[2])

	// Above the horizon there is only the wall. Heading along x it is ahead, and heading along y it is to the right.
	expectWall := func(yaw float64, want string) {
		t.Helper()
		// Only the last step is by key, since each one is swept. Without the event, any news would put the slider back.
		d.act(`((slider) => { slider.value = %s - 1; slider.dispatchEvent(new Event("input")); slider.focus() })(document.getElementById("sensor-yaw"))`, yaw)
		d.press(kb.ArrowRight)
		d.awaitScene("scene.sensor.yaw === %s", yaw)
		d.waitFor("window.swept === %s", yaw)
		if got := d.returnsAlong(0.3, 8); got != want {
			t.Errorf("at a heading of %v, the range image shows %s; want %s", yaw, got, want)
		}
	}
	expectWall(0, "...##...")
	expectWall(90, ".....##.")
	d.record("lidar")

	// The nearest return is where the lowest beam, 15° down, meets the top of the floor's voxels.
	floor := d.surfaceAt(clearPlace)[2]
	d.expectNumber("the nearest range", d.number(d.text("#sweep-reach")), (want[2]-floor)/math.Sin(15*math.Pi/180), 0.02)

	d.click("#sensor-command")
	d.awaitText("#text-title", "sensor")
	if line := d.text("#text"); !strings.Contains(line, "--lidar vlp16") || !strings.Contains(line, "--heading 90") {
		t.Errorf("the command is %s", line)
	}
	d.press(kb.Escape)

	d.choose("sensor-kind", "camera")
	camera := d.awaitScene(`scene.sensor.kind === "camera"`).Sensor.Camera
	d.expectNear("the camera's aim", camera.Target.Sub(camera.Eye), geom.Vec3{0, 1, 0}, 1e-9)
	d.waitFor(`document.getElementById("range-image").width === %s`, camera.Width)
	if got := d.returnsAlong(0.4, 20); !strings.HasPrefix(got, "..........") || !strings.HasSuffix(got, "#") {
		t.Errorf("with the wall on its right, the camera sees %s", got)
	}
	d.record("camera")

	for _, up := range []geom.Vec3{{0, 1, 0}, {1, 0, 0}, {0.8, 0, 0.6}} {
		aim := eval[geom.Vec3](d.page, `import("./ui/sensor-pose.js").then(({aimOf}) => aimOf({yaw: 35, tilt: 0}, %s))`, up)
		d.expectNear("the marker's aim beside the sweep's", aim, picture.LevelAxes(up, 35)[0], 1e-9)
	}

	d.choose("sensor-kind", "off")
	d.waitFor(`!document.getElementById("sweep").checkVisibility()`)
	d.expectNoNotice()
}

func TestASensorStandsOnASparseSurveyAndItsCardsFit(t *testing.T) {
	const file = "data/las/autzen-utm.las"
	d := desk{view{openWindow(t, 1280, 720)}}.visit(serveFiles(t, web.Options{}, file).url)
	d.choose("picture", "points")
	d.waitFor("voxcast.viewport.stats.points > 0")
	d.act(`voxcast.connection.on("sweep", (sweep) => { window.swept = sweep })`)
	d.press("l")
	stood := d.awaitScene("scene.sensor").Sensor.Position
	d.expectNumber("the sensor's height", stood[2]-d.groundBelow(stood), 1.7, 0.01)
	d.waitFor(`window.swept?.returns > 0 && document.getElementById("sensor-range").placeholder === "120"`)
	d.enter("#sensor-range", 900)
	d.enter("#sensor-yaw-value", 270.5)
	d.enter("#sensor-tilt-value", -7.5)
	d.waitFor("(({yaw, tilt}) => yaw === -89.5 && tilt === -7.5)(swept.sensor) && swept.max_range === 900")
	expectFit := func(card string) {
		t.Helper()
		d.record(card)
		const cut = `[...document.querySelectorAll(%s + ", " + %s + " :is(dl, [type=number])")]
			.filter((part) => part.scrollWidth > part.clientWidth || part.scrollHeight > part.clientHeight).map(({id}) => id)`
		if parts := eval[[]string](d.page, cut, "#card-"+card, "#card-"+card); len(parts) > 0 {
			t.Errorf("%v do not show all that they hold", parts)
		}
	}
	expectFit("sensor")

	d.choose("sensor-kind", "off")
	d.press("p")
	point := readCloud(t, sharedtest.Path(t, file)).Point(0)
	d.lookFrom(point.Add(geom.Vec3{0, -1, 900}), point)
	d.press("+" + kb.Enter)
	d.fact("#picked", "gps_time")
	expectFit("pick")
}

func TestASensorStandsAsTallOnASurveyInFeet(t *testing.T) {
	d := openDesk(t, serveFiles(t, web.Options{Size: 8}, scanFile).url)
	d.press("l")
	stood := d.awaitScene("scene.sensor").Sensor.Position
	d.expectNumber("the sensor's height", stood[2]-d.groundBelow(stood), 5.6, 0.01)
}

func (d desk) groundBelow(point geom.Vec3) float64 {
	d.t.Helper()
	return eval[float64](d.page, `voxcast.connection.request("pick", {x: 1, y: 1, camera:
		{eye: %s, target: %s, up: [0, 1, 0], fov: 60, width: 2, height: 2}}).then(({hit}) => hit.position[2])`, point, point.Sub(geom.Vec3{0, 0, 1}))
}
