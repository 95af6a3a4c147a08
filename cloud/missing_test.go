package cloud_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/voxel"
)

func named[T geom.Element](name string, noData *float64, values ...T) geom.NamedArray {
	return geom.NamedArray{Name: name, Array: geom.NewArray(values, len(values)), NoData: noData}
}

// pairs returns three points in each of two voxels of size 10, so many times over.
func pairs(repeats int, attributes ...geom.NamedArray) *geom.Cloud {
	c := geom.NewCloud(slices.Repeat([]float64{1, 1, 1, 2, 1, 1, 6, 1, 1, 11, 1, 1, 12, 1, 1, 16, 1, 1}, repeats))
	for _, a := range attributes {
		values := reflect.MakeSlice(reflect.TypeOf(a.Data), 0, 6*repeats)
		for range repeats {
			values = reflect.AppendSlice(values, reflect.ValueOf(a.Data))
		}
		a.Shape, a.Data = []int{6 * repeats}, values.Interface()
		c.Attributes = append(c.Attributes, a)
	}
	return c
}

func TestThinningPassesOverMissingValues(t *testing.T) {
	nan, negativeZero := math.NaN(), float32(math.Copysign(0, -1))
	attributes := []geom.NamedArray{
		named[uint8]("classification", new(255.0), 255, 255, 6, 255, 255, 255),
		named[uint16]("tree_id", nil, 1, 2, 3, 4, 5, 6),
		named[int16]("amplitude", new(-9999.0), 2, -9999, 4, -9999, -9999, -9999),
		named("width", new(0.0), 0, 2.5, negativeZero, 1, 0, 2),
		named("height", nil, nan, 1, 2, nan, nan, 7),
		named[uint64]("range", new(float64(math.MaxUint64)), math.MaxUint64, 8, 10, 1, 1, 1),
	}
	for mode, want := range map[voxel.PoolMode]string{
		voxel.PoolMean: "[6 255] [3 4] [3 -9999] [2.5 1.5] [1.5 7] [9 1]",
		voxel.PoolMax:  "[6 255] [3 4] [4 -9999] [2.5 2] [2 7] [10 1]",
	} {
		devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
			for _, repeats := range []int{1, 200} { // The second has voxels too full for one part.
				thin := must(thinned(outofcore.WithMostRows(t.Context(), 256), dev, pairs(repeats, attributes...), voxel.PoolOptions{Size: 10, Cells: voxel.WorldCells, Feature: mode}))
				var got []any
				for _, a := range thin.Attributes {
					got = append(got, a.Data)
				}
				if got := strings.TrimSpace(fmt.Sprintln(got...)); got != want || *thin.Attributes[2].NoData != -9999 {
					t.Errorf("mode %d, %d repeats: got %s, want %s", mode, repeats, got, want)
				}
			}
		})
	}
}

func TestAConditionTakesAMissingValueForNaN(t *testing.T) {
	src := pairs(1, named[int16]("height", new(-9999.0), 2, -9999, 4, -9999, -1, 9), named[float32]("width", new(0.1), 0.1, 1, 1, 1, 1, 1))
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		points := closeAtEnd(t, must(cloud.Stream(t.Context(), dev, src)))
		for where, want := range map[string]int{
			"height < 3": 2, "!(height >= 3)": 4, "height != 2": 5, "height == -9999": 0, "height == height": 4, "height - z < 2": 2, "-height > 0": 1, "width * 2 < 3": 5,
		} {
			if got := must(closeAtEnd(t, must(cloud.Filter(t.Context(), points, cloud.FilterOptions{Where: where}))).Count(t.Context())); got != want {
				t.Errorf("%s keeps %d points, want %d", where, got, want)
			}
		}
	})
}

func TestWithheldPointsMakeNoVoxelAndEnterNoMean(t *testing.T) {
	for _, flags := range []geom.NamedArray{
		named[uint8]("classification_flags", nil, 1, 11, 4, 12, 7, 15),
		named[float32]("ClassFlags", nil, 0, 8, 5, 4, 4, 13),
		named("Withheld", nil, false, false, true, true, true, true),
		named("scalar_Withheld", nil, 0, 0, 1, 1, 1, 1.0),
	} {
		devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
			for _, repeats := range []int{1, 200} {
				ctx, src := outofcore.WithMostRows(t.Context(), 256), pairs(repeats, flags)
				thin, left, err := cloud.Downsample(ctx, closeAtEnd(t, must(cloud.Stream(ctx, dev, src))), voxel.PoolOptions{Size: 10})
				if err != nil {
					t.Fatal(err)
				}
				if got := must(closeAtEnd(t, thin).Read(ctx)).Points.Data.([]float64); !slices.Equal(got, []float64{1.5, 1, 1}) || left.LeftOut != (cloud.LeftOut{Withheld: 4 * repeats}) {
					t.Errorf("%s: got %v without %+v", flags.Name, got, left)
				}
				if grid := closeAtEnd(t, must(voxel.NewGrid(ctx, dev, src, voxel.GridOptions{Size: 1}))); grid.Len() != 2 || grid.Withheld() != 4*repeats || grid.Dropped() != 0 {
					t.Errorf("%s: %d voxels without %d points", flags.Name, grid.Len(), grid.Withheld())
				}
			}
		})
	}
}

func TestACloudThatIsAllWithheldHasNoVoxels(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		if thin := must(thinned(t.Context(), dev, pairs(1, named[uint8]("withheld", nil, 1, 1, 1, 1, 1, 1)), voxel.PoolOptions{Size: 1})); thin.Len() != 0 {
			t.Errorf("got %d points", thin.Len())
		}
	})
}
