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

// Paint makes a picture of what Cast returned for the same camera and mode.
func Paint(ctx context.Context, hits *raycast.Hits, camera geom.Camera, survey Survey, mode Mode) (*image.RGBA, error) {
	const rowsPerBlock = 16
	picture := image.NewRGBA(image.Rect(0, 0, camera.Width, camera.Height))
	background, colorOf := opaque(survey.Lighting().Background), painter(hits, camera, survey, mode)
	err := parallel.For(ctx, camera.Height, rowsPerBlock, func(_, top, bottom int) {
		for y := top; y < bottom; y++ {
			for x := range camera.Width {
				if i := y*camera.Width + x; isHit(hits.T[i]) {
					picture.SetRGBA(x, y, opaque(colorOf(x, y, i)))
				} else {
					picture.SetRGBA(x, y, background)
				}
			}
		}
	})
	return picture, err
}

func isHit(t float32) bool { return t <= math.MaxFloat32 }

// painter returns the function that colours the hit of pixel (x,y), which is element i of hits.
func painter(hits *raycast.Hits, camera geom.Camera, survey Survey, mode Mode) func(x, y, i int) geom.Vec3 {
	switch mode {
	case Depth:
		near, far := depthRange(hits.T)
		return func(_, _, i int) geom.Vec3 { return depthRamp.at(float64(hits.T[i]), near, far) }
	case Normal:
		return func(_, _, i int) geom.Vec3 { return triple(hits.Normals, i).Add(geom.Vec3{1, 1, 1}).Scale(0.5) }
	case ID:
		return func(_, _, i int) geom.Vec3 { return idColor(hits.GeometryIDs[i], hits.PrimitiveIDs[i]) }
	}
	lighting, unprojection := survey.Lighting(), camera.Unprojection()
	relief := newRelief(hits.T, camera, lighting)
	return func(x, y, i int) geom.Vec3 {
		direction := unprojection.Apply(geom.Vec3{float64(x) + 0.5, float64(y) + 0.5, 1})
		point := camera.Eye.Add(direction.Scale(float64(hits.T[i])))
		light := (lighting.Ambient + triple(hits.Normals, i).Dot(lighting.Sun)) * relief.brightness(x, y)
		return survey.albedo(int(hits.GeometryIDs[i]), point, hits.Colors, i).Scale(light)
	}
}

// depthRange returns the depths between which nearly all hits lie.
func depthRange(depths []float32) (near, far float64) {
	const samples = 1 << 14
	hit := slices.DeleteFunc(slices.Clone(depths), func(t float32) bool { return !isHit(t) })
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
