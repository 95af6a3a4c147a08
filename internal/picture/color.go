package picture

import (
	"image/color"

	"github.com/voxcast/voxcast/geom"
)

// A ramp is a list of evenly spaced colours.
type ramp []geom.Vec3

var (
	heightRamp = ramp{{0.30, 0.42, 0.80}, {0.25, 0.70, 0.80}, {0.50, 0.83, 0.55}, {0.98, 0.86, 0.42}, {0.98, 0.58, 0.38}}
	depthRamp  = ramp{{1, 0.96, 0.72}, {0.99, 0.66, 0.33}, {0.86, 0.32, 0.40}, {0.52, 0.20, 0.58}, {0.20, 0.18, 0.48}}
)

// at returns the colour of value on a ramp that runs from low to high.
func (r ramp) at(value, low, high float64) geom.Vec3 {
	share := 0.5
	if high > low {
		share = unit((value - low) / (high - low))
	}
	position := share * float64(len(r)-1)
	stop := min(int(position), len(r)-2)
	return r[stop].Add(r[stop+1].Sub(r[stop]).Scale(position - float64(stop)))
}

// Albedo returns the unlit colour of a geometry at p: its own, which is element i of colors, or if it has none, one
// that shows p's height.
func (s Survey) Albedo(geometry int, p geom.Vec3, colors []float32, i int) color.RGBA {
	return opaque(s.albedo(geometry, p, colors, i))
}

func (s Survey) albedo(geometry int, p geom.Vec3, colors []float32, i int) geom.Vec3 {
	if geometry < len(s.colored) && s.colored[geometry] {
		return triple(colors, i)
	}
	return heightRamp.at(p.Dot(s.Up()), s.low, s.high)
}

// idColor gives neighbouring ids unlike colours, none of them dark.
func idColor(geometry, primitive uint32) geom.Vec3 {
	hash := (primitive + 1 + geometry*0x85ebca6b) * 0x9e3779b1
	hash = (hash ^ hash>>15) * 0x9e3779b1
	channel := func(shift int) float64 { return 0.25 + 0.75*float64(hash>>shift&0xff)/255 }
	return geom.Vec3{channel(8), channel(16), channel(24)}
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
