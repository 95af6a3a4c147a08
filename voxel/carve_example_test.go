package voxel_test

import (
	"context"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/voxel"
)

// A camera 10 m above the ground sees a roof at a depth of 7.5 m. Carving removes the air above the roof, and the
// difference between the two grids is that air.
func ExampleGrid_CarveDepth() {
	ctx := context.Background()
	device := must(engine.Open(ctx, engine.Options{Device: "cpu"}))
	defer func() { _ = device.Close() }()

	block := must(voxel.DenseGrid(ctx, device, geom.Box{Max: geom.Vec3{4, 4, 4}}, 1))
	camera := must(geom.LookAt(geom.Vec3{2, 2, 10}, geom.Vec3{2, 2, 0}, geom.Vec3{0, 1, 0}, 60, 64, 64))
	millimetres := geom.NewArray(slices.Repeat([]uint16{7500}, 64*64), 64, 64)

	house := must(block.CarveDepth(ctx, camera, millimetres, voxel.CarveOptions{DepthScale: 1000}))
	air := must(block.Difference(ctx, house))
	fmt.Println(house.Len(), "voxels stay and", air.Len(), "are air")

	points := &geom.Cloud{Points: geom.NewArray([]float64{2, 2, 1, 2, 2, 3.5}, 2, 3)}
	inside := must(house.Contains(ctx, points))
	fmt.Println(must(inside.Read(ctx)))
	// Output:
	// 48 voxels stay and 16 are air
	// [true false]
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
