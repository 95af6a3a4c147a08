// Package picture turns hit maps into pictures, and chooses a voxel size and a camera for clouds that come with none.
package picture

import (
	"math/rand/v2"
	"slices"

	"github.com/voxcast/voxcast/geom"
)

const (
	// sampleSize is how many points stand for the clouds.
	sampleSize = 1 << 17
	// outlineSize is how many of those a camera is fitted to.
	outlineSize = 1 << 13
)

// Survey holds what framing, a default voxel size and colouring need to know of a scene's clouds.
type Survey struct {
	frame geom.Frame
	// colored says of each cloud whether it has a colour other than black.
	colored []bool
	finite  int
	bounds  geom.Box
	// outline is an even sample of the points without their outliers, and core is its box.
	outline []geom.Vec3
	core    geom.Box
	spacing float64
	// low and high are the heights at the ends of the colour ramp.
	low, high float64
	room      *room
}

// NewSurvey measures the clouds of a scene, given in the order of their geometry ids.
func NewSurvey(clouds ...*geom.Cloud) Survey {
	s := Survey{bounds: geom.EmptyBox(), core: geom.EmptyBox()}
	if len(clouds) > 0 && !slices.ContainsFunc(clouds, func(c *geom.Cloud) bool { return c.Frame != geom.CameraFrame }) {
		s.frame = geom.CameraFrame
	}
	for _, cloud := range clouds {
		box, finite := cloud.Bounds()
		s.bounds, s.finite = s.bounds.Union(box), s.finite+finite
		s.colored = append(s.colored, slices.ContainsFunc(cloud.Colors, func(c float32) bool { return c > 0 }))
	}
	if s.finite == 0 {
		return s
	}
	sample := sampleFinite(clouds, s.finite)
	s.outline = withoutOutliers(sample[:min(len(sample), outlineSize)])
	for _, p := range s.outline {
		s.core = s.core.Extend(p)
	}
	heights := measure(s.outline, s.Up().Dot)
	s.low, s.high = quantile(heights, 0.01), quantile(heights, 0.99)
	s.room = s.findRoom(sample)
	s.spacing = pointSpacing(sample, s.finite, longestAxis(s.core))
	return s
}

// Points returns the number of finite points.
func (s Survey) Points() int { return s.finite }

// Up returns the direction that is at the top of an upright picture.
func (s Survey) Up() geom.Vec3 {
	if s.frame == geom.CameraFrame {
		return geom.Vec3{0, -1, 0}
	}
	return geom.Vec3{0, 0, 1}
}

// sampleFinite returns about sampleSize of the finite points, or all if there are no more, in random order.
func sampleFinite(clouds []*geom.Cloud, finite int) []geom.Vec3 {
	random := rand.New(rand.NewPCG(1, 2))
	share := float64(sampleSize) / float64(finite)
	var sample []geom.Vec3
	for _, cloud := range clouds {
		for i := range cloud.Len() {
			if random.Float64() >= share {
				continue
			}
			if p := cloud.Point(i); p.IsFinite() {
				sample = append(sample, p)
			}
		}
	}
	random.Shuffle(len(sample), func(i, j int) { sample[i], sample[j] = sample[j], sample[i] })
	return sample
}

// withoutOutliers leaves out the points that lie far outside the box of nearly all the others.
func withoutOutliers(points []geom.Vec3) []geom.Vec3 {
	const tail, reach = 0.02, 0.3
	var bulk geom.Box
	for axis := range 3 {
		values := measure(points, func(p geom.Vec3) float64 { return p[axis] })
		bulk.Min[axis], bulk.Max[axis] = quantile(values, tail), quantile(values, 1-tail)
	}
	limit := reach * bulk.Size().Length()
	return slices.DeleteFunc(slices.Clone(points), func(p geom.Vec3) bool {
		return bulk.Extend(p).Size().Sub(bulk.Size()).Length() > limit
	})
}

// measure returns f of each point, sorted.
func measure(points []geom.Vec3, f func(geom.Vec3) float64) []float64 {
	values := make([]float64, len(points))
	for i, p := range points {
		values[i] = f(p)
	}
	slices.Sort(values)
	return values
}

func quantile(sorted []float64, share float64) float64 {
	return sorted[int(share*float64(len(sorted)-1)+0.5)]
}

func longestAxis(box geom.Box) int {
	size := box.Size()
	return slices.Index(size[:], slices.Max(size[:]))
}

func longestEdge(box geom.Box) float64 { return max(0, box.Size()[longestAxis(box)]) }
