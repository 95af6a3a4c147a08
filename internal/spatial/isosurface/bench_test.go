package isosurface

import (
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// BenchmarkSphere meshes 4,096 blocks with colours, which give about 140,000 triangles.
func BenchmarkSphere(b *testing.B) {
	host := sampled(8, func(at geom.Vec3) (float32, float32) { return float32(at.Length() - 61.5), 1 })
	for _, name := range []string{"cpu", "gpu"} {
		b.Run(name, func(b *testing.B) {
			dev, err := engine.Open(b.Context(), engine.Options{Device: name})
			if err != nil {
				b.Skip(err)
			}
			defer func() { _ = dev.Close() }()
			volume := must(tsdf.FromHost(b.Context(), opaque.Unwrap(dev), host))
			must(OfVolume(b.Context(), volume, Options{})) // compiles the kernels
			for b.Loop() {
				must(OfVolume(b.Context(), volume, Options{}))
			}
		})
	}
}
