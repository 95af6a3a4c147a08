package tensor_test

import (
	"math"
	"slices"
	"testing"

	"github.com/voxcast/voxcast/tensor"
)

// along applies f to each line along the middle axis of [outer, length, inner].
func along[T, R any](data []T, shape []int, f func([]T) R) []R {
	length, inner := shape[1], shape[2]
	return build(shape[0]*inner, func(i int) R {
		return f(build(length, func(k int) T { return data[(i/inner*length+k)*inner+i%inner] }))
	})
}

func sum[T number](line []T) (total T) {
	for _, x := range line {
		total += x
	}
	return total
}

func firstOf[T number](pick func([]T) T) func([]T) int64 {
	return func(line []T) int64 {
		best := pick(line)
		return int64(slices.IndexFunc(line, func(x T) bool { return x == best || math.IsNaN(float64(x)) }))
	}
}

func checkReductions[T number](r rig) {
	ctx := r.Context()
	for _, n := range sizes {
		shape := []int{2, n, 3}
		data := small[T](r, 6*n)
		a := put(r, data, shape...)
		want(r, "Sum", along(data, shape, sum), 2, 3).from(tensor.Sum(ctx, a, -2))
		want(r, "Sum of all", []T{sum(data)}).from(tensor.Sum(ctx, a))
		want(r, "Sum of two axes", along(data, []int{1, 2 * n, 3}, sum), 3).from(tensor.Sum(ctx, a, 1, 0))
		want(r, "Sum of the last axis", along(data, []int{2 * n, 3, 1}, sum), 2, n).from(tensor.Sum(ctx, a, 2))

		factors := build(6*n, func(int) T { return T(1 - 2*r.random.IntN(2)) })
		for range min(n, 20) {
			factors[r.random.IntN(6*n)] = 2
		}
		want(r, "Prod", along(factors, shape, func(line []T) T {
			product := T(1)
			for _, x := range line {
				product *= x
			}
			return product
		}), 2, 3).from(tensor.Prod(ctx, put(r, factors, shape...), 1))
		if n == 0 {
			continue
		}
		for _, data := range [][]T{varied[T](r, 6*n), build(6*n, func(int) T { return T(r.random.IntN(n) - n/2) })} {
			a := put(r, data, shape...)
			want(r, "Min", along(data, shape, slices.Min), 2, 3).from(tensor.Min(ctx, a, 1))
			want(r, "Max", along(data, shape, slices.Max), 2, 3).from(tensor.Max(ctx, a, 1))
			want(r, "ArgMin", along(data, shape, firstOf[T](slices.Min)), 2, 3).from(tensor.ArgMin(ctx, a, 1))
			want(r, "ArgMax", []int64{firstOf[T](slices.Max)(data)}).from(tensor.ArgMax(ctx, a))
		}
	}
}

func TestReductions(t *testing.T) {
	eachDevice(t, checkReductions[float32], checkReductions[float64], checkReductions[int32], checkReductions[uint32], checkReductions[int64])
}

func TestAllAndAny(t *testing.T) {
	eachDevice(t, func(r rig) {
		for _, n := range sizes {
			shape := []int{4, n, 2}
			rare := build(8*n, func(int) bool { return r.random.IntN(n+1) == 0 })
			common := build(8*n, func(i int) bool { return !rare[i] })
			want(r, "Any", along(rare, shape, func(line []bool) bool { return slices.Contains(line, true) }), 4, 2).
				from(tensor.Any(r.Context(), put(r, rare, shape...), 1))
			want(r, "All", along(common, shape, func(line []bool) bool { return !slices.Contains(line, false) }), 4, 2).
				from(tensor.All(r.Context(), put(r, common, shape...), 1))
		}
	})
}

func TestLongSumsDoNotDrift(t *testing.T) {
	eachDevice(t, func(r rig) {
		w := want(r, "Sum", []float32{1e5})
		w.slack = 1e-5 // adding in one line is off by 1e-2
		w.from(tensor.Sum(r.Context(), put(r, slices.Repeat([]float32{0.1}, 1e6))))
	})
}

func checkMatMul[T number](r rig) {
	for _, size := range [][3]int{{0, 3, 2}, {2, 0, 3}, {2, 3, 0}, {1, 1, 1}, {16, 256, 16}, {17, 257, 15}, {3, 16385, 2}, {257, 3, 1}} {
		m, k, n := size[0], size[1], size[2]
		x, y := small[T](r, m*k), small[T](r, k*n)
		products := build(m*n, func(i int) T { return sum(build(k, func(at int) T { return x[i/n*k+at] * y[at*n+i%n] })) })
		want(r, "MatMul", products, m, n).from(tensor.MatMul(r.Context(), put(r, x, m, k), put(r, y, k, n)))
		if n == 1 {
			want(r, "MatMul by a vector", products, m).from(tensor.MatMul(r.Context(), put(r, x, m, k), put(r, y)))
		}
	}
}

func TestMatMul(t *testing.T) {
	eachDevice(t, checkMatMul[float32], checkMatMul[float64], checkMatMul[int32], checkMatMul[uint32], checkMatMul[int64])
}
