package register_test

import (
	"context"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/register"
)

func ExampleAlign() {
	ctx := context.Background()
	device, err := engine.Open(ctx, engine.Options{})
	if err != nil {
		panic(err)
	}
	defer func() { _ = device.Close() }()
	var may, june []float64 // or files, from format.Open
	for i := range 900 {
		x, y := float64(i%30), float64(i/30)
		z := 20 + 3*math.Sin(x/4)*math.Cos(y/5)
		may, june = append(may, x, y, z), append(june, x-0.8, y+0.3, z-0.5)
	}

	fit, err := register.Align(ctx, device, geom.NewCloud(june), geom.NewCloud(may), register.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.2f %v\n", fit.Transformation.Translation, fit.Converged) // cloud.Transform applies it
	// Output: [0.80 -0.30 0.50] true
}
