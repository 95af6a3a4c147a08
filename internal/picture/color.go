package picture

import (
	"image/color"
	"math"

	"github.com/voxcast/voxcast/geom"
)

// A ramp is a list of evenly spaced colours.
type ramp []geom.Vec3

var (
	heightRamp = ramp{{0.30, 0.42, 0.80}, {0.25, 0.70, 0.80}, {0.50, 0.83, 0.55}, {0.98, 0.86, 0.42}, {0.98, 0.58, 0.38}}
	depthRamp  = ramp{{1, 0.96, 0.72}, {0.99, 0.66, 0.33}, {0.86, 0.32, 0.40}, {0.52, 0.20, 0.58}, {0.20, 0.18, 0.48}}
	idRamp     = ramp{{0.36, 0.30, 0.80}, {0.20, 0.62, 0.95}, {0.20, 0.85, 0.65}, {0.70, 0.92, 0.30}, {1, 0.72, 0.22}, {0.95, 0.35, 0.25}, {0.85, 0.35, 0.70}}

	// clays are the colours of meshes that have none, by geometry id.
	clays = []geom.Vec3{{0.84, 0.80, 0.74}, {0.56, 0.71, 0.88}, {0.90, 0.60, 0.46}, {0.60, 0.79, 0.58}, {0.92, 0.80, 0.46}, {0.75, 0.64, 0.85}}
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

// Albedo returns the unlit colour of a geometry at p: its own, which is element i of colors, or if it has none, a
// clay for a mesh, and for a cloud one that shows p's height.
func (s Survey) Albedo(geometry int, p geom.Vec3, colors []float32, i int) color.RGBA {
	return opaque(s.albedo(geometry, p, colors, i))
}

func (s Survey) albedo(geometry int, p geom.Vec3, colors []float32, i int) geom.Vec3 {
	if geometry < len(s.colored) && s.colored[geometry] {
		return triple(colors, i)
	}
	if geometry < len(s.meshes) && s.meshes[geometry] != nil {
		return clays[geometry%len(clays)]
	}
	return heightRamp.at(p.Dot(s.Up()), s.low, s.high)
}

// idColor scatters ids over a ramp, so that neighbours differ.
func idColor(geometry, primitive uint32) geom.Vec3 {
	hash := (primitive + 1 + geometry*0x85ebca6b) * 0x9e3779b1
	hash = (hash ^ hash>>15) * 0x9e3779b1
	return idRamp.at(float64(hash), 0, math.MaxUint32)
}

func triple(values []float32, i int) geom.Vec3 {
	return geom.Vec3{float64(values[3*i]), float64(values[3*i+1]), float64(values[3*i+2])}
}

// unit clamps x to between 0 and 1, and takes NaN to 0.
func unit(x float64) float64 {
	if !(x > 0) {
		return 0
	}
	return min(x, 1)
}

func opaque(c geom.Vec3) color.RGBA {
	return color.RGBA{uint8(255*unit(c[0]) + 0.5), uint8(255*unit(c[1]) + 0.5), uint8(255*unit(c[2]) + 0.5), 255}
}
