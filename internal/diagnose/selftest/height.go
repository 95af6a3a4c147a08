package selftest

import (
	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/geom"
)

// checkHeight measures points over a slope, of which every fourth is ground.
func checkHeight(t *trial) {
	const count = 2000
	var xyz []float64
	want := tabulate(count, func(i int) float64 { return float64(i % 4 * 3) })
	for _, height := range want {
		x, y := 20*t.random.Float64(), 20*t.random.Float64()
		xyz = append(xyz, surveyBias+x, y-10, 40+0.7*x-0.4*y+height)
	}
	host := geom.NewCloud(xyz)
	host.Attributes = []geom.NamedArray{{Name: "classification", Array: geom.NewArray(tabulate(count, func(i int) uint8 { return 2 + uint8(i%4) }), count)}}
	measured, _, err := cloud.Height(t.ctx, hold(t, must(cloud.Stream(t.ctx, t.device, host))), cloud.HeightOptions{})
	succeed(err)
	requireNear("heights", must(hold(t, measured).Read(t.ctx)).Attributes[1].Data.([]float32), want, 1e-3)
}
