package cloud_test

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
)

func distances(ctx context.Context, t *testing.T, dev *engine.Device, points, scene *geom.Cloud) (*geom.Cloud, cloud.DistanceSummary, error) {
	measured, deviation, err := cloud.Distance(ctx, closeAtEnd(t, must(cloud.Stream(ctx, dev, points))), closeAtEnd(t, must(cloud.Stream(ctx, dev, scene))))
	if err != nil {
		return nil, deviation, err
	}
	return must(closeAtEnd(t, measured).Read(ctx)), deviation, nil
}

func TestDistancesEqualBruteForceHoweverTheyAreCut(t *testing.T) {
	for _, items := range [][2]int{{1, 1}, {3, 3}, {3, 1}} {
		points, scene := flawed(1, 900, items[0]), flawed(2, 1300, items[1])
		nearest, want, sum, squares := bruteForce(scene, points, cloud.Search{K: 1}), cloud.DistanceSummary{}, 0.0, 0.0
		lengths := tabulate(points.Len(), func(row int) float32 {
			if nearest.RowSplits[row] == nearest.RowSplits[row+1] {
				return float32(math.NaN())
			}
			length := float64(float32(math.Sqrt(nearest.SquaredDistances[nearest.RowSplits[row]])))
			want.Measured, want.Max, sum, squares = want.Measured+1, max(want.Max, length), sum+length, squares+length*length
			return float32(length)
		})
		want.Mean, want.RMS = sum/float64(want.Measured), math.Sqrt(squares/float64(want.Measured))
		devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
			for _, rows := range []int{1 << 20, 1000} {
				got, deviation, err := distances(outofcore.WithMostRows(onDevice(t, dev, "search"), rows), t, dev, points, scene)
				if err != nil || deviation != want {
					t.Fatalf("%v items in %d rows: got %+v, %v; want %+v", items, rows, deviation, err, want)
				}
				kept := len(points.Attributes)
				if fmt.Sprint(got.Attributes[kept].Name, got.Attributes[kept].Data) != fmt.Sprint("distance", lengths) {
					t.Errorf("%v items in %d rows: the distances differ", items, rows)
				}
				if !reflect.DeepEqual(got.Attributes[:kept], points.Attributes) || !slices.Equal(got.RowSplits, points.RowSplits) {
					t.Errorf("%v items in %d rows: the points have changed", items, rows)
				}
			}
		})
	}
}

func TestDistancesReplaceOldOnesAndMindEmptyClouds(t *testing.T) {
	one, none := geom.NewCloud([]float32{1, 2, 3}), geom.NewCloud[float32](nil)
	one.Attributes = []geom.NamedArray{column("Distance", uint8(3)), column("row", int32(0))}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		got, deviation, err := distances(t.Context(), t, dev, one, none)
		if want := []geom.NamedArray{column("distance", float32(math.Inf(1))), column("row", int32(0))}; err != nil || !reflect.DeepEqual(got.Attributes, want) || deviation.Measured != 0 {
			t.Errorf("to no points: %+v, %+v, %v", got, deviation, err)
		}
		if got, deviation, err := distances(t.Context(), t, dev, none, one); err != nil || got.Len() != 0 || !math.IsNaN(deviation.Mean) {
			t.Errorf("from no points: %+v, %+v, %v", got, deviation, err)
		}
	})
}

func TestDistancesBetweenTwoSystemsAreRefused(t *testing.T) {
	in := func(system string) *geom.Cloud {
		c := geom.NewCloud([]float64{10, 50, 3})
		c.Georeference = &geom.Georeference{WKT: must(crs.Text(system))}
		return c
	}
	for _, systems := range [][2]string{{"EPSG:32610", "EPSG:32611"}, {"EPSG:4326", "EPSG:4326"}} {
		if _, _, err := distances(t.Context(), t, cpu(t), in(systems[0]), in(systems[1])); err == nil {
			t.Errorf("%v were taken", systems)
		}
	}
}
