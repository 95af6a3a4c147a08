package fusion_test

import (
	"context"
	"fmt"
	"log"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/voxel"
)

// floor returns points 0.1 apart on a square of 4 by 4, which lies 1.55 below the origin.
func floor() *geom.Cloud {
	var xyz []float64
	for i := range 40 * 40 {
		xyz = append(xyz, float64(i%40)/10-2, float64(i/40)/10-2, -1.55)
	}
	return geom.NewCloud(xyz)
}

func ExampleVolume_IntegrateScan() {
	ctx := context.Background()
	dev, err := engine.Open(ctx, engine.Options{Device: "cpu"})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = dev.Close() }()
	volume, err := fusion.NewVolume(ctx, dev, fusion.Options{Size: 0.2})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = volume.Close() }()

	scan := voxel.Scan{Points: floor(), Pose: geom.Pose{Rotation: geom.Identity(), Position: geom.Vec3{0, 0, 10}}}
	if _, err := volume.IntegrateScan(ctx, scan, fusion.ScanOptions{}); err != nil {
		log.Fatal(err)
	}
	mesh, err := volume.Mesh(ctx, fusion.MeshOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the floor is at %.2f\n", mesh.Bounds().Max[2])
	// Output: the floor is at 8.45
}

func ExampleMeshCloud() {
	ctx := context.Background()
	dev, err := engine.Open(ctx, engine.Options{Device: "cpu"})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = dev.Close() }()

	mesh, _, err := fusion.MeshCloud(ctx, dev, floor(), fusion.CloudOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the floor is at %.2f\n", mesh.Bounds().Max[2])
	// Output: the floor is at -1.55
}
