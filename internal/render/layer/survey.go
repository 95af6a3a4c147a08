package layer

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/render/picture"
)

const (
	// surveySample is how many points stand for the clouds in a survey, and rangeSample for a layer in a legend.
	surveySample, rangeSample = 1 << 17, 1 << 13
	// blockSize is how many rows a core takes at a time.
	blockSize = 1 << 15
)

// measure finds the bounds and the number of the layer's finite points, and samples them.
func (c *content) measure(ctx context.Context, point func(row int) geom.Vec3) (err error) {
	c.info.Bounds, c.info.FinitePoints, err = boundsOf(ctx, c.info.Points, point)
	for _, row := range surveyRows(c.info.Points, c.info.FinitePoints) {
		c.addToSample(point(row))
	}
	return err
}

func (c *content) addToSample(point geom.Vec3) {
	if point.IsFinite() {
		c.sample = append(c.sample, point)
	}
}

// boundsOf returns the box around the finite ones of n points, and their number.
func boundsOf(ctx context.Context, n int, point func(row int) geom.Vec3) (bounds geom.Box, finite int, err error) {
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
		return bounds, 0, err
	}
	bounds = geom.EmptyBox()
	for block, box := range boxes {
		bounds, finite = bounds.Union(box), finite+counts[block]
	}
	return bounds, finite, nil
}

// surveyRows returns enough of n rows to hold a survey's sample of the finite ones.
func surveyRows(n, finite int) []int {
	if finite == 0 {
		return nil
	}
	return sampleRows[int](n, surveySample*n/finite)
}

// sampleRows returns all of n rows or, if they are more than most, a random one from each of that many equal stretches.
// The same arguments give the same rows.
func sampleRows[Row int | uint32](n, most int) []Row {
	random, rows := rand.New(rand.NewPCG(1, 2)), make([]Row, min(n, most))
	for i := range rows {
		start, end := i*n/len(rows), (i+1)*n/len(rows)
		rows[i] = Row(start + random.IntN(end-start))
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
		for _, row := range sampleRows[int](len(l.sample), max(1, surveySample*l.info.FinitePoints/max(finite, 1))) {
			xyz = append(xyz, l.sample[row][:]...)
		}
		parts[i] = &geom.Mesh{Vertices: *geom.NewCloud(xyz)}
		parts[i].Vertices.Frame = l.frame
	}
	return picture.NewSceneSurvey(parts, up).OfWhole(finite, bounds)
}
