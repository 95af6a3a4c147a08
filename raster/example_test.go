package raster_test

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raster"
)

func ExampleFromPoints() {
	ctx := context.Background()
	device, err := engine.Open(ctx, engine.Options{})
	if err != nil {
		panic(err)
	}
	defer func() { _ = device.Close() }()
	scan := geom.NewCloud([]float64{100, 51, 6, 101, 50, 7, 105, 51, 9}) // or a file, from format.Open

	surface, summary, err := raster.FromPoints(ctx, device, scan, raster.Options{Size: 2, Fill: true})
	if err != nil {
		panic(err)
	}
	fmt.Println(surface.Origin, surface.Values.Data, summary.Filled) // or to a GeoTIFF, with format.Write
	// Output: [100 52] [7 8 9] 1
}
