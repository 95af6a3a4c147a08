package tensor_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/tensor"
)

func checkRoundTrip[T tensor.Element](t *testing.T, device *engine.Device, want []T, shape ...int) {
	data := slices.Clone(want)
	array, err := tensor.From(t.Context(), device, data, shape...)
	if err != nil {
		t.Fatal(err)
	}
	clear(data) // the array has its own copy
	if got, err := array.Read(t.Context()); err != nil || !slices.Equal(got, want) || !slices.Equal(array.Shape(), shape) {
		t.Errorf("%T of shape %v came back changed, with shape %v and error %v", want, shape, array.Shape(), err)
	}
	if err := array.Close(); err != nil {
		t.Error(err)
	}
	if _, err := array.Read(t.Context()); err == nil || !strings.Contains(err.Error(), "closed") {
		t.Errorf("reading a closed array gave %v", err)
	}
}

func TestArraysKeepTheirValues(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		checkRoundTrip(t, device, []float32{}, 0, 3)
		checkRoundTrip(t, device, []int32{-1, 2, math.MinInt32}, 3)
		checkRoundTrip(t, device, []uint32{math.MaxUint32}, 1, 1, 1)
		checkRoundTrip(t, device, []int64{math.MinInt64, 1 << 40}, 2)
		checkRoundTrip(t, device, slices.Repeat([]float64{math.Pi, 5e-324, math.Inf(-1)}, 100_000), 100_000, 3)
		if _, err := tensor.From(t.Context(), device, []float32{1, 2}, 1, 3); err == nil {
			t.Error("a shape that does not fit was accepted")
		}
	})
}

func TestReadIntoOverwritesASliceThatHasRoom(t *testing.T) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		want := []bool{true, false, false}
		array, err := tensor.From(t.Context(), device, want, 3)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = array.Close() }()
		for _, room := range []int{2, 3, 9} {
			previous := slices.Repeat([]bool{true}, room)[:1]
			got, err := array.ReadInto(t.Context(), previous)
			if err != nil || !slices.Equal(got, want) || (&got[0] == &previous[0]) != (cap(previous) >= len(want)) {
				t.Errorf("with room for %d, got %v at %p for %p: %v", room, got, got, previous, err)
			}
		}
	})
}

func TestACloudComesBackAsItWent(t *testing.T) {
	want := &geom.Cloud{Points: geom.NewArray([]float64{5e6 + 0.001, 2, 3}, 1, 3), Colors: []float32{1, 0.5, 0}, Frame: geom.CameraFrame}
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		cloud, err := tensor.FromCloud(t.Context(), device, want)
		if err != nil {
			t.Fatal(err)
		}
		got, err := geom.Collect(t.Context(), cloud)
		if err != nil || !reflect.DeepEqual(got.Points, want.Points) || !slices.Equal(got.Colors, want.Colors) || got.Frame != want.Frame {
			t.Errorf("got %+v and %v, want %+v", got, err, want)
		}
		if err := cloud.Close(); err != nil {
			t.Error(err)
		}
	})
}
