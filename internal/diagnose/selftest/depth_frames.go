package selftest

import (
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// checkDepthFrames fuses two pictures of a floor that disagree a little on its height and much on its colour.
func checkDepthFrames(t *trial) {
	const side, height = 25, 2.0
	camera := must(geom.LookAt(geom.Vec3{0.1, 0.2, height}, geom.Vec3{0.1, 0.2, 0}, geom.Vec3{0, 1, 0}, 60, side, side))
	for _, colored := range []bool{false, true} {
		frames := []fusion.Frame{
			{Camera: camera, Depth: tabulate(side*side, func(int) uint16 { return 1000*height - 10 })},
			{Camera: camera, FloatDepth: tabulate(side*side, func(int) float32 { return height + 0.01 })},
		}
		if colored {
			frames[0].Color = tabulate(3*side*side, func(i int) uint8 { return []uint8{255, 51, 0}[i%3] })
			frames[1].Color = tabulate(3*side*side, func(i int) uint8 { return []uint8{0, 153, 0}[i%3] })
		}
		volume := hold(t, must(fusion.NewVolume(t.ctx, t.device, fusion.Options{Size: 0.05, Truncation: 0.2, Color: colored})))
		succeed(volume.Integrate(t.ctx, frames...))
		fused, checked := must(opaque.Unwrap(volume).Read(t.ctx)), 0
		for i := range fused.Weight {
			p := fused.Place(fused.Blocks[i/tsdf.Samples], i%tsdf.Samples)
			if p.Length() > 0.62 || p[2]*p[2] > 0.03 {
				continue
			}
			checked++
			requireNear("a sample's distance and weight", []float32{fused.Distance[i], fused.Weight[i]}, []float64{p[2], 2}, 1e-5)
			if colored {
				requireNear("a sample's colour", fused.Color[3*i:][:3], []float64{0.5, 0.4, 0}, 1e-5)
			}
		}
		if checked < 3000 {
			failf("only %d samples lie near the floor", checked)
		}
	}
}
