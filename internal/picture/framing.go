package picture

import (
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
	forward := s.lineOfSight()
	// With an impossible lens or image any place will do, since LookAt goes on to name the fault.
	if possible := fovDegrees > 0 && fovDegrees < 180 && aspect > 0 && aspect < math.Inf(1); !possible || s.finite == 0 {
		return forward.Scale(-10), geom.Vec3{}
	}
	if s.room != nil {
		if eye, found := s.room.viewpoint(s.outline, fovDegrees, aspect); found {
			return eye, s.room.focus
		}
	}
	return s.fit(forward, math.Tan(fovDegrees*math.Pi/360), aspect)
}

func (s Survey) lineOfSight() geom.Vec3 {
	if s.frame == geom.CameraFrame {
		// A little off the sensor's axis, so that objects stand out against their own scan shadows.
		return geom.Vec3{-0.06, 0.02, 1}.Unit()
	}
	// From above one of the long sides, a little to the left.
	if size := s.core.Size(); size[1] > 1.2*size[0] {
		return geom.Vec3{-0.74, 0.36, -0.57}.Unit()
	}
	return geom.Vec3{0.36, 0.74, -0.57}.Unit()
}

// fit brings a camera that looks along forward as close as it can come with nearly all of the outline in view.
// Slope is the tangent of half the horizontal field of view.
func (s Survey) fit(forward geom.Vec3, slope, aspect float64) (eye, target geom.Vec3) {
	const cropped, filled = 0.0002, 0.92
	center, margin := s.core.Center(), s.VoxelSize()
	lowest := func(direction geom.Vec3, share float64) float64 {
		return quantile(measure(s.outline, func(p geom.Vec3) float64 { return p.Sub(center).Dot(direction) }), share)
	}
	right := forward.Cross(s.Up()).Unit()
	advance := lowest(forward, cropped) - 4*margin
	eye = center
	for i, side := range []geom.Vec3{right, forward.Cross(right)} {
		// Two opposite planes of the frustum each close in on the points; they meet where the eye may be.
		tangent := filled * slope / []float64{1, aspect}[i]
		a := lowest(forward.Scale(tangent).Add(side), cropped) - margin
		b := lowest(forward.Scale(tangent).Sub(side), cropped) - margin
		eye = eye.Add(side.Scale((a - b) / 2))
		advance = min(advance, (a+b)/(2*tangent))
	}
	return eye.Add(forward.Scale(advance)), eye.Add(forward.Scale(lowest(forward, 0.5)))
}
