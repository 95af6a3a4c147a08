package selftest

import (
	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
)

// checkDenoise has a plane, above which every 200th point floats by itself.
func checkDenoise(t *trial) {
	const side = 45
	var xyz []float64
	want := make([]uint8, side*side)
	for i := range want {
		z := 0.0
		if i%200 == 7 {
			z, want[i] = 20+float64(i)/20, 7
		}
		xyz = append(xyz, surveyBias+float64(i%side)+t.random.Float64()/4, float64(i/side), z)
	}
	points := hold(t, must(cloud.Stream(t.ctx, t.device, geom.NewCloud(xyz))))
	for _, options := range []cloud.DenoiseOptions{{K: 16, Mark: true}, {Radius: 2, MinPoints: 2, Mark: true}} {
		marked, _, err := cloud.Denoise(t.ctx, points, options)
		succeed(err)
		requireEqual("the points' classes", must(hold(t, marked).Read(t.ctx)).Attributes[0].Data.([]uint8), want)
	}
}
