package fusion_test

import (
	"errors"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

func eachSmallDevice(t *testing.T, run func(*testing.T, *engine.Device)) {
	t.Run("cpu", func(t *testing.T) { run(t, openDevice(t, engine.Options{Device: "cpu", HostMemory: 64 << 20})) })
	t.Run("gpu", func(t *testing.T) {
		run(t, openDevice(t, engine.Options{Device: devicetest.Fresh(t).Info().ID, Memory: 16 << 20}))
	})
}

func advisedSize(t *testing.T, err error) float64 {
	t.Helper()
	if !errors.Is(err, engine.ErrTooLarge) {
		t.Fatalf("got %v, want a refusal", err)
	}
	size, failure := strconv.ParseFloat(regexp.MustCompile(`size of ([\d.e+-]+)|$`).FindStringSubmatch(err.Error())[1], 64)
	if failure != nil {
		t.Fatalf("no size in %q", err)
	}
	return size
}

func TestTooFineAVolumeIsRefusedWithASizeThatFits(t *testing.T) {
	// Each sphere lies apart, so the last frames need as much room as the first.
	var frames []fusion.Frame
	for i := range 8 {
		frames = append(frames, exactSphere(0.5).framesAround(t, geom.Vec3{2 * float64(i), 0, 0}, 6, 64, 48)...)
	}
	eachSmallDevice(t, func(t *testing.T, dev *engine.Device) {
		for _, size := range []float64{0.005, 1e-6, 1e-18} {
			refused := volumeOfFrames(t, dev, fusion.Options{Size: size})
			advised := advisedSize(t, refused.Integrate(t.Context(), frames...))
			_ = refused.Close()
			fitting := volumeOfFrames(t, dev, fusion.Options{Size: advised}, frames...)
			if _, err := fitting.Mesh(t.Context(), fusion.MeshOptions{}); err != nil || fitting.Blocks() < 300 {
				t.Errorf("%g was advised for %g, which gives %d blocks and %v", advised, size, fitting.Blocks(), err)
			}
			_ = fitting.Close()
		}
	})
}

func TestARefusedFrameLeavesTheVolumeAsItWas(t *testing.T) {
	frames, options := exactSphere(0.5).framesAround(t, geom.Vec3{}, 2, 64, 48), fusion.Options{Size: 0.02}
	eachSmallDevice(t, func(t *testing.T, dev *engine.Device) {
		volume := volumeOfFrames(t, dev, options, frames[0])
		for _, scale := range []float64{0.03, 0.001, 1e-300} {
			huge := frames[1]
			huge.DepthScale = scale
			if err := volume.Integrate(t.Context(), huge); !errors.Is(err, engine.ErrTooLarge) {
				t.Errorf("a scale of %g gave %v", scale, err)
			}
		}
		astray := frames[1]
		astray.Camera.Eye[0] = 1e12
		if err := volume.Integrate(t.Context(), astray); !errors.Is(err, engine.ErrTooLarge) || !strings.Contains(err.Error(), "check the poses") {
			t.Errorf("a far pose gave %v", err)
		}
		if err := volume.Integrate(t.Context(), frames[1]); err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(samplesOf(t, volume), samplesOf(t, volumeOfFrames(t, dev, options, frames...))) {
			t.Error("the refusals left a trace")
		}
	})
}

func TestAFailedAllocationLosesNoSamples(t *testing.T) {
	frames, options := exactSphere(0.5).framesAround(t, geom.Vec3{}, 2, 64, 48), fusion.Options{Size: 0.04}
	for n, struck := 0, true; struck; n++ {
		dev := devicetest.Fresh(t)
		want := samplesOf(t, volumeOfFrames(t, dev, options, frames...))
		volume := volumeOfFrames(t, dev, options, frames[0])
		starved, hasStruck := devicetest.StarveAt(t.Context(), n)
		err := volume.Integrate(starved, frames[1])
		if errors.Is(err, engine.ErrTooLarge) {
			err = volume.Integrate(t.Context(), frames[1])
		}
		if struck = hasStruck(); n == 0 && !struck {
			t.Fatal("nothing was allocated")
		}
		if err == nil && !reflect.DeepEqual(samplesOf(t, volume), want) || err != nil && !errors.Is(err, engine.ErrTooLarge) {
			t.Errorf("allocation %d: the samples differ, or %v", n, err)
		}
	}
}
