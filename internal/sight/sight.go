// Package sight is what a picture needs of a scene beyond raycast's public queries: a clip box, smooth normals, and
// hits that are used where they are found.
package sight

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// Scene is what a raycast.Scene carries in its opaque handle. Rays is raycast's type of that name.
type Scene[Rays any] interface {
	// GPU is nil on the cpu device.
	GPU() *gpu.Device
	// BatchSize is how many rays to cast at a time.
	BatchSize() int
	// Aim checks and prepares a cast of a sensor's rays. It must not be called inside a job.
	Aim(ctx context.Context, rays Rays, query Query) (Cast, error)
}

// Query says what to find.
type Query struct {
	// Clip, if set, holds all that is hit or casts shadows. A voxel that it cuts shows the cut as a face.
	Clip *geom.Box
	// Shading asks for colours and smooth normals.
	Shading bool
	// Light, if set, asks how much sun and sky each hit sees.
	Light *Light
}

// Light is raycast.Light.
type Light struct {
	Sun     geom.Vec3
	Samples int
	Reach   float64
}

// SunSamples returns how many rays go to the sun beside the given number to the sky.
func SunSamples(skySamples int) int { return (skySamples + 3) / 4 }

// Cast finds the nearest hits of count rays from first on.
type Cast interface {
	// Each serves the cpu device. It lends use each ray's hit, on many goroutines. Their i counts from 0.
	Each(ctx context.Context, first, count int, use func(i int, hit *Hit)) error
	// Record serves a GPU. It returns "rays" and the arrays of a NEAREST cast (wgsl/lib/answers.wgsl). Shading adds
	// "colors", and "smooth_normals" if any mesh has them. A Light adds "sun_blocked" and "sky_blocked", of ANY casts.
	Record(j *gpu.Job, first, count int) gpu.Arrays
}

// Hit is one ray's row of raycast.Hits. Of a miss, only T is set.
type Hit struct {
	Direction                   geom.Vec3
	T, Sun, Sky                 float32
	Geometry, Primitive         uint32
	Normal, SmoothNormal, Color [3]float32
}
