package picture

import (
	"context"
	"image"
	"math"
)

// Depths is a depth map in whole units.
type Depths struct {
	*image.Gray16
	// Nearest and Farthest are the extremes of the hits, in the scene's units. With no hit they are +Inf and 0.
	Nearest, Farthest float64
}

// Depth16 returns each pixel's depth times scale, rounded, with 0 for a miss and at least 1 for a hit. The caller must
// see that the map Fits.
func (s *Studio) Depth16(ctx context.Context, view View, scale float64) (Depths, error) {
	var frame Frame
	if err := s.take(ctx, s.depthShot(view), &frame); err != nil {
		return Depths{}, err
	}
	depths := Depths{image.NewGray16(image.Rect(0, 0, view.Width, view.Height)), math.Inf(1), 0}
	for i, t := range frame.Depth {
		if depth := float64(t); IsHit(t) {
			depths.Nearest, depths.Farthest = min(depths.Nearest, depth), max(depths.Farthest, depth)
			value := uint16(min(max(math.Round(depth*scale), 1), math.MaxUint16))
			depths.Pix[2*i], depths.Pix[2*i+1] = uint8(value>>8), uint8(value)
		}
	}
	return depths, nil
}

// Fits reports whether 16 bits hold every depth times scale.
func (d Depths) Fits(scale float64) bool { return math.Round(d.Farthest*scale) <= math.MaxUint16 }
