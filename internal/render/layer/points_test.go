package layer

import (
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

func TestPointsAreCountedOnEveryDevice(t *testing.T) {
	const n = 2*countTile + 5
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for last, want := range map[float32]bool{0: false, -1: false, nan: false, 1e-40: true, 0.5: true, inf: true} {
			single, double := geom.NewCloud(make([]float32, 3*n)), geom.NewCloud(make([]float64, 3*n))
			for i, value := range map[int]float32{0: nan, 3*countTile + 1: inf, 3*countTile + 2: nan, 3*n - 1: -inf, 7: math.MaxFloat32} {
				single.Points.Data.([]float32)[i], double.Points.Data.([]float64)[i] = value, float64(value)
			}
			for _, cloud := range []*geom.Cloud{single, double} {
				cloud.Colors = append(make([]float32, 3*n-1), last)
				l := load(t, dev, Input{Cloud: cloud})
				if info := l.Info(); info.FinitePoints != n-3 || info.HasColor != want || l.points.value.cloud.Schema.HasColor() != want {
					t.Errorf("with a channel of %g, got %+v", last, info)
				}
			}
		}
	})
}

func TestACloudOnTheDeviceIsUsedWhereItIs(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		held := closeLater(t, must(cloud.Load(t.Context(), dev, hills(3000, 30))))
		own := must(opaque.Unwrap(held).Whole(t.Context()))
		defer own.Close()
		l := closeLater(t, must(Load(t.Context(), dev, Input{Cloud: held})))
		if !slices.Equal(l.points.value.all.Columns, own.Columns) {
			t.Error("the layer has columns of its own")
		}
	})
}

func TestAFileShowsAsItsPointsDo(t *testing.T) {
	path, points := filepath.Join(t.TempDir(), "hills.ply"), hills(5000, 30)
	must(format.WriteCloud(t.Context(), path, points))
	file := closeLater(t, must(format.Open(t.Context(), path, format.Options{})))
	read, look := must(file.Cloud(t.Context())), Look{Size: 0.7, Color: "gps_time"}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		want := build(t, dev, look, load(t, dev, Input{Cloud: read}))
		in := Input{Cloud: file}
		for _, l := range []*Layer{load(t, dev, in), loadStreamed(t, dev, in)} {
			requireAlike(t, closeLater(t, must(Build(smallPieces(t), dev, []*Layer{l}, look, nil))), want)
		}
	})
}

func TestAttributesThatAGPUHasNoRoomForStayOnTheHost(t *testing.T) {
	const n, width = 4000, 512
	dev, err := engine.Open(t.Context(), engine.Options{Device: "gpu", Memory: 8 << 20})
	if err != nil {
		sharedtest.Missing(t, "a GPU", err)
	}
	closeLater(t, dev)
	cloud, home, look := hills(n, 30), cpu(t), Look{Size: 0.7, Color: "classification"}
	cloud.Attributes = append(cloud.Attributes, attributeOf("features", make([]float32, n*width), width))
	got := build(t, dev, look, load(t, dev, Input{Cloud: cloud}))
	if p := got.parts[0].points; got.IsStreamed(0) || p.value.cloud.Device.GPU == nil || p.value.all.Device.GPU != nil {
		t.Fatal("the points are not on the GPU, or their attributes are")
	}
	requireAlike(t, got, build(t, home, look, load(t, home, Input{Cloud: cloud})))
}

func requireAlike(t *testing.T, got, want *Model) {
	t.Helper()
	if !reflect.DeepEqual(got.Legend(), want.Legend()) || !reflect.DeepEqual(must(got.Tile(t.Context(), 0, RootKey)), must(want.Tile(t.Context(), 0, RootKey))) {
		t.Error("the legend or the tile differs")
	}
	if got.IsStreamed(0) {
		return
	}
	center := shown(t, want, 0).Center(9)
	if got, want := pickBelow(t, got, center), pickBelow(t, want, center); got.Point != want.Point || !slices.Equal(got.Attributes, want.Attributes) || len(want.Attributes) == 0 {
		t.Errorf("picked %+v, want %+v", got, want)
	}
}
