package voxel_test

import (
	"context"
	"fmt"
	"log"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/tensor"
	"github.com/voxcast/voxcast/voxel"
)

func ExampleVoxelize() {
	ctx := context.Background()
	device, err := engine.Open(ctx, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = device.Close() }() // this frees all that is on it

	points, err := tensor.From(ctx, device, []float32{0.1, 0.1, 0.1, 2.5, 0.1, 0.1, 0.4, 0.2, 0.3}, 3, 3)
	if err != nil {
		log.Fatal(err)
	}
	result, err := voxel.Voxelize(ctx, points, voxel.Options{Size: []float64{1}, Min: []float64{0}, Max: []float64{4}})
	if err != nil {
		log.Fatal(err)
	}
	batch, err := result.Read(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for v := range result.Len() {
		fmt.Println("cell", batch.Coords[3*v:][:3], "has points", batch.PointIndices[batch.PointRowSplits[v]:batch.PointRowSplits[v+1]])
	}
	// Output:
	// cell [0 0 0] has points [0 2]
	// cell [2 0 0] has points [1]
}

func ExampleNewGrid() {
	ctx := context.Background()
	device, err := engine.Open(ctx, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = device.Close() }() // this frees all that is on it

	cloud := geom.NewCloud([]float32{0.1, 0.1, 0.1, 2.5, 0.1, 0.1, 0.4, 0.2, 0.3}) // or a file, from format.Open
	grid, err := voxel.NewGrid(ctx, device, cloud, voxel.GridOptions{Size: 1, Origin: &geom.Vec3{}})
	if err != nil {
		log.Fatal(err)
	}
	voxels, err := grid.Read(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for v := range voxels.Len() {
		fmt.Println(voxels.Center(v), voxels.Counts[v])
	}
	// Output:
	// [0.5 0.5 0.5] 2
	// [2.5 0.5 0.5] 1
}
