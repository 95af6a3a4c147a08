package workload

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/engine"
)

// sliversJob times the torus's build and rays, and then the same on as many triangles, each 400 times as slender:
// on the full torus, about 500 times as long as it is wide.
func (s torusSize) sliversJob() Job {
	const stretch = 20
	slender := s
	slender.around, slender.across = s.around/stretch, s.across*stretch
	mesh, raySets := Torus(slender.around, slender.across), s.raySets()
	return Job{append(meshInput(mesh), raySets...), func(ctx context.Context, dev *engine.Device) (Report, error) {
		ordinary, err := s.run(ctx, dev, Torus(s.around, s.across), raySets)
		if err != nil {
			return Report{}, fmt.Errorf("on the ordinary torus: %w", err)
		}
		report, err := slender.run(ctx, dev, mesh, raySets)
		if err != nil {
			return Report{}, err
		}
		var timings []Timing
		for i, usual := range ordinary.Timings {
			name := usual.Name
			usual.Name = "torus_" + name
			timings = append(timings, usual, report.Timings[i].beside(usual, "slivers_"+name))
		}
		report.Timings = timings
		return report, nil
	}}
}
