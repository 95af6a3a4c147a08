package workload

import (
	"context"
	"errors"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/raycast"
)

// Warm runs each job once on a little terrain, so that the driver compiles and caches their shaders.
func Warm(ctx context.Context, dev *engine.Device) error {
	input := terrain(20_000)
	if _, err := terrainJob.hostToHost(ctx, dev, input); err != nil {
		return err
	}
	camera, err := obliqueView(64, 36)
	if err != nil {
		return err
	}
	input.Colors = make([]float32, 3*input.Len())
	built, err := buildScene(ctx, dev, input)
	if err != nil {
		return err
	}
	_, err = built.scene.Cast(ctx, raycast.FromCamera(camera), raycast.CastOptions{})
	return errors.Join(err, built.close())
}
