package raycast_test

import (
	"context"
	"fmt"
	"log"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raycast"
	"github.com/voxcast/voxcast/voxel"
)

func Example() {
	ctx := context.Background()
	device, err := engine.Open(ctx, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = device.Close() }() // this frees the grid too

	cloud := geom.NewCloud([]float32{0, 0, 0, 4, 0, 0}) // or a file, from format.Open
	grid, err := voxel.NewGrid(ctx, device, cloud, voxel.GridOptions{Size: 1})
	if err != nil {
		log.Fatal(err)
	}
	scene, err := raycast.NewScene(ctx, device, grid)
	if err != nil {
		log.Fatal(err)
	}
	rays := geom.NewArray([]float32{4, 0, 10, 0, 0, -1, 2, 0, 10, 0, 0, -1}, 2, 6)
	hits, err := scene.Cast(ctx, raycast.FromArray(rays), raycast.CastOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(hits.T, hits.VoxelIndex[:3])
	// Output: [9.5 +Inf] [4 0 0]
}

func ExampleScene_SignedDistance() {
	ctx := context.Background()
	device, err := engine.Open(ctx, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = device.Close() }() // this frees the scene too

	tetrahedron := &geom.Mesh{
		Vertices:  *geom.NewCloud([]float32{0, 0, 0, 9, 0, 0, 0, 9, 0, 0, 0, 9}),
		Triangles: []uint32{0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3},
	}
	scene, err := raycast.NewScene(ctx, device, tetrahedron)
	if err != nil {
		log.Fatal(err)
	}
	points := geom.NewArray([]float32{2, 2, 1, 2, 2, -3}, 2, 3)
	distances, err := scene.SignedDistance(ctx, raycast.PointArray(points), raycast.SignOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", distances)
	// Output: [-1.00 3.00]
}
