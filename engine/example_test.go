package engine_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/voxcast/voxcast/engine"
)

func Example() {
	ctx := context.Background()
	device, err := engine.Open(ctx, engine.Options{Device: "gpu:99"}) // the zero Options choose the best device
	if errors.Is(err, engine.ErrNoDevice) {
		device, err = engine.Open(ctx, engine.Options{Device: "cpu"})
	}
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = device.Close() }()
	fmt.Println(device.Info().ID)
	// Output: cpu
}
