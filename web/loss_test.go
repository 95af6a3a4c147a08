package web

import (
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

func (d desk) loseDevice() {
	check(d.t, d.handler.scene.withModel(func(m *model) error {
		devicetest.Lose(m.device.value)
		return nil
	}))
}

// depthsAfter casts, and requires the given warnings to come before the picture.
func (d desk) depthsAfter(warnings ...string) []float32 {
	d.t.Helper()
	frames := d.collect("cast", wire.Request{Camera: fromAbove(geom.Vec3{}), Mode: "depth"})
	var told []string
	for _, frame := range frames {
		if frame.Type == "warning" {
			told = append(told, headerOf[wire.Error](d.t, frame).Message)
		}
	}
	if !slices.EqualFunc(told, warnings, strings.Contains) {
		d.t.Fatalf("the page was told %q, want %q", told, warnings)
	}
	return valuesOf[float32](d.t, frames[len(frames)-1], "depth")
}

func TestTheViewerReopensALostDeviceAndThenGoesOnWithTheCPU(t *testing.T) {
	d := newDesk(t, devicetest.Fresh(t), defaultLimits)
	d.handler.scene.model.value.plan.Options.Device = "auto" // which would not itself choose a software GPU
	d.open(saved(t, "hills.ply", hills(geom.Vec3{})))
	want, gpu := d.depthsAfter(), d.handler.scene.latest().header.Device.ID

	d.loseDevice()
	if got := d.depthsAfter("opened again"); !slices.Equal(got, want) || d.handler.scene.latest().header.Device.ID != gpu {
		t.Error("the picture or the device has changed")
	}

	d.loseDevice()
	d.do("voxelize", wire.Request{Size: 2 * sharedSize})
	if scene := d.handler.scene.latest().header; scene.Device.ID != "cpu" || scene.Size != 2*sharedSize || scene.Busy {
		t.Errorf("the scene is on %s at size %g, and busy: %t", scene.Device.ID, scene.Size, scene.Busy)
	}
}

func TestANamedDeviceThatIsLostTwiceIsAnErrorUntilAnotherIsChosen(t *testing.T) {
	d := newDesk(t, devicetest.Fresh(t), defaultLimits)
	d.loseDevice()
	d.open(saved(t, "hills.ply", hills(geom.Vec3{})))
	d.loseDevice()
	_, err := d.Cast(fromAbove(geom.Vec3{}), "depth", "fine")
	d.requireRefusal(err, "lost twice")

	d.do("use_device", wire.Request{Device: d.handler.scene.latest().header.Device.ID})
	if depths := d.depthsAfter(); slices.Min(depths) > 10 {
		t.Errorf("the nearest depth is %g; the hills are gone", slices.Min(depths))
	}
}
