package raycast

import (
	"context"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/trace"
	"github.com/voxcast/voxcast/tensor"
)

// Rays is a set of rays, from FromArray, FromTensor, FromCamera, FromOrthographic, FromPanorama or FromLidar.
// A sensor's are made on the device. Whatever is wrong with them is reported by the query.
type Rays struct {
	_ [0]func() // == would compare handles, not rays
	raysHandle
}

type raysHandle = opaque.Handle[trace.Rays]

func wrapRays(rays trace.Rays) Rays { return Rays{raysHandle: opaque.Wrap(&rays)} }

func (r Rays) inner() trace.Rays {
	if rays := opaque.Unwrap(&r); rays != nil {
		return *rays
	}
	return trace.Rays{}
}

// FromArray returns the rays of a float32 or float64 array [...,6]: origin and direction, in world coordinates.
// Directions need not have length 1; a hit lies at origin + t*direction. The array is not copied.
func FromArray(array geom.Array) Rays { return wrapRays(trace.FromArray(array)) }

// FromTensor is FromArray for rays that are already on the scene's device.
func FromTensor(array *tensor.Array[float32]) Rays {
	return wrapRays(trace.FromResident(opaque.Unwrap(array)))
}

// FromCamera returns a ray through the centre of each pixel, in rows from the top.
// Their t is depth along the camera's axis.
func FromCamera(c geom.Camera) Rays { return wrapRays(trace.FromCamera(c)) }

// FromOrthographic returns a ray from the centre of each pixel, in rows from the top.
func FromOrthographic(o geom.Orthographic) Rays { return wrapRays(trace.FromOrthographic(o)) }

// FromPanorama returns a ray through the centre of each pixel, in rows from the top. Their t is range.
func FromPanorama(p geom.Panorama) Rays { return wrapRays(trace.FromPanorama(p)) }

// FromLidar returns the rays of one turn: a row for each beam, in their order. Their t is range.
// Scene.Scan also applies the sensor's range limits and noise.
func FromLidar(l geom.Lidar) Rays { return wrapRays(trace.FromLidar(l)) }

// Shape returns the shape of the rays without their last axis; for a sensor, height and width.
func (r Rays) Shape() []int { return r.inner().Shape() }

// Array returns the rays themselves, [...,6]. A sensor's are made on the device, and are float64.
// For other rays, device may be nil.
func (r Rays) Array(ctx context.Context, dev *engine.Device) (geom.Array, error) {
	return r.inner().Array(ctx, opaque.Unwrap(dev))
}
