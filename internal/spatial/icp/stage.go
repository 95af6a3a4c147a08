package icp

import (
	"context"

	"github.com/voxcast/voxcast/internal/compute/gpu"
)

// farthestQuery keeps strays out of a mesh's tree, all of which would be about as near to them.
const farthestQuery = 1e3

// A stage is some tracks at one level.
type stage struct {
	level
	tracks  []track
	queries []float32
	// target is the item in which the queries seek.
	target int
	// steps is the most that a track takes. With 0, only its sums are found.
	steps int
}

func (s *stage) isOnMesh() bool { return s.TargetRows == 0 }

// newStage pairs some of the source's sample with an item.
func (p *problem) newStage(queries []float32, target int, mostReach float64) stage {
	first, rows := p.item(target)
	spacing := p.fineSpacing
	if target == targetSample {
		spacing = p.coarseSpacing
	}
	return stage{queries: queries, target: target, level: level{
		Width: queryWidth, Count: uint32(len(queries) / queryWidth),
		TargetFirst: uint32(first), TargetRows: uint32(rows), Spacing: float32(spacing), MostReach: float32(mostReach),
	}}
}

// with returns the stage for some tracks, which run then changes.
func (s stage) with(tracks ...track) stage {
	s.tracks = tracks
	return s
}

// run takes each track through its stage, and leaves in it the sums from before its last step. A GPU makes one round trip.
func (p *problem) run(ctx context.Context, stages ...stage) error {
	if g := p.dev.GPU; g != nil {
		return g.Run(ctx, func(j *gpu.Job) error {
			var queries []*gpu.Buffer
			for i := range stages { // An upload after a launch would wait for it.
				queries = append(queries, gpu.Upload(j, stages[i].queries))
			}
			var results []gpu.Readback
			for i := range stages {
				results = append(results, p.recordGPU(j, &stages[i], queries[i]))
			}
			return j.Read(results...)
		})
	}
	for i := range stages {
		if err := p.runCPU(ctx, &stages[i]); err != nil {
			return err
		}
	}
	return nil
}
