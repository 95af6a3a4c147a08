package web

import (
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/devicetest"
	"github.com/voxcast/voxcast/internal/sharedtest"
)

// agreed returns the local drawing, having checked that it shows something and that the hit map shows the same.
func (p page) agreed(name string) shot {
	p.t.Helper()
	p.choose("show", "hits")
	hits := p.shoot(name + "-hits")
	p.choose("show", "grid")
	grid := p.shoot(name + "-grid")
	covered, differing := grid.covered(), grid.differs(hits, 0)
	p.t.Logf("%s: the grid covers %.3f of the stage; %.4f of the stage differs from the hit map", name, covered, differing)
	if covered < 0.1 || differing > 0.03*covered {
		p.t.Errorf("%s: the picture is empty, or the grid and the hit map disagree", name)
	}
	return grid
}

func (p page) number(id string) float64 {
	p.t.Helper()
	value, err := strconv.ParseFloat(strings.ReplaceAll(p.text(id), ",", ""), 64)
	check(p.t, err)
	return value
}

func (p page) expectChange(what string, before, after shot) {
	p.t.Helper()
	if share := after.differs(before, 0); share < 0.05 {
		p.t.Errorf("%s changed only %.3f of the stage", what, share)
	}
}

// explore moves the camera and the slider, and checks both pictures after each.
func (p page) explore() {
	p.t.Helper()
	p.shoot("opened")
	home := p.agreed("home")
	p.drag(input.MouseButtonLeft, 400, 300, 40, 10)
	turned := p.agreed("turned")
	p.expectChange("orbiting", home, turned)

	size, voxels := p.number("size-value"), p.number("voxels")
	p.slideTo(0.5)
	if newSize, newVoxels := p.number("size-value"), p.number("voxels"); newSize < 1.5*size || newVoxels > voxels/1.5 {
		p.t.Errorf("the slider took %g voxels of size %g to %g of size %g", voxels, size, newVoxels, newSize)
	}
	p.expectChange("the slider", turned, p.agreed("coarse"))
	if notice := p.text("notice"); notice != "" {
		p.t.Errorf("the page says %q", notice)
	}
}

func TestRealScansInChromiumOnTheGPU(t *testing.T) { devicetest.EachGPU(t, exploreRealScans) }

func exploreRealScans(t *testing.T, dev *engine.Device) {
	for name, points := range map[string][2]float64{"table_scene_mug_stereo_textured": {307200, 97920}, "room_scan1": {112586, 0}} {
		t.Run(name, func(t *testing.T) {
			file, err := format.Open(sharedtest.Path(t, "data/pcd/"+name+".pcd"), format.Options{})
			check(t, err)
			defer func() { check(t, file.Close()) }()
			_, url := serve(t, dev, file, Options{Name: name + ".pcd"}, defaultLimits)
			p := openPage(t, url)
			t.Logf("on %s: %s", p.text("device-id"), p.text("device"))
			if id := p.text("device-id"); !strings.HasPrefix(id, "gpu:") || p.text("device") != dev.Info().Name {
				t.Errorf("the page names %s, %s; want the GPU %s", id, p.text("device"), dev.Info().Name)
			}
			if got := [2]float64{p.number("points"), p.number("skipped")}; got != points {
				t.Errorf("points and skipped points are %v; want %v", got, points)
			}
			p.explore()
		})
	}
}

func TestControlsInChromium(t *testing.T) {
	const name = `<img src=x> & "hills"`
	tight := defaultLimits
	tight.PreviewVoxels = 1000
	handler, url := serve(t, openDevice(t, "cpu"), hills(geom.Vec3{}), Options{Name: name}, tight)
	p := openPage(t, url)
	if got := p.text("name"); got != name {
		t.Errorf("the name shows as %q", got)
	}
	p.explore()

	p.do(chromedp.Click(chromedp.CSS("#home")))
	p.settle()
	home := p.shoot("reset")
	p.scroll(300)
	far := p.shoot("far")
	if far.covered() > 0.6*home.covered() {
		t.Errorf("zooming out took the cover from %.3f to %.3f", home.covered(), far.covered())
	}
	const dx = 120
	p.drag(input.MouseButtonRight, 300, 300, dx, 0)
	panned := p.shoot("panned")
	if followed, stayed := panned.differs(far, dx), panned.differs(far, 0); followed > 0.7*stayed {
		t.Errorf("after a pan, %.3f differs from the moved picture and %.3f from the unmoved one", followed, stayed)
	}

	p.choose("show", "hits")
	previous := panned
	for _, mode := range []string{"depth", "normal", "id"} {
		p.choose("mode", mode)
		current := p.shoot(mode)
		p.expectChange("mode "+mode, previous, current)
		previous = current
	}

	// In id mode a voxel has one colour from every side.
	const x, y = stageWidth/2 + dx, windowHeight / 2
	p.do(chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
	p.settle()
	if got, want := p.shoot("centred").rgb(stageWidth/2, windowHeight/2), previous.rgb(x, y); got != want {
		t.Errorf("after a double click on a voxel of colour %v, the centre has %v", want, got)
	}

	check(t, handler.Close())
	p.waitFor(`document.getElementById("notice").textContent.startsWith("The viewer has stopped")`)
}

func TestMapCoordinatesDrawTheSameInChromium(t *testing.T) {
	dev := openDevice(t, "cpu")
	var shots []shot
	for i, corner := range []geom.Vec3{{}, {700000, 5000000, 0}} {
		_, url := serve(t, dev, hills(corner), Options{Size: 0.125}, defaultLimits)
		p := openPage(t, url)
		p.drag(input.MouseButtonLeft, 400, 300, -70, 20)
		shots = append(shots, p.agreed("place"+strconv.Itoa(i)))
	}
	if share := shots[0].differs(shots[1], 0); share > 0.0001 {
		t.Errorf("moving the cloud changed %.5f of the stage", share)
	}
}

func TestEmptyCloudIsExplainedInChromium(t *testing.T) {
	_, url := serve(t, openDevice(t, "cpu"), geom.NewCloud[float32](nil), Options{}, defaultLimits)
	if notice := openPage(t, url).text("notice"); !strings.Contains(notice, "no finite points") {
		t.Errorf("the page says %q", notice)
	}
}
