package cloud_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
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
)

type tile struct {
	corner [2]float64
	points *geom.Cloud
}

func splitInto(ctx context.Context, dev *engine.Device, src geom.Source, length float64) (all []tile, dropped int, err error) {
	points, err := cloud.Stream(ctx, dev, src)
	if err != nil {
		return nil, 0, err
	}
	summary, err := cloud.Split(ctx, points, cloud.SplitOptions{Length: length}, func(corner [2]float64, own *cloud.Cloud) error {
		host, err := own.Read(ctx)
		all = append(all, tile{corner, host})
		return err
	})
	return all, summary.NotFinite, errors.Join(err, points.Close())
}

// tilesOf works in whole centimetres, so it is exact.
func tilesOf(src *geom.Cloud, centimetres float64) (all []tile) {
	rows := map[[2]float64][]int32{}
	for row := range src.Len() {
		if p := src.Point(row); p.IsFinite() {
			edge := func(axis int) float64 { return math.Floor(math.Round(100*p[axis])/centimetres) * centimetres / 100 }
			rows[[2]float64{edge(0), edge(1)}] = append(rows[[2]float64{edge(0), edge(1)}], int32(row))
		}
	}
	for _, corner := range slices.SortedFunc(maps.Keys(rows), func(a, b [2]float64) int { return cmp.Or(cmp.Compare(a[1], b[1]), cmp.Compare(a[0], b[0])) }) {
		all = append(all, tile{corner, pick(src, rows[corner])})
		all[len(all)-1].points.RowSplits = nil
	}
	return all
}

func TestSplitGivesEachPointToItsTileHoweverItIsCut(t *testing.T) {
	// A third of the points lie across the edge at -7.7, and make two tiles too full for a part.
	src := survey(1, 3000, geom.Vec3{-7.75, 499_993.35, 0})
	src.Points.Data.([]float64)[5], src.Points.Data.([]float64)[9], src.RowSplits = math.NaN(), math.Inf(1), []int64{0, 100, 3000}
	want := tilesOf(src, 770)
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		for _, ctx := range []context.Context{onDevice(t, dev, "keys"), outofcore.WithMostRows(t.Context(), 400)} {
			if got, dropped, err := splitInto(ctx, dev, src, 7.7); err != nil || dropped != 2 || !reflect.DeepEqual(got, want) {
				t.Errorf("got %d tiles, want %d; %d dropped; error: %v", len(got), len(want), dropped, err)
			}
		}
		if got, _, err := splitInto(t.Context(), dev, survey(1, 0, mapOffset), 1); got != nil || err != nil {
			t.Errorf("no points gave %v and %v", got, err)
		}
	})
}

func TestSplitGivesEachTileOnceOnADeviceThatRunsShort(t *testing.T) {
	src := survey(2, 20_000, mapOffset)
	for _, allocation := range []int{15, 30} {
		ctx, struck := devicetest.StarveAt(t.Context(), allocation)
		if got, _, err := splitInto(ctx, devicetest.Fresh(t), src, 10); err != nil || !struck() || !reflect.DeepEqual(got, tilesOf(src, 1000)) {
			t.Errorf("at %d, struck: %t; got %d tiles; error: %v", allocation, struck(), len(got), err)
		}
	}
}

func TestSplitEndsAtTheFirstError(t *testing.T) {
	calls, failure := 0, fmt.Errorf("my own: %w", engine.ErrTooLarge)
	_, err := cloud.Split(t.Context(), closeAtEnd(t, must(cloud.Stream(t.Context(), cpu(t), survey(3, 1000, mapOffset)))), cloud.SplitOptions{Length: 10}, func([2]float64, *cloud.Cloud) error {
		calls++
		return failure
	})
	if calls != 1 || !errors.Is(err, failure) {
		t.Errorf("got %v after %d calls", err, calls)
	}
}

func TestSplitLimitsTheTilesThatHavePoints(t *testing.T) {
	road := geom.NewCloud(tabulate(3*100_001, func(i int) float32 { return float32(i / 3) }))
	if got, _, err := splitInto(t.Context(), cpu(t), road, 200); err != nil || len(got) != 501 {
		t.Errorf("got %d tiles; error: %v", len(got), err)
	}
	for length, cause := range map[float64]string{1: "limit of 100000", 1e-6: "use a greater length", 0: "positive", math.NaN(): "positive"} {
		if got, _, err := splitInto(t.Context(), cpu(t), road, length); got != nil || err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("length %g gave %d tiles and %v", length, len(got), err)
		}
	}
}

func TestACloudMadeFromATileOutlivesTheSplit(t *testing.T) {
	ctx, src := t.Context(), survey(4, 30_000, mapOffset)
	points := closeAtEnd(t, must(cloud.Stream(ctx, spillTo(t, t.TempDir()), src)))
	var kept []*cloud.Cloud
	must(cloud.Split(ctx, points, cloud.SplitOptions{Length: 20}, func(_ [2]float64, tile *cloud.Cloud) error {
		kept = append(kept, closeAtEnd(t, must(cloud.Filter(ctx, tile, cloud.FilterOptions{Every: 1}))))
		return nil
	}))
	for i, want := range tilesOf(src, 2000) {
		requireSame(t, must(kept[i].Read(ctx)), want.points)
	}
	if _, err := cloud.Split(ctx, points, cloud.SplitOptions{Length: 20}, nil); err == nil {
		t.Error("a nil function was accepted")
	}
}
