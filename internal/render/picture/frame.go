package picture

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"sync/atomic"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/trace"
	"github.com/voxcast/voxcast/raycast"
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

// IsHit reports whether t is that of a hit, not of a miss.
func IsHit(t float32) bool { return t <= math.MaxFloat32 }

// subpixels are where a Final pixel is sampled: a turned grid, in which no two share a row or a column.
var subpixels = [...][2]float64{{-0.125, -0.375}, {0.375, -0.125}, {0.125, 0.375}, {-0.375, 0.125}}

// A shot is all that decides one frame.
type shot struct {
	view       View
	mode       Mode
	query      trace.PixelQuery
	background geom.Vec3
	// near and far are the ends of the depth ramp.
	near, far   float64
	lighting    lighting
	antialiased bool

	// middle goes through the middle of each pixel. It finds the depth and the light, and without subpixels the colour.
	middle    *trace.PixelCast
	subpixels []*trace.PixelCast
}

// A band is whole rows of a frame, counted in pixels. It has a margin of rows above and below, for the light's blur.
// Its first kept pixels go into the frame; bands go from the bottom up, so that the next one mends the upper margin.
type band struct{ first, count, kept int }

// Frame makes the picture of a view, on the scene's device. It reuses into's slices.
func (s *Studio) Frame(ctx context.Context, view View, quality Quality, into *Frame) error {
	if _, err := ParseQuality(string(quality)); err != nil {
		return err
	}
	shot := s.shot(view, s.style.Mode)
	if s.style.Mode == Shaded && quality == Draft {
		shot.lighting.exposure *= s.unshadowed
	} else if s.style.Mode == Shaded {
		shot.query.Light, shot.antialiased = &s.light, quality == Final
	}
	return s.take(ctx, shot, into)
}

// Render returns the Final picture of a view, and whether the ray of any pixel hits.
func (s *Studio) Render(ctx context.Context, view View) (picture *image.RGBA, shows bool, err error) {
	var frame Frame
	if err := s.Frame(ctx, view, Final, &frame); err != nil {
		return nil, false, err
	}
	picture = &image.RGBA{Pix: frame.Color, Stride: 4 * view.Width, Rect: image.Rect(0, 0, view.Width, view.Height)}
	return picture, slices.ContainsFunc(frame.Depth, IsHit), nil
}

// shot returns one without shadows.
func (s *Studio) shot(view View, mode Mode) *shot {
	return &shot{
		view: view, mode: mode, query: trace.PixelQuery{Clip: s.style.Clip, Shading: mode == Shaded},
		background: s.style.Background, near: s.near, far: s.far, lighting: s.lighting,
	}
}

func (s *Studio) take(ctx context.Context, shot *shot, into *Frame) error {
	if err := s.aim(ctx, shot); err != nil {
		return err
	}
	width, height := shot.view.Width, shot.view.Height
	into.Color, into.Depth = resized(into.Color, 4*width*height), resized(into.Depth, width*height)
	margin := 0
	if shot.query.Light != nil {
		margin = blurRadius + 1
	}
	rows := max(s.batchSize()/width-2*margin, margin+1)
	for end := height; end > 0; end -= rows {
		top, bottom := max(0, end-rows-margin), min(end+margin, height)
		band := band{top * width, (bottom - top) * width, (end - top) * width}
		colors, depths := into.Color[4*band.first:][:4*band.kept], into.Depth[band.first:][:band.kept]
		var err error
		if device := s.scene.GPU(); device != nil {
			err = device.Run(ctx, func(j *gpu.Job) error { return shot.paintGPU(j, band, colors, depths) })
		} else {
			err = shot.paintCPU(ctx, band, colors, depths)
		}
		if err != nil {
			return err
		}
	}
	return shot.countRays(ctx, into)
}

func (s *Studio) aim(ctx context.Context, shot *shot) (err error) {
	query := shot.query
	query.Shading = query.Shading && !shot.antialiased
	if shot.middle, err = s.newCast(ctx, shot.view.Rays(), query); err != nil || !shot.antialiased {
		return err
	}
	for _, offset := range subpixels {
		cast, err := s.newCast(ctx, shot.view.lens.rays(shot.view, offset[0], offset[1]), trace.PixelQuery{Clip: query.Clip, Shading: true})
		if err != nil {
			return err
		}
		shot.subpixels = append(shot.subpixels, cast)
	}
	return nil
}

func (s *Studio) newCast(ctx context.Context, rays raycast.Rays, query trace.PixelQuery) (*trace.PixelCast, error) {
	return s.scene.NewPixelCast(ctx, *opaque.Unwrap(&rays), query)
}

func (s *shot) countRays(ctx context.Context, frame *Frame) error {
	frame.Rays = int64(len(frame.Depth) * (1 + len(s.subpixels)))
	light := s.query.Light
	if light == nil {
		return nil
	}
	var total atomic.Int64
	err := parallel.For(ctx, len(frame.Depth), 1<<17, func(_, first, end int) {
		var hits int64
		for _, t := range frame.Depth[first:end] {
			if IsHit(t) {
				hits++
			}
		}
		total.Add(hits)
	})
	frame.Rays += total.Load() * int64(light.Samples+trace.SunSamples(light.Samples))
	return err
}

func resized[E any](values []E, length int) []E { return slices.Grow(values[:0], length)[:length] }
