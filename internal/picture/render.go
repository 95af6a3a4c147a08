package picture

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/parallel"
	"github.com/voxcast/voxcast/raycast"
)

// Mode says what a picture shows of each hit.
type Mode string

// The modes.
const (
	Shaded Mode = "shaded"
	Depth  Mode = "depth"
	Normal Mode = "normal"
	ID     Mode = "id"
)

var modeFields = map[Mode]raycast.Fields{
	Shaded: raycast.T | raycast.GeometryIDs | raycast.Normals | raycast.Colors,
	Depth:  raycast.T,
	Normal: raycast.T | raycast.Normals,
	ID:     raycast.T | raycast.GeometryIDs | raycast.PrimitiveIDs,
}

// ParseMode returns the mode of the given name.
func ParseMode(name string) (Mode, error) {
	if _, ok := modeFields[Mode(name)]; !ok {
		return "", fmt.Errorf("there is no mode %q; choose shaded, depth, normal or id", name)
	}
	return Mode(name), nil
}

// Cast returns the fields of camera's hit map that mode shows.
func Cast(ctx context.Context, scene *raycast.Scene, camera geom.Camera, mode Mode) (*raycast.Hits, error) {
	return scene.Cast(ctx, raycast.FromCamera(camera), raycast.CastOptions{Fields: modeFields[mode]})
}

// Paint makes the viewer's quick picture of what Cast returned for the same camera and mode. A Studio makes finer ones.
func Paint(ctx context.Context, hits *raycast.Hits, camera geom.Camera, survey Survey, mode Mode) (*image.RGBA, error) {
	if mode == Shaded {
		return paintHits(ctx, hits, DefaultBackground, reliefPainter(hits, camera, survey))
	}
	var near, far float64
	if mode == Depth {
		near, far = depthRange(hits.T)
	}
	return paintHits(ctx, hits, DefaultBackground, mapPainter(hits, mode, near, far))
}

// A painter gives the colour of pixel i, counted in rows from the top.
type painter func(i int) geom.Vec3

// pixelsPerBlock is how many pixels a core takes at a time.
const pixelsPerBlock = 1 << 13

func paint(ctx context.Context, width, height int, colorOf painter) (*image.RGBA, error) {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	err := parallel.For(ctx, width*height, pixelsPerBlock, func(_, first, end int) {
		for i := first; i < end; i++ {
			picture.SetRGBA(i%width, i/width, opaque(colorOf(i)))
		}
	})
	return picture, err
}

func paintHits(ctx context.Context, hits *raycast.Hits, background geom.Vec3, colorOf painter) (*image.RGBA, error) {
	return paint(ctx, hits.Shape[1], hits.Shape[0], func(i int) geom.Vec3 {
		if !IsHit(hits.T[i]) {
			return background
		}
		return colorOf(i)
	})
}

// IsHit reports whether t is that of a hit, not of a miss.
func IsHit(t float32) bool { return t <= math.MaxFloat32 }

// mapPainter serves every mode but Shaded. Near and far are the ends of the depth ramp.
func mapPainter(hits *raycast.Hits, mode Mode, near, far float64) painter {
	switch mode {
	case Normal:
		return func(i int) geom.Vec3 { return triple(hits.Normals, i).Add(geom.Vec3{1, 1, 1}).Scale(0.5) }
	case ID:
		return func(i int) geom.Vec3 { return idColor(hits.GeometryIDs[i], hits.PrimitiveIDs[i]) }
	}
	return func(i int) geom.Vec3 { return depthRamp.at(float64(hits.T[i]), near, far) }
}

func reliefPainter(hits *raycast.Hits, camera geom.Camera, survey Survey) painter {
	lighting, view := survey.Lighting(), PinholeView(camera)
	relief := newRelief(hits.T, camera, lighting)
	return func(i int) geom.Vec3 {
		eye, direction := view.ray(i)
		light := (lighting.Ambient + triple(hits.Normals, i).Dot(lighting.Sun)) * relief.brightness(i%camera.Width, i/camera.Width)
		return survey.albedo(int(hits.GeometryIDs[i]), eye.Add(direction.Scale(float64(hits.T[i]))), hits.Colors, i).Scale(light)
	}
}

// depthRange returns the depths between which nearly all hits lie.
func depthRange(depths []float32) (near, far float64) {
	const samples = 1 << 14
	hit := slices.DeleteFunc(slices.Clone(depths), func(t float32) bool { return !IsHit(t) })
	if len(hit) == 0 {
		return 0, 0
	}
	var sample []float64
	for i := 0; i < len(hit); i += 1 + len(hit)/samples {
		sample = append(sample, float64(hit[i]))
	}
	slices.Sort(sample)
	return quantile(sample, 0.01), quantile(sample, 0.99)
}
