package picture

import (
	"context"
	"image"
	"image/color"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raycast"
)

// Lighting is going.
type Lighting struct{}

// Lighting is going.
func (Survey) Lighting() Lighting { return Lighting{} }

// Albedo is going.
func (Survey) Albedo(int, geom.Vec3, []float32, int) color.RGBA { return color.RGBA{} }

// Cast is going.
func Cast(ctx context.Context, scene *raycast.Scene, camera geom.Camera, _ Mode) (*raycast.Hits, error) {
	return scene.Cast(ctx, raycast.FromCamera(camera), raycast.CastOptions{})
}

// Paint is going.
func Paint(_ context.Context, _ *raycast.Hits, c geom.Camera, _ Survey, _ Mode) (*image.RGBA, error) {
	return image.NewRGBA(image.Rect(0, 0, c.Width, c.Height)), nil
}
