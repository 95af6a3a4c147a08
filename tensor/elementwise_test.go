package tensor_test

import (
	"context"
	"errors"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/tensor"
)

type unaryCase[T, R tensor.Element] struct {
	run    func(context.Context, *tensor.Array[T]) (*tensor.Array[R], error)
	oracle func(T) R
}

type binaryCase[T, R tensor.Element] struct {
	run    func(context.Context, *tensor.Array[T], *tensor.Array[T]) (*tensor.Array[R], error)
	oracle func(T, T) R
}

func checkUnary[T, R tensor.Element](r rig, data []T, slack float64, cases map[string]unaryCase[T, R]) {
	a := put(r, data)
	for name, c := range cases {
		w := want(r, name, build(len(data), func(i int) R { return c.oracle(data[i]) }), len(data))
		w.slack = slack
		w.from(c.run(r.Context(), a))
	}
}

func checkBinary[T, R tensor.Element](r rig, x, y []T, cases map[string]binaryCase[T, R]) {
	a, b := put(r, x), put(r, y)
	for name, c := range cases {
		want(r, name, build(len(x), func(i int) R { return c.oracle(x[i], y[i]) }), len(x)).from(c.run(r.Context(), a, b))
	}
}

func viaFloat[T number](f func(float64) float64) func(T) T {
	return func(x T) T {
		if !isFloat[T]() {
			return x
		}
		return T(f(float64(x)))
	}
}

func checkElementwise[T number](r rig) {
	special := edges[T]()
	n := len(special)
	checkOperands(r, build(n*n, func(i int) T { return special[i/n] }), slices.Repeat(special, n))
	for _, n := range []int{0, 1, 255, 256, 257, 16385} {
		checkOperands(r, varied[T](r, n), varied[T](r, n))
	}
}

func checkOperands[T number](r rig, x, y []T) {
	checkUnary(r, x, 0, map[string]unaryCase[T, T]{
		"Abs": {tensor.Abs[T], func(x T) T {
			if x < 0 {
				x = -x
			}
			return x
		}},
		"Neg":   {tensor.Neg[T], func(x T) T { return -x }},
		"Floor": {tensor.Floor[T], viaFloat[T](math.Floor)},
		"Ceil":  {tensor.Ceil[T], viaFloat[T](math.Ceil)},
		"Round": {tensor.Round[T], viaFloat[T](math.Round)},
		"Trunc": {tensor.Trunc[T], viaFloat[T](math.Trunc)},
	})
	if isFloat[T]() {
		checkUnary(r, x, 0, map[string]unaryCase[T, T]{"Sqrt": {tensor.Sqrt[T], viaFloat[T](math.Sqrt)}})
	}
	if _, single := any(x).([]float32); single || (isFloat[T]() && !r.onGPU()) {
		checkUnary(r, x, 2e-6, map[string]unaryCase[T, T]{
			"Exp": {tensor.Exp[T], viaFloat[T](math.Exp)},
			"Sin": {tensor.Sin[T], viaFloat[T](math.Sin)},
			"Cos": {tensor.Cos[T], viaFloat[T](math.Cos)},
		})
	}
	checkUnary(r, x, 0, map[string]unaryCase[T, bool]{
		"IsNaN":    {tensor.IsNaN[T], func(x T) bool { return math.IsNaN(float64(x)) }},
		"IsInf":    {tensor.IsInf[T], func(x T) bool { return math.IsInf(float64(x), 0) }},
		"IsFinite": {tensor.IsFinite[T], func(x T) bool { return !math.IsNaN(float64(x) * 0) }},
		"Not":      {tensor.Not[T], func(x T) bool { return x == 0 }},
	})
	checkBinary(r, x, y, map[string]binaryCase[T, bool]{
		"Equal":        {tensor.Equal[T], func(x, y T) bool { return x == y }},
		"NotEqual":     {tensor.NotEqual[T], func(x, y T) bool { return x != y }},
		"Less":         {tensor.Less[T], func(x, y T) bool { return x < y }},
		"LessEqual":    {tensor.LessEqual[T], func(x, y T) bool { return x <= y }},
		"Greater":      {tensor.Greater[T], func(x, y T) bool { return x > y }},
		"GreaterEqual": {tensor.GreaterEqual[T], func(x, y T) bool { return x >= y }},
		"And":          {tensor.And[T], func(x, y T) bool { return x != 0 && y != 0 }},
		"Or":           {tensor.Or[T], func(x, y T) bool { return x != 0 || y != 0 }},
		"Xor":          {tensor.Xor[T], func(x, y T) bool { return (x == 0) != (y == 0) }},
	})
	checkBinary(r, x, y, map[string]binaryCase[T, T]{
		"Minimum": {tensor.Minimum[T], func(x, y T) T { return min(x, y) }},
		"Maximum": {tensor.Maximum[T], func(x, y T) T { return max(x, y) }},
		"Div": {tensor.Div[T], func(x, y T) T {
			if !isFloat[T]() && y == 0 {
				return 0
			}
			return x / y
		}},
	})
	checkBinary(r, normal(x), normal(y), map[string]binaryCase[T, T]{
		"Add": {tensor.Add[T], func(x, y T) T { return x + y }},
		"Sub": {tensor.Sub[T], func(x, y T) T { return x - y }},
		"Mul": {tensor.Mul[T], func(x, y T) T { return x * y }},
	})
}

// normal replaces the tiniest values by zero, as a GPU may do before it adds or multiplies.
func normal[T number](data []T) []T {
	return build(len(data), func(i int) T {
		if math.Abs(float64(data[i])) < 0x1p-126 {
			return 0
		}
		return data[i]
	})
}

func TestElementwise(t *testing.T) {
	eachDevice(t, checkElementwise[float32], checkElementwise[float64], checkElementwise[int32], checkElementwise[uint32], checkElementwise[int64])
}

func TestLogicOnBools(t *testing.T) {
	eachDevice(t, func(r rig) {
		for _, n := range sizes {
			coin := func(int) bool { return r.random.IntN(2) == 0 }
			checkUnary(r, build(n, coin), 0, map[string]unaryCase[bool, bool]{"Not": {tensor.Not[bool], func(x bool) bool { return !x }}})
			checkUnary(r, build(n, coin), 0, map[string]unaryCase[bool, float64]{
				"Cast": {tensor.Cast[float64, bool], func(x bool) float64 { return map[bool]float64{true: 1}[x] }},
			})
			checkBinary(r, build(n, coin), build(n, coin), map[string]binaryCase[bool, bool]{
				"And":   {tensor.And[bool], func(x, y bool) bool { return x && y }},
				"Or":    {tensor.Or[bool], func(x, y bool) bool { return x || y }},
				"Xor":   {tensor.Xor[bool], func(x, y bool) bool { return x != y }},
				"Equal": {tensor.Equal[bool], func(x, y bool) bool { return x == y }},
			})
		}
	})
}

func count(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

func TestBroadcasting(t *testing.T) {
	eachDevice(t, func(r rig) {
		for range 60 {
			shape := build(1+r.random.IntN(5), func(int) int { return []int{0, 1, 2, 2, 3, 3, 5, 5, 17}[r.random.IntN(9)] })
			left, right := slices.Clone(shape), slices.Clone(shape)
			for axis := range shape {
				[][]int{left, right, slices.Clone(shape)}[r.random.IntN(3)][axis] = 1
			}
			for len(right) > 1 && right[0] == 1 {
				right = right[1:]
			}
			locate := func(i int, in []int) (at int) {
				for back := 1; back <= len(in); back++ {
					index := i / count(shape[len(shape)-back+1:]) % shape[len(shape)-back]
					at += min(index, in[len(in)-back]-1) * count(in[len(in)-back+1:])
				}
				return at
			}
			x, y := varied[int64](r, count(left)), varied[int64](r, count(right))
			differences := build(count(shape), func(i int) int64 { return x[locate(i, left)] - y[locate(i, right)] })
			want(r, "Sub", differences, shape...).from(tensor.Sub(r.Context(), put(r, x, left...), put(r, y, right...)))
		}
	})
}

func checkCastTo[R, T number](r rig, data []T) {
	limits := map[any][2]int64{int32(0): {math.MinInt32, math.MaxInt32}, uint32(0): {0, math.MaxUint32}, int64(0): {math.MinInt64, math.MaxInt64}}[R(0)]
	checkUnary(r, data, 0, map[string]unaryCase[T, R]{"Cast": {tensor.Cast[R, T], func(x T) R {
		if isFloat[R]() || !isFloat[T]() {
			return R(x)
		}
		if math.IsNaN(float64(x)) {
			return 0
		}
		whole, _ := big.NewFloat(float64(x)).Int64()
		return R(min(max(whole, limits[0]), limits[1]))
	}}})
}

func checkCasts[T number](r rig) {
	for _, data := range [][]T{nil, edges[T](), varied[T](r, 256), varied[T](r, 16385)} {
		checkCastTo[float32](r, data)
		checkCastTo[float64](r, data)
		checkCastTo[int32](r, data)
		checkCastTo[uint32](r, data)
		checkCastTo[int64](r, data)
		checkUnary(r, data, 0, map[string]unaryCase[T, bool]{"Cast": {tensor.Cast[bool, T], func(x T) bool { return x != 0 }}})
	}
}

func TestCast(t *testing.T) {
	eachDevice(t, checkCasts[float32], checkCasts[float64], checkCasts[int32], checkCasts[uint32], checkCasts[int64])
}

func failure[T any](_ T, err error) error { return err }

func TestUnsupportedNamesOperationTypeAndDevice(t *testing.T) {
	eachDevice(t, func(r rig) {
		ctx, flags, device := r.Context(), put(r, []bool{true}), "cpu"
		cases := map[string]error{
			"Sqrt of int32": failure(tensor.Sqrt(ctx, put(r, []int32{4}))),
			"Add of bool":   failure(tensor.Add(ctx, flags, flags)),
			"Sum of bool":   failure(tensor.Sum(ctx, flags)),
		}
		if r.onGPU() {
			device, cases["Sin of float64"] = "gpu", failure(tensor.Sin(ctx, put(r, []float64{})))
		}
		for text, err := range cases {
			if !errors.Is(err, engine.ErrUnsupported) || !strings.Contains(err.Error(), text) || !strings.Contains(err.Error(), "on the "+device) {
				r.Errorf("%s gave %v", text, err)
			}
		}
	})
}
