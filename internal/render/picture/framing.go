package picture

import (
	"cmp"
	"math"

	"github.com/voxcast/voxcast/geom"
)

// DefaultFOV is the horizontal field of view, in degrees, of a camera that is given none.
const DefaultFOV = 60.0

// Camera returns an upright camera that shows the data well.
func (s Survey) Camera(fovDegrees float64, width, height int) (geom.Camera, error) {
	eye, target := s.Viewpoint(fovDegrees, float64(width)/float64(height))
	return geom.LookAt(eye, target, s.Up(), fovDegrees, width, height)
}

// Viewpoint returns where Camera stands and a point amid the data that it looks at. Aspect is width over height.
func (s Survey) Viewpoint(fovDegrees, aspect float64) (eye, target geom.Vec3) {
	if s.sensor != nil {
		return s.sensor.eye, s.sensor.target
	}
	eye, target = s.uprightViewpoint(fovDegrees, aspect)
	toWorld := s.upright.Transpose()
	return toWorld.Apply(eye), toWorld.Apply(target)
}

func (s Survey) uprightViewpoint(fovDegrees, aspect float64) (eye, target geom.Vec3) {
	box := extended(s.core, s.corners)
	forward := s.lineOfSight(box.Size())
	// With an impossible lens or image any place will do, since LookAt goes on to name the fault.
	if possible := fovDegrees > 0 && fovDegrees < 180 && aspect > 0 && aspect < math.Inf(1); !possible || box.IsEmpty() {
		return forward.Scale(-10), geom.Vec3{}
	}
	if s.room != nil {
		if eye, found := s.room.viewpoint(s.outline, fovDegrees, aspect); found {
			return eye, s.room.focus
		}
	}
	return s.fit(box, forward, math.Tan(fovDegrees*math.Pi/360), aspect)
}

func (s Survey) lineOfSight(size geom.Vec3) geom.Vec3 {
	if s.frame == geom.CameraFrame {
		// A little off the sensor's axis, so that objects stand out against their own scan shadows.
		return geom.Vec3{-0.06, 1, -0.02}.Unit()
	}
	// From above one of the long sides, a little to the left. What stands tall is seen from lower down.
	forward := geom.Vec3{0.36, 0.74, -0.57}
	if size[2] > 0.45*max(size[0], size[1]) {
		forward = geom.Vec3{0.46, 0.74, -0.33}
	}
	if size[1] > 1.2*size[0] {
		forward[0], forward[1] = -forward[1], forward[0]
	}
	return forward.Unit()
}

// fit brings a camera that looks along forward as close as it can come with all of the meshes and nearly all of the
// clouds in view. Box is around both. Slope is the tangent of half the horizontal field of view.
func (s Survey) fit(box geom.Box, forward geom.Vec3, slope, aspect float64) (eye, target geom.Vec3) {
	const cropped, filled = 0.0002, 0.89
	center, margin := box.Center(), cmp.Or(longestEdge(box)/100, 1)
	if s.finite > 0 {
		margin = s.VoxelSize()
	}
	along := func(direction geom.Vec3) func(geom.Vec3) float64 {
		return func(p geom.Vec3) float64 { return p.Sub(center).Dot(direction) }
	}
	lowest := func(direction geom.Vec3) float64 {
		least, of := math.Inf(1), along(direction)
		if s.finite > 0 {
			least = quantile(measure(s.outline, of), cropped)
		}
		for _, corner := range s.corners {
			least = min(least, of(corner))
		}
		return least
	}
	right := forward.Cross(geom.Vec3{0, 0, 1}).Unit()
	advance := lowest(forward) - 4*margin
	eye = center
	for i, side := range []geom.Vec3{right, forward.Cross(right)} {
		// Two opposite planes of the frustum each close in on the points; they meet where the eye may be.
		tangent := filled * slope / []float64{1, aspect}[i]
		a := lowest(forward.Scale(tangent).Add(side)) - margin
		b := lowest(forward.Scale(tangent).Sub(side)) - margin
		eye = eye.Add(side.Scale((a - b) / 2))
		advance = min(advance, (a+b)/(2*tangent))
	}
	target = eye
	if s.finite > 0 {
		target = eye.Add(forward.Scale(quantile(measure(s.outline, along(forward)), 0.5)))
	}
	return eye.Add(forward.Scale(advance)), target
}
