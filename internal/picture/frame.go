package picture

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raycast"
	"math"
)

// Quality says how much work goes into a shaded picture. The other modes have only one.
type Quality string

// The qualities.
const (
	// Draft has direct light only.
	Draft Quality = "draft"
	// Fine adds shadows and ambient occlusion.
	Fine Quality = "fine"
	// Final adds anti-aliasing.
	Final Quality = "final"
)

// ParseQuality returns the quality of the given name.
func ParseQuality(name string) (Quality, error) {
	if quality := Quality(name); quality == Draft || quality == Fine || quality == Final {
		return quality, nil
	}
	return "", fmt.Errorf("there is no quality %q; choose draft, fine or final", name)
}

// Frame is a picture and its depths, in rows from the top.
type Frame struct {
	// Color holds red, green, blue and 255 for each pixel.
	Color []uint8
	// Depth is t at the middle of each pixel, or +Inf for a miss.
	Depth []float32
	// Rays counts those that were cast, from the camera and towards the light.
	Rays int64
}

// Frame makes the picture of a view. It reuses into's slices.
func (s *Studio) Frame(ctx context.Context, view View, _ Quality, into *Frame) error {
	picture, _, err := s.Render(ctx, view)
	if err != nil {
		return err
	}
	hits, err := s.scene.Cast(ctx, view.Rays(), raycast.CastOptions{Fields: raycast.T})
	if err != nil {
		return err
	}
	*into = Frame{picture.Pix, hits.T, int64(len(hits.T))}
	return nil
}

// DepthRange returns the depths at the ends of the Depth mode's ramp.
func (s *Studio) DepthRange() (near, far float64) { return s.near, s.far }

// ClipWindow returns the part of a ray that lies in box, which may be nil. If there is none, nothing is hit in it.
func ClipWindow(box *geom.Box, origin, direction geom.Vec3) raycast.Window {
	if box == nil {
		return raycast.Window{}
	}
	near, far := 0.0, math.Inf(1)
	for axis, d := range direction {
		a, b := (box.Min[axis]-origin[axis])/d, (box.Max[axis]-origin[axis])/d
		near, far = max(near, min(a, b)), min(far, max(a, b))
	}
	if !(near <= far) {
		return raycast.Window{TNear: math.Inf(1)}
	}
	return raycast.Window{TNear: near, TFar: &far}
}
