package assets

import (
	"reflect"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
)

func demoOnCPU(t testing.TB) *geom.Cloud {
	t.Helper()
	dev, err := engine.Open(t.Context(), engine.Options{Device: "cpu"})
	if err != nil {
		t.Fatal(err)
	}
	cloud, err := Demo(t.Context(), dev)
	if err != nil {
		t.Fatal(err)
	}
	if err := dev.Close(); err != nil {
		t.Fatal(err)
	}
	return cloud
}

func TestDemoIsARepeatableColouredScanOfTheWholeTown(t *testing.T) {
	cloud := demoOnCPU(t)
	if err := cloud.Validate(); err != nil {
		t.Fatal(err)
	}
	box, finite := cloud.Bounds()
	if finite != cloud.Len() || finite < 500_000 {
		t.Errorf("%d of %d points are finite; want all, and at least 500000", finite, cloud.Len())
	}
	if size := box.Size(); size[0] > 2*landHalfX+2 || size[1] > 2*landHalfY+2 || box.Max[2] < 22.5 {
		t.Errorf("the town fills %v; want it on its land, with its spire", box)
	}
	if low, high := slices.Min(cloud.Colors), slices.Max(cloud.Colors); low < 0 || high > 1 || high-low < 0.5 {
		t.Errorf("colours run from %g to %g; want much of 0 to 1", low, high)
	}
	intensities, classes := cloud.Attributes[0].Data.([]uint16), cloud.Attributes[1].Data.([]uint8)
	for i, class := range classes {
		p := cloud.Point(i)
		if (p[2] > 20 && class != classBuilding) || (class == classWater && (p[2] > -1 || intensities[i] > 5000)) || (class == classTree && intensities[i] < 25000) {
			t.Fatalf("%v has class %d and intensity %d", p, class, intensities[i])
		}
	}
	if kinds := slices.Compact(slices.Sorted(slices.Values(classes))); len(kinds) != 8 {
		t.Errorf("the classes are %v; want 8", kinds)
	}
	const perMetre = 4
	columns := map[[2]int]bool{}
	for i := range cloud.Len() {
		p := cloud.Point(i)
		columns[[2]int{int(perMetre * min(p[0]+landHalfX, 2*landHalfX-0.01)), int(perMetre * min(p[1]+landHalfY, 2*landHalfY-0.01))}] = true
		// A scan, unlike the model, has no ground under a house.
		if offset := p.Sub(geom.Vec3{plots[0][0], plots[0][1], 0}); offset.Length() < 2 {
			t.Fatalf("%v is inside a house", p)
		}
	}
	if share := float64(len(columns)) / (4 * landHalfX * landHalfY * perMetre * perMetre); share < 0.995 {
		t.Errorf("from above, only %g of the land has points", share)
	}
	if !reflect.DeepEqual(cloud, demoOnCPU(t)) {
		t.Error("two calls gave different clouds")
	}
}

func BenchmarkDemo(b *testing.B) {
	for b.Loop() {
		demoOnCPU(b)
	}
}
