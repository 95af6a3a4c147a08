package visibility

import (
	"math"

	"github.com/voxcast/voxcast/geom"
)

// Eye is cloud.Eye.
type Eye struct {
	Depth  float64
	IsAway bool
}

// describeEye measures an eye against the samples in its column of blocks and the eight around that.
func (b *blocks) describeEye(eye geom.Vec3, bulk geom.Box) (described Eye) {
	const farAway = 20 // times the cloud's width
	width := math.Hypot(bulk.Size()[0], bulk.Size()[1])
	away := eye.Sub(bulk.Center())
	described.IsAway = math.Hypot(away[0], away[1]) > farAway*max(width, bulk.Size()[2], b.frame[0].Size)

	place, lowest := b.frame.place(eye), math.Inf(1)
	for block := range b.len() {
		index := b.indices[3*block:][:3]
		if math.Abs(float64(index[0])+0.5-place[0]) > 1.5 || math.Abs(float64(index[1])+0.5-place[1]) > 1.5 {
			continue
		}
		for voxel, sample := range b.samples[blockWords*block:][:8] {
			if _, _, z := sampleOffset(sample, voxel); sample != 0 {
				lowest = min(lowest, float64(index[2])+z)
			}
		}
	}
	if depth := lowest - place[2]; depth > 1./sampleSteps && !math.IsInf(depth, 1) {
		described.Depth = depth * b.frame[2].Size
	}
	return described
}
