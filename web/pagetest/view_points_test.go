package pagetest

import (
	"math"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// indexed is a condition on a scene whose first layer has all of its nodes.
const indexed = "voxcast.connection.scene.layers[0]?.nodes && voxcast.connection.scene.layers[0].indexing === null"

func openPoints(t *testing.T, s *server) view {
	t.Helper()
	v := openView(t, s)
	v.waitFor(indexed)
	// How much a slow browser draws depends on the machine's load.
	v.act(`import("./view/pace.js").then(({Pace}) => { Pace.prototype.learn = () => {} })`)
	v.configure("picture", "points")
	return v
}

// holes returns how much of the picture's middle shows the background.
func (v view) holes(s shot) float64 {
	v.t.Helper()
	covers := v.coverOf(s)
	return 4 * s.share(func(x, y int) bool {
		return 4*max(x-viewWidth/2, viewWidth/2-x) < viewWidth && 4*max(y-viewHeight/2, viewHeight/2-y) < viewHeight && !covers(x, y)
	})
}

func TestPointsCloseSurfacesUnderABudgetAndComeApartUpClose(t *testing.T) {
	const side, budget = 640, 100_000
	v := openPoints(t, serveCloud(t, rollingHills(geom.Vec3{}, side), 1))
	v.act(`(() => {
		const {viewport} = voxcast, gl = document.getElementById("view").getContext("webgl2");
		const bufferData = gl.bufferData.bind(gl), deleteBuffer = gl.deleteBuffer.bind(gl);
		window.bytes = new Map();
		gl.bufferData = (...call) => bufferData(...call) ?? bytes.set(gl.getParameter(gl.ARRAY_BUFFER_BINDING), call[1].byteLength);
		gl.deleteBuffer = (buffer) => deleteBuffer(buffer) ?? bytes.delete(buffer);
		viewport.configure({picture: "voxels"});
	})()`)
	v.act(`voxcast.viewport.configure({picture: "points", budget: %s})`, budget)
	v.act(`voxcast.viewport.addEventListener("draw", () => { window.most = Math.max(window.most ?? 0, voxcast.viewport.stats.points) })`)
	spot := geom.Vec3{2 * math.Pi, 8, 0}
	for _, height := range []float64{14, 5, 2} {
		v.lookFrom(spot.Add(geom.Vec3{0, -height / 4, height}), spot)
		if holes, stats := v.holes(v.shoot("closed")), v.stats(); holes > 0.001 || stats.Voxels > 0 {
			t.Errorf("from a height of %v, %.4f of the ground is holes, with %+v", height, holes, stats)
		}
	}
	v.lookFrom(spot.Add(geom.Vec3{0, -0.01, 0.2}), spot)
	if holes := v.holes(v.shoot("single")); holes < 0.7 || holes > 0.99 {
		t.Errorf("up close, %.3f of the picture lies between the points", holes)
	}

	for i := range 9 {
		corner := geom.Vec3{2 + 6*float64(i%3), 2 + 6*float64(i/3), 0}
		v.lookFrom(corner.Add(geom.Vec3{0, -0.5, 3}), corner)
	}
	most, cached := eval[int](v.page, "most"), v.stats().Cached
	uploaded := eval[int](v.page, "[...bytes.values()].reduce((a, b) => a + b)") / 16
	if most > budget || cached > 2*budget+5000 || uploaded > 2*budget {
		t.Errorf("up to %d points were drawn, %d are held and %d uploaded, on a budget of %d", most, cached, uploaded, budget)
	}

	v.configure("budget", 4000)
	v.lookFrom(spot.Add(geom.Vec3{0, -3, 14}), spot)
	if holes, points := v.holes(v.shoot("few")), v.stats().Points; holes > 0.1 || points > 4000 {
		t.Errorf("a budget smaller than the root draws %d points, and leaves %.3f in holes", points, holes)
	}
}

func TestPointsAreLitClippedRecolouredAndRestored(t *testing.T) {
	v := openPoints(t, serveCloud(t, rollingHills(geom.Vec3{}, 300), 1))
	v.act("voxcast.viewport.setCamera({eye: [8, 8, 20], target: [8, 8, 0], up: [0, 1, 0], pixel_size: 0.0625})")
	lit := v.shoot("lit")
	v.configure("edl", false)
	whole := v.shoot("unlit")
	if at := v.placeOf(geom.Vec3{12, 4, 0}); unlike(whole.rgb(int(at[0]), int(at[1])), [3]int{191, 64, 153}, 4) || lit.differs(whole, 4) < 0.1 {
		t.Errorf("a point has the colour %v, or eye-dome lighting changes nothing", whole.rgb(int(at[0]), int(at[1])))
	}
	v.ask("clip", map[string]any{"box": wire.Box{Min: geom.Vec3{2, 4, -2}, Max: geom.Vec3{10, 8, 2}}})
	clipped := v.shoot("clipped")
	if area := clipped.share(v.coverOf(clipped)) * viewWidth * viewHeight / 256; area < 32 || area > 35 {
		t.Errorf("a box of 8 by 4 keeps an area of %.1f", area)
	}
	v.ask("clip", map[string]any{"box": nil})

	before := v.stats().Points
	v.act(`(async () => {
		const {connection, viewport} = voxcast;
		viewport.addEventListener("draw", () => { window.fewest = Math.min(window.fewest ?? Infinity, viewport.stats.points) });
		for (let i = 0; i < 11; i++) await connection.request("color", {by: i & 1 ? "rgb" : "height"});
	})()`)
	recoloured := v.shoot("recoloured")
	if fewest := eval[int](v.page, "fewest"); fewest != before || recoloured.differs(whole, 8) < 0.9*whole.share(v.coverOf(whole)) {
		t.Errorf("new colours did not show, or took %d points down to %d", before, fewest)
	}

	v.loseContext()
	if share := v.shoot("restored").differs(recoloured, 2); share > 0 {
		t.Errorf("after a lost context, %.4f of the picture differs", share)
	}
}

func TestAPointKeepsStillAtTheFarEndOfAWideSurvey(t *testing.T) {
	const width, pixel = 10_000, 0.0002
	corner := geom.Vec3{700_000, 5_000_000, 0}
	var xyz []float64
	for i := range 11 * 11 {
		xyz = append(xyz, corner[0]+width*float64(i%11)/10, corner[1]+width*float64(i/11)/10, 0)
	}
	v := openPoints(t, serveCloud(t, geom.NewCloud(xyz), 100))
	point := corner.Add(geom.Vec3{width, width, 0})
	for _, pixelSize := range []float64{0, pixel} {
		var first place
		for step := range 4 {
			target := point.Add(geom.Vec3{1.3, 0.7, 0}.Scale(pixel * float64(step)))
			v.act("voxcast.viewport.setCamera({eye: %s, target: %s, fov: 60, pixel_size: %s})", target.Add(geom.Vec3{0.03, -0.04, 0.05}), target, pixelSize)
			s, want := v.shoot("still"), v.placeOf(point)
			covers := v.coverOf(s)
			var off place
			disc := viewWidth * viewHeight * s.share(func(x, y int) bool {
				if covers(x, y) {
					off = place{off[0] + float64(x) + 0.5 - want[0], off[1] + float64(y) + 0.5 - want[1]}
				}
				return covers(x, y)
			})
			// A node's float32 may leave the point off its place, but by the same in every picture.
			if off = (place{off[0] / disc, off[1] / disc}); step == 0 {
				first = off
			}
			if !(math.Hypot(off[0]-first[0], off[1]-first[1]) < 0.4 && math.Hypot(off[0], off[1]) < 4) {
				t.Errorf("with a pixel size of %v, a point that lay %.2f pixels off now lies %.2f off", pixelSize, first, off)
			}
		}
	}
}
