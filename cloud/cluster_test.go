package cloud_test

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
)

func ExampleCluster() {
	ctx := context.Background()
	device := must(engine.Open(ctx, engine.Options{}))
	defer func() { _ = device.Close() }()
	scan := geom.NewCloud([]float32{0, 0, 0, 1, 0, 0, 2, 0, 0, 5, 5, 5, 9, 0, 0, 9, 1, 0})

	labeled, counts, err := cloud.Cluster(ctx, must(cloud.Stream(ctx, device, scan)), cloud.ClusterOptions{Radius: 1.5, MinPoints: 2})
	if err != nil {
		panic(err)
	}
	defer func() { _ = labeled.Close() }()
	ids := must(labeled.Read(ctx)).Attributes[0]
	fmt.Println(counts.Clusters, ids.Name, ids.Data)
	// Output: 2 cluster_id [0 0 0 -1 1 1]
}
