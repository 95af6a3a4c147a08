package workload

import (
	"context"
	"fmt"

	"github.com/voxcast/voxcast/engine"
)

// sliversJob times the torus's build and rays, and then the same on as many long, thin triangles: those of a torus,
// each 400 times as slender (on the full one, about 500 times as long as wide), and those of a tangle.
func (s torusSize) sliversJob() Job {
	const stretch = 20
	slender, tangled := s, s
	slender.around, slender.across = s.around/stretch, s.across*stretch
	tangled.around, tangled.across, tangled.isTangle = s.around*s.across/cableSides, cableSides, true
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
		tangle, err := tangled.run(ctx, dev, Tangle(tangled.around/cableSegments), raySets)
		if err != nil {
			return Report{}, fmt.Errorf("on the tangle: %w", err)
		}
		var timings []Timing
		for i, usual := range ordinary.Timings {
			name := usual.Name
			usual.Name = "torus_" + name
			timings = append(timings, usual, report.Timings[i].beside(usual, "slivers_"+name), tangle.Timings[i].beside(usual, "tangle_"+name))
		}
		report.Timings = timings
		return report, nil
	}}
}
