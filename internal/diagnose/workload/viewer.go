package workload

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http/httptest"
	"slices"
	"time"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/viewer/viewerclient"
	"github.com/voxcast/voxcast/internal/viewer/wire"
	"github.com/voxcast/voxcast/web"
)

// checkedShots is how many of the last hit maps are checked: one lap around the terrain.
const checkedShots = 8

// ViewerFigures are what a client of the viewer sees.
type ViewerFigures struct {
	Width            int     `json:"width"`
	Height           int     `json:"height"`
	HitMapsPerSecond float64 `json:"hit_maps_per_second"`
	// BytesPerPixel counts whole frames, with their headers.
	BytesPerPixel     float64 `json:"bytes_per_pixel"`
	FirstLevelSeconds float64 `json:"first_level_seconds"`
}

// viewerJob is a client on loopback that asks for hit maps of this size, one at a time, and then for new voxel sizes.
type viewerJob struct{ width, height int }

var fullViewer = viewerJob{1280, 720}

// shot is a hit map and the camera that it was asked for.
type shot struct {
	camera wire.Camera
	viewerclient.HitMap
}

func (j viewerJob) run(ctx context.Context, dev *engine.Device, input *geom.Cloud) (report Report, err error) {
	err = withViewer(ctx, dev, input, func(client *viewerclient.Client) error {
		report = Report{Voxels: client.Scene.Layers[0].Voxels, Viewer: &ViewerFigures{Width: j.width, Height: j.height}}
		if err := j.timeHitMaps(client, input, &report); err != nil {
			return err
		}
		return timeFirstLevel(ctx, client, input, &report)
	})
	return report, err
}

func withViewer(ctx context.Context, dev *engine.Device, input *geom.Cloud, work func(*viewerclient.Client) error) (err error) {
	handler, err := web.NewHandler(dev, web.Options{Size: terrainVoxel})
	if err != nil {
		return err
	}
	server := httptest.NewServer(handler)
	defer server.Close()
	defer func() { err = errors.Join(err, handler.Close()) }()
	if err := handler.AddCloud(ctx, "terrain", input); err != nil {
		return err
	}
	client, err := viewerclient.Dial(ctx, server.URL)
	if err != nil {
		return err
	}
	defer client.Close()
	if err := client.AwaitScene(func(scene wire.Scene) bool { return scene.Layers[0].Indexing == nil }); err != nil {
		return err
	}
	return work(client)
}

// camera looks at the terrain as obliquely as obliqueView does, from an angle around its centre.
func (j viewerJob) camera(angle float64) wire.Camera {
	center, outwards := geom.Vec3{terrainSide / 2, terrainSide / 2, terrainHeight / 2}, geom.Vec3{math.Cos(angle), math.Sin(angle), 0}
	eye := center.Add(outwards.Scale(600)).Add(geom.Vec3{0, 0, 275})
	return wire.Camera{Eye: eye, Target: center.Add(outwards.Scale(100)), Up: geom.Vec3{0, 0, 1}, FOV: 60, Width: j.width, Height: j.height}
}

// timeHitMaps takes the mean over a stretch of frames, since a median would hide the pauses between them.
func (j viewerJob) timeHitMaps(client *viewerclient.Client, input *geom.Cloud, report *Report) error {
	var shots []shot
	var angle, casting float64
	fly := func(atLeast int, budget time.Duration) (frames int, seconds float64, err error) {
		casting = 0
		start := time.Now()
		for ; err == nil && (frames < atLeast || time.Since(start) < budget); frames++ {
			angle += 0.8 // A little over an eighth of a turn, so that no view comes twice.
			next := shot{camera: j.camera(angle)}
			next.HitMap, err = client.Cast(next.camera, "shaded", "fine")
			shots, casting = append(shots, next), casting+next.Seconds
			shots = slices.Delete(shots, 0, max(0, len(shots)-checkedShots))
		}
		return frames, time.Since(start).Seconds(), err
	}
	_, _, err := fly(1, 0) // The first compiles shaders, so it does not count towards the warm-up.
	if err == nil {
		_, _, err = fly(0, warmUp)
	}
	if err != nil {
		return err
	}
	before := client.Received
	frames, seconds, err := fly(minRuns, timeBudget)
	if err != nil {
		return err
	}
	count := float64(frames)
	report.Viewer.HitMapsPerSecond, report.Viewer.BytesPerPixel = count/seconds, float64(client.Received-before)/count/float64(j.width*j.height)
	report.Timings = append(report.Timings, Timing{Name: "hit_map", Seconds: seconds / count, Runs: frames, Stages: []Stage{{"cast and paint", casting / count}}})
	truth := newViewerTruth(input, terrainVoxel)
	for _, shot := range shots {
		hits, err := truth.checkShot(shot)
		if err != nil {
			return fmt.Errorf("wrong hit map: %w", err)
		}
		report.Rays, report.Hits = report.Rays+len(shot.Depth), report.Hits+hits
	}
	return nil
}

func timeFirstLevel(ctx context.Context, client *viewerclient.Client, input *geom.Cloud, report *Report) error {
	size := terrainVoxel
	settle := func(root viewerclient.Tile) error {
		return client.AwaitScene(func(scene wire.Scene) bool { return scene.Model == root.Model && !scene.Busy })
	}
	root, timing, err := measure(ctx, "first_level", func(context.Context) (viewerclient.Tile, error) {
		size -= 1e-5 // No size comes twice.
		if _, err := client.Send("voxelize", wire.Request{Size: size}); err != nil {
			return viewerclient.Tile{}, err
		}
		return client.FirstLevel(client.Scene.Model)
	}, settle)
	if err == nil {
		err = settle(root)
	}
	if err != nil {
		return err
	}
	if err := newViewerTruth(input, size).checkRoot(root, client.Scene.Layers[0].Voxels); err != nil {
		return fmt.Errorf("wrong first level: %w", err)
	}
	for _, stage := range client.Scene.Timings.Stages {
		timing.Stages = append(timing.Stages, Stage(stage))
	}
	report.Timings = append(report.Timings, timing)
	report.Viewer.FirstLevelSeconds = timing.Seconds
	return nil
}
