package assets_test

import (
	"context"
	"fmt"
	"log"

	"github.com/voxcast/voxcast/assets"
	"github.com/voxcast/voxcast/engine"
)

func ExampleDemo() {
	ctx := context.Background()
	device, err := engine.Open(ctx, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = device.Close() }() // this frees all that is on it

	town, err := assets.Demo(ctx, device)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(town.Len(), "points")
}
