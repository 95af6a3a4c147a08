package pagetest

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/input"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/internal/viewer/wire"
	"github.com/voxcast/voxcast/web"
)

// expectAgreement checks that the voxel picture shows something, and that the hit map has the same outline and colours.
func (v view) expectAgreement(name string) {
	v.t.Helper()
	// The hit map comes first, since the voxel picture takes its brightness from it.
	v.configure("picture", "auto")
	cast := v.shoot(name + "-cast")
	v.configure("picture", "voxels")
	drawn := v.shoot(name + "-drawn")
	inDrawn, inCast := v.coverOf(drawn), v.coverOf(cast)
	covered := drawn.share(inDrawn)
	// An anti-aliased edge spreads by a pixel.
	nearDrawn := func(x, y int) bool {
		return inDrawn(x, y) || inDrawn(x-1, y) || inDrawn(x+1, y) || inDrawn(x, y-1) || inDrawn(x, y+1)
	}
	outline := drawn.share(func(x, y int) bool { return inDrawn(x, y) && !inCast(x, y) || inCast(x, y) && !nearDrawn(x, y) })
	// Only the hit map has shadows.
	color, changed := drawn.differs(cast, 70), drawn.differs(cast, 2)
	v.t.Logf("%s: %.3f is covered; the outlines differ in %.4f, the colours widely in %.4f and at all in %.3f", name, covered, outline, color, changed)
	if covered < 0.05 || outline > 0.02*covered || color > 0.12*covered || changed < 0.1*covered {
		v.t.Errorf("%s: the picture is empty, or the hit map disagrees with it or did not show", name)
	}
}

func TestVoxelPictureAndHitMapAgree(t *testing.T) {
	v := openView(t, serveCloud(t, rollingHills(geom.Vec3{}, 128), 0.25))
	v.expectAgreement("home")
	v.lookFrom(geom.Vec3{3, 2, 2}, geom.Vec3{6, 5, 0})
	v.expectAgreement("close")
	v.act("voxcast.viewport.frame()")
	v.configure("orthographic", true)
	whole := v.shoot("whole")
	v.ask("clip", map[string]any{"box": wire.Box{Min: geom.Vec3{2.1, 3.1, -0.6}, Max: geom.Vec3{12.2, 13.3, 2}}})
	clipped := v.shoot("clipped")
	if before, after := whole.share(v.coverOf(whole)), clipped.share(v.coverOf(clipped)); after > 0.6*before {
		t.Errorf("the clip box took the cover from %.3f to %.3f", before, after)
	}
	v.act("voxcast.viewport.previewClip(null)")
	if share := v.shoot("previewed").differs(whole, 2); share > 0 {
		t.Errorf("a preview of no clip box differs from none in %.4f", share)
	}
	v.act("voxcast.viewport.previewClip(undefined)")
	v.expectAgreement("orthographic")
}

func TestRealScanDrawsFromTheGPU(t *testing.T) {
	devicetest.EachGPU(t, func(t *testing.T, device *engine.Device) {
		s := serveOn(t, device, web.Options{Size: 0.1})
		check(t, s.handler.AddFiles(t.Context(), sharedtest.Path(t, "data/pcd/room_scan1.pcd")))
		v := openView(t, s)
		if id := eval[string](v.page, "voxcast.connection.scene.device.id"); id != device.Info().ID {
			t.Fatalf("the page's device is %s; want %s", id, device.Info().ID)
		}
		v.expectAgreement("room")
	})
}

func TestMeshDraws(t *testing.T) {
	s := serve(t, web.Options{})
	check(t, s.handler.AddFiles(t.Context(), sharedtest.Path(t, "data/obj/spot_low_resolution.obj")))
	v := openView(t, s)
	if voxels := v.stats().Voxels; voxels != 0 {
		t.Errorf("the mesh is drawn as %d voxels", voxels)
	}
	v.expectAgreement("mesh")
}

func TestBudgetIsKeptAndDetailFollowsTheCamera(t *testing.T) {
	const budget, size = 12_000, 1.0 / 32
	v := openView(t, serveCloud(t, rollingHills(geom.Vec3{}, 512), size))
	v.configure("budget", budget)
	v.act(`voxcast.viewport.addEventListener("draw", () => {
		window.mostVoxels = Math.max(window.mostVoxels ?? 0, voxcast.viewport.stats.voxels);
	})`)
	far := v.stats()
	v.record("far")
	v.scroll(viewMiddle, -1900)
	near := v.stats()
	v.record("near")
	if far.Voxels < budget/2 || far.CellSize < 2*size || near.CellSize != size {
		t.Errorf("zooming in went from %+v to %+v; want a used budget, and then cells of %g", far, near, size)
	}
	for _, corner := range []geom.Vec3{{2, 2, 0}, {14, 2, 0}, {2, 14, 0}, {14, 14, 0}} {
		v.lookFrom(corner.Add(geom.Vec3{0, -1, 2}), corner)
	}
	if most, cached := eval[int](v.page, "mostVoxels"), v.stats().Cached; most > budget || cached > 4*budget {
		t.Errorf("up to %d voxels were drawn and %d are held, on a budget of %d", most, cached, budget)
	}

	v.act("voxcast.viewport.frame()")
	v.configure("budget", 300)
	if voxels := v.stats().Voxels; voxels == 0 || voxels > 300 {
		t.Errorf("a budget smaller than the root tile draws %d voxels", voxels)
	}
}

func TestOldModelShowsUntilTheNewOneCan(t *testing.T) {
	v := openView(t, serveCloud(t, rollingHills(geom.Vec3{}, 128), 0.5))
	v.act(`voxcast.viewport.addEventListener("draw", () => {
		window.fewestVoxels = Math.min(window.fewestVoxels ?? Infinity, voxcast.viewport.stats.voxels);
	})`)
	before := v.stats()
	v.ask("voxelize", map[string]any{"size": 0.125})
	if after, fewest := v.stats(), eval[int](v.page, "fewestVoxels"); after.CellSize != 0.125 || fewest < before.Voxels/2 {
		t.Errorf("a finer size went from %+v to %+v, by way of a picture of %d voxels", before, after, fewest)
	}
}

func TestSlowFramesShrinkTheMovingPicture(t *testing.T) {
	v := openView(t, serveCloud(t, rollingHills(geom.Vec3{}, 256), 1.0/16))
	still := v.stats().Voxels
	// The page's clock is made to run fast, so that every frame looks slow, whatever the machine.
	moving := eval[[2]int](v.page, `new Promise((resolve) => {
		const {viewport} = voxcast, {eye, target} = viewport.camera, now = performance.now.bind(performance);
		performance.now = () => 1000 * now();
		let frames = 0, shrunk = false;
		const nudge = () => viewport.setCamera({eye: [eye[0] + 1e-6 * ++frames, eye[1], eye[2]], target});
		viewport.addEventListener("draw", () => {
			const width = document.getElementById("view").width;
			shrunk ||= width < viewport.camera.width;
			if (shrunk) resolve([viewport.stats.voxels, width]);
			else nudge();
		});
		nudge();
	})`)
	v.settle()
	if width := eval[int](v.page, `document.getElementById("view").width`); moving[0] > still/2 || width != viewWidth || v.stats().Voxels < still*9/10 {
		t.Errorf("%d voxels became %d at a width of %d while moving, and %d at %d afterwards", still, moving[0], moving[1], v.stats().Voxels, width)
	}
}

func TestMapCoordinatesDrawTheSame(t *testing.T) {
	var shots []shot
	for i, corner := range []geom.Vec3{{}, {700000, 5000000, 0}} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			v := openView(t, serveCloud(t, rollingHills(corner, 128), 0.125))
			v.drag(input.MouseButtonLeft, viewMiddle, place{170, 160})
			v.scroll(place{220, 160}, -600)
			drawn := v.shoot("drawn")
			// How fine a shaded hit map gets depends on the machine's load. Normals are the same at any quality.
			v.act(`voxcast.viewport.configure({picture: "engine", mode: "normal"})`)
			shots = append(shots, drawn, v.shoot("cast"))
			if covered := drawn.share(v.coverOf(drawn)); covered < 0.5 {
				t.Errorf("the picture covers %.3f", covered)
			}
		})
	}
	if len(shots) < 4 {
		t.SkipNow() // The subtests say why.
	}
	if drawn, cast := shots[0].differs(shots[2], 3), shots[1].differs(shots[3], 3); drawn > 0.0005 || cast > 0.0005 {
		t.Errorf("moving the cloud changed %.5f of the voxel picture and %.5f of the hit map", drawn, cast)
	}
}

func TestEngineModeCastsSmallWhileMovingAndWholeAtRest(t *testing.T) {
	v := openView(t, serveCloud(t, rollingHills(geom.Vec3{}, 128), 0.25))
	// The device is made to look slow, whatever it is.
	v.act(`voxcast.connection.on("hit_map", (map) => { map.seconds = 1e-5 * map.width * map.height; })`)
	v.configure("picture", "engine")
	moving := eval[wire.HitMap](v.page, `new Promise((resolve) => {
		const {connection, viewport} = voxcast;
		let casts = 0;
		const spin = setInterval(() => viewport.setCamera({eye: [Math.sin(Date.now() / 500), -9, 12], target: [8, 8, 0]}), 10);
		connection.on("hit_map", ({quality, width}) => {
			if (quality !== "draft" || ++casts < 3) return;
			clearInterval(spin);
			resolve({width});
		});
	})`)
	v.settle()
	still := eval[wire.HitMap](v.page, "({...voxcast.viewport.stats.cast, arrays: null})")
	if moving.Width > viewWidth/3 || still.Width != viewWidth || still.Quality != "fine" {
		t.Errorf("the hit map was %d wide while moving, and is %d wide and %s at rest", moving.Width, still.Width, still.Quality)
	}
}

func TestTintRespectsOcclusion(t *testing.T) {
	v := openView(t, serveCloud(t, walledYard(), 0.125))
	v.lookFrom(geom.Vec3{8, 2, 24}, geom.Vec3{8, 8, 0})
	position := geom.Vec3{1, 8, 1}
	sensors := map[string]wire.Sensor{
		"lidar":  {Kind: "lidar", Model: "vlp16", Position: position},
		"camera": {Kind: "camera", Camera: wire.Camera{Eye: position, Target: geom.Vec3{8, 8, 0}, Up: geom.Vec3{0, 0, 1}, FOV: 70, Width: 48, Height: 36}},
	}
	// The floor is grey, the tint blue-green, and the returns yellow.
	tintAround := func(s shot, point geom.Vec3) float64 {
		const reach = 8
		at, count := v.placeOf(point), 0.0
		for i := range 4 * reach * reach {
			if color := s.rgb(int(at[0])-reach+i%(2*reach), int(at[1])-reach+i/(2*reach)); color[1] > color[0]+30 {
				count++
			}
		}
		return count / (4 * reach * reach)
	}
	for name, sensor := range sensors {
		v.act(`new Promise((swept) => {
			voxcast.connection.on("sweep", swept);
			voxcast.connection.send("sensor", {sensor: %s});
		})`, sensor)
		for _, picture := range []string{"engine", "points", "voxels"} {
			v.configure("picture", picture)
			s := v.shoot(name + "-" + picture)
			seen, hidden := tintAround(s, geom.Vec3{6, 9.5, 0}), tintAround(s, geom.Vec3{12, 9.5, 0})
			// Among points, even the nearest ring of returns lies on the tint.
			yellow := map[string]int{"engine": 50, "voxels": 50, "points": 20}[picture]
			returns := s.share(func(x, y int) bool { return s.rgb(x, y)[0] > s.rgb(x, y)[2]+yellow })
			if seen < 0.5 || hidden > 0 || returns < 0.002 {
				t.Errorf("%s over %s: %.2f is tinted before the wall and %.2f behind it, and returns cover %.4f", name, picture, seen, hidden, returns)
			}
		}
	}
	v.ask("sensor", map[string]any{"sensor": nil})
	if left := tintAround(v.shoot("none"), geom.Vec3{6, 9.5, 0}); left > 0 {
		t.Errorf("with no sensor, %.2f is still tinted", left)
	}
}

func TestViewSurvivesALostContextAndARestart(t *testing.T) {
	hills := rollingHills(geom.Vec3{}, 128)
	s := serveCloud(t, hills, 0.25)
	v := openView(t, s)
	v.lookFrom(geom.Vec3{-2, 1, 6}, geom.Vec3{6, 6, 0})
	before, camera := v.shoot("before"), v.camera()
	expectSame := func(name string) {
		t.Helper()
		v.settle()
		if share := v.shoot(name).differs(before, 2); share > 0 || v.camera() != camera {
			t.Errorf("%s, %.4f of the picture differs, and the camera went from %+v to %+v", name, share, camera, v.camera())
		}
	}

	v.loseContext()
	expectSame("restored")

	instance := eval[string](v.page, "voxcast.connection.scene.instance")
	s.stop()
	v.waitFor("!voxcast.connection.open")
	s.start()
	check(t, s.handler.AddCloud(t.Context(), "cloud", hills))
	v.waitFor("voxcast.connection.scene.instance !== %s && voxcast.connection.scene.model", instance)
	expectSame("reconnected")
	v.expectAgreement("after")
}
