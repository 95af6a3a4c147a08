package layer

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

const (
	// surveySample is how many points stand for the clouds in a survey, and rangeSample for a layer in a legend.
	surveySample, rangeSample = 1 << 17, 1 << 13
	// blockSize is how many rows a core takes at a time.
	blockSize = 1 << 15
)

// measure finds the bounds and the number of the layer's finite points and whether any has a colour. It samples the
// rows that would hold enough finite points, if there were so many.
func (c *content) measure(ctx context.Context, cloud *outofcore.Cloud, rows, finite int) error {
	sampled := surveyRows(c.info.Points, finite)
	c.info.Bounds, c.info.FinitePoints, c.sample = geom.EmptyBox(), 0, make([]geom.Vec3, 0, min(len(sampled), surveySample))
	var sampler *outofcore.Sampler
	if c.census = nil; c.info.Kind == KindCloud && rows == 0 {
		sampler = outofcore.NewSampler(c.info.Points)
	}
	return eachBlock(ctx, cloud, rows, func(block *device.Cloud, first int) error {
		bounds, err := block.Bounds(ctx)
		if err != nil {
			return err
		}
		finite, colored, err := countPoints(ctx, block)
		if err != nil {
			return err
		}
		c.info.Bounds, c.info.FinitePoints, c.info.HasColor = c.info.Bounds.Union(prim.BoxOf(bounds)), c.info.FinitePoints+finite, c.info.HasColor || colored
		if c.sample, err = appendFinite(ctx, c.sample, block, rowsIn(sampled, first, block.Len)); err == nil && sampler != nil {
			c.census, err = appendFinite(ctx, c.census, block, sampler.Draw(block.Len))
		}
		return err
	})
}

func appendFinite(ctx context.Context, to []geom.Vec3, block *device.Cloud, rows []uint32) ([]geom.Vec3, error) {
	points, err := readPoints(ctx, block, rows)
	if err != nil {
		return nil, err
	}
	for row := range points.Len() {
		if point := points.Point(row); point.IsFinite() {
			to = append(to, point)
		}
	}
	return to, nil
}

// rowsIn returns those of some ascending rows that lie in a block, counted from its first.
func rowsIn(rows []int, first, count int) (within []uint32) {
	start, _ := slices.BinarySearch(rows, first)
	end, _ := slices.BinarySearch(rows, first+count)
	for _, row := range rows[start:end] {
		within = append(within, uint32(row-first))
	}
	return within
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
		rows := sampleRows[int](len(l.sample), max(1, surveySample*l.info.FinitePoints/max(finite, 1)))
		xyz := make([]float64, 0, 3*len(rows))
		for _, row := range rows {
			xyz = append(xyz, l.sample[row][:]...)
		}
		parts[i] = &geom.Mesh{Vertices: *geom.NewCloud(xyz)}
		parts[i].Vertices.Frame = l.frame
	}
	return picture.NewSceneSurvey(parts, up).OfWhole(finite, bounds)
}
