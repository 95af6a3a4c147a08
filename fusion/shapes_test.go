package fusion_test

import (
	"math"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// An exactShape is a solid around zero.
type exactShape struct {
	name   string
	volume float64
	// hit returns how far along a ray the surface is, or 0.
	hit      func(from, along geom.Vec3) float64
	distance func(p geom.Vec3) float64
}

func exactSphere(radius float64) exactShape {
	return exactShape{"sphere", 4 * math.Pi / 3 * radius * radius * radius, func(from, along geom.Vec3) float64 {
		a, b := along.Dot(along), from.Dot(along)
		if square := b*b - a*(from.Dot(from)-radius*radius); square > 0 {
			return (-b - math.Sqrt(square)) / a
		}
		return 0
	}, func(p geom.Vec3) float64 { return p.Length() - radius }}
}

func exactBox(name string, half geom.Vec3, turn geom.Mat3) exactShape {
	return exactShape{name, 8 * half[0] * half[1] * half[2], func(from, along geom.Vec3) float64 {
		from, along = turn.Apply(from), turn.Apply(along)
		enter, leave := 0.0, math.Inf(1)
		for axis := range half {
			a, b := (-half[axis]-from[axis])/along[axis], (half[axis]-from[axis])/along[axis]
			enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
		}
		if enter < leave {
			return enter
		}
		return 0
	}, func(p geom.Vec3) float64 {
		var outside geom.Vec3
		deepest := math.Inf(-1)
		for axis, x := range turn.Apply(p) {
			beyond := math.Abs(x) - half[axis]
			outside[axis], deepest = max(beyond, 0), max(deepest, beyond)
		}
		return outside.Length() + min(deepest, 0)
	}}
}

// framesAround returns exact pictures of a shape at centre, from so many directions that are spread evenly.
func (s exactShape) framesAround(t testing.TB, centre geom.Vec3, count, width, height int) []fusion.Frame {
	frames := make([]fusion.Frame, count)
	for i := range frames {
		z, angle := 1-(2*float64(i)+1)/float64(count), float64(i)*math.Pi*(3-math.Sqrt(5))
		from := geom.Vec3{math.Sqrt(1-z*z) * math.Cos(angle), math.Sqrt(1-z*z) * math.Sin(angle), z}.Scale(2)
		camera, err := geom.LookAt(centre.Add(from), centre, geom.Vec3{0, 0, 1}, 50, width, height)
		if err != nil {
			t.Fatal(err)
		}
		depths, unproject := make([]float32, width*height), camera.Unprojection()
		for pixel := range depths {
			depths[pixel] = float32(s.hit(from, unproject.Apply(geom.Vec3{float64(pixel%width) + 0.5, float64(pixel/width) + 0.5, 1})))
		}
		frames[i] = fusion.Frame{Camera: camera, FloatDepth: depths}
	}
	return frames
}

func volumeOfFrames(t testing.TB, dev *engine.Device, options fusion.Options, frames ...fusion.Frame) *fusion.Volume {
	t.Helper()
	volume, err := fusion.NewVolume(t.Context(), dev, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = volume.Close() })
	if err := volume.Integrate(t.Context(), frames...); err != nil {
		t.Fatal(err)
	}
	return volume
}

func samplesOf(t testing.TB, volume *fusion.Volume) *tsdf.Host {
	t.Helper()
	host, err := opaque.Unwrap(volume).Read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return host
}

func openDevice(t testing.TB, options engine.Options) *engine.Device {
	t.Helper()
	dev, err := engine.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = dev.Close() })
	return dev
}
