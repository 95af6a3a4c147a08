package tensor_test

import (
	"context"
	"fmt"
	"log"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/tensor"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Keep the points within 10 m of the sensor, and find their centre, without leaving the device.
func Example() {
	ctx := context.Background()
	device := must(engine.Open(ctx, engine.Options{Device: "cpu"}))
	defer device.Close() //nolint:errcheck // frees every array too

	points := must(tensor.From(ctx, device, []float32{3, 4, 0, 30, 0, 0, 1, 2, 2}, 3, 3))
	squares := must(tensor.Mul(ctx, points, points))
	ranges := must(tensor.Sqrt(ctx, must(tensor.Sum(ctx, squares, 1))))
	near := must(tensor.Less(ctx, ranges, must(tensor.Fill[float32](ctx, device, 10))))
	cloud := must(tensor.NewCloud(ctx, must(tensor.Select(ctx, points, near)), nil))

	fmt.Println(must(ranges.Read(ctx)), must(cloud.Centroid(ctx)))
	// Output: [5 30 3] [2 3 1]
}
