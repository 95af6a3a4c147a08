package pagetest

import (
	"context"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
	"github.com/voxcast/voxcast/web"
)

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestLayersAreOpenedHiddenAndRemoved(t *testing.T) {
	const name, attribute = "<img src=x> & <b>.csv", "<s>heat"
	d := openDesk(t, serve(t, web.Options{}).url)
	d.awaitText("#welcome", "Open a scan or a mesh")
	d.record("empty")

	d.drop(writeFile(t, name, "x,y,z,"+attribute+"\n0,0,0,10\n1,0,0,20\n0,1,1,30\n"), writeFile(t, "torn.laz", "LASF and no more"))
	d.awaitText("#layers li:nth-child(1)", "3 points · 3 voxels")
	d.awaitText("#layers [data-state=failed] small", "torn.laz")
	d.selectOption("#color", attribute[:1])
	d.awaitText("#legend", attribute)
	if shown := d.text("#layers b"); shown != name || !eval[bool](d.page, `!document.querySelector("#layers img, s")`) {
		t.Errorf("a name became markup; the layer shows as %q", shown)
	}

	d.do(chromedp.SetUploadFiles(chromedp.CSS("#files"), []string{sharedtest.Path(t, meshFile)}))
	d.awaitText("#layers li:nth-child(3)", "triangles")
	d.waitFor(`location.hash.includes("color=%%3Cs%%3Eheat")`)
	link := run(d.page, chromedp.Location())
	d.click("#layers li:nth-child(1) .visibility")
	d.awaitScene("!scene.layers[0].visible")
	d.click("#tab-save")
	d.click("#view-command")
	d.waitFor(`document.getElementById("text").value.startsWith("voxcast render")`)
	if line := d.text("#text"); strings.Contains(line, "--color") {
		t.Errorf("the command names a hidden layer's colouring: %s", line)
	}
	d.press(kb.Escape)
	d.click("#tab-scene")
	d.waitFor(`decodeURIComponent(location.hash).includes('"visible":false')`)
	d.act("location.href = %s", link)
	d.awaitScene("scene.layers[0].visible && scene.color === %s", attribute)
	d.record("three")
	d.click("#layers li:nth-child(2) .remove")
	d.awaitScene("scene.layers.length === 2")
	d.click("#layers li:nth-child(1) .remove")
	d.awaitScene(`scene.layers.length === 1 && scene.layers[0].kind === "mesh"`)
	d.click("#layers .visibility")
	d.awaitText("#welcome", "All layers are hidden")
	d.click("#layers .visibility")
	d.awaitScene("scene.model")
	if shown := d.shoot("mesh"); !d.coverOf(shown)(d.camera().Width/2, deskHeight/2) || d.shows("#welcome") {
		t.Error("the mesh did not come back")
	}
	if d.shows("#notices .problem") {
		t.Errorf("the page says %q", d.text("#notices"))
	}
}

func TestEmptyFilesAndStrayPointsAreExplained(t *testing.T) {
	s := serveFiles(t, web.Options{}, "data/las/no-points.las")
	d := openDesk(t, s.url)
	d.awaitText("#welcome", "no finite points")

	corner := geom.Vec3{700000, 5000000, 0}
	check(t, s.handler.AddCloud(t.Context(), "clean", rollingHills(corner, 32)))
	scene := d.awaitScene("scene.layers[1]?.voxels")
	d.ask("voxelize", map[string]any{"size": scene.Sizes.Min})
	if d.shows("#welcome") || d.shows("#size-note") {
		t.Error("a clean cloud is called empty, or said to have strays")
	}
	d.drop(writeFile(t, "stray.xyz", "0 0 0\n"))
	d.awaitText("#apart-note", "far apart")

	scan := geom.NewCloud(append(rollingHills(corner, 32).Points.Data.([]float64), 0, 0, 0))
	check(t, s.handler.AddCloud(t.Context(), "scan", scan))
	d.awaitScene("scene.layers[3]?.voxels")
	d.visit(s.url).awaitText("#notices", "left out 1 of")

	// Too many to be left out.
	check(t, s.handler.AddCloud(t.Context(), "noisy", geom.NewCloud(append(rollingHills(corner, 32).Points.Data.([]float64), make([]float64, 3*16)...))))
	d.awaitText("#size-note", "Stray points")
}

// stalledCloud never finishes loading.
type stalledCloud struct{ *geom.Cloud }

func (stalledCloud) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		<-ctx.Done()
		yield(nil, ctx.Err())
	}
}

func TestLoadsAndUploadsAreCancelled(t *testing.T) {
	s := serve(t, web.Options{})
	d := openDesk(t, s.url)
	loaded := make(chan error)
	go func() { loaded <- s.handler.AddCloud(t.Context(), "slow", stalledCloud{walledYard()}) }()
	d.awaitText("#layers", "Loading")
	d.click(`#layers [aria-label="Cancel slow"]`)
	d.awaitScene("scene.layers.length === 0")
	<-loaded

	call(d.page, network.Enable, network.EnableParams{})
	defer call(d.page, network.Disable, cdp.Empty{})
	call(d.page, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{
		MatchedNetworkConditions: []*network.Conditions{{URLPattern: s.url + "upload*", DownloadThroughput: -1, UploadThroughput: 20_000}},
	})
	d.drop(writeFile(t, "long.xyz", strings.Repeat("1 2 3\n", 1<<20)), writeFile(t, "short.xyz", "1 2 3\n"))
	d.waitFor(`document.querySelector("#uploads progress")?.value > 0`)
	d.awaitText("#uploads li:nth-child(2)", "Waiting")
	d.record("uploading")
	d.click(`#uploads [aria-label="Cancel long.xyz"]`)
	if layers := d.awaitScene("scene.model").Layers; len(layers) != 1 || layers[0].Name != "short.xyz" || d.shows("#uploads") {
		t.Errorf("after a cancelled upload, the layers are %+v", layers)
	}
	d.expectNoNotice()
}
