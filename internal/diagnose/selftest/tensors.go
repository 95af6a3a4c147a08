package selftest

import (
	"math"
	"slices"

	"github.com/voxcast/voxcast/tensor"
)

// checkTensorMaths works on the table a[i][j] = i - j, whose sums have closed forms and are exact in float32.
func checkTensorMaths(t *trial) {
	const n = 150
	table := func(value func(i, j float32) float32) []float32 {
		return tabulate(n*n, func(at int) float32 { return value(float32(at/n), float32(at%n)) })
	}
	steps := tabulate(n, func(i int) float32 { return float32(i) })
	a := must(tensor.Sub(t.ctx, upload(t, steps, n, 1), upload(t, steps, n)))
	differences := table(func(i, j float32) float32 { return i - j })
	requireEqual("differences", download(t, a), differences)
	requireNear("sines", download(t, must(tensor.Sin(t.ctx, upload(t, steps)))), tabulate(n, func(i int) float64 { return math.Sin(float64(i)) }), slack)

	const sum, sumOfSquares = n * (n - 1) / 2, n * (n - 1) * (2*n - 1) / 6
	requireEqual("sums", download(t, must(tensor.Sum(t.ctx, a, 1))), tabulate(n, func(i int) float32 { return float32(n*i - sum) }))
	requireEqual("the place of the maximum", download(t, must(tensor.ArgMax(t.ctx, a))), []int64{n * (n - 1)})
	requireEqual("a matrix product", download(t, must(tensor.MatMul(t.ctx, a, a))),
		table(func(i, j float32) float32 { return (i+j)*sum - n*i*j - sumOfSquares }))

	const large = 1<<40 + 1
	whole := hold(t, must(tensor.Cast[int64](t.ctx, a)))
	requireEqual("64-bit products", download(t, must(tensor.Mul(t.ctx, whole, upload(t, []int64{large})))),
		tabulate(n*n, func(i int) int64 { return large * int64(differences[i]) }))
}

func checkTensorIndexing(t *trial) {
	values := tabulate(manyPoints, func(i int) float32 { return float32(i) })
	mask := tabulate(manyPoints, func(int) bool { return t.random.IntN(3) == 0 })
	indices := tabulate(manyPoints, func(int) int64 { return t.random.Int64N(manyPoints) })
	array, rows := upload(t, values), upload(t, indices)

	requireEqual("selected values", download(t, must(tensor.Select(t.ctx, array, upload(t, mask)))),
		slices.DeleteFunc(slices.Clone(values), func(value float32) bool { return !mask[int(value)] }))
	requireEqual("gathered values", download(t, must(tensor.Gather(t.ctx, array, rows))), tabulate(manyPoints, func(i int) float32 { return values[indices[i]] }))
	want := slices.Repeat([]float32{-1}, manyPoints)
	for i, index := range indices {
		want[index] = values[i]
	}
	blank := hold(t, must(tensor.Fill(t.ctx, t.device, float32(-1), manyPoints)))
	requireEqual("scattered values", download(t, must(tensor.Scatter(t.ctx, blank, rows, array))), want)
}
