package selftest

import (
	"errors"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/kernel"
)

// checkUsersKernel reads map coordinates and a narrow attribute. There is nothing to check on cpu, which runs no WGSL.
func checkUsersKernel(t *trial) {
	const count = 1000
	k, err := kernel.Compile(t.ctx, t.device, "selftest.wgsl", "fn compute(i: u32) -> f32 { return local(i).x + get_level(i); }")
	if errors.Is(err, engine.ErrUnsupported) {
		return
	}
	succeed(err)
	host := geom.NewCloud(tabulate(3*count, func(i int) float64 { return surveyBias + float64(i/3)/1024 }))
	host.Attributes = []geom.NamedArray{{Name: "level", Array: geom.NewArray(tabulate(count, func(i int) int16 { return int16(500 - i) }), count)}}
	got := must(hold(t, must(k.AddColumn(t.ctx, host, "value", nil))).Read(t.ctx)).Attributes[1].Data.([]float32)
	requireEqual("values", got, tabulate(count, func(i int) float32 { return float32(i)/1024 + float32(500-i) }))
}
