package tensor_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/tensor"
)

func checkIndexing[T tensor.Element](r rig, value func(int) T) {
	ctx := r.Context()
	for _, n := range sizes {
		data, one := build(3*n, value), value(0)
		a := put(r, data, n, 3)
		want(r, "Fill", slices.Repeat([]T{one}, 2*n), n, 2).from(tensor.Fill(ctx, r.device, one, n, 2))
		want(r, "Reshape", data, 3, n).from(tensor.Reshape(ctx, a, 3, -1))
		want(r, "Slice of columns", build(2*n, func(i int) T { return data[i/2*3+i%2*2] }), n, 2).from(tensor.Slice(ctx, a, -1, 0, 3, 2))

		mask := build(n, func(int) bool { return r.random.IntN(3) == 0 })
		var sliced, selected, gathered []T
		for row := range n {
			if row >= n/3 && (row-n/3)%5 == 0 {
				sliced = append(sliced, data[3*row:][:3]...)
			}
			if mask[row] {
				selected = append(selected, data[3*row:][:3]...)
			}
		}
		want(r, "Slice of rows", sliced, len(sliced)/3, 3).from(tensor.Slice(ctx, a, 0, n/3, n, 5))
		want(r, "Select", selected, len(selected)/3, 3).from(tensor.Select(ctx, a, put(r, mask)))

		indices, updates, scattered := build(2*n, func(int) int64 { return r.random.Int64N(int64(n)) }), build(6*n, value), slices.Clone(data)
		for i, row := range indices {
			gathered = append(gathered, data[3*row:][:3]...)
			copy(scattered[3*row:], updates[3*i:][:3])
		}
		want(r, "Gather", gathered, 2, n, 3).from(tensor.Gather(ctx, a, put(r, indices, 2, n)))
		want(r, "Scatter", scattered, n, 3).from(tensor.Scatter(ctx, a, put(r, indices), put(r, updates, 2*n, 3)))
		want(r, "Scatter of nothing", data, n, 3).from(tensor.Scatter(ctx, a, put(r, []int64{}), put(r, []T{}, 0, 3)))

		var rows, columns, flat []int64
		for i, x := range data {
			if x != *new(T) {
				rows, columns, flat = append(rows, int64(i/3)), append(columns, int64(i%3)), append(flat, int64(i))
			}
		}
		want(r, "NonZero", slices.Concat(rows, columns), 2, len(rows)).from(tensor.NonZero(ctx, a))
		want(r, "NonZero of one axis", flat, 1, len(flat)).from(tensor.NonZero(ctx, put(r, data)))
	}
}

func TestIndexing(t *testing.T) {
	eachDevice(t, func(r rig) {
		checkIndexing(r, func(int) bool { return r.random.IntN(2) == 0 })
		checkIndexing(r, func(int) float32 { return float32(r.random.IntN(5)) / 3 })
		checkIndexing(r, func(int) int64 { return r.random.Int64() * r.random.Int64N(3) })
	})
}

func checkArange[T number](r rig) {
	for _, n := range sizes {
		want(r, "Arange", build(n, func(i int) T { return T(5 + 3*i) }), n).from(tensor.Arange(r.Context(), r.device, 5, T(4+3*n), 3))
	}
}

func TestArange(t *testing.T) {
	eachDevice(t, checkArange[float32], checkArange[float64], checkArange[int32], checkArange[uint32], checkArange[int64], func(r rig) {
		ctx := r.Context()
		want(r, "down", []float64{1, 0.5, 0}, 3).from(tensor.Arange(ctx, r.device, 1, -0.5, -0.5))
		want(r, "without its end", []float64{1, 1.1, 1.2}, 3).from(tensor.Arange(ctx, r.device, 1, 1.3, 0.1))
		want(r, "widest", []int64{math.MaxInt64, -1}, 2).from(tensor.Arange[int64](ctx, r.device, math.MaxInt64, math.MinInt64, math.MinInt64))
	})
}

func TestBadArgumentsAreExplained(t *testing.T) {
	eachDevice(t, func(r rig) {
		ctx, a, closed := r.Context(), put(r, make([]float32, 6), 2, 3), put(r, []float32{1})
		r.must(closed.Close())
		other, err := engine.Open(ctx, engine.Options{Device: "cpu"})
		r.must(err)
		foreign, err := tensor.Fill[float32](ctx, other, 1)
		r.must(err)
		for text, err := range map[string]error{
			"do not broadcast":    failure(tensor.Add(ctx, a, put(r, []float32{1, 2}))),
			"closed":              failure(tensor.Add(ctx, a, closed)),
			"not put on a device": failure(tensor.MatMul(ctx, a, nil)),
			"different devices":   failure(tensor.Add(ctx, a, foreign)),
			"no axis 2":           failure(tensor.Sum(ctx, a, 2)),
			"twice":               failure(tensor.Sum(ctx, a, 1, -1)),
			"one axis or none":    failure(tensor.ArgMax(ctx, a, 0, 1)),
			"of no values":        failure(tensor.ArgMin(ctx, put(r, []float32{}))),
			"cannot take shape":   failure(tensor.Reshape(ctx, a, 4, -1)),
			"cannot slice":        failure(tensor.Slice(ctx, a, 0, 0, 3, 1)),
			"MatMul needs":        failure(tensor.MatMul(ctx, a, a)),
			"index -1":            failure(tensor.Gather(ctx, a, put(r, []int64{0, -1}))),
			"index 4294967296":    failure(tensor.Scatter(ctx, a, put(r, []int64{0, 1 << 32}), a)),
			"the updates":         failure(tensor.Scatter(ctx, a, put(r, []int64{0}), a)),
			"a mask of shape":     failure(tensor.Select(ctx, a, put(r, []bool{true}))),
			"negative length":     failure(tensor.Fill(ctx, r.device, true, -1)),
			"too large":           failure(tensor.Fill(ctx, r.device, true, 1<<32, 1<<32)),
			"holds at most":       failure(tensor.Arange(ctx, r.device, 0, 1e300, 1e-300)),
			"step that is not 0":  failure(tensor.Arange(ctx, r.device, 0, math.NaN(), 1)),
			"must be [n 3]":       failure(tensor.NewCloud(ctx, put(r, []float32{1}), nil)),
		} {
			if err == nil || !strings.Contains(err.Error(), text) {
				r.Errorf("got %v, want an error with %q", err, text)
			}
		}
		r.must(other.Close())
	})
}

func TestArraysLargerThanABinding(t *testing.T) {
	r := rig{t, devicetest.Segmented(t), rand.New(rand.NewPCG(5, 7))}
	const n = devicetest.SegmentBytes/4 + 1
	ctx, data := t.Context(), varied[int64](r, n)
	a, backward := put(r, data), put(r, build(n, func(i int) int64 { return int64(n - 1 - i) }))
	want(r, "Add", build(n, func(i int) int64 { return 2 * data[i] }), n).from(tensor.Add(ctx, a, a))
	want(r, "ArgMax", []int64{firstOf[int64](slices.Max)(data)}).from(tensor.ArgMax(ctx, a))
	want(r, "Scatter", build(n, func(i int) int64 { return data[n-1-i] }), n).from(tensor.Scatter(ctx, a, backward, a))
	want(r, "Select", data, n).from(tensor.Select(ctx, a, put(r, slices.Repeat([]bool{true}, n))))
}
