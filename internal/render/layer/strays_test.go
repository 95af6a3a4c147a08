package layer

import (
	"reflect"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/geom"
)

func TestStraysAreLeftOutAndCounted(t *testing.T) {
	dev, clean, cloud := cpu(t), hills(5000, 30), hills(5000, 30)
	xyz := cloud.Points.Data.([]float64)
	// These rows are not finite in the clean cloud.
	copy(xyz[3*7:], []float64{0, 0, 0})
	copy(xyz[3*4007:], []float64{mapOrigin[0], mapOrigin[1], 1e30})
	want := build(t, dev, Look{Color: "gps_time"}, load(t, dev, Input{Cloud: clean}))
	for _, host := range []int64{1 << 30, 1 << 16} {
		lift := limitHost(t, host)
		l := closeLater(t, must(LoadWithoutStrays(t.Context(), dev, Input{Name: "scan", Cloud: cloud}, 0)))
		lift()
		got := build(t, dev, Look{Color: "gps_time"}, l)
		if l.Info().Strays != 2 || got.IsStreamed(0) != (host == 1<<16) || !reflect.DeepEqual(shown(t, got, 0), shown(t, want, 0)) {
			t.Errorf("with %d bytes: %d strays and size %g, want 2 and the clean cloud's voxels of %g", host, l.Info().Strays, got.Size(), want.Size())
		}
		center := shown(t, want, 0).Center(9)
		if got, want := pickBelow(t, got, center), pickBelow(t, want, center); *got.Voxel != *want.Voxel || got.Color != want.Color || host != 1<<16 && !reflect.DeepEqual(got, want) {
			t.Errorf("picked %+v, want %+v", got, want)
		}
	}
	if cloud.Point(7) != (geom.Vec3{}) {
		t.Error("the caller's cloud has changed")
	}
}

func TestFarPointsStayUnlessTheyAreFewAndCostDetail(t *testing.T) {
	dev, site := cpu(t), hills(5000, 30).Points.Data.([]float64)
	for name, xyz := range map[string][]float64{
		"a point that the grid can reach": slices.Concat(site, []float64{mapOrigin[0] + 20000, mapOrigin[1], 100}),
		"a second site":                   slices.Concat(site, make([]float64, 3*500)),
		"one place and a point":           append(make([]float64, 3*500), 1e9, 0, 0),
		"no points":                       nil,
	} {
		cloud := geom.NewCloud(xyz)
		bounds, _ := cloud.Bounds()
		if info := closeLater(t, must(LoadWithoutStrays(t.Context(), dev, Input{Cloud: cloud}, 0))).Info(); info.Bounds != bounds || info.StrayWarning() != "" {
			t.Errorf("%s: got %+v", name, info)
		}
	}
}
