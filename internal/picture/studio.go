package picture

import (
	"cmp"
	"context"
	"image"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/raycast"
)

const (
	// MaxShadedPixels bounds the memory of a shaded picture.
	MaxShadedPixels = 40_000_000
	// DefaultSamples is the number of rays towards the sky for each pixel of a shaded picture.
	DefaultSamples = 8
)

// Style says how a Studio's pictures look.
type Style struct {
	Mode       Mode
	Background geom.Vec3
	// Sun is the direction towards it. Zero puts it above and to the left of the first view.
	Sun geom.Vec3
	// Samples of 0 means DefaultSamples.
	Samples int
	// Clip, if set, holds all that is seen or casts shadows.
	Clip *geom.Box
}

// Studio makes finished pictures of one scene. They share their light and their ramp, so that a film does not flicker.
type Studio struct {
	scene  *raycast.Scene
	survey Survey
	style  Style
	// samples are some of the views, spread over all of them.
	samples []View

	// near and far are the ends of the depth ramp.
	near, far float64

	light raycast.Light
	// sunlight is 0 inside a scanned room, where the sun would only speckle the floor through gaps in the scan.
	sunlight float64
	exposure float64
	// smooth holds the corner normals of each geometry, or nil.
	smooth [][]float32
}

// NewStudio takes a quick look from some of the views, of which there must be one or more, to suit the style to them.
func NewStudio(ctx context.Context, scene *raycast.Scene, survey Survey, style Style, views []View) (*Studio, error) {
	const mostSamples = 12
	s := &Studio{scene: scene, survey: survey, style: style, exposure: 1, sunlight: 1}
	count := min(len(views), mostSamples)
	for i := range count {
		s.samples = append(s.samples, views[i*(len(views)-1)/max(1, count-1)])
	}
	var err error
	switch style.Mode {
	case Depth:
		err = s.findDepthRange(ctx)
	case Shaded:
		err = s.arrangeLight(ctx)
	}
	return s, err
}

// glance casts a thumbnail of each sample.
func (s *Studio) glance(ctx context.Context, options raycast.CastOptions, see func(View, *raycast.Hits)) error {
	const pixels = 1 << 14
	for _, view := range s.samples {
		view = view.thumbnail(pixels / len(s.samples))
		hits, err := s.scene.Cast(ctx, view.Rays(), options)
		if err != nil {
			return err
		}
		see(view, hits)
	}
	return nil
}

func (s *Studio) findDepthRange(ctx context.Context) error {
	var depths []float32
	err := s.glance(ctx, raycast.CastOptions{Fields: raycast.T}, func(_ View, hits *raycast.Hits) { depths = append(depths, hits.T...) })
	s.near, s.far = depthRange(depths)
	return err
}

func (s *Studio) arrangeLight(ctx context.Context) error {
	first := s.samples[0]
	s.light = raycast.Light{Sun: s.style.Sun.Unit(), Samples: cmp.Or(s.style.Samples, DefaultSamples)}
	if !s.light.Sun.IsFinite() {
		s.light.Sun = s.survey.sunBehind(first.rotation[0], first.rotation[2])
		if s.survey.isInRoom(first.eye) {
			s.sunlight = 0
		}
	}
	s.smooth = make([][]float32, len(s.survey.meshes))
	for id, mesh := range s.survey.meshes {
		if mesh != nil {
			s.smooth[id] = cornerNormals(mesh)
		}
	}
	if err := s.findReach(ctx); err != nil {
		return err
	}
	return s.findExposure(ctx)
}

// findReach lets only what is near darken a point, measured by the size of what is in view. Else a room would be black.
func (s *Studio) findReach(ctx context.Context) error {
	const share = 0.15
	var sizes []float64
	err := s.glance(ctx, raycast.CastOptions{Fields: raycast.T}, func(view View, hits *raycast.Hits) {
		var seen []geom.Vec3
		for i, t := range hits.T {
			if IsHit(t) {
				origin, direction := view.ray(i)
				seen = append(seen, origin.Add(direction.Scale(float64(t))))
			}
		}
		if len(seen) > 0 {
			sizes = append(sizes, bulkOf(seen).Size().Length())
		}
	})
	if slices.Sort(sizes); len(sizes) > 0 {
		s.light.Reach = share * quantile(sizes, 0.5)
	}
	return err
}

// findExposure brightens views that the sun hardly reaches.
func (s *Studio) findExposure(ctx context.Context) error {
	const wanted, most = 0.72, 2.6
	var sum, count float64
	err := s.glance(ctx, s.shadingOptions(), func(view View, hits *raycast.Hits) {
		for i, t := range hits.T {
			if IsHit(t) {
				point := s.shade(view, hits, i)
				sum, count = sum+point.ambient*openness(float64(hits.Sky[i]))+point.direct*float64(hits.Sun[i]), count+1
			}
		}
	})
	if sum > 0 {
		s.exposure = min(max(wanted*count/sum, 1), most)
	}
	return err
}

// Render returns the picture of a view, and whether any of its rays hit.
func (s *Studio) Render(ctx context.Context, view View) (picture *image.RGBA, shows bool, err error) {
	if s.style.Mode == Shaded {
		return s.renderShaded(ctx, view)
	}
	hits, err := s.scene.Cast(ctx, view.Rays(), raycast.CastOptions{Fields: modeFields[s.style.Mode]})
	if err != nil {
		return nil, false, err
	}
	picture, err = paintHits(ctx, hits, s.style.Background, mapPainter(hits, s.style.Mode, s.near, s.far))
	return picture, slices.ContainsFunc(hits.T, IsHit), err
}
