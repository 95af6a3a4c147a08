package tensor_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/tensor"
)

type number interface {
	float32 | float64 | int32 | uint32 | int64
}

// sizes lie around those of a reduction's pass, a workgroup, a scan's tile, two passes and a core's block.
var sizes = []int{0, 1, 7, 64, 65, 255, 256, 257, 2049, 4097, 16385}

// rig is a test on one device, with seeded numbers.
type rig struct {
	*testing.T
	device *engine.Device
	random *rand.Rand
}

func eachDevice(t *testing.T, checks ...func(rig)) {
	devicetest.Each(t, func(t *testing.T, device *engine.Device) {
		for _, check := range checks {
			check(rig{t, device, rand.New(rand.NewPCG(5, 7))})
		}
	})
}

func (r rig) onGPU() bool { return devicetest.GPU(r.device) != nil }

func (r rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func put[T tensor.Element](r rig, data []T, shape ...int) *tensor.Array[T] {
	r.Helper()
	array, err := tensor.From(r.Context(), r.device, data, shape...)
	r.must(err)
	r.Cleanup(func() { r.must(array.Close()) })
	return array
}

func build[T any](n int, value func(i int) T) []T {
	data := make([]T, n)
	for i := range data {
		data[i] = value(i)
	}
	return data
}

func isFloat[T number]() bool { return T(1)/2 != 0 }

// edges are the values on which operations tend to go wrong.
func edges[T number]() (data []T) {
	for _, x := range []int64{0, 1, -1, 2, 3, 6, -7, 1<<24 + 1, math.MaxInt32, math.MinInt32, 1 << 32, 1<<53 + 1, math.MaxInt64, math.MinInt64} {
		data = append(data, T(x))
	}
	if isFloat[T]() {
		for _, x := range []float64{math.NaN(), math.Inf(1), 0, 0.5, 2.5, 0.49999997, 88, math.Pi, 1e-40, 5e-324, 1e300, math.MaxFloat32, math.MaxFloat64} {
			data = append(data, T(x), T(-x))
		}
	}
	return data
}

// varied returns values of every size, some of them edges.
func varied[T number](r rig, n int) []T {
	special := edges[T]()
	return build(n, func(int) T {
		switch {
		case r.random.IntN(8) == 0:
			return special[r.random.IntN(len(special))]
		case isFloat[T]():
			return T(math.Ldexp(r.random.NormFloat64(), int(r.random.NormFloat64()*20)))
		}
		return T(int64(r.random.Uint64()) >> r.random.IntN(64))
	})
}

// small returns whole numbers whose sums are exact in any order.
func small[T number](r rig, n int) []T {
	return build(n, func(int) T { return T(r.random.IntN(9) - 4) })
}

// wanted is what an oracle expects of a result. Floats may be off by slack times their size.
type wanted[T tensor.Element] struct {
	rig
	name  string
	data  []T
	shape []int
	slack float64
}

func want[T tensor.Element](r rig, name string, data []T, shape ...int) wanted[T] {
	return wanted[T]{rig: r, name: name, data: data, shape: shape}
}

func (w wanted[T]) matches(got, want T) bool {
	var x, y, smallestNormal float64
	switch value := any(got).(type) {
	case float32:
		x, y, smallestNormal = float64(value), float64(any(want).(float32)), 0x1p-126
	case float64:
		x, y, smallestNormal = value, any(want).(float64), 0x1p-1022
	default:
		return got == want
	}
	flushed := w.onGPU() && x == 0 && math.Abs(y) < smallestNormal
	near := w.slack > 0 && !math.IsInf(y, 0) && math.Abs(x-y) <= w.slack*max(math.Abs(y), smallestNormal)
	return x == y || (math.IsNaN(x) && math.IsNaN(y)) || flushed || near
}

func (w wanted[T]) from(array *tensor.Array[T], err error) {
	w.Helper()
	w.must(err)
	got, err := array.Read(w.Context())
	w.must(err)
	if !slices.Equal(array.Shape(), w.shape) || len(got) != len(w.data) {
		w.Fatalf("%s: %T has shape %v and %d values, want %v and %d", w.name, got, array.Shape(), len(got), w.shape, len(w.data))
	}
	w.must(array.Close())
	for i := range got {
		if !w.matches(got[i], w.data[i]) {
			w.Errorf("%s: %T of shape %v has %v at %d, want %v", w.name, got, w.shape, got[i], i, w.data[i])
			return
		}
	}
}
