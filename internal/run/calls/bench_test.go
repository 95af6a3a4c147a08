package calls

import (
	"testing"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/voxel"
)

// BenchmarkCall sets a call beside the library's own. On a few points, the difference is what every call costs.
func BenchmarkCall(b *testing.B) {
	ctx, session := b.Context(), new(Session)
	dev := must(engine.Open(ctx, engine.Options{Device: "cpu"}))
	for size, count := range map[string]int{"few": 10, "frame": 120_000} {
		points := geom.NewCloud(hills(count, 1))
		for name, library := range map[string]func(){
			"voxelize": func() { must(voxel.VoxelizeHost(ctx, dev, points.Points, voxel.Options{Size: []float64{0.1}})) },
			"downsample": func() {
				all := must(cloud.Stream(ctx, dev, points))
				thin, _, err := cloud.Downsample(ctx, all, voxel.PoolOptions{Size: 0.1, Cells: voxel.MinCells})
				succeed(err)
				must(thin.Read(ctx))
				succeed(thin.Close())
				succeed(all.Close())
			},
		} {
			step := Step{Name: name, Inputs: []Value{{Arrays: []geom.NamedArray{{Array: points.Points}}}}, Options: []Option{{"size", Value{Text: "0.1"}}}}
			for route, call := range map[string]func(){"library": library, "call": func() { must(session.Do(ctx, Call{Steps: []Step{step}, Device: "cpu"})) }} {
				b.Run(size+"/"+name+"/"+route, func(b *testing.B) {
					for b.ReportAllocs(); b.Loop(); {
						call()
					}
				})
			}
		}
	}
}
