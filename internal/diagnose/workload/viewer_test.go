package workload

import (
	"math"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/internal/viewer/viewerclient"
)

var smallViewer = viewerJob{160, 90}

func TestTheViewerWorkloadCountsWholeFrames(t *testing.T) {
	report := must(smallViewer.run(t.Context(), openCPU(t), terrain(20_000)))
	figures := report.Viewer
	if report.Rays < minRuns*160*90 || report.Hits == 0 || figures.BytesPerPixel < 4 || figures.BytesPerPixel > 8.1 {
		t.Errorf("got %+v and %+v", report, figures)
	}
	if math.Abs(figures.HitMapsPerSecond*report.Timings[0].Seconds-1) > 1e-9 || figures.FirstLevelSeconds != report.Timings[1].Seconds {
		t.Errorf("%+v does not follow from %+v", figures, report.Timings)
	}
}

func TestTheViewerChecksNoticeEachKindOfFault(t *testing.T) {
	input, camera := terrain(300_000), smallViewer.camera(1)
	truth := newViewerTruth(input, terrainVoxel)
	type output struct {
		shot   shot
		root   viewerclient.Tile
		voxels int
	}
	var right output
	if err := withViewer(t.Context(), openCPU(t), input, func(client *viewerclient.Client) error {
		right.root, right.voxels = must(client.FirstLevel(0)), client.Scene.Layers[0].Voxels
		right.shot = shot{camera, must(client.Cast(camera, "shaded", "fine"))}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	check := func(fault func(*output)) error {
		o := right
		o.shot.Depth, o.shot.Color, o.root.Cells = slices.Clone(o.shot.Depth), slices.Clone(o.shot.Color), slices.Clone(o.root.Cells)
		fault(&o)
		if _, err := truth.checkShot(o.shot); err != nil {
			return err
		}
		return truth.checkRoot(o.root, o.voxels)
	}
	if err := check(func(*output) {}); err != nil {
		t.Fatalf("right answers were refused: %v", err)
	}
	hit := slices.IndexFunc(right.shot.Depth, func(t float32) bool { return t < math.MaxFloat32 })
	for name, fault := range map[string]func(*output){
		"a wrong depth":  func(o *output) { o.shot.Depth[hit] -= 0.2 },
		"a NaN depth":    func(o *output) { o.shot.Depth[hit] = float32(math.NaN()) },
		"all misses":     func(o *output) { o.shot.Depth = slices.Repeat([]float32{float32(math.Inf(1))}, len(o.shot.Depth)) },
		"another camera": func(o *output) { o.shot.camera = smallViewer.camera(1.8) },
		"no colours":     func(o *output) { clear(o.shot.Color) },
		"a draft":        func(o *output) { o.shot.Quality = "draft" },
		"a lost cell":    func(o *output) { o.root.Cells = o.root.Cells[4:] },
		"a moved cell":   func(o *output) { o.root.Cells[2] = 63 },
		"another size":   func(o *output) { o.root.CellSize *= 1.00002 },
		"a lost voxel":   func(o *output) { o.voxels-- },
	} {
		if check(fault) == nil {
			t.Errorf("%s went unnoticed", name)
		}
	}
}
