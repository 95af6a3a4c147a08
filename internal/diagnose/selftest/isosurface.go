package selftest

import (
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/isosurface"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// checkIsosurface meshes eight blocks of noise, which hold every case of a cube, and compares with cpu.
func checkIsosurface(t *trial) { meshNoise(t, 0.5, t.random.Float32) }

// checkExtremeIsosurface has values whose distance from the level overflows, and some that are unknown.
func checkExtremeIsosurface(t *trial) {
	meshNoise(t, -1e38, func() float32 {
		if t.random.IntN(100) == 0 {
			return float32([]float64{math.NaN(), math.Inf(1), math.Inf(-1)}[t.random.IntN(3)])
		}
		return 3.4e38 * (2*t.random.Float32() - 1)
	})
}

func meshNoise(t *trial, level float32, value func() float32) {
	const samples = 8 * tsdf.Samples
	noise := func(int) float32 { return t.random.Float32() }
	host := &tsdf.Host{
		Layout:   tsdf.Layout{Size: 1, Truncation: 1, Colored: true},
		Blocks:   tabulate(8, func(i int) tsdf.Block { return tsdf.Block{int32(i / 4), int32(i / 2 % 2), int32(i % 2)} }),
		Distance: tabulate(samples, func(int) float32 { return value() }), Weight: tabulate(samples, noise), Color: tabulate(3*samples, noise),
	}
	meshOn := func(dev *device.Device) *geom.Mesh {
		volume := must(tsdf.FromHost(t.ctx, dev, host))
		defer volume.Close()
		return must(isosurface.OfVolume(t.ctx, volume, isosurface.Options{Level: level, MinWeight: 0.02}))
	}
	dev := opaque.Unwrap[device.Device](t.device)
	got, want := meshOn(dev), meshOn(dev.Host())
	requireEqual("triangles", got.Triangles, want.Triangles)
	requireNear("vertices", got.Vertices.Points.Data.([]float64), want.Vertices.Points.Data.([]float64), 1e-5)
	requireNear("colours", got.Vertices.Colors, want.Vertices.Colors, 1e-5)
}
