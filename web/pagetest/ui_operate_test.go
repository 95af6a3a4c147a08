package pagetest

import (
	"context"
	"iter"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/input"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/web"
)

// yard is level ground of 40 by 40, with a shed of 4 by 4 whose roof is 3 high.
func yard() *geom.Cloud {
	var xyz []float64
	for i := range 80 * 80 {
		x, y, z := float64(i%80)/2, float64(i/80)/2, 0.0
		if x >= 18 && x < 22 && y >= 18 && y < 22 {
			z = 3
		}
		xyz = append(xyz, x, y, z)
	}
	return geom.NewCloud(xyz)
}

// typeOver replaces a field's text.
func (d desk) typeOver(selector, text string) {
	d.t.Helper()
	d.click(selector)
	eval[bool](d.page, "document.querySelector(%s).select() ?? true", selector)
	call(d.page, input.InsertText, input.InsertTextParams{Text: text})
}

// operate fills in a form, whose options are names and texts in turn, and runs it on the chosen layer.
func (d desk) operate(name string, options ...string) {
	d.t.Helper()
	d.waitFor("document.getElementById('operation').length > 1")
	d.selectOption("#operation", name)
	for i := 0; i < len(options); i += 2 {
		d.typeOver("#option-"+options[i], options[i+1])
	}
	d.click("#operate-run")
}

func TestOperationsChainFromTheFormToAFileAndACommand(t *testing.T) {
	s := serve(t, web.Options{})
	check(t, s.handler.AddCloud(t.Context(), "<b>yard.ply", yard()))
	d := openDesk(t, s.url)
	d.click("#tab-operate")

	d.operate("height")
	d.awaitText("#operate-fault", "ground")
	d.operate("ground", "building", "-1")
	d.awaitText("#operate-fault", "building: give a finite number")
	if scene := d.awaitScene("true"); len(scene.Layers) != 1 || !scene.Layers[0].Visible {
		t.Fatalf("after two failures the layers are %+v", scene.Layers)
	}

	d.operate("ground", "building", "10")
	d.awaitText("#result-name", "ground of <b>yard")
	d.awaitText("#result-summary", "6,336")
	d.awaitText("#legend", "Ground")
	d.operate("height")
	d.awaitText("#legend", "height_above_ground")
	d.record("height")
	d.operate("raster", "size", "2")
	d.awaitText("#result-summary", "20 × 20 cells")
	scene := d.awaitScene("scene.layers.length === 4")
	if last := scene.Layers[3]; last.Kind != "mesh" || last.Triangles != 2*19*19 || last.Legend.High != 3 || scene.Layers[2].Visible {
		t.Errorf("the raster is %+v", last)
	}
	d.record("raster")

	d.selectOption("#result-format", ".png")
	if size := readShot(t, d.download("#result-save", "_b_yard-raster.png")).Bounds().Size(); size.X != 20 {
		t.Errorf("the relief is %v", size)
	}
	d.click("#result-command")
	d.awaitText("#text-note", "<b>yard.ply")
	if line := d.text("#text"); !strings.Contains(line, "--building 10 then height then raster --size 2 -o ") {
		t.Errorf("the command is %s", line)
	}
	d.expectNoNotice()
}

func TestADrawnOutlineFillsAPolygon(t *testing.T) {
	s := serve(t, web.Options{})
	check(t, s.handler.AddCloud(t.Context(), "yard", yard()))
	d := openDesk(t, s.url)
	d.act(`voxcast.viewport.configure({picture: "points"})`)
	d.click("#tool-volume")
	for i, corner := range []geom.Vec3{{5, 5}, {15, 5}, {15, 15}, {5, 15}} {
		d.lookDownAt(corner, 0.02)
		d.clickAt(clearPlace)
		d.waitFor("document.getElementById('volume-point-' + %s)", i)
	}
	d.click("#tab-operate")
	d.selectOption("#operation", "filter")
	d.click("#use-outline")
	d.waitFor(`!document.getElementById("operate-whole").checkVisibility()`)
	d.act(`voxcast.connection.request("clip", {box: {min: [0, 0, -1], max: [10, 10, 1]}})`)
	d.waitFor(`document.getElementById("operate-whole").checkVisibility()`)
	d.click("#operate-run")
	if kept := d.awaitScene("scene.layers[1]?.state === 'ready'").Layers[1]; kept.Points < 19*19 || kept.Points > 21*21 || kept.Bounds.Max[0] > 15 {
		t.Errorf("the filter has kept %d points in %v", kept.Points, kept.Bounds)
	}
}

// stalling is a cloud that is too large to be copied, and whose passes can be made to last until they are cancelled.
type stalling struct {
	cloud  *geom.Cloud
	stalls atomic.Bool
}

const stallingPieces = 165

func (s *stalling) Len() int { return stallingPieces * s.cloud.Len() }

func (s *stalling) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		for i := 0; i < stallingPieces && yield(s.cloud, nil); i++ {
			if s.stalls.Load() {
				<-ctx.Done()
				yield(nil, ctx.Err())
				return
			}
		}
	}
}

func TestAnOperationShowsItsProgressAndIsCancelled(t *testing.T) {
	s, points := serve(t, web.Options{}), &stalling{cloud: yard()}
	check(t, s.handler.AddCloud(t.Context(), "yard", points))
	d := openDesk(t, s.url)
	d.awaitScene("scene.layers[0].indexing === null")
	points.stalls.Store(true)
	d.click("#tab-operate")
	d.operate("normals")
	d.awaitText("#operate-stage", "normals of yard: ")
	d.record("running")
	d.click("#operate-cancel")
	d.awaitText("#operate-fault", "was cancelled")
	if scene := d.awaitScene("true"); len(scene.Layers) != 1 || !scene.Layers[0].Visible || !d.shows("#operate-run") {
		t.Errorf("the layers are %+v", scene.Layers)
	}
}

func TestWGSLRecoloursTheCloudAsItIsTyped(t *testing.T) {
	devicetest.Fresh(t) // The scene is on cpu, and takes one for WGSL.
	s := serve(t, web.Options{})
	check(t, s.handler.AddCloud(t.Context(), "yard", yard()))
	d := openDesk(t, s.url)
	d.click("#tab-operate")
	write := func(body string) (source string) {
		source = "fn compute(i: u32) -> f32 {\n  " + body + "\n}"
		d.typeOver("#shader", source)
		return source
	}
	picture := func(name, source string) shot {
		d.awaitScene("scene.layers[0].shader === %s && voxcast.viewport.picture === 'points'", source)
		return d.shoot(name)
	}
	inPicture := func(a, b shot) float64 {
		return a.share(func(x, y int) bool { return x < deskWidth-300 && unlike(a.rgb(x, y), b.rgb(x, y), 30) })
	}

	east := picture("east", write("return local(i).x;"))
	d.awaitText("#legend", "Your function")
	write("return 1.0;")
	source := write("return -local(i).x;")
	west := picture("west", source)
	if share := inPicture(east, west); share < 0.02 {
		t.Errorf("only %g of the window has changed", share)
	}

	write("let a = 1.0;\n  return a + missing;")
	d.awaitText("#shader-fault", "Line 3, column 14: ")
	if marked := eval[string](d.page, "document.querySelector('#shader-lines [aria-invalid=true]').textContent"); marked != "3" {
		t.Errorf("line %s is marked", marked)
	}
	d.record("fault")
	write("loop {}")
	d.awaitText("#shader-fault", "Line 2, column 3: this loop has no fixed bound")
	if share := inPicture(west, picture("kept", source)); share > 0 {
		t.Errorf("a mistake has changed %g of the window", share)
	}

	write("return 2.0 * position(i).z;")
	d.click("#shader-keep")
	d.awaitText("#result-summary", "Computed value for 6,400 points")
	if legend := d.awaitScene("scene.layers.length === 2").Layers[1].Legend; legend.Title != "value" || legend.High != 6 {
		t.Errorf("the new layer's legend is %+v", legend)
	}
	d.expectNoNotice()
}
