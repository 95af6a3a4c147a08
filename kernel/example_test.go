package kernel_test

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/kernel"
	"github.com/voxcast/voxcast/tensor"
)

// Count values into bins.
func ExampleKernel_Run() {
	ctx := context.Background()
	device := must(engine.Open(ctx, engine.Options{Device: "gpu"}))
	defer device.Close() //nolint:errcheck // frees every array too

	histogram := must(kernel.Compile(ctx, device, "histogram.wgsl", `
		var<storage, read> values: array<f32>;
		var<storage, read_write> bins: array<atomic<u32>>;
		var<uniform> width: f32;

		fn compute(i: u32) {
		  atomicAdd(&bins[min(u32(values[i] / width), arrayLength(&bins) - 1u)], 1u);
		}`))
	values := must(tensor.From(ctx, device, []float32{1, 12, 14, 3, 99, 5}))
	var bins *tensor.Array[uint32]
	must(histogram.Run(ctx, 6, kernel.Args{"values": values, "bins": kernel.Zeros(&bins, 3), "width": 10}))

	fmt.Println(must(bins.Read(ctx)))
	// Output: [3 2 1]
}

// Give each point its height above a level, which is measured from the cloud's lowest point.
func ExampleKernel_AddColumn() {
	ctx := context.Background()
	device := must(engine.Open(ctx, engine.Options{Device: "gpu"}))
	defer device.Close() //nolint:errcheck // frees every cloud too

	above := must(kernel.Compile(ctx, device, "above.wgsl", `
		var<uniform> level: f32;
		fn compute(i: u32) -> f32 { return local(i).z - level; }`))
	points := geom.NewCloud([]float64{500000, 4000000, 120, 500001, 4000000, 123.5})
	measured := must(above.AddColumn(ctx, points, "above", kernel.Args{"level": 1}))

	fmt.Println(must(measured.Read(ctx)).Attributes[0].Data)
	// Output: [-1 2.5]
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
