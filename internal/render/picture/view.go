package picture

import (
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/trace"
	"github.com/voxcast/voxcast/raycast"
)

// View is a camera of any projection.
type View struct {
	Width, Height int
	eye           geom.Vec3
	rotation      geom.Mat3
	lens          lens
}

// A lens is what tells one projection from another.
type lens interface {
	// rays returns those of v, each moved by a part of a pixel.
	rays(v View, dx, dy float64) raycast.Rays
	// ray returns the one through a point of the picture, in camera space.
	ray(v View, x, y float64) (origin, direction geom.Vec3)
	// footprint returns the width of a pixel at a depth.
	footprint(v View, depth float64) float64
	// scaled returns the lens that shows the same with the given factors on the numbers of columns and rows.
	scaled(columns, rows float64) lens
}

// PinholeView returns camera as a View.
func PinholeView(c geom.Camera) View {
	return View{c.Width, c.Height, c.Eye, c.Rotation, newPinhole(c.Intrinsic)}
}

// OrthographicView returns camera as a View.
func OrthographicView(c geom.Orthographic) View {
	return View{c.Width, c.Height, c.Eye, c.Rotation, orthographic(c.PixelSize)}
}

// PanoramaView returns camera as a View.
func PanoramaView(c geom.Panorama) View {
	return View{c.Width, c.Height, c.Eye, c.Rotation, panorama{}}
}

// Rays returns one through the middle of each pixel.
func (v View) Rays() raycast.Rays { return v.lens.rays(v, 0, 0) }

// Ray returns the one through a point of the picture, whose first pixel has its middle at (0.5, 0.5).
func (v View) Ray(x, y float64) (origin, direction geom.Vec3) {
	origin, direction = v.lens.ray(v, x, y)
	toWorld := v.rotation.Transpose()
	return v.eye.Add(toWorld.Apply(origin)), toWorld.Apply(direction)
}

// ClipWindow returns the part of a ray that lies in box, which may be nil. If there is none, nothing is hit in it.
func ClipWindow(box *geom.Box, origin, direction geom.Vec3) raycast.Window {
	if box == nil {
		return raycast.Window{}
	}
	near, far, _ := trace.ClipRay(box, origin, direction, 0, math.Inf(1))
	if near > far {
		return raycast.Window{TNear: math.Inf(1)}
	}
	return raycast.Window{TNear: near, TFar: &far}
}

// thumbnail returns the same view with no more than about the given number of pixels.
func (v View) thumbnail(pixels int) View {
	scale := min(1, math.Sqrt(float64(pixels)/float64(v.Width*v.Height)))
	width, height := math.Ceil(scale*float64(v.Width)), math.Ceil(scale*float64(v.Height))
	v.lens = v.lens.scaled(width/float64(v.Width), height/float64(v.Height))
	v.Width, v.Height = int(width), int(height)
	return v
}

type pinhole struct{ intrinsic, inverse geom.Mat3 }

func newPinhole(intrinsic geom.Mat3) *pinhole { return &pinhole{intrinsic, intrinsic.Inverse()} }

func (p *pinhole) rays(v View, dx, dy float64) raycast.Rays {
	intrinsic := geom.Mat3{{1, 0, -dx}, {0, 1, -dy}, {0, 0, 1}}.Mul(p.intrinsic)
	return raycast.FromCamera(geom.Camera{Width: v.Width, Height: v.Height, Intrinsic: intrinsic, Rotation: v.rotation, Eye: v.eye})
}

func (p *pinhole) ray(_ View, x, y float64) (origin, direction geom.Vec3) {
	return origin, p.inverse.Apply(geom.Vec3{x, y, 1})
}

func (p *pinhole) footprint(_ View, depth float64) float64 { return depth * math.Abs(p.inverse[0][0]) }

func (p *pinhole) scaled(columns, rows float64) lens {
	return newPinhole(geom.Mat3{p.intrinsic[0].Scale(columns), p.intrinsic[1].Scale(rows), p.intrinsic[2]})
}

// orthographic is the size of a pixel.
type orthographic float64

func (o orthographic) rays(v View, dx, dy float64) raycast.Rays {
	eye := v.eye.Add(v.rotation.Transpose().Apply(geom.Vec3{dx, dy, 0}.Scale(float64(o))))
	return raycast.FromOrthographic(geom.Orthographic{Width: v.Width, Height: v.Height, PixelSize: float64(o), Rotation: v.rotation, Eye: eye})
}

func (o orthographic) ray(v View, x, y float64) (origin, direction geom.Vec3) {
	return geom.Vec3{x - float64(v.Width)/2, y - float64(v.Height)/2, 0}.Scale(float64(o)), geom.Vec3{0, 0, 1}
}

func (o orthographic) footprint(View, float64) float64 { return float64(o) }

func (o orthographic) scaled(columns, rows float64) lens { return o / orthographic(min(columns, rows)) }

type panorama struct{}

// rays turns the camera, since no motion shifts every row alike. That serves anti-aliasing as well.
func (panorama) rays(v View, dx, dy float64) raycast.Rays {
	sinYaw, cosYaw := math.Sincos(2 * math.Pi * dx / float64(v.Width))
	sinPitch, cosPitch := math.Sincos(math.Pi * dy / float64(v.Height))
	yaw := geom.Mat3{{cosYaw, 0, -sinYaw}, {0, 1, 0}, {sinYaw, 0, cosYaw}}
	pitch := geom.Mat3{{1, 0, 0}, {0, cosPitch, -sinPitch}, {0, sinPitch, cosPitch}}
	roll := geom.Mat3{{cosPitch, -sinPitch, 0}, {sinPitch, cosPitch, 0}, {0, 0, 1}}
	return raycast.FromPanorama(geom.Panorama{Width: v.Width, Height: v.Height, Rotation: roll.Mul(pitch).Mul(yaw).Mul(v.rotation), Eye: v.eye})
}

func (panorama) ray(v View, x, y float64) (origin, direction geom.Vec3) {
	right, forward := math.Sincos(2 * math.Pi * (x/float64(v.Width) - 0.5))
	down, level := math.Sincos(math.Pi * (y/float64(v.Height) - 0.5))
	return origin, geom.Vec3{level * right, down, level * forward}
}

func (panorama) footprint(v View, depth float64) float64 {
	return depth * 2 * math.Pi / float64(v.Width)
}

func (p panorama) scaled(float64, float64) lens { return p }
