package format_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func Example() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	path := filepath.Join(folder, "scan.ply")

	if err := format.Write(ctx, path, geom.NewCloud([]float64{500000.125, 0, 1, 500002.5, 3, 4})); err != nil {
		log.Panic(err)
	}
	file, err := format.Open(ctx, path, format.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = file.Close() }()
	cloud, err := file.Cloud(ctx)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(cloud.Len(), "points, the first at", cloud.Point(0))
	// Output: 2 points, the first at [500000.125 0 1]
}
