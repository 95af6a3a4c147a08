package fusion_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
)

// A camera two metres above a floor moves along it. The mesh can be asked for after any frame.
func ExampleVolume_Integrate() {
	ctx := context.Background()
	device, err := engine.Open(ctx, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = device.Close() }()
	volume, err := fusion.NewVolume(ctx, device, fusion.Options{Size: 0.03})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = volume.Close() }()

	for x := range 3 {
		camera, err := geom.LookAt(geom.Vec3{float64(x), 0, 2}, geom.Vec3{float64(x), 0, 0}, geom.Vec3{0, 1, 0}, 90, 160, 120)
		if err != nil {
			log.Fatal(err)
		}
		millimetres := slices.Repeat([]uint16{1990}, 160*120)
		if err := volume.Integrate(ctx, fusion.Frame{Camera: camera, Depth: millimetres}); err != nil {
			log.Fatal(err)
		}
		mesh, err := volume.Mesh(ctx, fusion.MeshOptions{})
		if err != nil {
			log.Fatal(err)
		}
		box := mesh.Bounds()
		fmt.Printf("%.0f m of floor at a height of %.3f\n", box.Size()[0], box.Max[2])
	}
	// Output:
	// 4 m of floor at a height of 0.010
	// 5 m of floor at a height of 0.010
	// 6 m of floor at a height of 0.010
}
