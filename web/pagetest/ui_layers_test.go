package pagetest

import (
	"context"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/sharedtest"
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
	d.shoot("empty")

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
	d.shoot("three")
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
	d.expectNoNotice()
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
	go func() { loaded <- s.handler().AddCloud(t.Context(), "slow", stalledCloud{walledYard()}) }()
	d.awaitText("#layers", "Loading")
	d.click(`#layers [aria-label="Cancel slow"]`)
	d.awaitScene("scene.layers.length === 0")
	<-loaded

	_, err := chromedp.Call(d.ctx, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{
		MatchedNetworkConditions: []*network.Conditions{{URLPattern: s.url + "upload*", DownloadThroughput: -1, UploadThroughput: 20_000}},
	})
	check(t, err)
	d.drop(writeFile(t, "long.xyz", strings.Repeat("1 2 3\n", 1<<20)), writeFile(t, "short.xyz", "1 2 3\n"))
	d.waitFor(`document.querySelector("#uploads progress")?.value > 0`)
	d.awaitText("#uploads li:nth-child(2)", "Waiting")
	d.shoot("uploading")
	d.click(`#uploads [aria-label="Cancel long.xyz"]`)
	if layers := d.awaitScene("scene.model").Layers; len(layers) != 1 || layers[0].Name != "short.xyz" || d.shows("#uploads") {
		t.Errorf("after a cancelled upload, the layers are %+v", layers)
	}
	d.expectNoNotice()
}
