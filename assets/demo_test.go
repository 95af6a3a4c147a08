package assets

import (
	"reflect"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

func TestDemoIsARepeatableColouredCloud(t *testing.T) {
	cloud := Demo()
	if err := cloud.Validate(); err != nil {
		t.Fatal(err)
	}
	box, finite := cloud.Bounds()
	if finite != cloud.Len() || finite < 500_000 {
		t.Errorf("%d of %d points are finite; want all, and at least 500000", finite, cloud.Len())
	}
	if size := box.Size(); size[0] > 2*landHalfX+2 || size[1] > 2*landHalfY+2 || size[2] < 20 {
		t.Errorf("the town measures %v; want it on its land, with its spire", size)
	}
	if low, high := slices.Min(cloud.Colors), slices.Max(cloud.Colors); low < 0 || high > 1 || high-low < 0.5 {
		t.Errorf("colours run from %g to %g; want much of 0 to 1", low, high)
	}
	if !reflect.DeepEqual(cloud, Demo()) {
		t.Error("two calls gave different clouds")
	}
}

func TestSamplingLeavesNoGap(t *testing.T) {
	const spacing = 0.1
	floor := quad(geom.Vec3{0, 0, 0}, geom.Vec3{6, 0, 0}, geom.Vec3{6, 2, 0}, geom.Vec3{0, 2, 0})
	cloud := sampleSurfaces([]surface{{floor, plain(0xffffff)}}, spacing)
	cells := map[[2]int]bool{}
	for i := range cloud.Len() {
		p := cloud.Point(i).Scale(1 / (2 * spacing))
		cells[[2]int{int(p[0]), int(p[1])}] = true
	}
	if len(cells) != 30*10 {
		t.Errorf("points fall in %d cells of twice their spacing; want all 300", len(cells))
	}
}

func BenchmarkDemo(b *testing.B) {
	for b.Loop() {
		Demo()
	}
}
