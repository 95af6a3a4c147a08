package voxel_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/voxel"
)

func thin(t *testing.T, device *engine.Device, cloud *geom.Cloud, options voxel.PoolOptions, wantDropped int) *geom.Cloud {
	t.Helper()
	thinned, dropped, err := voxel.Downsample(t.Context(), device, cloud, options)
	if err != nil || dropped != wantDropped {
		t.Fatalf("dropped %d points, want %d; error: %v", dropped, wantDropped, err)
	}
	return thinned
}

func TestDownsampleGivesOpen3DsAnswers(t *testing.T) {
	for operation, rule := range map[string]voxel.CellRule{"legacy": voxel.MinCells, "tensor": voxel.WorldCells} {
		eachRecorded(t, "voxel_down_sample_"+operation, func(t *testing.T, device *engine.Device, c recorded) {
			cloud, options := &geom.Cloud{Points: c.array("in_points")}, voxel.PoolOptions{Size: c.Params.Size, Cells: rule}
			if c.Arrays["in_colors"] != "" {
				cloud.Colors = convert[float32](c.floats("in_colors"))
			}
			if c.Arrays["in_normals"] != "" {
				cloud.Attributes = []geom.NamedArray{{Name: "normals", Array: c.array("in_normals")}}
			}
			got := thin(t, device, cloud, options, 0)
			switch points, _ := cloud.Points.Data.([]float64); {
			case c.Kind == "defect":
				nearPooled(t, "points", got.Points.Data.([]float64), poolOracle(points, points, 3, options, voxel.PoolMean), 1e-15)
			case points == nil:
				nearPooled(t, "points", got.Points.Data.([]float32), c.floats("out_points"), 1e-5)
			case rule == voxel.MinCells:
				nearPooled(t, "points", got.Points.Data.([]float64), c.floats("out_points"), 1e-12)
			default: // Open3D summed in float32
				nearPooled(t, "points", got.Points.Data.([]float64), c.floats("out_points"), 1e-5)
			}
			if cloud.Colors != nil {
				nearPooled(t, "colors", got.Colors, c.floats("out_colors"), 1e-5)
			}
			if cloud.Attributes != nil {
				nearPooled(t, "normals", got.Attributes[0].Data.([]float32), c.floats("out_normals"), 1e-5)
			}
		})
	}
}

func TestDownsampleFindsTheCellsOfTheIEEEQuotient(t *testing.T) {
	const size = float32(0.1)
	var points []float32
	moved := 0
	for k := -1000; k < 1000; k++ {
		x, divisor := float32(0.1*float64(k)), size
		points = append(points, x, 0, float32(k)) // z gives each point its own voxel
		if math.Floor(float64(x/divisor)) != math.Floor(float64(x*(1/divisor))) {
			moved++
		}
	}
	if moved != 148 {
		t.Fatalf("a reciprocal moves %d points, want 148", moved)
	}
	underflowing := []float32{-1e-45, 0, 0, -3 * 0x1p-149, 0, 6, -4 * 0x1p-149, 0, 12}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		for size, points := range map[float64][]float32{0.1: points, 6: underflowing} {
			options := voxel.PoolOptions{Size: size, Cells: voxel.WorldCells, Position: voxel.PoolCenter}
			_, centers := poolingCells(points, options)
			nearPooled(t, "centres", thin(t, device, geom.NewCloud(points), options, 0).Points.Data.([]float32), centers, 0)
		}
	})
}

func TestDownsampleOfCloudsThatOtherToolsGetWrong(t *testing.T) {
	var utm []float64
	for i := range 100 {
		utm = append(utm, 500000.005, 5000000.005+0.01*float64(i), 0.005)
	}
	wide := []float64{0.005, 0.005, 0.005, 1000.005, 1000.005, 1000.005}
	broken := []float64{0.5, 0.5, 0.5, 1, 1, math.NaN(), math.Inf(1), 0, 0, 1.5, 0.5, 0.5}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		for _, rule := range []voxel.CellRule{voxel.MinCells, voxel.WorldCells} {
			for _, points := range [][]float64{utm, wide} {
				same(t, "points", thin(t, device, geom.NewCloud(points), voxel.PoolOptions{Size: 0.01, Cells: rule}, 0).Points.Data.([]float64), points)
			}
			got := thin(t, device, geom.NewCloud(broken), voxel.PoolOptions{Size: 1, Cells: rule}, 2)
			same(t, "points", got.Points.Data.([]float64), []float64{0.5, 0.5, 0.5, 1.5, 0.5, 0.5})
		}
	})
}

func TestDownsampleOfAMillionPointsInOneVoxelIsAccurateAndRepeats(t *testing.T) {
	const n = 1<<20 + 2
	random, center := rand.New(rand.NewPCG(5, 4)), geom.Vec3{500000.3, 4100000.7, 12.1}
	points := make([]float64, 3*n)
	for i := range 3 * n / 2 {
		offset := float64(random.IntN(1<<20)) / (1 << 20)
		points[i], points[3*n/2+i] = center[i%3]+offset, center[i%3]-offset
	}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		mean := func() []float64 {
			return thin(t, device, geom.NewCloud(points), voxel.PoolOptions{Size: 10}, 0).Points.Data.([]float64)
		}
		first := mean()
		nearPooled(t, "mean", first, center[:], 2e-15)
		same(t, "second mean", mean(), first)
	})
}

func attributeOf[T geom.Element](name string, rows int, values ...T) geom.NamedArray {
	if len(values) == rows {
		return geom.NamedArray{Name: name, Array: geom.NewArray(values, rows)}
	}
	return geom.NamedArray{Name: name, Array: geom.NewArray(values, rows, len(values)/rows)}
}

func TestDownsampleKeepsEveryAttributeAndItem(t *testing.T) {
	cloud := geom.NewCloud([]float32{0.75, 0, 0, 0.5, 0, 0, 0.25, 0, 0, 0.5, 0, 0})
	cloud.RowSplits, cloud.Frame = []int64{0, 3, 3, 4}, geom.CameraFrame
	cloud.Attributes = []geom.NamedArray{
		attributeOf[uint8]("classification", 4, 200, 2, 200, 5),
		attributeOf[uint16]("intensity", 4, 65535, 65535, 2, 7),
		attributeOf[int8]("scan_angle_rank", 4, -9, -1, 0, 3),
		attributeOf[int16]("tied", 4, 7, -1, 3, 0),
		attributeOf[uint64]("instance", 4, 1<<40, 1<<63, 1<<63, 1),
		attributeOf[float32]("scalar_Label", 4, 1, 4, 4, 2),
		attributeOf("ground", 4, false, true, true, false),
		attributeOf("normals", 4, 0, 0, 3, math.NaN(), 1, 1, 0, 3, 0, 1, 0, 0),
	}
	want := geom.NewCloud([]float32{0.5, 0, 0, 0.5, 0, 0})
	want.RowSplits, want.Frame, want.Averaged = []int64{0, 1, 1, 2}, geom.CameraFrame, true
	want.Attributes = []geom.NamedArray{
		attributeOf[uint8]("classification", 2, 200, 5),
		attributeOf[uint16]("intensity", 2, 43690, 7),
		attributeOf[int8]("scan_angle_rank", 2, -3, 3),
		attributeOf[int16]("tied", 2, 7, 0),
		attributeOf[uint64]("instance", 2, 1<<40, 1),
		attributeOf[float32]("scalar_Label", 2, 4, 2),
		attributeOf("ground", 2, false, false),
		attributeOf[float64]("normals", 2, 0, 1, 1, 1, 0, 0),
	}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		options := voxel.PoolOptions{Size: 1, Cells: voxel.WorldCells}
		if diff := cmp.Diff(want, thin(t, device, cloud, options, 0)); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
		options.Feature = voxel.PoolNearest
		same(t, "nearest classes", thin(t, device, cloud, options, 0).Attributes[0].Data.([]uint8), []uint8{2, 5})
	})
}

func ExampleDownsample() {
	ctx := context.Background()
	device, err := engine.Open(ctx, engine.Options{Device: "cpu"})
	if err != nil {
		panic(err)
	}
	cloud := geom.NewCloud([]float64{0.25, 0, 0, 0.5, 0, 0, 0.75, 0, 0, 2.5, 0, 0})
	cloud.Attributes = []geom.NamedArray{{Name: "labels", Array: geom.NewArray([]int32{9, 4, 4, 1}, 4)}}
	thinned, _, err := voxel.Downsample(ctx, device, cloud, voxel.PoolOptions{Size: 1, Cells: voxel.WorldCells})
	if err != nil {
		panic(err)
	}
	fmt.Println(thinned.Points.Data, thinned.Attributes[0].Data)
	if err := device.Close(); err != nil {
		panic(err)
	}
	// Output: [0.5 0 0 2.5 0 0] [4 1]
}
