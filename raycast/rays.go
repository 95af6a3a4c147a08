package raycast

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/resident"
)

// Rays is a set of rays to cast. Whatever is wrong with it is reported by Scene.Cast.
type Rays struct {
	camera *geom.Camera
	array  geom.Array
}

// FromCamera returns a ray through the centre of each pixel, in rows from the top. A GPU makes them itself.
// Their t is depth along the camera's axis.
func FromCamera(camera geom.Camera) Rays { return Rays{camera: &camera} }

// FromArray returns the rays of a float32 or float64 array [...,6]: origin and direction, in world coordinates.
// Directions need not have length 1; a hit lies at origin + t*direction. The array is not copied.
func FromArray(array geom.Array) Rays { return Rays{array: array} }

// shape checks the rays, and returns their shape and number.
func (r Rays) shape() (shape []int, count int, err error) {
	if r.camera != nil {
		return []int{r.camera.Height, r.camera.Width}, r.camera.Height * r.camera.Width, r.camera.Validate()
	}
	switch data := r.array.Data.(type) {
	case []float32:
		count = len(data) / 6
	case []float64:
		count = len(data) / 6
	case nil:
		return nil, 0, errors.New("the rays are missing")
	default:
		return nil, 0, fmt.Errorf("the rays are %T; they must be float32 or float64", data)
	}
	last := len(r.array.Shape) - 1
	if last < 0 || r.array.Shape[last] != 6 {
		return nil, 0, fmt.Errorf("the rays have shape %v; the last axis must hold 6 values, origin and direction", r.array.Shape)
	}
	if count > resident.MaxElements {
		return nil, 0, fmt.Errorf("%w: %d rays, but one cast takes at most %d", engine.ErrTooLarge, count, resident.MaxElements)
	}
	return slices.Clone(r.array.Shape[:last]), count, r.array.Validate()
}

// ray is one ray in world coordinates.
type ray struct{ origin, direction geom.Vec3 }

// at returns a function that gives ray i.
func (r Rays) at() func(i int) ray {
	switch data := r.array.Data.(type) {
	case []float32:
		return rowsOf(data)
	case []float64:
		return rowsOf(data)
	}
	unprojection := r.camera.Unprojection()
	return func(i int) ray {
		return ray{r.camera.Eye, unprojection.Apply(geom.Vec3{float64(i%r.camera.Width) + 0.5, float64(i/r.camera.Width) + 0.5, 1})}
	}
}

func rowsOf[T float32 | float64](data []T) func(int) ray {
	return func(i int) ray {
		v := data[6*i:][:6]
		return ray{geom.Vec3{float64(v[0]), float64(v[1]), float64(v[2])}, geom.Vec3{float64(v[3]), float64(v[4]), float64(v[5])}}
	}
}

// longest returns the largest component of the direction, without its sign.
func (r ray) longest() float64 {
	return max(math.Abs(r.direction[0]), math.Abs(r.direction[1]), math.Abs(r.direction[2]))
}

// valid reports whether the ray is finite and has a direction that float32 can tell from zero.
func (r ray) valid() bool {
	return r.origin.IsFinite() && r.direction.IsFinite() && r.longest() >= 0x1p-126
}
