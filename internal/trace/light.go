package trace

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// Light asks a cast for shadows and ambient occlusion.
type Light struct {
	Sun     geom.Vec3
	Samples int
	Reach   float64
}

const (
	maxLightSamples = 4096
	sunRadius       = math.Pi / 180
	// lift is how far a secondary ray starts from the surface, as a share of the coordinates that led there.
	lift = 0x1p-18
)

// SunSamples returns how many rays go to the sun beside the given number to the sky.
func SunSamples(skySamples int) int { return (skySamples + 3) / 4 }

// lightSource is the sun or the sky, and where the shares that see it go.
type lightSource struct {
	sun     geom.Vec3 // zero for the sky
	radius  float64
	samples int
	limits  window
	seen    []float32
}

// sources returns the sun and the sky, or nil for no light.
func (l *Light) sources() ([]lightSource, error) {
	switch {
	case l == nil:
		return nil, nil
	case !l.Sun.Unit().IsFinite():
		return nil, errors.New("the sun's direction must be finite and not zero")
	case l.Samples < 0 || l.Samples > maxLightSamples:
		return nil, fmt.Errorf("the light has %d samples; it can have up to %d", l.Samples, maxLightSamples)
	case !(l.Reach >= 0):
		return nil, fmt.Errorf("the light's reach is %g; it must be 0 or more", l.Reach)
	}
	samples := cmp.Or(l.Samples, 16)
	return []lightSource{
		{sun: l.Sun.Unit(), radius: sunRadius, samples: SunSamples(samples), limits: window{far: math.MaxFloat32}},
		{samples: samples, limits: window{far: toFinite32(cmp.Or(l.Reach, math.Inf(1)))}},
	}, nil
}

// sphere returns a ball around the scene.
func (s *Scene) sphere() (center geom.Vec3, radius float64) {
	if s.bounds.IsEmpty() {
		return center, 0
	}
	return s.bounds.Center(), s.bounds.Size().Length() / 2
}

// liftFrom returns a length that is clear of the rounding in a hit of a ray from origin.
func (s *Scene) liftFrom(origin geom.Vec3) float64 {
	center, radius := s.sphere()
	return lift * (origin.Sub(center).Length() + radius)
}

// lightParams mirrors Params in wgsl/trace/light_rays.wgsl.
type lightParams struct {
	Batch                                batchParams
	Center                               place
	Sun                                  [3]float32
	SunRadius                            float32
	Sample, Samples, FirstRay, RowLength uint32
	SceneRadius, Lift                    float32
}

// castLight returns the words of an ANY cast from the hits towards a source.
func (s *Scene) castLight(b batch, l lightSource, found gpu.Arrays) *gpu.Buffer {
	center, radius := s.sphere()
	params := lightParams{
		Center: b.placeOf(center), SceneRadius: toFinite32(radius), Lift: lift,
		Sun: Narrow(l.sun), SunRadius: float32(l.radius),
		Samples: uint32(l.samples), FirstRay: uint32(b.firstOfAll), RowLength: uint32(b.rowLength),
	}
	params.Batch, _ = b.layout(window{}, 0)
	secondary := batch{Job: b.Job, count: b.count, rays: b.Alloc(24 * b.count), anchor: center, rowLength: b.rowLength}
	blocked := b.Zeros(4 * b.count)
	defer b.Free(secondary.rays)
	arrays := gpu.Arrays{"rays": b.rays, "t_hit": found["t_hit"], "normals": found["normals"], "light_rays": secondary.rays}
	if found["lifts"] != nil {
		arrays["lifts"] = found["lifts"]
	}
	for params.Sample = range params.Samples {
		b.Stage("rays")
		b.Launch(lightRaysKernel.With("DOUBLE", b.double).With("LIFTS", found["lifts"] != nil), gpu.Groups(b.count, gpu.Threads), &params, arrays)
		s.trace(secondary, anyHit, l.limits, params.Sample+1, gpu.Arrays{"blocked": blocked})
	}
	return blocked
}

func (s *Scene) lightBatch(b batch, l lightSource, found gpu.Arrays) error {
	blocked := s.castLight(b, l, found)
	defer b.Free(blocked)
	words, err := b.ReadWords(blocked, 0, b.count)
	for i, word := range words {
		l.seen[b.first+i] = float32(l.samples-int(word>>16)) / float32(l.samples)
	}
	return err
}
