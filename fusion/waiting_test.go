package fusion_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

var coarseWithColor = fusion.Options{Size: 0.1, Color: true}

// fuseAndSpoil gives the volume copies of the frames, and then overwrites those as a camera's driver would.
func fuseAndSpoil(t *testing.T, volume *fusion.Volume, frames ...fusion.Frame) {
	t.Helper()
	frames = slices.Clone(frames)
	for i, f := range frames {
		frames[i].Depth, frames[i].FloatDepth, frames[i].Color = slices.Clone(f.Depth), slices.Clone(f.FloatDepth), slices.Clone(f.Color)
	}
	if err := volume.Integrate(t.Context(), frames...); err != nil {
		t.Fatal(err)
	}
	for _, f := range frames {
		clear(f.Depth)
		clear(f.FloatDepth)
		clear(f.Color)
	}
}

func TestCallsOfAnyLengthGiveTheSameBitsAndKeepNoImage(t *testing.T) {
	frames := slices.Repeat(roughFrames(t, geom.Vec3{}, 7), 12)
	// On the small device, the two longest calls do not wait, and the copies' room ends before the batch's does.
	for _, memory := range []int64{0, 8 << 20} {
		dev := openDevice(t, engine.Options{Device: devicetest.Best(t).Info().ID, Memory: memory})
		volume, rest := volumeOfFrames(t, dev, coarseWithColor), frames
		for _, count := range []int{1, 2, 20, 11, 1, 9, 10, 29, 1} {
			fuseAndSpoil(t, volume, rest[:count]...)
			rest = rest[count:]
		}
		whole := volumeOfFrames(t, dev, coarseWithColor)
		for _, f := range frames {
			fuseAndSpoil(t, whole, f)
			samplesOf(t, whole)
		}
		if got := samplesOf(t, volume); len(got.Blocks) == 0 || !reflect.DeepEqual(got, samplesOf(t, whole)) {
			t.Errorf("with a budget of %d, the volumes differ", memory)
		}
	}
}

func TestSmallFramesShareTheirRoundTrips(t *testing.T) {
	f := roughFrames(t, geom.Vec3{}, 1)[0]
	volume, submissions := volumeOfFrames(t, devicetest.Best(t), coarseWithColor, f), 0
	counting := gpu.WithMishaps(t.Context(), func(_ *gpu.Device, step gpu.Step) gpu.Mishap {
		if step == gpu.Submitting {
			submissions++
		}
		return gpu.NoMishap
	})
	for range 40 {
		if err := volume.Integrate(counting, f); err != nil {
			t.Fatal(err)
		}
	}
	if submissions == 0 || submissions > 10 {
		t.Errorf("40 frames took %d submissions", submissions)
	}
}

func TestACancelledCallLosesNoEarlierFrameAndRepeatsNone(t *testing.T) {
	frames, dev := roughFrames(t, geom.Vec3{}, 3), devicetest.Best(t)
	want := samplesOf(t, volumeOfFrames(t, dev, coarseWithColor, frames...))
	for n, struck := 0, true; struck; n++ {
		volume, steps := volumeOfFrames(t, dev, coarseWithColor, frames...), 0
		ctx, cancel := context.WithCancel(t.Context())
		_, err := volume.Read(gpu.WithMishaps(ctx, func(*gpu.Device, gpu.Step) gpu.Mishap {
			if steps++; steps > n {
				cancel()
			}
			return gpu.NoMishap
		}))
		struck = ctx.Err() != nil
		if cancel(); err != nil && !errors.Is(err, context.Canceled) || n == 0 && err == nil {
			t.Fatalf("step %d gave %v", n, err)
		}
		if !reflect.DeepEqual(samplesOf(t, volume), want) {
			t.Fatalf("after a cancellation at step %d, the samples differ", n)
		}
		_ = volume.Close()
	}
}

func TestMeshesAndScansComeAfterTheFramesBeforeThem(t *testing.T) {
	frames, dev := roughFrames(t, geom.Vec3{0, 2, -1.5}, 4), devicetest.Best(t)
	if mesh, err := volumeOfFrames(t, dev, coarseWithColor, frames...).Mesh(t.Context(), fusion.MeshOptions{}); err != nil || mesh.Len() == 0 {
		t.Errorf("the mesh is empty, or %v", err)
	}
	waiting, read := volumeOfFrames(t, dev, coarseWithColor, frames...), volumeOfFrames(t, dev, coarseWithColor, frames...)
	samplesOf(t, read)
	for _, volume := range []*fusion.Volume{waiting, read} {
		fuseScan(t, volume, floorScan(3, 0.3), geom.Pose{Rotation: geom.Identity()}, 0)
	}
	if !reflect.DeepEqual(samplesOf(t, waiting), samplesOf(t, read)) {
		t.Error("the scan overtook the frames")
	}
}

func TestALostDeviceIsToldByTheCallThatNeedsTheFrames(t *testing.T) {
	dev := devicetest.Fresh(t)
	volume := volumeOfFrames(t, dev, coarseWithColor, roughFrames(t, geom.Vec3{}, 1)...)
	devicetest.Lose(dev)
	if _, err := volume.Mesh(t.Context(), fusion.MeshOptions{}); !errors.Is(err, engine.ErrDeviceLost) {
		t.Errorf("got %v", err)
	}
}
