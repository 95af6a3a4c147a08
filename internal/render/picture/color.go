package picture

import (
	"image/color"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/trace"
)

// A ramp is a list of evenly spaced colours.
type ramp []geom.Vec3

var (
	depthRamp = ramp{{1, 0.96, 0.72}, {0.99, 0.66, 0.33}, {0.86, 0.32, 0.40}, {0.52, 0.20, 0.58}, {0.20, 0.18, 0.48}}
	idRamp    = ramp{{0.36, 0.30, 0.80}, {0.20, 0.62, 0.95}, {0.20, 0.85, 0.65}, {0.70, 0.92, 0.30}, {1, 0.72, 0.22}, {0.95, 0.35, 0.25}, {0.85, 0.35, 0.70}}
)

// at returns the colour of value on a ramp that runs from low to high.
func (r ramp) at(value, low, high float64) geom.Vec3 {
	share := 0.5
	if high > low {
		share = unit((value - low) / (high - low))
	}
	position := share * float64(len(r)-1)
	stop := min(int(position), len(r)-2)
	return mix(r[stop], r[stop+1], position-float64(stop))
}

// mapColor serves every mode but Shaded, as wgsl/picture/paint_map.wgsl does.
func (s *shot) mapColor(hit *trace.PixelHit) geom.Vec3 {
	switch s.mode {
	case Normal:
		return trace.Widen(hit.Normal).Add(geom.Vec3{1, 1, 1}).Scale(0.5)
	case ID:
		return idColor(hit.Geometry, hit.Primitive)
	}
	return depthRamp.at(float64(hit.T), s.near, s.far)
}

// idColor scatters ids over a ramp, so that neighbours differ.
func idColor(geometry, primitive uint32) geom.Vec3 {
	hash := (primitive + 1 + geometry*0x85ebca6b) * 0x9e3779b1
	hash = (hash ^ hash>>15) * 0x9e3779b1
	return idRamp.at(float64(hash), 0, math.MaxUint32)
}

// unit clamps x to between 0 and 1, and takes NaN to 0.
func unit[T float32 | float64](x T) T {
	switch {
	case x > 1:
		return 1
	case x > 0:
		return x
	}
	return 0
}

func toByte[T float32 | float64](level T) uint8 { return uint8(255*unit(level) + 0.5) }

func toRGBA(c geom.Vec3) color.RGBA { return color.RGBA{toByte(c[0]), toByte(c[1]), toByte(c[2]), 255} }
