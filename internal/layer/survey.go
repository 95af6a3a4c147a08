package layer

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/parallel"
	"github.com/voxcast/voxcast/internal/picture"
)

const (
	// surveySample is how many points stand for the clouds in a survey, and rangeSample for a layer in a legend.
	surveySample, rangeSample = 1 << 17, 1 << 13
	// blockSize is how many rows a core takes at a time.
	blockSize = 1 << 15
)

// measure finds the bounds and the number of the layer's finite points, and samples them.
func (c *content) measure(ctx context.Context, point func(row int) geom.Vec3) error {
	n := c.info.Points
	boxes, counts := make([]geom.Box, parallel.Blocks(n, blockSize)), make([]int, parallel.Blocks(n, blockSize))
	if err := parallel.For(ctx, n, blockSize, func(block, start, end int) {
		box, finite := geom.EmptyBox(), 0
		for row := start; row < end; row++ {
			if p := point(row); p.IsFinite() {
				box, finite = box.Extend(p), finite+1
			}
		}
		boxes[block], counts[block] = box, finite
	}); err != nil {
		return err
	}
	c.info.Bounds = geom.EmptyBox()
	for block, box := range boxes {
		c.info.Bounds, c.info.FinitePoints = c.info.Bounds.Union(box), c.info.FinitePoints+counts[block]
	}
	if c.info.FinitePoints == 0 {
		return nil
	}
	for _, row := range sampleRows(n, surveySample*n/c.info.FinitePoints) {
		if p := point(int(row)); p.IsFinite() {
			c.sample = append(c.sample, p)
		}
	}
	return nil
}

// sampleRows returns all of n rows or, if they are more than most, a random one from each of that many equal stretches.
// The same arguments give the same rows.
func sampleRows(n, most int) []uint32 {
	random, rows := rand.New(rand.NewPCG(1, 2)), make([]uint32, min(n, most))
	for i := range rows {
		start, end := i*n/len(rows), (i+1)*n/len(rows)
		rows[i] = uint32(start + random.IntN(end-start))
	}
	return rows
}

type keptSurvey struct {
	layers []uint64
	up     geom.Vec3
	survey picture.Survey
}

// NewSurvey measures layers from their samples. With an up of zero, their own frame says what is up.
// Asking again for one of the last few costs nothing.
func NewSurvey(layers []*Layer, up geom.Vec3) picture.Survey {
	const mostKept = 4
	if len(layers) == 0 {
		return picture.NewSceneSurvey(nil, up)
	}
	ids := make([]uint64, len(layers))
	for i, l := range layers {
		ids[i] = l.id
	}
	first := layers[0]
	first.surveyMutex.Lock()
	defer first.surveyMutex.Unlock()
	for _, kept := range first.surveys {
		if slices.Equal(kept.layers, ids) && (up == kept.up || up == kept.survey.Up()) {
			return kept.survey
		}
	}
	survey := surveySamples(layers, up)
	first.surveys = append([]keptSurvey{{ids, up, survey}}, first.surveys[:min(len(first.surveys), mostKept-1)]...)
	return survey
}

func surveySamples(layers []*Layer, up geom.Vec3) picture.Survey {
	finite, bounds := 0, geom.EmptyBox()
	for _, l := range layers {
		if l.info.Kind != KindMesh {
			finite, bounds = finite+l.info.FinitePoints, bounds.Union(l.info.Bounds)
		}
	}
	parts := make([]*geom.Mesh, len(layers))
	for i, l := range layers {
		if parts[i] = l.input.Mesh; l.info.Kind == KindMesh {
			continue
		}
		var xyz []float64
		for _, row := range sampleRows(len(l.sample), max(1, surveySample*l.info.FinitePoints/max(finite, 1))) {
			xyz = append(xyz, l.sample[row][:]...)
		}
		parts[i] = &geom.Mesh{Vertices: *geom.NewCloud(xyz)}
		parts[i].Vertices.Frame = l.frame
	}
	return picture.NewSceneSurvey(parts, up).OfWhole(finite, bounds)
}
