package pagetest

import (
	"math"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/viewer/wire"
	"github.com/voxcast/voxcast/web"
)

const viewWidth, viewHeight = 400, 300

var viewMiddle = place{viewWidth / 2, viewHeight / 2}

// view is a page whose window shows the viewport alone.
type view struct{ page }

// openView starts with the voxel picture, since that settles soonest.
func openView(t *testing.T, s *server, options ...chromedp.EmulateViewportOption) view {
	t.Helper()
	v := view{openWindow(t, viewWidth, viewHeight, options...)}
	v.load(s.url)
	v.act(`(() => {
		voxcast.viewport.configure({picture: "voxels"});
		document.getElementById("view").style.cssText = "position: fixed; width: 100vw; height: 100vh; z-index: 99; outline: 0";
		document.body.append(document.getElementById("view"));
	})()`)
	return v
}

func serveCloud(t *testing.T, cloud *geom.Cloud, size float64) *server {
	t.Helper()
	s := serve(t, web.Options{Size: size})
	check(t, s.handler.AddCloud(t.Context(), "cloud", cloud))
	return s
}

// rollingHills is 16 wide, with side points each way. Its coordinates are exact in float64 wherever its corner is.
func rollingHills(corner geom.Vec3, side int) *geom.Cloud {
	var xyz []float64
	var colors []float32
	for i := range side * side {
		x, y := 16*float64(i%side)/float64(side), 16*float64(i/side)/float64(side)
		xyz = append(xyz, corner[0]+x, corner[1]+y, corner[2]+math.Round(1024*math.Sin(x)*math.Cos(y/2))/1024)
		colors = append(colors, float32(x/16), float32(y/16), 0.6)
	}
	cloud := geom.NewCloud(xyz)
	cloud.Colors = colors
	return cloud
}

// walledYard is a grey floor, 16 wide, with a wall 4 high across it at x = 8.
func walledYard() *geom.Cloud {
	const side, step = 128, 0.125
	var xyz []float64
	for i := range side * side {
		a, b := step*float64(i%side), step*float64(i/side)
		if xyz = append(xyz, a, b, 0); a < 4 {
			xyz = append(xyz, 8, b, a)
		}
	}
	cloud := geom.NewCloud(xyz)
	for range xyz {
		cloud.Colors = append(cloud.Colors, 0.6)
	}
	return cloud
}

type viewStats struct {
	Points   int     `json:"points"`
	Voxels   int     `json:"voxels"`
	Cached   int     `json:"cached"`
	CellSize float64 `json:"cellSize"`
}

func (v view) stats() viewStats {
	v.t.Helper()
	return eval[viewStats](v.page, "({...voxcast.viewport.stats, cast: null})")
}

func (v view) camera() wire.Camera {
	v.t.Helper()
	return eval[wire.Camera](v.page, "voxcast.viewport.camera")
}

func (v view) lookFrom(eye, target geom.Vec3) {
	v.t.Helper()
	v.act("voxcast.viewport.setCamera({eye: %s, target: %s, fov: 60})", eye, target)
}

func (v view) configure(name string, value any) {
	v.t.Helper()
	v.act("voxcast.viewport.configure({%s: %s})", name, value)
}

func (v view) ask(request string, keys map[string]any) {
	v.t.Helper()
	v.act("voxcast.connection.request(%s, %s)", request, keys)
}

func (v view) placeOf(point geom.Vec3) place {
	v.t.Helper()
	return eval[place](v.page, "voxcast.viewport.project(%s)", point)
}

// surfaceAt asks the engine what a place shows.
func (v view) surfaceAt(at place) geom.Vec3 {
	v.t.Helper()
	return eval[geom.Vec3](v.page, `(([x, y]) => voxcast.connection.request("pick", {camera: voxcast.viewport.camera, x, y}))(%s)
		.then(({hit}) => hit.position)`, at)
}

// coverOf returns the test of whether a pixel of s shows more than the background.
func (v view) coverOf(s shot) func(x, y int) bool {
	v.t.Helper()
	background := eval[[3]int](v.page, "voxcast.connection.scene.background.map((c) => Math.round(255 * c))")
	return func(x, y int) bool { return unlike(s.rgb(x, y), background, 2) }
}

// loseContext takes WebGL away, and gives it back empty.
func (v view) loseContext() {
	v.t.Helper()
	v.act(`new Promise((resolve) => {
		const canvas = document.getElementById("view");
		const context = canvas.getContext("webgl2").getExtension("WEBGL_lose_context");
		canvas.addEventListener("webglcontextlost", () => setTimeout(() => context.restoreContext()));
		canvas.addEventListener("webglcontextrestored", resolve);
		context.loseContext();
	})`)
}
