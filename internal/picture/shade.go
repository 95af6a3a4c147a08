package picture

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/parallel"
	"github.com/voxcast/voxcast/raycast"
)

// subpixels are where a shaded pixel is sampled: a turned grid, in which no two share a row or a column.
var subpixels = [...][2]float64{{-0.125, -0.375}, {0.375, -0.125}, {0.125, 0.375}, {-0.375, 0.125}}

// A cool sky and a warm sun, which together are white.
var skyTint, sunTint = geom.Vec3{0.95, 1, 1.08}, geom.Vec3{1.05, 1, 0.91}

// shadedPoint is the light at a hit, before its surroundings take their share.
type shadedPoint struct {
	albedo, normal  geom.Vec3
	ambient, direct float64
}

func (s *Studio) shadingOptions() raycast.CastOptions {
	fields := modeFields[Shaded]
	if len(s.survey.corners) > 0 {
		fields |= raycast.PrimitiveIDs | raycast.PrimitiveUVs
	}
	return raycast.CastOptions{Fields: fields, Light: &s.light}
}

func (s *Studio) shade(view View, hits *raycast.Hits, i int) shadedPoint {
	const sky, skyFromAbove, lamp, sun = 0.3, 0.1, 0.2, 0.8
	origin, direction := view.ray(i)
	geometry, face := int(hits.GeometryIDs[i]), triple(hits.Normals, i)
	point := shadedPoint{albedo: s.survey.albedo(geometry, origin.Add(direction.Scale(float64(hits.T[i]))), hits.Colors, i), normal: face}
	if corners := s.smooth[geometry]; corners != nil {
		point.normal = interpolateNormal(corners, hits.PrimitiveIDs[i], hits.PrimitiveUVs[2*i:], face)
	}
	if face.Dot(direction) > 0 {
		point.normal = point.normal.Scale(-1)
	}
	// A lamp at the camera gives shape to what the sun does not reach.
	point.ambient = sky + skyFromAbove*point.normal.Dot(s.survey.Up()) + lamp*unit(-point.normal.Dot(direction.Unit()))
	point.direct = s.sunlight * sun * unit(point.normal.Dot(s.light.Sun))
	return point
}

// openness returns how much ambient light reaches a point that sees a share of the sky. Some always bounces in.
func openness(sky float64) float64 { return 0.1 + 0.9*sky*math.Sqrt(sky) }

// A grain sums a pixel's samples that hit, in linear light.
type grain struct {
	color [3]float32
	hits  float32
}

func accumulate(sum *[3]float32, v geom.Vec3) {
	sum[0], sum[1], sum[2] = sum[0]+float32(v[0]), sum[1]+float32(v[1]), sum[2]+float32(v[2])
}

// expose returns the colour of a point that sees the given shares of the sun and the sky, in linear light.
func (s *Studio) expose(point shadedPoint, sun, sky float64) geom.Vec3 {
	color := toLinear(point.albedo)
	light := skyTint.Scale(point.ambient * openness(sky)).Add(sunTint.Scale(point.direct * sun))
	for c := range color {
		color[c] = rollOff(color[c] * light[c] * s.exposure)
	}
	return color
}

func (s *Studio) renderShaded(ctx context.Context, view View) (*image.RGBA, bool, error) {
	film, options := make([]grain, view.Width*view.Height), s.shadingOptions()
	var light lightMap
	for _, offset := range subpixels {
		hits, err := s.scene.Cast(ctx, view.lens.rays(view, offset[0], offset[1]), options)
		// Only the first sample looks for the sun and the sky, since that takes most of the rays.
		if err == nil && options.Light != nil {
			light, err = newLightMap(ctx, view, hits)
			options.Light = nil
		}
		if err != nil {
			return nil, false, err
		}
		err = parallel.For(ctx, len(film), pixelsPerBlock, func(_, first, end int) {
			for i := first; i < end; i++ {
				if IsHit(hits.T[i]) {
					sun, sky := light.at(i, hits.T[i], triple(hits.Normals, i))
					accumulate(&film[i].color, s.expose(s.shade(view, hits, i), sun, sky))
					film[i].hits++
				}
			}
		})
		if err != nil {
			return nil, false, err
		}
	}
	background, samples := toLinear(s.style.Background), float64(len(subpixels))
	picture, err := paint(ctx, view.Width, view.Height, func(i int) geom.Vec3 {
		color := background.Scale(samples - float64(film[i].hits)).Add(triple(film[i].color[:], 0)).Scale(1 / samples)
		return geom.Vec3{math.Sqrt(color[0]), math.Sqrt(color[1]), math.Sqrt(color[2])}
	})
	return picture, slices.ContainsFunc(film, func(g grain) bool { return g.hits > 0 }), err
}

// toLinear takes a screen's gamma to be 2, which is near enough for shading and makes the way back a square root.
func toLinear(c geom.Vec3) geom.Vec3 {
	r, g, b := unit(c[0]), unit(c[1]), unit(c[2])
	return geom.Vec3{r * r, g * g, b * b}
}

// rollOff bends bright light towards 1, where clipping would flatten it.
func rollOff(light float64) float64 {
	const knee = 0.75
	if light <= knee {
		return light
	}
	return 1 - (1-knee)*(1-knee)/(light+1-2*knee)
}
