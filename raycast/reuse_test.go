package raycast_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/trace/schedule"
	"github.com/voxcast/voxcast/raycast"
)

// arraysOf returns the slices of a result, which is one or points to a struct of them.
func arraysOf(result any) (arrays []reflect.Value) {
	value := reflect.ValueOf(result)
	if value.Kind() == reflect.Slice {
		return []reflect.Value{value}
	}
	for field, array := range value.Elem().Fields() {
		if field.Name != "Shape" {
			arrays = append(arrays, array)
		}
	}
	return arrays
}

// spoil gives each element a value that the right answer lacks.
func spoil(array reflect.Value) {
	for _, element := range array.Seq2() {
		if element.Kind() == reflect.Bool {
			element.SetBool(!element.Bool())
		} else {
			element.Set(reflect.ValueOf(123456).Convert(element.Type()))
		}
	}
}

// checkReuse asks for small and large results in turn, and each time hands in the one before.
func checkReuse[R any](t *testing.T, query func(previous R, large bool) (R, error)) {
	t.Helper()
	var none R
	small, large := must(query(none, false)), must(query(none, true))
	want := map[bool]string{false: fmt.Sprint(small), true: fmt.Sprint(large)}
	previous := small
	for _, step := range []struct{ large, fits bool }{{false, true}, {true, false}, {false, true}, {true, true}} {
		before := arraysOf(previous)
		for _, array := range before {
			spoil(array)
		}
		previous = must(query(previous, step.large))
		if fmt.Sprint(previous) != want[step.large] {
			t.Errorf("%T, %+v: the result differs from a new one", none, step)
		}
		if step.fits && !slices.EqualFunc(before, arraysOf(previous), func(a, b reflect.Value) bool { return a.Pointer() == b.Pointer() }) {
			t.Errorf("%T, %+v: a slice with enough room was replaced", none, step)
		}
	}
}

func checkReuseByQueries(ctx context.Context, t *testing.T, scene *raycast.Scene) {
	random, xyz := rand.New(rand.NewPCG(8, 9)), []float64{math.NaN(), 0, 0, 0, 0, 0}
	for range 300 {
		xyz = append(xyz, flatten(gaussian(random).Add(geom.Vec3{1, 1, 1}), gaussian(random))...)
	}
	rays := map[bool]raycast.Rays{false: fromRows(xyz[:6*100]), true: fromRows(xyz)}
	points := map[bool]raycast.Points{false: pointRows(xyz[:3*100]), true: pointRows(xyz)}
	lit := raycast.CastOptions{Light: &raycast.Light{Sun: geom.Vec3{0, 0, 1}, Samples: 1}}
	checkReuse(t, func(p *raycast.Hits, large bool) (*raycast.Hits, error) {
		return scene.CastInto(ctx, p, rays[large], lit)
	})
	checkReuse(t, func(p []bool, large bool) ([]bool, error) {
		return scene.OccludedInto(ctx, p, rays[large], raycast.Window{})
	})
	checkReuse(t, func(p []int32, large bool) ([]int32, error) {
		return scene.CountInto(ctx, p, rays[large], raycast.Window{})
	})
	checkReuse(t, func(p *raycast.Intersections, large bool) (*raycast.Intersections, error) {
		return scene.ListInto(ctx, p, rays[large], raycast.Window{})
	})
	checkReuse(t, func(p []float32, large bool) ([]float32, error) { return scene.DistanceInto(ctx, p, points[large]) })
	checkReuse(t, func(p *raycast.ClosestPoints, large bool) (*raycast.ClosestPoints, error) {
		return scene.ClosestInto(ctx, p, points[large])
	})
	checkReuse(t, func(p []float32, large bool) ([]float32, error) {
		return scene.SignedDistanceInto(ctx, p, points[large], raycast.SignOptions{})
	})
	checkReuse(t, func(p []bool, large bool) ([]bool, error) {
		return scene.OccupancyInto(ctx, p, points[large], raycast.SignOptions{})
	})

	hits := must(scene.CastInto(ctx, must(scene.Cast(ctx, rays[true], lit)), rays[false], raycast.CastOptions{Fields: raycast.FieldT}))
	if len(hits.T) != 100 || hits.Normals != nil || hits.Sun != nil {
		t.Errorf("asked for t alone, got %d of them, %d normals and %d of the sun", len(hits.T), len(hits.Normals), len(hits.Sun))
	}
}

func TestAReusedResultEqualsANewOne(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		checkReuseByQueries(t.Context(), t, newScene(t, device, cube()))
		checkReuseByQueries(t.Context(), t, newScene(t, device))
	})
}

// The rays run along an axis and meet the cube at whole numbers, so every device gives the same bits.
func TestAListThatSeveralDevicesShareIsReusedToo(t *testing.T) {
	pair, _ := openPair(t, false)
	scene, rows := newScene(t, pair, cube()), slices.Repeat([]float32{0.5, 1, -2, 0, 0, 1, 5, 5, 5, 0, 0, 1}, 10_000)
	rays := map[bool]raycast.Rays{false: fromRows(rows[:6*18_000]), true: fromRows(rows)}
	checkReuse(t, func(p *raycast.Intersections, large bool) (*raycast.Intersections, error) {
		return scene.ListInto(schedule.WithEveryone(t.Context()), p, rays[large], raycast.Window{})
	})
}
