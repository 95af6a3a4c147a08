package normals

import (
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
)

// BenchmarkNormals shows what orienting costs, on points in no order.
func BenchmarkNormals(b *testing.B) {
	places, _ := town().draw(1_000_000, 1)
	host := cloudOf(places, false)
	for _, spec := range []string{"cpu", "gpu"} {
		for name, o := range map[string]Options{"toward": {Toward: &geom.Vec3{}}, "oriented": {}} {
			b.Run(spec+"/"+name, func(b *testing.B) {
				dev := must(engine.Open(b.Context(), engine.Options{Device: spec}))
				defer func() { _ = dev.Close() }()
				normalsOf(b.Context(), dev, cloudOf(places[:1000], false), o) // compiles the kernels
				for b.Loop() {
					normalsOf(b.Context(), dev, host, o)
				}
			})
		}
	}
}
