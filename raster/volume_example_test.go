package raster_test

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raster"
)

func ExampleVolume() {
	ctx := context.Background()
	device, err := engine.Open(ctx, engine.Options{})
	if err != nil {
		panic(err)
	}
	defer func() { _ = device.Close() }()
	slab := geom.NewCloud([]float64{0.5, 0.5, 12, 9.5, 0.5, 12, 0.5, 9.5, 12, 9.5, 9.5, 12}) // or a file, from format.Open
	site := geom.Polygon{{{6, 2}, {12, 2}, {12, 7}, {6, 7}}}

	m, err := raster.Volume(ctx, device, slab, raster.VolumeOptions{Size: 1, Level: 10, Polygons: []geom.Polygon{site}})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.1f above, over %.1f; %.1f has no data\n", m.Above, m.Area, m.MissingArea)
	// Output: 40.0 above, over 20.0; 10.0 has no data
}
