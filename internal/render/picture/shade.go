package picture

import (
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/trace"
)

// lighting turns hits into linear light. wgsl/picture/paint_shaded.wgsl is its twin.
type lighting struct {
	up, sun            geom.Vec3
	sunlight, exposure float64
	// metering shows half the light in red, and in green half of what it would be without shadows.
	metering bool
}

// A cool sky and a warm sun, which together are white.
var skyTint, sunTint = [3]float32{0.95, 1, 1.08}, [3]float32{1.05, 1, 0.91}

// shadedPoint is the light at a hit, before its surroundings take their share.
type shadedPoint struct {
	albedo          [3]float32
	ambient, direct float32
}

func (l *lighting) shade(hit *trace.PixelHit) shadedPoint {
	const sky, skyFromAbove, lamp, sun = 0.3, 0.1, 0.2, 0.8
	normal := trace.Widen(hit.SmoothNormal)
	if trace.Widen(hit.Normal).Dot(hit.Direction) > 0 {
		normal = normal.Scale(-1)
	}
	// A lamp at the camera gives shape to what the sun does not reach.
	ambient := sky + skyFromAbove*normal.Dot(l.up) + lamp*unit(-normal.Dot(hit.Direction)/hit.Direction.Length())
	return shadedPoint{hit.Color, float32(ambient), float32(l.sunlight * sun * unit(normal.Dot(l.sun)))}
}

// expose returns the colour of a point that sees the given shares of the sun and the sky. Some light always bounces in.
func (l *lighting) expose(point *shadedPoint, sun, sky float32) (color [3]float32) {
	fromSky, fromSun := point.ambient*(0.1+0.9*sky*sqrt(sky)), point.direct*sun
	if l.metering {
		return [3]float32{(fromSky + fromSun) / 2, (point.ambient + point.direct) / 2}
	}
	for c := range color {
		color[c] = rollOff(toLinear(point.albedo[c]) * (skyTint[c]*fromSky + sunTint[c]*fromSun) * float32(l.exposure))
	}
	return color
}

// toLinear takes a screen's gamma to be 2, which is near enough for shading and makes the way back a square root.
func toLinear(level float32) float32 { return unit(level) * unit(level) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// rollOff bends bright light towards 1, where clipping would flatten it.
func rollOff(light float32) float32 {
	const knee = 0.75
	if light <= knee {
		return light
	}
	return 1 - (1-knee)*(1-knee)/(light+1-2*knee)
}

func (s *shot) linearBackground() [3]float32 {
	c := trace.Narrow(s.background)
	return [3]float32{toLinear(c[0]), toLinear(c[1]), toLinear(c[2])}
}
