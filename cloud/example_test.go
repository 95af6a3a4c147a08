package cloud_test

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/voxel"
)

func Example() {
	ctx := context.Background()
	device := must(engine.Open(ctx, engine.Options{}))
	defer func() { _ = device.Close() }()                                    // this frees all that is on it
	scan := geom.NewCloud([]float32{0, 0, 1, 0.5, 0, 1, 12, 0, 2, 5, 5, -9}) // or a file, from format.Open

	points := must(cloud.Stream(ctx, device, scan))
	above := must(cloud.Filter(ctx, points, cloud.FilterOptions{Where: "z > 0"}))
	placed := must(cloud.Transform(ctx, above, geom.Affine{Linear: geom.Identity(), Translation: geom.Vec3{500, 100, 0}}))
	thinned, _, err := cloud.Downsample(ctx, placed, voxel.PoolOptions{Size: 2})
	if err != nil {
		panic(err)
	}
	defer func() { _ = thinned.Close() }() // a large one has temporary files
	must(cloud.Split(ctx, thinned, cloud.SplitOptions{Length: 10}, func(corner [2]float64, tile *cloud.Cloud) error {
		fmt.Println(corner, must(tile.Read(ctx)).Points.Data) // or to a file, with format.WriteCloud
		return nil
	}))
	// Output:
	// [500 100] [500.25 100 1]
	// [510 100] [512 100 2]
}

func ExampleCluster() {
	ctx := context.Background()
	device := must(engine.Open(ctx, engine.Options{}))
	defer func() { _ = device.Close() }()
	scan := geom.NewCloud([]float32{0, 0, 0, 1, 0, 0, 2, 0, 0, 5, 5, 5, 9, 0, 0, 9, 1, 0})

	labeled, summary, err := cloud.Cluster(ctx, must(cloud.Stream(ctx, device, scan)), cloud.ClusterOptions{Radius: 1.5, MinPoints: 2})
	if err != nil {
		panic(err)
	}
	defer func() { _ = labeled.Close() }()
	ids := must(labeled.Read(ctx)).Attributes[0]
	fmt.Println(summary.Clusters, ids.Name, ids.Data)
	// Output: 2 cluster_id [0 0 0 -1 1 1]
}

func ExampleDenoise() {
	ctx := context.Background()
	device := must(engine.Open(ctx, engine.Options{}))
	defer func() { _ = device.Close() }()
	xyz := []float32{5, 5, 30} // a bird, and then a field
	for i := range 100 {
		xyz = append(xyz, float32(i%10), float32(i/10), 0)
	}

	clean, summary, err := cloud.Denoise(ctx, must(cloud.Stream(ctx, device, geom.NewCloud(xyz))), cloud.DenoiseOptions{K: 8})
	if err != nil {
		panic(err)
	}
	fmt.Println(summary.Noise, clean.Len(), must(clean.Read(ctx)).Point(0))
	// Output: 1 100 [0 0 0]
}

func ExampleGround() {
	ctx := context.Background()
	device := must(engine.Open(ctx, engine.Options{}))
	defer func() { _ = device.Close() }()
	xyz := []float32{10, 10, 9} // the top of a tree, and then a slope
	for i := range 400 {
		xyz = append(xyz, float32(i%20), float32(i/20), float32(i%20)/4)
	}

	classified, summary, err := cloud.Ground(ctx, must(cloud.Stream(ctx, device, geom.NewCloud(xyz))), cloud.GroundOptions{})
	if err != nil {
		panic(err)
	}
	classes := must(classified.Read(ctx)).Attributes[0]
	fmt.Printf("%s %d\n", classes.Name, classes.Data.([]uint8)[:4])
	fmt.Println(summary.Count(ctx))
	// Output:
	// classification [1 2 2 2]
	// 400 1 <nil>
}

func ExampleHeight() {
	ctx := context.Background()
	device := must(engine.Open(ctx, engine.Options{}))
	defer func() { _ = device.Close() }()
	scan := geom.NewCloud([]float32{0, 0, 0, 10, 0, 5, 0, 10, 0, 10, 10, 5, 4, 5, 14}) // a slope, and the top of a tree
	scan.Attributes = []geom.NamedArray{{Name: "classification", Array: geom.NewArray([]uint8{2, 2, 2, 2, 5}, 5)}}

	measured, _, err := cloud.Height(ctx, must(cloud.Stream(ctx, device, scan)), cloud.HeightOptions{})
	if err != nil {
		panic(err)
	}
	heights := must(measured.Read(ctx)).Attributes[1]
	fmt.Printf("%s %.2f\n", heights.Name, heights.Data)
	// Output: height_above_ground [0.00 0.00 0.00 0.00 12.00]
}

func ExampleNormals() {
	ctx := context.Background()
	device := must(engine.Open(ctx, engine.Options{}))
	defer func() { _ = device.Close() }()
	roof := geom.NewCloud([]float32{0, 0, 0, 6, 0, -4, 0, 6, -4, 6, 6, -8})

	with, summary, err := cloud.Normals(ctx, must(cloud.Stream(ctx, device, roof)), cloud.NormalsOptions{})
	if err != nil {
		panic(err)
	}
	defer func() { _ = with.Close() }()
	normals := must(with.Read(ctx)).Attributes[0]
	fmt.Printf("%s %.2f, and %d undefined\n", normals.Name, normals.Data.([]float32)[:3], summary.Undefined)
	// Output: normals [0.49 0.49 0.73], and 0 undefined
}

func ExampleVisibility() {
	ctx := context.Background()
	device := must(engine.Open(ctx, engine.Options{}))
	defer func() { _ = device.Close() }()
	xyz := []float32{5, 0, 0, 15, 0, 0, 25, 0, 0} // three places on the ground
	for i := range 11 * 11 {
		xyz = append(xyz, 10, float32(i/11-5)/5, float32(i%11)/5) // a wall 2 high
	}

	viewshed, _, err := cloud.Visibility(ctx, must(cloud.Stream(ctx, device, geom.NewCloud(xyz))), cloud.VisibilityOptions{Eyes: []geom.Vec3{{0, 0, 4}}})
	if err != nil {
		panic(err)
	}
	defer func() { _ = viewshed.Close() }()
	visible := must(viewshed.Read(ctx)).Attributes[0]
	fmt.Println(visible.Name, visible.Data.([]uint16)[:3])
	// Output: visible [1 0 1]
}

func ExampleIndex() {
	ctx := context.Background()
	device := must(engine.Open(ctx, engine.Options{}))
	defer func() { _ = device.Close() }()
	index := must(cloud.NewIndex(ctx, device, geom.NewCloud([]float32{0, 0, 0, 1, 0, 0, 3, 0, 0, 7, 0, 0})))
	defer func() { _ = index.Close() }()

	found := must(index.Find(ctx, geom.NewCloud([]float32{2, 0, 0, 9, 0, 0}), cloud.Search{K: 2, Radius: 3}))
	defer func() { _ = found.Close() }()
	fmt.Println(must(found.Indices.Read(ctx)), must(found.SquaredDistances.Read(ctx)), must(found.RowSplits.Read(ctx)))

	own := must(index.FindHost(ctx, nil, cloud.Search{K: 2})) // the points are their own queries
	fmt.Println(own.Indices)
	counts := must(index.Count(ctx, nil, 2))
	fmt.Println(must(counts.Read(ctx)))
	// Output:
	// [1 2 3] [1 1 4] [0 2 3]
	// [0 1 1 0 2 1 3 2]
	// [2 3 2 1]
}

func ExampleDistance() {
	ctx := context.Background()
	device := must(engine.Open(ctx, engine.Options{}))
	defer func() { _ = device.Close() }()
	may := must(cloud.Stream(ctx, device, geom.NewCloud([]float32{0, 0, 0, 10, 0, 0, 20, 0, 0})))
	june := must(cloud.Stream(ctx, device, geom.NewCloud([]float32{0, 0, 0, 10, 0, 3, 20, 0, 0})))

	change, summary, err := cloud.Distance(ctx, june, may)
	if err != nil {
		panic(err)
	}
	defer func() { _ = change.Close() }()
	distances := must(change.Read(ctx)).Attributes[0]
	fmt.Println(distances.Name, distances.Data, summary.Mean, summary.Max)
	// Output: distance [0 3 0] 1 3
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
