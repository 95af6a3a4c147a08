package pagetest

import (
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/web"
)

const layerRows = `document.getElementById("layers")`

func TestAFolderIsOneRowThatNamesItsBrokenTile(t *testing.T) {
	folder := t.TempDir()
	for i := range 2 {
		check(t, format.Write(t.Context(), filepath.Join(folder, fmt.Sprintf("%d.laz", i)), rollingHills(geom.Vec3{16 * float64(i), 0, 0}, 100)))
	}
	check(t, os.WriteFile(filepath.Join(folder, "a&amp;b.laz"), []byte("LASF"), 0o600))
	s := serve(t, web.Options{})
	check(t, s.handler.AddFiles(t.Context(), folder))
	v := openPoints(t, s)
	v.waitFor(layerRows + `.children.length === 1 && /20,000 points[^]*a&amp;b\.laz: /i.test(` + layerRows + `.textContent)`)
	v.waitFor("voxcast.viewport.stats.points > 5000")
}

// slowSurvey is read at once until its layer shows, and from then on only when it is released.
type slowSurvey struct {
	*geom.Cloud
	viewer   *web.Handler
	released chan struct{}
}

func (s slowSurvey) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	if s.viewer.Layers() > 0 {
		select {
		case <-s.released:
		case <-ctx.Done():
		}
	}
	return s.Cloud.Pieces(ctx)
}

func TestALargeCloudShowsBeforeItIsIndexedAndThenSharpens(t *testing.T) {
	s := serve(t, web.Options{})
	survey := slowSurvey{rollingHills(geom.Vec3{}, 1030), s.handler, make(chan struct{})}
	check(t, s.handler.AddCloud(t.Context(), "survey", survey))
	v := openView(t, s)
	v.configure("budget", 30_000)
	v.configure("picture", "points")
	v.waitFor(`voxcast.viewport.stats.points > 1000 && /Sharpening, 0%%/.test(` + layerRows + `.textContent)`)
	v.act("window.first = voxcast.connection.scene.layers[0]")
	close(survey.released)
	v.waitFor(indexed + ` && !/Sharpening|sample/.test(` + layerRows + `.textContent)`)
	if !eval[bool](v.page, "voxcast.connection.scene.layers.every((l) => l.size < first.size && l.nodes.revision > first.nodes.revision)") {
		t.Error("the voxels are no finer, or the nodes no newer")
	}
}
