package fusion_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raycast"
)

// A scene of the volume gives a picture of it after any frame: a depth, a normal and a colour for each pixel.
// Here a wall looks red in the first frame, and blue in the second.
func ExampleVolume_picture() {
	ctx := context.Background()
	device, err := engine.Open(ctx, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = device.Close() }()
	volume, err := fusion.NewVolume(ctx, device, fusion.Options{Size: 0.03, Color: true})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = volume.Close() }()
	const width, height, middle = 160, 120, 60*160 + 80
	camera, err := geom.LookAt(geom.Vec3{}, geom.Vec3{1, 0, 0}, geom.Vec3{0, 0, 1}, 60, width, height)
	if err != nil {
		log.Fatal(err)
	}

	for _, color := range [][]uint8{{255, 0, 0}, {0, 0, 255}} {
		frame := fusion.Frame{Camera: camera, Depth: slices.Repeat([]uint16{2000}, width*height), Color: slices.Repeat(color, width*height)}
		if err := volume.Integrate(ctx, frame); err != nil {
			log.Fatal(err)
		}
		scene, err := raycast.NewScene(ctx, device, volume)
		if err != nil {
			log.Fatal(err)
		}
		picture, err := scene.Cast(ctx, raycast.FromCamera(camera), raycast.CastOptions{})
		_ = scene.Close()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("depth %.2f, colour %.1f\n", picture.T[middle], picture.Colors[3*middle:][:3])
	}
	// Output:
	// depth 2.00, colour [1.0 0.0 0.0]
	// depth 2.00, colour [0.5 0.0 0.5]
}
