package selftest

import (
	"math"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
)

// checkGround has a steep hill, which only growth recovers, beside a wide roof and among points of trees and of noise.
func checkGround(t *trial) {
	const side = 110
	var xyz []float64
	var want []uint8
	for i := range side * side {
		x, y := float64(i%side)+t.random.Float64(), float64(i/side)+t.random.Float64()
		z, class := max(0, 12-0.6*math.Hypot(x-85, y-85)), uint8(1)
		switch {
		case max(math.Abs(x-35), math.Abs(y-35)) < 25:
			z += 8
		case i%97 == 0:
			z += 10
		case i%389 == 0:
			z -= 10
		default:
			class = 2
		}
		xyz, want = append(xyz, x+500_000, y+4_000_000, z), append(want, class)
	}
	points := hold(t, must(cloud.Stream(t.ctx, t.device, geom.NewCloud(xyz))))
	found, _, err := cloud.Ground(t.ctx, points, cloud.GroundOptions{})
	classified := must(hold(t, must(found, err)).Read(t.ctx))
	requireEqual("the points' classes", classified.Attributes[0].Data.([]uint8), want)
}
