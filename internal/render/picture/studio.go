package picture

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/trace"
	"github.com/voxcast/voxcast/raycast"
)

const (
	// MaxShadedPixels bounds the work of a shaded picture.
	MaxShadedPixels = 40_000_000
	// DefaultSamples is the number of rays towards the sky for each pixel of a shaded picture.
	DefaultSamples = 8
)

// DefaultBackground is the colour of a miss.
var DefaultBackground = geom.Vec3{20, 24, 33}.Scale(1.0 / 255)

// Mode says what a picture shows of each hit.
type Mode string

// The modes.
const (
	Shaded Mode = "shaded"
	Depth  Mode = "depth"
	Normal Mode = "normal"
	ID     Mode = "id"
)

var modes = []Mode{Shaded, Depth, Normal, ID}

// ParseMode returns the mode of the given name.
func ParseMode(name string) (Mode, error) {
	if !slices.Contains(modes, Mode(name)) {
		return "", fmt.Errorf("there is no mode %q; choose shaded, depth, normal or id", name)
	}
	return Mode(name), nil
}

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

// Studio makes pictures of one scene, whose colours are their albedo. They share their light and their ramp, so that a
// film does not flicker. It is safe for concurrent use.
type Studio struct {
	scene *trace.Scene
	// batchSize returns how many rays to cast at a time.
	batchSize func() int
	style     Style
	// samples are some of the views, spread over all of them.
	samples []View

	// near and far are the ends of the depth ramp.
	near, far float64

	light    trace.Light
	lighting lighting
	// unshadowed is the factor that makes a picture without shadows as bright as one with them.
	unshadowed float64
}

// NewStudio looks at thumbnails of some of the views, of which there must be one or more, to suit the style to them.
// That is quick, and changes little when a view does, so a moving camera may have a new studio for every frame.
func NewStudio(ctx context.Context, scene *raycast.Scene, survey Survey, style Style, views []View) (*Studio, error) {
	const mostSamples = 12
	s := &Studio{scene: opaque.Unwrap(scene), batchSize: opaque.Unwrap(scene).BatchSize, style: style}
	count := min(len(views), mostSamples)
	for i := range count {
		s.samples = append(s.samples, views[i*(len(views)-1)/max(1, count-1)])
	}
	switch style.Mode {
	case Depth:
		return s, s.findDepthRange(ctx)
	case Shaded:
		return s, s.arrangeLight(ctx, survey)
	}
	return s, nil
}

// DepthRange returns the depths at the ends of the Depth mode's ramp.
func (s *Studio) DepthRange() (near, far float64) { return s.near, s.far }

// glance takes a thumbnail of each sample, with the shot that plan makes of it.
func (s *Studio) glance(ctx context.Context, plan func(View) *shot, see func(View, *Frame)) error {
	const pixels = 1 << 12
	var frame Frame
	for _, view := range s.samples {
		view = view.thumbnail(pixels)
		if err := s.take(ctx, plan(view), &frame); err != nil {
			return err
		}
		see(view, &frame)
	}
	return nil
}

func (s *Studio) depthShot(view View) *shot { return s.shot(view, Depth) }

// findDepthRange spans nearly all hits.
func (s *Studio) findDepthRange(ctx context.Context) error {
	var depths []float64
	err := s.glance(ctx, s.depthShot, func(_ View, frame *Frame) {
		for _, t := range frame.Depth {
			if IsHit(t) {
				depths = append(depths, float64(t))
			}
		}
	})
	if slices.Sort(depths); len(depths) > 0 {
		s.near, s.far = quantile(depths, 0.01), quantile(depths, 0.99)
	}
	return err
}

func (s *Studio) arrangeLight(ctx context.Context, survey Survey) error {
	first, sun := s.samples[0], s.style.Sun.Unit()
	s.lighting = lighting{up: survey.Up(), sunlight: 1, exposure: 1}
	// A sun that nobody chose stays out of a scanned room, where it would only speckle the floor through gaps.
	if outdoors := survey.outdoors(first.eye); outdoors < 1 && (!sun.IsFinite() || sun.Sub(survey.Sun()).Length() < 1e-9) {
		s.lighting.sunlight = outdoors
	}
	if !sun.IsFinite() {
		sun = survey.sunBehind(first.rotation[0], first.rotation[2])
	}
	s.light, s.lighting.sun = trace.Light{Sun: sun, Samples: cmp.Or(s.style.Samples, DefaultSamples)}, sun
	if err := s.findReach(ctx); err != nil {
		return err
	}
	return s.findExposure(ctx)
}

// findReach lets only what is near darken a point, measured by the size of what is in view. Else a room would be black.
// A geometric mean is steady when the horizon or a stray point comes into view.
func (s *Studio) findReach(ctx context.Context) error {
	const share = 0.2
	var sizes []float64
	err := s.glance(ctx, s.depthShot, func(view View, frame *Frame) {
		var logs, hits float64
		for _, t := range frame.Depth {
			if width := view.lens.footprint(view, float64(t)); IsHit(t) && width > 0 {
				logs, hits = logs+math.Log(width), hits+1
			}
		}
		if hits > 0 {
			sizes = append(sizes, math.Exp(logs/hits)*math.Sqrt(hits))
		}
	})
	if slices.Sort(sizes); len(sizes) > 0 {
		s.light.Reach = share * quantile(sizes, 0.5)
	}
	return err
}

// findExposure brightens views that the sun hardly reaches.
func (s *Studio) findExposure(ctx context.Context) error {
	// Some imagined pixels that are just right keep a view of next to nothing steady.
	const wanted, most, imagined, skySamples = 0.72, 2.6, 16.0, 4
	light := trace.Light{Sun: s.light.Sun, Samples: skySamples, Reach: s.light.Reach}
	shadowed, open, count := imagined*wanted, imagined*wanted, imagined
	err := s.glance(ctx, func(view View) *shot {
		shot := s.shot(view, Shaded)
		shot.query.Light, shot.lighting.metering = &light, true
		return shot
	}, func(_ View, frame *Frame) {
		reading := func(level uint8) float64 { return 2 * float64(level) * float64(level) / (255 * 255) }
		for i, t := range frame.Depth {
			if IsHit(t) {
				shadowed, open, count = shadowed+reading(frame.Color[4*i]), open+reading(frame.Color[4*i+1]), count+1
			}
		}
	})
	s.lighting.exposure, s.unshadowed = min(max(wanted*count/shadowed, 1), most), shadowed/open
	return err
}
